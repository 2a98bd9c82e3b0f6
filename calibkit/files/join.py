"""Matching the rows of two tables, and taking covariates from a further one."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..forecasts.cases import times
from ..forecasts.columns import (
    as_frame,
    as_names,
    column_named,
    columns_named,
    key_text,
    numbers,
    place,
)
from ..forecasts.groups import key_groups
from ..forecasts.origin import origin, remember
from ..forecasts.roles import parse_names
from ..stats.arrays import Floats, Ints
from ..stats.groups import Groups
from .labels import one_spelling


def add_covariates(
    forecasts: pd.DataFrame, table: pd.DataFrame, *, on: str | Sequence[str] = "patient"
) -> pd.DataFrame:
    """Add a further table's columns to the forecasts, for use as strata.

    Unlike a merge, it never repeats or loses a forecast, and the report still knows what was left out.

    Parameters
    ----------
    table
        It may have several rows for a key, as a NONMEM data set has. A column that varies among them
        is matched on `time` too. One that the forecasts have already, or that has a role, is not added.
    on
        The columns that both tables share. Each forecast must find its key in `table`.

    Examples
    --------
    >>> forecasts = pd.DataFrame({"patient": ["7", "7", "8"], "observed": [12, 15, 9]})
    >>> add_covariates(forecasts, pd.DataFrame({"ID": [8, 7], "CLCR": [45, 90]}))["CLCR"].tolist()
    [90, 90, 45]
    """
    forecasts, table = as_frame(forecasts), as_frame(table)
    table = one_spelling(table, {h: name for h, name in parse_names(table.columns).items() if not name.role})
    new = [name for name in new_columns(forecasts, table, [None]) if name.upper() not in ("EVID", "MDV")]
    added = _constant(forecasts, table, new, as_names(on))
    when = [name for name in times(table) if column_named(forecasts, name) in forecasts]
    if when and (varying := [name for name in new if name not in added and name.upper() != "AMT"]):
        with suppress(ValueError):  # some forecast's time is not among the covariates
            added |= _constant(forecasts, table, varying, [*as_names(on), *when])
    if not added:
        raise ValueError(
            f"The covariates have no new column with one value for each {' and '.join(as_names(on))}. "
            "If they change with time, match on that too, as in on=['patient', 'visit']."
        )
    said = f"From {origin(table).file or 'a further table'}: {', '.join(added)}."
    return remember(forecasts.assign(**added), assumed=[said], varying=[n for n in new if n not in added])


def _constant(
    forecasts: pd.DataFrame, table: pd.DataFrame, names: list[str], on: list[str]
) -> dict[str, Any]:
    """Each forecast's value, in those of the columns that have one for each key."""
    keys = key_groups(table, columns_named(table, on))
    found = match(forecasts, table.take(keys.first), on, "is not among the covariates")[1]
    return {name: table[name].array.take(keys.first[found]) for name in constant_columns(table[names], keys)}


def new_columns(table: pd.DataFrame, other: pd.DataFrame, roles: list[str | None]) -> list[str]:
    """The other table's columns with one of these roles that the first one lacks."""
    names = parse_names(other.columns)
    return [h for h in names if names[h].role in roles and column_named(table, h) not in table]


def match(table: pd.DataFrame, other: pd.DataFrame, on: list[str], lacking: str) -> tuple[Ints, Ints]:
    """The positions of each pair of rows with one key. Every row of `table` must find a partner."""
    names = {column_named(table, name): column_named(other, name) for name in on}
    left = table[columns_named(table, on)].reset_index(drop=True)
    right = other[list(names.values())].set_axis(list(names), axis=1).reset_index(drop=True)
    for name in names:  # an ID may be text in one table and a number in the other
        if (left[name].dtype.kind in "iuf") != (right[name].dtype.kind in "iuf"):
            left[name], right[name] = numbers(left, name), numbers(right, name)
        if left[name].dtype.kind == "f" == right[name].dtype.kind:
            exact = numbers(left, name), numbers(right, name)
            rounded = [_as_nonmem(key) for key in exact]
            if any(np.allclose(*key, rtol=1e-12, atol=0) for key in zip(rounded, exact, strict=True)):
                left[name], right[name] = rounded
    pairs = left.assign(_row=left.index).merge(right.assign(_other=right.index), on=list(names), how="left")
    if len(alone := pairs["_row"][pairs["_other"].isna()].tolist()):
        raise ValueError(
            f"At {place(table, alone[0])}, {key_text(table, names, alone[0])} {lacking} ({len(alone)} such "
            "rows in all). Check that both tables hold the same cases, with the keys written alike."
        )
    return pairs["_row"].to_numpy(), pairs["_other"].to_numpy()


def _as_nonmem(key: Floats) -> Floats:
    """A key rounded to the five digits of a NONMEM table. Whole numbers may be labels, and stay."""
    values, rows = np.unique(key, return_inverse=True)
    return np.array([value if value.is_integer() else float(f"{value:.4e}") for value in values])[rows]


def constant_columns(table: pd.DataFrame, groups: Groups) -> list[str]:
    """The columns with one value in each group."""

    def is_constant(column: pd.Series) -> bool:
        plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf"
        values = column.to_numpy() if plain else pd.factorize(column)[0]
        return np.array_equal(values, values[groups.first][groups.codes], equal_nan=values.dtype.kind == "f")

    return [name for name in table.columns if is_constant(table[name])]
