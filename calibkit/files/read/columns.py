"""The table's rows as typed columns, indexed by line number."""

import io
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from ...forecasts.origin import remember, without_lines
from ...forecasts.roles import LABELS, Name, matching, parse_name
from ...stats.arrays import Ints
from ...stats.groups import Groups
from ..cells import FORTRAN, MISSING, NUMBER, Marks, find_marks, parse_numbers
from ..labels import parse_labels
from ..prepare import chosen_names
from .header import find_header
from .lines import Body, check_rows, find_body
from .source import File, load

SEGMENT = 900  # NONMEM repeats its header after so many rows, unless it is told ONEHEADER
FEW = 50  # a column with no more different values may hold labels that look like numbers
VERSION = re.compile(r"(?<![a-z])version|Version|\bVERSION")  # its 1.10 comes after 1.9
CODE = re.compile(r"0\d|\d{16}|\d+[eE]\d")  # 007, a long record number, or ward 3E1


def read_table(path: File, *, decimal: str | None = None, sheet: str | None = None) -> pd.DataFrame:
    """Read delimited text, a workbook or a NONMEM table as it is, for `from_draws` and its kin.

    It keeps every row, dose rows too, under the file's own column names. A NONMEM file with several
    tables, as a simulation writes, gets a column `replicate` that counts them from 1.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "simtab")
    ...     _ = path.write_text("TABLE NO. 1\\n ID DV\\n 1.0E+00 2.5E+00\\n" * 2)
    ...     read_table(path)
      ID   DV  replicate
    0  1  2.5          1
    1  1  2.5          2
    """
    return plain(parse(path, {}, decimal, sheet))


def plain(table: pd.DataFrame) -> pd.DataFrame:
    """A table that came from `parse` as a user expects it: with a default index, and patients as text."""
    table = without_lines(table)
    for name in table.select_dtypes("category"):
        if parse_name(str(name)).role == "patient":
            table[name] = table[name].astype(table[name].cat.categories.dtype)
    return table


def parse(
    path: File, columns: Mapping[str, str], decimal: str | None, sheet: str | None, *, of_draws: bool = False
) -> pd.DataFrame:
    """`read_table`, indexed by line. `columns` gives roles, which decide what stays text.

    A table `of_draws` is long, and its keys are matched as numbers, so none that looks like one stays text.
    """
    data, name, file = load(path, sheet)
    if (header := find_header(data)) is None:
        raise ValueError(
            "The file is empty or holds no table. It needs a line of column names and then rows, with "
            "commas, semicolons, tabs or spaces between the cells."
        )
    body = find_body(data, header, file)
    del data
    headings = body.names + [""] * (max(map(len, body.sample)) - len(body.names))
    own = {role: wanted for role, wanted in columns.items() if not wanted or matching(wanted, headings)}
    names = chosen_names(filter(None, headings), own)
    parsed, marks = _typed(body, header.separator, headings, names, decimal, of_draws)

    table: dict[str, pd.Series] = {}
    for i, (heading, column) in enumerate(zip(headings, parsed, strict=True)):
        row_numbers = i == 0 and column.dtype.kind == "i" and not heading and column.is_unique  # R's, pandas'
        if row_numbers or (not heading and column.isna().all()):
            continue
        if header.separator == "," and not any(headings[i:]):
            raise ValueError(
                f"At line {column.dropna().index[0]}, there is a cell beyond the last column name. "
                "Name its column, or put quotes around any cell that contains a comma."
            )
        if heading in table and column.equals(table[heading]):  # NONMEM appends DV even if it is listed
            continue
        if heading in table and names[heading].role is not None:
            raise ValueError(f"The file has two different columns named {heading!r}. Rename one.")
        table[heading if heading and heading not in table else f"{heading} column {i + 1}".strip()] = column
    frame = pd.DataFrame(table, copy=len(table) > 50)  # pandas warns of many separate columns
    if "replicate" not in frame and len(starts := _replicates(frame, body.tables)):
        frame["replicate"] = np.searchsorted(starts, np.arange(len(frame)), side="right") + 1
    left_out = {"lines of comments or totals": body.notes}
    return remember(frame, left_out=left_out, rows=len(frame), marks=list(marks), file=name)


def _replicates(frame: pd.DataFrame, tables: list[int]) -> Ints:
    """The rows that begin a further replicate. After a full segment, TABLE NO. may only continue one."""
    starts = np.searchsorted(frame.index, tables)
    starts = starts[starts < len(frame)]
    keys = frame.filter(["ID", "TIME"]).take([0, *starts]).to_numpy()
    begins: Ints = starts[(np.diff(starts, prepend=0) != SEGMENT) | (keys[1:] == keys[0]).all(axis=1)]
    return begins


def _typed(
    body: Body,
    separator: str,
    headings: list[str],
    names: Mapping[str, Name],
    decimal: str | None,
    of_draws: bool,
) -> tuple[list[pd.Series], Marks]:
    """Each column as numbers or as labels. Those that are clearly measurements are left to pandas."""
    roles = [names.get(heading, Name()).role for heading in headings]
    samples = [{row[i].strip() for row in body.sample if i < len(row)} for i in range(len(roles))]
    measured = {i for i, role in enumerate(roles) if role not in (None, "endpoint", *LABELS)}
    marks = find_marks(set().union(*([samples[i] for i in measured] or samples)), separator, decimal)
    numeric = {i for i, cells in enumerate(samples) if all(map(_is_number, cells - set(MISSING)))}
    direct = measured | {
        i for i in numeric if of_draws or (roles[i] not in LABELS and _no_labels(samples[i]))
    }
    raw = _read(body, separator, marks, len(roles), direct)
    if mixed := {i for i in direct if raw[i].dtype.kind not in "iuf"}:
        direct -= mixed
        raw = _read(body, separator, marks, len(roles), direct)

    columns = []
    for i, role in enumerate(roles):
        column = raw[i].rename(headings[i])
        if i not in direct:
            column = _from_text(column, role, marks, i in measured)
        if i not in measured and column.dtype.kind == "f" and column.iloc[-1].is_integer():
            column = _whole_if_possible(column)
        columns.append(column)
    return columns, marks


def _whole_if_possible(column: pd.Series) -> pd.Series:
    """NONMEM writes every code as 1.0000E+00."""
    with np.errstate(invalid="ignore"):
        whole = pd.Series(column.to_numpy().astype(np.int64), column.index, name=column.name, copy=False)
    return whole if (whole == column).all() else column


def _is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell) or FORTRAN.fullmatch(cell.lower())) and not CODE.match(cell)


def _no_labels(numbers: set[str]) -> bool:
    """Whether these are too many different fractions to be labels, or are written as NONMEM writes."""
    return sum(not cell.isdigit() for cell in numbers) > FEW or any("E+0" in cell for cell in numbers)


def _from_text(column: pd.Series, role: str | None, marks: Marks, measured: bool) -> pd.Series:
    """Numbers if they lose nothing, as 007 would, or 1.10 beside 1.1. Each different cell is read once."""
    codes, cells = pd.factorize(column.to_numpy())
    distinct = parse_labels(column.take(Groups(codes, len(cells)).first), role)
    if role == "patient":  # there may be very many, which are then numbered only this once
        distinct = pd.Series(pd.Categorical.from_codes(*pd.factorize(distinct)))
    is_label = role in LABELS and not (role == "case" and distinct.dropna().astype(str).str.isdigit().all())
    written = set() if is_label else set(distinct.dropna().tolist()) - set(MISSING)
    if measured or (written and all(map(_is_number, written))):
        with suppress(ValueError):
            values, below = parse_numbers(distinct, role, marks)
            fractions = distinct[np.nan_to_num(values, posinf=0, neginf=0) % 1 != 0]
            merged = fractions.nunique() > len(set(values[distinct.isin(fractions)])) and len(written) <= FEW
            if not below.any() and (measured or not (merged or VERSION.search(str(column.name)))):
                distinct = pd.Series(values)
    return pd.Series(distinct.array.take(codes), index=column.index, name=column.name, copy=False)


def _read(body: Body, separator: str, marks: Marks, width: int, numeric: set[int]) -> pd.DataFrame:
    """Parse the rows. Unless they prove to be whole and on one line each, they are checked one by one."""
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame: pd.DataFrame = pd.read_csv(
                body.file or io.BytesIO(body.text),  # pandas reads a file on several cores
                skiprows=1,
                sep=r"\s+" if separator == " " else separator,
                header=None,
                names=range(width),
                dtype={i: object for i in range(width) if i not in numeric},
                keep_default_na=False,
                na_values=dict.fromkeys(numeric, MISSING),  # type: ignore[arg-type]
                decimal=marks.decimal or "\x01",  # with no mark known, only whole numbers are parsed here
                skipinitialspace=True,
            )
    except pd.errors.ParserError:
        check_rows(body, separator)
        raise
    last = frame[width - 1]
    whole = (
        width == len(body.names) and len(frame) == len(body.lines) and not (last.isna() | (last == "")).any()
    )
    if separator != " ":
        whole = whole and body.text.count(separator.encode()) == len(frame) * (width - 1)
    return frame.set_axis(body.lines if whole else check_rows(body, separator))
