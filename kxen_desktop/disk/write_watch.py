"""This module tells a backup what this process writes, and can hold those writes for a moment."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class WriteWatch:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._under_way = 0
        self._is_held = False
        self._written: list[set[Path]] = []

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
                for written in self._written:
                    written.update(paths)
                self._changed.notify_all()

    @contextmanager
    def noting(self) -> Iterator[set[Path]]:
        """Yield a set that collects each changed path. Use it only within `held`."""
        written: set[Path] = set()
        with self._changed:
            self._written.append(written)
        try:
            yield written
        finally:
            with self._changed:
                self._written = [it for it in self._written if it is not written]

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
