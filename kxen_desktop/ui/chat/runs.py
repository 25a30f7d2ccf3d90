"""The runs in progress, in any number of sessions, and what each has written so far."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.events import (
    CallOutput,
    CallsChanged,
    Compacting,
    CrewChanged,
    RateLimited,
    ReplyGrew,
    ReplyStarted,
    Throttled,
)
from kxen_desktop.engine.sessions.run import SessionRun
from kxen_desktop.engine.turn.approvals import ApprovalChanged, PendingApproval, through
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.events import MessageAppended, SessionRemoved, SessionRepaired
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.ui.chat.live import LiveReply
from kxen_desktop.ui.context import AppContext


class Runs(QObject):
    """The queue, team mail and the goal follow an answered run. After any other, they wait."""

    running_changed = Signal(str, bool)
    approval_changed = Signal(str)
    reply_changed = Signal(str)
    team_changed = Signal(str)
    ended = Signal(str, bool)  # Unless it was stopped; with whether it was answered.
    failed = Signal(str, object)  # The session, and an error that no stored message records.

    def __init__(self, context: AppContext, parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self._outbox, self._goals = context.engine.outbox, context.engine.goals
        self._running: dict[str, CancelToken] = {}
        self._replies: dict[str, LiveReply] = {}
        self._submitting: set[str] = set()
        self._making_way: set[str] = set()  # Stopped for a message that is to follow at once.
        self.approvals: dict[str, PendingApproval] = {}
        context.engine.approvals.approver = through(context.root.feed)
        self._held: set[str] = set()
        context.changed.connect(self._follow)

    @property
    def count(self) -> int:
        return len(self._running)

    def has_team_at_work(self, session_id: str | None = None) -> bool:
        crew = self._context.engine.crew.made
        return crew is not None and crew.is_at_work(session_id)

    def is_running(self, session_id: str) -> bool:
        return session_id in self._running

    def reply(self, session_id: str) -> LiveReply | None:
        return self._replies.get(session_id)

    def submit(
        self, session_id: str, prompt: Callable[[], Prompt], saved: Callable[[], None]
    ) -> None:
        """Send, or queue during a run. `prompt` runs on a worker; `saved` once it is durable."""
        if session_id in self._submitting:
            return  # The same text, which has not left the box yet.
        self._submitting.add(session_id)

        def accepted() -> None:
            self._submitting.discard(session_id)
            saved()

        if self.is_running(session_id):
            self._enqueue(session_id, prompt, accepted)
        else:
            chat = self._context.engine.chat
            self._begin(
                session_id, lambda cancel: chat.send(session_id, prompt(), cancel), accepted
            )

    def retry(self, session_id: str) -> None:
        self.start(session_id, partial(self._context.engine.chat.retry, session_id))

    def start(self, session_id: str, begin: Callable[[CancelToken], SessionRun | None]) -> None:
        """At the user's wish."""
        if not self.is_running(session_id):
            if crew := self._context.engine.crew.made:
                crew.heard_from_user(session_id)
            self._begin(session_id, begin)

    def resume(self, session_id: str) -> None:
        self._context.tasks.save(
            lambda: self._outbox.resume(session_id),
            done=lambda _: self.advance(session_id),
            failed=lambda error: self.failed.emit(session_id, error),
        )

    def pursue(self, session_id: str, goal_id: str) -> None:
        self._context.tasks.save(
            lambda: self._goals.resume(session_id, goal_id),
            done=lambda _: self.advance(session_id),
            failed=lambda error: self.failed.emit(session_id, error),
        )

    def hold_queue(self, session_id: str, held: bool) -> None:
        """While a waiting message is being edited."""
        (self._held.add if held else self._held.discard)(session_id)
        self.advance(session_id)

    def stop(self, session_id: str) -> None:
        """Everything in the session that could spend."""
        self.stop_turn(session_id)
        if crew := self._context.engine.crew.made:
            crew.stop(session_id)

    def stop_turn(self, session_id: str) -> None:
        self._making_way.discard(session_id)
        self._pause(session_id)
        self._cancel(session_id)

    def stop_all(self) -> None:
        for session_id in {*self._running, *self._held}:
            self.stop(session_id)

    def _pause(self, session_id: str) -> None:
        if goal_id := self._context.engine.hold(session_id):  # Its clock stops too.
            pause = partial(self._context.root.goals.pause, goal_id)
            self._context.tasks.save(
                pause, failed=lambda error: self.failed.emit(session_id, error)
            )

    def _cancel(self, session_id: str) -> None:
        if cancel := self._running.get(session_id):
            cancel.cancel()
            self._change_reply(session_id, lambda reply: replace(reply, stopping=True))

    def _enqueue(
        self, session_id: str, prompt: Callable[[], Prompt], accepted: Callable[[], None]
    ) -> None:
        under_way = self._running[session_id]
        was_stopping = under_way.cancelled

        def enqueue() -> bool:
            interrupts = self._outbox.interrupts()
            self._outbox.add(session_id, prompt(), first=interrupts)
            return interrupts

        def queued(interrupts: bool) -> None:
            accepted()
            if under_way.cancelled and not was_stopping and session_id not in self._making_way:
                self._outbox.pause(session_id)  # Stop came meanwhile, and covers this one too.
            elif (interrupts or was_stopping) and self._running.get(session_id) is under_way:
                self._making_way.add(session_id)
                self._cancel(session_id)
            else:
                self.advance(session_id)

        def fail(error: Exception) -> None:
            self._submitting.discard(session_id)
            self.failed.emit(session_id, error)

        self._context.tasks.save(enqueue, done=queued, failed=fail)

    def advance(self, session_id: str) -> None:
        """Start whatever is released, unless the session is busy."""
        if self.is_running(session_id) or session_id in self._held or not self._context.is_open:
            return
        if begin := self._context.engine.next_work(session_id):
            self._begin(session_id, begin)

    def _begin(
        self,
        session_id: str,
        begin: Callable[[CancelToken], SessionRun | None],
        accepted: Callable[[], None] | None = None,
    ) -> None:
        cancel = self._running[session_id] = CancelToken()
        self.running_changed.emit(session_id, True)
        tasks = self._context.tasks

        def fail(error: Exception) -> None:
            if (reply := self._replies.get(session_id)) and (
                reply.text or reply.reasoning or reply.calls
            ):
                self._replies[session_id] = replace(reply, unsaved=True)
            else:
                self._replies.pop(session_id, None)
            self.reply_changed.emit(session_id)
            self._end(session_id, answered=False)
            self.failed.emit(session_id, error)

        def refuse(error: Exception) -> None:
            if accepted:
                self._submitting.discard(session_id)
            fail(error)

        def close(message: Message) -> None:
            self._end(session_id, answered=split_ending(message)[1].answered)

        def execute(run: SessionRun | None) -> None:
            if run is None:
                self._end(session_id, answered=True)
                return
            tasks.run(run.execute, done=close, failed=fail)
            if accepted:
                accepted()

        tasks.save(lambda: begin(cancel), done=execute, failed=refuse)

    def _end(self, session_id: str, *, answered: bool) -> None:
        was_stopped = self._running.pop(session_id).cancelled
        if not answered and session_id not in self._making_way:
            self._pause(session_id)
        self._making_way.discard(session_id)
        self.advance(session_id)
        if not self.is_running(session_id):
            self.running_changed.emit(session_id, False)
            if not was_stopped:
                self.ended.emit(session_id, answered)

    def _follow(self, change: Change) -> None:
        match change:
            case ReplyStarted(session_id, message_id, model):
                self._replies[session_id] = LiveReply(message_id, model)
                self.reply_changed.emit(session_id)
            case ApprovalChanged(session_id, pending):
                self.approvals.pop(session_id, None)
                self.approvals |= {session_id: pending} if pending else {}
                is_its_own = pending is not None and not pending.question.asker
                self._change_reply(session_id, lambda it: replace(it, awaits_approval=is_its_own))
                self.approval_changed.emit(session_id)
            case (
                ReplyGrew()
                | RateLimited()
                | Throttled()
                | Compacting()
                | CallsChanged()
                | CallOutput()
            ):
                self._change_reply(change.session_id, lambda it: it.after(change))
            case CrewChanged(session_id):
                self.advance(session_id)
                self.team_changed.emit(session_id)
            case MessageAppended(_, message):
                reply = self._replies.get(message.session_id)
                if reply and reply.message_id == message.id:
                    del self._replies[message.session_id]
            case SessionRepaired(session_id) if not self.is_running(session_id):
                self._replies.pop(session_id, None)
                self.reply_changed.emit(session_id)
            case SessionRemoved(session_id):
                self._replies.pop(session_id, None)
                self.stop(session_id)
                self._context.tasks.run(lambda: self._context.engine.commands.stop_all(session_id))

    def _change_reply(self, session_id: str, change: Callable[[LiveReply], LiveReply]) -> None:
        if reply := self._replies.get(session_id):
            self._replies[session_id] = change(reply)
            self.reply_changed.emit(session_id)
