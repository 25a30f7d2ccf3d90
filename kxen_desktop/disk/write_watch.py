"""This module tells a backup what this process writes, and can hold those writes for a moment."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

_Listener = Callable[[Iterable[Path]], None]


class WriteWatch:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._under_way = 0
        self._is_held = False
        self._listeners: list[_Listener] = []

    @contextmanager
    def changing(self, *paths: Path) -> Iterator[None]:
        """Wrap one system call that changes something. A sync changes nothing."""
        with self._changed:
            self._changed.wait_for(lambda: not self._is_held)
            self._under_way += 1
        try:
            yield
        finally:
            with self._changed:
                self._under_way -= 1
                for listener in self._listeners:
                    listener(paths)
                self._changed.notify_all()

    @contextmanager
    def telling(self, listener: _Listener) -> Iterator[None]:
        """Within the block, call `listener` with the paths of each change, but never in `held`."""
        with self._changed:
            self._listeners.append(listener)
        try:
            yield
        finally:
            with self._changed:
                self._listeners.remove(listener)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Within the block this process changes no file, so the block itself may only read."""
        with self._changed:
            self._changed.wait_for(lambda: not self._is_held)
            self._is_held = True
            self._changed.wait_for(lambda: not self._under_way)
        try:
            yield
        finally:
            with self._changed:
                self._is_held = False
                self._changed.notify_all()
