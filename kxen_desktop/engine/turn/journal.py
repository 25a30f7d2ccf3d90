"""A journal records a reply and its tool calls until the conversation has them."""

from collections.abc import Callable
from typing import Protocol

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.sessions.detail import MessageDetail
from kxen_desktop.store.sessions.records import Message, ToolCallPart


class TurnJournal(Protocol):
    """A TurnJournal's steps are durable when they return.

    A call is known by its place in the round.

    A call that was started and never finished is UNKNOWN, and is never run again.
    """

    message_id: str

    def requesting(self, detail: MessageDetail) -> None: ...

    def add(self, *, text: str = "", reasoning: str = "") -> None: ...

    def prepared(self, round_: Message) -> None: ...

    def approving(self, approval: Message) -> None: ...

    def started(self, position: int, call: ToolCallPart) -> None: ...

    def finished(self, position: int, call: ToolCallPart) -> None: ...

    def keep(self, reply: Message) -> None: ...

    def settled(self) -> None: ...


class NoJournal:
    """This journal records nothing. One that needs only some of the steps begins from it."""

    def __init__(self) -> None:
        self.message_id = new_id("msg")

    def requesting(self, detail: MessageDetail) -> None: ...

    def add(self, *, text: str = "", reasoning: str = "") -> None: ...

    def prepared(self, round_: Message) -> None: ...

    def approving(self, approval: Message) -> None: ...

    def started(self, position: int, call: ToolCallPart) -> None: ...

    def finished(self, position: int, call: ToolCallPart) -> None: ...

    def keep(self, reply: Message) -> None: ...

    def settled(self) -> None: ...


class RoundNotKept(Exception):
    """This error means that a round was not kept in the conversation.

    The round's journal holds it, so nothing may go into the conversation ahead of it.
    """

    def __init__(self, cause: BaseException) -> None:
        self.cause = cause


def hand_over(journal: TurnJournal, reply: Message, save: Callable[[Message], object]) -> None:
    """Save the reply and end its journal. If saving fails, the journal keeps the reply."""
    try:
        save(reply)
    except KxenError:
        journal.keep(reply)
        raise
    journal.settled()
