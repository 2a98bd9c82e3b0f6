"""Every page that a visitor can get, made once at the start."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

import segno
from markupsafe import Markup

from ...display.page import render
from ...learning.content import part
from ...learning.practice import practice, topics
from ...storage.folder import Folder
from ..course.chosen import Chosen
from . import lessons
from .cells import Job, Notebook, Site
from .deck import Step, steps_of
from .prose import to_html
from .room import GAME

HERE = Path(__file__).parent
FOR_THE_LECTURER = ("deck", "notes")  # how the names of the pages begin that hold answers and notes


def check(name: str, notebook: Any) -> None:
    """Raise ValueError if a lecturer's notebook cannot be served."""
    trial = Notebook(Site({}), name, notebook["cells"], own=True)
    try:
        if name.startswith("solutions/"):
            lessons.exercises(trial)
        else:
            lessons.lesson(trial)
            steps_of(trial)
    except (SyntaxError, LookupError, TypeError, OSError) as error:
        raise ValueError(f"it cannot be shown ({type(error).__name__}: {error})") from None


def build(chosen: Chosen, link: str | None, drug: Mapping[str, Any]) -> Site:
    """The site that is served at `link`. Without one it is plain files: the lessons, with still pictures."""
    given = chosen.stock | chosen.published
    names = [name for name in sorted(given) if link or name.startswith("notebooks/")]
    site = Site({name.replace("solutions/", "exercises/", 1): quote(_page_of(name)) for name in names})
    site.files |= {f"static/{path.name}": path.read_bytes() for path in (HERE / "static").iterdir()}
    notebooks = [Notebook(site, n, given[n]["cells"], own=n in chosen.published) for n in names]
    taught = [notebook for notebook in notebooks if notebook.name.startswith("notebooks/")]
    game = part(GAME)
    code = Markup(segno.make_qr(link or "").svg_inline(omitsize=True, light="white", title="The link's code"))
    shared = {
        "live": bool(link),
        "lessons": taught,
        "exercises": {notebook.stem: notebook for notebook in notebooks if notebook not in taught},
        "topics": {topic: topic.replace("-", " ").capitalize() for topic in topics()},
        "game": {"title": game.TITLE, "unit": game.UNIT, "cases": len(game.cases())},
        "rules": to_html(game.INTRODUCTION, site.pages.get),
        "caveat": to_html(game.CAVEAT, site.pages.get),
        "link": link,
        "code": code,
    }

    def add(page: str, template: str, **values: Any) -> None:
        site.files[page] = render(HERE / "templates" / template, **shared, **values).encode(errors="replace")

    add("index.html", "index.html")
    for notebook in notebooks:
        blocks = lessons.lesson(notebook) if notebook in taught else lessons.exercises(notebook)
        add(_page_of(notebook.name), "lesson.html", notebook=notebook, blocks=blocks)
    if not link:
        return site

    site.jobs |= {kind: Job(kind, game.TITLE) for kind in ("game", "room")}
    add("game.html", "game.html")
    drug = {key: value for key, value in drug.items() if value is not None}
    practice(next(iter(topics())), **drug)  # so that a mistake in them stops the start
    for topic in topics():
        script = (f"ck.practice({topic!r}, **{drug!r})",)
        site.jobs[f"practice-{topic}"] = Job("cell", f"Practice on {topic}", script)
        add(f"practice-{topic}.html", "practice.html", topic=topic)
    decks = _decks(taught, chosen.stock, _game_steps(code))
    add("decks.html", "decks.html", decks=decks)
    for name, deck in decks.items():
        add(f"deck-{name}.html", "deck.html", name=name, **deck)
        add(f"notes-{name}.html", "notes.html", name=name, **deck)
    return site


def export(site: Site, directory: Path) -> None:
    """Write the plain files in place of an earlier export's, so that nothing withdrawn stays behind."""
    files, folder = site.files, Folder(directory)
    if directory.exists() and any(directory.iterdir()) and not folder.ledger.get("export"):
        raise ValueError(f"{directory} has other files in it. Name a folder for the export alone.")
    earlier = folder.ledger["files"]
    if edited := [
        name for name in {*files, *earlier} if folder.state(name, files.get(name, b"")) == "edited"
    ]:
        raise ValueError(
            f"Nothing was written, since you have changed {directory / min(edited)}. Move it away."
        )
    folder.write_all(files, remove=earlier.keys() - files.keys(), export=True)


@cache
def notice(reason: str, depth: int) -> str:
    """What a visitor gets in place of a page, which is `depth` folders under the server's address."""
    return render(HERE / "templates" / "notice.html", reason=reason, top="../" * depth or "./")


def _page_of(name: str) -> str:
    stem = PurePosixPath(name).stem
    return f"exercises-{stem}.html" if name.startswith("solutions/") else f"{stem}.html"


def _game_steps(code: Markup) -> list[Step]:
    steps = []
    for slide in part("game_deck").SLIDES:
        text, notes = (to_html(markdown, lambda _: None) for markdown in (slide.text, slide.notes))
        html = Markup(render(HERE / "templates" / "game_step.html", text=text, shows=slide.shows, code=code))
        vote = {"id": GAME, "question": "", "options": {}} if slide.shows == "play" else None
        steps.append(Step(part(GAME).TITLE, slide.title, slide.minutes, False, [html], vote, notes=[notes]))
    return steps


def _decks(taught: list[Notebook], stock: dict[str, Any], game: list[Step]) -> dict[str, dict[str, Any]]:
    """The course's plans, and then a deck for each lesson that has steps."""
    steps: dict[Notebook, list[Step]] = {}
    for notebook in taught:
        cells = stock[notebook.name]["cells"] if notebook.name in stock else []
        steps[notebook] = steps_of(notebook, {cell["id"] for cell in cells})
    decks = {}
    for name, plan in part("plans").DECKS.items():
        planned = [step for lesson in taught if lesson.stem[:2] in plan.lessons for step in steps[lesson]]
        planned = [step for step in planned if not (plan.brief and step.optional)]
        decks[name] = {"title": plan.title, "steps": game + planned if plan.game else planned}
    for lesson in filter(steps.get, taught):
        decks[lesson.stem] = {"title": lesson.title, "steps": steps[lesson]}
    return decks
