"""This module defines the stream of what is in doubt.

Each bot or run has at most one open record.
"""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from kxen_desktop.store.base.records import Id, UInt
from kxen_desktop.store.bots.stream import Stream, StreamKind
from kxen_desktop.store.bots.values import (
    Plain,
    Ref,
    StreamState,
    System,
    Tagged,
    check,
    derived,
    now,
)

RECOVERY = System(actor="recovery")


class Doubt(Plain):
    recovery_id: Id
    aggregate: Ref
    reason: str
    evidence: list[str]
    opened_at_ms: UInt = now()
    resolved_at_ms: UInt | None = None
    resolution: str | None = None


class Raised(Tagged):
    type: Literal["opened"] = "opened"
    record: Doubt


class Settled(Tagged):
    type: Literal["resolved"] = "resolved"
    aggregate: Ref
    resolution: str
    at_ms: UInt = now()


@dataclass
class Registry(StreamState):
    latest: dict[Ref, Doubt] = field(default_factory=dict)

    @property
    def open(self) -> dict[Ref, Doubt]:
        return {ref: it for ref, it in self.latest.items() if it.resolved_at_ms is None}


def open_record(stream: Stream[Registry], run: Ref, reason: str, evidence: list[str]) -> None:
    """Open a record for a blocked run. Such a run is final, and so only ever gets one record."""
    its_id = derived("recovery", run.id, "BotRun", reason, "initial")
    raised = Raised(
        record=Doubt(recovery_id=its_id, aggregate=run, reason=reason, evidence=evidence)
    )
    key = derived("recovery_open", its_id)
    stream.append(RECOVERY, lambda it: [] if run in it.latest else [raised], key)


def resolve(stream: Stream[Registry], subject: Ref, resolution: str) -> None:
    if doubt := stream.read().open.get(subject):
        key = derived("recovery_resolve", doubt.recovery_id)
        stream.append(RECOVERY, [Settled(aggregate=subject, resolution=resolution)], key)


def _apply(registry: Registry, event: Raised | Settled) -> None:
    registry.status = "active"
    subject = event.record.aggregate if isinstance(event, Raised) else event.aggregate
    earlier = registry.latest.get(subject)
    check(
        bool(earlier and earlier.resolved_at_ms is None) == isinstance(event, Settled), event.type
    )
    if isinstance(event, Raised):
        registry.latest[subject] = event.record
    elif earlier:
        registry.latest[subject] = earlier.but(
            resolved_at_ms=event.at_ms, resolution=event.resolution
        )


_Events = Annotated[Raised | Settled, Field(discriminator="type")]
REGISTRY = StreamKind("recovery", "recevt", _Events, Registry, _apply)
