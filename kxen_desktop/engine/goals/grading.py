"""This module has a second model grade each criterion.

Every step is saved in the goal's file first.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.goals.grading_turn import grading_turn
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.loop import run_turn
from kxen_desktop.engine.turn.parts import TurnParts
from kxen_desktop.language import tr
from kxen_desktop.providers.loose_json import json_within, pick, pick_text
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.goals.records import (
    Completion,
    Goal,
    Graded,
    GradingError,
    GradingUsage,
    Identity,
    Score,
    Scores,
)
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.endings import text_of
from kxen_desktop.store.sessions.records import Message, SessionMeta
from kxen_desktop.store.usage.records import Attempt
from kxen_desktop.store.usage.store import new_attempt

_SHORTEST_EVIDENCE = 20
_SAYS_NOTHING = re.compile(
    r"\W*(done|ok|okay|yes|finished|completed?|fixed|pass|passed|完成|好了)?\W*", re.IGNORECASE
)


class Grader:
    def __init__(self, services: Services) -> None:
        self._services, self._root = services, services.root

    def grade(
        self,
        goal_id: str,
        session: SessionMeta,
        evidence: str,
        cancel: CancelToken,
        keep_approval: Callable[[Message], object],
    ) -> Goal:
        """Grade the goal and return it. It is complete if every criterion passed."""
        if len(evidence.strip()) < _SHORTEST_EVIDENCE or _SAYS_NOTHING.fullmatch(evidence):
            raise Invalid("Give concrete evidence for each criterion.")
        goals = self._root.goals
        goal = goals.change(goal_id, lambda it: it.within_budget(now_ms()))
        identity, earlier = goal.contract.identity(evidence), goal.completion_attempt
        if goal.status != "active" or (earlier and earlier.phase != "scored"):
            raise Invalid("The goal cannot be graded now. Stop, and tell the user.")
        # It passed before a crash, and only the last step is missing.
        has_passed = (
            earlier is not None
            and earlier.passes
            and earlier.identity.contract_sha256 == identity.contract_sha256
        )
        if identity in goal.graded and not has_passed:
            raise Invalid("That evidence was graded before, and not accepted.")
        if not has_passed and (earlier is None or earlier.identity != identity):
            parts = grading_turn(
                self._services, session, goal.contract, evidence, cancel, keep_approval
            )
            self._ask(goal, identity, parts, cancel)

        def concluded(it: Goal) -> Goal:
            # A verdict that is paid for counts, even if the goal was stopped meanwhile.
            attempt = it.completion_attempt
            if it.is_over or attempt is None or not attempt.passes:
                return it
            graded = evidence if attempt.identity == identity else None
            return it.but(status="complete", verification_evidence=graded)

        return goals.change(goal_id, concluded)

    def _ask(self, goal: Goal, identity: Identity, parts: TurnParts, cancel: CancelToken) -> None:
        books = _GoalBooks(self._root, goal, identity)
        outcome: Scores | GradingError | None = None
        try:
            result = run_turn(self._services, replace(parts, first_books=books), cancel)
            if result.error:
                raise result.error
            if not result.ending.answered:
                cancel.check()
                raise Invalid(tr("The reply broke off."))
            outcome = _scores_in(text_of(result.closing), goal.contract.criteria)
        except (KxenError, Cancelled) as error:
            if not parts.progress.has_done_nothing:
                outcome = GradingError(message=str(error) or tr("It was stopped."))
            raise
        finally:
            books.conclude(outcome)


class _GoalBooks:
    """In these books the first call is settled after the outcome is in the goal."""

    def __init__(self, root: DataRoot, goal: Goal, identity: Identity) -> None:
        self._goals, self._usage = root.goals, root.usage
        self._goal, self._identity = goal, identity
        self._attempt: Attempt | None = None
        self._operation_id = ""
        self.start, self.report = root.usage.start, root.usage.report

    def prepare(self, scope: str, model: ModelRef) -> Attempt:
        if self._attempt:  # It was turned away, or gave way to a fallback.
            self.conclude(None)
        attempt, now = new_attempt(scope, model, self._goal.id, "judge"), now_ms()
        self._operation_id = attempt.operation_id
        claim = Completion(
            operation_id=attempt.operation_id,
            identity=self._identity,
            phase="claimed",
            created_at=now,
            updated_at=now,
        )

        def claimed(goal: Goal) -> Goal:
            if earlier := goal.completion_attempt:
                goal = goal.but(desktop=Graded(identities=[*goal.graded, earlier.identity]))
            return goal.but(completion_attempt=claim)

        self._goals.change(self._goal.id, claimed)
        self._attempt = self._usage.save(attempt)
        self._advance(phase="prepared")
        return attempt

    def settle(self, attempt: Attempt) -> None:
        self._attempt = attempt

    def conclude(self, outcome: Scores | GradingError | None) -> None:
        """Conclude the attempt. If there is no outcome, the model is sure to have done no work."""
        attempt = self._attempt
        try:
            if outcome and attempt and attempt.phase == "started":
                known = GradingUsage(kind="known", input=attempt.input, output=attempt.output)
                usage = known if attempt.usage_reported else GradingUsage(kind="unknown")
                self._advance(phase="scored", outcome=outcome, usage=usage)
            elif self._operation_id:
                self._advance()
        finally:
            if attempt:
                self._usage.settle(attempt)

    def _advance(self, **values: object) -> None:
        """Update the claim, or drop it if no values are given.

        A claim that a cancellation dropped stays dropped.
        """

        def advanced(goal: Goal) -> Goal:
            claim = goal.completion_attempt
            if claim is None or claim.operation_id != self._operation_id:
                return goal
            changed = claim.model_copy(update=values | {"updated_at": now_ms()})
            return goal.but(completion_attempt=changed if values else None)

        self._goals.change(self._goal.id, advanced)


def _scores_in(answer: str, criteria: list[str]) -> Scores | GradingError:
    found = json_within(answer, "[]") or []
    is_in_order = [pick(it, "index") for it in found] == list(range(1, len(criteria) + 1))
    if not (is_in_order and all(isinstance(it.get("pass"), bool) for it in found)):
        return GradingError(message=tr("The grader did not give one verdict for each criterion."))
    return Scores(
        scores=[
            Score.model_validate(
                {
                    "criterion": criterion,
                    "pass": it["pass"],
                    "reason": well_formed(pick_text(it, "reason")),
                }
            )
            for criterion, it in zip(criteria, found, strict=True)
        ]
    )
