"""Worker processes that may be killed, a bounded queue before them, and a cache that serves everyone."""

import asyncio
import json
import multiprocessing
import os
from collections import OrderedDict
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from .. import ENVIRONMENT
from .cells import Job

Answer = tuple[int, bytes]  # an HTTP status and a body

WORKERS = min(4, os.cpu_count() or 1)
START_SECONDS, REPLY_SECONDS = 120, 10
QUEUE, OWN_QUEUE = 128, 16  # both under the limit on connections, so that pages and votes get through
CACHE_BYTES = 100_000_000


def refusal(status: int, message: str, **state: Any) -> Answer:
    """A reply that the page shows in place of what it asked for."""
    return status, json.dumps({"error": message, **state}).encode() + b"\n"


class Worker:
    """One process, which starts when it is first needed, and again after it has hung or crashed."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._closed = folder, False
        self._process: Any = None
        self._started: dict[Job, Answer] = {}

    def ask(self, job: Job, request: Any) -> Answer:
        """Blocks until there is an answer. Code that has failed to start is not tried again."""
        if job not in self._started:
            self._started[job] = self._send(job, None, START_SECONDS)
        if request is None or self._started[job][0] != 200:
            return self._started[job]
        return self._send(job, request, REPLY_SECONDS)

    def close(self) -> None:
        """End the process, whatever it is doing, and start no other."""
        self._closed = True
        if process := self._process:
            process.kill()

    def _send(self, job: Job, request: Any, seconds: float) -> Answer:
        if self._closed:
            return refusal(503, "The server is stopping.")
        if self._process is None:
            os.environ.update(ENVIRONMENT)
            spawn = multiprocessing.get_context("spawn")
            self._connection, theirs = spawn.Pipe()
            self._process = spawn.Process(target=_work, args=(theirs, self._folder), daemon=True)
            self._process.start()
            theirs.close()
        fault = "it crashed Python"
        with suppress(EOFError, OSError):
            self._connection.send((job, request))
            if self._connection.poll(seconds):
                return self._connection.recv()  # type: ignore[no-any-return]
            fault = f"it ran for more than {seconds} seconds"
        self._process.kill()
        self._process.join()
        self._process = None
        self._started.clear()
        return 500, fault.encode()


def _work(connection: Any, folder: Path) -> None:
    from .worker import work

    work(connection, folder)


class Team:
    """Workers that share a queue."""

    def __init__(self, folder: Path, size: int, queue: int) -> None:
        self.workers = [Worker(folder) for _ in range(size)]
        self._room = queue
        self._idle: asyncio.Queue[Worker] = asyncio.Queue()
        for worker in self.workers:
            self._idle.put_nowait(worker)

    async def ask(self, job: Job, request: Any) -> Answer:
        """The next free worker's answer, or at once a refusal if too many are waiting."""
        if not self._room:
            return refusal(503, "The server is busy.")
        self._room -= 1
        worker = await self._idle.get()
        try:
            return await asyncio.to_thread(worker.ask, job, request)
        finally:
            self._room += 1
            self._idle.put_nowait(worker)


class Pool:
    """Answers for all the jobs. Each of the lecturer's own has a process to itself, and so harms no other."""

    def __init__(self, jobs: Mapping[str, Job], folder: Path, tell: Callable[[str], None]) -> None:
        self._jobs, self._tell, self._told = jobs, tell, set[str]()
        self._shared = Team(folder, WORKERS, QUEUE)
        self._own = {name: Team(folder, 1, OWN_QUEUE) for name, job in jobs.items() if job.own}
        self._coming: dict[tuple[str, str], asyncio.Task[Answer]] = {}
        self._cache: OrderedDict[tuple[str, str], Answer] = OrderedDict()
        self._cached_bytes = 0

    @property
    def workers(self) -> list[Worker]:
        """Every worker."""
        return [worker for team in (self._shared, *self._own.values()) for worker in team.workers]

    def close(self) -> None:
        """End every process, for good."""
        self._told.update(self._jobs)
        for worker in self.workers:
            worker.close()

    async def warm(self) -> None:
        """Start the workers before the class comes, and so learn which of the lecturer's cells fail."""
        empty = [self._shared.ask(Job("exercises", "nothing"), None) for _ in range(WORKERS)]
        await asyncio.gather(*empty, *(self._ask(name, None) for name in self._own))

    async def ask(self, name: str, request: dict[str, Any]) -> Answer:
        """A job's answer. Only an explorer's is kept, since the others hold what a student typed."""
        if self._jobs[name].kind != "cell" or "answer" in request:
            return await self._ask(name, request)
        key = name, json.dumps(request, sort_keys=True)
        if key in self._cache:
            self._cache.move_to_end(key)
            return self._cache[key]
        if key not in self._coming:
            self._coming[key] = asyncio.create_task(self._ask_and_keep(key, request))
        return await self._coming[key]

    async def _ask_and_keep(self, key: tuple[str, str], request: Any) -> Answer:
        status, body = answer = await self._ask(key[0], request)
        del self._coming[key]
        if status == 200 or (status == 500 and key[0] in self._own):  # what hung would hang for everyone
            self._cache[key] = answer
            self._cached_bytes += len(key[1]) + len(body)
        while self._cached_bytes > CACHE_BYTES:
            (_, oldest), (_, dropped) = self._cache.popitem(last=False)
            self._cached_bytes -= len(oldest) + len(dropped)
        return answer

    async def _ask(self, name: str, request: Any) -> Answer:
        job = self._jobs[name]
        status, body = await self._own.get(name, self._shared).ask(job, request)
        if status != 500:
            return status, body
        if name not in self._told:
            self._told.add(name)
            self._tell(f"Not working: {job.where}: {body.decode()}")
        return refusal(500, "This part is not working. The lecturer's terminal says why.")
