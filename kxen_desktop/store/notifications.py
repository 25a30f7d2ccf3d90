"""What happened while the user was elsewhere: `notifications.json`, newest first."""

from contextlib import suppress

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import marked
from kxen_desktop.store.base.document import JsonDocument
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.records import OmitNone, Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.deletion.share import SessionShare

_KEPT = 50


class Notification(Record):
    at: UInt
    text: str
    session_id: OmitNone[str] = None


class Notifications(JsonDocument[list[Notification]], SessionShare):
    cost_of_setting_aside = marked("The list of notifications starts empty.")

    def __init__(self, storage: Storage) -> None:
        super().__init__(storage, storage.layout / "notifications.json", list[Notification], [])

    def add(self, text: str, session_id: str | None = None) -> None:
        """Never fails the work that it tells of."""
        new = Notification(at=now_ms(), text=well_formed(text), session_id=session_id)
        with suppress(KxenError):
            self.update(lambda earlier: [new, *earlier][:_KEPT])

    def clear(self) -> None:
        self.update(lambda _: [])

    def remove(self, session_id: str) -> None:
        with suppress(Damaged):  # A finding of its own, and no reason to hold up a deletion.
            self.update(lambda all_: [it for it in all_ if it.session_id != session_id])
