"""This module defines a run's tool journal.

Each call is prepared, started, given its outcome and settled.
"""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.records import Id, UInt
from kxen_desktop.store.bots.values import Hash, Plain, Tagged, check, hash_of, now
from kxen_desktop.store.sessions.results import CallResult, failure, result_from_text


class Intent(Plain):
    call_id: Id
    capability_id: Id
    arguments_json: str


class Proof(Plain):
    kind: str
    id: str
    content_hash: Hash | None = None


class OperationOutput(Plain):
    output: str
    is_error: bool


class Succeeded(Tagged):
    """This outcome covers a tool's own error too."""

    status: Literal["succeeded"] = "succeeded"
    value: OperationOutput


class Broke(Tagged):
    status: Literal["failed"] = "failed"
    code: str
    message: str


class Prepared(Tagged):
    type: Literal["prepared"] = "prepared"
    operation_id: Id
    generation: Id
    intent: Intent
    intent_hash: Hash
    at_ms: UInt = now()


class Stepped(Tagged):
    type: Literal["started", "settled", "canceled_before_start"]
    generation: Id
    at_ms: UInt = now()


class OutcomeKnown(Tagged):
    type: Literal["outcome_recorded"] = "outcome_recorded"
    generation: Id
    outcome: Annotated[Succeeded | Broke, Field(discriminator="status")]
    evidence: list[Proof] = Field(default_factory=list)


class OutcomeUnknown(Tagged):
    type: Literal["outcome_marked_unknown"] = "outcome_marked_unknown"
    generation: Id
    reason: str
    evidence: list[Proof] = Field(default_factory=list)


Step = Annotated[Prepared | Stepped | OutcomeKnown | OutcomeUnknown, Field(discriminator="type")]

_MAY_FOLLOW = {
    "started": ("prepared",),
    "canceled_before_start": ("prepared",),
    "outcome_recorded": ("started", "outcome_marked_unknown"),
    "outcome_marked_unknown": ("started",),
    "settled": ("outcome_recorded",),
}


@frozen
class BotOperation:
    id: str
    generation: str
    intent: Intent
    phase: str = "prepared"  # The type of its latest step.
    result: CallResult | None = None
    unknown_reason: str = ""

    @property
    def is_open(self) -> bool:
        return self.phase not in ("settled", "canceled_before_start")


def after(operation: BotOperation | None, step: Step) -> BotOperation:
    if isinstance(step, Prepared):
        check(operation is None and step.intent_hash == hash_of(step.intent), step.type)
        return BotOperation(step.operation_id, step.generation, step.intent)
    check(operation and operation.generation == step.generation, step.type)
    assert operation is not None
    check(operation.phase in _MAY_FOLLOW[step.type], step.type)
    operation = replace(operation, phase=step.type)
    if isinstance(step, OutcomeUnknown):
        return replace(operation, unknown_reason=step.reason)
    if isinstance(step, OutcomeKnown):
        if isinstance(outcome := step.outcome, Broke):
            return replace(operation, result=failure(outcome.message))
        value = outcome.value
        return replace(operation, result=result_from_text(value.output, is_error=value.is_error))
    return operation
