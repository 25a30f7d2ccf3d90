"""The builder: a model that drafts a bot from what the user says. It can grant nothing."""

from collections.abc import Sequence
from typing import Any

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.bots.publishing import Publishing
from kxen_desktop.engine.bots.turn import announcing, bot_session
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.prompt import Guidance, passages
from kxen_desktop.engine.turn.side_run import SideRun
from kxen_desktop.engine.turn.tool_round import Aside
from kxen_desktop.language import tr
from kxen_desktop.providers.request import Request
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.base.json_read import validate_record
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.bots.builder import Builder, BuilderRemark, BuilderSaid
from kxen_desktop.store.bots.definition import CAPABILITIES, BotDefinition
from kxen_desktop.store.bots.values import OWNER, AsBot
from kxen_desktop.store.sessions.endings import Ending, Outcome, text_of
from kxen_desktop.store.sessions.records import Message, SessionMeta, TextPart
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


class BuilderTurn(SideRun):
    """A failure is raised, and not stored. Nothing asks again unless the user does."""

    def __init__(
        self, services: Services, publishing: Publishing, bot_id: str, cancel: CancelToken
    ) -> None:
        root = services.root
        self._publishing, self._bot_id, self._bots = publishing, bot_id, root.bots().bots
        self._stream, session = publishing.builder(bot_id), bot_session(str(root.layout.root))
        models = services.models.with_fallbacks(PLANNING_ROLE, session)
        aside = Aside("", bool, announcing(root.feed, bot_id))
        super().__init__(
            services, session, cancel, models, "", remarks_of(self._stream.read()), aside
        )
        self._stored = len(self.history)

    def _round_ids(self) -> list[str]:
        return super()._round_ids()[:_MOST_ROUNDS]

    def _offered(self) -> Sequence[Tool[Any]]:
        return [
            Tool(
                "draft",
                "Change the draft.",
                DraftArguments,
                lambda it, _: Step(lambda: self._draft(it)),
            )
        ]

    def _request(self, session: SessionMeta, model: ModelRef) -> Request:
        draft = compact(self._bots.get(self._bot_id).definition).decode()
        role = _INSTRUCTIONS.format(capabilities=", ".join(CAPABILITIES))
        guidance = Guidance(passages(role=role, draft=f"The draft so far: {draft}"))
        tools = self._offered() if self._services.models.takes_tools(model) else []
        return self._request_with(guidance, model, tools)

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

    def _close(self, ending: Ending) -> Message:
        closing = super()._close(ending)
        if text := "\n\n".join(filter(None, map(text_of, self.history[self._stored :]))):
            actor = AsBot(id=self._bot_id)
            remark = BuilderRemark(message_id=closing.id, actor=actor, text=text)
            self._publishing.builder(self._bot_id).append(actor, [BuilderSaid(message=remark)])
        if not ending.answered and ending.outcome is not Outcome.INTERRUPTED:
            raise Invalid(ending.in_words or tr("The reply broke off."))
        return closing
