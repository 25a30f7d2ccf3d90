"""This module rebuilds damaged totals from what is left of them, and from the log of calls.

The log lacks the calls that kxen made, so a figure that comes from it is marked as UNKNOWN.
"""

import json
import re
from collections import defaultdict
from contextlib import suppress
from functools import partial, reduce
from typing import TypeVar

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.findings import Resolved
from kxen_desktop.store.base.ids import is_id, now_ms
from kxen_desktop.store.base.json_read import validate_record
from kxen_desktop.store.base.records import Record
from kxen_desktop.store.sessions.store import Sessions
from kxen_desktop.store.usage.calls import Call
from kxen_desktop.store.usage.deleted import DeletedSpending, DeletedTotals, DeletedUsage
from kxen_desktop.store.usage.imports import Imports
from kxen_desktop.store.usage.ledger import NOTHING_SPENT, Entries
from kxen_desktop.store.usage.records import (
    LOST_SCOPE,
    SYSTEM_SCOPE_PREFIX,
    Day,
    LedgerEntry,
    Observation,
    Trend,
    saturating_sum,
)
from kxen_desktop.store.usage.store import UNKNOWN_PROVIDER, UsageStore
from kxen_desktop.store.usage.trend import day_of, with_observation

R = TypeVar("R", bound=Record)

_NAMED_OBJECT = re.compile(r'"([\w-]+)"\s*:\s*(?=\{)')
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DECODER = json.JSONDecoder()


class Rebuilder:
    def __init__(
        self, usage: UsageStore, deleted: DeletedSpending, sessions: Sessions, imports: Imports
    ) -> None:
        self._usage, self._deleted = usage, deleted
        self._sessions, self._imports = sessions, imports
        usage.ledger.rebuild = self._rebuild_ledger
        usage.trend.rebuild = self._rebuild_trend
        deleted.rebuild = partial(deleted.replace_damaged, self._deleted_from)

    def _rebuild_ledger(self) -> Resolved:
        done = self._usage.ledger.replace_damaged(self._entries_from)
        self._usage.count_waiting()
        return done

    def _rebuild_trend(self) -> Resolved:
        done = self._usage.trend.replace_damaged(self._trend_from)
        self._usage.trend.catch_up()
        return done

    def _entries_from(self, text: str) -> Entries:
        entries = {key: it for key, it in _readable(text, LedgerEntry).items() if is_id(key)}
        calls, sessions = self._calls_by_scope(), self._sessions.catalog().sessions
        deleted = self._deleted.read_or_empty().sessions.keys() - {it.id for it in sessions}
        imported: set[str] = set()
        with suppress(KxenError):
            imported.update(self._imports.known().conversations)
        used = {it.id for it in sessions if it.message_revision} - imported
        waiting = {it.operation_id for it in self._usage.attempts()}
        for scope in sorted((calls.keys() | used) - deleted - entries.keys()):
            # With its receipt, a call whose attempt is still there is not counted a second time.
            receipts = [it.operation_id for it in calls[scope] if it.operation_id in waiting]
            entries[scope] = LedgerEntry(
                **dict(_at_least(calls[scope])), metering_receipts=receipts
            )
        before = entries.get(LOST_SCOPE, NOTHING_SPENT).unmetered_calls
        return entries | {LOST_SCOPE: LedgerEntry(input=0, output=0, unmetered_calls=before + 1)}

    def _deleted_from(self, text: str) -> DeletedUsage:
        totals, present = _readable(text, DeletedTotals), set(self._sessions.ids_with(".json"))
        for scope, calls in self._calls_by_scope().items():
            if scope not in present and not scope.startswith(SYSTEM_SCOPE_PREFIX):
                totals.setdefault(scope, _at_least(calls))
        return DeletedUsage(sessions=totals or {"unknown": _at_least([])})

    def _trend_from(self, text: str) -> Trend:
        whole = {key: it for key, it in _readable(text, Day).items() if _DATE.fullmatch(key)}
        owed = {it.operation_id for it in self._usage.ledger.owed_to_trend()}
        calls = [it for it in self._usage.calls.all() if it.day not in whole]
        days = sorted({day_of(now_ms()), *(it.day for it in calls)} - whole.keys())
        seen = [_observed(it) for it in calls if it.operation_id not in owed]
        seen += [
            Observation(operation_id="", day=it, provider=UNKNOWN_PROVIDER, unmetered_calls=1)
            for it in days
        ]
        return reduce(with_observation, seen, Trend(days=whole))

    def _calls_by_scope(self) -> dict[str, list[Call]]:
        calls = defaultdict(list)
        for call in self._usage.calls.all():
            calls[call.scope].append(call)
        return calls


def _readable(text: str, shape: type[R]) -> dict[str, R]:
    """Return the named objects in a damaged text that are still whole."""
    found, end = {}, 0
    for name in _NAMED_OBJECT.finditer(text):
        if name.start() >= end:
            with suppress(ValueError, RecursionError, Invalid):
                value, stop = _DECODER.raw_decode(text, name.end())
                found[name[1]], end = validate_record(shape, value), stop
    return found


def _at_least(calls: list[Call]) -> DeletedTotals:
    return DeletedTotals(
        input=saturating_sum(*(it.input for it in calls)),
        output=saturating_sum(*(it.output for it in calls)),
        unmetered_calls=sum(not it.reported for it in calls) + 1,
    )


def _observed(call: Call) -> Observation:
    return Observation(
        operation_id=call.operation_id,
        day=call.day,
        provider=call.detail.model.provider,
        input=call.input,
        output=call.output,
        unmetered_calls=int(not call.reported),
    )
