"""What the reader and every converter do to a table first: name its columns by role, and check its cells."""

import unicodedata
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..forecasts.columns import columns_named, place, refuse_rows
from ..forecasts.naming import refuse_range
from ..forecasts.origin import origin, remember
from ..forecasts.roles import (
    CONCENTRATION,
    LABELS,
    ROLES,
    Name,
    find_roles,
    listed,
    matching,
    option,
    parse_name,
    parse_names,
)
from ..stats.arrays import Bools, Floats
from .cells import Marks, parse_numbers
from .events import observations
from .labels import one_spelling
from .limits import mark_censored
from .totals import total_rows

OPTIONAL = ("level", "median", "mean", "sd", "pit", "lloq", "uloq", "censored")
IN_UNITS = ("observed", "lower", "upper", "predicted", "median", "mean", "sd", "lloq", "uloq")
FORECAST = ("lower", "upper", "predicted", "mean")
CODES = (-99, -999, -9999)
POWERS = {"": 0, "d": -1, "m": -3, "μ": -6, "u": -6, "mc": -6, "n": -9, "p": -12}


def chosen_names(
    headings: Iterable[Hashable], columns: Mapping[str, str], in_file: bool = False
) -> dict[str, Name]:
    """Each heading taken apart. `columns` holds the user's own choice of a heading for some roles."""
    names = parse_names(headings, in_file=in_file)
    names |= {heading: Name(unit=name.unit) for heading, name in names.items() if name.role in columns}
    for role, wanted in columns.items():
        if role not in ROLES:
            raise ValueError(f"{role!r} is not a role of a column. The roles are: {', '.join(ROLES)}.")
        if not wanted:
            continue
        if len(fits := matching(wanted, names)) != 1:
            raise ValueError(f"The table has no one column {wanted!r} for {role}. {listed(names)}")
        if (other := names[fits[0]]).rank < 0 and other.role in columns:
            raise ValueError(f"The column {wanted!r} cannot be both {other.role} and {role}. Choose one.")
        usual = parse_name(fits[0])
        names[fits[0]] = Name(role, -1, usual.share if usual.role in (role, "quantile") else None, usual.unit)
    return names


def as_choices(given: Any, name: str = "columns") -> dict[str, Any]:
    """The option `columns` or `where`, as a dict."""
    if not isinstance(given or {}, Mapping):
        raise ValueError(f"{name} takes a dict, as in columns={{'observed': 'CONC'}}; got {given!r}.")
    return dict(given or {})


def named(table: pd.DataFrame, columns: Mapping[str, str]) -> tuple[pd.DataFrame, dict[str, Name]]:
    """A copy of the table, and its headings taken apart. A patient given as "SITE+ID" becomes a column."""
    table = remember(table.copy(deep=False), roles={"endpoint": ""} if columns.get("endpoint") == "" else {})
    if "+" in (patient := columns.get("patient") or "") and patient not in table:
        first, *others = columns_named(table, map(str.strip, patient.split("+")))
        labels = table[first].astype(str).str.cat(table[others].astype(str), sep="/")
        table[patient] = labels.mask(table[[first, *others]].isna().any(axis=1))
        remember(table, used=[first, *others])
    return table, chosen_names(table.columns, columns, in_file=table.index.name == "line")


def prepare(
    table: pd.DataFrame,
    names: Mapping[str, Name],
    *,
    without: Collection[str] = (),
    bounds: Collection[str] = (),
    lloq: float | None = None,
    mdv: str | None = None,
    held_out: str | None = None,
) -> pd.DataFrame:
    """The rows to judge, with columns renamed to their roles, but for those in `without`, and made numbers.

    `bounds` are further columns of numbers, in the outcome's unit.
    """
    roles = find_roles(names, without)
    if "observed" not in roles:
        raise ValueError(
            f"The table has no column for the observed outcome. {listed(names)} Name it with "
            f"{option(observed='NAME')}. If the outcomes are in another file, join the two first."
        )
    below = {}
    for role, heading in [*roles.items(), *(("lower", heading) for heading in bounds)]:
        if role not in LABELS:
            table[heading], below[role] = as_numbers(table, heading, role)
    measured = [roles[role] for role in ("observed", *FORECAST) if role in roles]
    totals = total_rows(table, [*measured, *bounds], roles.get("method"))
    if totals.any():
        table = remember(table[~totals], table, left_out={"lines of comments or totals": totals.sum()})
    table = one_spelling(table, names)
    units = {repr(h): names[h].unit for h in [*(roles[role] for role in IN_UNITS if role in roles), *bounds]}
    table.attrs["unit"] = one_unit(units | _units_in_cells(table)) or table.attrs.get("unit")

    renamed = {heading: role for role, heading in roles.items()}
    renamed |= {heading: "endpoint" for heading, name in names.items() if name[:2] == ("endpoint", -1)}
    for heading in names.keys() - renamed.keys() - set(bounds):  # none may pass for a role that it was denied
        usual = parse_name(heading).role
        denied = names[heading].role is None and usual not in (None, *roles)
        if denied or (heading in ROLES and heading not in ("predicted", "quantile_level", *without)):
            renamed[heading] = f"{heading} (file)"
    behind = {role: origin(table).roles.get(heading, heading) for role, heading in roles.items()}
    table = remember(table.rename(columns=renamed), roles=behind)
    holds_limit = behind.get("censored", "").upper() in ("CENS", "CENSORING")
    mark_censored(table, below["observed"][~totals], lloq, holds_limit)
    table = observations(table, mdv, held_out)
    refuse_range(table, {role: h for role, h in roles.items() if names[h].rank >= 0 and h != role})
    forecast = [*bounds, *(role for role in roles if role in FORECAST)]
    for role in ("method", "level", "quantile_level"):
        if role not in roles or table[role].notna().all():
            continue
        alone = table[role].isna() & table[forecast].isna().all(axis=1) & bool(forecast)
        table = remember(table[~alone], table, left_out={"outcomes without a forecast": alone.sum()})
        fault = "{} is blank. Fill it in on every row, or set the column aside with {}."
        refuse_rows(table, table[role].isna().to_numpy(), fault, roles[role], option(**{role: ""}))
    return table


def as_numbers(table: pd.DataFrame, heading: str, role: str) -> tuple[Floats, Bools]:
    """A column's numbers, and which are limits. A code for a missing value, far from the rest, is refused."""
    try:
        values, below = parse_numbers(table[heading], role, Marks(*origin(table).marks))
    except ValueError as error:
        if role not in OPTIONAL:
            raise
        aside = f"If that column means something else, set it aside with {option(**{role: ''})}."
        raise ValueError(f"{error} {aside}") from None
    if len(low := values[(values < -49) & np.isfinite(values)]) and np.isin(low, CODES).all():
        fault = "{} is {:g}, which looks like a code for a missing value. Leave such cells empty."
        refuse_rows(table, np.isin(values, CODES), fault, heading, values)
    return values, below


def _units_in_cells(table: pd.DataFrame) -> dict[str, str | None]:
    """The units in a column of units, by where each first stands. It may also hold a hospital's units."""
    units: dict[str, str | None] = {}
    for heading in [name for name in table if str(name).lower() in ("unit", "units")]:
        first = table[[heading]].drop_duplicates().dropna()
        texts = enumerate(first[heading].astype(str))
        units |= {place(first, i): text for i, text in texts if CONCENTRATION.fullmatch(text)}
        remember(table, used=[heading] if units else [])
    return units


def one_unit(units: Mapping[str, str | None]) -> str | None:
    """The one unit of these places, if any states it. mg/L and µg/mL are one."""
    stated = {where: unit for where, unit in units.items() if unit}
    sizes = {_size(unit): f"{where} is in {unit}" for where, unit in reversed(stated.items())}
    if len(sizes) > 1:
        raise ValueError(f"The units differ: {', but '.join(sorted(sizes.values()))}. Convert them to one.")
    return next(iter(stated.values()), None)


def _size(unit: str) -> object:
    if found := CONCENTRATION.fullmatch(unit):
        prefix, base, volume = (unicodedata.normalize("NFKC", part).lower() for part in found.groups(""))
        return base, POWERS[prefix] - POWERS[volume]
    return unit.lower()
