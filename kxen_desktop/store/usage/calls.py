"""One line for each of our calls: `desktop/calls/<year>-<month>.jsonl`.

It adds what kxen's ledger has no room for. The totals never depend on it.
"""

import threading
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from kxen_desktop.disk.durable import append_to_file, before_commit, sweep_temp_files
from kxen_desktop.store.errors import Invalid
from kxen_desktop.store.json_read import parse_record
from kxen_desktop.store.json_write import compact
from kxen_desktop.store.place import Place
from kxen_desktop.store.records import OwnRecord, UInt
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


@dataclass
class _Month:
    inode: int = 0
    size: int = 0  # Of the whole lines that have been read.
    calls: dict[str, Call] = field(default_factory=dict)


class CallLog:
    def __init__(self, place: Place) -> None:
        self.folder = place.layout.desktop / "calls"
        self._place = place
        self._guard = threading.Lock()
        self._months: dict[Path, _Month] = {}

    def add_once(self, attempt: Attempt, day: str) -> None:
        if attempt.desktop is None:
            return
        began = datetime.fromtimestamp(min(attempt.created_at / 1000, _LATEST_SECOND), UTC)
        path, fs = self.folder / f"{began:%Y-%m}.jsonl", self._place.fs
        call = Call(
            operation_id=attempt.operation_id,
            day=day,
            scope=attempt.session_id,
            input=attempt.input,
            output=attempt.output,
            reported=attempt.usage_reported,
            detail=attempt.desktop,
        )
        with self._guard, before_commit(path):
            month, stamp = self._read(path), fs.stamp(path)
            if stamp is None:
                self._place.save(path, compact(call) + b"\n")
            elif call.operation_id in month.calls:
                fs.sync_file(path)
                fs.sync_folder(self.folder)
            else:  # A line that a crash tore is ended first, and is then passed by.
                append_to_file(fs, path, b"\n" * (stamp.size > month.size) + compact(call) + b"\n")

    def all(self) -> list[Call]:
        calls: list[Call] = []
        with self._guard:
            for name in self._place.fs.names(self.folder):
                if name.endswith(".jsonl") and len(name) == len("2000-01.jsonl"):
                    with suppress(OSError):
                        calls += self._read(self.folder / name).calls.values()
        return calls

    def recover(self) -> None:
        sweep_temp_files(self._place.fs, self.folder)

    def _read(self, path: Path) -> _Month:
        """Only what is new since the last time."""
        stamp, month = self._place.fs.stamp(path), self._months.get(path)
        if stamp is None:
            return _Month()
        if month is None or month.inode != stamp.inode or month.size > stamp.size:
            month = self._months[path] = _Month(stamp.inode)
        with self._place.fs.open(path) as file:
            file.seek(month.size)
            for line in file:
                month.size += len(line) * line.endswith(b"\n")
                with suppress(Invalid):
                    call = parse_record(Call, line)
                    month.calls.setdefault(call.operation_id, call)
        return month
