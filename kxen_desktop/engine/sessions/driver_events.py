"""The session driver announces these events on the feed."""

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.records import Message


class DriverEvent(Change):
    """A driver event is published on the client's thread, so a client may act on it at once."""


@frozen
class SessionWorking(DriverEvent):
    """This event says that a run has begun in the session."""

    session_id: str


@frozen
class SessionStopping(DriverEvent):
    """This event says that the session's run has been told to stop."""

    session_id: str


@frozen
class TurnClosed(DriverEvent):
    """This event says that a turn is over, and carries its saved closing message."""

    session_id: str
    message: Message


@frozen
class TurnAbandoned(DriverEvent):
    """This event says that a turn is over without a closing message.

    `SessionFailed` follows with the cause.
    """

    session_id: str


@frozen
class WorkflowReturned(DriverEvent):
    """This event says that a workflow that ran outside any turn has its result."""

    session_id: str
    result: str
    summary: str


@frozen
class SessionRested(DriverEvent):
    """This event says that the session's run is over, and that no other follows it."""

    session_id: str
    answered: bool
    was_stopped: bool


@frozen
class SessionFailed(DriverEvent):
    """This event says that the session has met an error that no stored message records."""

    session_id: str
    error: Exception


@frozen
class SchedulesCounted(DriverEvent):
    """This event says how many schedules wait for the user's yes."""

    waiting: int


@frozen
class BotsCounted(DriverEvent):
    """This event says how many things on the bots' side wait for the user."""

    waiting: int
