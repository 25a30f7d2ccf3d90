"""The runs in progress, in any number of sessions, and what each has written so far."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.changes import RateLimited, ReplyGrew, ReplyStarted
from kxen_desktop.engine.run import Run
from kxen_desktop.store.feed import Change
from kxen_desktop.store.records import ModelRef
from kxen_desktop.store.sessions.changes import MessageAppended
from kxen_desktop.ui.context import AppContext


@dataclass(frozen=True)
class LiveReply:
    message_id: str
    model: ModelRef
    text: str = ""
    reasoning: str = ""
    rate_limit_seconds: float | None = None
    stopping: bool = False
    unsaved: bool = False


class Runs(QObject):
    running_changed = Signal(str, bool)
    reply_changed = Signal(str)
    failed = Signal(str, object)  # The session, and why its prompt or reply was not saved.

    def __init__(self, context: AppContext, parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self._running: dict[str, CancelToken] = {}
        self._replies: dict[str, LiveReply] = {}
        context.changed.connect(self._follow)

    @property
    def count(self) -> int:
        return len(self._running)

    def is_running(self, session_id: str) -> bool:
        return session_id in self._running

    def reply(self, session_id: str) -> LiveReply | None:
        return self._replies.get(session_id)

    def send(self, session_id: str, text: str, saved: Callable[[], None]) -> None:
        """`saved` is called once the prompt is durable."""
        chat = self._context.engine.chat
        self._begin(session_id, lambda cancel: chat.send(session_id, text, cancel), saved)

    def retry(self, session_id: str) -> None:
        chat = self._context.engine.chat
        self._begin(session_id, lambda cancel: chat.retry(session_id, cancel), lambda: None)

    def stop(self, session_id: str) -> None:
        if cancel := self._running.get(session_id):
            cancel.cancel()
            self._change_reply(session_id, lambda reply: replace(reply, stopping=True))

    def stop_all(self) -> None:
        for session_id in self._running:
            self.stop(session_id)

    def _begin(
        self, session_id: str, begin: Callable[[CancelToken], Run], saved: Callable[[], None]
    ) -> None:
        if self.is_running(session_id):
            return
        cancel = self._running[session_id] = CancelToken()
        self.running_changed.emit(session_id, True)
        tasks = self._context.tasks

        def fail(error: Exception) -> None:
            self._change_reply(session_id, lambda reply: replace(reply, unsaved=True))
            self._end(session_id)
            self.failed.emit(session_id, error)

        def execute(run: Run) -> None:
            tasks.run(run.execute, done=lambda _: self._end(session_id), failed=fail)
            saved()

        tasks.save(lambda: begin(cancel), done=execute, failed=fail)

    def _end(self, session_id: str) -> None:
        del self._running[session_id]
        self.running_changed.emit(session_id, False)

    def _follow(self, change: Change) -> None:
        match change:
            case ReplyStarted(session_id, message_id, model):
                self._replies[session_id] = LiveReply(message_id, model)
                self.reply_changed.emit(session_id)
            case ReplyGrew(session_id, text, reasoning):
                self._change_reply(
                    session_id,
                    lambda it: replace(it, text=it.text + text, reasoning=it.reasoning + reasoning),
                )
            case RateLimited(session_id, seconds):
                self._change_reply(session_id, lambda it: replace(it, rate_limit_seconds=seconds))
            case MessageAppended(_, message):
                reply = self._replies.get(message.session_id)
                if reply and reply.message_id == message.id:
                    del self._replies[message.session_id]

    def _change_reply(self, session_id: str, change: Callable[[LiveReply], LiveReply]) -> None:
        if reply := self._replies.get(session_id):
            self._replies[session_id] = change(reply)
            self.reply_changed.emit(session_id)
