"""This module counts each paid request exactly once.

An attempt file is durable before a request leaves. Settling adds it to the ledger together with
a receipt, deletes the file, then drops the receipt; a crash at any point is finished at start-up.
"""

import threading
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from kxen_desktop.disk.durable import remove_files, sweep_temp_files
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import tr
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.ids import is_id, new_id, now_ms
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.goals.store import Goals
from kxen_desktop.store.recovery.kept_copies import set_aside
from kxen_desktop.store.usage.calls import CallLog
from kxen_desktop.store.usage.late_prices import LatePrices
from kxen_desktop.store.usage.ledger import Entries, Ledger, with_attempts
from kxen_desktop.store.usage.records import (
    UNREADABLE_SCOPE,
    Attempt,
    AttemptDetail,
    LedgerEntry,
    Observation,
    Totals,
    saturating_sum,
    totals_of,
)
from kxen_desktop.store.usage.references import consolidation_needs_receipt, with_verdict_usage
from kxen_desktop.store.usage.trend import TrendFile, day_of

# Our operation ids end so. A receipt that kxen made may still be needed, and is never dropped.
_OURS = "de5c70"
UNKNOWN_PROVIDER = "unknown"
_MOST_HELD, _LONGEST_HELD_MS = 50, 30_000


def new_attempt(
    scope: str, model: ModelRef, goal_id: str | None = None, prefix: str = "meter"
) -> Attempt:
    return Attempt(
        operation_id=new_id(prefix)[: -len(_OURS)] + _OURS,
        session_id=scope,
        goal_id=goal_id,
        phase="prepared",
        created_at=now_ms(),
        desktop=AttemptDetail(model=model),
    )


def with_report(
    attempt: Attempt, input_tokens: int, output_tokens: int, **detail: int | bool
) -> Attempt:
    """A partial count is marked unreported, so that kxen too would settle it as UNKNOWN."""
    counts = {
        "input": saturating_sum(input_tokens),
        "output": saturating_sum(output_tokens),
        "usage_reported": not detail.get("is_partial"),
        "desktop": attempt.desktop
        and attempt.desktop.model_copy(update={"is_partial": False, **detail}),
    }
    return attempt.model_copy(update=counts)


def with_worst_case(attempt: Attempt, input_tokens: int, output_tokens: int) -> Attempt:
    worst = saturating_sum(input_tokens), saturating_sum(output_tokens)
    detail = attempt.desktop and attempt.desktop.model_copy(update={"worst_case": worst})
    return attempt.model_copy(update={"desktop": detail})


def _for_trend(attempt: Attempt, day: str) -> Observation | None:
    # kxen adds reported counts to the trend as they arrive, so its attempts are in it already.
    spent_in, spent_out = attempt.seen if attempt.desktop else (0, 0)
    if not (spent_in or spent_out or attempt.is_unknown):
        return None
    return Observation(
        operation_id=attempt.operation_id,
        day=day,
        provider=attempt.desktop.model.provider if attempt.desktop else UNKNOWN_PROVIDER,
        input=spent_in,
        output=spent_out,
        unmetered_calls=int(attempt.is_unknown),
        held_back=attempt.held_back,
    )


class UsageStore(Store):
    def __init__(self, storage: Storage, goals: Goals) -> None:
        self._goals, self._charging = goals, threading.Lock()
        self.ledger = Ledger(storage)
        self.trend = TrendFile(storage, self.ledger)
        self.late_prices = LatePrices(storage)
        self.calls = CallLog(storage)
        self._storage = storage
        self._folder = storage.layout / "usage-attempts"
        self._unsettled: dict[str, Finding] = {}
        self._settling = threading.RLock()
        self._saved_last: dict[str, Attempt] = {}
        self._held: dict[str, tuple[Attempt, int]] = {}  # Each has the time when it ended.
        self._uncounted: dict[str, Attempt] = {}
        goals.on_loss = self._charge_all_goals  # kxen will not start owing a goal that is gone.

    def prepare(self, scope: str, model: ModelRef, goal_id: str | None = None) -> Attempt:
        """Return a new attempt. It has cost nothing, so `start` is the first to save it."""
        return new_attempt(scope, model, goal_id)

    def start(self, attempt: Attempt) -> Attempt:
        """Call before the first byte is sent. From here on, a crash counts as UNKNOWN."""
        return self.save(attempt.model_copy(update={"phase": "started"}))

    def report(
        self, attempt: Attempt, input_tokens: int, output_tokens: int, **detail: int | bool
    ) -> Attempt:
        """Record the request's totals so far. Settling counts them even if this write fails."""
        reported = with_report(attempt, input_tokens, output_tokens, **detail)
        if reported != attempt:
            with suppress(KxenError):
                self.save(reported)
        return reported

    def settle(self, attempt: Attempt, when: int | None = None) -> None:
        """Count the attempt. If that fails, its file waits for the next start, as a finding."""
        self._settle([(attempt, now_ms() if when is None else when)])

    def settle_soon(self, attempt: Attempt) -> None:
        """Hold a call that is saved with its whole count, so that one write counts many.

        Its file is as good as the ledger's line: a start after a crash counts it, as kxen's does.
        """
        if (
            attempt.goal_id
            or attempt.is_unknown
            or self._saved_last.get(attempt.operation_id) is not attempt
        ):
            self.settle(attempt)
            return
        with self._settling:
            self._held[attempt.operation_id] = attempt, (now := now_ms())
            oldest = next(iter(self._held.values()))[1]
            if len(self._held) >= _MOST_HELD or not 0 <= now - oldest < _LONGEST_HELD_MS:
                self.settle_held()
        self._storage.feed.publish(DocumentChanged(self.ledger.path))

    def settle_held(self) -> None:
        with self._settling:
            if self._held:
                self._settle(list(self._held.values()))

    def entry(self, scope: str) -> LedgerEntry:
        """Return what a scope has spent, with the calls that are held."""
        with self._settling:
            held = [it for it, _ in self._held.values()]
            return with_attempts({scope: self.ledger.entry(scope)}, held)[scope]

    def entries(self) -> Entries:
        """Return the ledger, with the calls that one of our processes holds or held."""
        while True:
            entries = self.ledger.read()
            reported = [
                it
                for it in self.attempts()
                if it.desktop and it.phase == "started" and not it.is_unknown
            ]
            if self.ledger.read() is entries:  # Or some were settled in between.
                return with_attempts(entries, reported)

    def count(self, attempt: Attempt, when: int | None = None) -> None:
        """Count the attempt into the ledger with its receipt, unless the receipt is there."""
        self._count([(attempt, day_of(now_ms() if when is None else when))])

    def _count(self, by_day: list[tuple[Attempt, str]]) -> None:
        counted = [(it, _for_trend(it, day)) for it, day in by_day]
        try:
            self.ledger.count_once(*counted)
        except KxenError:
            self.trend.uncounted |= {it.operation_id: seen for it, seen in counted if seen}
            raise
        for attempt, _ in counted:
            self.trend.uncounted.pop(attempt.operation_id, None)
        self.trend.catch_up()
        self.calls.add_once(*by_day)
        for scope in {it.session_id for it, _ in counted}:
            self._charge_goals(scope)

    def _settle(self, ended: list[tuple[Attempt, int]]) -> None:
        attempts, storage = [it for it, _ in ended], self._storage
        started = [(it, when) for it, when in ended if it.phase == "started"]
        with self._settling:
            for attempt in attempts:
                self._held.pop(attempt.operation_id, None)
                self._saved_last.pop(attempt.operation_id, None)
            try:
                if started:
                    self._count(
                        [(with_verdict_usage(storage, it), day_of(at)) for it, at in started]
                    )
                remove_files(storage.fs, [self._path(it.operation_id) for it in attempts])
            except KxenError as error:
                for attempt in attempts:
                    self._note_uncounted(attempt, error)
                return
            for attempt in attempts:
                self._unsettled.pop(attempt.operation_id, None)
            if spent := [it for it, _ in started if not self._receipt_is_needed(it)]:
                with suppress(KxenError):  # A receipt that stays does no harm.
                    self.ledger.drop_receipts(*((it.session_id, it.operation_id) for it in spent))

    def attempts(self) -> list[Attempt]:
        """Return the attempts on disk.

        Stray files are passed by; an unreadable attempt is a finding.
        """
        attempts = []
        for name in self._storage.fs.names(self._folder):
            operation_id = name.removesuffix(".json")
            if operation_id != name and is_id(operation_id):
                try:
                    attempts += self._load(operation_id)
                except Damaged as damage:
                    self._note_unreadable(operation_id, damage)
        return attempts

    def count_waiting(self) -> None:
        """Count the calls that ended while the ledger could not take them."""
        for attempt in self._uncounted.copy().values():
            if attempt.operation_id in self._unsettled:
                self.settle(attempt, when=min(attempt.created_at, now_ms()))
        self._storage.feed.publish(TroubleChanged())

    def totals(self) -> Totals:
        totals = totals_of(entries := self.entries())
        if self.is_behind() or self.calls.scopes_cut_short() & entries.keys():
            return replace(totals, usage_complete=False)
        return totals

    def is_behind(self) -> bool:
        """Say whether the ledger lacks a call, or could not be saved."""
        return bool(self._unsettled or self.ledger.findings())

    def recover(self) -> None:
        self.ledger.recover()
        self.trend.recover()
        self.calls.recover()
        self.late_prices.recover()
        sweep_temp_files(self._storage.fs, self._folder)
        self._unsettled.clear()
        self._charge_all_goals()
        for attempt in self.attempts():
            self.settle(attempt, when=min(attempt.created_at, now_ms()))
        with suppress(KxenError):
            for folder in (self._folder, self._storage.layout / "consolidation-attempts"):
                if self._storage.fs.stamp(folder):  # The attempts' removal must last first.
                    self._storage.fs.sync_folder(folder)
            for scope, entry in self.ledger.read().items():
                for receipt in entry.metering_receipts:
                    is_spent = receipt.endswith(_OURS) and receipt not in self._unsettled
                    if is_spent and not consolidation_needs_receipt(self._storage, receipt):
                        self.ledger.drop_receipts((scope, receipt))
            for goal in self._goals.all():
                if goal.metering_receipts:
                    self.ledger.make_sure_it_lasts()
                    self._goals.drop_receipts(goal.id, self._goal_is_paid)

    def check(self) -> None:
        for operation_id in [
            it for it in self._unsettled.copy() if not self._storage.fs.stamp(self._path(it))
        ]:
            self._unsettled.pop(operation_id, None)
        self.attempts()

    def findings(self) -> list[Finding]:
        documents = self.ledger, self.trend, self.late_prices
        return [*(found for it in documents for found in it.findings()), *self._unsettled.values()]

    def _charge_all_goals(self) -> None:
        for scope, entry in self.ledger.read_or_empty().items():
            if entry.pending_goal_charges:
                self._charge_goals(scope)

    def _charge_goals(self, scope: str) -> None:
        """Charge the goals what they are owed.

        A goal's receipt goes only after the ledger's charge. A charge that fails stays owed.
        """
        with self._charging:
            for owed in self.ledger.entry(scope).pending_goal_charges:
                with suppress(KxenError):
                    self._goals.charge(owed.goal_id, owed.operation_id, owed.tokens, owed.held_back)
                    self.ledger.drop_charge(scope, owed)
                    self._goals.drop_receipts(owed.goal_id, self._goal_is_paid)

    def _goal_is_paid(self, operation_id: str) -> bool:
        owed = (it for entry in self.ledger.read().values() for it in entry.pending_goal_charges)
        is_owed = any(it.operation_id == operation_id for it in owed)
        return not (is_owed or consolidation_needs_receipt(self._storage, operation_id))

    def _receipt_is_needed(self, attempt: Attempt) -> bool:
        from_kxen = attempt.desktop is None
        return from_kxen and consolidation_needs_receipt(self._storage, attempt.operation_id)

    def _load(self, operation_id: str) -> list[Attempt]:
        path = self._path(operation_id)
        attempt = self._storage.record(path, Attempt)
        if attempt and attempt.operation_id != operation_id:
            raise Damaged(
                path,
                tr("it describes another call, {operation_id}", operation_id=attempt.operation_id),
            )
        return [attempt] if attempt else []

    def save(self, attempt: Attempt) -> Attempt:
        self._storage.save(self._path(attempt.operation_id), pretty(attempt))
        self._saved_last[attempt.operation_id] = attempt
        return attempt

    def _note_uncounted(self, attempt: Attempt, error: KxenError) -> None:
        def retry() -> Resolved:
            self.count_waiting()
            if still := self._unsettled.get(attempt.operation_id):
                raise Invalid(still.reason)
            return Resolved(tr("The call is counted."))

        self._uncounted[attempt.operation_id] = attempt
        self._unsettled[attempt.operation_id] = self._storage.finding(
            FindingKind.UNFINISHED,
            self._path(attempt.operation_id),
            error,
            Remedy("retry", tr("Count It Now"), retry),
            headline=tr("A model call is not in the usage totals yet"),
            safe=tr("Its record is kept, and it is counted exactly once."),
        )
        self._storage.feed.publish(TroubleChanged())

    def _note_unreadable(self, operation_id: str, damage: Damaged) -> None:
        is_known = operation_id in self._unsettled
        effect = tr("It counts as one UNKNOWN call, and its record is set aside.")
        self._unsettled[operation_id] = self._storage.finding(
            FindingKind.DAMAGED,
            self._path(operation_id),
            damage,
            Remedy(
                "acknowledge",
                tr("Count as UNKNOWN"),
                partial(self._acknowledge, operation_id),
                effect,
            ),
            headline=tr("A model call may have been billed, but its record cannot be read"),
            safe=tr("The other totals are right. kxen does not start until this is settled."),
        )
        if not is_known:
            self._storage.feed.publish(TroubleChanged())

    def _acknowledge(self, operation_id: str) -> Resolved:
        """Count an unreadable attempt as UNKNOWN. The receipt goes in with the count, so a crash
        before the file moves does not count it twice.
        """
        with suppress(Damaged):
            if not self._load(operation_id):
                self.check()
                self._storage.feed.publish(TroubleChanged())
                return Resolved(tr("The record is gone, so nothing was counted."))
            raise Invalid(tr("The record can be read now, and is counted at the next start."))
        entries = self.ledger.read().items()
        counted_in = (scope for scope, it in entries if operation_id in it.metering_receipts)
        scope, now = next(counted_in, UNREADABLE_SCOPE), now_ms()
        unknown = Attempt(operation_id=operation_id, session_id=scope, created_at=now)
        self.count(unknown)
        kept = set_aside(self._storage, self._path(operation_id))
        self._unsettled.pop(operation_id, None)
        self._storage.feed.publish(TroubleChanged())
        if not self._receipt_is_needed(unknown):
            with suppress(KxenError):
                self.ledger.drop_receipts((scope, operation_id))
        return Resolved(tr("The call is counted."), kept)

    def _path(self, operation_id: str) -> Path:
        return self._folder / f"{operation_id}.json"
