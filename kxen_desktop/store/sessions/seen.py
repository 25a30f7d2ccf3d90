"""The files that a model has read, so that it overwrites none that it has not seen."""

from collections.abc import Mapping
from contextlib import suppress

from pydantic import Field

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import OwnRecord
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.sessions.store import Sessions

_MOST_FILES = 500


class _Digests(OwnRecord):
    digests: dict[str, str] = Field(default_factory=dict)


class FilesRead:
    """What each file held when one model last read or wrote it."""

    def __init__(self, digests: Mapping[str, str] | None = None) -> None:
        self.digests = dict(digests or {})

    def digest(self, name: str) -> str | None:
        return self.digests.get(name) or None

    def note(self, name: str, digest: str | None) -> None:
        self.digests[name] = digest or ""


class FilesReadInSession(FilesRead):
    """That of a session's own model outlasts the turn, in `files-read.json`."""

    def __init__(self, storage: Storage, sessions: Sessions, session_id: str) -> None:
        self._storage, self._sessions, self._session_id = storage, sessions, session_id
        self._path = sessions.paths(session_id).desktop / "files-read.json"

    def digest(self, name: str) -> str | None:
        return self._load().get(name)

    def note(self, name: str, digest: str | None) -> None:
        with (
            suppress(KxenError),
            self._sessions.alive(self._session_id),
        ):  # The call has its result.
            if (before := self._load()).get(name) != digest:
                others = [it for it in before.items() if it[0] != name][-_MOST_FILES:]
                digests = dict(others) | ({name: digest} if digest else {})
                self._storage.save(self._path, pretty(_Digests(digests=digests)))

    def _load(self) -> dict[str, str]:
        stored = self._storage.hint(self._path, _Digests)
        return stored.digests if stored else {}
