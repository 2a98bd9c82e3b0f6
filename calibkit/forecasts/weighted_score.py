"""The weighted interval score: one number for a forecast's intervals at all its levels (lesson 09)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..stats.arrays import Bools, Floats, Ints
from .groups import compact, regroup
from .summary import result_table
from .table import By, Checked, cases_on, numbers, place, validate


@np.errstate(invalid="ignore")  # a group whose cases are all missing has no mean
def weighted_interval_score(
    forecasts: pd.DataFrame, *, by: By = None, on: str | Sequence[str] = "case"
) -> pd.DataFrame:
    """The mean weighted interval score of each method, in the outcome's units. Lower is better.

    For one case with intervals at K levels and the median m,

    WIS = (|y − m|/2 + Σ (α/2) IS) / (K + 1/2)

    Without a `median` column it is Σ (α/2) IS / K. Scores are comparable only over the same levels,
    so every case must have a row at each level in the table.

    Parameters
    ----------
    by
        Columns to stratify by. Methods are always kept apart.
    on
        The column or columns that identify a case, such as ["patient", "time"].

    Returns
    -------
    DataFrame
        The group columns, n (cases), missing (cases that lack the outcome or any bound) and wis.

    Examples
    --------
    >>> table = pd.DataFrame({"level": [0.5, 0.9], "lower": [9, 6], "upper": [11, 16]})
    >>> weighted_interval_score(table.assign(case=1, observed=12, median=10))
       n  missing  wis
    0  1        0  1.2
    """
    checked = validate(forecasts)
    frame, levels = checked.frame, checked.levels.values
    if "level" in np.atleast_1d(np.asarray(by, dtype=object)):
        raise ValueError("This score adds up the levels. For one level at a time, use ck.summarize.")
    own = checked.groups(by)
    groups = regroup(own, [key for key in own.keys if key != "level"])
    case = np.arange(len(frame)) if len(levels) == 1 and on == "case" else cases_on(checked, on)
    cases = case.max() + 1
    forecast, used = compact(groups.codes * cases + case, groups.size * cases)

    if (short := np.bincount(forecast)[forecast] < len(levels)).any():
        i = int(short.argmax())
        absent = np.setdiff1d(levels, checked.level[forecast == forecast[i]])[0]
        raise ValueError(
            f"The case at {place(frame, i)} has no row at level {absent:g} with the same method and stratum. "
            "Every case needs the same levels: keep only those that all have."
        )
    complete = np.bincount(forecast, checked.usable) == len(levels)
    total = np.bincount(forecast, (1 - checked.level) / 2 * checked.score).astype(np.float64, copy=False)
    terms = float(len(levels))
    if "median" in frame and frame["median"].notna().any():
        total, terms = total + _median_errors(checked, forecast, complete) / 2, terms + 1 / 2

    group = used // cases
    n, missing = (np.bincount(group[rows], minlength=groups.size) for rows in (complete, ~complete))
    wis = np.bincount(group[complete], total[complete], groups.size) / terms / n
    return result_table(checked, groups, {"n": n, "missing": missing, "wis": wis})


def _median_errors(checked: Checked, forecast: Ints, complete: Bools) -> Floats:
    """Per forecast, |y − m|. The median may stand on any of its rows, or on all."""
    frame = checked.frame
    given = numbers(frame, "median")
    stated = ~np.isnan(given)
    median = np.full(len(complete), np.nan)
    median[forecast[stated]] = given[stated]
    median = median[forecast]
    faults = {
        "no finite median, and others have one. Fill it in, or drop the column": ~np.isfinite(median),
        "two different medians. A case has one for all its levels": abs(given - median) > 1e-9 * abs(median),
    }
    for message, wrong in faults.items():
        if (wrong := wrong & complete[forecast]).any():
            raise ValueError(f"The case at {place(frame, int(wrong.argmax()))} has {message}.")
    if "lloq" in frame:
        median = np.fmax(median, numbers(frame, "lloq"))
    return np.bincount(forecast, abs(checked.observed - median)) / len(checked.levels.values)
