"""A store that most roots have nothing in is not even imported at start-up."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from kxen_desktop.store.base.findings import Finding, Store
from kxen_desktop.store.base.storage import Storage

T = TypeVar("T")
S = TypeVar("S", bound=Store)


class Once(Generic[T]):
    """A Once makes its value on first use, and only once, whichever threads ask."""

    def __init__(self, make: Callable[[], T]) -> None:
        self.made: T | None = None
        self._make = make
        self._guard = threading.Lock()

    def __call__(self) -> T:
        with self._guard:
            if self.made is None:
                self.made = self._make()
            return self.made


class LazyStore(Once[S], Store):
    def __init__(self, storage: Storage, folder: Path, make: Callable[[], S]) -> None:
        super().__init__(make)
        self._fs, self._folder = storage.fs, folder

    @property
    def has_data(self) -> bool:
        return self._fs.stamp(self._folder) is not None

    def recover(self) -> None:
        if self.has_data:
            self().recover()

    def check(self) -> None:
        if self.has_data:
            self().check()

    def findings(self) -> list[Finding]:
        return self().findings() if self.has_data else []
