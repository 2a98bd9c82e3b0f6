"""`calibkit share`."""

from pathlib import Path
from typing import Annotated

import typer

from .errors import plain_errors
from .options import Course


def share(
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="A new folder, for the class.")],
    directory: Course = None,
) -> None:
    """Make a copy to hand out: no solutions, and of your own notebooks only those tagged `serve`."""
    from ..teaching.course import share as sharing
    from ..teaching.course.place import find_course

    with plain_errors():
        taken, left = sharing.share(find_course(directory), out)
    for verb, reasons in {"Left": left, "Took": taken}.items():
        for name, reason in reasons.items():
            typer.echo(f"{verb} your {name}, since {reason}.")
    typer.echo(f"Hand out {out}. A student opens it with: calibkit lab {out.name}")
    typer.echo(f"To mark: calibkit mark HAND-INS --out marks --course {out}")
