"""`calibkit lab` and `calibkit regenerate`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .errors import plain_errors
from .options import Course

if TYPE_CHECKING:
    from ..teaching.course.copy import Copy


def lab(
    directory: Course = None,
    browser: Annotated[bool, typer.Option(help="Open a browser at the start page.")] = True,
    copy_only: Annotated[bool, typer.Option("--copy-only", help="Do not start JupyterLab.")] = False,
    solutions: Annotated[
        bool | None,
        typer.Option(help="Whether a new copy has the solutions. It remembers.", show_default=False),
    ] = None,
    reset: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Restore a file, such as exercises/01, and keep yours as a backup."
        ),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The first port to try.")] = 8888,
) -> None:
    """Make or update your own copy of the course, and open it in JupyterLab. Your edits are kept."""
    from ..storage.write import alone_in
    from ..teaching.course.copy import Copy
    from ..teaching.course.place import USUAL_COPY, find_course

    with plain_errors():
        directory = find_course(directory, or_else=USUAL_COPY)
        with alone_in(directory):
            _update(Copy(directory, solutions=solutions), reset or [])
    if _is_open(directory):
        typer.echo("If a changed notebook is open, choose File > Reload Notebook from Disk.")
    elif not copy_only:
        from ..teaching.course.server import serve

        serve(directory, browser=browser, port=port)


def _update(copy: "Copy", reset: list[str]) -> None:
    from ..teaching.course.migrate import mark_own_exercises, migrate_imports

    if reset and not copy.folder.is_copy:
        raise ValueError(
            f"There is no copy in {copy.folder.root}, so nothing was restored. Run this inside your copy, "
            "or name it: calibkit lab DIR --reset NAME."
        )
    for name in dict.fromkeys(map(copy.find, reset)):
        backup = copy.reset(name)
        typer.echo(f"Restored {name}." + (f" Your version is now {backup}." if backup else ""))
    mark_own_exercises(copy.folder)
    found = copy.update()
    states = list(found.values())
    typer.echo(
        f"Your copy is in {copy.folder.root}: {states.count('missing')} files added, "
        f"{states.count('outdated')} refreshed."
    )
    for name in (name for name, state in found.items() if state == "edited"):
        typer.echo(f"Kept your edited {name}")
    for name, backup in migrate_imports(copy.folder).items():
        typer.echo(f"Updated an import in {name}. The file as it was is now {backup}.")
    copy.trust()


def _is_open(directory: Path) -> bool:
    """Whether this command runs in a terminal or a cell of a Jupyter that shows the directory."""
    if root := os.environ.get("JUPYTER_SERVER_ROOT"):
        return directory.resolve().is_relative_to(Path(root).resolve())
    return "JPY_SESSION_NAME" in os.environ and Path.cwd().is_relative_to(directory.resolve())


def regenerate(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[DIR | NOTEBOOK...]", help="The course or a copy, or notebooks in it."),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; fail if anything would change.")
    ] = False,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="Only notebooks with this in their name, such as 03_."),
    ] = None,
) -> None:
    """Re-execute the lessons and solutions, and generate the exercises from the solutions."""
    from rich.console import Console
    from rich.progress import track

    from ..teaching.course import regenerate as course

    with plain_errors():
        directory, named = course.locate(paths or [])
        names = course.plan(directory, named, only or [])
        work = course.regenerate(directory, names, check=check, named=named)
        batches = track(work, "Running the notebooks", total=len(names), console=Console(stderr=True))
        outcomes = [outcome for batch in batches for outcome in batch]

    for name, result, detail in outcomes:
        if result != "current":
            word = ("Out of date" if check else "Updated") if result == "changed" else result.capitalize()
            typer.echo(f"{word}: {name}" + (f" ({detail})" if detail else ""))
    results = [outcome.result for outcome in outcomes if outcome.result != "yours"]
    typer.echo(f"{results.count('current')} of {len(results)} files were up to date.")
    if "failed" in results or (check and set(results) - {"current"}):
        raise typer.Exit(1)
