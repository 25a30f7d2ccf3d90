"""Usage by day and provider: `usage-trend.json`.

It has no receipts, so it may miss a call after a crash, but it never counts one twice.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from functools import reduce

from kxen_desktop.disk.durable import locked
from kxen_desktop.disk.errors import KxenError, SaveUnconfirmed
from kxen_desktop.store.base.document import JsonDocument
from kxen_desktop.store.base.findings import Finding, FindingKind, TroubleChanged
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.usage.records import Day, ProviderDay, Trend, saturating_sum

_DAYS_KEPT = 90
_LOCK_WAIT_SECONDS = 5


@dataclass(frozen=True)
class Observation:
    day: str
    provider: str
    input: int = 0
    output: int = 0
    unmetered_calls: int = 0


def day_of(milliseconds: int) -> str:
    return date.fromtimestamp(milliseconds / 1000).isoformat()


class TrendFile(JsonDocument[Trend]):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage, storage.layout / "usage-trend.json", Trend, Trend(days={}))
        self._unsaved: list[Observation] = []
        self._failure: KxenError | None = None

    def observe(self, observation: Observation) -> None:
        """Never fails a call: what cannot be written now goes with the next observation."""
        with self._guard:
            self._unsaved.append(observation)
            failed_before, self._failure = self._failure, None
            try:
                with self._locked():
                    self.update(lambda trend: reduce(_with_observation, self._unsaved, trend))
                self._unsaved.clear()
            except SaveUnconfirmed:
                self._unsaved.clear()  # It may be there, and twice is worse than never.
            except KxenError as error:
                self._failure = error
            if failed_before or self._failure:
                self._storage.feed.publish(TroubleChanged())

    def day(self, day: str) -> Day:
        """With what could not be written yet, so that a budget still holds."""
        with self._guard:
            trend = reduce(_with_observation, self._unsaved, self.read())
        return trend.days.get(day) or Day(input=0, output=0, by_provider={})

    def recover(self) -> None:
        names = self._storage.fs.names(self.path.parent)
        if any(name.startswith(f".{self.path.name}.") for name in names):
            with suppress(KxenError), self._locked():
                super().recover()

    def findings(self) -> list[Finding]:
        found = super().findings()
        if self._failure and not found:
            return [self._storage.finding(FindingKind.UNFINISHED, self.path, self._failure)]
        return found

    @contextmanager
    def _locked(self) -> Iterator[None]:
        # kxen-agent updates this file without the instance lock.
        path = self.path.with_name(f"{self.path.name}.lock")
        with locked(self._storage.fs, path, _LOCK_WAIT_SECONDS):
            yield


def _with_observation(trend: Trend, seen: Observation) -> Trend:
    day = trend.days.get(seen.day, Day(input=0, output=0, by_provider={}))
    share = day.by_provider.get(seen.provider, ProviderDay(input=0, output=0))
    share = share.model_copy(
        update={
            "input": saturating_sum(share.input, seen.input),
            "output": saturating_sum(share.output, seen.output),
            "unmetered_calls": saturating_sum(share.unmetered_calls, seen.unmetered_calls),
        }
    )
    day = day.model_copy(
        update={
            "input": saturating_sum(day.input, seen.input),
            "output": saturating_sum(day.output, seen.output),
            "by_provider": dict(sorted({**day.by_provider, seen.provider: share}.items())),
        }
    )
    days = sorted({**trend.days, seen.day: day}.items())
    return trend.model_copy(update={"days": dict(days[-_DAYS_KEPT:])})
