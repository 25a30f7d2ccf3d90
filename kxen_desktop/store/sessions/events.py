"""This module defines what the session store announces."""

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.records import Message, SessionMeta


@frozen
class MetaSaved(Change):
    meta: SessionMeta


@frozen
class MessageAppended(Change):
    row: int
    message: Message


@frozen
class HistoryChanged(Change):
    """This event means that the log or its compaction changed other than by our own append."""

    session_id: str


@frozen
class SessionRemoved(Change):
    session_id: str


@frozen
class MetaDamaged(Change):
    session_id: str
    reason: str


@frozen
class SessionBlocked(Change):
    session_id: str


@frozen
class SessionRepaired(Change):
    session_id: str
