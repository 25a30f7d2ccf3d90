"""This module defines the builder's stream.

In it a draft is talked over, granted its permissions, tested and judged.
"""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from kxen_desktop.store.base.records import Id, UInt
from kxen_desktop.store.bots.definition import BotDefinition
from kxen_desktop.store.bots.stream import StreamKind
from kxen_desktop.store.bots.values import (
    OWNER,
    Actor,
    AsBot,
    BlockedEvent,
    Hash,
    InOrder,
    Plain,
    StreamState,
    Tagged,
    check,
    hash_of,
    now,
)


class BuilderRemark(Plain):
    message_id: Id
    actor: Actor
    text: str
    created_at_ms: UInt = now()


class BuilderDraft(Plain):
    version: UInt
    source_message_id: Id | None = None
    definition: BotDefinition
    content_hash: Hash
    updated_at_ms: UInt = now()


class DraftGrant(Plain):
    grant_id: Id
    draft_hash: Hash
    permission_hash: Hash
    reason: str
    granted_at_ms: UInt = now()


class DraftFinding(Plain):
    code: str
    status: Literal["PASS", "FAIL", "UNKNOWN"]
    message: str
    evidence: str | None = None


class DraftReport(Plain):
    report_id: Id
    draft_hash: Hash
    findings: list[DraftFinding]
    publish_eligible: bool
    created_at_ms: UInt = now()


class TrialEvidence(Plain):
    run_id: Id
    draft_hash: Hash
    passed: bool
    criteria: Annotated[dict[str, bool], InOrder]
    summary: str
    recorded_at_ms: UInt = now()


class BuilderStarted(Tagged):
    type: Literal["started"] = "started"
    builder_session_id: Id
    bot_id: Id
    user_goal: str
    at_ms: UInt = now()


class BuilderSaid(Tagged):
    type: Literal["message_appended"] = "message_appended"
    message: BuilderRemark
    at_ms: UInt = now()


class Drafted(Tagged):
    type: Literal["draft_replaced"] = "draft_replaced"
    draft: BuilderDraft
    at_ms: UInt = now()


class DraftGranted(Tagged):
    type: Literal["permission_granted"] = "permission_granted"
    grant: DraftGrant
    at_ms: UInt = now()


class Validated(Tagged):
    type: Literal["validation_recorded"] = "validation_recorded"
    report: DraftReport
    at_ms: UInt = now()


class TestLinked(Tagged):
    type: Literal["test_run_linked"] = "test_run_linked"
    run_id: Id
    draft_hash: Hash
    at_ms: UInt = now()


class Judged(Tagged):
    type: Literal["test_evidence_recorded"] = "test_evidence_recorded"
    evidence: TrialEvidence
    at_ms: UInt = now()


class BuilderCanceled(Tagged):
    type: Literal["canceled"] = "canceled"
    at_ms: UInt = now()


@dataclass
class Builder(StreamState):
    bot_id: str = ""
    messages: dict[str, BuilderRemark] = field(default_factory=dict)
    draft: BuilderDraft | None = None
    grant: DraftGrant | None = None
    report: DraftReport | None = None
    evidence: TrialEvidence | None = None
    test_run_id: str | None = None


_Events = (
    BuilderStarted
    | BuilderSaid
    | Drafted
    | DraftGranted
    | Validated
    | TestLinked
    | Judged
    | BuilderCanceled
    | BlockedEvent
)


def _apply(builder: Builder, event: _Events) -> None:
    builder.require(event.type, "" if isinstance(event, BuilderStarted) else "active")
    match event:
        case BuilderStarted():
            check(event.builder_session_id == builder.id, event.type)
            builder.status, builder.bot_id = "active", event.bot_id
        case BuilderSaid(message=message):
            check(message.message_id not in builder.messages, event.type)
            check(message.actor in (OWNER, AsBot(id=builder.bot_id)), event.type)
            builder.messages[message.message_id] = message
        case Drafted(draft=draft):
            check(draft.version == (builder.draft.version if builder.draft else 0) + 1, event.type)
            check(draft.content_hash == hash_of(draft.definition), event.type)
            builder.draft, builder.test_run_id = draft, None
        case DraftGranted():
            builder.grant = event.grant
        case Validated():
            builder.report = event.report
        case TestLinked():
            builder.test_run_id = event.run_id
        case Judged():
            check(event.evidence.run_id == builder.test_run_id, event.type)
            builder.evidence, builder.test_run_id = event.evidence, None
        case _:
            builder.status = event.type


BUILDER = StreamKind(
    "builder_session", "buevt", Annotated[_Events, Field(discriminator="type")], Builder, _apply
)
