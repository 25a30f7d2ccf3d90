"""A run announces these events on the feed."""

import threading
import time
from dataclasses import field

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.records import ToolCallPart


@frozen
class ReplyStarted(Change):
    session_id: str
    message_id: str
    model: ModelRef


@frozen
class ReplyGrew(Change):
    session_id: str
    text: str = ""
    reasoning: str = ""


@frozen
class PendingRetry:
    """This event says that a request has failed, and is to be made again."""

    cause: str
    number: int
    of: int | None  # None while it waits for the network, which uses up no try.
    seconds: float
    began: float = field(default_factory=time.monotonic)
    hurry: threading.Event = field(default_factory=threading.Event)

    @property
    def seconds_left(self) -> float:
        return max(self.began + self.seconds - time.monotonic(), 0)


@frozen
class RetryChanged(Change):
    session_id: str
    pending: PendingRetry | None


@frozen
class Compacting(Change):
    session_id: str
    active: bool


@frozen
class Throttled(Change):
    """This event says that a call waits for one of the user's limits, or has stopped waiting."""

    session_id: str
    active: bool


@frozen
class BudgetWarning(Change):
    text: str


@frozen
class CallsChanged(Change):
    """This event holds a reply's tool calls as far as they have come.

    From here on the reply has its round's id.
    """

    session_id: str
    message_id: str
    calls: tuple[ToolCallPart, ...]


@frozen
class CallOutput(Change):
    session_id: str
    text: str


@frozen
class TurnNote(Change):
    """This event says what a turn goes without, such as a checkpoint or an MCP server."""

    session_id: str
    text: str


@frozen
class CrewChanged(Change):
    """This event says that a teammate has started or ended work, or has mail for the lead."""

    session_id: str


@frozen
class MemberSaid(Change):
    """This event wraps what a teammate's run announces.

    Unwrapped, that would pass for the session's own.
    """

    session_id: str
    name: str
    change: Change


@frozen
class SubAgentSaid(Change):
    """This event wraps what a sub-agent's run announces, as `MemberSaid` does."""

    agent_id: str
    change: Change


@frozen
class WorkflowChanged(Change):
    session_id: str


@frozen
class BotSaid(Change):
    """This event wraps what a bot's run or its builder announces, as `MemberSaid` does."""

    id: str
    change: Change


@frozen
class BotRunRested(Change):
    """This event says that a bot's run has ended, or waits for the user."""

    run_id: str
    bot_name: str
    status: str
