"""This module keeps one team's files, and the protocols that span several of them."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import accumulate
from typing import Any

from pydantic import TypeAdapter

from kxen_desktop.disk.paths import is_reserved_on_windows
from kxen_desktop.language import tr
from kxen_desktop.store.base.document import Document
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import is_id, new_id, now_ms
from kxen_desktop.store.base.json_read import parse_as, parse_record, parse_value, validate_record
from kxen_desktop.store.base.json_write import compact, pretty
from kxen_desktop.store.base.line_file import LineFile
from kxen_desktop.store.base.records import ModelRef, normalise
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import decode_text, well_formed
from kxen_desktop.store.sessions.endings import Outcome, split_ending, text_of
from kxen_desktop.store.sessions.records import Message, TextPart
from kxen_desktop.store.sessions.store import Sessions
from kxen_desktop.store.teams import FAILURE, PLAN, TeamChanged, board
from kxen_desktop.store.teams.records import (
    LEAD,
    LEFT,
    OBSERVED,
    OBSERVER,
    RESERVED,
    Inbox,
    Mail,
    Member,
    PlanVerdict,
    Receipt,
    Roster,
    Task,
    fitted,
    parse_inbox,
)

_BATCH_BYTES = 16_000
_MOST_NAME = 64
_TASKS = TypeAdapter(list[Task])

History = tuple[Message, ...]


class Team:
    def __init__(self, storage: Storage, sessions: Sessions, session_id: str) -> None:
        self.session_id = session_id
        self.folder = storage.layout / "teams" / sessions.paths(session_id).session_id
        self._storage, self._sessions = storage, sessions
        self._guard = threading.Lock()
        self._inboxes: dict[str, Document[Inbox]] = {}
        self._histories: dict[str, LineFile[History]] = {}
        nobody = Roster(members=[], session_id=session_id)
        self.roster: Document[Roster] = self._document(
            "config.json", nobody, partial(parse_record, Roster), _with_sorted_keys
        )
        self.tasks: Document[board.Board] = self._document(
            "tasks.json", [], lambda data: board.checked(parse_as(_TASKS, data))
        )

    @property
    def members(self) -> list[Member]:
        return self.roster.read().members

    def member(self, name: str) -> Member:
        for it in self.members:
            if it.name == name:
                return it
        raise Invalid(tr("The team has no member “{name}”.", name=name))

    def inbox(self, name: str) -> Document[Inbox]:
        with self._guard:
            if name not in self._inboxes:
                path = f"inboxes/{name}.json"
                self._inboxes[name] = self._document(path, Inbox(version=1), parse_inbox)
            return self._inboxes[name]

    def history(self, name: str) -> LineFile[History]:
        with self._guard:
            if name not in self._histories:
                path = self.folder / "history" / f"{name}.jsonl"
                self._histories[name] = LineFile(self._storage, path, (), self._with_line)
            return self._histories[name]

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Changes come one at a time, and none comes after a deletion."""
        try:
            with self._sessions.alive(self.session_id):
                yield
        finally:
            self._storage.feed.publish(TeamChanged(self.session_id))

    def add_member(self, name: str, role: str, model: ModelRef, prompt: str, *, plan: bool) -> None:
        """Add a member. Its name is used for files, so it must be valid on any system."""
        if not is_id(name) or len(name) > _MOST_NAME or is_reserved_on_windows(name):
            raise Invalid(tr("A name may have up to 64 letters from A to Z, digits, - and _."))
        if not prompt.strip():
            raise Invalid(tr("Say what the teammate is to do."))
        new = {"name": name, "role": role, "model": model, "prompt": well_formed(prompt)}
        with self.changing():
            if name.lower() in (*RESERVED, *(it.name.lower() for it in self.members)):
                raise Invalid(tr("The name “{name}” is taken.", name=name))
            member = validate_record(
                Member, new | {"status": "working", "plan_approval": plan, "approved": not plan}
            )
            self.roster.update(lambda it: it.model_copy(update={"members": [*it.members, member]}))

    def set(self, name: str, **values: object) -> None:
        def changed(roster: Roster) -> Roster:
            members = [
                it.model_copy(update=values) if it.name == name else it for it in roster.members
            ]
            return roster.model_copy(update={"members": members})

        with self.changing():
            self.roster.update(changed)

    def change_tasks(self, how: Callable[[board.Board], board.Board]) -> board.Board:
        with self.changing():
            return self.tasks.update(how)

    def send(self, sender: str, to: str, text: str) -> None:
        if not text.strip():
            raise Invalid(tr("The message is empty."))
        with self.changing():
            if to != LEAD and self.member(to).status in LEFT:
                raise Invalid(tr("{name} has left the team.", name=to))
            self._post(to, sender, text, new_id("msg"), now_ms())
            for it in self.members:
                is_present = it.status not in LEFT
                if it.role == OBSERVER and is_present and it.name not in (sender, to):
                    copy = f"{sender} → {to}: {text}"
                    self._post(it.name, OBSERVED, copy, new_id("msg"), now_ms())

    def decide_plan(self, name: str, *, approved: bool, feedback: str) -> None:
        """Commit point: the pending verdict, which start-up finishes."""
        with self.changing():
            if (member := self.member(name)).approved or member.status in ("working", *LEFT):
                raise Invalid(tr("{name} has no plan waiting.", name=name))
            if not member.pending_verdict:
                verdict = PlanVerdict(
                    approved=approved, delivery_id=new_id("msg"), feedback=well_formed(feedback)
                )
                self.set(name, pending_verdict=verdict)
            self.apply_verdict(name)

    def apply_verdict(self, name: str) -> None:
        if verdict := self.member(name).pending_verdict:
            self._post(name, LEAD, verdict.text, verdict.delivery_id, now_ms(), is_retained=True)
            applied = {"approved": verdict.approved, "applied_verdict_id": verdict.delivery_id}
            self.set(name, status="working", pending_verdict=None, **applied)

    def remember(self, name: str, message: Message) -> None:
        """Add to a member's history, or recognise what is there."""
        with self.changing():
            if any(it.id == message.id for it in self.history(name).read()):
                self.history(name).confirm()
            else:
                self.history(name).append(compact(message))

    def tell(self, name: str, message_id: str, text: str) -> None:
        self.remember(name, self._user_message(message_id, text, now_ms()))

    def take_mail(self, name: str) -> None:
        """Put a batch into the history. It stays in flight until `finish` acknowledges it."""

        def claimed(inbox: Inbox) -> Inbox:
            if inbox.in_flight:
                return inbox
            sizes = accumulate(len(f"[{it.sender}] {it.text}\n".encode()) for it in inbox.queued)
            count = max(1, sum(it <= _BATCH_BYTES for it in sizes))
            moved = {"in_flight": inbox.queued[:count], "queued": inbox.queued[count:]}
            return inbox.model_copy(update=moved)

        with self.changing():
            if batch := self.inbox(name).update(claimed).in_flight:
                text = "\n".join(f"[{it.sender}] {it.text}" for it in batch)
                self.tell(name, _batch_id(name, batch), text)

    def unread(self, name: str) -> list[Mail]:
        """Return the mail that is not in the member's history yet."""
        inbox = self.inbox(name).read()
        return inbox.queued if self._has_read(name, inbox.in_flight) else inbox.waiting

    def _has_read(self, name: str, batch: list[Mail]) -> bool:
        return bool(batch) and any(
            it.id == _batch_id(name, batch) for it in self.history(name).read()
        )

    def finish(self, name: str, closing: Message) -> None:
        """Store a member's closing message, report it and acknowledge its mail. May be repeated."""
        ending, said = split_ending(closing)[1], text_of(closing)
        with self.changing():
            self.remember(name, closing)
            if ending.answered:
                report = PLAN * (not self.member(name).approved) + said
            else:
                cause = ending.error or tr("The reply broke off.")
                report = "" if ending.outcome is Outcome.INTERRUPTED else FAILURE + cause
            identity = hashlib.sha256(f"{self.session_id} {closing.id}".encode()).hexdigest()
            if report and not self._sessions.find(self.session_id, f"msg_{identity[:32]}"):
                self._post(LEAD, name, report, f"msg_{identity[:32]}", closing.created_at)
            batch, history = self.inbox(name).read().in_flight, self.history(name).read()
            if ending.answered and self._has_read(name, batch) and history[-1].id == closing.id:
                self._acknowledge(name, batch)

    def deliver_to_lead(self) -> bool:
        """Turn the lead's mail into messages of the session, whose run lock the caller holds."""
        with self.changing():
            # kxen's older entries have no ids until they are written back.
            if waiting := self.inbox(LEAD).read().waiting:
                waiting = self.inbox(LEAD).update(lambda it: it, even_if_unchanged=True).waiting
            for mail in waiting:
                text = f"[teammate {mail.sender}] {mail.text}"
                stored = self._sessions.find(self.session_id, mail.transcript_id)
                self._sessions.append(
                    stored or self._user_message(mail.transcript_id, text, mail.at or now_ms())
                )
            self._acknowledge(LEAD, waiting)
        return bool(waiting)

    def _post(
        self, to: str, sender: str, text: str, mail_id: str, at: int, *, is_retained: bool = False
    ) -> None:
        fields = {"from": sender, "text": fitted(well_formed(text)), "transcript_id": mail_id}
        mail = validate_record(Mail, fields | {"at": at, "retain_ack": is_retained})

        def posted(inbox: Inbox) -> Inbox:
            if any(it.transcript_id == mail_id for it in (*inbox.waiting, *inbox.acked)):
                return inbox
            return inbox.model_copy(update={"queued": [*inbox.queued, mail]})

        self.inbox(to).update(posted, even_if_unchanged=True)

    def _acknowledge(self, name: str, done: list[Mail]) -> None:
        receipts = [
            validate_record(
                Receipt, {"from": it.sender, "text": it.text, "transcript_id": it.transcript_id}
            )
            for it in done
            if it.retain_ack
        ]
        self.inbox(name).update(
            lambda inbox: Inbox(
                version=1,
                queued=[it for it in inbox.queued if it not in done],
                in_flight=[it for it in inbox.in_flight if it not in done],
                acked=inbox.acked + receipts,
            )
        )

    def _user_message(self, message_id: str, text: str, at: int) -> Message:
        return Message(
            id=message_id,
            session_id=self.session_id,
            role="user",
            parts=[TextPart(text=text)],
            created_at=at,
        )

    def _with_line(self, earlier: History, line: bytes) -> History:
        return (*earlier, parse_record(Message, line))

    def _document(
        self,
        name: str,
        empty: Any,
        parse: Callable[[bytes], Any],
        encode: Callable[[Any], bytes] = pretty,
    ) -> Document[Any]:
        def decode(data: bytes) -> Any:
            return parse(decode_text(data).encode())

        return Document(self._storage, self.folder / name, empty, decode, encode)


def _with_sorted_keys(roster: Roster) -> bytes:
    return pretty(normalise(parse_value(compact(roster))))


def _batch_id(name: str, batch: list[Mail]) -> str:
    return f"{name}:in:{batch[0].transcript_id}"
