"""This module keeps totals by session or system scope in `usage.json`."""

from kxen_desktop.language import marked
from kxen_desktop.store.base.document import JsonDocument
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.usage.records import (
    TREND_SCOPE,
    Attempt,
    GoalCharge,
    LedgerEntry,
    Observation,
    saturating_sum,
)

Entries = dict[str, LedgerEntry]

NOTHING_SPENT = LedgerEntry.model_construct(input=0, output=0)


class Ledger(JsonDocument[Entries]):
    cost_of_setting_aside = marked(
        "The totals that can be read stay. The others are added up from the log of calls, and "
        "marked as UNKNOWN because kxen's own calls are not in it."
    )

    def __init__(self, storage: Storage) -> None:
        super().__init__(storage, storage.layout / "usage.json", Entries, {})

    def entry(self, scope: str) -> LedgerEntry:
        return self.read().get(scope, NOTHING_SPENT)

    def count_once(self, *counted: tuple[Attempt, Observation | None]) -> None:
        """One write adds the attempts, their receipts and what the trend is owed for them.

        One whose receipt is there is only made to last.
        """
        with self._guard:
            new = [it for it in counted if not has_receipt(self.read(), it[0])]
            owed = [*self.owed_to_trend(), *(seen for _, seen in new if seen)]
            self.update(
                lambda entries: _owing(with_attempts(entries, [it for it, _ in new]), owed),
                even_if_unchanged=True,
            )

    def owed_to_trend(self) -> list[Observation]:
        return self.read_or_empty().get(TREND_SCOPE, NOTHING_SPENT).owed_to_trend

    def drop_owed_to_trend(self, paid: list[Observation]) -> None:
        with self._guard:
            rest = [it for it in self.owed_to_trend() if it not in paid]
            self.update(lambda entries: _owing(entries, rest), even_if_unchanged=True)

    def drop_receipts(self, *spent: tuple[str, str]) -> None:
        """Drop each scope's receipt, once its attempt file is gone.

        A receipt stays while its goal is owed a charge.
        """

        def without(before: Entries) -> Entries:
            entries = dict(before)
            for scope, operation_id in (it for it in spent if it[0] in entries):
                entry = entries[scope]
                if all(it.operation_id != operation_id for it in entry.pending_goal_charges):
                    kept = [it for it in entry.metering_receipts if it != operation_id]
                    entries[scope] = entry.model_copy(update={"metering_receipts": kept})
            return entries

        self.update(without)

    def drop_charge(self, scope: str, paid: GoalCharge) -> None:
        with self._guard:
            entry = self.entry(scope)
            owed = [it for it in entry.pending_goal_charges if it != paid]
            self._put(scope, entry.model_copy(update={"pending_goal_charges": owed}))

    def _put(self, scope: str, entry: LedgerEntry) -> None:
        self.update(lambda entries: {**entries, scope: entry})

    def make_sure_it_lasts(self) -> None:
        """Write the ledger again, since the latest write may have been cut off before its sync."""
        self.update(lambda entries: entries, even_if_unchanged=True)


def has_receipt(entries: Entries, attempt: Attempt) -> bool:
    return attempt.operation_id in entries.get(attempt.session_id, NOTHING_SPENT).metering_receipts


def with_attempts(before: Entries, attempts: list[Attempt]) -> Entries:
    """Return the entries with each attempt that they have not counted."""
    entries = dict(before)
    for attempt in attempts:
        if not has_receipt(entries, attempt):
            entry = entries.get(attempt.session_id, NOTHING_SPENT)
            entries[attempt.session_id] = _with_attempt(entry, attempt)
    return entries


def _owing(entries: Entries, owed: list[Observation]) -> Entries:
    """Return the entries with the debt to the trend.

    The debt has a scope of its own, so that deleting a session does not take it along.
    """
    others = {scope: it for scope, it in entries.items() if scope != TREND_SCOPE}
    debt = {TREND_SCOPE: LedgerEntry(input=0, output=0, owed_to_trend=owed)} if owed else {}
    return others | debt


def _goal_charges(attempt: Attempt) -> list[GoalCharge]:
    """A charge is either tokens or an UNKNOWN, so a call that was cut short makes one of each."""
    if attempt.goal_id is None:
        return []
    tokens = saturating_sum(*attempt.seen)
    charges: dict[str, int | None] = {attempt.operation_id: None if attempt.is_unknown else tokens}
    if attempt.is_unknown and tokens:
        charges[f"{attempt.operation_id}_seen"] = tokens
    most = saturating_sum(*attempt.held_back) if attempt.held_back else None
    return [
        GoalCharge(
            operation_id=its_id, goal_id=attempt.goal_id, tokens=it, held_back=None if it else most
        )
        for its_id, it in charges.items()
    ]


def _with_attempt(entry: LedgerEntry, attempt: Attempt) -> LedgerEntry:
    spent_in, spent_out = attempt.seen
    return entry.model_copy(
        update={
            "input": saturating_sum(entry.input, spent_in),
            "output": saturating_sum(entry.output, spent_out),
            "unmetered_calls": saturating_sum(entry.unmetered_calls, attempt.is_unknown),
            "metering_receipts": [*entry.metering_receipts, attempt.operation_id],
            "pending_goal_charges": [*entry.pending_goal_charges, *_goal_charges(attempt)],
        }
    )
