"""This module defines what the session store announces."""

from dataclasses import dataclass

from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.records import Message, SessionMeta


@dataclass(frozen=True)
class MetaSaved(Change):
    meta: SessionMeta


@dataclass(frozen=True)
class MessageAppended(Change):
    row: int
    message: Message


@dataclass(frozen=True)
class HistoryChanged(Change):
    """This event means that the log or its compaction changed other than by our own append."""

    session_id: str


@dataclass(frozen=True)
class SessionRemoved(Change):
    session_id: str


@dataclass(frozen=True)
class MetaDamaged(Change):
    session_id: str
    reason: str


@dataclass(frozen=True)
class SessionBlocked(Change):
    session_id: str


@dataclass(frozen=True)
class SessionRepaired(Change):
    session_id: str
