"""Numbering the rows of a table by group, so that sums per group are one `np.bincount`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..stats.arrays import Ints


class Labels(NamedTuple):
    """A column as integer codes into its distinct values."""

    codes: Ints
    values: Any


class Groups(NamedTuple):
    """Each row's group, the number of groups, and per column the groups' labels."""

    codes: Ints
    size: int
    keys: dict[str, Any]


def factorize(column: pd.Series, *, sort: bool = False) -> Labels:
    """Code a column. A missing value, or text that is empty or all spaces, gets the code -1."""
    all_text = isinstance(column.dtype, pd.StringDtype)
    in_python = getattr(column.dtype, "storage", None) == "python"  # then plain objects are quicker
    data: Any = np.asarray(column.array) if in_python else column.values
    codes, values = pd.factorize(data, sort=sort, size_hint=min(len(data), 2**10 if sort else 2**18))
    if column.dtype.kind in "biuf" or (all_text and all(map(str.strip, values))):
        return Labels(codes, values)
    kept = np.flatnonzero([not isinstance(value, str) or value.strip() != "" for value in values.tolist()])
    renumber = np.full(len(values) + 1, -1)
    renumber[kept] = np.arange(len(kept))
    return Labels(renumber[codes], values[kept])


def compact(codes: Ints, size: int) -> Labels:
    """Renumber codes from range(size) without gaps, keeping their order."""
    if size > 8 * len(codes):
        return Labels(*pd.factorize(codes, sort=True))
    present = np.zeros(size, dtype=bool)
    present[codes] = True
    used = np.flatnonzero(present)
    return Labels(codes if len(used) == size else (np.cumsum(present) - 1)[codes], used)


def cross(columns: Mapping[str, Labels], rows: int) -> Groups:
    """The combinations of labels that occur, in order. A blank label is a group of its own, the last."""
    codes, size = np.zeros(rows, dtype=np.intp), 1
    picked: dict[str, Ints] = {}
    for name, (column, values) in columns.items():
        width = len(values)
        if column.min() < 0:
            column, width = np.where(column < 0, width, column), width + 1
        if width == 1:
            used = np.arange(size)
        else:
            codes, used = compact(codes * width + column if size > 1 else column, size * width)
        picked = {other: pick[used // width] for other, pick in picked.items()}
        picked[name] = np.where(used % width == len(values), -1, used % width)
        size = len(used)
    return Groups(codes, size, {name: _take(columns[name].values, pick) for name, pick in picked.items()})


def regroup(groups: Groups, names: Sequence[str]) -> Groups:
    """The same rows, grouped by only some of the columns."""
    merged = cross({name: factorize(pd.Series(groups.keys[name]), sort=True) for name in names}, groups.size)
    return merged._replace(codes=merged.codes[groups.codes])


def _take(values: Any, pick: Ints) -> Any:
    return pd.api.extensions.take(values, pick, allow_fill=True) if pick.min() < 0 else values[pick]
