"""This module defines the usage records.

Token counts are lower bounds; a call not counted in full is one UNKNOWN.
"""

from typing import Annotated, Any, Literal

from pydantic import Field, Strict, StrictBool, model_validator

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.records import (
    UINT_MAX,
    Id,
    ModelRef,
    OmitEmpty,
    OmitNone,
    OwnRecord,
    Record,
    UInt,
)
from kxen_desktop.store.settings.catalog import Price

SYSTEM_SCOPE_PREFIX = "system_"
UNREADABLE_SCOPE = "system_unreadable_attempt"
LOST_SCOPE = "system_lost_totals"  # One UNKNOWN for each time that totals were rebuilt.
TREND_SCOPE = "system_trend"  # It spends nothing, and exists only while the trend is owed a call.
BOTS_SCOPE = "system_bots"
EMBEDDING_SCOPE = "system_embeddings"
CONNECTION_TEST_SCOPE = "system_provider_verify"

InputAndOutput = Annotated[tuple[UInt, UInt], Strict(False)]  # JSON has it as a list.

# The user's price for the model or for its provider, a local server, or one of the two tables.
PriceSource = Literal["model", "provider", "local", "catalogue", "shipped"]


def saturating_sum(*counts: int) -> int:
    return min(sum(counts), UINT_MAX)


class Tariff(Record):
    """A tariff is what a model cost at one time."""

    price: Price | None = None  # None if no price was known.
    is_estimate: StrictBool = False  # It is not the user's own.
    source: OmitNone[PriceSource] = None  # Earlier releases recorded none.
    set_at: OmitNone[UInt] = None  # When the user set it, if it is their price for the model.


class AttemptDetail(OwnRecord):
    """An AttemptDetail is our addition to an attempt, for the trend and the log of calls."""

    model: ModelRef
    cache_read: OmitEmpty[UInt] = 0  # Both are part of the input.
    cache_write: OmitEmpty[UInt] = 0
    is_partial: OmitEmpty[StrictBool] = False  # The provider's last word has not come.
    tariff: OmitNone[Tariff] = None  # Earlier releases recorded none.
    worst_case: OmitNone[InputAndOutput] = None  # The most input and output that it can use.
    dollars: OmitNone[Annotated[float, Field(ge=0)]] = None  # A hosted agent's own figure.


class Attempt(Record):
    operation_id: Id
    session_id: Id  # The scope.
    goal_id: Id | None = None
    input: UInt = 0
    output: UInt = 0
    usage_reported: StrictBool = False
    phase: Literal["prepared", "started"] = "started"
    created_at: UInt
    desktop: OmitNone[AttemptDetail] = None

    @property
    def is_partial(self) -> bool:
        return bool(self.desktop and self.desktop.is_partial)

    @property
    def is_unknown(self) -> bool:
        """Say whether the call may have used more than `seen`."""
        return self.is_partial or not self.usage_reported

    @property
    def seen(self) -> tuple[int, int]:
        """Return the input and output tokens that the call is known to have used."""
        return (self.input, self.output) if self.usage_reported or self.is_partial else (0, 0)

    @property
    def held_back(self) -> tuple[int, int] | None:
        """Return what budgets assume beyond `seen`, or None for a counted or unbounded call."""
        if not (self.is_unknown and self.desktop and (worst := self.desktop.worst_case)):
            return None
        return max(worst[0] - self.seen[0], 0), max(worst[1] - self.seen[1], 0)


class Observation(Record):
    """An observation is what one call adds to the daily trend."""

    operation_id: str
    day: str
    provider: str
    input: UInt = 0
    output: UInt = 0
    unmetered_calls: UInt = 0
    held_back: OmitNone[InputAndOutput] = None


class GoalCharge(Record):
    operation_id: str
    goal_id: str
    tokens: UInt | None = None  # None is UNKNOWN.
    held_back: OmitNone[UInt] = None  # Our addition: the most that an UNKNOWN can be.


class LedgerEntry(Record):
    input: UInt
    output: UInt
    unmetered_calls: UInt = 0
    metering_receipts: OmitEmpty[list[str]] = Field(default_factory=list)
    pending_goal_charges: OmitEmpty[list[GoalCharge]] = Field(default_factory=list)
    owed_to_trend: OmitEmpty[list[Observation]] = Field(default_factory=list)  # Our addition.

    @model_validator(mode="before")
    @classmethod
    def _from_legacy_pair(cls, value: Any) -> Any:
        if isinstance(value, list) and len(value) == 2:
            return {"input": value[0], "output": value[1]}
        return value


class HeldBack(Record):
    """This record counts some of a day's UNKNOWN calls, and the most further tokens they used."""

    calls: UInt = 0
    input: UInt = 0
    output: UInt = 0

    def and_one(self, input_tokens: int, output_tokens: int) -> "HeldBack":
        return HeldBack(
            calls=saturating_sum(self.calls, 1),
            input=saturating_sum(self.input, input_tokens),
            output=saturating_sum(self.output, output_tokens),
        )


class ProviderDay(Record):
    input: UInt
    output: UInt
    unmetered_calls: OmitEmpty[UInt] = 0
    held_back: OmitNone[HeldBack] = None  # Our addition, for budgets.


class Day(Record):
    input: UInt
    output: UInt
    by_provider: dict[str, ProviderDay]


class Trend(Record):
    days: dict[str, Day]  # By local date.
    # Our addition: the calls that are in `days` and may still be owed, each with its ledger.
    receipts: OmitEmpty[dict[str, str]] = Field(default_factory=dict)


@frozen
class Totals:
    input: int
    output: int
    unmetered_calls: int
    sessions: int
    usage_complete: bool


def totals_of(entries: dict[str, LedgerEntry]) -> Totals:
    unmetered = saturating_sum(*(entry.unmetered_calls for entry in entries.values()))
    return Totals(
        input=saturating_sum(*(entry.input for entry in entries.values())),
        output=saturating_sum(*(entry.output for entry in entries.values())),
        unmetered_calls=unmetered,
        sessions=sum(not scope.startswith(SYSTEM_SCOPE_PREFIX) for scope in entries),
        usage_complete=not unmetered,
    )
