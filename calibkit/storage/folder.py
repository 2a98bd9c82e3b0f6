"""A folder in which calibkit replaces only its own, untouched files.

A notebook carries a stamp in its metadata. Other files have their hash in the folder's ledger.
"""

import hashlib
import json
import os
import re
from collections.abc import Collection, Mapping
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from . import stamps
from .write import write_together

LEDGER = ".calibkit.json"
NOTEBOOK_NAME = re.compile(r"\d\d[_-]|appendix")
DUPLICATE = re.compile(r"(\.backup-|-Copy)\d+\.")  # as calibkit and Jupyter name them
LITTER = re.compile(r"(^|/)(\.|(__MACOSX|__pycache__|Thumbs\.db|desktop\.ini)(/|$))")

State = Literal["missing", "current", "outdated", "edited"]


class Folder:
    """Files are named by their path from `root`, with forward slashes."""

    def __init__(self, root: Path) -> None:
        self.root = root
        path = root / LEDGER
        try:
            self.ledger: dict[str, Any] = {"files": {}} | json.loads(
                path.read_bytes() if path.exists() else "{}"
            )
            self.ledger["files"] = dict(self.ledger["files"])
        except (ValueError, TypeError):
            raise ValueError(f"{path} is damaged. Delete it; none of your own work is in it.") from None

    @property
    def is_copy(self) -> bool:
        """Whether `calibkit lab` made this folder."""
        return "solutions" in self.ledger

    def notebook(self, name: str) -> Any:
        """The notebook as plain JSON values, or None if there is none that can be read."""
        try:
            notebook = json.loads((self.root / name).read_bytes())
            stamps.is_untouched(notebook)  # fails unless it has the shape of a notebook
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None
        return notebook

    def state(self, name: str, content: bytes) -> State:
        """How the file on disk stands to `content`. What cannot be read counts as edited."""
        path = self.root / name
        if not (path.is_file() and os.access(path, os.R_OK)):
            return "edited" if path.exists() or path.is_symlink() else "missing"
        if not name.endswith(".ipynb"):
            found = fingerprint(path.read_bytes())
            same, untouched = found == fingerprint(content), found == self.ledger["files"].get(name)
        elif notebook := self.notebook(name):
            wanted, untouched = json.loads(content), stamps.is_untouched(notebook)
            same = stamps.edits(notebook) == stamps.edits(wanted) and stamps.came_with_outputs_of(
                notebook, wanted
            )
        else:
            return "edited"
        return "current" if same else "outdated" if untouched else "edited"

    def write_all(
        self, files: Mapping[str, bytes], *, remove: Collection[str] = (), **settings: bool
    ) -> None:
        """Write these files whatever is there, and remove the others named. All of it happens, or none.

        The ledger keeps the settings, and records each file as untouched. A notebook brings its own stamp.
        """
        hashes = {name: digest for name, digest in self.ledger["files"].items() if name not in remove}
        hashes |= {
            name: fingerprint(content) for name, content in files.items() if not name.endswith(".ipynb")
        }
        ledger = self.ledger | settings | {"files": hashes}
        record = {LEDGER: to_json(ledger)} if ledger != self.ledger else {}
        write_together(self.root, {**files, **record}, remove=remove)
        self.ledger = ledger

    def backup(self, name: str) -> tuple[str, bytes]:
        """A free name beside this file, and the content to write there."""
        path = PurePosixPath(name)
        names = (str(path.with_stem(f"{path.stem}.backup-{i}")) for i in count(1))
        return next(free for free in names if not (self.root / free).exists()), (
            self.root / name
        ).read_bytes()


def to_json(value: Any) -> bytes:
    """JSON laid out as Jupyter saves it."""
    return (json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()


def notebooks_in(root: Path, part: str) -> list[str]:
    """The numbered notebooks and appendices in one subfolder, without backups and duplicates."""
    names = sorted(path.name for path in (root / part).glob("*.ipynb"))
    return [f"{part}/{name}" for name in names if NOTEBOOK_NAME.match(name) and not DUPLICATE.search(name)]


def files_under(root: Path) -> list[str]:
    """Every file at any depth, but for hidden ones and what systems leave about."""
    paths = []
    for folder, inside, files in os.walk(root):
        inside[:] = [name for name in inside if not LITTER.search(name)]
        paths += [Path(folder, name) for name in files if not LITTER.search(name)]
    return sorted(path.relative_to(root).as_posix() for path in paths if path.is_file())


def fingerprint(content: bytes) -> str:
    """The hash that the ledger keeps of a file."""
    return hashlib.sha256(content).hexdigest()
