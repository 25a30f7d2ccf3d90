"""This module notes which files each turn changed, in `sessions/<id>/desktop/changed.jsonl`.

A change is a session's if one of its file tools made it, or if the file was last written while one
of its commands ran. Any other change that happens during a turn is somebody else's.
"""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.record_log import RecordLog
from kxen_desktop.store.base.records import OwnRecord, Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.checkpoints.comparison import compare
from kxen_desktop.store.checkpoints.git import FileChange
from kxen_desktop.store.checkpoints.store import Checkpoints
from kxen_desktop.store.sessions.prompt import is_steering
from kxen_desktop.store.sessions.records import Message, SessionMeta, calls_in
from kxen_desktop.store.sessions.store import Sessions
from kxen_desktop.store.teams import mail_in

_log = logging.getLogger(__name__)

_CLOCK_LAG_NS = 10 * 10**6  # A file's time comes from a clock that ticks this coarsely.


class ChangedFile(Record):
    path: str
    old: str  # Blobs of the shadow's git. Empty for a file that is absent.
    new: str
    added: UInt = 0  # Lines.
    removed: UInt = 0


class TurnChanges(OwnRecord):
    id: str
    prompt_at: UInt  # A branch's copy of the prompt has another id, but the same time.
    at: UInt
    # The session's last message then, or else the session. Empty for a revert in the review.
    after_id: str = ""
    is_closed: bool = False  # That message is the turn's closing reply.
    is_of_team: bool = False  # A teammate took part, so the work may span turns.
    files: list[ChangedFile]


@frozen
class TurnChangesNoted(Change):
    session_id: str


@dataclass
class _Work:
    """A _Work is what a session has done so far in the turn that is under way."""

    directory: str
    turns: int = 0  # Sub-agents and teammates have turns of their own.
    holders: int = 0  # These are the turns, and those that have ended and are being noted.
    team_since: int | None = None  # How many messages there were when a teammate joined in.
    named: set[str] = field(default_factory=set)
    commands: list[list[float]] = field(default_factory=list)  # When each began and ended.


class Authors:
    def __init__(self, storage: Storage, sessions: Sessions, checkpoints: Checkpoints) -> None:
        self._storage, self._sessions, self._checkpoints = storage, sessions, checkpoints
        self._guard = threading.Lock()
        self._work: dict[str, _Work] = {}
        self._log_of = lru_cache(maxsize=64)(self._open_log)

    def of(self, session_id: str) -> list[TurnChanges]:
        """Return a session's notes, oldest first. Without them, an author is UNKNOWN."""
        with suppress(OSError):
            return self._log_of(session_id).all()
        return []

    def add(self, session_id: str, changes: TurnChanges) -> None:
        with self._sessions.alive(session_id):
            self._log_of(session_id).add_once(changes)
        self._storage.feed.publish(TurnChangesNoted(session_id))

    @contextmanager
    def turn_of(self, session_id: str, directory: str) -> Iterator[None]:
        with self._guard:
            work = self._work.setdefault(session_id, _Work(directory))
            work.turns += 1
            work.holders += 1
        try:
            yield
        finally:
            self._end(session_id, work)

    def note_teammate(self, session_id: str) -> bool:
        """Note that a teammate joins in, and say whether its work has a checkpoint before it."""
        work = self._work[session_id]
        if work.team_since is None:
            work.team_since = len(self._sessions.sound_index(session_id))
        return self._start_of(session_id, work) is not None

    def note_named(self, session_id: str, name: str) -> None:
        if work := self._work.get(session_id):
            work.named.add(name)

    def begin_command(self, session_id: str) -> Callable[[], None]:
        """Note that something runs which may write any file. Call the result once it has ended."""
        span = [time.time_ns() - _CLOCK_LAG_NS, float("inf")]
        if work := self._work.get(session_id):
            work.commands.append(span)

        def ended() -> None:
            span[1] = min(span[1], time.time_ns())

        return ended

    def under_way(self, directory: str, changes: list[FileChange]) -> dict[str, list[FileChange]]:
        """Return the share of each session that is at work in the workspace now."""
        at_work = {key: it for key, it in self._work.copy().items() if it.directory == directory}
        shares = {}
        for session_id, work in at_work.items():
            theirs = {name for it in at_work.values() if it is not work for name in it.named.copy()}
            shares[session_id] = [
                it
                for it in changes
                if it.path in work.named or (it.path not in theirs and self._was_written(work, it))
            ]
        return shares

    def _end(self, session_id: str, work: _Work) -> None:
        with self._guard:
            work.turns -= 1
            is_last = not work.turns
        try:
            if is_last and (work.named or work.commands):
                self._note(session_id, work)
        except (KxenError, OSError) as error:
            _log.info("A turn's changed files could not be noted", exc_info=error)
        finally:
            with self._guard:
                work.holders -= 1
                if not work.holders:
                    del self._work[session_id]

    def _start_of(self, session_id: str, work: _Work) -> Message | SessionMeta | None:
        """Return what labels the checkpoint before the work: its prompt, or else its session."""
        labels, has_team = (
            self._checkpoints.of(work.directory).labels(),
            work.team_since is not None,
        )
        count = len(self._sessions.sound_index(session_id))
        before = count if work.team_since is None else min(work.team_since, count)
        earlier = self._sessions.backwards(session_id, before)
        prompt = next(
            (it for it in earlier if begins_turn(it, labels) and not is_steering(it)), None
        )
        if prompt and prompt.id in labels:
            return prompt
        return self._sessions.meta(session_id) if has_team and session_id in labels else None

    def _note(self, session_id: str, work: _Work) -> None:
        if (start := self._start_of(session_id, work)) is None:
            return
        shadow, last = self._checkpoints.of(work.directory), self._sessions.last_message(session_id)
        found = compare(shadow, start.id, with_newly_ignored=False)
        own = self.under_way(work.directory, found.changes)[session_id]
        counts = shadow.git.line_counts(found.earlier, found.present.id) if own else {}
        noted = TurnChanges(
            id=new_id("chg"),
            prompt_at=start.created_at,
            at=now_ms(),
            after_id=last.id if last else session_id,
            is_closed=last is not None and last.role == "assistant" and not calls_in(last),
            is_of_team=work.team_since is not None,
            files=[changed_file(it, counts.get(it.path, (0, 0))) for it in own],
        )
        self.add(session_id, noted)

    def _was_written(self, work: _Work, change: FileChange) -> bool:
        path = self._checkpoints.of(work.directory).workspace / change.path
        if (at := _written_at(path)) is not None:
            return any(start <= at <= end for start, end in work.commands)
        # A file that is gone has no time, and its folder's may be that of a later change.
        at = next((it for it in map(_written_at, path.parents) if it is not None), 0)
        return any(start <= at for start, _ in work.commands)

    def _open_log(self, session_id: str) -> RecordLog[TurnChanges]:
        path = self._sessions.paths(session_id).desktop / "changed.jsonl"
        return RecordLog(self._storage, path, TurnChanges, "id")


def changed_file(change: FileChange, counts: tuple[int, int] = (0, 0)) -> ChangedFile:
    path, (added, removed) = well_formed(change.path), counts
    return ChangedFile(
        path=path, old=change.old_blob, new=change.new_blob, added=added, removed=removed
    )


def begins_turn(message: Message, labels: dict[str, str]) -> bool:
    """Say whether a message begins a turn.

    A teammate's mail or a correction may also come in the middle of one.
    """
    return message.role == "user" and (
        message.id in labels or not (mail_in(message) or is_steering(message))
    )


def _written_at(path: Path) -> int | None:
    with suppress(OSError):
        status = os.lstat(path)
        return (
            max(status.st_mtime_ns, status.st_ctime_ns) if os.name == "nt" else status.st_ctime_ns
        )
    return None
