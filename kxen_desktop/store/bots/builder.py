"""The stream in which a draft is talked over, granted its permissions, tested and judged."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from kxen_desktop.store.bots.definition import Definition
from kxen_desktop.store.bots.stream import Kind
from kxen_desktop.store.bots.values import (
    OWNER,
    Actor,
    AsBot,
    Blocked,
    Hash,
    InOrder,
    Plain,
    State,
    Tagged,
    check,
    hash_of,
    now,
)
from kxen_desktop.store.records import Id, UInt


class Remark(Plain):
    message_id: Id
    actor: Actor
    text: str
    created_at_ms: UInt = now()


class BuilderDraft(Plain):
    version: UInt
    source_message_id: Id | None = None
    definition: Definition
    content_hash: Hash
    updated_at_ms: UInt = now()


class Grant(Plain):
    grant_id: Id
    draft_hash: Hash
    permission_hash: Hash
    reason: str
    granted_at_ms: UInt = now()


class Verdict(Plain):
    code: str
    status: Literal["PASS", "FAIL", "UNKNOWN"]
    message: str
    evidence: str | None = None


class Report(Plain):
    report_id: Id
    draft_hash: Hash
    findings: list[Verdict]
    publish_eligible: bool
    created_at_ms: UInt = now()


class Evidence(Plain):
    run_id: Id
    draft_hash: Hash
    passed: bool
    criteria: Annotated[dict[str, bool], InOrder]
    summary: str
    recorded_at_ms: UInt = now()


class Started(Tagged):
    type: Literal["started"] = "started"
    builder_session_id: Id
    bot_id: Id
    user_goal: str
    at_ms: UInt = now()


class Said(Tagged):
    type: Literal["message_appended"] = "message_appended"
    message: Remark
    at_ms: UInt = now()


class Drafted(Tagged):
    type: Literal["draft_replaced"] = "draft_replaced"
    draft: BuilderDraft
    at_ms: UInt = now()


class Granted(Tagged):
    type: Literal["permission_granted"] = "permission_granted"
    grant: Grant
    at_ms: UInt = now()


class Validated(Tagged):
    type: Literal["validation_recorded"] = "validation_recorded"
    report: Report
    at_ms: UInt = now()


class TestLinked(Tagged):
    type: Literal["test_run_linked"] = "test_run_linked"
    run_id: Id
    draft_hash: Hash
    at_ms: UInt = now()


class Judged(Tagged):
    type: Literal["test_evidence_recorded"] = "test_evidence_recorded"
    evidence: Evidence
    at_ms: UInt = now()


class Canceled(Tagged):
    type: Literal["canceled"] = "canceled"
    at_ms: UInt = now()


@dataclass
class Builder(State):
    bot_id: str = ""
    messages: dict[str, Remark] = field(default_factory=dict)
    draft: BuilderDraft | None = None
    grant: Grant | None = None
    report: Report | None = None
    evidence: Evidence | None = None
    test_run_id: str | None = None


_Events = Started | Said | Drafted | Granted | Validated | TestLinked | Judged | Canceled | Blocked


def _apply(builder: Builder, event: _Events) -> None:
    builder.require(event.type, "" if isinstance(event, Started) else "active")
    match event:
        case Started():
            check(event.builder_session_id == builder.id, event.type)
            builder.status, builder.bot_id = "active", event.bot_id
        case Said(message=message):
            check(message.message_id not in builder.messages, event.type)
            check(message.actor in (OWNER, AsBot(id=builder.bot_id)), event.type)
            builder.messages[message.message_id] = message
        case Drafted(draft=draft):
            check(draft.version == (builder.draft.version if builder.draft else 0) + 1, event.type)
            check(draft.content_hash == hash_of(draft.definition), event.type)
            builder.draft, builder.test_run_id = draft, None
        case Granted():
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


BUILDER = Kind(
    "builder_session", "buevt", Annotated[_Events, Field(discriminator="type")], Builder, _apply
)
