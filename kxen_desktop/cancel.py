"""This module stops blocking work from another thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Cancelled(Exception):
    """This error means that the user asked for the work to stop."""


class CancelToken:
    def __init__(self) -> None:
        self._event = threading.Event()
        self._guard = threading.RLock()  # A signal handler may cancel on the working thread.
        self._interrupts: list[Callable[[], None]] = []

    @property
    def cancelled(self) -> bool:
        return self._event.is_set()

    def cancel(self) -> None:
        """Returns at once, so the GUI thread may call it."""
        with self._guard:
            self._event.set()
            for interrupt in self._interrupts:
                interrupt()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def sleep(self, seconds: float) -> None:
        self._event.wait(seconds)
        self.check()

    @contextmanager
    def interrupting(self, interrupt: Callable[[], None]) -> Iterator[None]:
        """Within the block, cancelling calls `interrupt` to wake the blocked thread."""
        with self._guard:
            self._interrupts.append(interrupt)
        try:
            yield
        finally:
            with self._guard:
                self._interrupts.remove(interrupt)
