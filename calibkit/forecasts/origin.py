"""Where a table came from, and what became of its rows and columns on the way.

The facts travel in `attrs`, as plain values so that pandas can store them. A merge loses `attrs`, and a
filter keeps them although they no longer tell the whole story, so they include the number of rows.
"""

import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from .roles import parse_name


@dataclass(frozen=True)
class Origin:
    """What is known about a table. Each dict and list only grows."""

    file: str = ""
    marks: tuple[str | None, str | None] = (".", None)  # for decimals and for thousands
    roles: dict[str, str] = field(default_factory=dict)  # each one's heading, or "" if no column gave it
    left_out: dict[str, int] = field(default_factory=dict)
    used: list[str] = field(default_factory=list)
    varying: list[str] = field(default_factory=list)  # covariates with several values for one forecast
    assumed: list[str] = field(default_factory=list)
    held_out: bool = False  # False means that it is not known
    rows: int | None = None  # how many it had when `left_out` accounted for all the others
    lines: str = ""  # each row's line in the file, as in "2-40 42-90"
    checksum: int | None = None  # of the rows that `lines` describes


def origin(table: pd.DataFrame) -> Origin:
    """The facts as `remember` left them."""
    return Origin(**table.attrs.get("calibkit", {}), left_out=table.attrs.get("left_out", {}))


def remember(table: pd.DataFrame, source: pd.DataFrame | None = None, **facts: Any) -> pd.DataFrame:
    """Give `table` the record of the `source` that it was made from (by default its own), and add to it."""
    source = table if source is None else source
    old = origin(source)
    counts = {kind: old.left_out.get(kind, 0) + int(n) for kind, n in facts.pop("left_out", {}).items() if n}
    rows = len(table) if old.rows == len(source) else None
    record = source.attrs.get("calibkit", {}) | {"rows": rows} | facts
    record["roles"] = old.roles | facts.get("roles", {})
    for name in facts.keys() & {"used", "varying", "assumed"}:
        record[name] = list(dict.fromkeys([*getattr(old, name), *facts[name]]))
    table.attrs = {**source.attrs, "left_out": old.left_out | counts, "calibkit": record}
    return table


def without_lines(table: pd.DataFrame) -> pd.DataFrame:
    """The table with a default index. Its lines are kept as text, since pandas often copies `attrs`."""
    if table.index.name == "line":
        lines, gap = table.index.to_numpy(), np.diff(table.index) != 1
        first, last = lines[np.append(True, gap)].tolist(), lines[np.append(gap, True)].tolist()
        remember(table, lines=" ".join(map("{}-{}".format, first, last)), checksum=_checksum(table))
    return table.reset_index(drop=True)


def with_lines(table: pd.DataFrame) -> pd.DataFrame:
    """The table indexed by its file's lines again, if it still has the rows that were read, in order."""
    facts = origin(table)
    if not facts.checksum or facts.checksum != _checksum(table):
        return table
    first, last = np.fromstring(facts.lines.replace("-", " "), dtype=np.int64, sep=" ").reshape(-1, 2).T
    sizes = last - first + 1
    lines = np.arange(len(table)) + np.repeat(last + 1 - sizes.cumsum(), sizes)
    return table.set_axis(pd.Index(lines, name="line"))


def _checksum(table: pd.DataFrame) -> int:
    names = [name for name in table if parse_name(str(name)).role in ("observed", "lower", "upper")]
    return zlib.crc32(table[names].select_dtypes("number").to_numpy(np.float64, na_value=np.nan).tobytes("F"))
