"""A sub-agent's steps are one file: `sessions/<id>/desktop/sub-agent-<id>.jsonl`.

The first line holds its task. The rest is the journal of each of its replies, one after another.
A sub-agent is never resumed, so the journal is also the record, and a crash leaves nothing to put
back: a call that was started and has no result reads as UNKNOWN.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from kxen_desktop.disk.errors import KxenError, describe
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.findings import Finding, FindingKind, Store, TroubleChanged
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.json_read import parse_record
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.base.records import ModelRef, OmitEmpty, OmitNone, OwnRecord
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.recovery.kept_copies import trash_remedy
from kxen_desktop.store.sessions.detail import MessageDetail
from kxen_desktop.store.sessions.journal import CutOffReply, PieceWriter, ReplyHeader, ReplyPiece
from kxen_desktop.store.sessions.paths import SUB_AGENT
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.store.sessions.store import Sessions


class SubAgentBrief(OwnRecord):
    name: str
    role: str
    tools: list[str]
    has_all_tools: OmitEmpty[bool] = False  # A workflow's agent has the session's.
    task: Message


class _StepLine(ReplyPiece):
    begins: OmitNone[ReplyHeader] = None
    approval: OmitNone[Message] = None  # It goes in before the round that is under way.
    set_aside: OmitNone[Message] = None  # What came of a request that was made again.
    closing: OmitNone[Message] = None


@frozen
class SubAgentChanged(Change):
    """This event means that a sub-agent has started or ended."""

    agent_id: str
    is_at_work: bool


@frozen
class SubAgentSteps:
    brief: SubAgentBrief
    messages: list[Message]  # While it is at work, without the reply that is under way.
    closing: Message | None
    is_at_work: bool
    damage: Damaged | None  # A line that had to be passed by.


class StepsJournal(PieceWriter):
    """This is the `TurnJournal` of each of one sub-agent's replies in turn."""

    message_id = ""

    def begin(self, model: ModelRef) -> None:
        self.message_id = new_id("msg")
        header = ReplyHeader(
            message_id=self.message_id, follows=None, model=model, created_at=now_ms()
        )
        self._write(_StepLine(begins=header), sync=False)

    def requesting(self, detail: MessageDetail) -> None:
        """No later request is made from this file, so it needs no copy of the prompt."""

    def approving(self, approval: Message) -> None:
        self._write(_StepLine(approval=approval))

    def keep(self, reply: Message) -> None:
        self._write(_StepLine(set_aside=reply))

    def settled(self) -> None:
        """Leave the pieces where they are."""

    def close(self, closing: Message) -> None:
        self._write(_StepLine(closing=closing))


class SubAgents(Store):
    def __init__(self, storage: Storage, sessions: Sessions) -> None:
        self._storage, self._sessions = storage, sessions
        self.at_work: set[str] = set()
        self._damaged: dict[Path, Finding] = {}

    @contextmanager
    def working(self, agent_id: str, brief: SubAgentBrief) -> Iterator[StepsJournal]:
        """Commit point: the file's rename, before which the sub-agent has done nothing."""
        session_id = brief.task.session_id
        path = self._sessions.paths(session_id).sub_agent(agent_id)
        self.at_work.add(agent_id)
        try:
            with self._sessions.alive(session_id):
                self._storage.save(path, compact(brief) + b"\n")
            self._storage.feed.publish(SubAgentChanged(agent_id, is_at_work=True))
            yield StepsJournal(self._storage, path)
        finally:
            self.at_work.discard(agent_id)
            self._storage.feed.publish(SubAgentChanged(agent_id, is_at_work=False))

    def reader(self, session_id: str, agent_id: str) -> "StepsReader":
        path = self._sessions.paths(session_id).sub_agent(agent_id)
        return StepsReader(self, self._storage, path, session_id, agent_id)

    def check(self) -> None:
        """Read only each file's first line. Damage further on is found when it is opened."""
        for session_id in self._sessions.with_own_file(SUB_AGENT):
            folder = self._sessions.paths(session_id).desktop
            for name in self._storage.fs.names(folder):
                if name.startswith(SUB_AGENT) and name.endswith(".jsonl"):
                    try:
                        with suppress(OSError), self._storage.fs.open(folder / name) as file:
                            _brief_in(folder / name, file.readline())
                    except Damaged as damage:
                        self.note_damage(session_id, damage)

    def findings(self) -> list[Finding]:
        return [it for path, it in self._damaged.copy().items() if self._storage.fs.stamp(path)]

    def note_damage(self, session_id: str, damage: Damaged) -> None:
        if damage.path in self._damaged:
            return
        found = self._storage.finding(
            FindingKind.DAMAGED,
            damage.path,
            damage,
            trash_remedy(self._storage, damage.path, tr("Its steps can no longer be shown.")),
            headline=tr("Some of a sub-agent's steps cannot be read"),
            safe=tr("The conversation is whole, and has the sub-agent's result."),
        )
        self._damaged[damage.path] = replace(found, session_id=session_id)
        self._storage.feed.publish(TroubleChanged())


class StepsReader:
    """This reader follows one file as it grows, and parses each line once."""

    def __init__(
        self, store: SubAgents, storage: Storage, path: Path, session_id: str, agent_id: str
    ) -> None:
        self._store, self._fs, self._path = store, storage.fs, path
        self._session_id, self._agent_id = session_id, agent_id
        self._guard, self._offset = threading.Lock(), 0
        self._brief: SubAgentBrief | None = None
        self._messages: list[Message] = []
        self._reply = CutOffReply(None, [])
        self._closing: Message | None = None
        self._damage: Damaged | None = None

    def read(self) -> SubAgentSteps | None:
        """Return the steps, or None if the session has no such file."""
        is_at_work = self._agent_id in self._store.at_work  # First, or its end could be missed.
        with self._guard:
            try:
                self._catch_up()
            except FileNotFoundError:
                return None
            except OSError as error:
                raise Damaged(self._path, describe(error)) from error
            except Damaged as damage:
                self._store.note_damage(self._session_id, damage)
                raise
            assert self._brief is not None
            messages = [self._brief.task, *self._messages]
            if self._reply.pieces and not is_at_work:
                messages.append(self._reply.message(self._session_id))
            return SubAgentSteps(self._brief, messages, self._closing, is_at_work, self._damage)

    def _catch_up(self) -> None:
        with self._fs.open(self._path) as file:
            if self._brief is None:
                self._brief = _brief_in(self._path, file.readline())
                self._offset = file.tell()
            file.seek(self._offset)
            for line in file:
                if not line.endswith(b"\n"):  # It is being written, or a crash tore it.
                    return
                self._offset += len(line)
                try:
                    if line.strip():
                        self._take(parse_record(_StepLine, line))
                except Invalid:
                    self._pass_by_line(following=file.read(1))
                    file.seek(self._offset)

    def _take(self, line: _StepLine) -> None:
        if line.approval:
            self._messages.append(line.approval)
        elif line.begins:
            self._end_reply(CutOffReply(line.begins, []))
        elif whole := line.closing or line.set_aside:
            if not any(it.round for it in self._reply.pieces):  # These are its own pieces.
                self._reply.pieces.clear()
            self._end_reply(CutOffReply(None, []))
            self._messages.append(whole)
            self._closing = line.closing
        else:
            self._reply.pieces.append(line)

    def _end_reply(self, following: CutOffReply) -> None:
        if self._reply.pieces:
            self._messages.append(self._reply.message(self._session_id))
        self._reply = following

    def _pass_by_line(self, following: bytes) -> None:
        """Note a bad line as damage, unless it is the last or comes before an empty line.

        Such a line is a write that was never shown as saved.
        """
        if following.strip():
            self._damage = Damaged(self._path, tr("one of its lines is damaged"))
            self._store.note_damage(self._session_id, self._damage)


def _brief_in(path: Path, line: bytes) -> SubAgentBrief:
    try:
        return parse_record(SubAgentBrief, line)
    except KxenError:
        raise Damaged(path, tr("its first line is damaged")) from None
