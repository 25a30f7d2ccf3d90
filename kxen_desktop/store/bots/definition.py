"""This module defines what a bot is, and the stream of its drafts and revisions."""

import hashlib
from dataclasses import dataclass, field
from pathlib import PurePosixPath, PureWindowsPath
from typing import Annotated, Literal

from pydantic import Field

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.records import Id, UInt
from kxen_desktop.store.bots.stream import StreamKind
from kxen_desktop.store.bots.values import (
    MOST_CHILD_TASKS,
    MOST_DEPTH,
    MOST_HOPS,
    BlockedEvent,
    BotBudget,
    Byte,
    Hash,
    IdSet,
    Plain,
    StreamState,
    Tagged,
    check,
    hash_of,
    now,
)
from kxen_desktop.store.settings.config import LARGEST_NUMBER

FILE_TOOLS = ("read", "glob", "grep", "edit", "write", "delete")
CAPABILITIES = (
    *FILE_TOOLS,
    "webfetch",
    "websearch",
    "todo",
    "bot_message",
    "bot_task",
    "bot_memory",
    "bot_artifact",
)
KXEN_CAPABILITIES = ("tool_search",)  # It is kept, and gives no tool here.
_WIDE_LIMITS = ("max_tokens", "max_wall_clock_ms")
JSON = "application/json"

Approval = Literal["manual_when_required", "always_manual", "deny_controlled_effects"]


class BotContract(Plain):
    description: str = ""
    content_type: str = "text/plain"
    required_fields: list[Id] = Field(default_factory=list)


class PathGrant(Plain):
    relative_path: str
    access: Literal["read", "write", "execute"]


class WorkspaceGrant(Plain):
    workspace_id: Id
    paths: list[PathGrant]


class Resources(Plain):
    workspaces: list[WorkspaceGrant] = Field(default_factory=list)
    connectors: IdSet = Field(default_factory=list)


class ContextLimits(Plain):
    max_conversation_messages: UInt = 100
    max_memory_items: UInt = 50
    max_run_turns: UInt = 32


class MemoryPolicy(Plain):
    enabled: bool = True
    max_items: UInt = 1000
    allow_sensitive: bool = False


class Communication(Plain):
    allow_direct: bool = False
    allow_groups: bool = True
    allowed_peers: IdSet = Field(default_factory=list)


class FailurePolicy(Plain):
    max_pure_retries: Byte = 1
    auto_pause_after_failures: Byte = 3


class BotDefinition(Plain):
    display_name: str
    description: str = ""
    objective: str = ""
    success_criteria: list[str] = Field(default_factory=list)
    instructions: str = ""
    input_contract: BotContract = Field(default_factory=BotContract)
    output_contract: BotContract = Field(default_factory=BotContract)
    mrm_role: Id = "execution"
    capabilities: IdSet = Field(default_factory=list)
    resources: Resources = Field(default_factory=Resources)
    approval: Approval = "manual_when_required"
    budget: BotBudget = Field(default_factory=BotBudget)
    context: ContextLimits = Field(default_factory=ContextLimits)
    memory: MemoryPolicy = Field(default_factory=MemoryPolicy)
    communication: Communication = Field(default_factory=Communication)
    failure: FailurePolicy = Field(default_factory=FailurePolicy)

    @property
    def permission_hash(self) -> str:
        names = "capabilities", "resources", "approval", "communication", "memory"
        return hash_of({it: getattr(self, it) for it in names})

    @property
    def run_budget(self) -> BotBudget:
        most = BotBudget(
            max_turns=self.context.max_run_turns,
            max_child_tasks=MOST_CHILD_TASKS,
            max_delegation_depth=MOST_DEPTH,
            max_message_hops=MOST_HOPS,
        )
        return most.within(self.budget)

    def without_effect(self) -> list[str]:
        """Return the settings that are kept for kxen, and do nothing here."""
        paths = (it for grant in self.resources.workspaces for it in grant.paths)
        is_usual = self.failure.max_pure_retries == FailurePolicy().max_pure_retries
        return [
            *(it for it in self.capabilities if it not in CAPABILITIES),
            *(f"execute ({it.relative_path})" for it in paths if it.access == "execute"),
            *["max_pure_retries"] * (not is_usual),  # Every definition has to hold one.
        ]

    def check_draft(self) -> None:
        """kxen would refuse what this does."""
        name = self.display_name
        if not 1 <= len(name) <= 120 or name != name.strip():
            raise Invalid(tr("Give it a name of up to 120 characters."))
        for text, most in (
            (self.description, 2000),
            (self.objective, 8000),
            (self.instructions, 32_000),
        ):
            if len(text) > most:
                raise Invalid(
                    tr("“{start}…” is longer than {most} characters.", start=text[:20], most=most)
                )
        self._check_limits()
        for contract in (self.input_contract, self.output_contract):
            if contract.required_fields and contract.content_type != JSON:
                raise Invalid(tr("Only JSON can have required fields."))
        if len(workspaces := self.resources.workspaces) > 1 or self.memory.allow_sensitive:
            raise Invalid(tr("A bot may have one folder, and no secrets in its memory."))
        if self.resources.connectors and not workspaces:
            raise Invalid(tr("Choose a folder: MCP servers need one."))
        for path in (it.relative_path for each in workspaces for it in each.paths):
            readings = PurePosixPath(path), PureWindowsPath(path)
            if not path or any(it.anchor or ".." in it.parts for it in readings):
                raise Invalid(tr("“{path}” is not a path inside the folder.", path=path))

    def _check_limits(self) -> None:
        limits = [it for key, it in self.budget if key != "max_delegation_depth"]
        if 0 in (*limits, self.context.max_run_turns, self.context.max_conversation_messages):
            raise Invalid(tr("A limit must be above 0."))
        counts = (it for key, it in (*self.budget, *self.context) if key not in _WIDE_LIMITS)
        if max(self.memory.max_items, *(it or 0 for it in counts)) > LARGEST_NUMBER:
            raise Invalid(tr("A limit may be at most {most:,}.", most=LARGEST_NUMBER))

    def check_complete(self) -> None:
        """Check that the definition is complete enough for testing and publishing."""
        self.check_draft()
        for text, mistake in (
            (self.objective, tr("Say what the bot is for.")),
            (self.instructions, tr("Give the bot its instructions.")),
            (self.output_contract.description, tr("Say what the bot is to hand back.")),
            *(
                (it, tr("Say how to tell that it has done well."))
                for it in self.success_criteria or [""]
            ),
        ):
            if not text.strip():
                raise Invalid(mistake)


def workspace_id(directory: str) -> str:
    return f"workspace_{hashlib.sha256(directory.encode()).hexdigest()}"


class BotDraft(Plain):
    version: UInt
    definition: BotDefinition
    content_hash: Hash
    updated_at_ms: UInt = now()


class Revision(Plain):
    revision_id: Id
    revision_number: UInt
    definition: BotDefinition
    content_hash: Hash
    created_at_ms: UInt = now()


class Created(Tagged):
    type: Literal["created"] = "created"
    bot_id: Id
    draft: BotDraft
    at_ms: UInt = now()


class DraftReplaced(Tagged):
    type: Literal["draft_replaced"] = "draft_replaced"
    draft: BotDraft
    at_ms: UInt = now()


class Published(Tagged):
    type: Literal["revision_published"] = "revision_published"
    revision: Revision
    at_ms: UInt = now()


Move = Literal["paused", "resumed", "archived", "trashed", "restored", "recovery_cleared"]


class Moved(Tagged):
    type: Move
    at_ms: UInt = now()


EDITABLE = ("draft", "active", "paused")
MOVES = {  # To what, and from what.
    "paused": ("paused", ("active",)),
    "resumed": ("active", ("paused",)),
    "archived": ("archived", ("active", "paused")),
    "trashed": ("trashed", (*EDITABLE, "archived")),
    "blocked": ("blocked", (*EDITABLE, "archived")),
    "restored": ("paused", ("trashed",)),
    "recovery_cleared": ("paused", ("blocked",)),
}


@dataclass
class Bot(StreamState):
    draft: BotDraft | None = None
    draft_version: int = 0
    revisions: list[Revision] = field(default_factory=list)
    definitions: dict[str, BotDefinition] = field(default_factory=dict)  # Every draft, by its hash.
    blocked_reason: str | None = None
    resumed_at_ms: int = 0

    @property
    def definition(self) -> BotDefinition:
        """Return the newest definition, published or not."""
        return self.draft.definition if self.draft else self.revisions[-1].definition

    @property
    def name(self) -> str:
        return (self.revisions[-1].definition if self.revisions else self.definition).display_name


def _apply(bot: Bot, event: Created | DraftReplaced | Published | Moved | BlockedEvent) -> None:
    if isinstance(event, Created | DraftReplaced):
        draft = event.draft
        if isinstance(event, Created):
            bot.require(event.type, "")
            check(event.bot_id == bot.id and draft.version == 1, event.type)
            bot.status = "draft"
        bot.require(event.type, *EDITABLE)
        check(draft.version > bot.draft_version, event.type)
        check(draft.content_hash == hash_of(draft.definition), event.type)
        bot.draft, bot.draft_version = draft, draft.version
        bot.definitions[draft.content_hash] = draft.definition
    elif isinstance(event, Published):
        revision = event.revision
        bot.require(event.type, *EDITABLE)
        check(bot.draft and bot.draft.content_hash == revision.content_hash, event.type)
        check(revision.content_hash == hash_of(revision.definition), event.type)
        check(revision.revision_number == len(bot.revisions) + 1, event.type)
        bot.revisions.append(revision)
        bot.draft, bot.status = None, "active" if bot.status == "draft" else bot.status
    else:
        status, allowed = MOVES[event.type]
        bot.require(event.type, *allowed)
        bot.status, bot.blocked_reason = status, getattr(event, "reason", None)
        bot.resumed_at_ms = event.at_ms if status == "active" else bot.resumed_at_ms


_Events = Created | DraftReplaced | Published | Moved | BlockedEvent
BOT = StreamKind("bot", "bevt", Annotated[_Events, Field(discriminator="type")], Bot, _apply)
