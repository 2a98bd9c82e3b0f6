"""A learner's own copy of the course."""

import json
from itertools import count
from pathlib import Path

from .folder import Folder, State, notebooks_in, to_json

START_PAGE = "notebooks/00_start_here.ipynb"
REFERENCE_PAGES = ["api.md", "confidence-interval.md", "input-format.md", "report.md"]


def course_root() -> Path:
    """Where the course is: inside the package if installed from a wheel, or else the checkout."""
    package = Path(__file__).resolve().parents[2]
    return package / "_course" if (package / "_course").is_dir() else package.parent


def course_files(*, solutions: bool = True) -> dict[str, bytes]:
    """The content of every file in a copy, by name."""
    root = course_root()
    parts = ["notebooks", "exercises", "solutions"] if solutions else ["notebooks", "exercises"]
    names = [name for part in parts for name in notebooks_in(root, part)]
    names += [f"notebooks/data/{path.name}" for path in sorted(root.glob("notebooks/data/*.*"))]
    names += [f"docs/{page}" for page in REFERENCE_PAGES]
    files = {name: (root / name).read_bytes() for name in names}
    if solutions:
        return files
    return {name: _unlinked(data) if name.endswith(".ipynb") else data for name, data in files.items()}


def _unlinked(content: bytes) -> bytes:
    """The notebook without the cell that links to a solution."""
    notebook = json.loads(content)
    notebook["cells"] = [c for c in notebook["cells"] if "](../solutions/" not in "".join(c["source"])]
    return to_json(notebook)


class Copy:
    """A copy in `directory`. It remembers whether it has the solutions, until told otherwise."""

    def __init__(self, directory: Path, *, solutions: bool | None = None) -> None:
        if directory.resolve() == course_root():
            raise ValueError(f"{directory} holds the course itself. Name another folder for your copy.")
        if directory.exists() and not directory.is_dir():
            raise ValueError(f"{directory} is a file. Name a folder for your copy.")
        self.folder = Folder(directory)
        self.solutions = bool(self.folder.ledger.get("solutions", True) if solutions is None else solutions)
        self.files = course_files(solutions=self.solutions)

    def update(self) -> dict[str, State]:
        """Add missing files and refresh untouched ones. Returns the state that each was found in."""
        self.folder.remember("solutions", self.solutions)
        found = {name: self.folder.update(name, content) for name, content in self.files.items()}
        if not self.solutions:
            root = course_root()
            for name in notebooks_in(root, "solutions"):
                state = self.folder.state(name, (root / name).read_bytes())
                if state == "edited":
                    found[name] = state
                elif state != "missing":
                    (self.folder.root / name).unlink()
        return found

    def reset(self, wanted: str) -> tuple[str, Path | None]:
        """Restore one file. Returns its name, and the backup of what was there."""
        name = self._find(wanted)
        path, backup = self.folder.root / name, None
        if path.exists():
            backups = (path.with_name(f"{path.stem}.backup-{i}{path.suffix}") for i in count(1))
            backup = path.rename(next(free for free in backups if not free.exists()))
        self.folder.write(name, self.files[name])
        return name, backup

    def _find(self, wanted: str) -> str:
        start = wanted.replace("\\", "/").removeprefix(f"{self.folder.root.as_posix()}/")
        names = [name for name in self.files if start and f"/{start}" in f"/{name}"]
        edited = [name for name in names if self.folder.state(name, self.files[name]) == "edited"]
        if len(names) == 1 or len(edited) == 1:
            return (edited or names)[0]
        if names:
            raise ValueError(f"{wanted!r} could be {' or '.join(edited or names)}. Name one of them.")
        raise ValueError(f"The course has no file {wanted!r}. Name one such as exercises/01_coverage.")
