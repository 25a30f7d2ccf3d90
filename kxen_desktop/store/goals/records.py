"""This module defines a goal as kxen stores it, and the rules that need no disk."""

import hashlib
import re
from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool

from kxen_desktop.store.base.records import Id, OmitEmpty, OmitNone, OwnRecord, Record, UInt
from kxen_desktop.store.usage.records import saturating_sum

Status = Literal[
    "draft", "queued", "active", "paused", "complete", "blocked", "budget_limited", "canceled"
]
Limit = Literal["tokens", "turns", "wall_clock_ms"]
Count = Annotated[int, Field(ge=0, lt=2**32)]

LIMITS: tuple[Limit, ...] = ("tokens", "turns", "wall_clock_ms")
TURNS_TO_BLOCK = 3
_LIST_MARK = re.compile(r"^(?:[-*]\s+(?:\[[ xX]\]\s*)?)?(?:\d{1,3}[.)]\s+)?")


class GoalBudget(Record):
    tokens: UInt | None = None
    turns: Count | None = None
    wall_clock_ms: UInt | None = None


class Identity(Record):
    contract_sha256: str
    evidence_sha256: str


class GoalContract(Record):
    objective: str
    completion_criteria: str
    constraints: str | None = None
    budget: GoalBudget = Field(default_factory=GoalBudget)

    @property
    def criteria(self) -> list[str]:
        lines = (_LIST_MARK.sub("", it.strip()) for it in self.completion_criteria.split("\n"))
        return [it for it in lines if it.strip("-*")]

    def identity(self, evidence: str) -> Identity:
        digest = hashlib.sha256(b"kxen-goal-completion-contract-v1\0")
        for text in (self.objective, self.completion_criteria, self.constraints):
            data = (text or "").encode()
            digest.update(b"\0" if text is None else b"\1" + len(data).to_bytes(8, "big") + data)
        return Identity(
            contract_sha256=digest.hexdigest(),
            evidence_sha256=hashlib.sha256(evidence.encode()).hexdigest(),
        )


class Score(Record):
    criterion: str
    is_met: StrictBool = Field(alias="pass")
    reason: str


class Scores(Record):
    kind: Literal["scores"] = "scores"
    scores: list[Score]


class GradingError(Record):
    kind: Literal["error"] = "error"
    message: str


class GradingUsage(Record):
    kind: Literal["known", "unknown"]
    input: OmitNone[UInt] = None
    output: OmitNone[UInt] = None


class Completion(Record):
    operation_id: Id
    identity: Identity
    phase: Literal["claimed", "prepared", "scored", "unknown"]
    outcome: OmitNone[Annotated[Scores | GradingError, Field(discriminator="kind")]] = None
    usage: OmitNone[GradingUsage] = None
    created_at: UInt
    updated_at: UInt

    @property
    def scores(self) -> list[Score]:
        return self.outcome.scores if isinstance(self.outcome, Scores) else []

    @property
    def passes(self) -> bool:
        return bool(self.scores) and all(it.is_met for it in self.scores)


class Graded(OwnRecord):
    """This record, which we add, holds what was graded before the latest attempt.

    That is then not paid for again.
    """

    identities: list[Identity]


class Goal(Record):
    id: Id
    contract: GoalContract
    status: Status
    created_at: UInt
    updated_at: UInt
    activated_at: UInt | None = None
    turns_used: Count = 0
    tokens_used: UInt = 0
    unmetered_calls: OmitEmpty[UInt] = 0
    acknowledged_unmetered_calls: OmitEmpty[UInt] = 0
    tokens_held_back: OmitEmpty[UInt] = 0  # Our addition: the most that UNKNOWN calls have used.
    last_block_reason: str | None = None
    consecutive_blocks: UInt = 0
    block_reason: str | None = None
    verification_evidence: str | None = None
    session_id: str | None = None
    paused_ms: UInt = 0
    paused_at: UInt | None = None
    metering_receipts: OmitEmpty[list[str]] = Field(default_factory=list)
    completion_attempt: OmitNone[Completion] = None
    desktop: OmitNone[Graded] = None

    @property
    def is_over(self) -> bool:
        return self.status in ("complete", "canceled")

    @property
    def grading_is_unknown(self) -> bool:
        return self.completion_attempt is not None and self.completion_attempt.phase == "unknown"

    @property
    def graded(self) -> list[Identity]:
        return self.desktop.identities if self.desktop else []

    @property
    def grading_failed(self) -> bool:
        attempt = self.completion_attempt
        return attempt is not None and isinstance(attempt.outcome, GradingError)

    def but(self, **values: object) -> Self:
        return self.model_copy(update=values)

    def ready_to_grade(self) -> Self:
        """Forget a grading that failed, so that its evidence can be graded after all."""
        return self.but(completion_attempt=None) if self.grading_failed else self

    def used(self, limit: Limit, now: int) -> int:
        if limit != "wall_clock_ms":
            return self.tokens_used if limit == "tokens" else self.turns_used
        if self.status in ("draft", "queued"):
            return 0
        until = self.paused_at or (self.updated_at if self.is_over else now)
        return max(until - (self.activated_at or self.created_at) - self.paused_ms, 0)

    def is_exhausted(self, now: int) -> bool:
        """Say whether the budget is used up.

        With a token limit, an UNKNOWN call with no bound may have used all that was left.
        """
        budget, at_most = self.contract.budget, self.tokens_used + self.tokens_held_back
        if budget.tokens is not None and (self.unmetered_calls or at_most >= budget.tokens):
            return True
        return any(
            (most := getattr(budget, it)) is not None and self.used(it, now) >= most
            for it in LIMITS
        )

    def within_budget(self, now: int) -> Self:
        must_stop = self.status == "active" and self.is_exhausted(now)
        return self.but(status="budget_limited") if must_stop else self

    def unblocked(self) -> Self:
        return self.but(last_block_reason=None, consecutive_blocks=0, block_reason=None)

    def charged(
        self, operation_id: str, tokens: int | None, now: int, held_back: int | None = None
    ) -> Self:
        """Return the goal with a call charged.

        An UNKNOWN call whose worst case is `held_back` needs no acknowledgement.
        """
        if operation_id in self.metering_receipts:
            return self
        is_bounded = held_back is not None
        return self.but(
            tokens_used=saturating_sum(self.tokens_used, tokens or 0),
            tokens_held_back=saturating_sum(self.tokens_held_back, held_back or 0),
            unmetered_calls=saturating_sum(self.unmetered_calls, tokens is None and not is_bounded),
            acknowledged_unmetered_calls=saturating_sum(
                self.acknowledged_unmetered_calls, is_bounded
            ),
            metering_receipts=[*self.metering_receipts, operation_id],
        ).within_budget(now)

    def after_turn(self, obstacle: str | None, now: int) -> Self:
        if self.status == "canceled":
            return self
        goal = self.but(turns_used=min(self.turns_used + 1, 2**32 - 1)).within_budget(now)
        if goal.status != "active":
            return goal
        if obstacle is None:
            return goal.unblocked()
        # A model rewords its reason each time, so any obstacle continues the count.
        goal = goal.but(last_block_reason=obstacle, consecutive_blocks=goal.consecutive_blocks + 1)
        return goal.blocked(obstacle) if goal.consecutive_blocks >= TURNS_TO_BLOCK else goal

    def blocked(self, reason: str) -> Self:
        return self.but(
            status="blocked",
            block_reason=reason,
            last_block_reason=reason,
            consecutive_blocks=TURNS_TO_BLOCK,
        )
