"""The window hears of runs through signals, and keeps what each has written so far."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from kxen_desktop.engine.events import (
    CallOutput,
    CallsChanged,
    Compacting,
    CrewChanged,
    PendingRetry,
    ReplyGrew,
    ReplyStarted,
    RetryChanged,
    Throttled,
)
from kxen_desktop.engine.sessions.driver_events import (
    DriverEvent,
    SessionFailed,
    SessionRested,
    SessionStopping,
    SessionWorking,
    TurnAbandoned,
)
from kxen_desktop.engine.turn.approvals import ApprovalChanged, PendingApproval, through
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.events import MessageAppended, SessionRemoved, SessionRepaired
from kxen_desktop.ui.chat.live import LiveReply
from kxen_desktop.ui.context import AppContext


class Runs(QObject):
    """This class only shows runs. `context.driver` starts and stops them."""

    running_changed = Signal(str, bool)
    approval_changed = Signal(str)
    retry_changed = Signal(str)
    reply_changed = Signal(str)
    team_changed = Signal(str)
    ended = Signal(str, bool)  # Unless it was stopped; with whether it was answered.
    failed = Signal(str, object)  # The session, and an error that no stored message records.

    def __init__(self, context: AppContext, parent: QObject) -> None:
        super().__init__(parent)
        self._driver = context.driver
        self._replies = context.lasting("replies", dict[str, LiveReply]())
        self.approvals = context.lasting("approvals", dict[str, PendingApproval]())
        self.retries = context.lasting("retries", dict[str, PendingRetry]())
        context.engine.approvals.approver = through(context.root.feed)
        context.driven.connect(self._follow_driver)
        context.changed.connect(self._follow)
        context.grew.connect(self._follow)

    def reply(self, session_id: str) -> LiveReply | None:
        return self._replies.get(session_id)

    def _follow_driver(self, event: DriverEvent) -> None:
        match event:
            case SessionWorking(session_id):
                self.running_changed.emit(session_id, True)
            case SessionStopping(session_id):
                self._change_reply(session_id, lambda it: replace(it, stopping=True))
            case TurnAbandoned(session_id):
                reply = self._replies.pop(session_id, None)
                if reply and (reply.text or reply.reasoning or reply.calls):
                    self._replies[session_id] = replace(reply, unsaved=True)
                self.reply_changed.emit(session_id)
            case SessionRested(session_id, answered, was_stopped):
                self.running_changed.emit(session_id, False)
                if not was_stopped:
                    self.ended.emit(session_id, answered)
            case SessionFailed(session_id, error):
                self.failed.emit(session_id, error)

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
            case ReplyGrew() | Throttled() | Compacting() | CallsChanged() | CallOutput():
                self._change_reply(change.session_id, lambda it: it.after(change))
            case RetryChanged(session_id, retry):
                self.retries.pop(session_id, None)
                self.retries |= {session_id: retry} if retry else {}
                self._change_reply(session_id, lambda it: it.after(change))
                self.retry_changed.emit(session_id)
            case CrewChanged(session_id):
                self.team_changed.emit(session_id)
            case MessageAppended(_, message):
                reply = self._replies.get(message.session_id)
                if reply and reply.message_id == message.id:
                    del self._replies[message.session_id]
            case SessionRepaired(session_id) if not self._driver.is_running(session_id):
                self._replies.pop(session_id, None)
                self.reply_changed.emit(session_id)
            case SessionRemoved(session_id):
                self._replies.pop(session_id, None)

    def _change_reply(self, session_id: str, change: Callable[[LiveReply], LiveReply]) -> None:
        if reply := self._replies.get(session_id):
            self._replies[session_id] = change(reply)
            self.reply_changed.emit(session_id)
