"""Several files, or several predictions in one, as methods of one table."""

import pandas as pd

from ..forecasts.cases import by_outcome
from ..forecasts.origin import origin, remember
from .convert.cases import as_forecasts
from .prepare import one_unit


def one_table(parts: dict[str, pd.DataFrame]) -> pd.DataFrame:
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
    counts = {f"{kind}, in {name}": n for name, one in facts.items() for kind, n in one.left_out.items()}
    first = next(iter(facts.values()))
    same_rows = all((one.file, one.left_out) == (first.file, first.left_out) for one in facts.values())
    for one in facts.values():
        roles = {role: _joined(origin(table).roles.get(role), heading) for role, heading in one.roles.items()}
        remember(
            table,
            roles=roles,
            used=[*one.used, *one.roles.values()],
            assumed=one.assumed,
            varying=one.varying,
        )
    file, rows = _joined(*(one.file for one in facts.values())), first.rows and len(table)
    left_out = first.left_out if same_rows else counts
    return as_forecasts(remember(table, roles={"method": ""}, left_out=left_out, file=file, rows=rows))


def _joined(*texts: str | None) -> str:
    return ", ".join(dict.fromkeys(part for text in texts if text for part in text.split(", ")))
