"""Each workspace's checkpoints, by the messages that they belong to."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import tr
from kxen_desktop.store.base.private import PrivateState
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.checkpoints.files import apply_changes
from kxen_desktop.store.checkpoints.shadow import Shadow
from kxen_desktop.store.sessions.errors import SessionBusy
from kxen_desktop.store.sessions.records import Message, SessionMeta
from kxen_desktop.store.sessions.store import Sessions


class Checkpoints:
    def __init__(self, storage: Storage, private: PrivateState, sessions: Sessions) -> None:
        self._storage = storage
        self._private = private
        self._sessions = sessions
        self._shadows: dict[str, Shadow] = {}
        self._changed = threading.Condition()
        self._turns: Counter[str] = Counter()
        self._exclusive: set[str] = set()

    def of(self, directory: str) -> Shadow:
        with self._changed:
            if directory not in self._shadows:
                self._shadows[directory] = Shadow(self._storage, self._private, directory)
            return self._shadows[directory]

    def before(self, session: SessionMeta, prompt: Message, labels: dict[str, str]) -> str | None:
        """The commit from before a prompt's turn. A branch's copy has its original's."""
        row = self._sessions.sound_index(session.id).rows[prompt.id]
        original, visited = prompt, {session.id}
        with suppress(KxenError, StopIteration):
            while (
                original.id not in labels
                and (parent_id := session.parent_id)
                and parent_id not in visited
            ):
                visited.add(parent_id)
                session, original = (
                    self._sessions.meta(parent_id),
                    next(self._sessions.backwards(parent_id, row + 1)),
                )
        return labels.get(original.id) if original.created_at == prompt.created_at else None

    def hold(self, directory: str, name: str, tree: str) -> None:
        self.of(directory).hold(name, tree)

    def present(self, directory: str) -> str:
        return self.of(directory).snapshot().tree

    def changed_paths(self, directory: str, old: str, new: str) -> list[str]:
        return [change.path for change in self.of(directory).git.changes(old, new)]

    def apply(self, directory: str, old: str, new: str, wanted: Callable[[str], bool]) -> list[str]:
        return apply_changes(self._storage.fs, self._private, self.of(directory), old, new, wanted)

    @contextmanager
    def turn_in(self, directory: str) -> Iterator[None]:
        """Any number of turns may share a workspace, but none with a rewind."""
        with self._changed:
            self._changed.wait_for(lambda: directory not in self._exclusive)
            self._turns[directory] += 1
        try:
            yield
        finally:
            with self._changed:
                self._turns[directory] -= 1

    @contextmanager
    def alone_in(self, directory: str) -> Iterator[None]:
        with self._changed:
            if self._turns[directory] or directory in self._exclusive:
                raise SessionBusy(tr("A session is at work in this workspace. Stop it, or wait."))
            self._exclusive.add(directory)
        try:
            yield
        finally:
            with self._changed:
                self._exclusive.discard(directory)
                self._changed.notify_all()
