"""The files that `calibkit examples --out` writes: a handout with its question sheet, or a class set."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

from ...display.page import png, render
from ...display.records import to_csv
from ..course.folder import Folder
from .example import EXAMPLES, WorkedExample, numbers_for, seeded, worked_example
from .steps import CENTRE, HALF_WIDTH
from .wording import counted

MAX_VERSIONS = 100  # every example has at least this many sets of numbers

Files = dict[str, bytes]
Sheets = Mapping[int, Sequence[WorkedExample]]  # by version; a sheet that is not in a class set has 0

VERSION = "students/version-{:02d}.html"
PAGES = ["handout.html", "questions.html", "answer-key.html", "students/all-versions.html"]
PAGES += [VERSION.format(version) for version in range(1, MAX_VERSIONS + 1)]
EXTRAS = ("data/{}.csv", "figures/{}.png", "figures/{}.svg")


def handout(examples: Sequence[WorkedExample]) -> Files:
    """The worked handout, the same questions without answers, and each example's data and figure."""
    from matplotlib import rc_context

    code = _code({0: examples})
    files = {
        "handout.html": _page("handout.html", examples=examples, code=code),
        "questions.html": _questions({0: examples}, code),
    }
    for example in examples:
        figure, _ = example.draw()
        picture, drawing = png(figure), BytesIO()
        with rc_context({"svg.hashsalt": "calibkit"}):  # or its ids would be random
            figure.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None})
        data = to_csv(example.forecasts).encode()
        names = [extra.format(example.name) for extra in EXTRAS]
        files |= zip(names, (data, picture, drawing.getvalue()), strict=True)
    return files


def versions(names: Sequence[str], seed: int, count: int) -> Iterator[list[WorkedExample]]:
    """Each version's examples. No two versions share an example's numbers, and more versions only add."""
    if not 1 <= count <= MAX_VERSIONS:
        raise ValueError(f"A class set has 1 to {MAX_VERSIONS} versions; got {count}.")
    streams = [_all_different(name, seed) for name in names]
    return ([next(stream) for stream in streams] for _ in range(count))


def class_set(sheets: Sheets, seed: int) -> Files:
    """A question sheet per version, all of them in one page for printing, and the answer key."""
    code = _code(sheets)
    files = {VERSION.format(version): _questions({version: sheets[version]}, code) for version in sheets}
    files["students/all-versions.html"] = _questions(sheets, code)
    files["answer-key.html"] = _page("key.html", sheets=sheets, code=code, seed=seed)
    return files


def write(directory: Path, files: Files) -> str:
    """Make these the only handouts in `directory`, or else change nothing. Returns what was done."""
    if directory.exists() and not directory.is_dir():
        raise ValueError(f"{directory} is a file. Name a folder for the handouts.")
    folder = Folder(directory)
    possible = PAGES + [extra.format(name) for name in EXAMPLES for extra in EXTRAS]
    found = {name: folder.state(name, files.get(name, b"")) for name in possible}
    if blocked := [name for name in possible if found[name] == "edited" and (name in files or name in PAGES)]:
        raise ValueError(
            f"Nothing was written. In {directory}, calibkit did not write these files, or they were edited "
            f"since: {', '.join(blocked)}. Move them away, or name another folder."
        )
    # The old files go first, so that a run that is cut short leaves no sheet beside another run's key.
    old = [name for name in possible if found[name] == "outdated"]
    for name in old:
        (directory / name).unlink()
    for name, content in files.items():
        folder.write(name, content)

    places = dict.fromkeys("".join(name.partition("/")[:2]) for name in files)
    said = f"Wrote {counted(len(files), 'file')} in {directory}: {', '.join(places)}"
    if old:
        removed = len(set(old) - set(files))
        said += f"\nOf an earlier run's files, {len(old) - removed} were replaced and {removed} removed."
    return said


def _all_different(name: str, seed: int) -> Iterator[WorkedExample]:
    random, seen = seeded(seed), []
    while True:
        own_seed = int(random.randint(1_000_000))
        if (numbers := numbers_for(name, own_seed)) not in seen:
            seen.append(numbers)
            yield worked_example(name, seed=own_seed)


def _code(sheets: Sheets) -> str:
    """A mark that pairs printed sheets with their answers. Unlike the seed, it does not lead to them."""
    asked = [repr(example.questions) for examples in sheets.values() for example in examples]
    return hashlib.sha256("".join(asked).encode()).hexdigest()[:4].upper()


def _questions(sheets: Sheets, code: str) -> bytes:
    needed = any("Wilson" in repr(example.questions) for example in next(iter(sheets.values())))
    return _page("questions.html", sheets=sheets, code=code, wilson=(CENTRE, HALF_WIDTH) if needed else None)


def _page(template: str, **values: Any) -> bytes:
    return render(Path(__file__).with_name(template), **values).encode()
