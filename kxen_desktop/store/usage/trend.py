"""This module keeps usage by day and provider in `usage-trend.json`.

The write that counts a call in the ledger also notes that the trend is owed it. The trend takes
it with a receipt, the ledger drops the debt, and then the receipt goes. A crash at any point is
finished at start-up, so the two agree.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from functools import reduce

from kxen_desktop.disk.durable import locked
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.document import JsonDocument
from kxen_desktop.store.base.findings import Finding, FindingKind, Remedy, Resolved, TroubleChanged
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.usage.ledger import Ledger
from kxen_desktop.store.usage.records import (
    Day,
    HeldBack,
    Observation,
    ProviderDay,
    Trend,
    saturating_sum,
)

_DAYS_KEPT = 90
_LOCK_WAIT_SECONDS = 5


def day_of(milliseconds: int) -> str:
    return date.fromtimestamp(milliseconds / 1000).isoformat()


class TrendFile(JsonDocument[Trend]):
    cost_of_setting_aside = marked(
        "The days that can be read stay. The others are added up from the log of calls, and marked "
        "as UNKNOWN because kxen's own calls are not in it."
    )

    def __init__(self, storage: Storage, ledger: Ledger) -> None:
        super().__init__(storage, storage.layout / "usage-trend.json", Trend, Trend(days={}))
        self._ledger = ledger
        # Each state root of kxen-agent has a ledger of its own, and they share this file.
        folder = self.path.parent
        is_beside = ledger.path.is_relative_to(folder)
        self._ledger_name = (
            ledger.path.relative_to(folder) if is_beside else ledger.path
        ).as_posix()
        self._failure: KxenError | None = None
        self.uncounted: dict[str, Observation] = {}  # Calls that the ledger could not take yet.

    def catch_up(self) -> None:
        """Take in what the ledger owes. It never fails a call: what is left stays owed."""
        with self._guard:
            failed_before, self._failure = self._failure, None
            owed = self._ledger.owed_to_trend()
            try:
                if owed or self._ledger_name in self.read_or_empty().receipts.values():
                    self._take_in(owed)
            except KxenError as error:
                self._failure = error
            if failed_before or self._failure:
                self._storage.feed.publish(TroubleChanged())

    def current(self) -> Trend:
        """Return the trend with what it is still owed, so that a budget holds meanwhile."""
        with self._guard:
            return self._with(self._ledger.owed_to_trend(), self.read())

    def day(self, day: str) -> Day:
        """Return a day's usage for budgets, which must hold even if neither file can be written."""
        trend = self._with([*self.uncounted.copy().values()], self.current())
        return trend.days.get(day) or Day(input=0, output=0, by_provider={})

    def recover(self) -> None:
        names = self._storage.fs.names(self.path.parent)
        if any(name.startswith(f".{self.path.name}.") for name in names):
            with suppress(KxenError), self._locked():
                super().recover()
        self.catch_up()

    def findings(self) -> list[Finding]:
        found = super().findings()
        if self._failure and not found:
            retry = Remedy("retry", tr("Try Again"), self._retry)
            return [self._storage.finding(FindingKind.UNFINISHED, self.path, self._failure, retry)]
        return found

    def _retry(self) -> Resolved:
        self.catch_up()
        if failure := self._failure:
            raise failure
        return Resolved(tr("The call is counted."))

    def _take_in(self, owed: list[Observation]) -> None:
        # Each step is written even if it seems done: a crash may have come before its sync.
        with self._locked():
            self.update(lambda trend: self._with(owed, trend), even_if_unchanged=True)
            self._ledger.drop_owed_to_trend(owed)
            paid = {it.operation_id for it in owed}
            self.update(lambda trend: self._without_receipts(paid, trend))

    def _with(self, owed: list[Observation], trend: Trend) -> Trend:
        new = [it for it in owed if it.operation_id not in trend.receipts]
        receipts = trend.receipts | {it.operation_id: self._ledger_name for it in new}
        return reduce(with_observation, new, trend).model_copy(update={"receipts": receipts})

    def _without_receipts(self, paid: set[str], trend: Trend) -> Trend:
        others = {
            operation_id: ledger
            for operation_id, ledger in trend.receipts.items()
            if ledger != self._ledger_name and operation_id not in paid
        }
        return trend.model_copy(update={"receipts": others})

    @contextmanager
    def _locked(self) -> Iterator[None]:
        # kxen-agent updates this file without the instance lock.
        path = self.path.with_name(f"{self.path.name}.lock")
        with locked(self._storage.fs, path, _LOCK_WAIT_SECONDS):
            yield


def with_observation(trend: Trend, seen: Observation) -> Trend:
    day = trend.days.get(seen.day, Day(input=0, output=0, by_provider={}))
    share = day.by_provider.get(seen.provider, ProviderDay(input=0, output=0))
    share = share.model_copy(
        update={
            "input": saturating_sum(share.input, seen.input),
            "output": saturating_sum(share.output, seen.output),
            "unmetered_calls": saturating_sum(share.unmetered_calls, seen.unmetered_calls),
        }
    )
    if seen.held_back:
        held_back = (share.held_back or HeldBack()).and_one(*seen.held_back)
        share = share.model_copy(update={"held_back": held_back})
    day = day.model_copy(
        update={
            "input": saturating_sum(day.input, seen.input),
            "output": saturating_sum(day.output, seen.output),
            "by_provider": dict(sorted({**day.by_provider, seen.provider: share}.items())),
        }
    )
    days = sorted({**trend.days, seen.day: day}.items())
    return trend.model_copy(update={"days": dict(days[-_DAYS_KEPT:])})
