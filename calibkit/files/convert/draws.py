"""Intervals from simulated values of each outcome."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...forecasts.censoring import recorded_outcomes
from ...forecasts.columns import as_frame, as_names, place, refuse_rows
from ...forecasts.origin import remember
from ...forecasts.roles import QUANTILE_ROWS
from ...stats.arrays import Floats, Ints, as_levels
from ..prepare import as_choices, named, prepare
from .cases import MADE, Levels, as_converted, as_table, is_table, stack_levels
from .long import by_row_order, draw_numbers, one_table, two_tables, value_column
from .matrix import as_matrix

Blocks = Iterator[tuple[Ints, Floats]]  # the rows of some cases, and a matrix with a row of draws for each
BLOCK = 2**17  # draws at a time, so that the work needs little memory beside them


def from_draws(
    observed: pd.DataFrame | ArrayLike,
    draws: pd.DataFrame | ArrayLike | None = None,
    *,
    level: Levels,
    on: str | Sequence[str] | None = None,
    value: str = "predicted",
    columns: Mapping[str, str] | None = None,
    held_out: str | None = None,
    mdv: str | None = None,
    lloq: float | None = None,
) -> pd.DataFrame:
    """Central intervals from draws of each forecast, residual error included.

    A new value falls below the k-th smallest of m draws with probability k / (m + 1), so the quantile
    at p is taken at rank p (m + 1): numpy's "weibull" rule. Its default rule gives intervals that are
    too narrow. A level needs at least (1 + level) / (1 - level) draws: 19 for 90%, 39 for 95%.
    `level` may be a list. The result gains the draws' `median`, `mean` and `sd`, and as its `pit` the
    outcome's rank among them, spread evenly over that rank's share of (0, 1) with a fixed seed.

    Parameters
    ----------
    observed
        The outcomes; or a table with `observed` (or `DV`), whose other columns are kept; or, without
        `draws`, one long table that repeats the outcome beside each draw.
    draws
        A matrix with a row per case and a column per draw; an xarray, which is matched by its
        coordinates; or a long table with a row per draw, such as a NONMEM simulation from `read_table`.
    on
        The columns that identify a case in a long table, such as ``["ID", "TIME"]``. A `method`
        column always keeps its draws apart. Columns that are constant within a case are kept.
    value
        The long table's column of draws. By default it is `predicted`, or else `DV`.
    columns, held_out, mdv, lloq
        As in `read_forecasts`, for the outcomes. Dose rows are always left out of both tables.

    Examples
    --------
    >>> from_draws([7.5], [range(1, 20)], level=[0.5, 0.9])[["observed", "lower", "upper", "level"]]
       observed  lower  upper  level
    0       7.5    5.0   15.0    0.5
    1       7.5    1.0   19.0    0.9
    """
    levels = sorted(as_levels(level))
    if not is_table(observed) and hasattr(observed, "dims"):  # an xarray
        observed = cast(Any, observed).to_series()
    table = as_frame(observed) if is_table(observed) else as_table(observed=observed)
    columns, keys = as_choices(columns), as_names(on)
    value = columns.pop("predicted", value)
    if draws is None:
        columns["predicted"] = value_column(table, value, beside_outcomes=True)
    is_long = is_table(draws) and (bool(keys) or bool({value, "DV"} & set(as_frame(draws).columns)))
    if is_long:
        table, draws, keys = by_row_order(table, as_frame(draws), keys, value)
    without = [*MADE, *(["quantile_level"] if draws is None else QUANTILE_ROWS)]
    table = prepare(*named(table, columns), without=without, lloq=lloq, mdv=mdv, held_out=held_out)
    if draws is None:
        cases, keys, values, owner = one_table(table, keys)
        blocks = _blocks(values, owner, len(cases))
    elif is_long:
        cases, keys, values, owner = two_tables(table, as_frame(draws), keys, value)
        blocks = _blocks(values, owner, len(cases))
    else:
        matrix = as_matrix(table, draws, labelled=isinstance(observed, pd.Series | pd.DataFrame))
        cases, keys = table, []
        blocks = ((rows, matrix[rows]) for rows in _in_pieces(np.arange(len(table)), matrix.shape[1]))

    p = np.array([0.5, *((1 + side * value) / 2 for value in levels for side in (-1, 1))])
    quantiles, (mean, sd, under, up_to) = np.empty((len(p), len(cases))), np.empty((4, len(cases)))
    outcome = recorded_outcomes(cases)[0]
    for rows, block in blocks:
        block, m = np.sort(block, axis=1), block.shape[1]
        _check_draws(cases, rows, block, levels[-1])
        rank = np.clip(p * (m + 1), 1, m)
        k = np.minimum(rank.astype(int), m - 1)  # between the k-th smallest and the next
        quantiles[:, rows] = (block[:, k - 1] + (rank - k) * (block[:, k] - block[:, k - 1])).T
        mean[rows], sd[rows] = block.mean(axis=1), block.std(axis=1, ddof=1)
        # An outcome has m + 1 possible ranks, all equally likely if the forecast is right.
        under[rows] = (block < outcome[rows, None]).sum(axis=1) / (m + 1)
        up_to[rows] = ((block <= outcome[rows, None]).sum(axis=1) + 1) / (m + 1)
    if isinstance(draws, pd.DataFrame) and draw_numbers(draws):
        fault = (
            "every replicate has the same value, so the case was not simulated. Simulate it as an "
            "observation (EVID 0, MDV 0), with residual error."
        )
        refuse_rows(cases, sd <= 1e-12 * np.abs(mean), fault)
    from ...stats.diagnostics import randomized_pit  # not at the top: it loads scipy

    # pit_values randomizes censored outcomes again with seed 0, and must not meet the same numbers.
    pit, order = np.empty(len(cases)), np.lexsort([sd, mean, outcome])  # the same in any order of rows
    pit[order] = randomized_pit(under[order], up_to[order], seed=1)
    cases = cases.assign(median=quantiles[0], mean=mean, sd=sd, pit=np.where(np.isnan(outcome), np.nan, pit))
    remember(cases, used=keys, assumed=["The draws include the residual error of a new measurement."])
    bounds = dict(zip(levels, zip(quantiles[1::2], quantiles[2::2], strict=True), strict=True))
    return as_converted(stack_levels(cases, bounds, keys))


def _check_draws(cases: pd.DataFrame, rows: Ints, block: Floats, level: float) -> None:
    """Refuse too few draws, and any that is not finite. The rows of `block` are sorted."""
    if block.shape[1] < (needed := math.ceil(round((1 + level) / (1 - level), 6))):
        raise ValueError(
            f"At {place(cases, rows[0])}, level {level:g} needs at least {needed} draws, and the case has "
            f"{block.shape[1]}. Simulate more, or ask for a lower level."
        )
    ends = block[:, [0, -1]]
    if len(wrong := np.argwhere(~np.isfinite(ends))):
        raise ValueError(
            f"For the case at {place(cases, rows[wrong[0, 0]])}, a draw is {ends[*wrong[0]]:g}. Draws must "
            "be finite; find out why that simulation failed."
        )


def _in_pieces(rows: Ints, m: int) -> list[Ints]:
    return np.array_split(rows, min(len(rows), len(rows) * m // BLOCK + 1))


def _blocks(values: Floats, owner: Ints, size: int) -> Blocks:
    """The draws of a long table. Cases with equally many make one matrix."""
    counts = np.bincount(owner, minlength=size)
    order = np.argsort(owner.astype(np.min_scalar_type(size)), kind="stable")
    start = np.cumsum(counts) - counts
    for m in np.unique(counts):
        for rows in _in_pieces(np.flatnonzero(counts == m), m):
            yield rows, values[order[start[rows, None] + np.arange(m)]]
