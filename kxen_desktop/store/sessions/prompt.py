"""This module defines what the user sends.

It is complete, so nothing more has to be read to store it.
"""

from dataclasses import field
from urllib.parse import urlsplit

from kxen_desktop.frozen import frozen
from kxen_desktop.store.sessions.records import (
    ContextItem,
    ContextPart,
    ContextSourcesPart,
    ImagePart,
    Message,
    NoteItem,
    Part,
    TextPart,
    UrlItem,
)
from kxen_desktop.store.sessions.results import InlineImage

COMPACT_COMMAND = "/compact"


@frozen
class Prompt:
    text: str
    sources: list[ContextItem] = field(default_factory=list)
    context: str = ""  # What the sources held when they were attached.
    images: list[InlineImage] = field(default_factory=list)

    @classmethod
    def of(cls, message: Message) -> "Prompt":
        parts = message.parts
        return cls(
            "\n\n".join(part.text for part in parts if isinstance(part, TextPart)),
            [item for part in parts if isinstance(part, ContextSourcesPart) for item in part.items],
            "".join(part.text for part in parts if isinstance(part, ContextPart)),
            [
                InlineImage(media_type=part.media_type, data=part.data)
                for part in parts
                if isinstance(part, ImagePart)
            ],
        )

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.sources or self.images)

    @property
    def asks_to_compact(self) -> bool:
        return self.text.strip() == COMPACT_COMMAND and not (self.sources or self.images)

    def parts(self) -> list[Part]:
        parts: list[Part] = [TextPart(text=self.text if self.text.strip() else "")]
        if self.sources:
            parts.append(ContextSourcesPart(items=[without_secrets(item) for item in self.sources]))
        if self.context:
            parts.append(ContextPart(text=self.context))
        return parts + [ImagePart(media_type=it.media_type, data=it.data) for it in self.images]


def without_secrets(item: ContextItem) -> ContextItem:
    """Return the item as a message holds it, where a URL has no user, query or fragment."""
    if not isinstance(item, UrlItem):
        return item
    try:
        parts = urlsplit(item.url)
    except ValueError:
        return item.model_copy(update={"url": ""})
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="")
    return item.model_copy(update={"url": bare.geturl()})


def name_of(item: ContextItem) -> str:
    if isinstance(item, NoteItem):
        return item.text
    return item.url if isinstance(item, UrlItem) else item.path


def as_steering(message: Message) -> Message:
    """Mark a message that joined a turn under way. kxen ignores the field."""
    return message.model_copy(update={"steers": True})


def is_steering(message: Message) -> bool:
    return (message.model_extra or {}).get("steers") is True


def toward_goal(message: Message, goal_id: str) -> Message:
    """Mark a message that the app wrote for a goal. kxen ignores the field."""
    return message.model_copy(update={"toward_goal": goal_id})


def under_goal(message: Message, goal_id: str) -> Message:
    """Mark a message of the user's whose turn counts against a goal. kxen ignores the field."""
    return message.model_copy(update={"under_goal": goal_id})


def goal_over(message: Message) -> object:
    """Return the id of the goal that the message's turn counts against, whoever wrote it."""
    return goal_of(message) or (message.model_extra or {}).get("under_goal")


def goal_of(message: Message) -> object:
    """Return the id of the goal for which the app wrote the message, if it did."""
    return (message.model_extra or {}).get("toward_goal")
