"""Bias and precision of the point forecasts (lesson 07)."""

import numpy as np
import pandas as pd

from ..stats.jackknife import mean_interval
from ..stats.median import median_interval
from .censoring import as_recorded, has_limits
from .columns import By, numbers, refuse_rows
from .diagnostics import each_case_once
from .summary import Patients, result_table
from .table import Forecasts, validate

WITHIN = 0.2 + 1e-12  # an error of exactly 20% is within, whatever the rounding of 1.2 × 10


@np.errstate(divide="ignore", invalid="ignore")  # an outcome may be zero
def point_errors(forecasts: Forecasts, *, by: By = None) -> pd.DataFrame:
    """Bias and precision of each case's `median`, or else its `mean`, per method and stratum of `by`.

    The error is forecast − outcome, so a positive bias means that the forecasts are too high.

    Returns
    -------
    DataFrame
        The group columns, n, patients and missing. Then bias and rmse, in the outcome's unit; mdpe and mdape,
        the medians of error / outcome and of its size; and within_20, the share of sizes up to 0.2. All but
        rmse have the `_low` and `_high` of a 95% confidence interval over patients. With a limit of
        quantification, forecasts and outcomes are moved to it, and `censored` counts the outcomes that were.

    Examples
    --------
    >>> table = pd.DataFrame({"observed": [10, 20, 25], "median": [11, 15, 26], "lower": 5, "upper": 40})
    >>> point_errors(table)[["n", "bias", "rmse", "mdpe", "mdape", "within_20"]]
       n  bias  rmse  mdpe  mdape  within_20
    0  3  -1.0   3.0  0.04    0.1   0.666667
    """
    checked = validate(forecasts, by=by, needs=["observed"])
    given = [name for name in ("median", "mean") if name in checked.frame]
    checked = each_case_once(checked, given or ["median", "mean"])
    frame, median = checked.frame, numbers(checked.frame, "median")
    forecast = np.where(np.isnan(median), numbers(frame, "mean"), median)
    refuse_rows(frame, np.isinf(forecast), "the point forecast is {:g}. It must be finite.", forecast)
    error = as_recorded(frame, forecast) - checked.observed
    relative = np.where(error == 0, 0, error / np.abs(checked.observed))
    groups = checked.groups(by, without=["level"])
    patients = Patients(checked, groups, only=~np.isnan(error))
    columns = patients.sizes | {
        "missing": groups[np.isnan(error)].count,
        "bias": mean_interval(patients.sum(error), patients.n, patients.group, confidence=0.95),
        "rmse": np.sqrt(patients.mean(error**2)),
        "mdpe": median_interval(relative[patients.rows], patients.of_row, patients.group),
        "mdape": median_interval(np.abs(relative[patients.rows]), patients.of_row, patients.group),
        "within_20": patients.rate(np.abs(relative) <= WITHIN),
    }
    if has_limits(frame):
        columns["censored"] = patients.count(checked.side)
    return result_table(checked, groups.keys, columns, confidence=0.95)
