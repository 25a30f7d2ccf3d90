"""This module decides when a call may start.

It allows so many at once and so many a minute, and rests a failing provider.
"""

import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kxen_desktop.cancel import CancelToken
from kxen_desktop.store.settings.config import Limits

_MINUTE = 60.0
_POLL_SECONDS = 0.05


class Admission:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._guard = threading.Lock()
        self._running: Counter[str] = Counter()
        self._starts: defaultdict[str, deque[float]] = defaultdict(deque)
        self._failures: dict[str, tuple[int, float]] = {}  # In a row, and when the last was.

    @contextmanager
    def admitted(
        self, limits: Limits, provider: str, cancel: CancelToken, on_wait: Callable[[bool], None]
    ) -> Iterator[None]:
        """Wait for the call's turn. A limit of 0 counts as none, or nothing could ever start."""
        if not self._enter(limits, provider):
            on_wait(True)
            while not self._enter(limits, provider):
                cancel.sleep(_POLL_SECONDS)
            on_wait(False)
        try:
            yield
        finally:
            with self._guard:
                self._running[provider] -= 1

    def note_outcome(self, provider: str, *, failed: bool) -> None:
        with self._guard:
            in_a_row = self._failures.get(provider, (0, 0.0))[0] + 1 if failed else 0
            self._failures[provider] = in_a_row, self._clock()

    def is_resting(self, limits: Limits, provider: str) -> bool:
        own, (in_a_row, when) = limits.of(provider), self._failures.get(provider, (0, 0.0))
        tripped = 0 < own.circuit_failure_threshold <= in_a_row
        return tripped and self._clock() - when < own.circuit_cooldown_seconds

    def _enter(self, limits: Limits, provider: str) -> bool:
        own, now = limits.of(provider), self._clock()
        with self._guard:
            starts = self._starts[provider]
            while starts and now - starts[0] >= _MINUTE:
                starts.popleft()
            uses = (
                (self._running.total(), limits.global_concurrent),
                (self._running[provider], own.concurrent),
                (len(starts), own.rpm),
            )
            if any(limit and used >= limit for used, limit in uses):
                return False
            self._running[provider] += 1
            starts.append(now)
            return True
