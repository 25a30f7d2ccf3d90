"""This module rewinds files and conversation. Its journal is `sessions/<id>/desktop/rewind.json`.

The present files are saved first, and then the journal, which is the commit point: from there a
crash is finished at the next start. The journal stays afterwards, with the points before it, and
Undo is the same protocol run the other way.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from pydantic import Field, StrictBool

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import OwnRecord, Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.checkpoints.states import TOP, folders_above
from kxen_desktop.store.checkpoints.store import Checkpoints
from kxen_desktop.store.sessions.errors import NoSuchMessage
from kxen_desktop.store.sessions.fork import fork
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.store.sessions.store import Sessions

POINTS_KEPT = 20


@frozen
class Rewound(Change):
    session_id: str


class FileStep(Record):
    old: str  # States.
    new: str
    only: list[str] | None = None
    spared: list[str] = Field(default_factory=list)

    def coverage(self) -> Callable[[str], bool]:
        """Return the test for the paths that it may change. A file brings its folders along."""
        spared, only = set(self.spared), set(self.only or ())
        only |= {it for name in only for it in (TOP, *folders_above(name))}
        return lambda path: path not in spared and (self.only is None or path in only)


class LogStep(Record):
    last_kept: str
    dropped: list[str]
    branch_id: str  # Where the dropped messages stay.
    added: list[str] = Field(default_factory=list)
    added_from: str | None = None  # The branch that holds copies of them.


class Point(Record):
    """A Point is one rewind, revert or undoing, with what it takes to undo it."""

    files: FileStep | None = None
    log: LogStep | None = None
    turn: UInt = 0  # Counts them. Their states take turns at a ring of refs.
    at: UInt = 0
    is_undo: StrictBool = False


class RewindJournal(OwnRecord, Point):
    left_alone: list[str] = Field(default_factory=list)
    done: StrictBool = False
    earlier: list[Point] = Field(default_factory=list)  # Newest first.


class Rewinds(Store):
    def __init__(self, storage: Storage, sessions: Sessions, checkpoints: Checkpoints) -> None:
        self._storage = storage
        self._sessions = sessions
        self.checkpoints = checkpoints
        self._stuck: dict[str, Finding] = {}

    def rewind(
        self, session_id: str, message_id: str | None, files: FileStep | None
    ) -> RewindJournal:
        """Rewind the session.

        `files.old` is the present as the user was shown it. If the files have changed since,
        nothing is rewound.
        """
        with self._alone(session_id, files is not None) as directory:
            self.check_finished(session_id)
            changed = self.checkpoints.changed_since(directory, files.old) if files else []
            if files and any(map(files.coverage(), changed)):
                raise Invalid(tr("Files have changed since you looked. Look again."))
            log = self._log_step(session_id, message_id) if message_id else None
            return self._begin(session_id, directory, files, log if log and log.dropped else None)

    def undo(self, session_id: str, turn: int | None = None) -> RewindJournal:
        """Undo the last point, or the one that `turn` names.

        What has been done since is saved as a point in its turn.
        """
        point = next((it for it in self.points(session_id) if turn in (None, it.turn)), None)
        if point is None:
            raise Invalid(tr("There is no rewind to undo."))
        with self._alone(session_id, point.files is not None) as directory:
            files = log = None
            if done := point.files:
                changed = self.checkpoints.changed_paths(directory, done.old, done.new)
                only = list(filter(done.coverage(), changed))
                present = self.checkpoints.present(directory, only)
                files = FileStep(old=present, new=done.old, only=only)
            if point.log:
                back = {"added": point.log.dropped, "added_from": point.log.branch_id}
                log = self._log_step(session_id, point.log.last_kept).model_copy(update=back)
                self._added(session_id, log)
            return self._begin(session_id, directory, files, log, is_undo=True)

    def points(self, session_id: str) -> list[Point]:
        """Return the points that can be undone, newest first."""
        last = self.last(session_id)
        if last is None or not last.done:
            return []
        return [Point(**{name: getattr(last, name) for name in Point.model_fields}), *last.earlier]

    def last(self, session_id: str) -> RewindJournal | None:
        return self._storage.record(self._path(session_id), RewindJournal)

    def check_finished(self, session_id: str) -> None:
        if session_id in self._stuck:
            raise Invalid(tr("A rewind of this session is unfinished. See Recovery."))

    def recover(self) -> None:
        for session_id in self._sessions.with_own_file("rewind.json"):
            with suppress(KxenError):  # It is a finding.
                self._resume(session_id)

    def findings(self) -> list[Finding]:
        return [
            it for it in self._stuck.copy().values() if self._storage.fs.stamp(it.evidence.path)
        ]

    @contextmanager
    def _alone(self, session_id: str, with_files: bool) -> Iterator[str]:
        directory = self._sessions.meta(session_id).directory
        with self._sessions.idle(session_id), ExitStack() as held:
            self._sessions.check_writable(session_id)
            if with_files:
                held.enter_context(self.checkpoints.alone_in(directory))
            yield directory

    def _log_step(self, session_id: str, message_id: str) -> LogStep:
        ids = list(self._sessions.sound_index(session_id).rows)
        if message_id not in ids:
            raise NoSuchMessage(message_id)
        return LogStep(
            last_kept=message_id, dropped=ids[ids.index(message_id) + 1 :], branch_id=new_id("ses")
        )

    def _begin(
        self,
        session_id: str,
        directory: str,
        files: FileStep | None,
        log: LogStep | None,
        *,
        is_undo: bool = False,
    ) -> RewindJournal:
        earlier: list[Point] = []
        with suppress(KxenError):
            earlier = self.points(session_id)[: POINTS_KEPT - 1]
        turn = earlier[0].turn + 1 if earlier else 0
        journal = RewindJournal(
            files=files, log=log, turn=turn, at=now_ms(), is_undo=is_undo, earlier=earlier
        )
        if files:
            slot = turn % (POINTS_KEPT + 1)  # One that no stored point uses.
            for side, state in (("old", files.old), ("new", files.new)):
                self.checkpoints.hold(directory, f"{session_id}-{slot}-{side}", state)
        self._save(session_id, journal)
        return self._finish(session_id, journal)

    def _resume(self, session_id: str) -> Resolved:
        if (journal := self.last(session_id)) and not journal.done:
            with self._sessions.idle(session_id):
                self._finish(session_id, journal)
        return Resolved(tr("The rewind is finished."), session_id=session_id)

    def _finish(self, session_id: str, journal: RewindJournal) -> RewindJournal:
        try:
            if files := journal.files:
                directory = self._sessions.meta(session_id).directory
                left_alone = self.checkpoints.apply(
                    directory, files.old, files.new, files.coverage()
                )
                journal = journal.model_copy(update={"left_alone": left_alone})
            if journal.log:
                self._change_log(session_id, journal.log)
            return self._close(session_id, journal)
        except KxenError as error:
            self._note(session_id, journal, error)
            raise

    def _change_log(self, session_id: str, step: LogStep) -> None:
        sessions = self._sessions
        rest = self._log_step(session_id, step.last_kept).dropped
        if rest not in (step.dropped, step.added):
            raise Invalid(tr("The conversation has moved on since."))
        if (
            rest == step.dropped
            and rest
            and not self._storage.fs.stamp(sessions.paths(step.branch_id).meta)
        ):
            fork(sessions, session_id, step.last_kept, branch_id=step.branch_id, with_the_rest=True)
        # Also if it looks done: a crash may have left the log unsynced, or its meta behind.
        kept = sessions.sound_index(session_id).rows[step.last_kept] + 1
        sessions.rewrite(
            session_id,
            chain(islice(sessions.messages(session_id), kept), self._added(session_id, step)),
        )

    def _added(self, session_id: str, step: LogStep) -> Iterator[Message]:
        """Under the ids that they had, by which their checkpoints and summary know them."""
        if not (step.added and step.added_from):
            return iter(())
        kept = self._sessions.sound_index(session_id).rows[step.last_kept] + 1
        with suppress(KxenError):
            if len(self._sessions.sound_index(step.added_from)) >= kept + len(step.added):
                copies = islice(self._sessions.messages(step.added_from), kept, None)
                return (
                    copy.model_copy(update={"id": its_id, "session_id": session_id})
                    for its_id, copy in zip(step.added, copies, strict=False)
                )
        raise Invalid(tr("The branch that held the dropped messages has been deleted or cut."))

    def _close(self, session_id: str, journal: RewindJournal) -> RewindJournal:
        journal = journal.model_copy(update={"done": True})
        self._save(session_id, journal)
        if self._stuck.pop(session_id, None):
            self._storage.feed.publish(TroubleChanged())
        self._storage.feed.publish(Rewound(session_id))
        return journal

    def _note(self, session_id: str, journal: RewindJournal, error: KxenError) -> None:
        def give_up() -> Resolved:
            self._close(session_id, journal.model_copy(update={"log": None}))
            return Resolved(tr("It is left as it is."), session_id=session_id)

        effect = tr(
            "The conversation stays as it is now. Undo Rewind puts back any file that was changed."
        )
        found = self._storage.finding(
            FindingKind.UNFINISHED,
            self._path(session_id),
            error,
            Remedy("retry", tr("Try Again"), partial(self._resume, session_id)),
            Remedy("abandon", tr("Give It Up"), give_up, effect),
            headline=tr("A rewind could not be finished"),
            safe=tr("The files and messages as they were before it are kept."),
        )
        self._stuck[session_id] = replace(found, session_id=session_id)
        self._storage.feed.publish(TroubleChanged())

    def _save(self, session_id: str, journal: RewindJournal) -> None:
        with self._sessions.alive(session_id):
            self._storage.save(self._path(session_id), pretty(journal))

    def _path(self, session_id: str) -> Path:
        return self._sessions.paths(session_id).desktop / "rewind.json"
