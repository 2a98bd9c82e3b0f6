"""Which notebooks a class gets. What a lecturer changed or added may hold their patients' data, so it is
private until they tag one of its cells. Nothing that came with the course counts as that act."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ...storage import stamps
from ...storage.folder import Folder, notebooks_in
from .shipped import course_root
from .stored import tags

CONSENT = "serve"
PARTS = ("notebooks", "solutions")
OWN_FILE_LESSON = ("notebooks/11_", "notebooks/11-")


class Chosen(NamedTuple):
    """Notebooks are plain JSON values, named by their path in the course."""

    stock: dict[str, Any]  # the course's own
    published: dict[str, Any]  # the lecturer's, which take the place of those of the same name
    withheld: dict[str, str]  # the lecturer's others, each with the reason


def choose(root: Path, check: Callable[[str, Any], None] = lambda name, notebook: None) -> Chosen:
    """The course's lessons and solutions, and in their place or beside them the tagged ones in `root`.

    `check` may refuse a tagged notebook, with a ValueError that gives the reason.
    """
    if not notebooks_in(root, "notebooks"):
        raise ValueError(f"There are no lessons in {root / 'notebooks'}. Name a copy of the course.")
    course, folder = Folder(course_root()), Folder(root)
    stock = {name: course.notebook(name) for part in PARTS for name in notebooks_in(course.root, part)}
    servable = [name for part in PARTS for name in notebooks_in(root, part)]
    published, withheld = {}, {}
    for name in _notebooks_under(root):
        own = folder.notebook(name)
        if own is None:
            withheld[name] = "it cannot be read as a notebook"
        elif not any(CONSENT in tags(cell) for cell in own["cells"]):
            if name in servable and own != stock.get(name) and not stamps.is_untouched(own):
                withheld[name] = f"none of its cells has the tag `{CONSENT}`"
        elif name.startswith(OWN_FILE_LESSON):
            withheld[name] = "lesson 11 reads your own file, so your version of it is never published"
        elif name in servable:
            try:
                check(name, own)
                published[name] = own
            except ValueError as error:
                withheld[name] = str(error)
        elif not stamps.is_untouched(own):  # an exercise has the tag of the solution that it was made from
            withheld[name] = "only files named like notebooks/20_ours.ipynb or solutions/20_ours.ipynb count"
    return Chosen(stock, published, withheld)


def _notebooks_under(root: Path) -> list[str]:
    """In the copy and its folders, but not in hidden ones."""
    paths = [*root.glob("[!.]*.ipynb"), *root.glob("[!.]*/[!.]*.ipynb")]
    return sorted(path.relative_to(root).as_posix() for path in paths)
