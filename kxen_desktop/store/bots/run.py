"""This module defines the stream of one run."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from kxen_desktop.store.base.records import Id, UInt
from kxen_desktop.store.bots import operations
from kxen_desktop.store.bots.definition import Approval, Resources
from kxen_desktop.store.bots.operations import BotOperation, OutcomeUnknown, Step, Stepped
from kxen_desktop.store.bots.stream import StreamKind
from kxen_desktop.store.bots.values import (
    ArtifactRef,
    BlockedEvent,
    BotBudget,
    Data,
    Hash,
    IdSet,
    Part,
    Plain,
    StreamState,
    Tagged,
    check,
    now,
)

WAITING = ("approval_required", "input_required")
OPEN = ("queued", "running", *WAITING)
CUT_OFF = "process stopped after the tool started; outcome is UNKNOWN"  # English
# Our notes in a run's `checkpoint` turns, which let it be resumed.
SPENT, SEEN = "kxen_desktop_spent_v1", "kxen_desktop_seen_v1"
AS_RECEIVED = "kxen_desktop_reply_v1"


class Trigger(Plain):
    kind: Literal[
        "manual", "human_message", "routine", "bot_request", "group_mention", "builder_test"
    ]
    source_id: Id | None = None
    occurrence_id: Id | None = None


class Permission(Plain):
    capabilities: IdSet
    resources: Resources
    approval: Approval
    budget: BotBudget


class RunSpec(Plain):
    run_id: Id
    bot_id: Id
    revision_id: Id
    revision_hash: Hash
    mrm_role: Id
    trigger: Trigger
    input: list[Part]
    conversation_id: Id | None = None
    task_id: Id | None = None
    permission: Permission


class BotRunUsage(Plain):
    input_tokens: UInt = 0
    output_tokens: UInt = 0
    tool_calls: UInt = 0
    turns: UInt = 0
    wall_clock_ms: UInt = 0


class RunTurn(Plain):
    record_id: Id
    kind: Literal[
        "request", "response", "tool_intent", "tool_result", "approval", "input", "checkpoint"
    ]
    parts: list[Part]
    created_at_ms: UInt = now()


class ApprovalRequest(Plain):
    approval_id: Id
    operation_id: Id | None = None
    summary: str


class InputRequest(Plain):
    request_id: Id
    prompt: str


class Queued(Tagged):
    type: Literal["queued"] = "queued"
    spec: RunSpec
    at_ms: UInt = now()


class RunStarted(Tagged):
    type: Literal["started"] = "started"
    at_ms: UInt = now()


class TurnRecorded(Tagged):
    type: Literal["turn_recorded"] = "turn_recorded"
    record: RunTurn
    at_ms: UInt = now()


class Operated(Tagged):
    type: Literal["tool_operation"] = "tool_operation"
    operation_id: Id
    event: Step
    at_ms: UInt = now()


class ApprovalAsked(Tagged):
    type: Literal["approval_requested"] = "approval_requested"
    request: ApprovalRequest
    at_ms: UInt = now()


class ApprovalGiven(Tagged):
    type: Literal["approval_resolved"] = "approval_resolved"
    decision: Literal["approved", "denied"]
    at_ms: UInt = now()


class InputAsked(Tagged):
    type: Literal["input_required"] = "input_required"
    request: InputRequest
    at_ms: UInt = now()


class InputGiven(Tagged):
    type: Literal["input_bound"] = "input_bound"
    parts: list[Part]
    at_ms: UInt = now()


class ArtifactCommitted(Tagged):
    type: Literal["artifact_committed"] = "artifact_committed"
    artifact: ArtifactRef
    at_ms: UInt = now()


class Completed(Tagged):
    type: Literal["completed"] = "completed"
    result: list[Part]
    usage: BotRunUsage
    at_ms: UInt = now()


class Failed(Tagged):
    type: Literal["failed"] = "failed"
    code: str
    message: str
    usage: BotRunUsage
    at_ms: UInt = now()


class CancelAsked(Tagged):
    type: Literal["cancellation_requested"] = "cancellation_requested"
    reason: str
    at_ms: UInt = now()


class RunCanceled(Tagged):
    type: Literal["canceled"] = "canceled"
    reason: str
    usage: BotRunUsage
    at_ms: UInt = now()


class Rejected(Tagged):
    type: Literal["rejected"] = "rejected"
    code: str
    message: str
    at_ms: UInt = now()


@dataclass
class BotRun(StreamState):
    given: RunSpec | None = None
    turns: dict[str, RunTurn] = field(default_factory=dict)
    notes: dict[str, dict[str, str]] = field(default_factory=dict)  # The latest of each schema.
    operations: dict[str, BotOperation] = field(default_factory=dict)
    approval: ApprovalRequest | None = None
    approved: set[str | None] = field(default_factory=set)  # Operations.
    question: InputRequest | None = None
    answers: dict[str, list[Part]] = field(default_factory=dict)
    artifacts: dict[str, ArtifactRef] = field(default_factory=dict)
    cancellation: str | None = None
    result: list[Part] = field(default_factory=list)
    error_code: str | None = None
    error_message: str | None = None
    final_usage: BotRunUsage | None = None

    @property
    def spec(self) -> RunSpec:
        assert self.given is not None
        return self.given

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def usage(self) -> BotRunUsage:
        """Return the usage so far. With `unknown_calls`, the tokens are a lower bound."""
        return self.final_usage or BotRunUsage(
            **{it: self._spent(it) for it in BotRunUsage.model_fields}
        )

    @property
    def unknown_calls(self) -> int:
        return self._spent("unknown_calls")

    @property
    def tokens_held_back(self) -> int:
        return self._spent("held_back")

    def in_phase(self, *phases: str) -> list[BotOperation]:
        return [it for it in self.operations.values() if it.phase in phases]

    def winding_up(self) -> list[Tagged]:
        """Return the events that must come before any ending."""
        ends = {"prepared": "canceled_before_start", "outcome_recorded": "settled"}
        return [stepped(it, ends[it.phase]) for it in self.in_phase(*ends)]

    def blocking(self, reason: str = CUT_OFF) -> list[Tagged]:
        """Empty unless a tool was started and has no outcome. No thread may be running it."""
        doubtful = self.in_phase("started", "outcome_marked_unknown") if self.is_open else []
        marks = [
            Operated(
                operation_id=it.id, event=OutcomeUnknown(generation=it.generation, reason=reason)
            )
            for it in self.in_phase("started")
        ]
        if not doubtful:
            return []
        cause = f"tool outcome unknown: {doubtful[0].id}: {reason}"  # English
        return [*marks, *self.winding_up(), BlockedEvent(reason=cause)]

    def canceling(self, reason: str) -> list[Tagged]:
        if not self.is_open:
            return []
        return self.blocking() or [*self.winding_up(), RunCanceled(reason=reason, usage=self.usage)]

    def _spent(self, name: str) -> int:
        text = self.notes.get(SPENT, {}).get(name, "")
        return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else 0


def stepped(operation: BotOperation, step: str) -> Operated:
    event = Stepped.model_validate({"type": step, "generation": operation.generation})
    return Operated(operation_id=operation.id, event=event)


_Endings = Completed | Failed | RunCanceled | Rejected | BlockedEvent
_Asking = ApprovalAsked | ApprovalGiven | InputAsked | InputGiven
_Events = (
    Queued
    | RunStarted
    | TurnRecorded
    | Operated
    | ArtifactCommitted
    | CancelAsked
    | _Asking
    | _Endings
)
_FROM = {  # Any other needs `running`.
    "queued": ("",),
    "started": ("queued",),
    "turn_recorded": ("running", *WAITING),
    "tool_operation": ("running", *WAITING),
    "approval_resolved": ("approval_required",),
    "input_bound": ("input_required",),
    "canceled": OPEN,
    "blocked": OPEN,
    "rejected": ("queued", "running"),
}


def _apply(run: BotRun, event: _Events) -> None:
    run.require(event.type, *_FROM.get(event.type, ("running",)))
    match event:
        case Queued():
            check(event.spec.run_id == run.id, event.type)
            run.status, run.given = "queued", event.spec
        case RunStarted():
            run.status = "running"
        case TurnRecorded(record=turn):
            check(turn.record_id not in run.turns, event.type)
            run.turns[turn.record_id] = turn
            notes = turn.parts if turn.kind == "checkpoint" else []
            run.notes |= {it.schema_id: it.fields for it in notes if isinstance(it, Data)}
        case Operated(operation_id=its_id, event=step):
            check(run.status == "running" or step.type not in ("prepared", "started"), step.type)
            run.operations[its_id] = operations.after(run.operations.get(its_id), step)
            check(run.operations[its_id].id == its_id, step.type)
        case ArtifactCommitted(artifact=artifact):
            check(artifact.artifact_id not in run.artifacts, event.type)
            run.artifacts[artifact.artifact_id] = artifact
        case CancelAsked():
            check(run.cancellation is None, event.type)
            run.cancellation = event.reason
        case ApprovalAsked() | ApprovalGiven() | InputAsked() | InputGiven():
            _ask(run, event)
        case _:
            _end(run, event)


def _ask(run: BotRun, event: _Asking) -> None:
    if isinstance(event, ApprovalAsked):
        run.status, run.approval = "approval_required", event.request
    elif isinstance(event, InputAsked):
        run.status, run.question = "input_required", event.request
    elif isinstance(event, InputGiven) and run.question:
        run.answers[run.question.request_id] = event.parts
        run.status, run.question = "running", None
    elif isinstance(event, ApprovalGiven) and event.decision == "approved" and run.approval:
        run.approved.add(run.approval.operation_id)
        run.status, run.approval = "running", None
    else:
        run.status, run.error_code = "rejected", "approval_denied"


def _end(run: BotRun, event: _Endings) -> None:
    if isinstance(event, Completed):
        check(not any(it.is_open for it in run.operations.values()), event.type)
        run.result = event.result
    run.status, run.final_usage = event.type, getattr(event, "usage", None)
    run.error_code = getattr(event, "code", None)
    run.error_message = getattr(event, "message", getattr(event, "reason", None))


RUN = StreamKind("bot_run", "revt", Annotated[_Events, Field(discriminator="type")], BotRun, _apply)
