"""This module keeps one run's journal.

A call is `started` before it is made, and `done` with its result after.

What kxen's lines cannot say goes in their `desktop` field, which kxen ignores.
"""

import hashlib
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from kxen_desktop.language import tr
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.json_read import parse_record, validate_record
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.base.line_file import LineFile
from kxen_desktop.store.base.records import Id, OmitEmpty, OmitNone, OwnRecord, Record, UInt
from kxen_desktop.store.base.storage import Storage

# What is known of a call that has no result. With `again`, the next run may make it.
Fate = Literal["failed", "acknowledged", "again"]


class EntryDetail(OwnRecord):
    session_id: OmitEmpty[str] = ""
    title: OmitEmpty[str] = ""
    fate: OmitNone[Fate] = None
    error: OmitEmpty[str] = ""
    agent_id: OmitNone[Id] = None  # It leads to an agent's steps.


class JournalEntry(Record):
    desktop: OmitNone[EntryDetail] = None
    key: str
    occurrence: UInt
    phase: Literal["started", "done"] = "done"
    result: OmitNone[str] = None
    schema_: Literal[2] = Field(alias="schema")
    ts: UInt  # Seconds.

    @model_validator(mode="after")
    def _has_result(self) -> Self:
        if self.phase == "done" and self.result is None:
            raise ValueError(tr("a finished call has no result"))
        return self

    @property
    def fate(self) -> Fate | None:
        return self.desktop.fate if self.desktop else None


def digest(*parts: str) -> str:
    return hashlib.sha256(b"".join(it.encode() + b"\0" for it in parts)).hexdigest()


def call_key(name: str, script: str, role: str, prompt: str, label: str, occurrence: int) -> str:
    """Return the key of a call. `name` is the journal's name."""
    return digest(digest(name, digest(script)), role, prompt, label, str(occurrence))


class WorkflowJournal(LineFile[dict[str, JournalEntry]]):
    """A WorkflowJournal reads as each call's latest line, in the order of those lines.

    A result, once there, stays.
    """

    def __init__(self, storage: Storage, path: Path) -> None:
        super().__init__(storage, path, {}, _with_line)
        self.name = path.stem
        self.lock_path = path.with_name(f"{path.name}.lock")

    def start(self, key: str, occurrence: int, note: EntryDetail) -> None:
        self._add(key=key, occurrence=occurrence, phase="started", desktop=note)

    def finish(self, key: str, occurrence: int, result: str) -> None:
        self._add(key=key, occurrence=occurrence, result=result)

    def settle(self, key: str, fate: Fate, error: str = "") -> None:
        if (entry := self.read().get(key)) and entry.phase == "started":
            note = (entry.desktop or EntryDetail()).model_copy(
                update={"fate": fate, "error": error}
            )
            self.start(key, entry.occurrence, note)

    def unfinished(self) -> list[JournalEntry]:
        """Return the calls that a resumed run would neither replay nor make."""
        return [it for it in self.read().values() if it.phase == "started" and it.fate != "again"]

    def _add(self, **fields: object) -> None:
        self.append(
            compact(validate_record(JournalEntry, fields | {"schema": 2, "ts": now_ms() // 1000}))
        )


def _with_line(entries: dict[str, JournalEntry], line: bytes) -> dict[str, JournalEntry]:
    entry = parse_record(JournalEntry, line)
    started = entries.get(entry.key)
    if entry.phase == "done" and started and started.desktop:  # Its line is just as kxen's.
        entry = entry.model_copy(update={"desktop": EntryDetail(agent_id=started.desktop.agent_id)})
    if entry.key not in entries or entries[entry.key].phase != "done":
        entries.pop(entry.key, None)
        entries[entry.key] = entry
    return entries
