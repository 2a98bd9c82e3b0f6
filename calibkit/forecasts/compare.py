"""Methods against a baseline, by their scores on the same cases (lesson 09)."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..stats.arrays import Ints
from ..stats.groups import Groups
from ..stats.paired import Totals, difference_interval, ratio_interval, worst_losses
from .columns import By
from .summary import Patients, as_width, result_table
from .table import Checked, Forecasts, Scale, validate

MAX_GROUPS = 1_000_000  # methods times levels times strata
ROUNDING = 1e-9  # limits of a ratio that are this close differ by floating-point noise
NO_VERDICT = [
    "No verdict where no case has an outcome and an interval from both methods.",
    "No verdict where an interval has an infinite bound: its score is infinite.",
    "No verdict from one patient, or where a method's whole score comes from one.",
    "No verdict where both methods give the same intervals.",
]


def compare(
    forecasts: Forecasts,
    *,
    baseline: Hashable,
    on: str | Sequence[str] = "case",
    by: By = None,
    level: float | None = None,
    confidence: float = 0.95,
    scale: Scale = "linear",
) -> pd.DataFrame:
    """Each method's mean interval score against the baseline's, on the cases that both forecast.

    The confidence interval for their ratio comes from leaving out each patient in turn. It leaves room
    for a costly miss that a small sample may lack. The limits of the difference follow from it.
    `unmatched` counts the cases that only one of the two can be scored on, and all else is for pairs alone.

    Parameters
    ----------
    baseline
        The method that the others are compared with.
    on
        The column or columns that identify a case, such as ["patient", "time"].
    by, level, scale
        As in `summarize`. If a pair's rows differ in a stratum, it goes where the method's row is.

    Examples
    --------
    >>> from calibkit import examples
    >>> compare(examples.methods_a_and_b(), baseline="B")[["n", "difference", "ratio", "verdict"]]
        n  difference     ratio              verdict
    0  10        -1.0  0.833333  no clear difference
    """
    checked = validate(forecasts, level=level, scale=scale, by=by)
    method, methods = checked.labels("method")
    base, strata = _find(baseline, methods), checked.groups(by, without=["method"])
    # Each method in each stratum, even without rows, so that one which leaves out a stratum is seen to.
    groups = Groups(method * strata.size + strata.codes, len(methods) * strata.size)
    if groups.size > MAX_GROUPS:
        raise ValueError(f"That would make over {MAX_GROUPS:,} comparisons. Use fewer strata.")
    i, j = np.divmod(np.arange(groups.size), strata.size)
    keys = {"method": methods[i]} | {name: values[j] for name, values in strata.keys.items()}

    partner = _partners(checked, on, is_baseline=method == base)
    patients = Patients(checked, groups, only=partner >= 0)
    # A pair takes one row from the method's group, and one from the stratum of the baseline's row.
    in_baseline = strata[checked.usable & (method == base)].count[j]
    baseline_paired = Groups(method * strata.size + strata.codes[partner], groups.size)[partner >= 0].count
    with_miss = patients.sum(checked.covered & checked.covered[partner]) < patients.n
    columns = patients.sizes | {
        "patients_with_miss": patients.group[with_miss].count,
        "unmatched": (groups[checked.usable].count - patients.sizes["n"]) + (in_baseline - baseline_paired),
        "coverage": patients.mean(checked.covered),
        "baseline_coverage": patients.mean(checked.covered[partner]),
        "mean_width": as_width(patients.mean(checked.width), checked.scale),
        "baseline_width": as_width(patients.mean(checked.width[partner]), checked.scale),
        **_scores(checked, partner, patients, confidence),
    }
    table = result_table(checked, keys, columns, baseline=methods[base], confidence=confidence)
    return table.take(np.flatnonzero((i != base) & (groups.count + in_baseline > 0))).reset_index(drop=True)


@np.errstate(invalid="ignore")  # inf − inf is no difference
def _scores(checked: Checked, partner: Ints, patients: Patients, confidence: float) -> dict[str, Any]:
    """Two mean scores, their difference and ratio with limits, and a verdict or the reason for none."""
    _, lower, upper = checked.scaled
    our_loss, their_loss = worst_losses((lower, upper), (lower[partner], upper[partner]), checked.level)
    method = Totals(patients.sum(checked.score), patients.sum(our_loss))
    baseline = Totals(patients.sum(checked.score[partner]), patients.sum(their_loss))
    ratio, low, high = limits = ratio_interval(method, baseline, patients.n, patients.group, confidence)
    difference = difference_interval(limits, method.score + baseline.score, patients.n, patients.group)

    ours, theirs = patients.mean(checked.score), patients.mean(checked.score[partner])
    obstacles = [
        patients.group.count == 0,
        np.isinf(ours + theirs),
        np.isnan(low + high),
        high - low < ROUNDING * ratio,
    ]
    reason = np.select(obstacles, NO_VERDICT, "")
    verdicts = {"no verdict": reason != "", "better": high < 1, "worse": low > 1}
    return {
        "mean_score": ours,
        "baseline_score": theirs,
        "difference": (ours - theirs, *np.where(reason == "", difference[1:], np.nan)),
        "ratio": (ratio, *np.where(reason == "", [low, high], np.nan)),
        "verdict": np.select(list(verdicts.values()), list(verdicts), "no clear difference"),
        "reason": reason,
    }


def _find(baseline: Hashable, methods: Any) -> int:
    names = [str(method) for method in methods.tolist()]
    if str(baseline) not in names:
        listed = ", ".join(map(repr, names[:10])) + (", ..." if len(names) > 10 else "")
        raise ValueError(f"The table has no method {baseline!r} for a baseline. Its methods are: {listed}.")
    if len(names) == 1:
        raise ValueError(f"The only method is {baseline!r}. Add the rows of another to compare it with.")
    return names.index(str(baseline))


def _partners(checked: Checked, on: By, is_baseline: Any) -> Ints:
    """For each row of another method, the baseline's row for the same case and level, or else -1."""
    slot = checked.cases(on).codes * len(checked.levels.values) + checked.levels.codes
    theirs = np.flatnonzero(checked.usable & is_baseline)
    partner = np.append(theirs, -1)[pd.Index(slot[theirs]).get_indexer(slot)]
    return np.where(checked.usable & ~is_baseline, partner, -1)
