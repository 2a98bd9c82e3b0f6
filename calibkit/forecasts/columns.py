"""Getting at a table's columns, with errors that name the column and the row."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..stats.arrays import Bools, Floats, refuse
from ..stats.groups import Groups
from .origin import origin, with_lines
from .roles import ROLES, find_roles, listed, matching, parse_names

By = str | Sequence[str] | None


def as_frame(frame: object) -> pd.DataFrame:
    """A pandas table with rows. Its index counts as columns if `set_index` or `groupby` has named it."""
    if not isinstance(frame, pd.DataFrame):
        raise ValueError(
            f"Expected a pandas DataFrame, got {type(frame)}. For a file, call ck.read_forecasts(path) "
            "first, or ck.read_table(path) if it has no intervals. For polars, call .to_pandas()."
        )
    if not frame.columns.is_unique:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise ValueError(f"The table has two columns named {twice!r}. Drop or rename one.")
    if len(frame) == 0:
        raise ValueError("The table has no rows. If you filtered it, check the filter.")
    names = [name for name in frame.index.names if isinstance(name, str) and name not in (*frame, "line")]
    return frame.assign(**{name: frame.index.get_level_values(name) for name in names}) if names else frame


def as_names(names: By) -> list[str]:
    """One column's name, several or none, as a list."""
    return [names] if isinstance(names, str) else [] if names is None else list(names)


def column_named(table: pd.DataFrame, typed: str) -> str:
    """The column that was named in any letter case, without its unit, by its heading or by its role."""
    if typed in table or not isinstance(typed, str):
        return typed
    names, behind = parse_names(table.columns), origin(table).roles
    found = matching(typed, names) or [r for r in behind if r in names and matching(typed, [behind[r]])]
    if not found and typed in ROLES:
        found = list(find_roles(names, ROLES.keys() - {typed}).values())
    if not found and ":" in typed:  # bands, as in CLCR:50,80
        name, _, cuts = typed.rpartition(":")
        return f"{column_named(table, name)}:{cuts}"
    return found[0] if len(found) == 1 else typed


def require(frame: pd.DataFrame, names: Iterable[str], remedy: str = "") -> None:
    """Refuse a table that lacks one of these columns, under this very name."""
    absent = [name for name in names if name not in frame]
    if absent and matching(str(absent[0]), origin(frame).varying):
        raise ValueError(
            f"The covariate {absent[0]!r} has several values for one forecast, so it was not added. Give "
            "both tables a column that picks one, and match on that too, as in on=['patient', 'visit']."
        )
    if absent:
        raise ValueError(f"The table has no column {' or '.join(map(repr, absent))}. {listed(frame)}{remedy}")


def columns_named(frame: pd.DataFrame, typed: Iterable[str], remedy: str = "") -> list[str]:
    """The table's own names for the columns that a user typed, all of which it must have."""
    names = list(dict.fromkeys(column_named(frame, name) for name in typed))
    require(frame, names, remedy)
    return names


def place(frame: pd.DataFrame, i: Any) -> str:
    """Name the i-th row in an error message, by its line in the file if that is known."""
    index = with_lines(frame).index
    return f"{index.name or 'row'} {index[i]}"


def key_text(table: pd.DataFrame, names: Iterable[Hashable], i: Any) -> str:
    """Name the i-th row's case in an error message, under the file's own headings."""
    said = (f"{origin(table).roles.get(str(name)) or name} {table[name].iloc[i]}" for name in names)
    return ", ".join(said) or "one case"


def refuse_rows(frame: pd.DataFrame, wrong: Bools, fault: str, *values: Any) -> None:
    """`refuse` for the rows of a table."""
    refuse(wrong, fault, *values, place=lambda i: place(frame, i))


def numbers(frame: pd.DataFrame, name: str) -> Floats:
    """A column as float64, with NaN where a value is missing, and throughout if the column is."""
    column = frame[name] if name in frame else pd.Series(np.nan, frame.index)
    if column.dtype == np.float64:
        return np.asarray(column.array)
    if column.dtype.kind in "mM":
        raise ValueError(f"Column {name!r} holds dates or times. It must hold numbers.")
    values = pd.to_numeric(column, errors="coerce").to_numpy(dtype=np.float64, na_value=np.nan)
    fault = "{} is {!r}, which is not a number. Use NaN for a missing value. ck.read_forecasts reads '<0.5'."
    refuse_rows(frame, np.isnan(values) & column.notna().to_numpy(), fault, name, column.array)
    return values


@np.errstate(invalid="ignore")  # inf − inf
def one_per_case(frame: pd.DataFrame, cases: Groups, name: str, values: Floats, key: Any = ()) -> Floats:
    """Each case's value, which its rows may repeat or leave empty but not contradict. `key` names a case."""
    known, value = ~np.isnan(values), np.full(cases.size, np.nan)
    value[cases.codes[known]] = values[known]
    wanted = value[cases.codes]
    if (wrong := np.abs(values - wanted) > 1e-9 * np.abs(wanted)).any():
        i = wrong.argmax()
        j = ((cases.codes == cases.codes[i]) & (values == wanted[i])).argmax()
        raise ValueError(
            f"At {place(frame, i)} and {place(frame, j)}, {key_text(frame, key, i)} has two {name}s, "
            f"{values[i]:.10g} and {values[j]:.10g}. Correct one, or give each forecast a key of its own."
        )
    return value
