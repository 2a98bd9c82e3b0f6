"""Everything that the sections of a report share, computed once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..display.provenance import is_central
from ..display.tables import Table, show
from ..display.words import capital, distinct, label, short
from ..forecasts.compare import compare
from ..forecasts.roles import parse_name
from ..forecasts.table import Checked
from ..forecasts.window import window_counts
from .document import Blocks, Heading
from .findings import judge, tails

MAX_METHODS = 12  # that get a row of their own
MAX_ROWS = 40  # of any other table
LONG_NAME, LONGEST_NAME = 36, 300  # characters of a method's name that fit in a figure, and on the page
STRAYS = ["under", "over", "borderline"]  # the findings whose confidence interval excludes nominal


def each(rows: pd.DataFrame) -> list[Any]:
    """The rows of some results, with their columns as attributes."""
    return list(rows.itertuples())


def with_counts(rows: pd.DataFrame) -> pd.DataFrame:
    """Results whose `covered` reads as 17/20."""
    return rows.assign(covered=[*map("{:,}/{:,}".format, rows["covered"], rows["n"])])


@dataclass(frozen=True)
class Study:
    """A validated table and its findings. `whole` has every level, and `checked` the primary one.

    The tables of results name their groups as the page does, in the columns `method`, `stratum` and `where`.
    """

    whole: Checked
    checked: Checked
    by: list[str]
    baseline: str | None
    on: Sequence[str] | str | None
    margin: float | None
    window: Sequence[float] | None
    show_patients: bool

    @property
    def level(self) -> float:
        """The primary level."""
        return float(self.checked.levels.values[0])

    @property
    def unit(self) -> str | None:
        """The outcome's unit, if the table states it."""
        return self.whole.frame.attrs.get("unit")

    @cached_property
    def overall(self) -> pd.DataFrame:
        """A row for each method, in the order of `checked.groups()`."""
        rows = self.named(judge(self.checked, [], self.margin))
        return rows.join(tails(self.checked, is_central(self.whole.frame)))

    @cached_property
    def levels(self) -> pd.DataFrame:
        """A row for each method and level."""
        return self.overall if self.whole is self.checked else self.named(judge(self.whole, [], self.margin))

    @cached_property
    def strata(self) -> pd.DataFrame | None:
        """A row for each method and stratum."""
        if not self.by:
            return None
        keys, headings = self.checked.groups(self.by).keys, [*map(self._heading, self.by)]
        parts = list(zip(*(self.names(column, keys[column]) for column in self.by), strict=True))
        where = [", ".join(map("{} = {}".format, headings, own)) for own in parts]
        rows = self.named(judge(self.checked, self.by, self.margin))
        return rows.assign(stratum=[*map(", ".join, parts)], where=where)

    @cached_property
    def strays(self) -> list[Any]:
        """The strata that stand out, the clearest first. A method's only stratum says nothing new."""
        if (rows := self.strata) is None:
            return []
        stray = rows["method"].duplicated(keep=False) & rows["finding"].isin(STRAYS)
        return each(rows[stray].sort_values("chance"))

    @cached_property
    def window_counts(self) -> pd.DataFrame | None:
        """Four rows for each method. A window that nothing reaches is in another unit than the table."""
        if self.window is None:
            return None
        checked, counts = self.checked, window_counts(self.checked, self.window)
        values = np.array([checked.observed, checked.lower, checked.upper])[:, checked.usable]
        if values.size and (values.max() < min(self.window) or values.min() > max(self.window)):
            raise ValueError(
                f"No outcome or bound reaches the window of {self.window_text}: they range from "
                f"{values.min():g} to {values.max():g}. Give the window in their unit, or, if the file "
                "holds logarithms, read it with logged=True."
            )
        return self.named(counts)

    @property
    def window_text(self) -> str:
        """The window's limits, with their unit."""
        low, high = np.asarray(self.window)
        return f"{low:g} to {high:g} {label(self.unit or '')}".strip()

    @cached_property
    def aliases(self) -> dict[str, str]:
        """What the page calls the methods, if not by name: an only method, or a few with long names."""
        if "method" not in self.whole.frame:
            return {}
        names = distinct(self.whole.labels("method").values, LONGEST_NAME)
        if len(names) == 1:
            return {"Method": names[0]}
        if len(names) > MAX_METHODS or max(map(len, names)) <= LONG_NAME:
            return {}
        return {f"Method {i}": name for i, name in enumerate(names, 1)}

    @cached_property
    def comparison(self) -> pd.DataFrame | None:
        """A row for each method but the baseline, whose name is in the column `baseline`."""
        checked, baseline = self.checked, self.baseline
        if baseline is None:
            if (self.overall["n"] > 0).sum() < 2 or (self.on is None and "case" not in checked.frame):
                return None
            codes, methods = checked.labels("method")
            baseline = methods[codes[checked.usable.argmax()]]
        elif baseline in {*self.whole.labels("method").values} - {*checked.labels("method").values}:
            raise ValueError(
                f"The baseline {baseline!r} has no intervals at the primary level, {self.level:g}. Choose "
                "another baseline, or another level, as in primary=0.5."
            )
        rows = compare(checked, baseline=baseline, on=self.on or "case")
        return self.named(rows).assign(baseline=self.names("method", [rows.attrs["baseline"]])[0])

    def names(self, column: str, values: Any) -> list[str]:
        """Some of a column's values as the page writes them. Patients and cases are only numbered."""
        known = pd.Index(self.whole.labels(column).values)
        private = parse_name(str(column)).role in ("case", "patient") and not self.show_patients
        texts = [f"#{i + 1}" for i in range(len(known))] if private else distinct(known)
        if column == "method" and self.aliases:
            texts = list(self.aliases) if len(known) > 1 else [""]
        return [texts[i] for i in known.get_indexer(pd.Index(values, dtype=known.dtype))]

    def named(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Results with the page's names for their methods."""
        return rows.assign(method=self.names("method", rows["method"]) if "method" in rows else "")

    def table(self, rows: pd.DataFrame, columns: list[str], *notes: str, total: int = 0) -> Table:
        """These columns of some results, after their method if it needs naming."""
        if "method" in rows and rows["method"].any():
            rows = rows.assign(method=rows["method"].mask(rows["method"].duplicated(), ""))
            columns = ["method", *columns]
        rows = rows.copy()
        rows.attrs = {"unit": self.unit, "confidence": 0.95}
        shown = show(rows, columns=columns)
        by = capital(", ".join(map(self._heading, self.by)).replace("_", " "))
        header = [by if heading == "Stratum" else heading for heading in shown.header]
        cut = [f"{len(rows)} of {total:,} rows are shown."] if total > len(rows) else []
        return Table(header, shown.rows, (*notes, *cut))

    def by_method(self, rows: pd.DataFrame, columns: list[str]) -> Blocks:
        """A table under each method's name, which leaves the first column to the rows' own labels."""
        for method, own in rows.groupby("method", sort=False):
            if method:
                yield Heading(str(method), depth=2)
            yield self.table(own.drop(columns="method"), columns)

    def _heading(self, by: str) -> str:
        """A stratifying column's name, without the cuts of "CLCR:50,80", which its bands state."""
        return short(by if by in self.whole.frame else by.rpartition(":")[0] or by)
