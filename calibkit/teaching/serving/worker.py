"""The part that runs in a worker's process: a job's code once, and then the replies to requests about it."""

import ast
import gc
import json
import os
import signal
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from ...learning.explorer import Explorer
from ...learning.practice import Practice
from . import replies
from .cells import Job
from .pool import refusal


class Shell(InteractiveShell):
    """Gives a notebook's code `display` and its magics, without a kernel."""

    def enable_gui(self, gui: Any = None) -> None:
        """`%matplotlib inline` asks for this."""


def work(connection: Any, folder: Path) -> None:
    """Answer each (job, request) with (HTTP status, body), until the server is gone.

    The request None only runs the job's code. Status 500 has the error, which is for the lecturer alone.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, which then ends its workers
    jobs: dict[Job, Callable[[Any], replies.Reply]] = {}
    with suppress(EOFError, OSError):
        while True:
            job, request = connection.recv()
            try:
                with redirect_stdout(StringIO()):
                    if request is None:
                        jobs[job] = _start(job, folder)
                    data, picture = ({}, b"") if request is None else jobs[job](request)
                connection.send((200, json.dumps(data).encode() + b"\n" + picture))
            except replies.Refused as refused:
                connection.send(refusal(400, str(refused), **refused.state))
            except Exception as error:
                connection.send((500, f"{type(error).__name__}: {error}".encode(errors="replace")))


def _start(job: Job, folder: Path) -> Callable[[Any], replies.Reply]:
    if job.own:
        os.chdir(folder / ("solutions" if job.kind == "exercises" else "notebooks"))
    shown = _run(job.script)
    gc.freeze()  # or each full collection would walk through all of pandas and matplotlib, and stall a slider
    if job.kind == "cell":
        if not shown:
            raise ValueError(
                "it shows no ck.Explorer or ck.practice. If a later cell does, tag that one `live`"
            )
        return replies.Cell(shown)
    # A first reply loads the content and fits its models, which a slow machine cannot do in a reply's time.
    if job.kind == "exercises":
        replies.exercises(job.exercises, {})
        return partial(replies.exercises, job.exercises)
    replies.room({"players": {}})
    return replies.room if job.kind == "room" else replies.game


def _run(script: tuple[str, ...]) -> list[Explorer | Practice]:
    """Run cells in a namespace of their own. Returns the explorers and practice that the last one shows."""
    shell: Any = Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shown: list[Explorer | Practice] = []
    for kind in (Explorer, Practice):
        shell.display_formatter.ipython_display_formatter.for_type(kind, shown.append)
    namespace: dict[str, Any] = {"__name__": "__main__", "get_ipython": lambda: shell}
    exec(
        "import sys; sys.path.append(''); import calibkit as ck; from IPython.display import display",
        namespace,
    )
    for source in script:
        shown.clear()
        module = ast.parse(shell.transform_cell(source))
        last = module.body.pop() if module.body and isinstance(module.body[-1], ast.Expr) else None
        exec(compile(module, "<cell>", "exec"), namespace)
        if isinstance(last, ast.Expr):
            value = eval(compile(ast.Expression(last.value), "<cell>", "eval"), namespace)
            shown += [value] if isinstance(value, Explorer | Practice) else []
    return list(shown)
