"""Giving a DataFrame's columns their roles, and refusing a role that the values belie."""

from collections.abc import Mapping

import pandas as pd

from .origin import origin, remember
from .roles import QUANTILE_ROWS, find_roles, option, parse_names

FORECAST = ("observed", "lower", "upper", "median", "mean", "sd", "pit")  # these are renamed, not copied


def with_roles(table: pd.DataFrame) -> pd.DataFrame:
    """The table with a column of each role's own name.

    A column such as `Model` stays beside its copy `method`, so that `by` and `on` can still name it.
    """
    names = parse_names(table.columns)
    plain = {h: name for h, name in names.items() if name.share is None or name.role == "quantile"}
    roles = find_roles(plain, QUANTILE_ROWS)
    items = {heading.upper(): heading for heading in names}
    as_nonmem = roles.get("observed", "observed") != "observed" and {"EVID", "MDV", "AMT"} & items.keys()
    if as_nonmem or ("EVID" in items and table[items["EVID"]].isin([1, 4]).any()):
        raise ValueError("The table may hold doses as well. Call ck.read_forecasts(table) first.")
    level = roles.get("level", "level")
    if level != "level" and not pd.to_numeric(table[level], errors="coerce").between(0, 1).all():
        raise ValueError(
            f"The column {level!r} is taken for the intervals' level, but is not all between 0 and 1. "
            "For 90%, write 0.9. If it holds something else, such as drug levels, rename it."
        )
    copies = {role: heading for role, heading in roles.items() if role != heading}
    if not copies:
        return table
    table = table.assign(**{role: table[heading] for role, heading in copies.items()})
    table = table.drop(columns=[copies[role] for role in FORECAST if role in copies])
    refuse_range(table, copies)
    return remember(table, roles=copies | origin(table).roles, used=list(copies.values()))


def refuse_range(table: pd.DataFrame, guessed: Mapping[str, str]) -> None:
    """Refuse bounds that hold the same few pairs throughout, if their headings are among those `guessed`."""
    if "lower" not in guessed or "upper" not in guessed or table["lower"].iloc[:100].nunique() > 3:
        return
    if 0 < len(table[["lower", "upper"]].dropna().drop_duplicates()) <= min(3, len(table) / 2):
        low, high = guessed["lower"], guessed["upper"]
        raise ValueError(
            f"{low!r} and {high!r} hardly change from row to row, and may be a therapeutic range. If they "
            f"are forecasts, read the table with {option(lower=low, upper=high)}. "
            "If other columns hold the forecasts, name those in the same way."
        )
