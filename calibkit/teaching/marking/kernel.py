"""A fresh kernel in a scratch folder, with limits on time and memory."""

import json
import os
import re
import time
from ast import literal_eval
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from queue import Empty
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

import psutil

from ...learning import checks
from ...learning.answers import Attempt
from ...storage.write import write_together
from .. import ENVIRONMENT
from ..course.kernel import running_kernel

MEMORY_GB = 2
START_SECONDS = 120
CELL_FILE = re.compile(r"(?<=\()\d+\.py, ")  # a made-up name, which would set like errors apart
SETUP = f"""
import os, sys, {checks.__name__}
sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")
exit = quit = sys.exit  # Jupyter's own would end the kernel during the next cell
del os, sys, calibkit
"""
ATTEMPTS = f"__import__('json').dumps(__import__('sys').modules['{checks.__name__}'].attempts, default=vars)"
NO_INSTALLS = {"PIP_DRY_RUN": "1", "PIP_NO_INDEX": "1"}  # a stray %pip must change nothing


class Stopped(Exception):
    """A cell that cost the kernel its life. The message says what the cell did."""


class Kernel:
    """Runs cells and reads the results of their checks. Outputs are never fetched."""

    def __init__(self, manager: Any, cancelled: Event) -> None:
        self._manager, self._cancelled = manager, cancelled
        self._client = manager.blocking_client()
        self.allow(START_SECONDS)

    def allow(self, seconds: float) -> None:
        """Set the time limit for all that is asked from now on."""
        self._seconds, self._deadline = seconds, time.monotonic() + seconds

    def run(self, code: str) -> str:
        """Run some code. Returns the error that it raised, if any."""
        reply = self._ask(code)
        if reply["status"] == "ok":
            return ""
        return f"{reply['ename']}: {CELL_FILE.sub('', reply['evalue'][:300])}"

    def attempts(self) -> dict[str, Attempt]:
        """The latest attempt at each exercise."""
        found = self._ask("", silent=True, user_expressions={"attempts": ATTEMPTS})
        result = found["user_expressions"]["attempts"]
        if result["status"] != "ok":
            raise Stopped("broke the checks")
        fields = json.loads(literal_eval(result["data"]["text/plain"]))
        return {exercise: Attempt(**values) for exercise, values in fields.items()}

    def close(self) -> None:
        """Let go of the kernel."""
        self._client.shell_channel.stop()

    def _ask(self, code: str, **options: Any) -> Any:
        self._client.execute(code, allow_stdin=False, stop_on_error=False, **options)
        while not self._cancelled.is_set():
            with suppress(Empty):
                return self._client.get_shell_msg(timeout=0.1)["content"]
            if not self._manager.is_alive():
                raise Stopped("crashed Python")
            if time.monotonic() > self._deadline:
                raise Stopped(f"ran for more than {self._seconds:g} seconds")
            with suppress(psutil.NoSuchProcess):
                started = psutil.Process(self._manager.provisioner.pid)  # on Windows, Python is its child
                if sum(each.memory_info().rss for each in [started, *started.children()]) > MEMORY_GB * 2**30:
                    raise Stopped(f"used more than {MEMORY_GB} GB of memory")
        raise KeyboardInterrupt


@contextmanager
def fresh_kernel(files: dict[str, bytes], cancelled: Event) -> Iterator[Kernel]:
    """A kernel in exercises/ of a scratch course, which has these files."""
    with TemporaryDirectory(prefix="calibkit-mark-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        (scratch / "exercises").mkdir()
        write_together(scratch, files)
        environment = os.environ | ENVIRONMENT | NO_INSTALLS | {"IPYTHONDIR": str(scratch / "ipython")}
        options: dict[str, Any] = {"env": environment, "stdout": DEVNULL, "stderr": DEVNULL}
        for _ in range(2):  # another program may take a kernel's port between its choice and its use
            with (
                running_kernel(scratch / "exercises", **options) as manager,
                closing(Kernel(manager, cancelled)) as kernel,
            ):
                try:
                    error = kernel.run(SETUP)
                except Stopped as stopped:
                    error = f"it {stopped}"
                if not error:
                    yield kernel
                    return
        raise OSError(f"A kernel could not be started ({error}). Nothing was marked.")
