"""A "Predict first": its options, and keeping its answer out of sight until it is asked for."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from .stored import tags

QUESTION = "**Predict first"
HEADING = re.compile(r"^#{1,6} ", re.MULTILINE)
FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
FOLD_TAG = "answer-fold"
FOLD_TITLE = "Made your prediction? Then show the hidden cells, which have the answer"
OPTION = r"^- \*\*([A-H])\.\*\* +(.+(?:\n +\S.*)*)\n*"
BALLOT = re.compile(rf"(?:{OPTION}){{2,}}|^\*Give one number(?:, in (?P<unit>.+))?\.\*$", re.MULTILINE)


class Prediction(NamedTuple):
    """A question and the rest of its cell. Without options, it asks for one number in the unit."""

    before: str
    question: str
    options: dict[str, str]
    unit: str
    after: str


def prediction_in(text: str) -> Prediction | None:
    """The prediction in a cell, if options or the request for a number follow it."""
    before, words, rest = text.partition(QUESTION)
    if not (ballot := BALLOT.search(rest)):
        return None
    options = dict(re.findall(OPTION, ballot[0], re.MULTILINE))
    question = words + rest[: ballot.start()]
    return Prediction(before, question, options, ballot["unit"] or "", rest[ballot.end() :])


def answers(cells: Sequence[Any]) -> list[range]:
    """For each question, the cells that answer it: up to the next heading, or through the next question.

    A question that folds its own answer in <details> has none.
    """
    found = []
    for i, cell in enumerate(cells):
        _, question, rest = _prose(cell).partition(QUESTION)
        if not question or "<details" in rest:
            continue
        end = i + 1
        while end < len(cells) and not HEADING.search(_prose(cells[end])):
            end += 1
            if QUESTION in _prose(cells[end - 1]):
                break
        found.append(range(i + 1, end))
    return [answer for answer in found if answer]


def fold(cells: Sequence[Any]) -> list[Any]:
    """The cells with a collapsed heading before each answer, under which JupyterLab hides it."""
    cells = [part for cell in unfold(cells) for part in _split_at_heading(cell)]
    folds: dict[int, Any] = {}
    level, previous_end = 0, None
    for answer in answers(cells):
        # A question that follows an answer is hidden with it, and so its own fold goes one level deeper.
        level = min(level + 1, 6) if answer.start == previous_end else 4
        previous_end = answer.stop
        folds[answer.start] = {
            "cell_type": "markdown",
            "id": f"{FOLD_TAG}-{len(folds) + 1}",
            "metadata": {"jp-MarkdownHeadingCollapsed": True, "tags": [FOLD_TAG]},
            "source": f"{'#' * level} {FOLD_TITLE}",
        }
    for start in reversed(folds):
        cells.insert(start, folds[start])
    return cells


def unfold(cells: Sequence[Any]) -> list[Any]:
    """The cells without the headings that `fold` adds."""
    return [cell for cell in cells if FOLD_TAG not in tags(cell)]


def _prose(cell: Any) -> str:
    """A markdown cell's text, with blanks in place of its code blocks, whose comments look like headings."""
    text = "".join(cell["source"]) if cell["cell_type"] == "markdown" else ""
    return FENCED.sub(lambda block: " " * len(block[0]), text)


def _split_at_heading(cell: Any) -> list[Any]:
    """JupyterLab never hides a cell with a heading, so the text above the heading gets a cell of its own."""
    heading, text = HEADING.search(_prose(cell)), "".join(cell["source"])
    if not heading or not text[: heading.start()].strip():
        return [cell]
    above = {**cell, "id": f"{cell['id']}-above", "source": text[: heading.start()].rstrip()}
    return [above, {**cell, "source": text[heading.start() :]}]
