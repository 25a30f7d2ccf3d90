"""This module defines a session's records, with fields in the order kxen writes them."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StrictBool, ValidationError

from kxen_desktop.language import tr
from kxen_desktop.store.base.ids import is_id, new_id, now_ms
from kxen_desktop.store.base.records import (
    FreeForm,
    Id,
    ModelRef,
    OmitEmpty,
    OmitNone,
    OwnRecord,
    Record,
    UInt,
)
from kxen_desktop.store.sessions.results import (
    ERROR_MARK,
    CallResult,
    CallStatus,
    InlineImage,
    result_from_text,
)

UNTITLED = "新会话"

Role = Literal["user", "assistant", "system"]
ForkKind = Literal["manual", "edit", "rerun"]
ForkPosition = Literal["before", "after"]


class ForkPoint(Record):
    message_id: str
    message_index: UInt
    message_created_at: UInt
    position: ForkPosition

    @property
    def shared_messages(self) -> int:
        return max(self.message_index - (self.position == "before"), 0)


class SessionMeta(Record):
    id: str
    title: str
    directory: str
    parent_id: str | None = None
    branch_root_id: OmitNone[str] = None
    fork_point: OmitNone[ForkPoint] = None
    fork_kind: OmitNone[ForkKind] = None
    created_at: UInt
    updated_at: UInt
    message_revision: UInt = 0
    pinned: StrictBool = False
    sort_order: UInt | None = None
    model: OmitNone[ModelRef] = None


class PathItem(Record):
    type: Literal["file", "dir"]
    path: str


class UrlItem(Record):
    type: Literal["web", "docs"]
    url: str


class NoteItem(Record):
    type: Literal["note"] = "note"
    text: str


ContextItem = Annotated[PathItem | UrlItem | NoteItem, Field(discriminator="type")]


class TextPart(Record):
    type: Literal["text"] = "text"
    text: str


class ContextPart(Record):
    """A ContextPart holds expanded references, sent to the model and hidden from the user."""

    type: Literal["context"] = "context"
    text: str


class ContextSourcesPart(Record):
    type: Literal["context_sources"] = "context_sources"
    items: list[ContextItem]


def _not_null(value: Any) -> Any:
    if value is None:
        raise ValueError(tr("may not be null"))
    return value


class CallDetail(OwnRecord):
    """A call keeps a CallDetail in its `desktop` field, which kxen ignores."""

    status: Annotated[CallStatus, Field(strict=False)]
    attachments: OmitEmpty[list[InlineImage]] = Field(default_factory=list)
    sandbox: OmitEmpty[str] = ""
    sub_agent_id: OmitEmpty[str] = ""
    agents: OmitEmpty[dict[Id, str]] = Field(default_factory=dict)


class ToolCallPart(Record):
    type: Literal["tool_call"] = "tool_call"
    name: str
    input: Annotated[FreeForm, AfterValidator(_not_null)]  # A summary; old records have no `args`.
    output: str
    args: OmitNone[FreeForm] = None
    id: OmitNone[str] = None
    started_at: OmitNone[UInt] = None
    finished_at: OmitNone[UInt] = None

    @property
    def arguments(self) -> Any:
        return self.input if self.args is None else self.args

    @property
    def result(self) -> CallResult:
        try:
            detail = CallDetail.model_validate((self.model_extra or {})["desktop"])
        except (KeyError, ValidationError):
            return result_from_text(self.output)
        text = self.output.removeprefix(ERROR_MARK) if detail.status.is_error else self.output
        agents = tuple(detail.agents.items())
        return CallResult(text, detail.status, tuple(detail.attachments), detail.sandbox, agents)

    @property
    def status(self) -> CallStatus:
        return self.result.status

    @property
    def sub_agent_id(self) -> str:
        """The id is empty unless the call started a sub-agent."""
        detail = (self.model_extra or {}).get("desktop")
        found = detail.get("sub_agent_id") if isinstance(detail, dict) else None
        return found if isinstance(found, str) and is_id(found) else ""

    @property
    def agent_ids(self) -> list[str]:
        """Return the ids of all the steps that belong to the call."""
        return [*filter(None, [self.sub_agent_id, *dict(self.result.agents)])]

    def with_result(self, result: CallResult, *, sub_agent_id: str = "") -> Self:
        detail = CallDetail(
            status=result.status,
            attachments=list(result.attachments),
            sandbox=result.sandbox,
            sub_agent_id=sub_agent_id or self.sub_agent_id,
            agents=dict(result.agents),
        )
        return self.model_copy(
            update={"output": result.output, "desktop": detail.model_dump(mode="json")}
        )


class ReasoningPart(Record):
    type: Literal["reasoning"] = "reasoning"
    text: str


class ImagePart(Record):
    type: Literal["image"] = "image"
    media_type: str
    data: str  # Standard base64.


class ApprovalPart(Record):
    type: Literal["approval"] = "approval"
    command: str
    reason: str
    decision: str


Part = Annotated[
    TextPart
    | ContextPart
    | ContextSourcesPart
    | ToolCallPart
    | ReasoningPart
    | ImagePart
    | ApprovalPart,
    Field(discriminator="type"),
]


class RunStats(Record):
    ttft_ms: UInt
    duration_ms: UInt
    input_tokens: UInt
    output_tokens: UInt
    tokens_per_sec: UInt
    usage_complete: StrictBool = False


class Message(Record):
    id: str
    session_id: str
    role: Role
    parts: list[Part]
    model: OmitNone[ModelRef] = None
    stats: OmitNone[RunStats] = None
    created_at: UInt


class Compaction(Record):
    upto_message_id: str
    summary: str
    created_at: UInt
    user_words: OmitEmpty[list[str]] = Field(default_factory=list)  # Our addition.


class Trim(OwnRecord):
    """A Trim shows the model only the start of each result up to this message.

    The log keeps all.
    """

    upto_message_id: str
    created_at: UInt


def calls_in(message: Message) -> list[ToolCallPart]:
    return [it for it in message.parts if isinstance(it, ToolCallPart)]


def new_message(session_id: str, role: Role, parts: list[Part]) -> Message:
    return Message(
        id=new_id("msg"), session_id=session_id, role=role, parts=parts, created_at=now_ms()
    )
