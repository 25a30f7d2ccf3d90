"""A small file that is read whole and replaced whole."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from pydantic import TypeAdapter

from kxen_desktop.disk.durable import remove_file, sweep_temp_files
from kxen_desktop.disk.errors import SaveUnconfirmed, describe
from kxen_desktop.disk.filesystem import Stamp
from kxen_desktop.store.errors import Blocked, Damaged
from kxen_desktop.store.feed import Change
from kxen_desktop.store.findings import Finding, FindingKind, TroubleChanged
from kxen_desktop.store.json_read import parse_as
from kxen_desktop.store.json_write import pretty
from kxen_desktop.store.place import Place
from kxen_desktop.store.text import decode_text

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class DocumentChanged(Change):
    path: Path


class Document(Generic[T]):
    """Values are shared between threads, so a change makes a new one and alters none.

    A missing file reads as `empty`. One that cannot be read raises Damaged and is never replaced.
    A value that encodes as None is stored by removing the file.
    """

    def __init__(
        self,
        place: Place,
        path: Path,
        empty: T,
        decode: Callable[[bytes], T],
        encode: Callable[[T], bytes | None],
    ) -> None:
        self.path = path
        self._place = place
        self._empty = empty
        self._decode = decode
        self._encode = encode
        self._guard = threading.RLock()
        self._known: tuple[Stamp | None, T] = (None, empty)
        self._block: SaveUnconfirmed | None = None

    def read(self) -> T:
        with self._guard:
            stamp = self._stamp()
            if stamp != self._known[0]:
                value = self._place.load(self.path, self._decode)
                self._known = (stamp, self._empty if value is None else value)
            return self._known[1]

    def read_or_empty(self) -> T:
        """For display only: damage is reported through `findings`."""
        try:
            return self.read()
        except Damaged:
            return self._empty

    def update(self, change: Callable[[T], T], *, even_if_unchanged: bool = False) -> T:
        """Apply `change` to what is on disk now. The result is durable on return."""
        with self._guard:
            if self._block:
                raise Blocked(str(self._block))
            before = self.read()
            after = change(before)
            if even_if_unchanged or after != before:
                self._write(after)
            return after

    def recover(self) -> None:
        target = self._target()
        sweep_temp_files(self._place.fs, target.parent, of=target.name)

    def findings(self) -> list[Finding]:
        if self._block:
            return [self._place.finding(FindingKind.BLOCKED, self.path, self._block)]
        try:
            self.read()
        except Damaged as damage:
            return [self._place.finding(FindingKind.DAMAGED, self.path, damage)]
        return []

    def _write(self, value: T) -> None:
        try:
            if (data := self._encode(value)) is None:
                remove_file(self._place.fs, self.path)
            else:
                self._place.save(self._target(), data)
        except SaveUnconfirmed as failure:
            self._block = failure
            self._place.feed.publish(TroubleChanged())
            raise
        self._known = (None, self._empty)  # The next read takes the file's word for it.
        self._place.feed.publish(DocumentChanged(self.path))

    def _target(self) -> Path:
        # People link settings into a dotfiles repository; the link must stay a link.
        return self._place.fs.resolve(self.path)

    def _stamp(self) -> Stamp | None:
        try:
            return self._place.fs.stamp(self.path)
        except OSError as error:
            raise Damaged(self.path, describe(error)) from error


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


class JsonDocument(Document[T]):
    def __init__(self, place: Place, path: Path, shape: type[T], empty: T) -> None:
        adapter = _adapter(cast(Hashable, shape))
        super().__init__(
            place, path, empty, lambda data: parse_as(adapter, decode_text(data).encode()), pretty
        )
