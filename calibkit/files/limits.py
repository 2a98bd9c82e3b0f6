"""Outcomes that lie beyond a limit of quantification, however the table says so."""

import numpy as np
import pandas as pd

from ..forecasts.columns import numbers, refuse_rows
from ..stats.arrays import Bools, Floats


def mark_censored(table: pd.DataFrame, below: Bools, lloq: float | None, holds_limit: bool) -> None:
    """Fill in the limits and `censored`, from cells such as <0.5, a column of flags, and the limit given.

    With Monolix's CENS, the outcome's cell `holds_limit`: the value lies under it (1) or over it (-1).
    """
    if lloq is not None and not np.isfinite(lloq):
        raise ValueError(f"lloq must be a finite number; got {lloq}.")
    flag = np.where(below, 1.0, np.nan_to_num(numbers(table, "censored")))
    observed = numbers(table, "observed")
    if (over := flag == -1).any():  # the mirror image of a lower limit
        table["uloq"] = -_limits(-numbers(table, "uloq"), -observed, over, over, None)
    if not (under := flag == 1).any() and lloq is None:
        return
    # A value under the user's limit was made up, and is no limit.
    written = under & holds_limit & (observed != 0) & (lloq is None or observed > lloq)
    limit = _limits(numbers(table, "lloq"), observed, under, below | written, lloq)
    fault = (
        "the outcome is below the limit of quantification, but its limit is not given. Give it with "
        "lloq=0.5, in a column 'lloq', or as <0.5."
    )
    refuse_rows(table, under & np.isnan(limit), fault)
    table["lloq"], table["observed"] = limit, np.where(under & np.isnan(observed), limit, observed)
    if below.any():
        table["censored"] = flag


def _limits(column: Floats, observed: Floats, censored: Bools, written: Bools, given: float | None) -> Floats:
    """Each row's lower limit: that in its `column`, that `written` as its outcome, that `given`, or NaN.

    A limit holds for the measured rows too, since raising only the censored rows' bounds would favour
    them. But one that a measured outcome lies under is no limit of the assay, only of a diluted sample.
    """
    limit = np.where(np.isnan(column) & written, observed, column)
    stated = np.unique(observed[written & ~np.isnan(observed)])
    if given is not None:
        return np.where(np.isnan(limit), given, limit)
    if len(stated) == 0 or (observed[~censored & np.isnan(limit)] < stated[0]).any():
        return limit
    return np.where(np.isnan(limit) & (~censored | (len(stated) == 1)), stated[0], limit)
