"""This module defines what a reply keeps in its `desktop` field, so requests only grow. kxen
ignores that field.

It travels with the message, so a branch, a rewind and the trash need to know nothing of it.
"""

from contextlib import suppress

from pydantic import Field, StrictBool

from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import validate_record
from kxen_desktop.store.base.records import OmitEmpty, OmitNone, OwnRecord, Record, UInt
from kxen_desktop.store.sessions.records import Message


class Passage(Record):
    """A Passage is something that the app tells the model, beside the conversation."""

    key: str  # What it is about. A later passage with this key replaces it.
    text: str  # Empty once it no longer applies.
    source: OmitEmpty[str] = ""  # The knowledge that it quotes, which the user may withdraw.


class SystemPrompt(Record):
    """A SystemPrompt is sent unchanged for as long as `basis` holds.

    That is a digest of what else comes first.
    """

    basis: str
    passages: list[Passage]


class ReceivedCall(Record):
    id: str
    arguments: OmitEmpty[str] = ""  # As they were spelt, unless the stored ones spell the same.
    signature: OmitEmpty[str] = ""  # JSON.


class Received(Record):
    """This record holds a whole reply as it came.

    JSON is kept as text, so that no number or key order can change.
    """

    protocol: str
    after: str  # A digest of all that the request held.
    native: OmitEmpty[str] = ""
    calls: OmitEmpty[list[ReceivedCall]] = Field(default_factory=list)


class MessageDetail(OwnRecord):
    # What the request for this reply was the first to hold.
    system: OmitNone[SystemPrompt] = None
    updates: OmitEmpty[list[Passage]] = Field(default_factory=list)  # To the system prompt.
    additions: OmitEmpty[list[Passage]] = Field(default_factory=list)

    is_whole: OmitEmpty[StrictBool] = False  # Then no text of it is a marker, whatever it says.
    received: OmitNone[Received] = None
    context_tokens: OmitEmpty[UInt] = 0  # The provider's count of that request and this reply.


def detail_of(message: Message) -> MessageDetail | None:
    """Return a message's detail.

    It is None if no request of ours led to the message, or if the detail cannot be read.
    """
    if (stored := (message.model_extra or {}).get("desktop")) is not None:
        with suppress(Invalid):
            return validate_record(MessageDetail, stored)
    return None


def with_detail(message: Message, detail: MessageDetail | None) -> Message:
    return message.model_copy(update={"desktop": detail.model_dump()}) if detail else message


def without_passages(message: Message) -> Message:
    """Return the message without its passages, for a copy that leaves this computer.

    They quote the user's personal knowledge.
    """
    if (detail := detail_of(message)) is None:
        return message
    return with_detail(
        message, detail.model_copy(update={"system": None, "updates": [], "additions": []})
    )
