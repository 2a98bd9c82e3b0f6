"""The forecast table: one row per case, method and level. Validate once, then score."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ..stats.arrays import Bools, Floats, Ints, check_intervals, probability, refuse
from ..stats.intervals import ScoreParts, miss_penalty
from .groups import Groups, Labels, compact, cross, factorize

By = str | Sequence[str] | None

LEVEL_DECIMALS = 6  # levels that agree this far are one level
PATIENT_NAME = re.compile(r"(patient|subject|subjid|usubjid)[\s_.-]*(id)?", re.IGNORECASE)


@dataclass(frozen=True)
class Checked:
    """A validated forecast table, with one array element per row of `frame`.

    `observed`, `lower` and `upper` are raised to the limit of quantification where there is one.
    `patient` is None without a patient column, and `censored` and `undecided` without a limit.
    """

    frame: pd.DataFrame
    observed: Floats
    lower: Floats
    upper: Floats
    levels: Labels
    patient: Labels | None
    censored: Bools | None
    undecided: Bools | None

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
    def level(self) -> Floats:
        """Each row's nominal level."""
        level: Floats = self.levels.values[self.levels.codes]
        return level

    @cached_property
    def width(self) -> Floats:
        """Each row's width. Read it, like `penalty`, `score` and `parts`, only where `usable`."""
        return self.upper - self.lower

    @cached_property
    def penalty(self) -> Floats:
        """Each row's penalty for a miss."""
        level = self.level if len(self.levels.values) > 1 else self.levels.values[0]
        return miss_penalty(self.observed, self.lower, self.upper, level)

    @property
    def score(self) -> Floats:
        """Each row's interval score."""
        return self.width + self.penalty

    @property
    def parts(self) -> ScoreParts:
        """Each row's width, and its penalty by side."""
        return ScoreParts(self.width, self.penalty * self.below, self.penalty * self.above)

    def groups(self, by: By = None) -> Groups:
        """Group the rows by method, level and the columns in `by`."""
        names = [by] if isinstance(by, str) else list(by if by is not None else [])
        require(self.frame, [name for name in names if name != "level"])
        first = ["method", "level"] if "method" in self.frame else ["level"]
        columns = {
            name: self.levels if name == "level" else factorize(self.frame[name], sort=True)
            for name in dict.fromkeys(first + names)
        }
        return cross(columns, len(self.frame))


def validate(forecasts: pd.DataFrame, *, level: float | None = None) -> Checked:
    """Check a forecast table. `level` labels a table without that column, and selects from one with it.

    Errors name a row by its index: "row 3", or "line 3" if the index is named "line".
    """
    if not isinstance(forecasts, pd.DataFrame):
        raise ValueError(
            f"Expected a pandas DataFrame of forecasts, got {type(forecasts).__name__}. "
            "For a file, call ck.read_forecasts(path) first."
        )
    if not forecasts.columns.is_unique:
        twice = forecasts.columns[forecasts.columns.duplicated()][0]
        raise ValueError(f"The table has two columns named {twice!r}. Drop or rename one.")
    forecasts = _with_index_as_columns(forecasts)
    require(forecasts, ["observed", "lower", "upper"])
    if len(forecasts) == 0:
        raise ValueError("The table has no rows. If you filtered it, check the filter.")
    frame, levels = _select_level(forecasts, level)
    observed, lower, upper = (numbers(frame, name) for name in ("observed", "lower", "upper"))
    check_intervals(observed, lower, upper, partial(place, frame))

    censored = undecided = None
    if "lloq" in frame or "censored" in frame:
        limit, censored = _censoring(frame, observed)
        undecided = censored & (lower <= limit)
        observed = np.where(censored, limit, observed)
        lower, upper = np.maximum(lower, limit), np.maximum(upper, limit)

    checked = Checked(frame, observed, lower, upper, levels, _patients(frame), censored, undecided)
    if "case" in frame:
        case_codes(checked, ["case"])
    return checked


def _with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Patients, methods and strata count even after `set_index` or `groupby` has made them the index."""
    names = [name for name in frame.index.names if isinstance(name, str) and name not in (*frame, "line")]
    return frame.assign(**{name: frame.index.get_level_values(name) for name in names}) if names else frame


def place(frame: pd.DataFrame, i: int) -> str:
    """Name the i-th row in an error message."""
    return f"{frame.index.name or 'row'} {frame.index[i]}"


def require(frame: pd.DataFrame, names: Iterable[str]) -> None:
    """Refuse a table that lacks one of these columns."""
    if absent := [name for name in names if name not in frame]:
        raise ValueError(
            f"The table has no column {' or '.join(map(repr, absent))}. "
            f"Its columns are: {', '.join(map(str, frame.columns))}."
        )


def numbers(frame: pd.DataFrame, name: str) -> Floats:
    """A column as float64, with NaN where a value is missing."""
    column = frame[name]
    if column.dtype == np.float64:
        return np.asarray(column.array)
    if column.dtype.kind in "mM":
        raise ValueError(f"Column {name!r} holds dates or times. It must hold numbers.")
    values = pd.to_numeric(column, errors="coerce").to_numpy(dtype=np.float64, na_value=np.nan)
    if (wrong := np.isnan(values) & column.notna().to_numpy()).any():
        i = int(wrong.argmax())
        raise ValueError(
            f"At {place(frame, i)}, {name} is {column.iloc[i]!r}, which is not a number. Use NaN for a "
            "missing value; ck.read_forecasts reads files with text such as '<0.5' or '90%'."
        )
    return values


def patient_column(names: Iterable[Hashable]) -> Hashable | None:
    """The column that identifies patients, under any of its usual names."""
    names = list(names)
    if "patient" in names:
        return "patient"
    found = [name for name in names if PATIENT_NAME.fullmatch(str(name).strip())]
    found = found or [name for name in names if str(name).strip().lower() == "id"]
    if len(found) > 1:
        raise ValueError(
            f"The columns {' and '.join(map(repr, found))} could each identify the patient. "
            "Name the right one 'patient'."
        )
    return found[0] if found else None


def cases_on(checked: Checked, on: str | Sequence[str]) -> Ints:
    """Number the cases by the column or columns in `on`."""
    names = [on] if isinstance(on, str) else list(on)
    if not names or (names == ["case"] and "case" not in checked.frame):
        raise ValueError(
            "Nothing says which rows are forecasts of the same outcome. Add a column 'case', or name the "
            "columns that identify a case, as in on=['patient', 'time']."
        )
    return case_codes(checked, names)


def case_codes(checked: Checked, on: Sequence[str]) -> Ints:
    """Number the cases that the columns in `on` identify, and refuse a key that is not one case."""
    frame = checked.frame
    require(frame, on)
    columns = {name: _without_blanks(frame, name) for name in on}
    case, cases, _ = cross(columns, len(frame))

    def fault(i: int, j: int, what: str) -> ValueError:
        key = ", ".join(f"{name} {frame[name].iloc[i]}" for name in on)
        return ValueError(f"At {place(frame, j)} and {place(frame, i)}, {key} {what}")

    groups = checked.groups()
    slot, used = compact(groups.codes * cases + case, groups.size * cases)
    if len(used) < len(frame):
        i = int(pd.Index(slot).duplicated().argmax())
        what = "appears twice for one method and level. Remove the copy, or give each forecast its own key."
        raise fault(i, int((slot == slot[i]).argmax()), what)
    if cases == len(frame):
        return case

    def differs(values: Floats | Ints, rows: Ints) -> tuple[int, int] | None:
        one_row = np.zeros(cases, dtype=np.intp)
        one_row[case[rows]] = rows
        other = one_row[case[rows]]
        wrong = np.abs(values[rows] - values[other]) > 1e-9 * np.abs(values[other])
        return (int(other[wrong.argmax()]), int(rows[wrong.argmax()])) if wrong.any() else None

    if pair := differs(checked.observed, np.flatnonzero(~np.isnan(checked.observed))):
        outcomes = " and ".join(f"{checked.observed[i]:.10g}" for i in reversed(pair))
        raise fault(
            *pair, f"has two outcomes, {outcomes}. A case has one outcome for all methods and levels."
        )
    if checked.patient is not None and (pair := differs(checked.patient.codes, np.arange(len(frame)))):
        raise fault(*pair, "belongs to two patients. Give each forecast its own key.")
    return case


def _select_level(frame: pd.DataFrame, level: float | None) -> tuple[pd.DataFrame, Labels]:
    zeros = np.zeros(len(frame), dtype=np.intp)
    wanted = None if level is None else np.round([probability(level, "level")], LEVEL_DECIMALS)
    if "level" not in frame:
        if wanted is None:
            raise ValueError("The table has no 'level' column. Say which level it holds, such as level=0.9.")
        return frame, Labels(zeros, wanted)

    column = numbers(frame, "level")
    low, high = column.min(), column.max()
    codes, raw = (zeros, column[:1]) if low == high else pd.factorize(column)
    if not 0 < low <= high < 1:
        i = int(((column > 0) & (column < 1)).argmin())
        probability(column[i], f"At {place(frame, i)}, level")
    rounded = raw.round(LEVEL_DECIMALS)
    values, merged = np.unique(rounded, return_inverse=True) if len(raw) > 1 else (rounded, zeros)
    if wanted is not None and wanted[0] not in values:
        have = ", ".join(f"{value:g}" for value in values)
        raise ValueError(f"The table has no rows at level {level:g}. Its levels are: {have}.")
    if len(values) == 1:
        return frame, Labels(zeros, values)
    if wanted is None:
        return frame, Labels(merged[codes], values)
    keep = (values[merged] == wanted[0])[codes]
    return frame[keep], Labels(zeros[keep], wanted)


def _patients(frame: pd.DataFrame) -> Labels | None:
    name = patient_column(frame.columns.tolist())
    return None if name is None else _without_blanks(frame, name)


def _without_blanks(frame: pd.DataFrame, name: Hashable) -> Labels:
    labels = factorize(frame[name])
    if labels.codes.min() < 0:
        where = place(frame, int(labels.codes.argmin()))
        raise ValueError(f"At {where}, {name} is blank. Fill it in on every row.")
    return labels


def _censoring(frame: pd.DataFrame, observed: Floats) -> tuple[Floats, Bools]:
    """Each row's limit of quantification (-inf for none), and whether its outcome is below it."""
    limit = numbers(frame, "lloq") if "lloq" in frame else np.full(len(frame), np.nan)
    flag = np.nan_to_num(numbers(frame, "censored")) if "censored" in frame else np.zeros(len(frame))
    faults = {
        "censored is neither true (1) nor false (0).": (flag != 0) & (flag != 1),
        "the outcome is censored, but its limit is not given. Add it in a column 'lloq'.": (
            (flag == 1) & np.isnan(limit)
        ),
        "the outcome is marked censored, yet is above its limit 'lloq'. Correct one of them.": (
            (flag == 1) & (observed > limit)
        ),
        "lloq is infinite. Leave it empty where there is no limit.": limit == np.inf,
    }
    for message, wrong in faults.items():
        refuse(wrong, partial(place, frame), message)
    return np.where(np.isnan(limit), -np.inf, limit), (flag == 1) | (observed < limit)
