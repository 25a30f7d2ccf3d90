"""This module holds all the streams of one kind. One that is damaged hides no other."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Generic

from kxen_desktop.disk.durable import make_folders, move
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.ids import is_id
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.bots.stream import S, Stream, StreamKind

BUILDERS = "builder-sessions"


class Streams(Generic[S]):
    def __init__(self, storage: Storage, kind: StreamKind[S], *folders: Path) -> None:
        """New ones go into the first folder."""
        self._storage, self._kind, self._folders = storage, kind, folders
        self._guard = threading.Lock()
        self._streams: dict[str, Stream[S]] = {}

    def __getitem__(self, its_id: str) -> Stream[S]:
        if not is_id(its_id) or its_id == BUILDERS:
            raise Invalid(tr("There is no {id}.", id=its_id))
        with self._guard:
            if its_id not in self._streams:
                folders = [it / its_id for it in self._folders]
                folder = next((it for it in folders[1:] if self._storage.fs.stamp(it)), folders[0])
                self._streams[its_id] = Stream(self._storage, self._kind, folder, its_id)
            return self._streams[its_id]

    def kept_apart(self, its_id: str) -> Stream[S]:
        """Return that stream as it is in the last folder, to which it is moved if it exists."""
        stream, folder = self[its_id], self._folders[-1] / its_id
        with self._guard:
            if stream.folder != folder:
                try:
                    if self._storage.fs.stamp(stream.folder):
                        make_folders(self._storage.fs, folder.parent)
                        move(self._storage.fs, stream.folder, folder)
                finally:  # The next look-up finds it wherever it is.
                    del self._streams[its_id]
                self._streams[its_id] = Stream(self._storage, self._kind, folder, its_id)
            return self._streams[its_id]

    def __iter__(self) -> Iterator[Stream[S]]:
        for folder in self._folders:
            for name in self._storage.fs.names(folder):
                if name in self._streams or self._is_stream(folder / name):
                    yield self[name]

    def get(self, its_id: str) -> S:
        if not (state := self[its_id].read()).status:
            raise Invalid(tr("There is no {id}.", id=its_id))
        return state

    def find(self, its_id: str) -> S | None:
        """Return a stream's state, or None if the stream is missing or cannot be read."""
        with suppress(Invalid, Damaged):
            return self.get(its_id)
        return None

    def all(self) -> list[S]:
        """Return the states of the streams that can be read, oldest first."""
        states = (state for it in self if (state := self.find(it.id)))
        return sorted(states, key=lambda it: it.created_at_ms)

    def _is_stream(self, path: Path) -> bool:
        stamp = self._storage.fs.stamp(path) if is_id(path.name) and path.name != BUILDERS else None
        return stamp is not None and stamp.is_folder
