"""New numbers for each worked example: keyword arguments for its function in `examples`.

They are easy to work by hand and keep the example's teaching point. Only whole numbers are drawn, from
`RandomState`, so a seed means the same everywhere. Sheets that were handed out depend on that: a
change to any draw here changes what a seed gives.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

from numpy.random import RandomState

from ..examples import Case
from .wording import RARE, Count

T = TypeVar("T")
Numbers = dict[str, Any]

MARGIN = 0.005  # between the level and the end of a confidence interval, so that rounding changes no verdict


def seventeen_of_twenty(random: RandomState) -> Numbers:
    """A small study that falls short of nominal, yet is compatible with it."""
    while True:
        total = _pick(random, (10, 12, 15, 16, 20, 24, 25, 28, 30, 32, 35, 36, 40, 45, 48, 50, 60))
        covered = total - _pick(random, range(1, total // 3 + 1))
        levels = [level for level in (0.8, 0.9, 0.95) if covered / total < level]
        if levels and _compatible(Count(covered, total, levels[0])):
            return {"covered": covered, "total": total, "level": levels[0]}


def eight_observations(random: RandomState) -> Numbers:
    """Too many misses, but not enough to be sure; and one outcome on a bound."""
    level, misses = _pick(random, ((0.9, 1), (0.9, 2), (0.8, 2), (0.8, 3)))
    places = [_pick(random, ("below", "above")) for _ in range(misses)] + ["bound"]
    cases = []
    for place in _shuffled(random, places + ["inside"] * (7 - misses)):
        lower, width = _pick(random, range(15, 65, 5)), _pick(random, (20, 20, 30, 40))
        cases.append(_case(random, place, lower, width, _pick(random, range(2, 9)), per_unit=10))
    return {"cases": cases, "level": level}


def methods_a_and_b(random: RandomState) -> Numbers:
    """A is narrow and falls short of nominal, B is wide and never misses, and the score prefers A."""
    level, misses = _pick(random, ((0.9, 2), (0.8, 3)))
    places = ["below", "above", _pick(random, ("below", "above"))][:misses] + ["inside"] * (10 - misses)
    narrow, wide = _pick(random, (2, 3)), _pick(random, (8, 9, 10))  # A's mean penalty is at most 4
    observed, a, b = [], [], []
    for place in _shuffled(random, places):
        y, lower, upper = _case(random, place, _pick(random, range(10, 25)), narrow, 1)
        start = y - _pick(random, range(2, wide - 1))
        observed.append(y)
        a.append((lower, upper))
        b.append((start, start + wide))
    return {"observed": observed, "a": a, "b": b, "level": level}


def two_levels(random: RandomState) -> Numbers:
    """Both levels are compatible with nominal, and the higher one is wider and covers more."""
    while True:
        total, percents = _pick(random, (20, 40, 50)), (50, _pick(random, (80, 90)))
        covered = tuple(total * percent // 100 + _pick(random, range(-2, 2)) for percent in percents)
        levels, narrow = tuple(percent / 100 for percent in percents), _pick(random, range(12, 36))
        widths = (narrow / 10, (narrow * percents[1] // 38 + _pick(random, range(5))) / 10)
        if all(_compatible(Count(x, total, level)) for x, level in zip(covered, levels, strict=True)):
            return {"total": total, "levels": levels, "covered": covered, "mean_widths": widths}


def twenty_of_twenty(random: RandomState) -> Numbers:
    """No miss at all, as a calibrated method manages at least one time in ten."""
    level, most = _pick(random, ((0.9, 21), (0.95, 44), (0.95, 44), (0.99, 60)))
    total = _pick(random, range(8, most + 1))
    return {"covered": total, "total": total, "level": level}


def four_cases(random: RandomState) -> Numbers:
    """Two hits, and a miss on each side by different distances."""
    distances = _shuffled(random, (1, 2, 3, 4))
    cases = [
        _case(random, place, 10 * i + _pick(random, range(6, 12)), _pick(random, range(3, 7)), distances[i])
        for i, place in enumerate(_shuffled(random, ("below", "above", "inside", "inside")))
    ]
    return {"cases": cases, "level": _pick(random, (0.8, 0.9))}


def three_strata(random: RandomState) -> Numbers:
    """The widest stratum fails, and the pooled rate does not show it."""
    while True:
        percent = _pick(random, (80, 90))
        totals = [_pick(random, sizes) for sizes in ((20, 40, 50), (20, 25, 40, 50), (10, 20, 25))]
        covered = [n * percent // 100 + _pick(random, (-1, 0, 1)) for n in totals[:2]]
        covered.append(totals[2] * _pick(random, range(40, percent - 10)) // 100)
        dense, sparse, long, whole = (
            Count(x, n, percent / 100)
            for x, n in zip([*covered, sum(covered)], [*totals, sum(totals)], strict=True)
        )
        if _fails(long) and all(map(_compatible, (dense, sparse, whole))):
            unit = _pick(random, (2, 3, 4, 5))
            names = ("dense, near", "sparse, near", "sparse, long")
            strata = {name: (covered[i], totals[i], (i + 1) * unit) for i, name in enumerate(names)}
            return {"strata": strata, "level": percent / 100}


def small_and_large(random: RandomState) -> Numbers:
    """One rate twice: the small stratum is compatible with nominal, and the large one is not."""
    while True:
        total, times = _pick(random, (4, 5, 8, 10, 12)), _pick(random, (10, 15, 20, 25, 30, 40, 50))
        covered, level = total - _pick(random, (1, 2, 3, 4)), _pick(random, (0.8, 0.9, 0.95))
        large = (covered * times, total * times)
        if _compatible(Count(covered, total, level)) and _fails(Count(*large, level)):
            return {"small": (covered, total), "large": large, "level": level}


def forty_rows(random: RandomState) -> Numbers:
    """The misses gather in three patients, and the two weightings disagree."""
    while True:
        rows = [_pick(random, (2, 4, 5, 5, 8, 10)) for _ in range(8)]
        if sum(rows) != 40:
            continue
        missing = _shuffled(random, [True] * 3 + [False] * 5)
        covered = [_pick(random, range(n)) if miss else n for n, miss in zip(rows, missing, strict=True)]
        misses = [n - x for x, n in zip(covered, rows, strict=True)]
        gap = sum(x * 40 // n - 8 * x for x, n in zip(covered, rows, strict=True))  # in 320ths
        if sum(misses) in (6, 8) and max(misses) >= 4 and abs(gap) >= 8:
            return {"covered": covered, "rows": rows, "level": 0.9}


def _pick(random: RandomState, options: Sequence[T]) -> T:
    return options[random.randint(len(options))]


def _shuffled(random: RandomState, items: Sequence[T]) -> list[T]:
    return [items[i] for i in random.permutation(len(items))]


def _case(random: RandomState, place: str, lower: int, width: int, distance: int, per_unit: int = 1) -> Case:
    """A case whose outcome lies in this place. The other arguments count in steps of 1/per_unit."""
    offsets = {
        "below": [-distance],
        "above": [width + distance],
        "bound": [0, width],
        "inside": range(1, width),
    }
    return (lower + _pick(random, offsets[place])) / per_unit, lower / per_unit, (lower + width) / per_unit


def _compatible(count: Count) -> bool:
    return count.interval[0] + MARGIN < count.level < count.interval[1] - MARGIN


def _fails(count: Count) -> bool:
    return count.interval[1] + MARGIN < count.level and count.chance < RARE
