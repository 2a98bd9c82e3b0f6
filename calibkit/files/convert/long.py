"""Long tables, with a row per draw: which draws belong to which observation."""

import re

import numpy as np
import pandas as pd

from ...forecasts.cases import times
from ...forecasts.columns import (
    as_frame,
    column_named,
    columns_named,
    key_text,
    numbers,
    one_per_case,
    place,
)
from ...forecasts.groups import key_groups
from ...forecasts.origin import origin, remember
from ...forecasts.roles import ROLES, endpoints, find_roles, listed, matching, option, parse_names
from ...stats.arrays import Floats, Ints
from ...stats.groups import Groups
from ..events import dose_rows
from ..join import constant_columns, match, new_columns
from ..labels import one_spelling
from ..prepare import as_numbers

Matched = tuple[pd.DataFrame, list[str], Floats, Ints]  # forecasts, their key, the draws, and each one's row
Keyed = tuple[pd.DataFrame, pd.DataFrame, list[str]]  # outcomes, draws, and the key that they share
ROW = "row number"
DRAW_NUMBER = re.compile(r"\.?(chain|iteration|draw|replicate|i?rep|nmrep|sim\.id|sample_id)", re.IGNORECASE)


def draw_numbers(draws: pd.DataFrame) -> list[str]:
    """The columns that together number the draws of a case."""
    found = [name for name in draws.columns if DRAW_NUMBER.fullmatch(str(name))]
    return found if any("chain" not in name.lower() for name in found) else []


def value_column(table: pd.DataFrame, value: str, *, beside_outcomes: bool = False) -> str:
    """The column of draws. A name that the user gave never falls back to another column."""
    names = parse_names(table.columns)
    found = matching(value, names)
    if value == "predicted" and not found:
        nonmem = matching("DV", names) if "observed" in names or not beside_outcomes else []
        found = nonmem or [heading for heading in names if names[heading].role == "predicted"]
    if len(found) != 1:
        raise ValueError(
            f"The draws have no one column {value!r}. {listed(names)} "
            f"Name it with {option(predicted='NAME')}."
        )
    return found[0]


def by_row_order(table: pd.DataFrame, draws: pd.DataFrame, on: list[str], value: str) -> Keyed:
    """The two tables and their key. If `on` picks no single row, the replicates may match by order.

    Each must then repeat the table's rows, in `on` and in every other column that no replicate changes.
    """
    has_case = all(column_named(side, "case") in side for side in (table, draws))
    on = on or (["case"] if has_case else [])
    unique = on and not table.filter([column_named(table, name) for name in on]).duplicated().any()
    if not unique and len(draws) % len(table) == 0 and _repeats_rows(table, draws, on, value):
        row = np.arange(len(table)) + 1
        return table.assign(**{ROW: row}), draws.assign(**{ROW: np.resize(row, len(draws))}), [ROW]
    if not on:
        raise ValueError(
            "The replicates do not repeat the outcomes' rows in order. Say which columns identify a case in "
            "both tables, as in on=['ID', 'TIME']."
        )
    return table, draws, on


def _repeats_rows(table: pd.DataFrame, draws: pd.DataFrame, on: list[str], value: str) -> bool:
    names = [name for name in draws.columns if name != value_column(draws, value)]
    shared = [name for name in names if column_named(table, name) in table]
    row = np.arange(len(table))
    fixed = constant_columns(draws[shared], Groups(np.resize(row, len(draws)), len(table)))
    needed = {column_named(draws, name) for name in ("patient", *times(draws))} & set(shared)
    if not fixed or not needed | {column_named(draws, name) for name in on} <= set(fixed):
        return False
    try:
        match(table.assign(**{ROW: row}), draws[: len(table)].assign(**{ROW: row}), [ROW, *fixed], "")
    except ValueError:
        return False
    return True


def one_table(table: pd.DataFrame, on: list[str]) -> Matched:
    """A prepared table that repeats the outcome beside each draw."""
    keys, forecasts = _forecasts(table, [*(on or ["case"]), *endpoints(table.columns)], "predicted")
    kept = constant_columns(table.drop(columns=["predicted", "observed"]), forecasts)
    if "patient" in table and "patient" not in kept:
        heading = origin(table).roles["patient"]
        raise ValueError(f"One case has draws for several patients. Add on={heading!r} to the key.")
    outcomes = one_per_case(table, forecasts, "outcome", numbers(table, "observed"), keys)
    cases = table[kept].take(forecasts.first).assign(observed=outcomes)
    return _described(cases, table, table, "predicted"), keys, numbers(table, "predicted"), forecasts.codes


def two_tables(table: pd.DataFrame, draws: pd.DataFrame, on: list[str], value: str) -> Matched:
    """A prepared table of observations, and their draws, which add the covariates that it lacks."""
    value = value_column(draws, value)
    names = parse_names(draws.columns)
    if method := find_roles(names, ROLES.keys() - {"method"}).get("method"):
        draws = one_spelling(draws, {method: names[method]}).rename(columns={method: "method"})
        on = [name for name in on if not matching(name, [method, "method"])]
        on += ["method"] if "method" in table else []
    on = on + [name for name in endpoints(draws.columns) if column_named(table, name) in table]
    values = as_numbers(draws, value, "predicted")[0]
    dose, blank = dose_rows(draws, values), draws[columns_named(draws, on)].isna().any(axis=1).to_numpy()
    if (gone := dose | blank).any():
        draws, values = draws[~gone], values[~gone]
    own, forecasts = _forecasts(as_frame(draws), on, value)
    rows, matched = match(table, draws.take(forecasts.first), on, "has no draws")
    keys = columns_named(table, on)
    if (twice := pd.Index(matched).duplicated()).any():
        i = rows[twice.argmax()]
        raise ValueError(
            f"At {place(table, i)}, {key_text(table, keys, i)} has a second observation. "
            "Add a column that tells them apart, such as a row number, to both tables and to the key."
        )
    roles = [None, "endpoint"] if "patient" in table else [None, "endpoint", "patient"]
    new = new_columns(table, draws.drop(columns=[value, *own, *draw_numbers(draws)]), roles)
    new = constant_columns(draws[new], forecasts) + (["method"] if method else [])
    first = forecasts.first[matched]
    cases = table.take(rows).assign(**{name: draws[name].array.take(first) for name in new})
    owner = pd.Index(matched).get_indexer(pd.RangeIndex(forecasts.size))[forecasts.codes]
    remember(table, left_out={"draws with a blank key": (blank & ~dose).sum()})
    if len(matched) < forecasts.size:
        remember(table, left_out={"draws of no outcome that is judged": (owner < 0).sum()})
        values, owner = values[owner >= 0], owner[owner >= 0]
    return _described(cases, table, draws, value), keys, values, owner


def _described(cases: pd.DataFrame, table: pd.DataFrame, draws: pd.DataFrame, value: str) -> pd.DataFrame:
    facts = origin(draws)
    source = f"the draws in {facts.roles.get(value, value)}" + (f" of {facts.file}" if facts.file else "")
    varying = new_columns(cases, draws, [None])  # those that are constant have been added
    return remember(cases, table, roles={"lower": source, "upper": source}, varying=varying)


def _forecasts(draws: pd.DataFrame, on: list[str], value: str) -> tuple[list[str], Groups]:
    """The key of a forecast in a long table, and the draws of each forecast."""
    keys = columns_named(draws, [*on, "method"] if "method" in draws else on)
    forecasts = _repeating(draws, keys) or key_groups(draws, keys)
    if counters := [name for name in draw_numbers(draws) if name not in (value, *keys)]:
        _check_numbered_once(draws, keys, counters, forecasts.codes)
        return keys, forecasts
    labels = [name for name in draws if draws[name].dtype.kind == "O" or name in endpoints([name])]
    settled = [value, "patient", *keys, *constant_columns(draws[labels], forecasts)]
    for name in labels:  # a label with nearly as many values as a case has draws only numbers them
        if name not in settled and draws[name].nunique() < len(draws) / forecasts.size / 2:
            raise ValueError(
                f"The draws of one case differ in {name!r}, and are not to be pooled. Keep one value of it, "
                "call the column 'method', or drop it."
            )
    return keys, forecasts


def _check_numbered_once(draws: pd.DataFrame, keys: list[str], counters: list[str], forecast: Ints) -> None:
    """Refuse two draws of one forecast with the same number: the key must be lacking a column."""
    slots = forecast
    for name in counters:
        number = draws[name].to_numpy() if draws[name].dtype == np.int64 else pd.factorize(draws[name])[0]
        slots = (number - number.min()) * (slots.max() + 1) + slots
    slots.sort(kind="stable")  # far quicker than hashing, since they are mostly in order
    if (slots[1:] == slots[:-1]).any():
        i = int(draws.duplicated([*keys, *counters]).argmax())
        raise ValueError(
            f"At {place(draws, i)} of the draws, {key_text(draws, [*keys, *counters], i)} appears a "
            "second time. Add a column that tells those rows apart, such as on='TIME', to the key. "
            "If it names two models, call it 'method'."
        )


def _repeating(draws: pd.DataFrame, keys: list[str]) -> Groups | None:
    """`key_groups` at a fraction of the cost, if each replicate repeats the first, as simulators write."""
    if any(draws[name].dtype.kind not in "iuf" for name in keys):
        return None
    values = [draws[name].to_numpy() for name in keys]
    again = np.logical_and.reduce([column[1:] == column[0] for column in values])
    size = int(again.argmax()) + 1 if again.any() else len(draws)
    if len(draws) % size or not all((column.reshape(-1, size) == column[:size]).all() for column in values):
        return None
    once = key_groups(draws[:size], keys)
    return Groups(np.tile(once.codes, len(draws) // size), once.size)
