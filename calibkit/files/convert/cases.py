"""What the converters share: telling cases apart, and giving each case one row per level."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...forecasts.apart import as_methods, method_columns
from ...forecasts.cases import by_outcome
from ...forecasts.columns import as_frame
from ...forecasts.groups import key_groups
from ...forecasts.origin import origin, remember
from ...forecasts.roles import parse_name
from ...forecasts.table import validate
from ...stats.arrays import Floats, check_alike

Levels = float | Sequence[float]
PER_METHOD = ("method", "median", "mean", "sd", "pit")  # these may differ between forecasts of one case
MADE = ("lower", "upper", "level", "median", "mean", "sd", "pit")  # the roles that a converter may fill


def as_table(**columns: Any) -> pd.DataFrame:
    """Flat arrays as a table. Unlike the array functions, this lets a value be missing."""
    check_alike(**columns)
    return as_frame(pd.DataFrame(columns, index=None if any(map(np.ndim, columns.values())) else [0]))


def is_table(given: object) -> bool:
    """Whether the user meant this as a table, which `as_frame` may yet refuse, and not as numbers."""
    return hasattr(given, "columns") or isinstance(given, str) or hasattr(given, "__fspath__")


def with_case(table: pd.DataFrame, keys: Sequence[Hashable] = ()) -> pd.DataFrame:
    """Fill in `case`, in a table of intervals. Without `keys` that identify one, it has one level.

    Rows of different methods are then one case if their other columns agree; failing that, if their
    patient and outcome do; and never by position.
    """
    if separating := method_columns(table, (), {}):
        table = as_methods(table, separating)
    if "case" in table:
        return table
    case = np.arange(len(table))
    if keys or "method" in table:
        own = {*PER_METHOD, "lower", "upper", *separating}
        shared = key_groups(table, [name for name in keys or table if name not in own])
        once_each = not table.assign(case=shared.codes).filter(["case", "method"]).duplicated().any()
        if keys or (shared.size < len(table) and once_each):
            case = shared.codes
        elif "patient" in table or separating:
            case = by_outcome(table) - 1
    return table.assign(case=case + 1)


def stack_levels(
    table: pd.DataFrame, bounds: Mapping[float, tuple[Floats, Floats]], keys: Sequence[Hashable] = ()
) -> pd.DataFrame:
    """Repeat a table of one row per forecast for each level, with that level's bounds."""
    level, (lower, upper) = next(iter(bounds.items()))
    table = with_case(table.assign(lower=lower, upper=upper, level=level), keys)
    table = table.drop(columns=["lower", "upper", "level"])
    parts = [table.assign(lower=lower, upper=upper, level=level) for level, (lower, upper) in bounds.items()]
    return remember(pd.concat(parts), table)


def as_forecasts(table: pd.DataFrame, level: float | None = None) -> pd.DataFrame:
    """Validate a table while its index still names the user's rows. Only a file's lines stay the index."""
    checked = validate(_without_occasions(table), level=level, pools=False)
    frame = checked.frame.assign(level=checked.level)
    filled_in = dict.fromkeys(frame.columns.intersection(["case", "lloq", "uloq", "censored", *MADE]), "")
    remember(frame, roles=filled_in | origin(frame).roles)
    return frame if frame.index.name == "line" else frame.reset_index(drop=True)


def _without_occasions(table: pd.DataFrame) -> pd.DataFrame:
    """Monolix writes the second occasion of patient 7 as 7#2."""
    if origin(table).roles.get("patient", "").lower() != "id" or "#" not in str(table["patient"].iloc[0]):
        return table
    parts = table["patient"].astype(str).str.extract(r"^(.*\d)#(\d+)$")
    if parts[0].isna().any():
        return table
    table = table.assign(patient=parts[0], occasion=table.get("occasion", parts[1].astype(int)))
    return remember(table, used=["occasion"], assumed=["In an id, what follows # is an occasion."])


def as_converted(table: pd.DataFrame) -> pd.DataFrame:
    """`as_forecasts`, with the patients under their own heading again if that is a usual one."""
    table = as_forecasts(table)
    heading = origin(table).roles.get("patient", "patient")
    usual = heading not in table and parse_name(heading).role == "patient"
    others = any(parse_name(str(name)).role == "patient" for name in table if name != "patient")
    return table.rename(columns={"patient": heading}) if usual and not others else table
