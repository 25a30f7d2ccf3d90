"""This module makes bulk work step aside while the window is at work.

Python threads take turns. Without this, every call from Qt into Python would wait for a scan.
"""

import gc
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Bulk work goes on even if the window never rests, but only for a moment at a time.
_LONGEST_WAIT_SECONDS, _TURN_SECONDS = 0.25, 0.005
_FRAME_SECONDS = 0.05


class BulkGate:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._urgent: set[int] = set()  # The threads that the user is waiting for.
        self._busy_since = self._window_busy_since = 0.0
        self._window = threading.main_thread().ident
        self._own_turn = threading.local()  # A thread that has waited may then work for a moment.

    def hurry(self) -> None:
        """Let this thread go first, until it rests or turns out to have bulk work itself."""
        with self._changed:
            if not self._urgent:
                self._busy_since = time.monotonic()
            if (thread := threading.get_ident()) == self._window and thread not in self._urgent:
                self._window_busy_since = time.monotonic()
            self._urgent.add(thread)

    def rest(self) -> None:
        with self._changed:
            self._urgent.discard(threading.get_ident())
            if not self._urgent or threading.current_thread() is threading.main_thread():
                self._changed.notify_all()

    def step(self) -> None:
        """Call between small pieces of bulk work."""
        if self._urgent:
            self.rest()
            with self._changed:
                left = self._busy_since + _LONGEST_WAIT_SECONDS - time.monotonic()
                if left < -_TURN_SECONDS:
                    self._busy_since = time.monotonic()
                self._changed.wait_for(lambda: not self._urgent, left)

    def give_way(self) -> None:
        """Call between pieces of work that the user is watching, and that waits only briefly."""
        if self._window not in self._urgent or threading.get_ident() == self._window:
            return
        if (now := time.monotonic()) > getattr(self._own_turn, "ends", 0):
            with self._changed:
                left = self._window_busy_since + _FRAME_SECONDS - now
                self._changed.wait_for(lambda: self._window not in self._urgent, left)
            self._own_turn.ends = time.monotonic() + _TURN_SECONDS

    @contextmanager
    def between_modules(self) -> Iterator[None]:
        """Within the block, this thread steps before each module that it imports."""
        finder = _SteppingFinder(self)
        sys.meta_path = [finder, *sys.meta_path]  # A new list: others may be going through it.
        try:
            yield
        finally:
            sys.meta_path = [it for it in sys.meta_path if it is not finder]


class _SteppingFinder:
    """This finder finds nothing. It exists only because an import lets other code in here."""

    def __init__(self, bulk_gate: BulkGate) -> None:
        self._bulk_gate, self._thread = bulk_gate, threading.get_ident()

    def find_spec(self, *_: object, **__: object) -> None:
        if threading.get_ident() == self._thread:
            self._bulk_gate.step()


@contextmanager
def long_lived() -> Iterator[None]:
    """Pause garbage collection while many objects that stay are made, as in an import.

    A full collection stops every thread for as long as it takes to visit them all.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
