"""The tool `agent` hands a task to a sub-agent: a turn of its own, with a fresh context."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from pydantic import Field

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.events import SubAgentSaid
from kxen_desktop.engine.models.choice import Models
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.sessions.side_turn import SideWorker, side_turn
from kxen_desktop.engine.turn.equipment import OwnPart
from kxen_desktop.engine.turn.in_memory import MemoryConversation
from kxen_desktop.engine.turn.journal import TurnJournal
from kxen_desktop.engine.turn.loop import run_turn
from kxen_desktop.engine.turn.parts import Plugin, Tools, TurnConversation, TurnParts
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.endings import Ending, Outcome, text_of
from kxen_desktop.store.sessions.records import (
    ApprovalPart,
    Message,
    SessionMeta,
    TextPart,
    calls_in,
    new_message,
)
from kxen_desktop.store.sessions.results import CallResult, CallStatus, failure, unknown_outcome
from kxen_desktop.store.sessions.sub_agents import StepsJournal, SubAgentBrief
from kxen_desktop.store.settings.config import CHAT_ROLE, EXECUTION_ROLE, WORKING_ROLES
from kxen_desktop.tools.interface import Arguments, Effect, Step, Tool, ToolContext

SUB_AGENT_TOOL = "agent"
_USUAL_TOOLS = ("read", "glob", "grep", "knowledge")
_LONGEST_NAME, _MOST_CHANGES_NAMED = 60, 40
_DESCRIPTION = (  # English
    "Hand a task to a sub-agent that sees none of this conversation, and get its report. "
    "It can read, glob and grep. Several in one reply run at once, unless they may change things."
)
_BRIEF = (  # English
    "You are a sub-agent: another model gave you this task, and nobody can answer a question. "
    "It sees only your closing reply, so put there all that it needs, with paths and lines."
)

MakeSideTurn = Callable[[SideWorker, OwnPart, list[ModelRef], TurnConversation], TurnParts]


class SubAgentArguments(Arguments):
    name: str = Field("", description="A few words for the user")  # English
    prompt: str = Field(min_length=1)
    role: str = Field("", description="A model role, such as research or review")  # English
    tools: list[str] = Field(default_factory=list, description="More, such as edit")  # English


class SubAgentHistory(MemoryConversation):
    """This conversation is in memory for the model, and in its journal for the user."""

    journal: StepsJournal  # It has one once its call has been started.

    def __init__(self, models: Models, task: Message, cancel: CancelToken) -> None:
        super().__init__(models, [task])
        self._cancel = cancel

    @contextmanager
    def on_record(
        self, root: DataRoot, agent_id: str, brief: SubAgentBrief, parts: TurnParts
    ) -> Iterator[TurnParts]:
        """Yield the parts of its turn, whose steps are then announced and stored."""
        parts.feed.subscribe(lambda it: root.feed.publish(SubAgentSaid(agent_id, it)))
        with root.sub_agents.working(agent_id, brief) as self.journal:
            yield replace(parts, keep_partial=self.journal.keep)

    def begin_reply(self, model: ModelRef) -> TurnJournal:
        self.journal.begin(model)
        return self.journal

    def close(self, closing: Message, ending: Ending) -> Message:
        self.journal.close(closing)
        return closing

    def keep_approval(self, approval: Message) -> None:
        self.journal.approving(approval)
        if any(isinstance(it, ApprovalPart) and it.decision == "timeout" for it in approval.parts):
            self._cancel.cancel()  # The caller must not go on past a question on a timer either.


@frozen
class Delegating(Plugin):
    """This plugin hands tasks to sub-agents.

    `make_turn` gives a sub-agent no more than its caller may do, and never this plugin.
    """

    services: Services
    session: SessionMeta
    make_turn: MakeSideTurn
    only_role: str = ""  # A lock allows one.

    @classmethod
    def in_session(
        cls, services: Services, session: SessionMeta, cancel: CancelToken
    ) -> "Delegating":
        def make_turn(
            worker: SideWorker, job: OwnPart, models: list[ModelRef], history: TurnConversation
        ) -> TurnParts:
            goal = services.root.goals.active_in(session.id)
            goal_id = goal.id if goal else None
            return side_turn(services, session, worker, job, models, history, goal_id, cancel)

        return cls(services, session, make_turn)

    def tools(self, mode: object) -> Tools:
        return [
            Tool(SUB_AGENT_TOOL, _DESCRIPTION, SubAgentArguments, self._prepare, only_reads=True)
        ]

    def _prepare(self, given: SubAgentArguments, context: ToolContext) -> Step:
        services, session, role = self.services, self.session, self._role(given.role)
        name = " ".join(well_formed(given.name).split())[:_LONGEST_NAME] or role
        task = new_message(session.id, "user", [TextPart(text=well_formed(given.prompt))])
        history = SubAgentHistory(services.models, task, context.cancel)
        permitted = {*_USUAL_TOOLS, *given.tools}
        parts = self.make_turn(
            SideWorker(name, history.keep_approval, permits=permitted.__contains__),
            OwnPart(_BRIEF),
            services.models.with_fallbacks(role, session),
            history,
        )
        changing = _those_that_change(parts, given.tools)
        agent_id = new_id("agent")
        brief = SubAgentBrief(name=name, role=role, tools=sorted(set(given.tools)), task=task)
        run = partial(self._run, agent_id, brief, parts, history, changing, context.cancel)
        return Step(run, runs_alone=bool(changing), sub_agent_id=agent_id)

    def _role(self, given: str) -> str:
        """Return the role, and refuse an unknown one.

        A misspelt role would go to the session's own model, which may cost far more.
        """
        named = self.services.root.settings.config(self.session.directory).roles
        roles = [self.only_role] if self.only_role else [*WORKING_ROLES, CHAT_ROLE, *named]
        if given and given not in roles:
            raise Invalid(f"The role must be one of: {', '.join(dict.fromkeys(roles))}.")  # English
        return given or self.only_role or EXECUTION_ROLE

    def _run(
        self,
        agent_id: str,
        brief: SubAgentBrief,
        parts: TurnParts,
        history: SubAgentHistory,
        changing: set[str],
        cancel: CancelToken,
    ) -> CallResult:
        with history.on_record(self.services.root, agent_id, brief, parts) as recorded:
            try:
                result = run_turn(self.services, recorded, cancel)
            except KxenError:
                return unknown_outcome("The sub-agent's steps could not be saved")  # English
        return _report(result.closing, result.ending, history.messages, changing)


def _those_that_change(parts: TurnParts, names: Sequence[str]) -> set[str]:
    """Refuse a tool that the sub-agent may not have, before anything is paid for."""
    changing = set()
    for name in names:
        try:
            tool = parts.access.toolbox.find(name)
        except Invalid as error:
            raise Invalid(f"A sub-agent cannot be given {name[:80]}. {error}") from None  # English
        if tool.effect not in (Effect.NONE, Effect.FETCH):
            changing.add(name)
    return changing


def _report(
    closing: Message, ending: Ending, rounds: list[Message], changing: set[str]
) -> CallResult:
    """Return a sub-agent's report.

    If it did not finish, its caller is told what it did, so that nothing is repeated.
    """
    said = text_of(closing)
    if ending.answered:
        note = "\n\n(It stopped at its output limit.)"  # English
        return CallResult(said + note * (ending.outcome is Outcome.OUTPUT_LIMIT))
    changes = [
        f"- {it.name} {it.input}: {it.status.value}"
        for round_ in rounds
        for it in calls_in(round_)
        if it.name in changing and it.started_at
    ]
    cause = "It was stopped." if ending.outcome is Outcome.INTERRUPTED else ending.error  # English
    lines = [f"The sub-agent did not finish. {cause or 'Its reply broke off.'}"]  # English
    if changes:
        heading = f"Calls that may have changed things ({len(changes)}), the latest:"  # English
        lines += [heading, *changes[-_MOST_CHANGES_NAMED:]]
    text = "\n".join(lines + [f"Its last words: {said}"] * bool(said))  # English
    if any(it.status is CallStatus.UNKNOWN for each in rounds for it in calls_in(each)):
        return CallResult(text, CallStatus.UNKNOWN)
    return failure(text)
