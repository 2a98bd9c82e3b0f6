"""Several files, or several predictions in one, as methods of one table."""

from collections.abc import Iterable

import pandas as pd

from ..forecasts.cases import by_outcome
from ..forecasts.origin import origin, remember
from .convert.cases import as_forecasts
from .prepare import one_unit


def one_table(parts: dict[str, pd.DataFrame], *, one_file: bool) -> pd.DataFrame:
    """Join forecast tables under these names, with their cases paired and all that is known of each."""
    if len({"patient" in part for part in parts.values()}) > 1:
        raise ValueError(f"Only some of {', '.join(parts)} have a column of patients. Add it to the others.")
    facts = {name: origin(part) for name, part in parts.items()}
    table = pd.concat(
        part.assign(method=name + ", " + part["method"].astype(str) if "method" in part else name)
        for name, part in parts.items()
    )
    if not all(one.roles.get("case") for one in facts.values()):
        table["case"] = by_outcome(table)
    table.attrs = {"unit": one_unit({name: part.attrs.get("unit") for name, part in parts.items()})}
    known = list(facts.values())
    same_rows = one_file and all(one.left_out == known[0].left_out for one in known)
    counts = {f"{kind}, in {name}": n for name, one in facts.items() for kind, n in one.left_out.items()}
    roles = {role: _joined(one.roles.get(role) for one in known) for one in known for role in one.roles}
    remember(
        table,
        file=_joined(one.file for one in known),
        left_out=known[0].left_out if same_rows else counts,
        roles=roles | {"method": ""},
        used=[name for one in known for name in (*one.used, *one.roles.values())],
        assumed=[said for one in known for said in one.assumed],
        varying=[name for one in known for name in one.varying],
        rows=len(table) if all(one.rows for one in known) else None,
    )
    return as_forecasts(table)


def _joined(texts: Iterable[str | None]) -> str:
    return ", ".join(dict.fromkeys(filter(None, texts)))
