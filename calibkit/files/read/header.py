"""Finding the separator and the line of column names, below any titles."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice
from statistics import mode
from typing import NamedTuple

from ...forecasts.roles import UNIT, parse_name
from ..cells import MISSING, NUMBER

SEPARATORS = "\t;|, "  # the last stands for any run of spaces and tabs
TITLE_ROWS = 100  # how many may stand above the names
MEASURED = ("observed", "lower", "upper", "quantile", "predicted")


class Header(NamedTuple):
    """The column names, the lines that they take up, and how many have a role, or -1."""

    separator: str
    names: list[str]
    first_line: int
    last_line: int
    known: int


class Row(NamedTuple):
    """The cells of one record, which takes up several lines if a quoted cell does."""

    first_line: int
    last_line: int
    cells: list[str]


def split(lines: Iterable[bytes], separator: str) -> Iterator[Row]:
    """The records in these lines."""
    texts = map(bytes.decode, lines)
    if separator == " ":
        texts = (text.replace("\t", " ").strip() + "\n" for text in texts)  # type: ignore[assignment]
    reader, done = csv.reader(texts, delimiter=separator, skipinitialspace=True), 0
    try:
        for cells in reader:
            yield Row(done + 1, reader.line_num, cells)
            done = reader.line_num
    except csv.Error:  # an endless cell, which leaves the row without any
        yield Row(done + 1, reader.line_num + 1, [])


def filled(cells: list[str]) -> list[str]:
    """The cells that are not empty."""
    return [text for cell in cells if (text := cell.strip())]


def find_header(data: bytes) -> Header | None:
    """Of the rows that could be the column names, the one with the most known names.

    Of equals it is the first, under the first of the `SEPARATORS` that gives one.
    """
    lines = list(islice(io.BytesIO(data[: 2**20].rpartition(b"\n")[0]), TITLE_ROWS + 20))
    found = [header for separator in SEPARATORS for header in _possible_headers(lines, separator)]
    return max(found, key=lambda header: header.known, default=None)


def _possible_headers(lines: list[bytes], separator: str) -> Iterator[Header]:
    """The rows that are as wide as those below them, and those with three known names."""
    rows = [row for row in split(lines, separator) if filled(row.cells)]
    sizes = [(len(row.cells), len(filled(row.cells))) for row in rows]
    for i, row in enumerate(rows[: TITLE_ROWS + 1]):
        words = filled(row.cells)[:100]
        known = len({parse_name(word).role for word in words} - {None})
        if known < 2 and any(word in MISSING or NUMBER.fullmatch(word) for word in words):
            known = -1  # more likely values, one of which may happen to be a name
        width, used = map(mode, zip(*(sizes[i + 1 : i + 20] or [(0, 0)]), strict=True))
        fits = abs(width - len(row.cells)) <= 1 < min(width, len(words)) and 2 * sizes[i][1] > used
        if fits or (known >= 3 and separator != " "):  # spaces also split a title into words
            yield _header(separator, row, rows[i + 1 : i + 2], known)


def check_header(data: bytes, header: Header, first_row: list[str]) -> None:
    """Refuse to lose a row by taking it for a title or for the names: it has numbers where the rows have."""
    numbers = [bool(NUMBER.fullmatch(cell.strip())) for cell in first_row]
    names = filled(header.names)
    are_names = header.known > 0 or names == [str(i) for i in range(len(names))]  # as pandas heads a matrix
    lines = header.first_line - 1 if are_names else header.last_line
    for row in split(islice(io.BytesIO(data), lines), header.separator):
        alike = numbers == [bool(NUMBER.fullmatch(cell.strip())) for cell in row.cells]
        if alike and sum(numbers) > (row.first_line < header.first_line):  # a title may hold one number
            raise ValueError(
                f"Line {row.first_line} looks like a row of values, but no column names fit above it. "
                "Add or mend the line of names (in NONMEM, use ONEHEADER in place of NOHEADER)."
            )


def _header(separator: str, row: Row, below: list[Row], known: int) -> Header:
    """The header, which takes in the row below it if that row holds units and no numbers."""
    names = [" ".join(cell.replace("\ufeff", "").split()) for cell in row.cells]
    cells = [cell.strip("()[] ") for cell in below[0].cells] if below else []
    if len(cells) == len(names) and not any(map(NUMBER.fullmatch, cells)):
        units = {
            i: cells[i] for i, name in enumerate(names) if parse_name(name).role in MEASURED and cells[i]
        }
        if any(map(UNIT.fullmatch, units.values())):
            names = [f"{n} ({units[i]})" if i in units else n for i, n in enumerate(names)]
            return Header(separator, names, row.first_line, below[0].last_line, known)
    return Header(separator, names, row.first_line, row.last_line, known)
