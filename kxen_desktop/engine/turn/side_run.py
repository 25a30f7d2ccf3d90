"""The one loop for a model that works beside a session, on a history of its own."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.context_size import USUAL_LIMIT
from kxen_desktop.engine.turn.history import as_plain_text
from kxen_desktop.engine.turn.loop import MOST_ROUNDS, TurnRun
from kxen_desktop.engine.turn.prompt import Guidance, passages
from kxen_desktop.engine.turn.reply import Reply, RunJournal
from kxen_desktop.engine.turn.tool_round import Aside, NoJournal
from kxen_desktop.language import tr
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.request import Request
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.base.records import ModelRef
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
        tools = self._offered() if has_tools else []
        knowledge = replace(briefing.guidance, timely=[])  # That is for the session's own task.
        guidance = self._guidance(session, options, knowledge, tools, passages(brief=self._brief))
        return self._request_with(guidance, model, tools)

    def _request_with(
        self, guidance: Guidance, model: ModelRef, tools: Sequence[Tool[Any]]
    ) -> Request:
        room = (self._services.models.context_limit(model) or USUAL_LIMIT) * _BYTES_PER_TOKEN
        first = _first_that_fits([len(as_plain_text(it).encode()) for it in self.history], room)
        history = History(_LEFT_OUT if first else None, iter(self.history[first:]))
        options = self._root.options.in_force(self.session_id)
        return self._as_request(model, guidance, history, tools, options)

    def _save(self, message: Message) -> None:
        self.history.append(message)


def _first_that_fits(sizes: list[int], room: float) -> int:
    """A third of the room is cleared at a time, so that most requests keep the last one's start."""
    excess, step = sum(sizes) - room, room / 3
    cleared = math.ceil(excess / step) * step if excess > 0 else 0
    starts = list(accumulate(sizes, initial=0))
    return max(min(bisect_left(starts, cleared), len(sizes) - 1), 0)
