"""Everything that the sections of a report share, computed once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...forecasts.compare import compare_checked
from ...forecasts.table import LEVEL_DECIMALS, By, Checked
from ...stats.arrays import Ints, probability
from .findings import evidence, findings, flags, primary_level

MAX_METHODS = 12  # that get a paragraph and a row of their own


@dataclass(frozen=True)
class Study:
    """A validated table and its `evidence`.

    `levels` has a row per method and level, and `overall`, `strata` and `comparison` only
    the primary level.
    `rows` are the usable rows of the table at that level, and `method` their places in `overall`.
    """

    checked: Checked
    primary: float
    by: list[str]
    levels: pd.DataFrame
    overall: pd.DataFrame
    strata: pd.DataFrame | None
    comparison: pd.DataFrame | None
    rows: Ints
    method: Ints

    @classmethod
    def of(cls, checked: Checked, *, by: By, primary: float | None, baseline: str | None, on: By) -> "Study":
        """Judge each method, and each stratum, at the primary level."""
        levels = evidence(checked)
        if primary is None:
            primary = primary_level(levels)
        elif (primary := round(probability(primary, "primary"), LEVEL_DECIMALS)) not in checked.levels.values:
            have = ", ".join(f"{value:g}" for value in checked.levels.values)
            raise ValueError(f"The primary level {primary:g} is not in the table. Its levels are: {have}.")

        at_primary = levels["level"].to_numpy() == primary
        group = checked.groups().codes
        rows = np.flatnonzero(at_primary[group] & checked.usable)
        method = (at_primary.cumsum() - 1)[group[rows]]
        overall = levels[at_primary]
        infinite = np.bincount(method[np.isinf(checked.width[rows])], minlength=len(overall))
        overall = overall.assign(finding=findings(overall), infinite=infinite)

        asked = [by] if isinstance(by, str) else by if by is not None else []
        names = [name for name in dict.fromkeys(asked) if name not in levels.index.names]
        strata = None
        if names:
            strata = evidence(checked, names)
            strata = strata[strata["level"].to_numpy() == primary]
            strata = strata.assign(flag=flags(strata))

        comparison = None
        pairable = on is not None or "case" in checked.frame
        if baseline is not None or (pairable and (overall["n"] > 0).sum() > 1):
            first = overall.index[method[0]][0] if baseline is None else baseline
            comparison = compare_checked(checked, baseline=first, on=on or "case")
            comparison = comparison[comparison["level"] == primary].set_index(["method", "level"])
        return cls(checked, primary, names, levels, overall, strata, comparison, rows, method)

    @property
    def keys(self) -> list[str]:
        """The column that names the methods, if there is one."""
        return ["method"] if "method" in self.checked.frame else []

    @property
    def unit(self) -> str | None:
        """The outcome's unit, if the table states it."""
        return self.checked.frame.attrs.get("unit")

    def owners(self, rows: pd.DataFrame) -> Ints:
        """For each row of `levels`, `strata` or `comparison`, its method's place in `overall`, or -1."""
        if not self.keys:
            return np.zeros(len(rows), dtype=np.intp)
        return self.overall.index.get_level_values("method").get_indexer(
            rows.index.get_level_values("method")
        )
