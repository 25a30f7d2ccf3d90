"""This module keeps what deleted sessions spent in `desktop/deleted-usage.json`.

kxen moves a session's entry out of the ledger and into its bundle. This copy keeps the numbers in
sight, holds none of the session's text, and counts only while the ledger has no entry of its own.
"""

from typing import Any

from pydantic import Field

from kxen_desktop.language import tr
from kxen_desktop.store.base.document import JsonDocument
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import validate_record
from kxen_desktop.store.base.records import OwnRecord, Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.deletion.share import BundleManifest, SessionShare
from kxen_desktop.store.usage.ledger import Ledger
from kxen_desktop.store.usage.records import LedgerEntry, Totals, totals_of
from kxen_desktop.store.usage.store import UsageStore


class DeletedTotals(Record):
    input: UInt
    output: UInt
    unmetered_calls: UInt


class DeletedUsage(OwnRecord):
    sessions: dict[str, DeletedTotals] = Field(default_factory=dict)


class DeletedSpending(JsonDocument[DeletedUsage], SessionShare):
    cost_of_setting_aside = Ledger.cost_of_setting_aside

    def __init__(self, storage: Storage, usage: UsageStore) -> None:
        path = storage.layout.desktop / "deleted-usage.json"
        super().__init__(storage, path, DeletedUsage, DeletedUsage.model_construct())
        self._usage = usage
        self._ledger = usage.ledger

    def by_session(self) -> dict[str, LedgerEntry]:
        live = self._ledger.read()
        copies = self.read_or_empty().sessions
        return {key: LedgerEntry(**dict(spent)) for key, spent in copies.items() if key not in live}

    def totals(self) -> Totals:
        return totals_of(self.by_session())

    def settle(self, session_id: str) -> None:
        self._usage.settle_held()
        for attempt in self._usage.attempts():
            if attempt.session_id == session_id:
                self._usage.settle(attempt)
        if any(attempt.session_id == session_id for attempt in self._usage.attempts()):
            raise Invalid(
                tr("The session is kept, because one of its calls could not be counted yet.")
            )

    def capture(self, session_id: str) -> dict[str, Any]:
        self.read()  # If the copy cannot be kept, the deletion is refused now.
        return {"usage": self._ledger.read().get(session_id), "last_input": None}

    def check_restore(self, manifest: BundleManifest) -> None:
        if _entry_in(manifest):
            self._ledger.read()

    def restore(self, manifest: BundleManifest) -> None:
        entry, present = _entry_in(manifest), self._ledger.read().get(manifest.session_id)
        # A bundle that was made from a backup is older than the session's deletion.
        spent = self.read_or_empty().sessions.get(manifest.session_id)
        if spent and (entry is None or _size(entry) < _size(spent)):
            entry = (entry or LedgerEntry(input=0, output=0)).model_copy(update=dict(spent))
        if entry and (present is None or _size(present) < _size(entry)):
            self._ledger.update(lambda entries: {**entries, manifest.session_id: entry})

    def remove(self, session_id: str) -> None:
        entry = self._ledger.read().get(session_id)
        if entry is None:
            return
        spent = DeletedTotals(
            input=entry.input, output=entry.output, unmetered_calls=entry.unmetered_calls
        )
        self.update(
            lambda it: it.model_copy(update={"sessions": {**it.sessions, session_id: spent}})
        )
        self._ledger.update(lambda entries: {k: v for k, v in entries.items() if k != session_id})


def _entry_in(manifest: BundleManifest) -> LedgerEntry | None:
    entry = manifest.share("usage")
    return None if entry is None else validate_record(LedgerEntry, entry)


def _size(entry: LedgerEntry | DeletedTotals) -> tuple[int, int]:
    return entry.input + entry.output, entry.unmetered_calls
