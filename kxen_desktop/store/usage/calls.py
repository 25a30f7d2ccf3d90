"""This module logs each of our calls as a line of `desktop/calls/<year>-<month>.jsonl`.

It adds what kxen's ledger has no room for. No count depends on it.
"""

from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime

from kxen_desktop.disk.durable import sweep_temp_files
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import parse_record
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

    def add_once(self, *counted: tuple[Attempt, str]) -> None:
        """Each attempt comes with its day."""
        by_month = defaultdict[str, list[Call]](list)
        for attempt, day in counted:
            if attempt.desktop is None:
                continue
            began = datetime.fromtimestamp(min(attempt.created_at / 1000, _LATEST_SECOND), UTC)
            call = Call(
                operation_id=attempt.operation_id,
                day=day,
                scope=attempt.session_id,
                input=attempt.seen[0],
                output=attempt.seen[1],
                reported=not attempt.is_unknown,
                detail=attempt.desktop,
            )
            by_month[f"{began:%Y-%m}.jsonl"].append(call)
        for name, calls in by_month.items():
            self._month(name).add_once(*calls)

    def all(self) -> list[Call]:
        calls: list[Call] = []
        for name in self._names():
            with suppress(OSError):
                calls += self._month(name).all()
        return calls

    def scopes_cut_short(self) -> set[str]:
        """Earlier releases put no UNKNOWN into the ledger for a count that was cut short."""
        scopes = set()
        for name in self._names():
            with suppress(OSError), self._storage.fs.open(self.folder / name) as file:
                for line in (it for it in file if b'"is_partial":true' in it):
                    with suppress(Invalid):
                        scopes.add(parse_record(Call, line).scope)
        return scopes

    def recover(self) -> None:
        sweep_temp_files(self._storage.fs, self.folder)

    def _names(self) -> list[str]:
        names = self._storage.fs.names(self.folder)
        return [it for it in names if it.endswith(".jsonl") and len(it) == len("2000-01.jsonl")]

    def _month(self, name: str) -> RecordLog[Call]:
        log = RecordLog(self._storage, self.folder / name, Call, "operation_id")
        return self._months.setdefault(name, log)
