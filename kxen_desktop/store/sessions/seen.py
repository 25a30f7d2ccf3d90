"""The files that a model has read, so that it overwrites none that it has not seen."""

from collections.abc import Mapping
from contextlib import suppress

from pydantic import Field

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.json_write import pretty
from kxen_desktop.store.place import Place
from kxen_desktop.store.records import OwnRecord
from kxen_desktop.store.sessions.store import Sessions

_MOST_FILES = 500


class FilesRead(OwnRecord):
    digests: dict[str, str] = Field(default_factory=dict)


class Seen:
    """What each file held when one model last read or wrote it."""

    def __init__(self, digests: Mapping[str, str] | None = None) -> None:
        self.digests = dict(digests or {})

    def digest(self, name: str) -> str | None:
        return self.digests.get(name) or None

    def note(self, name: str, digest: str | None) -> None:
        self.digests[name] = digest or ""


class SeenInSession(Seen):
    """That of a session's own model outlasts the turn, in `files-read.json`."""

    def __init__(self, place: Place, sessions: Sessions, session_id: str) -> None:
        self._place, self._sessions, self._session_id = place, sessions, session_id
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
                self._place.save(self._path, pretty(FilesRead(digests=digests)))

    def _load(self) -> dict[str, str]:
        stored = self._place.hint(self._path, FilesRead)
        return stored.digests if stored else {}
