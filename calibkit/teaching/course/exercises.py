"""Making an exercise notebook from its solution."""

import ast
import re
from copy import deepcopy
from textwrap import dedent
from typing import Any

SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION *\n(.*?)^ *### END SOLUTION *$", re.MULTILINE | re.DOTALL)


def make_exercise(solution: Any) -> Any:
    """The solution without its outputs, its cells tagged "solution", and its marked code.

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
    return exercise


def _blank(block: re.Match[str]) -> str:
    indent, code = block.groups()
    if indent:
        return f"{indent}return ...  # your code here"
    match ast.parse(dedent(code)).body[-1:]:
        case [ast.Assign(targets=[ast.Name(id=name)])]:
            return f"{name} = ...  # your answer here"
    raise ValueError(f"A solution block must end by assigning its answer to one name:\n{code}")
