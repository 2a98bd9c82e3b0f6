"""How many cases a validation study needs, for power or for precision (lesson 09)."""

from math import ceil, inf, sqrt
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr
from scipy.stats import binom

from .arrays import as_arrays, probability
from .confidence import critical_value
from .findings import at_most

MAX_SIZE = 10**9
MAX_SEARCH = 300_000  # the sizes that sample_size_for_power will try; its answer is about a third of them
NOISE = 1e-9  # keeps 33 / 1.1 from rounding down to 29


def power(
    n: ArrayLike, true_coverage: float, *, level: float, significance: float = 0.05, design_effect: float = 1
) -> Any:
    """The chance that a study of n forecasts detects under-coverage, by the exact one-sided binomial test.

    Parameters
    ----------
    n
        The number of forecasts, or an array of such numbers.
    true_coverage
        The coverage that the method really has. At `level`, the result is the chance of a false alarm.
    level
        The nominal level, which the test assumes.
    significance
        The largest chance of a false alarm that the test may have.
    design_effect
        For repeated forecasts, 1 + (m − 1)ρ with m per patient. The study is taken to be worth
        n / design_effect independent cases, rounded down, which is an approximation.

    Examples
    --------
    >>> f"{power(20, 0.8, level=0.9):.2f}"
    '0.37'
    """
    (sizes,) = as_arrays(n=n)
    if (wrong := (sizes < 1) | (sizes > MAX_SIZE) | (sizes != sizes.round())).any():
        raise ValueError(f"n must be a whole number from 1 to {MAX_SIZE:,}; got {sizes[wrong][0]:g}.")
    level, significance = probability(level, "level"), probability(significance, "significance")
    cases = np.floor(sizes / _checked_effect(design_effect) + NOISE)
    quantile = binom.ppf(significance, cases, level)
    too_common = at_most(quantile, cases, level) > significance * (1 + NOISE)
    alarm = quantile - too_common  # the test rejects at this count or fewer
    chance = at_most(alarm, cases, probability(true_coverage, "true_coverage"))
    return chance if sizes.ndim else float(chance)


_power = power  # `sample_size_for_power` has an argument of that name


def sample_size_for_power(
    true_coverage: float,
    *,
    level: float,
    power: float = 0.8,
    significance: float = 0.05,
    design_effect: float = 1,
) -> int:
    """The number of forecasts from which on every study has at least this `power`.

    Power is saw-toothed in n, so some smaller studies reach it too. For the other arguments see `power`.

    Examples
    --------
    >>> sample_size_for_power(0.8, level=0.9), sample_size_for_power(0.85, level=0.9)
    (89, 299)
    """
    if probability(true_coverage, "true_coverage") >= probability(level, "level"):
        raise ValueError(
            f"true_coverage must be under the level {level:g}; got {true_coverage:g}. "
            "Give the shortfall that the study should detect, such as 0.8 for 90% intervals."
        )
    rarity = -np.log([probability(significance, "significance"), 1 - probability(power, "power")])
    # By Chernoff's bound, a rate strays from c to beyond t with a chance under exp(−n KL(t, c)), where KL
    # is the Kullback-Leibler divergence. Any t between the rates gives a size at which the search can stop.
    c, t = np.array([level, true_coverage]), np.average([true_coverage, level], weights=np.sqrt(rarity))
    enough = (rarity / (rel_entr(t, c) + rel_entr(1 - t, 1 - c)).clip(min=1e-300)).max()
    if enough > MAX_SEARCH:
        raise ValueError(
            f"Telling {true_coverage} from {level} means trying over {MAX_SEARCH:,} sample sizes. "
            "Choose a larger shortfall, or plan with ck.sample_size_for_precision."
        )
    sizes = np.arange(1, ceil(enough) + 1)
    too_small = sizes[_power(sizes, true_coverage, level=level, significance=significance) < power]
    return _forecasts(int(too_small.max(initial=0)) + 1, design_effect)


def sample_size_for_precision(
    half_width: float, *, coverage: float, confidence: float = 0.95, design_effect: float = 1
) -> int:
    """The fewest forecasts whose Wilson interval is at most 2 × `half_width` wide, if they show `coverage`.

    A study that observes a rate nearer one half gets a wider interval. For `design_effect` see `power`.

    Examples
    --------
    >>> sample_size_for_precision(0.05, coverage=0.9)
    141
    """
    h, c = probability(half_width, "half_width"), probability(coverage, "coverage")
    if not 0.0001 <= h < 0.5:
        raise ValueError(
            f"half_width must be from 0.0001 to under 0.5; got {h:g}. For ±5 points, write 0.05."
        )
    # Wilson's half-width is z √(n c(1 − c) + z²/4) / (n + z²). Setting it to h gives a quadratic in n.
    b = c * (1 - c) - 2 * h**2
    n = critical_value(confidence) ** 2 * (b + sqrt(b**2 + h**2 * (1 - 4 * h**2))) / (2 * h**2)
    return _forecasts(ceil(n), design_effect)


def _forecasts(independent: int, design_effect: float) -> int:
    return ceil((independent - NOISE / 2) * _checked_effect(design_effect))


def _checked_effect(design_effect: float) -> float:
    if not isinstance(design_effect, Real) or not 1 <= design_effect < inf:
        raise ValueError(
            f"design_effect must be a number, at least 1; got {design_effect!r}. "
            "For m forecasts per patient with correlation ρ, it is 1 + (m − 1)ρ."
        )
    return float(design_effect)
