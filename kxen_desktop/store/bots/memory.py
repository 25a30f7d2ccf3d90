"""This module defines the stream of what one bot remembers."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.base.records import Id, UInt
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.bots.stream import Stream, StreamKind
from kxen_desktop.store.bots.values import Actor, Plain, Ref, StreamState, Tagged, check, now

# One of these would make the whole memory unreadable to kxen.
_SECRETS = (b"password", b"api_key", b"api-key", b"bearer ", b"private key", b"cookie:", b"secret=")

MemoryKind = Literal["fact", "preference", "procedure", "constraint"]


class Item(Plain):
    item_id: Id
    kind: MemoryKind
    content: str
    provenance: Ref
    version: UInt = 1
    created_at_ms: UInt = now()
    updated_at_ms: UInt = now()


class Learned(Tagged):
    type: Literal["created"] = "created"
    item: Item


class Revised(Tagged):
    type: Literal["revised"] = "revised"
    item_id: Id
    version: UInt
    content: str
    at_ms: UInt = now()


class Forgotten(Tagged):
    type: Literal["removed"] = "removed"
    item_id: Id
    version: UInt
    at_ms: UInt = now()


@dataclass
class Memory(StreamState):
    items: dict[str, Item] = field(default_factory=dict)


def remember(
    stream: Stream[Memory], actor: Actor, kind: MemoryKind, text: str, source: Ref, most: int
) -> str:
    """Returns the item's id."""
    item = Item(item_id=new_id("memory"), kind=kind, content=well_formed(text), provenance=source)

    def learned(memory: Memory) -> list[Tagged]:
        if len(memory.items) >= most:
            raise Invalid(tr("Its memory is full, at {most} items.", most=most))
        return [Learned(item=item)]

    stream.append(actor, learned)
    return item.item_id


def revise(stream: Stream[Memory], actor: Actor, item_id: str, text: str | None) -> None:
    """Replace an item's text, or remove the item if `text` is None."""

    def revised(memory: Memory) -> list[Tagged]:
        if (item := memory.items.get(item_id)) is None:
            raise Invalid(tr("That is no longer in its memory."))
        if text is None:
            return [Forgotten(item_id=item_id, version=item.version)]
        return [Revised(item_id=item_id, version=item.version + 1, content=well_formed(text))]

    stream.append(actor, revised)


def _checked(content: str) -> str:
    if not content.strip():
        raise Invalid(tr("There is nothing to remember."))
    for word in _SECRETS:
        if word in content.encode().lower():
            raise Invalid(
                tr("A memory may not hold “{word}”, as it could be a secret.", word=word.decode())
            )
    return content


def _apply(memory: Memory, event: Learned | Revised | Forgotten) -> None:
    memory.status = "active"
    if isinstance(event, Learned):
        check(event.item.item_id not in memory.items and event.item.version == 1, event.type)
        _checked(event.item.content)
        memory.items[event.item.item_id] = event.item
        return
    check(event.item_id in memory.items, event.type)
    item = memory.items[event.item_id]
    check(event.version == item.version + isinstance(event, Revised), event.type)
    if isinstance(event, Revised):
        memory.items[item.item_id] = item.but(
            content=_checked(event.content), version=event.version, updated_at_ms=event.at_ms
        )
    else:
        del memory.items[item.item_id]


_Events = Annotated[Learned | Revised | Forgotten, Field(discriminator="type")]
MEMORY = StreamKind("bot_memory", "mevt", _Events, Memory, _apply)
