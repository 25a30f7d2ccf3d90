"""The one loop for a model that works beside a session, on a history of its own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.context import as_plain_text
from kxen_desktop.engine.context_size import USUAL_LIMIT
from kxen_desktop.engine.prompt import system_prompt
from kxen_desktop.engine.reply import Reply, RunJournal
from kxen_desktop.engine.run import MOST_ROUNDS, TurnRun
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.tool_round import Aside, NoJournal
from kxen_desktop.language import tr
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.request import Request
from kxen_desktop.store.errors import Invalid
from kxen_desktop.store.ids import new_id
from kxen_desktop.store.records import ModelRef
from kxen_desktop.store.sessions.endings import Ending, Outcome
from kxen_desktop.store.sessions.reader import History
from kxen_desktop.store.sessions.records import Message, SessionMeta
from kxen_desktop.tools.interface import Tool
from kxen_desktop.tools.knowledge import knowledge_tools
from kxen_desktop.tools.toolbox import tools_for

_BYTES_PER_TOKEN = 2.5  # Fewer than is usual, which leaves room for the prompt and the reply.
_LEFT_OUT = "Your earlier messages no longer fit, and are left out."  # English


class SideRun(TurnRun):
    """It obeys the session's mode, approvals and budgets, and is charged to it.

    As it stands, it stores nothing: `history` grows in memory.
    """

    def __init__(
        self,
        services: Services,
        session: SessionMeta,
        cancel: CancelToken,
        models: list[ModelRef],
        brief: str,
        history: list[Message],
        aside: Aside,
        goal_id: str | None = None,
    ) -> None:
        """`goal_id` is the goal that the work was started for, whose budget ends it."""
        super().__init__(services, session.id, cancel, None)
        self.history = history
        self._reply = Reply(session.id, aside.feed)
        self.spending = self._reply.spending
        self._session, self._models, self._brief = session, models, brief
        self._aside, self._seen = replace(aside, tools=self._offered), aside.seen
        self._may_have_cost = False
        self._goal_id = goal_id

    @property
    def has_done_nothing(self) -> bool:
        """Whether it is sure that nothing was paid for or changed."""
        return not (self._rounds or self._may_have_cost)

    def _converse(self) -> Ending:
        if not self._models:
            raise ModelError(Problem.NO_MODEL)
        with self._root.checkpoints.turn_in(self._session.directory):
            ending = self._loop(self._session, self._models, self._round_ids())
        return ending or Ending(Outcome.FAILED, tr("It reached its limit of rounds of tools."))

    def _round_ids(self) -> list[str]:
        return [new_id("msg") for _ in range(MOST_ROUNDS)]

    def _ask(self, session: SessionMeta, model: ModelRef) -> None:
        calls, was_free = self.spending.calls, False
        try:
            super()._ask(session, model)
        except ModelError as error:
            was_free = error.did_no_work
            raise
        finally:
            self._may_have_cost |= self.spending.calls > calls and not was_free

    def _before_request(self, session: SessionMeta) -> None:
        if self._root.goals.is_spent(self._goal_id):
            raise Invalid(tr("The session's goal has used up its budget."))

    def _make_room(self, session: SessionMeta) -> None:
        """`_request_with` leaves out what does not fit."""

    def _begin_journal(self, model: ModelRef) -> RunJournal:
        return NoJournal()

    def _own_tools(self) -> list[Tool[Any]]:
        return []

    def _offered(self) -> Sequence[Tool[Any]]:
        return tools_for(self._root.options.in_force(self.session_id).mode, self._more_tools)

    def _request(self, session: SessionMeta, model: ModelRef) -> Request:
        services, options = self._services, self._root.options.in_force(session.id)
        has_tools = self._prepare_tools(session, model, options)
        briefing = services.briefer.brief(session, has_tools=has_tools)
        self._more_tools = [
            *knowledge_tools(briefing.concepts),
            *self._own_tools(),
            *services.mcp.tools(session.directory),
        ]
        standing = f"{briefing.system}\n\n{self._brief}".strip()
        system = system_prompt(session, options, has_tools=has_tools, knowledge=standing)
        return self._request_with(system, model, self._offered() if has_tools else [])

    def _request_with(self, system: str, model: ModelRef, tools: Sequence[Tool[Any]]) -> Request:
        room = (self._services.models.context_limit(model) or USUAL_LIMIT) * _BYTES_PER_TOKEN
        kept: list[Message] = []
        for message in reversed(self.history):
            room -= len(as_plain_text(message).encode())
            if room < 0 and kept:
                break
            kept.append(message)
        history = History(_LEFT_OUT if len(kept) < len(self.history) else None, reversed(kept))
        options = self._root.options.in_force(self.session_id)
        return self._as_request(model, system, history, tools, options)

    def _save(self, message: Message) -> None:
        self.history.append(message)
