"""This module keeps a growing file of one record per line, and passes bad lines by."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from kxen_desktop.disk.durable import append_to_file, before_commit
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import parse_record
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.base.records import Record
from kxen_desktop.store.base.storage import Storage

R = TypeVar("R", bound=Record)


class RecordLog(Generic[R]):
    def __init__(self, storage: Storage, path: Path, shape: type[R], key_field: str) -> None:
        self.path = path
        self._storage = storage
        self._shape = shape
        self._key_field = key_field
        self._guard = threading.RLock()
        self._inode = 0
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
                append_to_file(fs, path, b"\n" * (stamp.size > self._size) + lines)
            else:
                fs.sync_file(path)
            if len(new) < len(records):
                fs.sync_folder(path.parent)

    def all(self) -> list[R]:
        """Return all the records. This may raise OSError."""
        with self._guard:
            self._catch_up()
            return list(self._records.values())

    def _catch_up(self) -> None:
        stamp = self._storage.fs.stamp(self.path)
        if stamp is None or stamp.inode != self._inode or stamp.size < self._size:
            self._inode, self._size, self._records = stamp.inode if stamp else 0, 0, {}
        if stamp is None:
            return
        with self._storage.fs.open(self.path) as file:
            file.seek(self._size)
            for line in file:
                self._size += len(line) * line.endswith(b"\n")
                with suppress(Invalid):
                    record = parse_record(self._shape, line)
                    self._records.setdefault(getattr(record, self._key_field), record)
