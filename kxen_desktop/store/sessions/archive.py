"""This module keeps which sessions are archived, in `desktop/archive.json`.

Archiving changes only where a session is listed, so its own files stay as they are.
"""

from collections.abc import Iterable

from pydantic import Field

from kxen_desktop.language import marked
from kxen_desktop.store.base.document import RecordFile
from kxen_desktop.store.base.records import OwnRecord
from kxen_desktop.store.base.storage import Storage


class ArchivedSessions(OwnRecord):
    sessions: list[str] = Field(default_factory=list)


class SessionArchive(RecordFile[ArchivedSessions]):
    cost_of_setting_aside = marked("Archived sessions are listed with the others again.")

    def __init__(self, storage: Storage) -> None:
        path = storage.layout.desktop / "archive.json"
        super().__init__(storage, path, ArchivedSessions, ArchivedSessions())

    def ids(self) -> frozenset[str]:
        return frozenset(self.read_or_empty().sessions)

    def file_away(self, ids: Iterable[str], is_archived: bool) -> None:
        def change(before: ArchivedSessions) -> ArchivedSessions:
            known = set(before.sessions)
            after = known.union(ids) if is_archived else known.difference(ids)
            return before.model_copy(update={"sessions": sorted(after)})

        self.update(change)
