"""This module defines the values that the streams share. kxen hashes its own rendering of a value,
so field order binds.
"""

import hashlib
from copy import copy
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.base.records import Id, Record, UInt

Hash = Annotated[str, Field(pattern=r"^sha256:[0-9a-f]{64}$")]
IdSet = Annotated[list[Id], AfterValidator(lambda ids: sorted(set(ids)))]
InOrder = AfterValidator(lambda pairs: dict(sorted(pairs.items())))
Byte = Annotated[int, Field(ge=0, le=255)]

MOST_DEPTH, MOST_HOPS, MOST_CHILD_TASKS = 8, 32, 32


class Plain(Record):
    model_config = ConfigDict(extra="forbid")

    def but(self, **values: object) -> Self:
        return self.model_copy(update=values)


class Tagged(Plain):
    model_config = ConfigDict(extra="ignore")


def now() -> int:
    """Return a field whose default is the time at which its record is made."""
    return Field(default_factory=now_ms)


class Ref(Plain):
    kind: Literal[
        "bot",
        "builder_session",
        "bot_run",
        "conversation",
        "routine",
        "bot_memory",
        "recovery",
        "session",
        "team",
        "kanban_board",
        "goal",
        "bot_revision",
        "collaboration_task",
        "artifact",
    ]
    id: Id


class Owner(Tagged):
    kind: Literal["owner"] = "owner"


class AsBot(Tagged):
    kind: Literal["bot"] = "bot"
    id: Id


class AsAgent(Tagged):
    kind: Literal["agent"] = "agent"
    scope: Ref
    id: Id


class System(Tagged):
    kind: Literal["system"] = "system"
    actor: Literal["runtime", "scheduler", "recovery", "builder"]


Actor = Annotated[Owner | AsBot | AsAgent | System, Field(discriminator="kind")]
OWNER, RUNTIME = Owner(), System(actor="runtime")


class BotBudget(Plain):
    max_tokens: UInt | None = None
    max_turns: UInt | None = None
    max_wall_clock_ms: UInt | None = None
    max_tool_calls: UInt | None = None
    max_child_tasks: UInt | None = None
    max_delegation_depth: UInt | None = None
    max_message_hops: UInt | None = None

    def within(self, other: "BotBudget | None") -> "BotBudget":
        limits = {name: (mine, getattr(other, name, None)) for name, mine in self}
        known = {name: [it for it in pair if it is not None] for name, pair in limits.items()}
        return BotBudget(**{name: min(it, default=None) for name, it in known.items()})


class ArtifactRef(Plain):
    artifact_id: Id
    display_name: str
    media_type: str
    content_hash: Hash
    size_bytes: UInt


class Text(Tagged):
    kind: Literal["text"] = "text"
    text: str


class Data(Tagged):
    kind: Literal["data"] = "data"
    schema_id: Id
    fields: Annotated[dict[str, str], InOrder]


class ToolCall(Tagged):
    kind: Literal["tool_call"] = "tool_call"
    call_id: Id
    tool_name: Id
    arguments_json: str


class ToolResult(Tagged):
    kind: Literal["tool_result"] = "tool_result"
    call_id: Id
    content: str
    is_error: bool


class ArtifactPart(Tagged):
    kind: Literal["artifact"] = "artifact"
    artifact_id: Id
    content_hash: Hash
    media_type: str
    display_name: str


class Attached(Tagged):
    kind: Literal["artifact_ref"] = "artifact_ref"
    artifact: ArtifactRef


Part = Annotated[Text | Data | ToolCall | ToolResult | ArtifactPart, Field(discriminator="kind")]
MessagePart = Annotated[Text | Data | Attached, Field(discriminator="kind")]


class BlockedEvent(Tagged):
    type: Literal["blocked"] = "blocked"
    reason: str
    at_ms: UInt = now()


@dataclass
class StreamState:
    """A StreamState is what a stream's events add up to.

    One that a stream has handed out never changes.
    """

    id: str = ""
    status: str = ""  # Empty until the first event.
    created_at_ms: int = 0
    updated_at_ms: int = 0
    event_version: int = 0

    def __copy__(self) -> Self:
        return type(self)(**{name: copy(it) for name, it in vars(self).items()})

    def require(self, event: str, *statuses: str) -> None:
        if self.status not in statuses:
            raise Invalid(
                tr("“{event}” cannot follow “{status}”", event=event, status=self.status or "-")
            )


def check(holds: object, event: str) -> None:
    if not holds:
        raise Invalid(tr("“{event}” contradicts what came before it", event=event))


def hash_of(value: object) -> str:
    return hash_of_bytes(compact(value))


def hash_of_bytes(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def derived(prefix: str, *parts: str) -> str:
    """Return an id that either app arrives at, so that a step done again is recognised."""
    encoded = (it.encode() for it in parts)
    data = b"".join(len(it).to_bytes(8, "big") + it for it in encoded)
    return f"{prefix}_{hashlib.sha256(data).hexdigest()}"


def in_words(parts: "list[Part] | list[MessagePart]") -> str:
    """Return the text and data among the parts."""
    pieces = [it for it in parts if isinstance(it, Text | Data)]
    return "\n\n".join(
        it.text if isinstance(it, Text) else compact(it.fields).decode() for it in pieces
    )
