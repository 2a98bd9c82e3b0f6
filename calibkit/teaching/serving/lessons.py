"""The blocks of a lesson's page, and of a page of exercises."""

import ast
import re
from textwrap import dedent
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from ..course.exercises import SOLUTION
from ..course.predictions import QUESTION, answers, fold, unfold
from ..course.shipped import FOOTER
from ..course.stored import is_solution, tags
from ..marking.handins import CHECK
from .cells import NOTEBOOK_ONLY, Job, Notebook

Block = dict[str, Any]  # templates/lesson.html shows each kind

REPLIES = re.compile(r"\b(check|hint|tally)\(")


def lesson(notebook: Notebook) -> list[Block]:
    """Prose, code and results in order. The answer to a prediction is a block that holds others."""
    cells = unfold(fold(notebook.cells))  # which leaves them cut at their headings, where answers end
    hidden = answers(cells)
    blocks: list[Block] = []
    inside = blocks
    for i, cell in enumerate(cells):
        if not any(i in answer for answer in hidden):
            inside = blocks
        elif any(i == answer.start for answer in hidden):  # a question within an answer is hidden with it
            inside.append({"answer": []})
            inside = inside[-1]["answer"]
        if "game" in tags(cell):
            inside.append({"game": True})
        elif not (is_solution(cell) or NOTEBOOK_ONLY in tags(cell)):
            inside += _blocks(notebook, cell)
    return blocks


def exercises(notebook: Notebook) -> list[Block]:
    """A solution's questions and the results that they are about, with a form for each check, and no code."""
    blocks: list[Block] = []
    given_away: set[str] = set()  # the names whose values follow from a solution
    for cell in notebook.cells:
        source, shown = cell["source"], NOTEBOOK_ONLY not in tags(cell)
        if cell["cell_type"] != "code":
            blocks += _blocks(notebook, cell) if shown and not is_solution(cell) else []
        elif is_solution(cell) or REPLIES.search(source) or given_away & _names(source, ast.Load):
            solved = [dedent(code) for _, code in SOLUTION.findall(source)] or [source]
            given_away |= _names("\n".join(solved), ast.Store) | set(re.findall(r"\bdef +(\w+)", source))
            checked = [] if "solution" in tags(cell) else CHECK.findall(source)
            blocks += [{"exercise": name, "form": shown} for name in checked]
            blocks += [{"tally": True}] if "tally(" in source else []
        elif shown:
            blocks.append({"html": notebook.results(cell, cell["outputs"])})
    forms = tuple(block["exercise"] for block in blocks if block.get("form"))
    script = [cell["source"] for cell in notebook.cells if cell["cell_type"] == "code" and notebook.own]
    job = Job("exercises", notebook.name, tuple(script), notebook.own, forms)
    notebook.site.jobs[f"exercises-{notebook.stem}"] = job
    return blocks


def _blocks(notebook: Notebook, cell: Any) -> list[Block]:
    if cell["cell_type"] == "code":
        return [{"code": cell["source"]}, {"html": notebook.results(cell, cell["outputs"])}]
    if cell["cell_type"] != "markdown":
        return []
    cell = cell | {"source": FOOTER.sub("", cell["source"])}
    if not (asked := notebook.prediction(cell)):
        if notebook.own and QUESTION in cell["source"]:
            notebook.tell(cell, "the prediction has no options, so it cannot be voted on")
        return [{"html": notebook.prose(cell["source"], cell)}]
    found, prediction = asked
    before, after = ({"html": notebook.prose(text, cell)} for text in (found.before, found.after))
    return [before, {"prediction": prediction}, *([after] if found.after.strip() else [])]


def _names(source: str, use: type[ast.expr_context]) -> set[str]:
    """The names that code reads, or those that it assigns to, whole or in part."""
    names: set[str] = set()
    for node in ast.walk(ast.parse(TransformerManager().transform_cell(source))):
        if isinstance(getattr(node, "ctx", None), use):
            names |= {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    return names
