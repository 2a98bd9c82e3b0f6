"""The forecast table: one row per case, method and level. Validate once, then score."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np
import pandas as pd

from ..stats.arrays import Bools, Floats, check_intervals, probability
from ..stats.groups import Groups
from ..stats.intervals import interval_score
from .apart import as_methods, method_columns, refuse_endpoints
from .bands import stratum_labels
from .cases import by_outcome, renumbered
from .censoring import as_recorded, recorded_outcomes
from .columns import (
    By,
    as_frame,
    as_names,
    column_named,
    columns_named,
    key_text,
    numbers,
    one_per_case,
    place,
    refuse_rows,
    require,
)
from .groups import Labels, Strata, labels, pairs, strata
from .naming import with_roles
from .origin import remember

Scale = Literal["linear", "log"]

LEVEL_DECIMALS = 6  # levels that agree this far are one level


@dataclass(frozen=True)
class Checked:
    """A validated forecast table, with one array element per row of `frame`.

    `observed`, `lower` and `upper` are kept within any limits of quantification, and `side` is 1 for an
    outcome under its limit and -1 for one over it. Read `width` and `score` only where `usable`.
    """

    frame: pd.DataFrame
    observed: Floats
    lower: Floats
    upper: Floats
    side: Floats
    levels: Labels
    patient: Labels | None
    scale: Scale
    _labels: dict[str, Labels] = field(default_factory=dict, repr=False)

    @cached_property
    def usable(self) -> Bools:
        """Rows with an outcome and both bounds. The others are missing, and never a miss."""
        return ~(np.isnan(self.observed) | np.isnan(self.lower) | np.isnan(self.upper))

    @cached_property
    def below(self) -> Bools:
        """Rows whose outcome fell below the interval."""
        return self.usable & (self.observed < self.lower)

    @cached_property
    def above(self) -> Bools:
        """Rows whose outcome fell above the interval."""
        return self.usable & (self.observed > self.upper)

    @cached_property
    def covered(self) -> Bools:
        """Rows whose outcome lies in the interval."""
        return self.usable & ~self.below & ~self.above

    @cached_property
    def undecided(self) -> Bools:
        """Rows whose outcome and interval both reach beyond a limit. They count as covered."""
        return np.logical_and(self.covered, self.side)

    @cached_property
    def level(self) -> Floats:
        """Each row's nominal level."""
        return np.asarray(self.levels.values[self.levels.codes])

    @cached_property
    def scaled(self) -> list[Floats]:
        """Each row's outcome, lower bound and upper bound, on the scale."""
        return on_scale(self.scale, self.frame, observed=self.observed, lower=self.lower, upper=self.upper)

    @cached_property
    def width(self) -> Floats:
        """Each row's width, on the scale."""
        return self.scaled[2] - self.scaled[1]

    @cached_property
    def score(self) -> Floats:
        """Each row's interval score, on the scale."""
        level = self.level if len(self.levels.values) > 1 else self.levels.values[0]
        return interval_score(*self.scaled, level=level, check=False)

    def labels(self, name: str) -> Labels:
        """A column's labels in order. Each column is numbered once, however often it is grouped by."""
        if name not in self._labels:
            self._labels[name] = self.levels if name == "level" else stratum_labels(self.frame, name)
        return self._labels[name]

    def groups(self, by: By = None, *, without: Sequence[str] = ()) -> Strata:
        """Group the rows by method, level and the columns in `by`, but for those in `without`."""
        names = [*(["method"] if "method" in self.frame else []), "level", *as_names(by)]
        return strata({name: self.labels(name) for name in names if name not in without}, len(self.frame))

    def cases(self, on: By = "case") -> Groups:
        """Number the cases that the columns in `on` identify, and refuse a key that is not one case."""
        remedy = " Add a column 'case', or name those that identify one, as in on=['patient', 'time']."
        frame, on = self.frame, columns_named(self.frame, as_names(on) or ["case"], remedy)
        cases = strata({name: _without_blanks(frame, name) for name in on}, len(frame))

        def refuse(groups: Groups, values: np.ndarray, fault: str) -> None:
            first = groups.first[groups.codes]
            if (wrong := values != values[first]).any():
                i = wrong.argmax()
                raise ValueError(
                    f"At {place(frame, first[i])} and {place(frame, i)}, {key_text(frame, on, i)} {fault}"
                )

        twice = "appears twice for one method and level. Remove the copy, or give each forecast its own key."
        if on == ["case"]:
            twice += " If that column means something else, rename it or read with columns={'case': ''}."
        refuse(pairs(self.groups(), Labels(cases.codes, range(cases.size)))[0], np.arange(len(frame)), twice)
        one_per_case(frame, cases, "outcome", self.observed, on)
        if self.patient is not None:
            refuse(cases, self.patient.codes, "belongs to two patients. Give each forecast its own key.")
        return cases


Forecasts = pd.DataFrame | Checked


def validate(
    forecasts: Forecasts,
    *,
    level: float | None = None,
    scale: Scale = "linear",
    by: By = None,
    needs: Sequence[str] = ("observed", "level"),
    pools: bool = True,
) -> Checked:
    """Check a forecast table, unless it is `Checked` already. `level` labels it, or selects from its levels.

    `by` names the columns that every result will be split by. Endpoints may stay together if nothing `pools`.
    """
    if isinstance(forecasts, Checked):
        return forecasts
    frame = with_roles(as_frame(forecasts))
    require(frame, ["observed", "lower", "upper"] if "observed" in needs else ["lower", "upper"])
    frame, levels = _at_level(frame, level if "level" in frame or "level" in needs else 0.5)
    bounds = numbers(frame, "lower"), numbers(frame, "upper")
    check_intervals(numbers(frame, "observed"), *bounds, partial(place, frame))
    observed, side = recorded_outcomes(frame)
    lower, upper = (as_recorded(frame, bound) for bound in bounds)
    patient = _without_blanks(frame, "patient") if "patient" in frame else None

    by = [column_named(frame, name) for name in as_names(by)]
    known = {"level": levels} | ({"patient": patient} if patient else {})
    if names := method_columns(frame, by, known):
        frame = as_methods(frame, names)
        if "case" not in frame:  # what showed them to be the same cases also pairs them
            frame = remember(frame.assign(case=by_outcome(frame)), roles={"case": ""})
    if pools and "observed" in frame:
        refuse_endpoints(frame, by, known)
    checked = Checked(frame, observed, lower, upper, side, levels, patient, scale)
    if "case" in frame:
        try:
            checked.cases()
        except ValueError:
            checked = replace(checked, frame=renumbered(frame))
            checked.cases()
    return checked


def on_scale(scale: Scale, frame: pd.DataFrame, **columns: Floats) -> list[Floats]:
    """The columns as they are, or their logarithms."""
    if scale not in ("linear", "log"):
        raise ValueError(f'scale must be "linear" or "log"; got {scale!r}.')
    if scale == "linear":
        return list(columns.values())
    for name, values in columns.items():
        fault = "{} is {:g}, which has no logarithm. Use scale='linear', or give the assay's limit as 'lloq'."
        refuse_rows(frame, values <= 0, fault, name, values)
    return [np.log(values) for values in columns.values()]


def _at_level(frame: pd.DataFrame, level: float | None) -> tuple[pd.DataFrame, Labels]:
    """The table's rows, or only those at `level` if that is given, and their levels."""
    if "level" in frame:
        column = numbers(frame, "level")
    elif level is not None:
        column = np.full(len(frame), probability(level, "level"))
    else:
        raise ValueError("The table has no 'level' column. Add one, as in table.assign(level=0.9).")
    if not (possible := (column > 0) & (column < 1)).all():
        probability(column[possible.argmin()], f"At {place(frame, possible.argmin())}, level")
    if level is not None:
        rows = column.round(LEVEL_DECIMALS) == round(probability(level, "level"), LEVEL_DECIMALS)
        if not rows.any():
            have = ", ".join(f"{value:g}" for value in np.unique(column.round(LEVEL_DECIMALS)))
            raise ValueError(f"The table has no rows at level {level:g}. Its levels are: {have}.")
        if not rows.all():
            frame = remember(frame[rows], frame, left_out={"rows at other levels": (~rows).sum()})
            column = column[rows]
    if (column == column[0]).all():
        return frame, Labels(np.zeros(len(frame), dtype=np.intp), column[:1].round(LEVEL_DECIMALS))
    return frame, Labels(*pd.factorize(column.round(LEVEL_DECIMALS), sort=True))


def _without_blanks(frame: pd.DataFrame, name: str) -> Labels:
    column = labels(frame[name])
    if pd.isna(column.values[-1]):
        refuse_rows(frame, column.codes == column.codes.max(), "{} is blank. Fill it in on every row.", name)
    return column
