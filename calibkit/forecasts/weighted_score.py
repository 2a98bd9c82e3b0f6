"""The weighted interval score: one number for a forecast's intervals at all its levels (the appendix)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..stats.groups import Groups
from .censoring import as_recorded
from .columns import By, as_names, numbers, one_per_case, refuse_rows
from .groups import Labels, pairs
from .summary import result_table
from .table import validate


def weighted_interval_score(
    forecasts: pd.DataFrame, *, by: By = None, on: str | Sequence[str] = "case"
) -> pd.DataFrame:
    """The mean weighted interval score of each method, in the outcome's units. Lower is better.

    For one case with intervals at K levels and the median m,

    WIS = (|y − m|/2 + Σ (α/2) IS) / (K + 1/2)

    Without a `median` column it is Σ (α/2) IS / K. Scores are comparable only over the same levels,
    so every case must have a row at each level in the table. `on` identifies a case, as in `compare`.

    Examples
    --------
    >>> table = pd.DataFrame({"level": [0.5, 0.9], "lower": [9, 6], "upper": [11, 16]})
    >>> weighted_interval_score(table.assign(case=1, observed=12, median=10))
       n  missing  wis
    0  1        0  1.2
    """
    checked = validate(forecasts, by=by)
    frame, levels = checked.frame, checked.levels.values
    if "level" in as_names(by):
        raise ValueError("This score adds up the levels. For one level at a time, use ck.summarize.")
    groups = checked.groups(by, without=["level"])
    case = np.arange(len(frame)) if len(levels) == 1 and on == "case" else checked.cases(on).codes
    forecast, group, _ = pairs(groups, Labels(case, range(case.max() + 1)))
    fault = "the case lacks one of the levels {} in its method and stratum. Keep only those that all have."
    refuse_rows(frame, forecast.count[forecast.codes] < len(levels), fault, ", ".join(map(str, levels)))

    complete, alpha = forecast.sum(checked.usable) == len(levels), 1 - checked.level
    total, terms = forecast.sum(alpha / 2 * checked.score), float(len(levels))
    if not np.isnan(given := numbers(frame, "median")).all():
        median = one_per_case(frame, forecast, "median", given)[forecast.codes]
        fault = "the case has no finite median, and others have one. Fill it in, or drop the column."
        refuse_rows(frame, complete[forecast.codes] & ~np.isfinite(median), fault)
        error = forecast.mean(abs(checked.observed - as_recorded(frame, median)))
        total, terms = total + error / 2, terms + 1 / 2

    cases = Groups(group, groups.size)
    wis = cases[complete].mean(total[complete] / terms)
    return result_table(
        checked, groups.keys, {"n": cases[complete].count, "missing": cases[~complete].count, "wis": wis}
    )
