"""`calibkit examples`."""

from ast import literal_eval
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from .errors import plain_errors
from .options import Drug, Range, Unit


def examples(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="The examples, if not all.", show_default=False),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="New numbers that keep each teaching point.")
    ] = None,
    drug: Drug = None,
    usual: Range = None,
    unit: Unit = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="One of your own numbers: level=0.8, or four-cases.level=0.8 for that example alone. "
            "Repeat it for more.",
        ),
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

    from ..learning.worked import worked_example
    from ..learning.worked.class_set import choose, class_set
    from ..learning.worked.example import handout
    from ..learning.worked.folder import write_handouts
    from ..learning.worked.record import all_examples
    from ..storage.write import alone_in

    if not (names or settings) and {seed, drug, usual, unit, out, versions} == {None}:
        typer.echo(f"{'Name':<21}{'Lesson':<11}Subject")
        for example in all_examples().values():
            typer.echo(f"{example.name:<21}{example.lesson:<11}{example.title}")
        typer.echo("\nName one to see its steps, or add --out DIR to write handouts.")
        return

    with plain_errors():
        names = names or list(all_examples())
        own = choose(names, {"drug": drug, "range": usual, "unit": unit}, _own_numbers(settings or [], names))
        if versions is not None:
            if out is None:
                raise ValueError("A class set needs a folder. Add --out DIR.")
            bar = partial(
                track, description="Making the versions", total=versions, console=Console(stderr=True)
            )
            files = class_set(own, seed, versions, bar)
        else:
            chosen = [worked_example(name, seed=seed, **numbers) for name, numbers in own.items()]
            files = handout(chosen) if out else {}
        if out is None:
            said = "\n\n\n".join(map(repr, chosen))
        else:
            with alone_in(out.expanduser()):
                said = write_handouts(out, files)
        typer.echo(said.encode(errors="replace"))  # as UTF-8, since not every encoding has ĉ and √


def _own_numbers(settings: list[str], names: list[str]) -> dict[str, dict[str, Any]]:
    """The values of --set by example. One that names its example goes before one that is for all."""
    from ..learning.worked.record import find

    for_all: dict[str, Any] = {}
    for_one: dict[str, dict[str, Any]] = {find(name).name: {} for name in names}
    for setting in settings:
        target, _, text = setting.partition("=")
        name, _, key = target.strip().rpartition(".")
        if key in ("name", "seed"):
            raise ValueError(f"--set {setting}: {key} is not one of an example's numbers. See --help.")
        try:
            value = literal_eval(text.strip())
        except (ValueError, SyntaxError, TypeError):
            raise ValueError(
                f"Cannot read --set {setting}. Write the value as in Python: level=0.8, or "
                '"cases=[(7, 5, 9), (12, 6, 11)]". For a unit, use --unit.'
            ) from None
        (for_one.setdefault(find(name).name, {}) if name else for_all)[key] = value
    return {name: for_all | numbers for name, numbers in for_one.items()}
