"""What the session store announces."""

from dataclasses import dataclass

from kxen_desktop.store.feed import Change
from kxen_desktop.store.sessions.records import Message, SessionMeta


@dataclass(frozen=True, slots=True)
class MetaSaved(Change):
    meta: SessionMeta


@dataclass(frozen=True, slots=True)
class MessageAppended(Change):
    row: int
    message: Message


@dataclass(frozen=True, slots=True)
class LogRewritten(Change):
    session_id: str


@dataclass(frozen=True, slots=True)
class SessionBlocked(Change):
    session_id: str
