"""This module keeps one small file of the same kind for each session."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar

from kxen_desktop.store.base.document import RecordFile
from kxen_desktop.store.base.findings import Finding, Store
from kxen_desktop.store.base.records import Record
from kxen_desktop.store.base.storage import Storage

if TYPE_CHECKING:
    from kxen_desktop.store.sessions.store import Sessions

R = TypeVar("R", bound=Record)


class SessionFiles(Store, Generic[R]):
    file_name = ""
    cost_of_setting_aside = ""

    def __init__(self, storage: Storage, sessions: "Sessions", empty: R) -> None:
        self._storage, self._sessions, self._empty = storage, sessions, empty
        self._guard = threading.Lock()
        self._files: dict[str, RecordFile[R]] = {}

    def file(self, session_id: str) -> RecordFile[R]:
        with self._guard:
            if session_id not in self._files:
                path = self._sessions.paths(session_id).desktop / self.file_name
                made = RecordFile(self._storage, path, type(self._empty), self._empty)
                made.cost_of_setting_aside = self.cost_of_setting_aside
                self._files[session_id] = made
            return self._files[session_id]

    def change(self, session_id: str, change: Callable[[R], R]) -> None:
        with self._sessions.alive(session_id):
            self.file(session_id).update(change)

    def findings(self) -> list[Finding]:
        return [found for it in self._files.copy().values() for found in it.findings()]
