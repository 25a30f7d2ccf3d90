"""The knowledge stores, put together."""

import hashlib
from pathlib import Path

from kxen_desktop.store.findings import Finding, Store
from kxen_desktop.store.knowledge.consolidation import Consolidation
from kxen_desktop.store.knowledge.editing import Editor
from kxen_desktop.store.knowledge.library import Library
from kxen_desktop.store.knowledge.moves import Moves
from kxen_desktop.store.knowledge.sent import SentKnowledge
from kxen_desktop.store.knowledge.vectors import VectorCache
from kxen_desktop.store.place import Place
from kxen_desktop.store.private import PrivateState
from kxen_desktop.store.sessions.store import Sessions
from kxen_desktop.store.settings.trust import Trust
from kxen_desktop.store.usage.store import Usage

_CACHE = "embedding-cache.json"


class Knowledge(Store):
    def __init__(
        self, place: Place, private: PrivateState, trust: Trust, sessions: Sessions, usage: Usage
    ) -> None:
        self.library = Library(place, private, trust)
        self.editor = Editor(place, self.library)
        self.moves = Moves(place, self.library)
        self.consolidation = Consolidation(place, sessions, usage, self.editor)
        self.sent = SentKnowledge(place, sessions)
        self.vectors = VectorCache(place, place.layout / _CACHE)
        self._place = place
        self._of_files: dict[Path, VectorCache] = {}

    def vectors_of_files(self, directory: str) -> VectorCache:
        name = hashlib.sha256(directory.encode()).hexdigest()
        path = self._place.layout / "composer-suggestions" / name / _CACHE
        return self._of_files.setdefault(path, VectorCache(self._place, path))

    def recover(self) -> None:
        for store in (self.vectors, self.consolidation, self.moves):
            store.recover()

    def findings(self) -> list[Finding]:
        stores = (self.moves, self.consolidation, self.vectors, *self._of_files.copy().values())
        return [found for store in stores for found in store.findings()]
