"""This module is the executor for a client with no event loop, such as `kxenctl`."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from kxen_desktop.engine.sessions.executor import WorkLane

_RUN_THREADS = 1024
_WAKE_SECONDS = 0.05  # Windows handles Ctrl+C only between waits.


class ThreadExecutor:
    """A ThreadExecutor takes the thread that calls `run_until` as the client's thread."""

    def __init__(self) -> None:
        self._saves, self._others = ThreadPoolExecutor(1), ThreadPoolExecutor(_RUN_THREADS)
        self.save: WorkLane = partial(self._start, self._saves)
        self.run: WorkLane = partial(self._start, self._others)
        self.read = self.run
        self._calls: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._delayed: list[tuple[float, Callable[[], object]]] = []
        self._pending = 0

    def is_idle(self) -> bool:
        return not self._pending and self._calls.empty()

    def call_soon(self, call: Callable[[], object]) -> None:
        """Have `call` run on the client's thread. A signal handler may ask too."""
        self._calls.put(call)

    def call_later(self, seconds: float, call: Callable[[], object]) -> None:
        self._delayed.append((time.monotonic() + seconds, call))

    def report(self, error: Exception) -> None:
        raise error

    def run_until(self, is_over: Callable[[], object]) -> None:
        """Make the calls that come in. An error that nothing handles is raised here."""
        while not is_over():
            for due in [it for it in self._delayed if it[0] <= time.monotonic()]:
                self._delayed.remove(due)
                self.call_soon(due[1])
            with suppress(Empty):
                self._calls.get(timeout=_WAKE_SECONDS)()

    def close(self) -> None:
        """Wait for the threads to end."""
        self._saves.shutdown()
        self._others.shutdown()

    def _start(
        self,
        pool: ThreadPoolExecutor,
        work: Callable[[], Any],
        *,
        done: Callable[[Any], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        def end(future: Future[Any]) -> None:
            self._pending -= 1
            if isinstance(error := future.exception(), Exception) and failed:
                failed(error)
                return
            result = future.result()
            if done:
                done(result)

        self._pending += 1
        pool.submit(work).add_done_callback(lambda it: self.call_soon(partial(end, it)))
