"""Turning bad input into a message and an exit code."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer


@contextmanager
def plain_errors() -> Iterator[None]:
    """Print what was wrong with the input or a file, without a traceback, and exit with 1."""
    try:
        yield
    except (ValueError, OSError) as error:
        message = "".join(c if c.isprintable() or c == "\n" else " " for c in str(error))
        typer.echo(f"Error: {message}", err=True)
        raise typer.Exit(1) from None
