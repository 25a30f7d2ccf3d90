"""This module keeps the sessions that editors have, each in a data root of its own.

A root has one writer. With a root for each session, any number of editors work beside the window,
and every store keeps its usual rules, start-up recovery included.
"""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kxen_desktop.disk.durable import before_commit, make_private_folder
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.trees import erase_folder
from kxen_desktop.store.agent.root import USER_SETTINGS
from kxen_desktop.store.base.feed import Feed
from kxen_desktop.store.base.ids import is_id, new_id, now_ms
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.errors import NoSuchSession
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.sessions.store import Sessions

_READ = (
    *USER_SETTINGS,
    "cache/prices.json",
    "desktop/approval-rules.json",
    "desktop/options.json",
)
_SHARED = ("mcp-oauth.json", "embedding-cache.json")
_TREND = "usage-trend.json"  # It has a lock of its own, under which it is also recovered.
_UNUSED_KEPT_MS = 7 * 86_400_000

_log = logging.getLogger(__name__)


class EditorSessions:
    """The sessions are in `editors/<id>/` of the user's root, which is never claimed here."""

    def __init__(self, user: DataRoot) -> None:
        self._user, self._fs = user, user.fs
        self._folder = user.layout / "editors"

    def folder_of(self, session_id: str) -> Path:
        if not is_id(session_id):
            raise NoSuchSession(session_id)
        return self._folder / session_id

    def create(self, workspace: Path) -> tuple[DataRoot, str]:
        """Return a claimed root, and the id of the new session in it."""
        self._user.workspaces.canonical(workspace)  # A wrong folder must leave nothing behind.
        make_private_folder(self._fs, self._folder)
        root = self._claim(session_id := new_id("ses"))
        try:
            root.sessions.create(root.workspaces.open(workspace), session_id=session_id)
        except BaseException:
            root.close()
            raise
        return root, session_id

    def open(self, session_id: str) -> DataRoot:
        """Return the session's root, claimed and recovered. Raises RootInUse if it is open."""
        self._check_exists(session_id)
        return self._claim(session_id)

    def used(self) -> list[SessionMeta]:
        """Return the sessions that have a message, newest first."""
        return sorted(
            (it for it in self._readable() if not self._is_empty(it)),
            key=lambda it: (-it.updated_at, it.id),
        )

    def delete(self, session_id: str) -> None:
        """Move a session to the system trash, once what it spent is counted."""
        self.open(session_id).close()
        with before_commit(folder := self.folder_of(session_id)):
            self._fs.trash(folder)

    def tidy_up(self) -> None:
        """Count the calls of processes that were killed, and drop old sessions with no message.

        An editor makes a session whenever its panel opens. A session that is open is passed by.
        """
        for meta in self._readable():
            folder = self.folder_of(meta.id)
            with suppress(KxenError, OSError):
                if self._fs.names(folder / "usage-attempts"):
                    self.open(meta.id).close()
                elif meta.updated_at < now_ms() - _UNUSED_KEPT_MS and self._is_empty(meta):
                    self.open(meta.id).close()
                    erase_folder(self._fs, folder)

    def _claim(self, session_id: str) -> DataRoot:
        root = DataRoot(self._layout(session_id), self._fs)
        root.claim()
        try:
            root.recover()
            # A copy, since a turn adds what it learns of a model, and the user's is only read.
            if self._fs.stamp((listed := self._user.settings.listed_models).path):
                with suppress(KxenError):
                    root.settings.listed_models.update(lambda _: listed.read())
        except BaseException:
            root.close()
            raise
        return root

    def _layout(self, session_id: str) -> Layout:
        user = self._user.layout
        moved = {name: user / name for name in (*_READ, *_SHARED, _TREND)}
        return Layout(
            self.folder_of(session_id),
            # All of the user's own state is private here too, wherever a variable has moved it.
            moved=moved
            | {f"user/{name}": it for name, it in user.moved.items()}
            | {"user": user.root},
            personal=user.personal,
            only_read=frozenset(moved[name] for name in _READ),
            shared=frozenset(moved[name] for name in _SHARED),
        )

    def _check_exists(self, session_id: str) -> None:
        if not self._fs.stamp(self._sessions(session_id).paths(session_id).log):
            self._sessions(session_id).meta(session_id)

    def _readable(self) -> Iterator[SessionMeta]:
        for session_id in filter(is_id, self._fs.names(self._folder)):
            try:
                yield self._sessions(session_id).meta(session_id)
            except (KxenError, OSError) as error:
                _log.warning("The editor's session %s is not listed", session_id, exc_info=error)

    def _is_empty(self, meta: SessionMeta) -> bool:
        log = self._fs.stamp(self._sessions(meta.id).paths(meta.id).log)
        return not meta.message_revision and log is not None and not log.size

    def _sessions(self, session_id: str) -> Sessions:
        layout = Layout(self.folder_of(session_id))
        return Sessions(replace(self._user.storage, layout=layout, feed=Feed()))
