"""The marks of every run in a folder, by student and set."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from io import StringIO
from pathlib import Path, PurePosixPath

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
BLACKBOARD = r"(?P<id>[^/]*_(?P<name>[^_/]+))_attempt_\d{4}(-\d\d){5}"  # Week 1_jdoe_attempt_DATE_03.ipynb
MOODLE = r"(?P<name>[^_/]+)(_(?P<id>\d+))?_assignsubmission_"  # Jane Doe_71_assignsubmission_file/03.ipynb
CANVAS = r"(?P<name>\w+?)_(LATE_)?(?P<id>\d+)_(\d+_|(text|link)\.html)"  # doejane_71_9034_03.ipynb

Scores = dict[str, str]  # by the file's name; empty if it was not marked


def students_of(files: Iterable[str]) -> dict[str, str]:
    """Who handed in each file. Namesakes get their ids: Moodle's change with each set, so others do not."""
    found = {file: _name_and_id(file) for file in files}
    ids = defaultdict(set)
    for name, number in found.values():
        ids[name].add(number)
    return {
        file: f"{name} ({number})" if number and len(ids[name]) > 1 else name
        for file, (name, number) in found.items()
    }


def gradebook(runs: Sequence[tuple[str, Scores]]) -> list[list[str]]:
    """From each run's set and scores, oldest first. A student's latest score in a set counts."""
    book: dict[str, dict[str, str]] = defaultdict(dict)
    for name, scores in runs:
        theirs = defaultdict(list)
        for file, student in students_of(scores).items():
            theirs[student].append(scores[file])
        for student, found in theirs.items():
            score = " or ".join(dict.fromkeys(filter(None, found)))
            book[student][name] = score or book[student].get(name, "")
    sets = sorted({name for name, _ in runs})
    rows = [[student, *(book[student].get(name, "") for name in sets)] for student in book]
    return [["student", *sets], *sorted(rows, key=lambda row: row[0].casefold())]


def read_scores(path: Path) -> Scores:
    """The scores in a marks.csv, which the lecturer may have changed."""
    try:
        rows = csv.DictReader(StringIO(path.read_bytes().decode("utf-8-sig"), newline=""), restval="")
        return {row["file"].removeprefix("'"): row["score"] for row in rows if row["file"]}
    except (UnicodeError, KeyError, csv.Error):
        raise ValueError(f"Save {path} as CSV UTF-8, with commas and its columns file and score.") from None


def to_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """A table in which a spreadsheet finds no formula."""
    text = StringIO()
    for row in rows:
        csv.writer(text).writerow(
            f"'{cell}" if str(cell).lstrip(" ").startswith(FORMULA_STARTS) else cell for cell in row
        )
    # Without a byte order mark, Excel garbles a name such as Łukasz.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")


def _name_and_id(file: str) -> tuple[str, str]:
    for layout in (BLACKBOARD, MOODLE, CANVAS):
        if found := re.search(f"(^|/){layout}", file):
            return found["name"], found["id"]
    return file.partition("/")[0] if "/" in file else PurePosixPath(file).stem, ""
