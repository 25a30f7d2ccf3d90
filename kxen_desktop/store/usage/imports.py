"""This module records what has been imported in `desktop/imports.jsonl`.

It adds a line each time a transcript is read.

A line is written after its sessions. If it is lost, the next import finds those by their ids.
"""

import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from kxen_desktop.disk.durable import before_commit, sweep_temp_files
from kxen_desktop.disk.errors import describe
from kxen_desktop.language import tr
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.base.findings import Finding, FindingKind, Store
from kxen_desktop.store.base.record_log import RecordLog
from kxen_desktop.store.base.records import ModelRef, OmitEmpty, OwnRecord, Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.ways_out import Acknowledgement, aside_remedy

Tool = Literal["claude-code", "codex", "opencode"]
TOOL_NAMES: dict[Tool, str] = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "opencode": "opencode",
}


class ImportedSpending(Record):
    day: str
    model: ModelRef
    input: UInt  # With the cached tokens.
    cache_read: UInt
    cache_write: UInt
    output: UInt


class Import(OwnRecord):
    id: str
    tool: Tool
    file: str  # A digest of its path, size and time.
    conversation: str
    directory: OmitEmpty[str] = ""  # Earlier releases recorded none.
    sessions: list[str]
    ends: list[str]  # Of its branches. One that is here is not imported again, even if deleted.
    calls: dict[str, UInt]  # The output of each call that is counted here, by its digest.
    spent: list[ImportedSpending]
    lines_before: OmitEmpty[UInt] = 0  # With the lost ones. Earlier releases recorded none.


@dataclass
class Known:
    """This record holds what all the lines say together."""

    files: set[str]
    ends: set[str]
    calls: dict[str, int]
    conversations: dict[str, str]  # By session id.
    sessions: dict[str, set[str]]  # By conversation.

    def add(self, line: Import) -> None:
        self.files.add(line.file)
        self.ends.update(line.ends)
        self.calls.update(line.calls)
        for session_id in line.sessions:
            self.conversations.setdefault(session_id, line.conversation)
            self.sessions.setdefault(line.conversation, set()).add(session_id)


class Imports(Store):
    def __init__(self, storage: Storage) -> None:
        self.one_at_a_time = threading.Lock()  # The mirror runs beside the user's own imports.
        self._storage = storage
        self.path = storage.layout.desktop / "imports.jsonl"
        self._log = RecordLog(storage, self.path, Import, "id", lambda it: it.lines_before)

    def add(self, line: Import) -> None:
        with before_commit(self.path):
            before = sum(self._log.count())
        self._log.add_once(line.model_copy(update={"lines_before": before}))
        self._storage.feed.publish(DocumentChanged(self.path))

    def all(self) -> list[Import]:
        try:
            return self._log.all()
        except OSError as error:
            raise Damaged(self.path, describe(error)) from error

    def is_incomplete(self) -> bool:
        """Say whether any line is lost. That stays so once the user has acknowledged it."""
        with suppress(OSError):
            return self._log.count()[1] > 0
        return True

    def files(self) -> set[str]:
        return {it.file for it in self.all()}

    def source_of(self, session_id: str) -> str | None:
        """Return the name of the program that the session was copied from, if it was."""
        with suppress(Damaged):  # It is a finding.
            return next(
                (TOOL_NAMES[it.tool] for it in self.all() if session_id in it.sessions), None
            )
        return None

    def known(self) -> Known:
        known = Known(set(), set(), {}, {}, {})
        for line in self.all():
            known.add(line)
        return known

    def recover(self) -> None:
        sweep_temp_files(self._storage.fs, self.path.parent, of=self.path.name)

    def findings(self) -> list[Finding]:
        path = self.path
        try:
            lost = self._log.count()[1]
        except OSError as error:
            cost = tr("Imported tokens leave Usage until you import again. The sessions stay.")
            remedy = aside_remedy(self._storage, path, cost)
            reason = tr("Cause: {reason}.", reason=describe(error))
            return [self._storage.finding(FindingKind.DAMAGED, path, reason, remedy)]
        if not lost:
            return []
        first = [it.id for it in self.all()[:1]]  # It tells this file from one that replaces it.
        if (noted := Acknowledgement(self._storage, path.name, first, lost)).is_given:
            return []
        reason = tr(
            "Some lines of {name} are damaged or missing. The tokens that they held are UNKNOWN.",
            name=path.name,
        )
        effect = tr(
            "The file stays as it is. Tokens of history that the other program has deleted are "
            "given up, so Usage shows imported tokens as a lower bound from now on. An imported "
            "session that you deleted here may come back."
        )
        return [
            self._storage.finding(
                FindingKind.DAMAGED,
                path,
                reason,
                noted.remedy(effect),
                headline=tr("Part of the record of imported history is lost"),
                safe=tr(
                    "The sessions are safe. What the other program still has is counted again "
                    "when it is next imported or followed."
                ),
            )
        ]
