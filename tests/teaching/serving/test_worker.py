"""The slow work of a job is done at its start, which has twelve times as long as a reply."""

import gc
import signal
from multiprocessing import Pipe
from threading import Thread

import pytest

from calibkit.teaching.serving import replies, worker
from calibkit.teaching.serving.cells import Job


@pytest.mark.parametrize(("kind", "slow"), [("game", "room"), ("room", "room"), ("exercises", "exercises")])
def test_a_job_makes_its_first_reply_at_its_start(kind, slow, monkeypatch, tmp_path):
    made = []
    monkeypatch.setattr(replies, slow, lambda *request: made.append(request))
    monkeypatch.setattr(worker, "_run", lambda script: [])  # which would leave a shell in this process
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(gc, "freeze", lambda: None)
    ours, theirs = Pipe()
    Thread(target=worker.work, args=(theirs, tmp_path), daemon=True).start()
    with ours:
        ours.send((Job(kind, "here"), None))
        assert ours.recv()[0] == 200 and len(made) == 1
