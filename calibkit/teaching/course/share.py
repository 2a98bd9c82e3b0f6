"""The copy that a class gets: the course without solutions, and of a lecturer's own only what they chose."""

import re
from copy import deepcopy
from pathlib import Path, PurePosixPath
from typing import Any

from ...storage import stamps
from ...storage.folder import Folder, files_under, to_json
from ...storage.write import write_together
from .chosen import choose
from .copy import Copy
from .exercises import make_exercise, without_solution_links
from .own_questions import set_apart
from .references import drop_dead_links, needed_files
from .shipped import course_files, course_root
from .stored import is_solution, strip_widgets, tags

WITH_FILES = "share-files"  # showing what a notebook made of a file is no consent to handing out the file


def share(root: Path, out: Path) -> tuple[dict[str, str], dict[str, str]]:
    """Make the copy in `out`. Returns the lecturer's files that were taken, and those left, with reasons."""
    if out.is_dir() and any(out.iterdir()):
        raise ValueError(f"{out} is not empty, and all in it would be handed out. Name a new folder.")
    copy, chosen = Copy(out, solutions=False), choose(root)
    own = _own_files(Folder(root)) if root.resolve() != course_root() else []
    notebooks, taken, files = {}, dict[str, str](), dict[str, bytes]()
    held: dict[str, str] = {}
    for name, notebook in chosen.published.items():
        notebooks[name], checks = _for_students(notebook, name)
        needed = [file for file in needed_files(notebooks[name], name, root, checks) if file in own]
        if not any(WITH_FILES in tags(cell) for cell in notebook["cells"]):
            data = [file for file in needed if not file.endswith(".py")]
            held |= dict.fromkeys(data, f"{name} uses it, but none of its cells has the tag `{WITH_FILES}`")
            needed = [file for file in needed if file not in data]
        taken |= {name: "it is tagged"} | dict.fromkeys(needed, f"{name} needs it")
        files |= {_place(file): (root / file).read_bytes() for file in [name, *needed]}
        beside = PurePosixPath(_place(name)).parent
        files |= {f"{beside}/{module}": content for module, content in checks.items()}
    present = files.keys() | copy.files.keys()
    for name, notebook in notebooks.items():
        drop_dead_links(notebook, _place(name), present)
        # Either way a student's update keeps it, where the course has a notebook of the same name.
        notebook["metadata"].pop("calibkit", None)
        is_exercise = name.startswith("solutions/")
        files[_place(name)] = to_json(stamps.stamped(notebook, generated=True) if is_exercise else notebook)
    copy.update()
    write_together(out, files)
    left = {name: held.get(name, "no tagged notebook needs it") for name in own if name not in taken | files}
    return taken, left | chosen.withheld


def _own_files(folder: Folder) -> list[str]:
    """What a person added or changed."""
    stock = course_files(solutions=bool(folder.ledger.get("solutions", True)))
    names = files_under(folder.root)
    return [name for name in names if name not in stock or folder.state(name, stock[name]) == "edited"]


def _for_students(notebook: Any, name: str) -> tuple[Any, dict[str, bytes]]:
    """A lesson keeps its outputs, unless it has solutions in it: any output after one could tell."""
    path, checks = Path(name), dict[str, bytes]()
    try:
        if name.startswith("solutions/") or any(map(is_solution, notebook["cells"])):
            notebook, checks = set_apart(notebook, path.stem)
            notebook = make_exercise(notebook, f"solutions/{path.name}")
    except (ValueError, SyntaxError) as error:
        raise ValueError(f"Nothing was written. In {name}: {error}") from None
    notebook = deepcopy(without_solution_links(notebook))
    strip_widgets(notebook)
    return notebook, checks


def _place(name: str) -> str:
    return re.sub("^solutions/", "exercises/", name)
