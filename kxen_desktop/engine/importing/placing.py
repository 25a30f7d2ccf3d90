"""Storing a transcript's branches as sessions, with only what is not there yet.

Every id is derived from the transcript. So the sessions themselves show what an earlier import
brought, whether it finished or not, and whichever file held the records.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from kxen_desktop.engine.importing.spool import digest
from kxen_desktop.engine.importing.transcript import Entry, Transcript
from kxen_desktop.store.imports import Known
from kxen_desktop.store.sessions.errors import NoSuchSession
from kxen_desktop.store.sessions.fork import branch_title
from kxen_desktop.store.sessions.records import (
    UNTITLED,
    Compaction,
    ForkPoint,
    Message,
    SessionMeta,
)
from kxen_desktop.store.sessions.store import Sessions

_KEY_END = len("msg_") + 20  # A message id names its entry up to here, and then its content.


@dataclass
class Placed:
    made: list[str] = field(default_factory=list)
    extended: list[str] = field(default_factory=list)
    sessions: list[str] = field(default_factory=list)  # Where its branches end.
    ends: list[str] = field(default_factory=list)


class Placing:
    def __init__(
        self, sessions: Sessions, known: Known, transcript: Transcript, step: Callable[[], None]
    ) -> None:
        self.placed = Placed()
        self._sessions = sessions
        self._known = known
        self._transcript = transcript
        self._step = step
        self._first_root: Entry | None = None

    def run(self) -> None:
        for path in self._transcript.branches():
            self._first_root = self._first_root or path[0]
            end = digest(path[-1].key, path[-1].content, len(path))
            if end not in self._known.ends:
                self._place(path)
                self.placed.ends.append(end)

    def _place(self, path: list[Entry]) -> None:
        """Go down the family for as long as a session holds more of `path`."""
        parent, shared, session_id = None, 0, _root_id(path[0])
        while (meta := self._meta(session_id)) or session_id in self._known.conversations:
            if meta:  # One that was deleted keeps its id, so that it can be restored.
                stored = list(self._sessions.sound_index(session_id).rows)
                same = _same_start(stored, session_id, path)
                if same == len(path) or self._extend(meta, stored, same, path):
                    self._finish(session_id, path)
                    return
                if same > shared:
                    parent, shared = meta, same
            session_id = f"ses_{digest(session_id, path[shared].key)}"
        if parent is None and self._first_root and self._first_root is not path[0]:
            parent = self._meta(_root_id(self._first_root))  # The first prompt was edited.
        meta = self._new_meta(session_id, path, parent, shared)
        self._sessions.publish(meta, self._messages(session_id, path))
        self.placed.made.append(session_id)
        self._finish(session_id, path)

    def _extend(self, meta: SessionMeta, stored: list[str], same: int, path: list[Entry]) -> bool:
        """Only a session of this conversation, which has not gone on in some other way."""
        session_id, sessions = meta.id, self._sessions
        has_grown = (
            same == len(stored) - 1
            and stored[-1][:_KEY_END] == _message_id(session_id, path[same])[:_KEY_END]
        )
        if not (same == len(stored) or has_grown) or not self._is_ours(session_id):
            return False
        with sessions.idle(session_id):
            if list(sessions.sound_index(session_id).rows) != stored:
                return False
            if has_grown:  # It was imported in mid-response, or before a tool had answered.
                if not self._holds_more(session_id, stored[-1], path[same]):
                    return False
                same += 1
                grown = self._messages(session_id, path[:same])
                sessions.rewrite(session_id, grown, now=path[same - 1].at)
            for message in self._messages(session_id, path[same:]):
                sessions.append(message, now=message.created_at)
        self.placed.extended.append(session_id)
        return True

    def _holds_more(self, session_id: str, message_id: str, entry: Entry) -> bool:
        """An older copy of the file must not take back what a newer one brought."""
        stored = self._sessions.find(session_id, message_id)
        return stored is not None and entry.is_further_than(stored)

    def _is_ours(self, session_id: str) -> bool:
        conversation = self._known.conversations.get(session_id, self._transcript.id)
        return conversation == self._transcript.id and session_id not in self.placed.sessions

    def _finish(self, session_id: str, path: list[Entry]) -> None:
        if not self._is_ours(session_id):
            return
        self.placed.sessions.append(session_id)
        entry = next((it for it in reversed(path) if it.summary), None)
        if entry is None or entry.summary is None:
            return
        rows, message_id = (
            self._sessions.sound_index(session_id).rows,
            _message_id(session_id, entry),
        )
        before = self._sessions.compaction(session_id)
        if before is None or rows.get(before.upto_message_id, -1) < rows[message_id]:
            summary = self._transcript.spool.get(entry.summary)
            self._sessions.save_compaction(
                session_id,
                Compaction(upto_message_id=message_id, summary=summary, created_at=entry.at),
            )

    def _new_meta(
        self, session_id: str, path: list[Entry], parent: SessionMeta | None, shared: int
    ) -> SessionMeta:
        transcript = self._transcript
        prompts = sorted((it for it in path if it.title), key=lambda it: it.is_command)
        meta = SessionMeta(
            id=session_id,
            title=transcript.title or (prompts[0].title if prompts else UNTITLED),
            directory=transcript.directory,
            created_at=path[shared].at,
            updated_at=max(it.at for it in path),
            message_revision=len(path),
        )
        if parent is None:
            return meta
        around = [
            it
            for it in self._sessions.rows(parent.id, max(shared - 1, 0), shared + 1)
            if isinstance(it, Message)
        ]
        if not around:
            return meta
        is_edit = not shared or (len(around) == 2 and around[1].role == path[shared].role == "user")
        chosen = around[-1] if is_edit else around[0]
        point = ForkPoint(
            message_id=chosen.id,
            message_index=shared + is_edit,
            message_created_at=chosen.created_at,
            position="before" if is_edit else "after",
        )
        is_same_name = meta.title == parent.title or not shared
        return meta.model_copy(
            update={
                "title": branch_title("edit" if is_edit else "manual", parent)
                if is_same_name
                else meta.title,
                "parent_id": parent.id,
                "branch_root_id": parent.branch_root_id or parent.id,
                "fork_point": point,
                "fork_kind": "edit" if is_edit else "manual",
            }
        )

    def _messages(self, session_id: str, entries: list[Entry]) -> Iterator[Message]:
        for entry in entries:
            self._step()
            yield self._transcript.message(entry, _message_id(session_id, entry), session_id)

    def _meta(self, session_id: str) -> SessionMeta | None:
        try:
            return self._sessions.meta(session_id)
        except NoSuchSession:
            return None


def _root_id(first: Entry) -> str:
    return f"ses_{digest(first.key)}"


def _message_id(session_id: str, entry: Entry) -> str:
    return f"msg_{digest(session_id, entry.key)}"[:_KEY_END] + entry.content[:12]


def _same_start(stored: list[str], session_id: str, path: list[Entry]) -> int:
    pairs = enumerate(zip(stored, path, strict=False))
    different = (row for row, (its_id, entry) in pairs if its_id != _message_id(session_id, entry))
    return next(different, min(len(stored), len(path)))
