"""This module puts the knowledge stores together."""

import hashlib
from pathlib import Path

from kxen_desktop.store.base.findings import Finding, Store
from kxen_desktop.store.base.private import PrivateState
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.knowledge.consolidation import Consolidation
from kxen_desktop.store.knowledge.editing import Editor
from kxen_desktop.store.knowledge.library import Library
from kxen_desktop.store.knowledge.moves import Moves
from kxen_desktop.store.knowledge.sent import SentKnowledge
from kxen_desktop.store.knowledge.vectors import VectorCache
from kxen_desktop.store.sessions.store import Sessions
from kxen_desktop.store.settings.trust import Trust
from kxen_desktop.store.usage.store import UsageStore

_CACHE = "embedding-cache.json"


class Knowledge(Store):
    def __init__(
        self,
        storage: Storage,
        private: PrivateState,
        trust: Trust,
        sessions: Sessions,
        usage: UsageStore,
    ) -> None:
        self.library = Library(storage, private, trust)
        self.editor = Editor(storage, self.library)
        self.moves = Moves(storage, self.library)
        self.consolidation = Consolidation(storage, sessions, usage, self.editor)
        self.sent = SentKnowledge(storage, sessions)
        self.vectors = VectorCache(storage, storage.layout / _CACHE)
        self._storage = storage
        self._of_files: dict[Path, VectorCache] = {}

    def vectors_of_files(self, directory: str) -> VectorCache:
        name = hashlib.sha256(directory.encode()).hexdigest()
        path = self._storage.layout / "composer-suggestions" / name / _CACHE
        return self._of_files.setdefault(path, VectorCache(self._storage, path))

    def recover(self) -> None:
        for store in (self.vectors, self.consolidation, self.moves):
            store.recover()

    def findings(self) -> list[Finding]:
        stores = (self.moves, self.consolidation, self.vectors, *self._of_files.copy().values())
        return [found for store in stores for found in store.findings()]
