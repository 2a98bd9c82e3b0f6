"""A file as UTF-8 text with Unix line ends. A workbook becomes text too, so that one reader serves both."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from os import PathLike
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes

from .workbook import sheet_as_text

MAX_BYTES = 10**9
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]  # with more, "µg/L" passes for Chinese
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx or .ods, and .xls, begin

File = str | PathLike[str]


def _open_zip(file: Path, _mode: str) -> IO[bytes]:
    with zipfile.ZipFile(file) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
        if len(names) != 1:
            raise ValueError(f"it holds {len(names)} files")
        return archive.open(names[0])


OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": _open_zip}


def load(path: File, sheet: str | None) -> tuple[bytes, str, Path | None]:
    """The text, ending in a line end; the file as a report names it; and its path, if it is that text."""
    if not isinstance(path, str | PathLike):
        raise ValueError(f"Expected the path of a file, got {type(path).__name__}.")
    if not (file := Path(path).expanduser()).exists() or file.is_dir():
        raise ValueError(f"There is no file {file.absolute()}. Check its name and its folder.")
    _check_size(file.stat().st_size)
    try:
        with OPENERS.get(file.suffix.lower(), open)(file, "rb") as opened:
            data = opened.read(MAX_BYTES + 1)
    except (ValueError, EOFError, OSError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        if file.suffix.lower() not in OPENERS:
            raise
        raise ValueError(f"{file.name} cannot be unpacked as one table ({error}). Unpack it first.") from None
    _check_size(len(data))
    if data.startswith(WORKBOOKS):
        data, sheet = sheet_as_text(data, sheet, _check_size)
        return data, f"{file.name}, sheet {sheet}", None
    if sheet is not None:
        raise ValueError(f"The file is not a workbook, so it has no sheets. Leave out sheet={sheet!r}.")
    # A sample of one byte, so that the first encoding that fits wins: a table is no prose to be judged.
    match = from_bytes(
        data, steps=1, chunk_size=1, threshold=1, cp_isolation=ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in str(match):
        raise ValueError("The file is not text in a known encoding. Save it as CSV in UTF-8, or as .xlsx.")
    is_plain = match.encoding == "utf_8" and not match.bom and b"\r" not in data
    if not is_plain:
        data = str(match).encode().replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    read_as = "" if match.encoding == "utf_8" else f", read as {match.encoding.replace('utf_', 'UTF-')}"
    as_it_is = file if is_plain and len(data) == file.stat().st_size else None
    return data if data.endswith(b"\n") else data + b"\n", file.name + read_as, as_it_is


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"The file is too large: the limit is {MAX_BYTES / 1e6:,.0f} MB, unpacked. "
            "Remove the columns you do not need, or split it."
        )
