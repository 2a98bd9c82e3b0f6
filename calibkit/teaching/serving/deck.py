"""The steps of a lesson's deck, from the marks in its cells. docs/serving.md describes the marks."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from ..course.predictions import QUESTION
from ..course.stored import is_solution, tags
from .cells import NOTEBOOK_ONLY, Notebook

KEYS = {"title": str, "minutes": int, "optional": bool, "text": str, "show": list, "outputs": list}
KEYS |= {"vote": bool, "notes": str, "say": list}
KINDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list"}
GAP = " ... "


@dataclass
class Step:
    """One screen. What follows its question is its `answer`, which waits for a click."""

    lesson: str
    title: str
    minutes: int = 0
    optional: bool = False
    parts: list[Markup] = field(default_factory=list)
    prediction: dict[str, Any] | None = None
    answer: list[Markup] = field(default_factory=list)
    notes: list[Markup] = field(default_factory=list)

    def add(self, part: Markup) -> None:
        """Put a part under those that are there."""
        asked = self.prediction or any(QUESTION.strip("*") in earlier for earlier in self.parts)
        (self.answer if asked else self.parts).append(part)


def steps_of(notebook: Notebook, stock: Collection[str] = ()) -> list[Step]:
    """A lesson's steps. `stock` has the ids of the course's cells, which never join a lecturer's step."""
    steps: list[Step] = []
    last_stock: Step | None = None
    for cell in _marked_cells(notebook.cells):
        is_stock = cell.get("id") in stock
        try:
            for mark in _marks(cell):
                if "title" in mark or not steps:
                    settings = {key: mark[key] for key in mark.keys() & {"minutes", "optional"}}
                    steps.append(Step(notebook.title, mark.get("title", ""), **settings))
                    last_stock = steps[-1] if is_stock else last_stock
                _fill(last_stock if is_stock and last_stock else steps[-1], mark, cell, notebook)
        except ValueError as error:
            notebook.tell(cell, f"the deck leaves it out, since in its mark {error}")
    return [step for step in steps if step.parts or step.prediction]


def quote(text: str, words: str) -> str:
    """The passage meant by "First words ... last words", or from "First words" to their paragraph's end."""
    first, gap, last = words.partition(GAP)
    if (count := text.count(first)) != 1:
        raise ValueError(f"{first!r} must be in the cell once, and is there {count} times")
    end = re.escape(last) if gap else r"(?=\n\n|\Z)"
    if not (passage := re.search(f"{re.escape(first)}.*?{end}", text, re.DOTALL)):
        raise ValueError(f"{last!r} does not follow {first!r}")
    return passage[0]


def _marked_cells(cells: list[Any]) -> Iterator[Any]:
    """A copy cuts a cell in two at a heading, and both halves have its marks. They are one cell here."""
    above = ""
    for i, cell in enumerate(cells):
        below = cells[i + 1] if i + 1 < len(cells) else {}
        is_half = cell.get("id") == f"{below.get('id')}-above" and "deck" in cell["metadata"]
        if is_half and cell["metadata"]["deck"] == below["metadata"].get("deck"):
            above = cell["source"] + "\n\n"
        elif _is_marked(cell) and not is_solution(cell):
            yield cell | {"source": above + cell["source"]}
            above = ""


def _is_marked(cell: Any) -> bool:
    return "deck" in cell["metadata"] or ("deck" in tags(cell) and NOTEBOOK_ONLY not in tags(cell))


def _marks(cell: Any) -> list[dict[str, Any]]:
    """The marks in a cell's metadata. The bare tag makes a step of the whole cell."""
    found = cell["metadata"].get("deck", {"title": ""})
    marks = found if isinstance(found, list) else [found]
    for mark in marks:
        if not isinstance(mark, dict):
            raise ValueError(f'{mark!r} is not a mark, such as {{"title": "Our ward"}}')
        for key, value in mark.items():
            if key not in KEYS:
                raise ValueError(f"there is no key {key!r}, only {', '.join(KEYS)}")
            if not isinstance(value, KEYS[key]):
                raise ValueError(f"{key!r} must be {KINDS[KEYS[key]]}, and is {value!r}")
            item = int if key == "outputs" else str
            if isinstance(value, list) and not all(isinstance(each, item) for each in value):
                raise ValueError(f"each item of {key!r} must be {KINDS[item]}, in {value!r}")
    return marks


def _fill(step: Step, mark: dict[str, Any], cell: Any, notebook: Notebook) -> None:
    source, is_code = cell["source"], cell["cell_type"] == "code"
    notes = [mark.get("notes", ""), *(quote(source, words) for words in mark.get("say", []))]
    passages = [quote(source, words) for words in mark.get("show", [])]
    passages = [mark["text"], *passages] if mark.get("text") else passages
    whole = not (is_code or mark.keys() & {"text", "show", "vote"})
    asked = notebook.prediction(cell, "\n\n".join(passages)) if mark.get("vote", whole) else None
    if mark.get("vote") and not asked:
        raise ValueError("a vote needs a prediction that ends in its options, or in *Give one number.*")
    if whole:
        passages = [asked[0].before if asked else source]
    if asked and not whole:
        passages = []  # they are in the question, so that a phone has them too
    for passage in filter(str.strip, passages):
        step.add(notebook.prose(passage, cell))
    if asked:
        step.prediction = notebook.site.predictions[asked[1]["id"]] = asked[1]
    if is_code:
        outputs = dict(enumerate(cell["outputs"], 1))
        if missing := set(mark.get("outputs", [])) - set(outputs):
            raise ValueError(f"it has no output {min(missing)}. Run the notebook and save it")
        if mark.get("outputs") != []:
            step.add(notebook.results(cell, [outputs[number] for number in mark.get("outputs", outputs)]))
    step.notes += [notebook.prose(note, cell) for note in notes if note]
