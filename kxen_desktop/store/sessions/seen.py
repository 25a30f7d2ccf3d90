"""This module notes the files a model has read, so that it overwrites none unseen."""

import re
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress

from pydantic import Field

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import OwnRecord
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.sessions.store import Sessions

_MOST_FILES = 500
_RANGE = re.compile(r"(\d+)-(\d+)")


class _Digests(OwnRecord):
    digests: dict[str, str] = Field(default_factory=dict)


class FilesRead:
    """This memory says what each file held when one model last saw it, and which lines it saw.

    An entry is a digest, and then `all` or ranges of lines such as `1-20`.
    """

    def __init__(self, digests: Mapping[str, str] | None = None) -> None:
        self.digests = dict(digests or {})
        self._guard = threading.Lock()  # Parts of one file may be read side by side.

    def digest(self, name: str) -> str | None:
        return self._entry(name).partition(" ")[0] or None

    def has_seen_all(self, name: str) -> bool:
        return self._entry(name).endswith(" all")

    def note(self, name: str, digest: str | None, *, seen_all: bool = False) -> None:
        """Note a file's new content. With no digest, the file is gone."""
        with self._guard:
            if seen_all or digest != self.digest(name):
                self._put(name, f"{digest}{' all' * seen_all}" if digest else "")

    def note_lines(self, name: str, digest: str, shown: Iterable[int], of: int) -> None:
        with self._guard:
            self._add_lines(name, digest, shown, of)

    def _add_lines(self, name: str, digest: str, shown: Iterable[int], of: int) -> None:
        known, *ranges = self._entry(name).split(" ")
        if known == digest and ranges == ["all"]:
            return
        lines = set(shown)
        for first, last in _RANGE.findall(" ".join(ranges)) if known == digest else ():
            lines.update(range(int(first), min(int(last), of) + 1))
        firsts = sorted(it for it in lines if it - 1 not in lines)
        lasts = sorted(it for it in lines if it + 1 not in lines)
        ranges = [f"{first}-{last}" for first, last in zip(firsts, lasts, strict=True)]
        self._put(name, " ".join([digest, *(["all"] if len(lines) == of else ranges)]))

    def _entry(self, name: str) -> str:
        return self.digests.get(name, "")

    def _put(self, name: str, entry: str) -> None:
        self.digests[name] = entry


class FilesReadInSession(FilesRead):
    """This memory of a session's own model outlasts the turn, in `files-read.json`."""

    def __init__(self, storage: Storage, sessions: Sessions, session_id: str) -> None:
        super().__init__()
        self._storage, self._sessions, self._session_id = storage, sessions, session_id
        self._path = sessions.paths(session_id).desktop / "files-read.json"

    def _entry(self, name: str) -> str:
        return self._load().get(name, "")

    def _put(self, name: str, entry: str) -> None:
        with (
            suppress(KxenError),
            self._sessions.alive(self._session_id),
        ):  # The call has its result.
            if (before := self._load()).get(name, "") != entry:
                others = [it for it in before.items() if it[0] != name][-_MOST_FILES:]
                digests = dict(others) | ({name: entry} if entry else {})
                self._storage.save(self._path, pretty(_Digests(digests=digests)))

    def _load(self) -> dict[str, str]:
        stored = self._storage.hint(self._path, _Digests)
        return stored.digests if stored else {}
