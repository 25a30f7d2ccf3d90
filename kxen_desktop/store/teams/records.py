"""This module defines a team's records, with fields in the order that kxen writes them."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, StrictBool, model_validator

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.base.json_read import parse_record
from kxen_desktop.store.base.records import Id, ModelRef, OmitNone, Record, UInt

LEAD, USER, OBSERVED = "lead", "user", "feed"
RESERVED = (LEAD, USER, "hooks", OBSERVED)
OBSERVER = "observer"  # A role that gets a copy of the others' mail.
MOST_MAIL = 4000  # Characters.

Status = Literal["working", "idle", "awaiting_plan_approval", "blocked", "failed", "shutdown"]
LEFT = ("failed", "shutdown")
AWAKE = ("working", "idle", "awaiting_plan_approval")


class PlanVerdict(Record):
    approved: StrictBool
    delivery_id: Id
    feedback: str = ""

    @property
    def text(self) -> str:
        """kxen's recovery compares it."""
        if self.approved:
            return "[plan-verdict:approved] Plan approved. Proceed with implementation."  # English
        start = "[plan-verdict:rejected] Plan rejected. Revise and resubmit."  # English
        return f"{start} Feedback: {self.feedback}"  # English


def _not_reserved(name: str) -> str:
    if name in RESERVED:
        raise ValueError(tr("is a reserved name"))
    return name


class Member(Record):
    applied_verdict_id: OmitNone[Id] = None
    approved: StrictBool = False
    model: ModelRef
    name: Annotated[Id, AfterValidator(_not_reserved)]
    pending_verdict: OmitNone[PlanVerdict] = None
    plan_approval: StrictBool = False
    prompt: str = ""
    role: str
    status: Status


class Roster(Record):
    members: list[Member]
    session_id: OmitNone[str] = None

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len({it.name for it in self.members}) < len(self.members):
            raise ValueError(tr("two members have one name"))
        return self


class Task(Record):
    id: UInt
    title: str
    status: Literal[
        "pending", "in_progress", "completing", "blocked", "completed", "failed", "canceled"
    ]
    assignee: Id | None = None
    depends_on: list[UInt] = Field(default_factory=list)
    attempt_id: OmitNone[Id] = None


class Receipt(Record):
    sender: Id = Field(alias="from")
    text: str
    transcript_id: Id


class Mail(Receipt):
    at: UInt = 0
    retain_ack: StrictBool = False


class _OldMail(Mail):
    transcript_id: Id = ""


class Inbox(Record):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1]
    queued: list[Mail] = Field(default_factory=list)
    in_flight: list[Mail] = Field(default_factory=list)
    acked: list[Receipt] = Field(default_factory=list)

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        ids = [it.transcript_id for it in (*self.waiting, *self.acked)]
        if len(set(ids)) < len(ids):
            raise ValueError(tr("a delivery id is used twice"))
        return self

    @property
    def waiting(self) -> list[Mail]:
        return [*self.in_flight, *self.queued]


def parse_inbox(data: bytes) -> Inbox:
    """Parse an inbox, also in the older form of one entry a line."""
    try:
        return parse_record(Inbox, data)
    except Invalid as error:
        try:
            old = [parse_record(_OldMail, it) for it in data.split(b"\n") if it.strip()]
        except Invalid:
            raise error from None
    queued: list[Mail] = [
        it.model_copy(update={"transcript_id": it.transcript_id or new_id("msg")}) for it in old
    ]
    return Inbox(version=1, queued=queued)


def fitted(text: str) -> str:
    if len(text) <= MOST_MAIL:
        return text
    return f"{text[:MOST_MAIL]}...[truncated, original {len(text)} chars]"  # English
