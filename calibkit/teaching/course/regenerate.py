"""Re-executing the lessons and solutions, and generating the exercises."""

import asyncio
import json
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path
from typing import Any, Literal, NamedTuple

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from ...storage.folder import Folder, notebooks_in, to_json
from ...storage.stamps import is_untouched, stamped
from ...storage.write import write_whole
from .exercises import imported_files, make_exercise
from .kernel import running_kernel
from .own_questions import set_apart
from .place import find_course
from .shipped import course_root
from .stored import strip_widgets

CELL_SECONDS = 600
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


class Outcome(NamedTuple):
    """What was found for one file. A changed file has been rewritten, unless only checking."""

    name: str
    result: Literal["current", "changed", "edited", "yours", "failed"]
    detail: str = ""


def locate(paths: Sequence[Path]) -> tuple[Path, list[str]]:
    """The course that these paths mean, and the names in it of those that are files."""
    for path in paths:
        if not path.exists():
            raise ValueError(f"There is no {path}. Name a course's folder, or notebooks in it.")
    files = [path.resolve() for path in paths if path.is_file()]
    roots = {path.resolve() for path in paths if path.is_dir()} | {path.parent.parent for path in files}
    if len(roots) > 1:
        raise ValueError(f"Name one course at a time, not {' and '.join(sorted(map(str, roots)))}.")
    root = find_course(next(iter(roots), None), or_else=Path())
    return root, [f"{path.parent.name}/{path.name}" for path in files]


def plan(root: Path, named: Sequence[str] = (), only: Sequence[str] = ()) -> list[str]:
    """The files to regenerate: all, or those named and those whose name holds one of the texts in `only`."""
    names = notebooks_in(root, "notebooks") + notebooks_in(root, "solutions")
    if not names:
        raise ValueError(f"{root} holds no course: there is no notebook such as notebooks/01_coverage.ipynb.")
    if unknown := [name for name in named if name not in names]:
        raise ValueError(
            f"{unknown[0]} is not a lesson or a solution. Those are named like notebooks/15_my_lesson.ipynb "
            "and solutions/15_my_lesson.ipynb."
        )
    if named or only:
        names = [name for name in names if name in named or any(text in name for text in only)]
    if not names:
        raise ValueError(f"No lesson or solution in {root} has {' or '.join(map(repr, only))} in its name.")
    return names


def regenerate(
    root: Path, names: Sequence[str], *, check: bool = False, named: Sequence[str] = ()
) -> Iterator[list[Outcome]]:
    """Regenerate these files, a few at a time. Yields for each its outcome, and those of what it generates.

    In a copy, a learner's own or edited lesson keeps its results, unless it is among the `named`.
    """
    folder = Folder(root)

    def run(name: str) -> tuple[Outcome, dict[str, bytes]]:
        if name not in named and _is_personal(folder, name):
            return Outcome(name, "yours", "not run; to run it, give its path"), {}
        return _notebook(root, name, check)

    pool = ThreadPoolExecutor(min(4, os.cpu_count() or 1))
    try:
        for outcome, made in pool.map(run, names):
            yield [outcome, *(_generated(folder, name, content, check) for name, content in made.items())]
    finally:
        pool.shutdown(cancel_futures=True)


def _is_personal(folder: Folder, name: str) -> bool:
    """Whether this is a learner's work in a copy, as against the course's or a lecturer's material."""
    notebook = folder.notebook(name)
    if not (folder.is_copy and notebook):
        return False
    if (course_root() / name).exists():
        return name.startswith("notebooks/") and not is_untouched(notebook)
    solution = folder.root / "solutions" / Path(name).name
    return not (solution.exists() and b"BEGIN SOLUTION" in solution.read_bytes())


def _notebook(root: Path, name: str, check: bool) -> tuple[Outcome, dict[str, bytes]]:
    """Run one notebook. Returns its outcome, and the files to make from it."""
    path = root / name
    try:
        before = path.read_bytes()
        old = nbformat.reads(before.decode(), as_version=4)
        new = execute(old, path.parent)
        after = f"{nbformat.writes(new)}\n".encode()
        made = _for_students(json.loads(after), path) if name.startswith("solutions/") else {}
    except CellExecutionError as error:
        return Outcome(name, "failed", f"a cell raised {error.ename}: {error.evalue}"), {}
    except (ValueError, SyntaxError, nbformat.ValidationError, CellTimeoutError, DeadKernelError) as error:
        return Outcome(name, "failed", str(error)), {}

    if check:
        drift = _drift(old, new)
        return Outcome(name, "changed" if drift else "current", drift), made
    if path.read_bytes() != before:
        return Outcome(name, "failed", "it was saved while it ran, and is left as saved"), {}
    if after != before:
        write_whole(path, after)
    return Outcome(name, "current" if after == before else "changed"), made


def _for_students(solution: Any, path: Path) -> dict[str, bytes]:
    """The exercise notebook, and the Python files that it needs beside it."""
    solution, checks = set_apart(solution, path.stem)
    exercise = make_exercise(solution, f"solutions/{path.name}")
    files = imported_files(exercise, path.parent, checks)
    files[path.name] = to_json(stamped(exercise, generated=True))
    return {f"exercises/{name}": content for name, content in files.items()}


def _drift(old: Any, new: Any) -> str:
    """The cells whose outputs differ in more than their pixels, which differ between machines."""

    def shown(output: Any) -> Any:
        data = {kind: kind.startswith("image/") or value for kind, value in output.get("data", {}).items()}
        return output["output_type"], output.get("text"), data

    before, after = ([[*map(shown, cell.get("outputs", []))] for cell in each.cells] for each in (old, new))
    differing = [str(i + 1) for i in range(len(before)) if before[i] != after[i]]
    return f"output of cell {', '.join(differing)}" if differing else ""


def execute(notebook: Any, directory: Path) -> Any:
    """A copy of the notebook, run in a fresh kernel of this Python, with nothing left that varies by run."""
    notebook = deepcopy(notebook)
    with running_kernel(directory) as manager:
        client = NotebookClient(
            notebook,
            manager,
            timeout=CELL_SECONDS,
            record_timing=False,
            coalesce_streams=True,
            store_widget_state=False,
        )
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:  # zmq warns of Windows's own
            runner.run(_run_cells(client))
    notebook.metadata.update(kernelspec=KERNEL, language_info={"name": "python"})
    strip_widgets(notebook)
    return notebook


async def _run_cells(client: NotebookClient) -> None:
    try:
        await client.async_execute()
    finally:
        if client.kc:
            client.kc.stop_channels()


def _generated(folder: Folder, name: str, content: bytes, check: bool) -> Outcome:
    state = folder.state(name, content)
    if state == "edited":
        return Outcome(name, "edited", "left alone; move it away to have it generated again")
    if state != "current" and not check:
        folder.write_all({name: content})
    return Outcome(name, "current" if state == "current" else "changed")
