"""This module defines what `kxen-agent` keeps beside a session.

Every rule here is checked on each load.
"""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StrictBool, model_validator

from kxen_desktop.language import tr
from kxen_desktop.store.agent.definition import AgentDefinition, Closed, distinct, hash_of
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.json_read import parse_value
from kxen_desktop.store.base.records import Id, ModelRef, OmitNone, UInt
from kxen_desktop.store.sessions.records import Message, SessionMeta

Status = Literal[
    "queued", "running", "input_required", "completed", "failed", "canceled", "blocked"
]
Said = Annotated[str, Field(pattern=r"\S")]


def _require(holds: object, field: str) -> None:
    if not holds:
        raise ValueError(tr("{field} does not fit the rest", field=field))


def _json(text: str) -> str:
    try:
        parse_value(text.encode())
    except Invalid as error:
        raise ValueError(str(error)) from None
    return text


class Lock(Closed):
    definition: AgentDefinition
    definitionHash: str
    effectiveCapabilities: list[str]
    policyHash: str
    createdAtMs: UInt

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        wanted, given = self.definition.spec.capabilities, self.effectiveCapabilities
        _require(self.definitionHash == hash_of(self.definition), "definitionHash")
        is_asked_for = {*wanted.required} <= {*given} <= {*wanted.required, *wanted.optional}
        _require(is_asked_for and given == sorted({*given}), "effectiveCapabilities")
        return self


class GitBinding(Closed):
    repositoryRoot: str
    remoteHash: OmitNone[str] = None
    branch: OmitNone[str] = None
    head: str


class Binding(Closed):
    root: str
    identity: str
    git: OmitNone[GitBinding] = None


class AgentSession(Closed):
    schemaVersion: Literal[1]
    sessionId: Id
    agent: Lock
    workspace: Binding
    runIds: Annotated[list[Id], AfterValidator(distinct)] = Field(default_factory=list)
    forkedFromSessionId: OmitNone[Id] = None
    createdAtMs: UInt
    updatedAtMs: UInt


class RunState(Closed):
    runId: Id
    sessionId: Id
    agentDefinitionHash: str
    status: Status
    input: Said
    inputMessageId: str
    model: OmitNone[ModelRef] = None
    turns: UInt = 0
    finalText: str = ""
    error: OmitNone[str] = None
    settled: StrictBool = False
    createdAtMs: UInt
    updatedAtMs: UInt

    @property
    def has_ended(self) -> bool:
        return self.status not in ("queued", "running", "input_required")

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        _require(self.has_ended or not self.settled, "settled")
        return self


class AgentOperation(Closed):
    operationId: Id
    callIds: Annotated[list[Said], Field(min_length=1)]
    toolName: Said
    argumentsJson: Annotated[str, AfterValidator(_json)]
    phase: Literal["started", "outcome_known", "settled", "outcome_unknown"]
    output: OmitNone[str] = None
    isError: StrictBool = False
    unknownReason: OmitNone[Said] = None
    startedAtMs: UInt
    updatedAtMs: UInt

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        is_known = self.phase in ("outcome_known", "settled")
        _require((self.output is not None) == is_known, "output")
        _require(is_known or not self.isError, "isError")
        _require(bool(self.unknownReason) == (self.phase == "outcome_unknown"), "unknownReason")
        _require(self.updatedAtMs >= self.startedAtMs, "updatedAtMs")
        return self

    def but(self, **values: object) -> Self:
        return self.model_copy(update=values | {"updatedAtMs": max(now_ms(), self.updatedAtMs)})

    def known(self, output: str, *, is_error: bool) -> Self:
        return self.but(phase="outcome_known", output=output, isError=is_error, unknownReason=None)


class ToolJournal(Closed):
    schemaVersion: Literal[1]
    operations: list[AgentOperation]

    @model_validator(mode="after")
    def _ids_are_distinct(self) -> Self:
        distinct([it.operationId for it in self.operations])
        distinct([call for it in self.operations for call in it.callIds])
        return self


class BundledRun(Closed):
    state: RunState
    tools: ToolJournal


class AgentBundle(Closed):
    schemaVersion: Literal[1]
    session: SessionMeta
    messages: list[Message]
    dcp: AgentSession
    runs: dict[str, BundledRun]

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        session_id, lock = self.session.id, self.dcp.agent
        _require(self.dcp.sessionId == session_id, "dcp.sessionId")
        distinct([it.id for it in self.messages])
        are_its = (it.session_id == session_id and it.id.strip() for it in self.messages)
        _require(all(are_its), "messages")
        _require(self.runs.keys() == {*self.dcp.runIds}, "runs")
        for run_id, run in self.runs.items():
            names = run.state.runId, run.state.sessionId, run.state.agentDefinitionHash
            _require(names == (run_id, session_id, lock.definitionHash), f"runs.{run_id}")
        return self
