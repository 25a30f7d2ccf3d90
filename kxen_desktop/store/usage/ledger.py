"""Totals by session or system scope: `usage.json`."""

from kxen_desktop.store.base.document import JsonDocument
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.usage.records import Attempt, GoalCharge, LedgerEntry, saturating_sum

Entries = dict[str, LedgerEntry]

NOTHING_SPENT = LedgerEntry.model_construct(input=0, output=0)


class Ledger(JsonDocument[Entries]):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage, storage.layout / "usage.json", Entries, {})

    def entry(self, scope: str) -> LedgerEntry:
        return self.read().get(scope, NOTHING_SPENT)

    def count_once(self, attempt: Attempt) -> bool:
        """Add the attempt with its receipt in one write. False if the receipt was there."""
        with self._guard:
            entry = self.entry(attempt.session_id)
            if attempt.operation_id in entry.metering_receipts:
                self.make_sure_it_lasts()
                return False
            self._put(attempt.session_id, _with_attempt(entry, attempt))
            return True

    def drop_receipt(self, scope: str, operation_id: str) -> None:
        """Call once the attempt file is gone. A receipt stays while its goal is owed a charge."""
        with self._guard:
            entry = self.entry(scope)
            if all(charge.operation_id != operation_id for charge in entry.pending_goal_charges):
                kept = [receipt for receipt in entry.metering_receipts if receipt != operation_id]
                self._put(scope, entry.model_copy(update={"metering_receipts": kept}))

    def drop_charge(self, scope: str, paid: GoalCharge) -> None:
        with self._guard:
            entry = self.entry(scope)
            owed = [it for it in entry.pending_goal_charges if it != paid]
            self._put(scope, entry.model_copy(update={"pending_goal_charges": owed}))

    def _put(self, scope: str, entry: LedgerEntry) -> None:
        self.update(lambda entries: {**entries, scope: entry})

    def make_sure_it_lasts(self) -> None:
        """The latest write may have been cut off before its sync."""
        self.update(lambda entries: entries, even_if_unchanged=True)


def _with_attempt(entry: LedgerEntry, attempt: Attempt) -> LedgerEntry:
    known = attempt.usage_reported
    charges = entry.pending_goal_charges
    if attempt.goal_id:
        tokens = saturating_sum(attempt.input, attempt.output) if known else None
        owed = GoalCharge(operation_id=attempt.operation_id, goal_id=attempt.goal_id, tokens=tokens)
        charges = [*charges, owed]
    return entry.model_copy(
        update={
            "input": saturating_sum(entry.input, attempt.input if known else 0),
            "output": saturating_sum(entry.output, attempt.output if known else 0),
            "unmetered_calls": saturating_sum(entry.unmetered_calls, 0 if known else 1),
            "metering_receipts": [*entry.metering_receipts, attempt.operation_id],
            "pending_goal_charges": charges,
        }
    )
