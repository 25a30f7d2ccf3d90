"""One line for each of our calls: `desktop/calls/<year>-<month>.jsonl`.

It adds what kxen's ledger has no room for. The totals never depend on it.
"""

from contextlib import suppress
from datetime import UTC, datetime

from kxen_desktop.disk.durable import sweep_temp_files
from kxen_desktop.store.base.record_log import RecordLog
from kxen_desktop.store.base.records import OwnRecord, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.usage.records import Attempt, AttemptDetail

_LATEST_SECOND = 2**35


class Call(OwnRecord):
    operation_id: str
    day: str  # Local, as in the trend.
    scope: str
    input: UInt
    output: UInt
    reported: bool
    detail: AttemptDetail


class CallLog:
    def __init__(self, storage: Storage) -> None:
        self.folder = storage.layout.desktop / "calls"
        self._storage = storage
        self._months: dict[str, RecordLog[Call]] = {}

    def add_once(self, attempt: Attempt, day: str) -> None:
        if attempt.desktop is None:
            return
        began = datetime.fromtimestamp(min(attempt.created_at / 1000, _LATEST_SECOND), UTC)
        self._month(f"{began:%Y-%m}.jsonl").add_once(
            Call(
                operation_id=attempt.operation_id,
                day=day,
                scope=attempt.session_id,
                input=attempt.seen[0],
                output=attempt.seen[1],
                reported=not attempt.is_unknown,
                detail=attempt.desktop,
            )
        )

    def all(self) -> list[Call]:
        calls: list[Call] = []
        for name in self._storage.fs.names(self.folder):
            if name.endswith(".jsonl") and len(name) == len("2000-01.jsonl"):
                with suppress(OSError):
                    calls += self._month(name).all()
        return calls

    def recover(self) -> None:
        sweep_temp_files(self._storage.fs, self.folder)

    def _month(self, name: str) -> RecordLog[Call]:
        log = RecordLog(self._storage, self.folder / name, Call, "operation_id")
        return self._months.setdefault(name, log)
