"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Course = Annotated[
    Path | None, Argument(metavar="[DIR]", help="Your copy. By default the one you are in, or my-course.")
]
Drug = Annotated[str | None, Option(metavar="NAME", help="Your drug, for the problems. It needs --range.")]
Range = Annotated[str | None, Option("--range", metavar="LOW-HIGH", help="Its usual range, such as 5-15.")]
Unit = Annotated[str | None, Option(metavar="TEXT", help="Your unit, such as ng/mL. Nothing is converted.")]
