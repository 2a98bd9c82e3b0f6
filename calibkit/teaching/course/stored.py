"""What is stored in a notebook and its cells, which here are plain JSON values."""

import re
from typing import Any

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
GIVES_AWAY = re.compile(r"BEGIN +SOLUTION|add_exercise\(", re.IGNORECASE)


def tags(cell: Any) -> list[str]:
    """The tags of a cell."""
    return list(cell.get("metadata", {}).get("tags", []))


def is_solution(cell: Any) -> bool:
    """Whether a cell gives an exercise away. Students never get it, or its results, as they are."""
    return "solution" in tags(cell) or bool(GIVES_AWAY.search("".join(cell["source"])))


def strip_widgets(notebook: Any) -> None:
    """Drop the live widgets, which die with their kernel, so that their pictures show instead."""
    notebook["metadata"].pop("widgets", None)
    for cell in notebook["cells"]:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)
