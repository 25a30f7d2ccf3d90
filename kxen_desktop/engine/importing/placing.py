"""This module stores a transcript's branches as sessions, adding only what is new.

Every id is derived from the transcript. So the sessions themselves show what an earlier import
brought, whether it finished or not, and whichever file held the records.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from kxen_desktop.engine.importing.documents import keep_document
from kxen_desktop.engine.importing.spool import digest
from kxen_desktop.engine.importing.transcript import Branch, ImportedEntry, Transcript
from kxen_desktop.language import tr
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.errors import NoSuchSession
from kxen_desktop.store.sessions.fork import branch_title
from kxen_desktop.store.sessions.records import (
    UNTITLED,
    Compaction,
    ForkPoint,
    Message,
    SessionMeta,
)
from kxen_desktop.store.usage.imports import Known

_KEY_END = len("msg_") + 20  # A message id names its entry up to here, and then its content.
_MOST_APPENDED = 20  # Each is synced, so more are quicker to write with the whole log.


@dataclass
class Placed:
    made: list[str] = field(default_factory=list)
    extended: list[str] = field(default_factory=list)
    sessions: list[str] = field(default_factory=list)  # Where its branches end.
    ends: list[str] = field(default_factory=list)


class Placing:
    def __init__(
        self,
        root: DataRoot,
        known: Known,
        transcript: Transcript,
        step: Callable[[], None],
        *,
        keeps_deleted: bool,
    ) -> None:
        self._keeps_deleted = keeps_deleted
        self.placed = Placed()
        self._storage, self._sessions = root.storage, root.sessions
        self._known = known
        self._transcript = transcript
        self._step = step
        self._first_root: ImportedEntry | None = None

    def run(self) -> None:
        if self._transcript.is_sub_agent and not self._is_wanted_sub_agent():
            return
        for branch in self._transcript.branches():
            path = branch.path
            if self._first_root is None:
                self._first_root = path[0]
                self._retitle(path)
            end = digest(len(path), [it.content for it in path], path[-1].key)
            if end not in self._known.ends and (session_id := self._place(path)):
                self._finish(session_id, branch)
                self.placed.ends.append(end)

    def _is_wanted_sub_agent(self) -> bool:
        """Say whether a sub-agent is wanted.

        One that only warmed a cache is not, nor is one whose session the user has deleted.
        """
        entries = self._transcript.entries
        has_worked = any(it.role == "assistant" for it in entries) and entries[0].title != "Warmup"
        is_orphan = self._transcript.started_by in self._known.sessions and not self._starter()
        return has_worked and not is_orphan

    def _starter(self) -> SessionMeta | None:
        ids = self._known.sessions.get(self._transcript.started_by, ())
        metas = filter(None, map(self._meta, sorted(ids)))
        return min(metas, key=lambda it: (it.parent_id in ids, it.created_at), default=None)

    def _retitle(self, path: list[ImportedEntry]) -> None:
        """Let a title that came later replace the first prompt, but not one that the user gave."""
        title = self._transcript.title
        for session_id in self._known.sessions.get(self._transcript.id, ()) if title else ():
            if (meta := self._meta(session_id)) and meta.title == _first_words(path):
                self._sessions.rename(session_id, title)

    def _place(self, path: list[ImportedEntry]) -> str | None:
        """Go down the family for as long as a session holds more of `path`.

        A fork is a conversation of its own, so it is copied even if its origin was deleted here.
        """
        parent, shared, session_id = None, 0, _root_id(path[0])
        while (meta := self._meta(session_id)) or session_id in self._known.conversations:
            if meta:  # One that was deleted keeps its id, so that it can be restored.
                stored = list(self._sessions.sound_index(session_id).rows)
                same = _same_start(stored, session_id, path)
                if same == len(path) or self._extend(session_id, stored, path):
                    return session_id
                if same > shared:
                    parent, shared = meta, same
            elif self._keeps_deleted and self._transcript.id in self._known.sessions:
                return self._extend_what_is_left(path)
            session_id = f"ses_{digest(session_id, path[shared].key)}"
        if parent is None and self._first_root and self._first_root is not path[0]:
            parent = self._meta(_root_id(self._first_root))  # The first prompt was edited.
        if parent:  # A fork's copy may bear new times.
            for entry, message in zip(
                path[:shared], self._sessions.messages(parent.id), strict=False
            ):
                entry.at = message.created_at
        meta = self._new_meta(session_id, path, parent, shared)
        self._sessions.publish(meta, self._messages(session_id, path))
        self.placed.made.append(session_id)
        return session_id

    def _extend_what_is_left(self, path: list[ImportedEntry]) -> str | None:
        """The user has deleted a session on the way, so only one that is still here may grow."""
        for session_id in sorted(self._known.sessions.get(self._transcript.id, ())):
            if self._meta(session_id):
                stored = list(self._sessions.sound_index(session_id).rows)
                if self._extend(session_id, stored, path):
                    return session_id
        return None

    def _extend(self, session_id: str, stored: list[str], path: list[ImportedEntry]) -> bool:
        """Extend a session, but only one of this conversation that has not gone on another way.

        A message may have grown too, if it was imported before a response or a tool had finished.
        """
        sessions, ids = self._sessions, [_message_id(session_id, it) for it in path]
        pairs = list(zip(stored, ids, strict=False))
        if not self._is_ours(session_id) or any(a[:_KEY_END] != b[:_KEY_END] for a, b in pairs):
            return False
        with sessions.idle(session_id):
            if list(sessions.sound_index(session_id).rows) != stored:
                return False
            if self._append(session_id, stored, ids, path):
                return True
            for entry, message, new_id in zip(
                path, sessions.messages(session_id), ids, strict=False
            ):
                entry.at = message.created_at
                if message.id != new_id and not entry.is_further_than(message):
                    return len(path) <= len(stored)  # An older copy of the file takes nothing back.
            if len(path) < len(stored):
                return False
            messages = self._messages(session_id, path)
            sessions.rewrite(session_id, messages, now=path[-1].at, count=len(path))
        self.placed.extended.append(session_id)
        return True

    def _append(
        self, session_id: str, stored: list[str], ids: list[str], path: list[ImportedEntry]
    ) -> bool:
        """Add a few messages to the log's end, if nothing before them has changed."""
        if ids[: len(stored)] != stored or not 0 < len(ids) - len(stored) <= _MOST_APPENDED:
            return False
        prompts = (at for at in reversed(range(len(stored))) if path[at].role == "user")
        if (at := next(prompts, None)) is not None:  # Its context may have come since.
            kept = self._sessions.find(session_id, stored[at])
            if not kept or len(kept.parts) < len(path[at].pieces) + len(path[at].extras):
                return False
        for message in self._messages(session_id, path[len(stored) :]):
            self._sessions.append(message, now=message.created_at)
        self.placed.extended.append(session_id)
        return True

    def _is_ours(self, session_id: str) -> bool:
        conversation = self._known.conversations.get(session_id, self._transcript.id)
        return conversation == self._transcript.id and session_id not in self.placed.sessions

    def _finish(self, session_id: str, branch: Branch) -> None:
        if not self._is_ours(session_id):
            return
        self.placed.sessions.append(session_id)
        if not (branch.summary and branch.summarised):
            return
        rows, entry = (
            self._sessions.sound_index(session_id).rows,
            branch.path[branch.summarised - 1],
        )
        message_id = _message_id(session_id, entry)
        before = self._sessions.compaction(session_id)
        if (rows.get(before.upto_message_id, -1) if before else -1) < rows.get(message_id, -1):
            summary = self._transcript.spool.get(branch.summary)
            self._sessions.save_compaction(
                session_id,
                Compaction(upto_message_id=message_id, summary=summary, created_at=entry.at),
            )

    def _new_meta(
        self, session_id: str, path: list[ImportedEntry], parent: SessionMeta | None, shared: int
    ) -> SessionMeta:
        transcript = self._transcript
        meta = SessionMeta(
            id=session_id,
            title=transcript.title or _first_words(path),
            directory=transcript.directory,
            created_at=path[shared].at,
            updated_at=max(it.at for it in path),
            message_revision=len(path),
        )
        if transcript.is_sub_agent:
            title = tr("Sub-agent: {task}", task=transcript.title or _first_words(path[shared:]))
            meta = meta.model_copy(update={"title": title})
        if parent is None and (starter := self._starter()):
            family = starter.branch_root_id or starter.id
            return meta.model_copy(update={"parent_id": starter.id, "branch_root_id": family})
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

    def _messages(self, session_id: str, entries: list[ImportedEntry]) -> Iterator[Message]:
        keep = partial(keep_document, self._storage, self._sessions.paths(session_id).desktop)
        for entry in entries:
            self._step()
            yield self._transcript.message(entry, _message_id(session_id, entry), session_id, keep)

    def _meta(self, session_id: str) -> SessionMeta | None:
        try:
            return self._sessions.meta(session_id)
        except NoSuchSession:
            return None


def _first_words(path: list[ImportedEntry]) -> str:
    prompts = sorted((it for it in path if it.title), key=lambda it: it.is_command)
    return prompts[0].title if prompts else UNTITLED


def _root_id(first: ImportedEntry) -> str:
    return f"ses_{digest(first.key)}"


def _message_id(session_id: str, entry: ImportedEntry) -> str:
    return f"msg_{digest(session_id, entry.key)}"[:_KEY_END] + entry.content[:12]


def _same_start(stored: list[str], session_id: str, path: list[ImportedEntry]) -> int:
    pairs = enumerate(zip(stored, path, strict=False))
    different = (row for row, (its_id, entry) in pairs if its_id != _message_id(session_id, entry))
    return next(different, min(len(stored), len(path)))
