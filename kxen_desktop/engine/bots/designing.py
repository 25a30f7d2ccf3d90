"""This module runs the builder, a model that drafts a bot from what the user says.

The builder can grant nothing.
"""

from functools import partial

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.bots.publishing import Publishing
from kxen_desktop.engine.bots.turn import announcing
from kxen_desktop.engine.scope import SystemScope
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.equipment import FixedToolbox
from kxen_desktop.engine.turn.in_memory import MemoryConversation
from kxen_desktop.engine.turn.limits import RoundLimit
from kxen_desktop.engine.turn.loop import run_turn
from kxen_desktop.engine.turn.parts import ToolAccess, Tools, TurnParts
from kxen_desktop.engine.turn.prompt import Guidance, passages
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.base.json_read import validate_record
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.bots.builder import Builder, BuilderRemark, BuilderSaid
from kxen_desktop.store.bots.definition import CAPABILITIES, BotDefinition
from kxen_desktop.store.bots.values import OWNER, AsBot
from kxen_desktop.store.sessions.endings import Outcome, text_of
from kxen_desktop.store.sessions.records import Message, TextPart
from kxen_desktop.store.settings.config import PLANNING_ROLE
from kxen_desktop.store.usage.records import BOTS_SCOPE
from kxen_desktop.tools.interface import Arguments, Step, Tool

_MOST_ROUNDS = 6
_INSTRUCTIONS = """\
You help the user design a bot: a saved agent for repeated work. Answer briefly, in their \
language. Call `draft` as soon as you can, with only the fields that change, and then ask about \
what is unclear. A bot needs a name, an objective, instructions, a description of its output, \
and success criteria. Give it the fewest capabilities that do the job, out of: {capabilities}. \
`read` includes git history, and no bot can run commands. The user chooses its folder with \
Edit, then tests and publishes it, and adds a routine for a schedule."""


class DraftArguments(Arguments):
    display_name: str | None = None
    description: str | None = None
    objective: str | None = None
    instructions: str | None = None
    success_criteria: list[str] | None = None
    output_description: str | None = None
    capabilities: list[str] | None = None


def remarks_of(builder: Builder) -> list[Message]:
    return [
        Message(
            id=it.message_id,
            session_id=BOTS_SCOPE,
            role="user" if it.actor == OWNER else "assistant",
            parts=[TextPart(text=it.text)],
            created_at=it.created_at_ms,
        )
        for it in builder.messages.values()
    ]


def say_to_builder(publishing: Publishing, bot_id: str, text: str) -> None:
    remark = BuilderRemark(message_id=new_id("bmsg"), actor=OWNER, text=well_formed(text))
    publishing.builder(bot_id, remark.text).append(OWNER, [BuilderSaid(message=remark)])


class BuilderTurn:
    """The builder answers once. A failure is raised, and only the user asks again."""

    def __init__(
        self, services: Services, publishing: Publishing, bot_id: str, cancel: CancelToken
    ) -> None:
        self._services, self._cancel = services, cancel
        self._publishing, self._bot_id, self._bots = publishing, bot_id, services.root.bots().bots

    def execute(self) -> None:
        services, root = self._services, self._services.root
        scope = SystemScope(BOTS_SCOPE, str(root.layout.root))
        remarks = remarks_of(self._publishing.builder(self._bot_id).read())
        conversation = MemoryConversation(services.models, list(remarks))
        draft = Tool(
            "draft",
            "Change the draft.",
            DraftArguments,
            lambda it, _: Step(lambda: self._draft(it)),
        )
        parts = TurnParts(
            scope=scope,
            models=partial(services.models.with_fallbacks, PLANNING_ROLE, scope),
            conversation=conversation,
            guidance=self._guidance,
            options=partial(root.options.in_force, scope.id),
            access=ToolAccess(FixedToolbox(services.models, [draft])),
            limits=[RoundLimit(_MOST_ROUNDS)],
            feed=announcing(root.feed, self._bot_id),
        )
        try:
            ending = run_turn(services, parts, self._cancel).ending
        finally:
            self._keep(conversation.messages[len(remarks) :])
        if not ending.answered and ending.outcome is not Outcome.INTERRUPTED:
            raise Invalid(ending.in_words or tr("The reply broke off."))

    def _guidance(self, tools: Tools) -> Guidance:
        draft = compact(self._bots.get(self._bot_id).definition).decode()
        role = _INSTRUCTIONS.format(capabilities=", ".join(CAPABILITIES))
        return Guidance(passages(role=role, draft=f"The draft so far: {draft}"))

    def _draft(self, given: DraftArguments) -> str:
        before, values = (
            self._bots.get(self._bot_id).definition,
            given.model_dump(exclude_none=True),
        )
        if unknown := set(given.capabilities or []) - set(CAPABILITIES):
            raise Invalid(f"No bot can have {', '.join(sorted(unknown))}.")
        output = values.pop("output_description", before.output_contract.description)
        values["output_contract"] = before.output_contract.but(description=output)
        values["display_name"] = values.get("display_name", before.display_name).strip()
        definition = validate_record(BotDefinition, dict(before) | values)
        self._publishing.save_draft(self._bot_id, definition, AsBot(id=self._bot_id))
        return "The draft is saved."

    def _keep(self, replies: list[Message]) -> None:
        if text := "\n\n".join(filter(None, map(text_of, replies))):
            actor = AsBot(id=self._bot_id)
            remark = BuilderRemark(message_id=replies[-1].id, actor=actor, text=text)
            self._publishing.builder(self._bot_id).append(actor, [BuilderSaid(message=remark)])
