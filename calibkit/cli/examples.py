"""`calibkit examples`."""

from pathlib import Path
from typing import Annotated

import typer

from .errors import plain_errors


def examples(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="The examples, if not all.", show_default=False),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="New numbers that keep each teaching point.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a handout, questions, data and figures here.")
    ] = None,
    versions: Annotated[
        int | None, typer.Option(metavar="N", help="Write a class set instead: N sheets and one answer key.")
    ] = None,
) -> None:
    """List the worked examples, show them step by step, or write them as printable handouts."""
    from rich.console import Console
    from rich.progress import track

    from ..teaching.worked import handouts, worked_example
    from ..teaching.worked.example import EXAMPLES, full_name

    with plain_errors():
        chosen = list(dict.fromkeys(map(full_name, names or EXAMPLES)))
        if versions is not None:
            if out is None:
                raise ValueError("A class set needs a folder. Add --out DIR.")
            work = handouts.versions(chosen, seed or 0, versions)
            sheets = track(work, "Making the versions", total=versions, console=Console(stderr=True))
            typer.echo(handouts.write(out, handouts.class_set(dict(enumerate(sheets, 1)), seed or 0)))
        elif out is not None:
            typer.echo(handouts.write(out, handouts.handout([worked_example(n, seed=seed) for n in chosen])))
        elif names or seed is not None:
            text = "\n\n\n".join(repr(worked_example(name, seed=seed)) for name in chosen)
            typer.echo(text.encode())  # as UTF-8, since not every encoding has ĉ and √
        else:
            for name, (lesson, title) in {"Name": ("Lesson", "Subject"), **EXAMPLES}.items():
                typer.echo(f"{name:<21}{lesson:<11}{title}")
            typer.echo("\nName one to see its steps, or add --out DIR to write handouts.")
