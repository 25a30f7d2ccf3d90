"""This module records what happened while the user was elsewhere.

It keeps that in `notifications.json`, newest first.
"""

from contextlib import suppress
from typing import Any

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import marked
from kxen_desktop.store.base.controls import without_controls
from kxen_desktop.store.base.document import JsonDocument
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.json_read import validate_record
from kxen_desktop.store.base.records import OmitNone, Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.deletion.share import BundleManifest, SessionShare

_KEPT = 50
_SHARE = "desktop_notifications"  # kxen ignores this field of a manifest.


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
        new = Notification(
            at=now_ms(), text=well_formed(without_controls(text)), session_id=session_id
        )
        with suppress(KxenError):
            self.update(lambda earlier: [new, *earlier][:_KEPT])

    def clear(self) -> None:
        self.update(lambda _: [])

    def capture(self, session_id: str) -> dict[str, Any]:
        own = [it.model_dump() for it in self.read_or_empty() if it.session_id == session_id]
        return {_SHARE: own} if own else {}

    def restore(self, manifest: BundleManifest) -> None:
        def with_own(present: list[Notification]) -> list[Notification]:
            merged = [*present, *(it for it in own if it not in present)]
            return sorted(merged, key=lambda it: -it.at)[:_KEPT]

        with suppress(Damaged, Invalid):  # They are no reason to hold up a session.
            if isinstance(stored := manifest.share(_SHARE), list):
                own = [validate_record(Notification, it) for it in stored]
                self.update(with_own)

    def remove(self, session_id: str) -> None:
        with suppress(Damaged):  # A finding of its own, and no reason to hold up a deletion.
            self.update(lambda all_: [it for it in all_ if it.session_id != session_id])
