"""What is stored in a notebook file, and what counts as a change to it."""

from typing import Any

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def strip_widgets(notebook: Any) -> None:
    """Drop the live widgets, which die with their kernel, so that their pictures show instead."""
    notebook["metadata"].pop("widgets", None)
    for cell in notebook["cells"]:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)


def text_outputs(cell: Any) -> list[Any]:
    """A cell's outputs without their pixels, which differ between machines."""
    return [
        (
            output["output_type"],
            output.get("text"),
            {kind: kind.startswith("image/") or data for kind, data in output.get("data", {}).items()},
        )
        for output in cell.get("outputs", [])
    ]
