"""Standardized errors and PIT values of a forecast table (lesson 07).

They belong to the whole forecast, not to a level. A table repeats them once per level, and
everything here counts each case once.
"""

from functools import partial

import numpy as np
import pandas as pd

from ..stats.arrays import Floats
from ..stats.diagnostics import check_probabilities, checked_errors, randomized_pit
from ..stats.jackknife import mean_interval
from .cases import by_outcome
from .censoring import has_limits
from .columns import By, numbers, one_per_case, place, require
from .groups import key_groups, labels
from .summary import Patients, result_table
from .table import Checked, Forecasts, validate

CENSORED = (
    "A result beyond a limit has no z, and leaving it out would bias the rest, so a group with "
    "censored results gets no summary of z. Use the PIT, or stratify by the predicted value."
)
LACKING = " Intervals alone do not give it: add it, or build the table with ck.from_draws or ck.from_normal."


def summarize_errors(forecasts: Forecasts, *, by: By = None) -> pd.DataFrame:
    """The mean, spread and extremes of the standardized errors z = (y − μ)/σ.

    The table needs each case's predictive `mean` and `sd`. The 95% confidence interval of mean_z is a t
    interval from the jackknife over patients. A group with censored outcomes gets NaN, and a `reason`.

    Examples
    --------
    >>> table = pd.DataFrame({"observed": [18, 9, 14], "mean": [15, 10, 12], "sd": [2, 2, 4]})
    >>> table = table.assign(lower=table["mean"] - 2 * table.sd, upper=table["mean"] + 2 * table.sd)
    >>> summarize_errors(table)[["n", "mean_z", "sd_z", "min_z", "max_z"]]
       n  mean_z  sd_z  min_z  max_z
    0  3     0.5   1.0   -0.5    1.5
    """
    checked = each_case_once(forecasts, ["mean", "sd"], by)
    z, groups = z_of(checked), checked.groups(by, without=["level"])
    patients = Patients(checked, groups, only=~np.isnan(z))
    mean = mean_interval(patients.sum(z), patients.n, patients.group, confidence=0.95)
    spread = pd.Series(z).groupby(groups.codes).agg(["std", "min", "max"])
    figures = {
        **dict(zip(["mean_z", "mean_z_low", "mean_z_high"], mean, strict=True)),
        **dict(zip(["sd_z", "min_z", "max_z"], spread.to_numpy().T, strict=True)),
        "beyond_2": patients.mean(np.abs(z) > 2),
        "beyond_3": patients.mean(np.abs(z) > 3),
    }
    if has_limits(checked.frame):
        censored = patients.count(checked.side)
        figures = {name: np.where(censored > 0, np.nan, values) for name, values in figures.items()}
        figures |= {"censored": censored, "reason": np.where(censored > 0, CENSORED, "")}
    counts = patients.sizes | {"missing": groups[np.isnan(z)].count}
    return result_table(checked, groups.keys, counts | figures, confidence=0.95)


def pit_values(forecasts: Forecasts, *, seed: int = 0) -> pd.DataFrame:
    """Each case once per method, with its PIT ready for a histogram.

    The table's `pit` column holds F(y), the forecast's probability of a value no greater than the
    outcome. For a censored outcome it holds F at the limit, and is replaced by a uniform draw beyond it.

    Examples
    --------
    >>> table = pd.DataFrame({"observed": [1, 6], "lower": 1, "upper": 7, "lloq": 2, "pit": [0.3, 0.9]})
    >>> pit_values(table)["pit"].round(3).tolist()
    [0.242, 0.9]
    """
    checked = each_case_once(forecasts, ["pit"], pools=False)
    table = checked.frame.drop(columns=["level", "lower", "upper"], errors="ignore")
    return table.assign(pit=pit_of(checked, seed))


def z_of(checked: Checked) -> Floats:
    """Each row's z. A censored row has that of its limit."""
    mean, sd = numbers(checked.frame, "mean"), numbers(checked.frame, "sd")
    return checked_errors(checked.observed, mean, sd, partial(place, checked.frame))


def pit_of(checked: Checked, seed: int = 0) -> Floats:
    """Each row's PIT, which is randomized if the row is censored."""
    frame = checked.frame
    check_probabilities(numbers(frame, "pit"), "pit", partial(place, frame))
    pit = np.where(np.isnan(checked.observed), np.nan, numbers(frame, "pit"))
    if len(rows := np.flatnonzero((checked.side != 0) & ~np.isnan(pit))):
        keys = frame.filter(["patient", "upper", "lower", "pit"]).iloc[rows]
        order = np.lexsort([labels(keys[name], sort=True).codes for name in keys])
        rows = rows[order]  # so that each meets the same draw in a shuffled table
        over, limit = checked.side[rows] < 0, pit[rows]
        pit[rows] = randomized_pit(np.where(over, limit, 0), np.where(over, 1, limit), seed=seed)
    return pit


def each_case_once(forecasts: Forecasts, names: list[str], by: By = None, *, pools: bool = True) -> Checked:
    """One row for each case and method, which has the `names` from whichever of its levels gives them."""
    checked = validate(forecasts, by=by, needs=["observed"], pools=pools)
    frame = checked.frame
    require(frame, names, LACKING)
    if len(checked.levels.values) == 1:
        return checked
    keyed = frame if "case" in frame else frame.assign(case=by_outcome(frame))
    cases = key_groups(keyed, keyed.columns.intersection(["method", "case"]))
    values = {name: one_per_case(frame, cases, name, numbers(frame, name)) for name in ["observed", *names]}
    return validate(frame.take(cases.first).assign(**values, level=0.5), pools=False)
