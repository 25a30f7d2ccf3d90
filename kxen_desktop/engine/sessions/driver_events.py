"""The session driver announces these events on the feed."""

from dataclasses import dataclass

from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.records import Message


class DriverEvent(Change):
    """A driver event is published on the client's thread, so a client may act on it at once."""


@dataclass(frozen=True)
class SessionWorking(DriverEvent):
    """A run has begun in the session."""

    session_id: str


@dataclass(frozen=True)
class SessionStopping(DriverEvent):
    """The session's run has been told to stop."""

    session_id: str


@dataclass(frozen=True)
class TurnClosed(DriverEvent):
    """A turn is over, and this is its closing message, saved."""

    session_id: str
    message: Message


@dataclass(frozen=True)
class TurnAbandoned(DriverEvent):
    """A turn is over without a closing message. `SessionFailed` follows with the cause."""

    session_id: str


@dataclass(frozen=True)
class WorkflowReturned(DriverEvent):
    """A workflow that ran outside any turn has its result."""

    session_id: str
    result: str
    summary: str


@dataclass(frozen=True)
class SessionRested(DriverEvent):
    """The session's run is over, and no other follows it."""

    session_id: str
    answered: bool
    was_stopped: bool


@dataclass(frozen=True)
class SessionFailed(DriverEvent):
    """The session has met an error that no stored message records."""

    session_id: str
    error: Exception


@dataclass(frozen=True)
class SchedulesCounted(DriverEvent):
    """So many schedules wait for the user's yes."""

    waiting: int


@dataclass(frozen=True)
class BotsCounted(DriverEvent):
    """So many things on the bots' side wait for the user."""

    waiting: int
