"""A table's origin in sentences, which hold the user's own text."""

import re
from collections.abc import Collection

import pandas as pd

from ..forecasts.origin import origin
from ..forecasts.roles import QUANTILE_ROWS, ROLES, find_roles, parse_name, parse_names
from .words import label

NOT_CENTRAL = (
    "The intervals are not central, so their misses need not fall equally on both sides, and the interval "
    "score may mark them down."
)


def statements(table: pd.DataFrame, used: Collection[str] = ()) -> dict[str, str]:
    """The facts as sentences, each under its lead word. `used` names the strata and keys."""
    facts, found = origin(table), find_roles(parse_names(table.columns), QUANTILE_ROWS)
    roles = {
        role: heading for role in ROLES if role in found and (heading := facts.roles.get(role, found[role]))
    }
    spent = {
        *found.values(),
        *roles.values(),
        *facts.used,
        *used,
        *(str(name).rpartition(":")[0] for name in used),
    }
    unused = [str(name) for name in table if name not in spent]
    left_out = [f"{kind}: {n:,}" for kind, n in facts.left_out.items()]
    if facts.rows != len(table):
        left_out.append("rows removed before the table got here: not known")
    said = {
        "File": facts.file,
        "Columns": "; ".join(role if name == role else f"{role}: {name}" for role, name in roles.items()),
        "Not used": ", ".join(unused[:40]) + (", ..." if len(unused) > 40 else ""),
        "Left out": "; ".join(left_out) or "nothing",
        "Assumed": " ".join(assumptions(table)).removesuffix("."),
    }
    return {lead: f"{label(text)}." for lead, text in said.items() if text}


def assumptions(table: pd.DataFrame) -> list[str]:
    """What was assumed in reading the table and making its intervals."""
    return [*map(label, origin(table).assumed), *([] if is_central(table) else [NOT_CENTRAL])]


def is_central(table: pd.DataFrame) -> bool:
    """False for highest-density intervals, as ArviZ and tidybayes mark them, and for lopsided quantiles."""
    bounds = [origin(table).roles.get(role, "") for role in ("lower", "upper")]
    kinds = table[".interval"].unique() if ".interval" in table else []
    if any(re.search("(?<![a-z])(hdc?i|hpd)", str(text).lower()) for text in (*bounds, *kinds)):
        return False
    shares = [name.share or 0 for name in map(parse_name, bounds) if name.role == "quantile"]
    return len(shares) < 2 or round(sum(shares), 6) == 1
