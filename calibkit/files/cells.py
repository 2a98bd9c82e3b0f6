"""What a cell's text says: a number however it is written, or a value below a limit."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..forecasts.columns import numbers, place
from ..stats.arrays import Bools, Floats

MISSING = ["", ".", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "#N/A", "-"]
MISSING_WORDS = {word.lower() for word in MISSING} | {"missing", "none", "n.a.", "–", "—"}
FLAGS = dict.fromkeys(["true", "t", "yes", "y", "blq", "bql"], 1) | dict.fromkeys(
    ["false", "f", "no", "n"], 0
)
NUMBER = re.compile(r"[-+]?(\d++[.,]?\d*+|[.,]\d++)(e[-+]?\d+)?", re.IGNORECASE)
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,' ’])\d{3}(?:\1\d{3})*((?!\1)[.,]\d+)?")  # 1,234.5 or 1 234
EITHER = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")  # 1,234 is about one, or about a thousand
FORTRAN = re.compile(r"([-+]?\d\.\d{3,})(?:d|(?=[-+]\d{3}))([-+]\d+)")  # 3.2100-104 has no room for its E
BELOW = re.compile(r"(?:<=?|≤)? ?(?:blq|bql|bloq|blloq|lloq|loq)(?: ?\(?<? ?([\d.,]+)\)?)?|(?:<=?|≤) ?(.+)")


class Marks(NamedTuple):
    """The marks that a file is known to use for decimals and for thousands."""

    decimal: str | None
    thousands: str | None


def find_marks(cells: set[str], separator: str, decimal: str | None) -> Marks:
    """The marks that the user gave, or else those that the cells prove."""
    if decimal is not None:
        if decimal not in (".", ","):
            raise ValueError(f"decimal must be '.' or ','; got {decimal!r}.")
        return Marks(decimal, "," if decimal == "." else ".")
    decimals: set[str] = set()
    thousands: set[str] = set()
    for text in (cell.strip("<% ") for cell in cells):
        if EITHER.fullmatch(text):
            continue
        if grouped := GROUPED.fullmatch(text):
            thousands.add(grouped[1])
            decimals.update((grouped[2] or "")[:1])
        elif NUMBER.fullmatch(text):
            decimals.update(mark for mark in ".," if mark in text)
    if not decimals and separator != ";" and "." not in thousands:  # semicolons go with decimal commas
        decimals = {"."}
    thousands -= decimals
    return Marks(*(found.pop() if len(found) == 1 else None for found in (decimals, thousands)))


def parse_numbers(column: pd.Series, role: str | None, marks: Marks) -> tuple[Floats, Bools]:
    """A column's numbers, and which of them are limits that the outcome lay below (NaN if not given)."""
    if column.dtype.kind in "biufmM":
        return numbers(column.to_frame(), str(column.name)), np.zeros(len(column), dtype=bool)
    codes, cells = pd.factorize(column.to_numpy(dtype=object))
    # Most cells are plain numbers. Only the distinct others are looked at one by one.
    plain = [_if_plain(cell, marks.decimal) for cell in cells]
    values = np.append(pd.to_numeric(np.array(plain, dtype=object), errors="coerce"), np.nan)
    below = np.zeros(len(values), dtype=bool)
    for k in np.flatnonzero(np.isnan(values[:-1])):
        try:
            values[k], below[k] = _parse(str(cells[k]), role, marks)
        except ValueError as error:
            where = place(column.to_frame(), int((codes == k).argmax()))
            raise ValueError(f"At {where}, {column.name} is {str(cells[k])[:60]!r}, {error}") from None
    return values[codes], below[codes]


def _if_plain(cell: object, decimal: str | None) -> object:
    """A cell as pandas can read it, or None if it has a mark that may not be the decimal one."""
    if isinstance(cell, str) and decimal and ("," if decimal == "." else ".") not in cell:
        return cell.replace(",", ".")
    return cell if type(cell) in (int, float) else None


def _parse(cell: str, role: str | None, marks: Marks) -> tuple[float, bool]:
    text = " ".join(unicodedata.normalize("NFKC", cell).lower().split())
    if text in MISSING_WORDS:
        return np.nan, False
    if role == "censored" and text in FLAGS:
        return FLAGS[text], False
    if role == "censored" and not NUMBER.fullmatch(text):
        raise ValueError("which is neither true nor false. Write 1 for a censored outcome, and else 0.")
    if role == "observed" and (below := BELOW.fullmatch(text)):
        limit = below[1] or below[2]
        return (_number(limit, marks) if limit else np.nan), True
    if role == "observed" and text.startswith((">", "≥")):
        raise ValueError("which is no value. Give that measured after dilution, or the limit with CENS -1.")
    if role in ("level", "quantile_level") and text.endswith("%"):
        return _number(text[:-1].strip(), marks) / 100, False
    return _number(text, marks), False


def _number(text: str, marks: Marks) -> float:
    text = re.sub("[−–]", "-", text).replace("∞", "inf")
    if fortran := FORTRAN.fullmatch(text):
        text = "e".join(fortran.groups())
    either = EITHER.fullmatch(text)
    if either and either[1] not in marks:
        raise ValueError(
            f"which could mean {text.replace(',', '.')} or {text.replace(either[1], '')}. Say which mark the "
            "file uses for decimals, with decimal='.' or decimal=','."
        )
    if (grouped := GROUPED.fullmatch(text)) and not (either and either[1] == marks.decimal):
        text = text.replace(grouped[1], "")
    if len(text) > 400 or not re.fullmatch(f"{NUMBER.pattern}|[-+]?inf(inity)?", text):
        raise ValueError(
            "which is not a number. Write the number alone, with any unit in the column's name, or leave the "
            "cell empty if it is missing. Only the outcome may be below a limit, as <0.5 or BLQ."
        )
    return float(pd.to_numeric(text.replace(",", ".")))  # rounds as read_csv does, so that ties stay ties
