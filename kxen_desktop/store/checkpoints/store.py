"""This module keeps each workspace's checkpoints, by the messages that they belong to."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import tr
from kxen_desktop.store.base.private import PrivateState
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.checkpoints.command_watch import CommandWatch
from kxen_desktop.store.checkpoints.files import apply_changes
from kxen_desktop.store.checkpoints.git import GitFailed
from kxen_desktop.store.checkpoints.shadow import Shadow
from kxen_desktop.store.checkpoints.states import changes_between
from kxen_desktop.store.sessions.errors import SessionBusy
from kxen_desktop.store.sessions.records import Message, SessionMeta
from kxen_desktop.store.sessions.store import Sessions

_log = logging.getLogger(__name__)


class Checkpoints:
    def __init__(self, storage: Storage, private: PrivateState, sessions: Sessions) -> None:
        self._storage = storage
        self._private = private
        self._sessions = sessions
        self._shadows: dict[str, Shadow] = {}
        self._watches: dict[str, CommandWatch] = {}
        self._changed = threading.Condition()
        self._turns: Counter[str] = Counter()
        self._exclusive: set[str] = set()

    def of(self, directory: str) -> Shadow:
        with self._changed:
            if directory not in self._shadows:
                self._shadows[directory] = Shadow(self._storage, self._private, directory)
            return self._shadows[directory]

    def watch(self, directory: str) -> CommandWatch:
        with self._changed:
            if directory not in self._watches:
                self._watches[directory] = CommandWatch(self.of(directory))
            return self._watches[directory]

    def before(self, session: SessionMeta, prompt: Message, labels: dict[str, str]) -> str | None:
        """Return the label of the checkpoint before a prompt's turn.

        A copied prompt has its original's.
        """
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
        is_found = original.id in labels and original.created_at == prompt.created_at
        return original.id if is_found else None

    def keep_before_change(self, directory: str, name: str) -> None:
        """A file tool calls this first, so that a rewind also restores a file that is ignored."""
        try:
            self.of(directory).keep_before_change(name)
        except GitFailed as error:  # The turn has said so already, when its checkpoint failed.
            _log.warning("A file could not be added to its checkpoint", exc_info=error)

    def hold(self, directory: str, name: str, state_id: str) -> None:
        self.of(directory).hold(name, state_id)

    def present(self, directory: str, also: Collection[str] = ()) -> str:
        return self.of(directory).snapshot(also=also).id

    def changed_since(self, directory: str, state_id: str) -> list[str]:
        also = self.of(directory).states.load(state_id).asked_for
        present = self.present(directory, also)
        return [] if present == state_id else self.changed_paths(directory, state_id, present)

    def changed_paths(self, directory: str, old: str, new: str) -> list[str]:
        load = self.of(directory).states.load
        return [change.path for change in changes_between(load(old), load(new))]

    def apply(self, directory: str, old: str, new: str, wanted: Callable[[str], bool]) -> list[str]:
        return apply_changes(self._storage.fs, self.of(directory), old, new, wanted)

    @contextmanager
    def turn_in(self, directory: str) -> Iterator[None]:
        """Mark a turn as working in a workspace.

        Any number of turns may share a workspace, but none with a rewind.
        """
        with self._changed:
            self._changed.wait_for(lambda: directory not in self._exclusive)
            self._turns[directory] += 1
        try:
            yield
        finally:
            try:
                self.watch(directory).settle()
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
