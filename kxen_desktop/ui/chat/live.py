"""This module holds a reply that is not stored yet, as the feed has told of it."""

from dataclasses import replace

from kxen_desktop.engine.events import (
    CallOutput,
    CallsChanged,
    Compacting,
    PendingRetry,
    ReplyGrew,
    ReplyStarted,
    RetryChanged,
    Throttled,
)
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.records import ToolCallPart


@frozen
class LiveReply:
    message_id: str
    model: ModelRef
    text: str = ""
    reasoning: str = ""
    retry: PendingRetry | None = None
    compacting: bool = False
    throttled: bool = False
    calls: tuple[ToolCallPart, ...] = ()
    output: str = ""  # Of the call that is running.
    awaits_approval: bool = False
    stopping: bool = False
    unsaved: bool = False

    def after(self, change: Change) -> "LiveReply":
        match change:
            case ReplyGrew(_, text, reasoning):
                return replace(self, text=self.text + text, reasoning=self.reasoning + reasoning)
            case RetryChanged(_, pending):
                return replace(self, retry=pending, text="", reasoning="")
            case Throttled(_, active):
                return replace(self, throttled=active)
            case Compacting(_, active):
                return replace(self, compacting=active)
            case CallsChanged(_, message_id, calls):
                return replace(self, message_id=message_id, calls=calls, output="")
            case CallOutput(_, text):
                return replace(self, output=text)
        return self


class LiveReplies(dict[object, LiveReply]):
    """This dict holds the live replies of runs beside a session's own.

    Its keys are whatever tells the runs apart.
    """

    def take(self, key: object, change: Change) -> None:
        if isinstance(change, ReplyStarted):
            self[key] = LiveReply(change.message_id, change.model)
        elif key in self:
            self[key] = self[key].after(change)
