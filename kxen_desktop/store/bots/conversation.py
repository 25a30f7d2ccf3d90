"""This module defines the stream of a conversation with one bot, between two, or in a group."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from kxen_desktop.store.base.records import Id, UInt
from kxen_desktop.store.bots.deliveries import Deliveries, DeliveryEvent
from kxen_desktop.store.bots.stream import StreamKind
from kxen_desktop.store.bots.values import (
    MOST_DEPTH,
    MOST_HOPS,
    Actor,
    BlockedEvent,
    BotBudget,
    IdSet,
    MessagePart,
    Plain,
    StreamState,
    Tagged,
    check,
    now,
)

MOST_MEMBERS = 6
OPEN_TASK = ("submitted", "working", "input_required", "approval_required")

Shape = Literal["human_bot", "bot_direct", "bot_group"]
TaskStatus = Literal[
    "submitted",
    "working",
    "input_required",
    "approval_required",
    "completed",
    "failed",
    "canceled",
    "rejected",
    "blocked",
]


class ConversationMember(Plain):
    bot_id: Id
    joined_at_seq: UInt = 1
    history_visible_from_seq: UInt = 1
    active: bool = True


class Post(Plain):
    message_id: Id
    conversation_id: Id
    actor: Actor
    kind: Literal["instruction", "request", "response", "notice", "status", "artifact"]
    parts: list[MessagePart]
    mentions: IdSet = Field(default_factory=list)
    everyone: bool = False
    target_bot_id: Id | None = None
    reply_to_message_id: Id | None = None
    task_id: Id | None = None
    origin_run_id: Id | None = None
    causation_id: Id | None = None
    correlation_id: Id | None = None
    delegation_depth: int = Field(0, ge=0, le=MOST_DEPTH)
    hop_count: int = Field(0, ge=0, le=MOST_HOPS)
    created_at_ms: UInt = now()


class ConversationTask(Plain):
    task_id: Id
    conversation_id: Id
    originator: Actor
    owner_bot_id: Id
    title: str
    input: list[MessagePart]
    expected_output: str
    status: TaskStatus = "submitted"
    result: list[MessagePart] = Field(default_factory=list)
    origin_run_id: Id | None = None
    parent_task_id: Id | None = None
    delegation_depth: UInt
    hop_count: UInt
    budget: BotBudget
    created_at_ms: UInt = now()
    updated_at_ms: UInt = now()


class Opened(Tagged):
    type: Literal["created"] = "created"
    conversation_id: Id
    kind: Shape
    members: list[ConversationMember]
    moderator_bot_id: Id | None = None
    at_ms: UInt = now()


class Joined(Tagged):
    type: Literal["participant_added"] = "participant_added"
    participant: ConversationMember
    at_ms: UInt = now()


class Recast(Tagged):
    type: Literal["participant_removed", "moderator_changed"]
    bot_id: Id
    at_ms: UInt = now()


class Posted(Tagged):
    type: Literal["message_appended"] = "message_appended"
    message: Post
    at_ms: UInt = now()


class Delivery(Tagged):
    type: Literal["delivery"] = "delivery"
    event: DeliveryEvent
    at_ms: UInt = now()


class DeliveryLinked(Tagged):
    type: Literal["delivery_run_linked"] = "delivery_run_linked"
    delivery_id: Id
    run_id: Id
    at_ms: UInt = now()


class TaskCreated(Tagged):
    type: Literal["task_created"] = "task_created"
    task: ConversationTask
    at_ms: UInt = now()


class TaskMoved(Tagged):
    type: Literal["task_status_changed"] = "task_status_changed"
    task_id: Id
    status: TaskStatus
    result: list[MessagePart] = Field(default_factory=list)
    at_ms: UInt = now()


class TaskReassigned(Tagged):
    type: Literal["task_reassigned"] = "task_reassigned"
    task_id: Id
    owner_bot_id: Id
    at_ms: UInt = now()


class Switched(Tagged):
    type: Literal["paused", "resumed", "archived", "reopened"]
    at_ms: UInt = now()


@dataclass
class Conversation(StreamState):
    kind: Shape = "human_bot"
    members: dict[str, ConversationMember] = field(default_factory=dict)
    moderator: str | None = None
    messages: dict[str, Post] = field(default_factory=dict)
    sequences: dict[str, int] = field(default_factory=dict)  # Of each message's event.
    deliveries: Deliveries = field(default_factory=Deliveries)
    runs: dict[str, str] = field(default_factory=dict)  # By delivery.
    tasks: dict[str, ConversationTask] = field(default_factory=dict)
    blocked_reason: str | None = None

    @property
    def bots(self) -> list[str]:
        return [it.bot_id for it in self.members.values() if it.active]

    def has_open_children(self, task_id: str) -> bool:
        tasks = self.tasks.values()
        return any(it.parent_task_id == task_id and it.status in OPEN_TASK for it in tasks)


_TaskEvents = TaskCreated | TaskMoved | TaskReassigned
_Events = (
    Opened
    | Joined
    | Recast
    | Posted
    | Delivery
    | DeliveryLinked
    | _TaskEvents
    | Switched
    | BlockedEvent
)
_FROM = {
    "created": ("",),
    "paused": ("active",),
    "resumed": ("paused",),
    "reopened": ("archived",),
}


def _apply(talk: Conversation, event: _Events) -> None:
    talk.require(event.type, *_FROM.get(event.type, ("active", "paused")))
    match event:
        case Opened():
            check(event.conversation_id == talk.id, event.type)
            talk.status, talk.kind, talk.moderator = "active", event.kind, event.moderator_bot_id
            talk.members = {it.bot_id: it for it in event.members}
        case Joined(participant=member):
            check(member.bot_id not in talk.bots, event.type)
            talk.members[member.bot_id] = member
        case Recast(bot_id=bot_id):
            check(bot_id in talk.bots, event.type)
            if event.type == "moderator_changed":
                talk.moderator = bot_id
            else:
                talk.members[bot_id] = talk.members[bot_id].but(active=False)
        case Posted(message=post):
            check(post.conversation_id == talk.id, event.type)
            check(post.message_id not in talk.messages, event.type)
            talk.messages[post.message_id] = post
            talk.sequences[post.message_id] = talk.event_version
        case Delivery():
            talk.deliveries.apply(event.event)
        case DeliveryLinked(delivery_id=its_id):
            check(its_id in talk.deliveries.in_flight and its_id not in talk.runs, event.type)
            talk.runs[its_id] = event.run_id
        case Switched():
            check(event.type != "reopened" or talk.kind == "bot_direct", event.type)
            talk.status = "active" if event.type in ("resumed", "reopened") else event.type
        case BlockedEvent():
            talk.status, talk.blocked_reason = "blocked", event.reason
        case _:
            _change_task(talk, event)


def _change_task(talk: Conversation, event: _TaskEvents) -> None:
    if isinstance(event, TaskCreated):
        check(event.task.task_id not in talk.tasks, event.type)
        check(event.task.conversation_id == talk.id, event.type)
        talk.tasks[event.task.task_id] = event.task
        return
    check(event.task_id in talk.tasks, event.type)
    task = talk.tasks[event.task_id].but(updated_at_ms=event.at_ms)
    check(task.status in OPEN_TASK, event.type)
    if isinstance(event, TaskMoved):
        talk.tasks[task.task_id] = task.but(status=event.status, result=event.result)
    else:
        talk.tasks[task.task_id] = task.but(status="submitted", owner_bot_id=event.owner_bot_id)


CONVERSATION = StreamKind(
    "conversation", "cevt", Annotated[_Events, Field(discriminator="type")], Conversation, _apply
)
