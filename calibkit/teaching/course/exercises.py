"""Making an exercise notebook from its solution."""

import ast
import re
from copy import deepcopy
from textwrap import dedent
from typing import Any

from nbformat.v4 import new_markdown_cell

SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION *\n(.*?)^ *### END SOLUTION *$", re.MULTILINE | re.DOTALL)


def make_exercise(solution: Any, name: str) -> Any:
    """The solution without its outputs, its cells tagged "solution", and its marked code.

    It ends with a link to the solution, whose path in the course is `name`.

    A block inside a function becomes `return ...`. Any other block must end by assigning its
    answer, and becomes that assignment with `...` as the value.
    """
    exercise = deepcopy(solution)
    exercise.cells = [cell for cell in exercise.cells if "solution" not in cell.metadata.get("tags", [])]
    for cell in exercise.cells:
        if cell.cell_type == "code":
            cell.update(source=SOLUTION.sub(_blank, cell.source), outputs=[], execution_count=None)
        if re.search(r"#+ *(BEGIN|END) SOLUTION", cell.source, re.IGNORECASE):
            raise ValueError(
                "A solution marker is unpaired, misspelt or outside a code cell, in the cell that starts "
                f"{cell.source.splitlines()[0]!r}."
            )
    link = f"Compare your reasoning with [the worked solutions](../{name})."
    exercise.cells.append(new_markdown_cell(link, id="solutions"))
    return exercise


def _blank(block: re.Match[str]) -> str:
    indent, code = block.groups()
    if indent:
        return f"{indent}return ...  # your code here"
    match ast.parse(dedent(code)).body[-1:]:
        case [ast.Assign(targets=[ast.Name(id=name)])]:
            return f"{name} = ...  # your answer here"
    raise ValueError(f"A solution block must end by assigning its answer to one name:\n{code}")
