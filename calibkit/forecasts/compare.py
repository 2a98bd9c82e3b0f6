"""Methods against a baseline, by their scores on the same cases (lesson 09)."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..stats.arrays import Ints
from ..stats.grouped import GroupSums
from ..stats.paired import FEWEST_WITH_MISS, mean_intervals
from .groups import Groups, compact, regroup
from .summary import Patients, result_table
from .table import By, Checked, cases_on, require, validate

MAX_GROUPS = 5_000_000  # methods times levels times strata
ROUNDING = 1e-9  # a confidence interval this narrow, relative to the scores, is floating-point noise

NO_PAIRS = "No verdict where no case has an outcome and an interval from both methods."
INFINITE = "No verdict where an interval has an infinite bound: its score is infinite."
FEW_MISSES = (
    f"No verdict where fewer than {FEWEST_WITH_MISS} patients have a miss under either method: "
    "so few cannot show what misses cost."
)
NO_SPREAD = (
    "No verdict where the difference is the same in every patient: its uncertainty cannot be estimated."
)


def compare(
    forecasts: pd.DataFrame,
    *,
    baseline: Hashable,
    on: str | Sequence[str] = "case",
    by: By = None,
    level: float | None = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """Each method's mean interval score minus the baseline's, on the cases that both forecast.

    The confidence interval is a t interval over patients, corrected for skewness. It is given only
    where at least five patients have a miss under either method.

    Parameters
    ----------
    forecasts
        A forecast table with a `method` column.
    baseline
        The method that the others are compared with.
    on
        The column or columns that identify a case, such as ["patient", "time"].
    by
        Columns to stratify by. If a pair's rows differ in one, it goes where the method's row is.
    level
        Labels a table that has no `level` column, and selects from one that has.

    Returns
    -------
    DataFrame
        The group columns; n (pairs), patients, patients_with_miss and unmatched (cases that only one of
        the two can be scored on); then, for the pairs alone, coverage, baseline_coverage, mean_width,
        baseline_width, mean_score, baseline_score, difference, difference_low and difference_high.
        The verdict is "better", "worse", "no clear difference", or else "no verdict" with a reason.

    Examples
    --------
    >>> from calibkit import examples
    >>> compare(examples.methods_a_and_b(), baseline="B")[["method", "n", "difference", "verdict"]]
      method   n  difference     verdict
    0      A  10        -1.0  no verdict
    """
    checked = validate(forecasts, level=level)
    return compare_checked(checked, baseline=baseline, on=on, by=by, confidence=confidence)


@np.errstate(invalid="ignore")  # a group without pairs has no means, and inf − inf is no difference
def compare_checked(
    checked: Checked,
    *,
    baseline: Hashable,
    on: str | Sequence[str] = "case",
    by: By = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """`compare` for a table that has been validated already."""
    require(checked.frame, ["method"])
    own = checked.groups(by)
    methods, strata = regroup(own, ["method"]), regroup(own, [key for key in own.keys if key != "method"])
    base = _find(baseline, methods.keys["method"])
    groups = _every_combination(methods, strata)

    scored = checked.usable & (methods.codes == base)
    partner = _partners(checked, on, np.flatnonzero(scored))
    paired = checked.usable & ~scored & (partner >= 0)
    patients = Patients.of(checked, groups, np.flatnonzero(paired))
    rows, total = patients.sum(), GroupSums(patients.group, groups.size)

    def count(codes: Ints) -> Any:
        return np.bincount(codes, minlength=groups.size)

    n = count(groups.codes[paired])
    in_baseline = count(groups.codes[scored]).reshape(methods.size, -1)[base]
    baseline_paired = count((methods.codes * strata.size + strata.codes[partner])[paired])
    unmatched = count(groups.codes[checked.usable]) - n + np.tile(in_baseline, methods.size) - baseline_paired
    with_miss = count(patients.group[patients.sum(checked.covered & checked.covered[partner]) < rows])
    columns = {"n": n, "patients": total.k, "patients_with_miss": with_miss, "unmatched": unmatched}

    score = checked.score
    for name, other, values in (
        ("coverage", "baseline_coverage", checked.covered),
        ("mean_width", "baseline_width", checked.width),
        ("mean_score", "baseline_score", score),
    ):
        columns[name], columns[other] = (total(patients.sum(v)) / n for v in (values, values[partner]))
    sums = patients.sum(score - score[partner])
    columns |= _judge(
        columns, *mean_intervals(sums, rows, patients.group, groups.size, confidence=confidence)
    )

    name = methods.keys["method"][base]
    table = result_table(checked, groups, columns, baseline=name, confidence=confidence)
    occurs = count(groups.codes) + np.tile(in_baseline, methods.size) > 0
    rival = np.arange(groups.size) // strata.size != base
    return table.take(np.flatnonzero(occurs & rival)).reset_index(drop=True)


def _find(baseline: Hashable, methods: Any) -> int:
    names = [str(method) for method in methods.tolist()]
    if str(baseline) not in names:
        listed = ", ".join(map(repr, names[:10])) + ", ..." * (len(names) > 10)
        raise ValueError(f"The table has no method {baseline!r} for a baseline. Its methods are: {listed}.")
    if len(names) == 1:
        raise ValueError(f"The only method is {baseline!r}. Add the rows of another to compare it with.")
    return names.index(str(baseline))


def _every_combination(methods: Groups, strata: Groups) -> Groups:
    """Each method in each stratum, so that one which leaves out a whole stratum is seen to."""
    size = methods.size * strata.size
    if size > MAX_GROUPS:
        raise ValueError(
            f"{methods.size:,} methods in {strata.size:,} levels and strata make over {MAX_GROUPS:,} "
            "comparisons. Use fewer strata."
        )
    method, stratum = np.divmod(np.arange(size), strata.size)
    keys = {"method": methods.keys["method"][method]} | {k: v[stratum] for k, v in strata.keys.items()}
    return Groups(methods.codes * strata.size + strata.codes, size, keys)


def _partners(checked: Checked, on: str | Sequence[str], baseline_rows: Ints) -> Ints:
    """For each row, the baseline's row for the same case and level, or -1."""
    case, levels = cases_on(checked, on), len(checked.levels.values)
    slot, used = compact(case * levels + checked.levels.codes, (case.max() + 1) * levels)
    row = np.full(len(used), -1)
    row[slot[baseline_rows]] = baseline_rows
    return row[slot]


def _judge(columns: dict[str, Any], difference: Any, low: Any, high: Any) -> dict[str, Any]:
    """The difference with its limits and verdict, or with the first reason why it has none."""
    scores = columns["mean_score"] + columns["baseline_score"]
    obstacles = {
        NO_PAIRS: columns["n"] == 0,
        INFINITE: np.isinf(scores),
        FEW_MISSES: columns["patients_with_miss"] < FEWEST_WITH_MISS,
        NO_SPREAD: ~(high - low > ROUNDING * scores),
    }
    obstacle = np.select(list(obstacles.values()), list(range(1, len(obstacles) + 1)))
    verdict = np.select([obstacle > 0, high < 0, low > 0], [1, 2, 3])
    return {
        "difference": difference,
        "difference_low": np.where(obstacle, np.nan, low),
        "difference_high": np.where(obstacle, np.nan, high),
        "verdict": np.array(["no clear difference", "no verdict", "better", "worse"], dtype=object)[verdict],
        "reason": np.array(["", *obstacles], dtype=object)[obstacle],
    }
