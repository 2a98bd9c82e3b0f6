"""Numbering the rows of a table by method, level, stratum or patient."""

from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..stats.arrays import Ints
from ..stats.groups import Groups


class Labels(NamedTuple):
    """A column as its distinct values, and each row's position among them."""

    codes: Ints
    values: Any


@dataclass(frozen=True)
class Strata(Groups):
    """Groups of rows with their labels: `keys["ward"][3]` is the ward of group 3."""

    keys: dict[str, Any]


def labels(column: pd.Series, *, sort: bool = False) -> Labels:
    """Number a column's values. Missing values and text that is all spaces become one NaN, the last."""
    plain = isinstance(column.dtype, np.dtype) or getattr(column.dtype, "storage", None) == "python"
    data: Any = np.asarray(column.array) if plain else column.array
    codes, values = pd.factorize(data, sort=sort, size_hint=min(len(data), 2**18))
    if column.dtype.kind == "O" and (blanks := _blank_texts(np.asarray(values))):
        return labels(column.mask(column.isin(blanks)), sort=sort)
    if codes.min() >= 0:
        return Labels(codes, values)
    with_blank = pd.api.extensions.take(values, [*range(len(values)), -1], allow_fill=True)
    return Labels(np.where(codes < 0, len(values), codes), with_blank)


def _blank_texts(values: Any) -> list[str]:
    with suppress(TypeError):  # text mixed with other values is looked at one by one
        if all(map(str.strip, values)):
            return []
    return [value for value in values if not str(value).strip()]


def pairs(first: Groups, second: Labels) -> tuple[Groups, Ints, Ints]:
    """Split each group by one more column. Also returns each new group's old group, and its label."""
    width = len(second.values)
    pair = first.codes * width + second.codes if first.size > 1 else second.codes
    if first.size * width <= 8 * len(pair):  # ticking off every possible pair is then quicker than hashing
        occurs = np.zeros(first.size * width, dtype=bool)
        occurs[pair] = True
        codes, found = pair if occurs.all() else (occurs.cumsum() - 1)[pair], np.flatnonzero(occurs)
    else:
        codes, found = pd.factorize(pair, sort=True)
    return Groups(codes, len(found)), found // width, found % width


def strata(columns: Mapping[str, Labels], rows: int) -> Strata:
    """The combinations of labels that occur, in order, as pandas' groupby would number them."""
    groups = Groups(np.zeros(rows, dtype=np.intp), 1)
    keys: dict[str, Any] = {}
    for name, column in columns.items():
        if len(column.values) == 1:  # it splits nothing
            keys[name] = column.values[np.zeros(groups.size, dtype=np.intp)]
        else:
            groups, old, label = pairs(groups, column)
            keys = {other: values[old] for other, values in keys.items()} | {name: column.values[label]}
    return Strata(groups.codes, groups.size, keys)


def key_groups(table: pd.DataFrame, names: Iterable[Hashable]) -> Groups:
    """The rows that agree in these columns, numbered as they appear."""
    codes, found = pd.factorize(strata({str(name): labels(table[name]) for name in names}, len(table)).codes)
    return Groups(codes, len(found))
