"""This module works toward a goal, turn after turn.

A session goes on by itself only while it is released, by Start or Resume. That is held in memory
alone, so after a restart every goal waits.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Literal

from pydantic import Field

from kxen_desktop.cancel import Cancelled
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.events import TurnNote
from kxen_desktop.engine.goals.grading import Grader
from kxen_desktop.engine.turn.parts import Plugin, Tools, TurnProgress
from kxen_desktop.engine.turn.prompt import Guidance, passages
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.goals.records import TURNS_TO_BLOCK, Goal, GradingError
from kxen_desktop.store.goals.store import GoalChanged
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.endings import Ending
from kxen_desktop.store.sessions.prompt import goal_over, under_goal
from kxen_desktop.store.sessions.records import Message, SessionMeta
from kxen_desktop.tools.interface import Arguments, Step, Tool, ToolContext

_IDLE = marked("The model used no tool, or none worked.")
_REJECTED = marked("The evidence was not accepted.")
_NOT_GRADED = marked("The grading failed. Resume grades again.")
_OUT_OF_BUDGET = marked("The goal's budget is used up. Adjust it to go on.")
_BRIEF = (
    "The user has set a goal, and may be away. Work toward it with your tools.\n\n"
    "Objective: {objective}\n\nIt is reached when:\n{criteria}\n{constraints}\n"
    "Once every criterion holds, call the goal tool with the evidence. If you cannot go on "
    "without the user, call it with the reason."
)


class GoalArguments(Arguments):
    action: Literal["complete", "blocked"]
    evidence: str = Field("", description="For each criterion, what you ran or read and its result")
    reason: str = Field("", description="What you need from the user")


class GoalPlugin(Plugin):
    """This plugin does nothing unless the turn begins while its session works toward a goal."""

    def __init__(
        self,
        root: DataRoot,
        grader: Grader,
        session: SessionMeta,
        goal_in_force: Callable[[], Goal | None],
        hold: Callable[[], object],
    ) -> None:
        self._goals, self._feed, self._grader = root.goals, root.feed, grader
        self._session, self._goal_in_force, self._hold = session, goal_in_force, hold
        self._goal_id = self._brief = ""
        self._rejections, self._why_rejected = 0, _REJECTED
        self._summed_up_at: int | None = None  # The round from which the model only sums up.

    def during_turn(self) -> AbstractContextManager[object]:
        self._goal_id = goal.id if (goal := self._goal_in_force()) else ""
        return nullcontext()

    def before_request(self, progress: TurnProgress) -> None:
        """Once the goal has stopped, the model gets one more request, to sum up."""
        if not self._goal_id:
            return
        goal = self._goals.change(self._goal_id, lambda it: it.within_budget(now_ms()))
        if goal.status == "budget_limited":
            raise Invalid(tr(_OUT_OF_BUDGET))
        has_summed_up = self._summed_up_at is not None and progress.rounds > self._summed_up_at
        if has_summed_up or goal.status in ("paused", "canceled"):
            raise Cancelled
        terms, self.allows_tools = goal.contract, goal.status == "active"
        self._summed_up_at = None if self.allows_tools else progress.rounds
        self._brief = self.allows_tools * _BRIEF.format(
            objective=terms.objective,
            criteria="\n".join(f"- {it}" for it in terms.criteria),
            constraints=f"\nConstraints: {terms.constraints}\n" if terms.constraints else "",
        )

    def tools(self, mode: object) -> Tools:
        tool = Tool(
            "goal",
            "Claim that the goal is reached, which another model checks, or say it is blocked.",
            GoalArguments,
            lambda arguments, context: Step(partial(self._use, arguments, context)),
            "action",
        )
        return [tool] if self._brief else []

    def guidance(self, tools: Tools) -> Guidance:
        return Guidance(passages(goal=self._brief))

    def after_turn(self, ending: Ending, progress: TurnProgress) -> None:
        if not (self._goal_id and (ending.answered or progress.rounds)):
            return
        obstacle = None if progress.calls_that_worked else tr(_IDLE)
        obstacle = tr(self._why_rejected) if self._rejections else obstacle
        try:
            self._goals.change(self._goal_id, lambda it: it.after_turn(obstacle, now_ms()))
        except KxenError as error:  # Uncounted turns would have no end.
            self._hold()
            self._feed.publish(TurnNote(self._session.id, str(error)))

    def _use(self, arguments: GoalArguments, context: ToolContext) -> str:
        if arguments.action == "blocked":
            reason = well_formed(arguments.reason).strip()
            if not reason:
                raise Invalid("Give the reason.")
            self._block(reason)
            return "The goal waits for the user. Tell them what you need."
        self._rejections += 1  # Unless it turns out to be the last claim.
        evidence = well_formed(arguments.evidence)
        goal = self._grader.grade(
            self._goal_id, self._session, evidence, context.cancel, context.keep_approval
        )
        if goal.status == "complete":
            return "The goal is reached. Sum up briefly for the user."
        self._why_rejected = _NOT_GRADED if goal.grading_failed else _REJECTED
        if self._rejections >= TURNS_TO_BLOCK:
            self._block(tr(self._why_rejected))
        attempt = goal.completion_attempt
        if attempt and isinstance(attempt.outcome, GradingError):
            raise Invalid(attempt.outcome.message)
        unmet = [it for it in (attempt.scores if attempt else []) if not it.is_met]
        lines = (f"- {it.criterion}: {it.reason}" for it in unmet)
        return "\n".join(["Not accepted. Go on, then give new evidence.", *lines])

    def _block(self, reason: str) -> None:
        self._goals.change(
            self._goal_id, lambda it: it.blocked(reason) if it.status == "active" else it
        )


class GoalWork:
    def __init__(self, root: DataRoot, grader: Grader) -> None:
        self._root, self._grader = root, grader
        self._released: dict[str, str] = {}  # A goal's id by its session's.

    def is_released(self, session_id: str) -> bool:
        """Say whether the session is released to work toward its goal.

        This reads no file, so the GUI thread may ask.
        """
        return session_id in self._released

    def resume(self, session_id: str, goal_id: str) -> None:
        if self._root.options.in_force(session_id).mode == "chat":
            raise Invalid(tr("A goal needs tools. Choose a mode other than Chat only."))
        goal = self._root.goals.resume(goal_id)
        if goal.status == "active":
            self._released[session_id] = goal_id
            self._root.feed.publish(GoalChanged(goal))

    def noted_in(self, prompt: Message) -> Message:
        """Return a prompt of the user's, marked with the goal in force if there is one."""
        goal = self._in_force(prompt.session_id)
        return under_goal(prompt, goal.id) if goal else prompt

    def resume_for(self, prompt: Message) -> None:
        """Put a goal back in force for a retry of its turn, so that its budget still holds."""
        goal = self._root.goals.shown_in(prompt.session_id) if goal_over(prompt) else None
        if goal and goal.id == goal_over(prompt) and not goal.is_over:
            if goal.status == "blocked":
                raise Invalid(tr("The goal is blocked. See why in the Goal panel, and resume it."))
            self.resume(prompt.session_id, goal.id)
            if not self._in_force(prompt.session_id):
                raise Invalid(
                    tr(
                        "The goal's budget is used up. Adjust it in the Goal panel, "
                        "or send a new message to chat without the goal."
                    )
                )

    def pursued_in(self, session_id: str) -> str | None:
        return self._released.get(session_id)

    def hold(self, session_id: str) -> str | None:
        """Hold the session, and return the goal that it was working toward. This reads no file."""
        return self._released.pop(session_id, None)

    def next_prompt(self, session_id: str) -> str | None:
        """Return the next prompt toward the goal, or None once the session is to stop."""
        if (goal := self._in_force(session_id)) is None:
            self.hold(session_id)
            return None
        if goal.turns_used:
            return tr("Go on toward the goal.")
        return tr("Goal: {objective}", objective=goal.contract.objective)

    def plugin_for(self, session: SessionMeta) -> GoalPlugin:
        in_force, hold = partial(self._in_force, session.id), partial(self.hold, session.id)
        return GoalPlugin(self._root, self._grader, session, in_force, hold)

    def _in_force(self, session_id: str) -> Goal | None:
        goals = self._root.goals
        goal = goals.active_in(session_id) if self.is_released(session_id) else None
        if goal is None or goal.id != self._released.get(session_id):
            return None
        if goal.is_exhausted(now := now_ms()):
            goals.change(goal.id, lambda it: it.within_budget(now))
            return None
        return goal
