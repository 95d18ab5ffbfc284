"""The page's requests, worked through on the main thread, since only that one can be interrupted."""

import _thread
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from traceback import walk_stack
from types import FrameType
from typing import Any

if sys.platform == "win32":
    _CANCEL = signal.SIGBREAK
else:
    _CANCEL = signal.SIGUSR1
_FIRST_WAIT, _LATER_WAIT = 600.0, 10.0  # seconds with no page: while a browser starts, and for a reload
_POLL = 0.25  # seconds; on Windows, an endless wait is deaf to Ctrl+C


class _Cancelled(BaseException):
    """It is no `Exception`, so that nothing takes it for a fault."""


@dataclass(eq=False)
class Job:
    request: dict[str, Any]
    attachment: bytes | None
    send: Callable[[dict[str, Any], bytes | None], None]
    is_cancelled: bool = False
    is_done: bool = False


class Jobs:
    """`work` runs on the main thread, and the other methods on the server's."""

    def __init__(self) -> None:
        self._waiting: SimpleQueue[Job] = SimpleQueue()
        self._running: Job | None = None
        self._pages, self._end = 0, time.monotonic() + _FIRST_WAIT

    def add(self, job: Job) -> None:
        self._waiting.put(job)

    def cancel(self, job: Job) -> None:
        """Ask a job to stop. It may not hear, so ask until it is done."""
        job.is_cancelled = True
        if self._running is job:
            _thread.interrupt_main(_CANCEL)

    def count_pages(self, change: int) -> None:
        self._end = time.monotonic() + _LATER_WAIT
        self._pages += change

    def _interrupt(self, _signal: int, frame: FrameType | None) -> None:
        # A library that is stopped half-way through its import may never load again.
        is_importing = any("importlib" in one.f_code.co_filename for one, _ in walk_stack(frame))
        if self._running and self._running.is_cancelled and not is_importing:
            raise _Cancelled

    def work(self) -> None:
        """Answer each request in turn, until the last page has gone."""
        from logit_xl.app.session import Session  # only now, so that the page appears while numpy loads

        session = Session()
        signal.signal(_CANCEL, self._interrupt)
        while self._pages or time.monotonic() < self._end:
            with suppress(Empty):
                self._run(self._waiting.get(timeout=_POLL), session.answer)

    def _run(self, job: Job, answer: Callable[..., tuple[dict[str, Any], bytes | None]]) -> None:
        reply: tuple[dict[str, Any], bytes | None] = {"cancelled": True}, None
        try:
            self._running = job
            if not job.is_cancelled:
                reply = answer(job.request, job.attachment, lambda step: job.send(step, None))
            self._running = None
        except _Cancelled:
            self._running = None
        job.is_done = True
        job.send(*reply)
