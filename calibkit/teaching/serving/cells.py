"""A notebook's cells as HTML. Results are the stored ones, and a live cell gets a job for a worker."""

import posixpath
import re
from base64 import b64decode
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote

from markupsafe import Markup
from PIL import Image

from ..course.predictions import Prediction, prediction_in, unfold
from ..course.stored import tags
from .prose import scrolling, to_html

LIVE = re.compile(r"\b(explore\.\w+|Explorer|practice)\(")
NEEDS_ONLY_CALIBKIT = re.compile(r"(import calibkit as ck\s+)?ck\.explore\.\w+\(\)\s*")
OTHER_WIDGET = re.compile(r"@interact|\b(interact\w*|widgets\.\w+)\(")
PICTURE_FILE = re.compile(r"!\[.*?\]\((?!pictures/|data:)")
NOTEBOOK_ONLY = "notebook-only"


class Job(NamedTuple):
    """Code that a worker runs once, and then answers requests about. `where` names it for the lecturer."""

    kind: str  # "cell", "exercises", "game" or "room"
    where: str
    script: tuple[str, ...] = ()
    own: bool = False  # the lecturer's code, which gets a process to itself
    exercises: tuple[str, ...] = ()


@dataclass
class Site:
    """All that is served. Files are named as the pages link to them, which is always by a relative path."""

    pages: dict[str, str]  # the page of each notebook that has one
    files: dict[str, bytes] = field(default_factory=dict)
    jobs: dict[str, Job] = field(default_factory=dict)
    predictions: dict[str, dict[str, Any]] = field(default_factory=dict)  # as a phone is asked them
    notices: set[str] = field(default_factory=set)  # for the lecturer: what is not served as they may expect


class Notebook:
    """Makes one notebook's HTML, and adds the pictures and jobs that it needs to the site."""

    def __init__(self, site: Site, name: str, cells: Sequence[Any], *, own: bool) -> None:
        self.site, self.name, self.own = site, name, own
        self.stem = PurePosixPath(name).stem
        self.cells = [cell | {"source": "".join(cell["source"])} for cell in unfold(cells)]

    @property
    def title(self) -> str:
        """Its first heading."""
        heading = re.match(r"# (.+)", self.cells[0]["source"]) if self.cells else None
        return heading[1] if heading else self.stem

    def where(self, cell: Any) -> str:
        """How a lecturer can find a cell."""
        return f"{self.name}, in the cell that starts {' '.join(cell['source'].split()[:6])!r}"

    def tell(self, cell: Any, notice: str) -> None:
        """Have the lecturer told something about a cell."""
        self.site.notices.add(f"In {self.where(cell)}: {notice}.")

    def prose(self, text: str, cell: Any) -> Markup:
        """Markdown from a cell, with the pictures that are attached to it."""
        for name, forms in cell.get("attachments", {}).items():
            kind, content = next(iter(forms.items()))
            text = text.replace(f"attachment:{name}", self._file(b64decode("".join(content)), kind))
        if PICTURE_FILE.search(text):
            self.tell(cell, "a picture in another file is not served. Attach it to the cell")
        return Markup('<div class="prose">{}</div>').format(to_html(text, self._page_of))

    def prediction(self, cell: Any, context: str = "") -> tuple[Prediction, dict[str, Any]] | None:
        """A cell's prediction if it can be voted on, and the same as a page or a phone shows it."""
        if cell["cell_type"] != "markdown" or not (found := prediction_in(cell["source"])):
            return None
        return found, {
            "id": f"{self.stem}-{_digest(found.question.encode())}",
            "question": self.prose(f"{context}\n\n{found.question}", cell),
            "options": {letter: self.prose(text, cell) for letter, text in found.options.items()},
            "unit": found.unit,
        }

    def results(self, cell: Any, outputs: Sequence[Any]) -> Markup:
        """A code cell's stored outputs. In a live cell they stand in until the controls arrive."""
        source = cell["source"]
        if "live" in tags(cell) or LIVE.search(source):
            return live(self._job(cell), Markup().join(map(self._output, outputs)))
        if OTHER_WIDGET.search(source):
            self.tell(cell, "its widgets need a notebook, so it is a still")
            pictures = [self._output(each) for each in outputs if "image/png" in each.get("data", {})]
            return Markup().join([*pictures, Markup('<p class="aside">These controls need a notebook.</p>')])
        return Markup().join(map(self._output, outputs))

    def _job(self, cell: Any) -> str:
        """The name of a job that runs this cell, after all those before it if it may need them."""
        alone = bool(NEEDS_ONLY_CALIBKIT.fullmatch(cell["source"]))
        before = [] if alone else self.cells[: self.cells.index(cell)]
        script = tuple(each["source"] for each in [*before, cell] if each["cell_type"] == "code")
        name = f"{self.stem}-{_digest(repr(script).encode())}"
        self.site.jobs[name] = Job("cell", self.where(cell), script, own=self.own and not alone)
        return name

    def _output(self, output: Any) -> Markup:
        """Warnings and errors are left out, since they name the lecturer's folders."""
        data = {kind: "".join(value) for kind, value in output.get("data", {}).items() if "json" not in kind}
        for kind in ("image/png", "image/jpeg"):
            if kind in data:
                about = output.get("metadata", {}).get(kind, {})
                return self._figure(b64decode(data[kind]), kind, about, data.get("text/plain", ""))
        if html := data.get("text/html") or data.get("image/svg+xml"):
            return Markup('<div class="result">{}</div>').format(Markup(scrolling(html)))
        text = "".join(output["text"]) if output.get("name") == "stdout" else data.get("text/plain")
        return Markup('<pre class="result" tabindex="0">{}</pre>').format(text) if text else Markup()

    def _figure(self, content: bytes, kind: str, about: dict[str, Any], text: str) -> Markup:
        dots = Image.open(BytesIO(content))
        width = about.get("width", dots.width)
        alt = about.get("alt") or ("A figure" if text.startswith("<") else text)
        html = Markup('<div class="figure" tabindex="0"><img alt="{}" width="{}" height="{}" src="{}"></div>')
        return html.format(alt, width, dots.height * width // dots.width, self._file(content, kind))

    def _file(self, content: bytes, kind: str) -> str:
        name = f"pictures/{_digest(content)}.{kind.removeprefix('image/').removesuffix('+xml')}"
        self.site.files[name] = content
        return name

    def _page_of(self, link: str) -> str | None:
        folder = "exercises" if self.name.startswith("solutions/") else "notebooks"
        return self.site.pages.get(posixpath.normpath(f"{folder}/{unquote(link)}"))


def live(job: str, still: Markup) -> Markup:
    """The place where the page's script puts a job's controls."""
    return Markup('<div class="live" data-job="{}">{}</div>').format(job, still)


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]
