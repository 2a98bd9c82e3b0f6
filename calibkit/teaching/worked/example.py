"""One worked example, with the course's numbers, a seed's, or your own."""

from collections.abc import Sized
from dataclasses import dataclass, replace
from inspect import signature
from numbers import Integral
from pathlib import Path
from string import ascii_lowercase
from textwrap import indent
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...display.page import embed, render
from .. import examples
from . import new_numbers, workings
from .workings import Working

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The lesson and the title. A title is on the question sheet too, so it must not give the conclusion.
EXAMPLES = {
    "seventeen-of-twenty": ("01", "Coverage and its uncertainty"),
    "eight-observations": ("02", "Coverage and width, case by case"),
    "methods-a-and-b": ("02 and 03", "Two methods, the same outcomes"),
    "two-levels": ("02", "One method at two levels"),
    "twenty-of-twenty": ("02", "Counting the hits"),
    "four-cases": ("03", "The interval score"),
    "three-strata": ("04", "Strata and their pooled rate"),
    "small-and-large": ("04", "A small and a large stratum"),
    "forty-rows": ("05", "Several forecasts per patient"),
}
MAX_LINES = 50  # cases, strata or patients: more cannot be worked by hand


@dataclass(frozen=True, repr=False, eq=False)
class WorkedExample:
    """What `worked_example` returns. A notebook shows it in full, and `print` as text."""

    name: str
    forecasts: pd.DataFrame
    working: Working
    seed: int | None
    solved: bool = True

    @property
    def lesson(self) -> str:
        """Where the course teaches it."""
        return EXAMPLES[self.name][0]

    @property
    def title(self) -> str:
        """The heading."""
        return EXAMPLES[self.name][1]

    @property
    def questions(self) -> "WorkedExample":
        """The same example, showing only its data and questions."""
        return replace(self, solved=False)

    def draw(self) -> tuple["Figure", str]:
        """The figure and its caption."""
        from matplotlib.figure import Figure

        from . import figures

        figure = Figure()
        return figure, getattr(figures, _function(self.name))(figure, self.forecasts)

    def save(self, directory: str | Path) -> None:
        """Write the files that `calibkit examples --out` writes, for this example alone."""
        from .handouts import handout, write

        print(write(Path(directory), handout([self])))

    def picture(self) -> tuple[str, str]:
        """The figure as HTML, and its caption."""
        figure, caption = self.draw()
        return embed(figure, caption), caption

    def _repr_html_(self) -> str:
        return render(Path(__file__).with_name("example.html"), example=self, solved=self.solved)

    def __repr__(self) -> str:
        setting, data, parts, closing, interpretation = self.working
        lines = [self.title, "", setting, repr(data)]
        asked = [*((part.question, part.steps) for part in parts), (closing, interpretation)]
        for letter, (question, steps) in zip(ascii_lowercase, asked, strict=False):
            lines += ["", f"({letter}) {question}"]
            lines += [indent(str(step), "    ") for step in steps if self.solved]
        return "\n".join(lines)


def worked_example(name: str, *, seed: int | None = None, **own_numbers: Any) -> WorkedExample:
    """A worked example: its questions, each arithmetic step, a figure and an interpretation.

    Parameters
    ----------
    name
        One of the names that `calibkit examples` lists.
    seed
        Gives new numbers that keep the teaching point. Without it you get the course's.
    **own_numbers
        Arguments for the example's function in `ck.examples`. The interpretation follows them.

    Returns
    -------
    WorkedExample
        `.questions` shows it without the answers, `.forecasts` is its table, and `.save(directory)`
        writes it for printing.

    Examples
    --------
    >>> example = worked_example("seventeen-of-twenty", covered=170, total=200)
    >>> print(example.working.interpretation[0].replace(". ", ".\\n"))
    It covered 170 of 200 (85%).
    The 95% confidence interval, 79.4% to 89.3%, lies under the nominal 90%, which points to under-coverage.
    """
    name = full_name(name)
    build = getattr(examples, _function(name))
    parameters = signature(build).parameters
    for key, value in own_numbers.items():
        if key not in parameters:
            raise ValueError(f"{name} has no number called {key!r}. It takes {', '.join(parameters)}.")
        if isinstance(value, Sized) and not 0 < len(value) <= MAX_LINES:
            raise ValueError(f"{key} has {len(value)} entries. A worked example takes 1 to {MAX_LINES}.")
    numbers = {} if seed is None else numbers_for(name, seed)
    try:
        forecasts = build(**numbers | own_numbers)
    except (TypeError, AttributeError, LookupError) as error:
        shapes = ", ".join(f"{key}={parameters[key].default!r}" for key in own_numbers)
        raise ValueError(f"{name} cannot use these numbers. Give them in this form: {shapes}.") from error
    return WorkedExample(name, forecasts, getattr(workings, _function(name))(forecasts), seed)


def full_name(name: str) -> str:
    """An example's name as it is listed."""
    if (listed := str(name).lower().replace("_", "-")) not in EXAMPLES:
        raise ValueError(f"There is no worked example {name!r}. These exist: {', '.join(EXAMPLES)}.")
    return listed


def numbers_for(name: str, seed: int) -> new_numbers.Numbers:
    """The keyword arguments that a seed gives an example."""
    numbers: new_numbers.Numbers = getattr(new_numbers, _function(name))(seeded(seed))
    return numbers


def seeded(seed: int) -> np.random.RandomState:
    """The random numbers of a seed."""
    if not (isinstance(seed, Integral) and 0 <= seed < 2**32):
        raise ValueError(f"The seed must be a whole number from 0 to {2**32 - 1}; got {seed!r}.")
    return np.random.RandomState(seed)


def _function(name: str) -> str:
    return name.replace("-", "_")
