"""`calibkit serve`."""

import sys
from hashlib import sha256
from pathlib import Path
from typing import Annotated

import typer

from .errors import plain_errors
from .options import Course, Drug, Range, Unit

LOOPBACK = "127.0.0.1"


def serve(
    directory: Course = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. With 0.0.0.0, others on your network can join.")
    ] = LOOPBACK,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 takes a free one.")] = 8866,
    url: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Behind a proxy, the address that students use.")
    ] = None,
    keys: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where the links' keys are kept, if not the usual place."),
    ] = None,
    drug: Drug = None,
    usual: Range = None,
    unit: Unit = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Only write the lessons here, with still pictures.")
    ] = None,
) -> None:
    """Give a class the lessons, exercises and votes in a browser, and yourself the decks."""
    import segno

    from ..teaching.course.chosen import choose
    from ..teaching.course.place import find_course
    from ..teaching.serving import server, site

    with plain_errors():
        root = find_course(directory)
        chosen = choose(root, site.check)
        typer.echo(f"The course is in {root}")
        for name in chosen.published:
            typer.echo(f"Published: your {name}")
        for name, reason in chosen.withheld.items():
            typer.echo(f"Not published: your {name}, since {reason}.")
        if export:
            site.export(pages := site.build(chosen, None, {}), export)
            typer.echo(
                "\n".join([*sorted(pages.notices), f"Wrote the lessons. Open {export / 'index.html'}."])
            )
            return

        sockets = server.listen(host, port)
        course = sha256(bytes(root.resolve())).hexdigest()[:12]  # one class's link does not open another's
        keys = keys or Path(typer.get_app_dir("calibkit"), f"keys-{course}")
        secret = server.keys_in(keys)
        bases = (
            [url] if url else [f"http://{a}:{sockets[0].getsockname()[1]}" for a in server.addresses(host)]
        )
        link, *others = (f"{base.rstrip('/')}/{secret.token}/" for base in bases)
        pages = site.build(chosen, link, {"drug": drug, "range": usual, "unit": unit})
        for notice in sorted(pages.notices):
            typer.echo(notice)
        if sys.stdout.isatty():
            segno.make_qr(link).terminal(compact=True, border=2)
        typer.echo(f"Join at: {link}")
        for other in others:
            typer.echo(f"Or, on another of this machine's networks: {other}")
        typer.echo(f"For you alone, with the decks and the votes: {link}lecturer?key={secret.lecturer}")
        if host == LOOPBACK and not url:
            typer.echo("Only this machine can open these. For a class, add --host 0.0.0.0.")
        typer.echo(f"The links stay the same until you delete {keys}. Ctrl+C stops.")
        server.serve(pages, root, sockets, secret, typer.echo)
