"""This module keeps a growing file of one record per line, and passes bad lines by.

It counts the lines that are lost, apart from those that a crash tore, which nobody was told of.
"""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from kxen_desktop.disk.durable import append_to_file, before_commit
from kxen_desktop.disk.filesystem import Stamp
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import is_cut_off, parse_record
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.base.records import Record
from kxen_desktop.store.base.storage import Storage

R = TypeVar("R", bound=Record)

_END_OF_TORN = b" \n"  # Earlier releases ended a torn line without the space.


class RecordLog(Generic[R]):
    def __init__(
        self,
        storage: Storage,
        path: Path,
        shape: type[R],
        key_field: str,
        lines_before: Callable[[R], int] = lambda _: 0,
    ) -> None:
        """A record that keeps its `lines_before` shows a loss that looks like a tear."""
        self.path = path
        self._storage = storage
        self._shape = shape
        self._key_field = key_field
        self._guard = threading.RLock()
        self._lines_before = lines_before
        self._stamp: Stamp | None = None
        self._lost = 0
        self._size = 0  # Of the whole lines that have been read.
        self._records: dict[str, R] = {}

    def add_once(self, *records: R) -> None:
        """Commit point: each one's line. One whose key is there already is only made to last."""
        fs, path = self._storage.fs, self.path
        with self._guard, before_commit(path):
            self._catch_up()
            new = [it for it in records if getattr(it, self._key_field) not in self._records]
            lines = b"".join(compact(it) + b"\n" for it in new)
            if (stamp := fs.stamp(path)) is None:
                self._storage.save(path, lines)
                return
            if new:  # A line that a crash tore is ended first.
                append_to_file(fs, path, _END_OF_TORN * (stamp.size > self._size) + lines)
            else:
                fs.sync_file(path)
            if len(new) < len(records):
                fs.sync_folder(path.parent)

    def all(self) -> list[R]:
        """Return all the records. This may raise OSError."""
        with self._guard:
            self._catch_up()
            return list(self._records.values())

    def count(self) -> tuple[int, int]:
        """Return the numbers of records and of lost lines. This may raise OSError."""
        with self._guard:
            self._catch_up()
            return len(self._records), self._lost

    def _catch_up(self) -> None:
        stamp, known = self._storage.fs.stamp(self.path), self._stamp
        has_grown = stamp and known and stamp.inode == known.inode and stamp.size > known.size
        if stamp != known and not has_grown:
            self._size, self._lost, self._records = 0, 0, {}
        self._stamp = stamp
        if stamp is None:
            return
        with self._storage.fs.open(self.path) as file:
            file.seek(self._size)
            for line in file:
                is_first, is_ended = not self._size, line.endswith(b"\n")
                self._size += len(line) * is_ended
                if self._take(line) or not line.strip():
                    continue
                if is_first:  # That line is written with the file, whole or not at all.
                    self._lost = 1
                elif is_ended:
                    is_followed = self._size != stamp.size or line.endswith(_END_OF_TORN)
                    self._lost += not (is_followed and is_cut_off(line.rstrip(b"\0 \r\n")))

    def _take(self, line: bytes) -> bool:
        try:
            record = parse_record(self._shape, line)
        except Invalid:
            return False
        self._lost = max(self._lost, self._lines_before(record) - len(self._records))
        self._records.setdefault(getattr(record, self._key_field), record)
        return True
