"""This module defines a conversation's queue of messages that a bot has yet to take up."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from pydantic import Field

from kxen_desktop.store.base.records import Id, UInt
from kxen_desktop.store.bots.values import Actor, Hash, Plain, Tagged, check, hash_of, now


class Payload(Plain):
    message_id: Id
    task_id: Id | None = None
    delegation_depth: UInt
    hop_count: UInt


class Envelope(Plain):
    delivery_id: Id
    recipient: Actor
    created_at_ms: UInt = now()
    payload_fingerprint: Hash
    payload: Payload


class Token(Plain):
    generation: Id
    delivery_ids: list[Id]


class Enqueued(Tagged):
    type: Literal["enqueued"] = "enqueued"
    envelope: Envelope
    position: Literal["front", "back"] = "back"


class Handled(Tagged):
    type: Literal["claimed", "acknowledged", "released"]
    token: Token


class Refused(Tagged):
    type: Literal["rejected"] = "rejected"
    delivery_id: Id
    generation: Id | None = None
    reason: str


class Stuck(Tagged):
    type: Literal["blocked"] = "blocked"
    delivery_id: Id
    reason: str


DeliveryEvent = Annotated[Enqueued | Handled | Refused | Stuck, Field(discriminator="type")]


def fingerprint(recipient: Actor, payload: Payload) -> str:
    return hash_of({"recipient": recipient, "payload": payload})


@dataclass
class Deliveries:
    envelopes: dict[str, Envelope] = field(default_factory=dict)
    waiting: list[str] = field(default_factory=list)  # The claimed ones are not among them.
    claim: Token | None = None

    def __copy__(self) -> "Deliveries":
        return replace(self, envelopes=self.envelopes.copy(), waiting=self.waiting.copy())

    @property
    def in_flight(self) -> list[str]:
        return self.claim.delivery_ids if self.claim else []

    def apply(self, event: DeliveryEvent) -> None:
        if isinstance(event, Enqueued):
            it = event.envelope
            check(it.payload_fingerprint == fingerprint(it.recipient, it.payload), event.type)
            check(it.delivery_id not in (*self.waiting, *self.in_flight), event.type)
            self.envelopes[it.delivery_id] = it
            self.waiting.insert(len(self.waiting) * (event.position == "back"), it.delivery_id)
        elif isinstance(event, Refused | Stuck):
            self._drop(event)
        elif event.type == "claimed":
            count = len(ids := event.token.delivery_ids)
            check(self.claim is None and ids and self.waiting[:count] == ids, event.type)
            self.claim, self.waiting = event.token, self.waiting[count:]
        else:
            check(self.claim == event.token, event.type)
            self.waiting[:0] = self.in_flight * (event.type == "released")
            self.claim = None

    def _drop(self, event: Refused | Stuck) -> None:
        if self.claim and event.delivery_id in self.in_flight:
            check(isinstance(event, Stuck) or event.generation == self.claim.generation, event.type)
            rest = [it for it in self.in_flight if it != event.delivery_id]
            self.claim = self.claim.but(delivery_ids=rest) if rest else None
        else:
            check(event.delivery_id in self.waiting, event.type)
            self.waiting.remove(event.delivery_id)
