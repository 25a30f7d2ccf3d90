"""What the session store announces."""

from kxen_desktop.store.feed import Change
from kxen_desktop.store.sessions.records import Message, SessionMeta
from kxen_desktop.values import value_class


@value_class
class MetaSaved(Change):
    meta: SessionMeta


@value_class
class MessageAppended(Change):
    row: int
    message: Message


@value_class
class HistoryChanged(Change):
    """The log or its compaction changed other than by our own append."""

    session_id: str


@value_class
class SessionRemoved(Change):
    session_id: str


@value_class
class MetaDamaged(Change):
    session_id: str
    reason: str


@value_class
class SessionBlocked(Change):
    session_id: str


@value_class
class SessionRepaired(Change):
    session_id: str
