"""The session driver announces these events on the feed."""

from dataclasses import dataclass

from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.records import Message


class DriverEvent(Change):
    """A driver event is published on the client's thread, so a client may act on it at once."""


@dataclass(frozen=True)
class SessionWorking(DriverEvent):
    """This event says that a run has begun in the session."""

    session_id: str


@dataclass(frozen=True)
class SessionStopping(DriverEvent):
    """This event says that the session's run has been told to stop."""

    session_id: str


@dataclass(frozen=True)
class TurnClosed(DriverEvent):
    """This event says that a turn is over, and carries its saved closing message."""

    session_id: str
    message: Message


@dataclass(frozen=True)
class TurnAbandoned(DriverEvent):
    """This event says that a turn is over without a closing message.

    `SessionFailed` follows with the cause.
    """

    session_id: str


@dataclass(frozen=True)
class WorkflowReturned(DriverEvent):
    """This event says that a workflow that ran outside any turn has its result."""

    session_id: str
    result: str
    summary: str


@dataclass(frozen=True)
class SessionRested(DriverEvent):
    """This event says that the session's run is over, and that no other follows it."""

    session_id: str
    answered: bool
    was_stopped: bool


@dataclass(frozen=True)
class SessionFailed(DriverEvent):
    """This event says that the session has met an error that no stored message records."""

    session_id: str
    error: Exception


@dataclass(frozen=True)
class SchedulesCounted(DriverEvent):
    """This event says how many schedules wait for the user's yes."""

    waiting: int


@dataclass(frozen=True)
class BotsCounted(DriverEvent):
    """This event says how many things on the bots' side wait for the user."""

    waiting: int
