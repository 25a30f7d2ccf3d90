"""This module finds how a turn's rows belong together: runs of calls, and their decisions.

Both span rows, so it reads beyond a page, and keeps a few facts of each row that it has read.
"""

from collections import Counter
from itertools import takewhile
from typing import NamedTuple, cast

from kxen_desktop.disk.filesystem import FileSystem
from kxen_desktop.frozen import frozen
from kxen_desktop.store.sessions.endings import Outcome, split_ending
from kxen_desktop.store.sessions.log import Gap, LogIndex, read_rows
from kxen_desktop.store.sessions.records import ApprovalPart, Message, ToolCallPart, calls_in
from kxen_desktop.store.sessions.results import CallStatus
from kxen_desktop.store.teams import mail_in
from kxen_desktop.ui.transcript.outcomes import verdict_of

_FEWEST_CALLS = 3
_LONGEST_RUN = 256  # A run ends at each multiple of it, so that no row needs a long scan.
_FACTS_KEPT = 4_000


class _Facts(NamedTuple):
    decisions: tuple[ApprovalPart, ...] = ()  # Of a row that holds nothing else.
    has_calls: bool = False
    calls: tuple[tuple[str, bool], ...] = ()  # If they may fold: each name, and whether it failed.
    leads_on: bool = False  # Nothing is said after its calls.
    follows_on: bool = False  # Nor before them.
    reports: bool = False  # It is a reply without calls, or a teammate's mail.


@frozen
class CallRun:
    rows: range
    names: Counter[str]
    failed: int


class Steps:
    def __init__(self, fs: FileSystem, log: LogIndex, summarised_upto: str) -> None:
        self._fs, self._log, self._summarised_upto = fs, log, summarised_upto
        self._known: dict[int, _Facts] = {}

    def note(self, row: int, stored: Message | Gap) -> None:
        if len(self._known) > _FACTS_KEPT:
            self._known = {}
        if row not in self._known:
            is_plain = isinstance(stored, Gap) or stored.id == self._summarised_upto
            self._known[row] = _Facts() if is_plain else _facts_of(cast(Message, stored))

    def has_calls(self, row: int) -> bool:
        return self._at(row).has_calls

    def report_after(self, row: int, count: int) -> int:
        return next((at for at in range(row + 1, count) if self._at(at).reports), count)

    def decisions_before(self, row: int) -> list[ApprovalPart]:
        return [
            it for at in range(self.start_of_decisions(row), row) for it in self._at(at).decisions
        ]

    def start_of_decisions(self, row: int) -> int:
        above = takewhile(lambda at: self._at(at).decisions, range(row - 1, -1, -1))
        return min(above, default=row)

    def shows_on_a_call(self, row: int, count: int, *, has_live_calls: bool) -> bool:
        """Say whether the row is a decision that is shown with the round after it."""
        if not self._at(row).decisions:
            return False
        after = self._next_round(row, count)
        return self._at(after).has_calls if after < count else has_live_calls

    def run_around(self, row: int, count: int) -> CallRun | None:
        """Return the run that holds the row, if it has ended and is long enough to fold."""
        if not self._at(row).calls:
            return None
        first = last = row
        while (before := self.start_of_decisions(first) - 1) >= 0 and self._joins(before, first):
            first = before
        while (after := self._next_round(last, count)) < count and self._joins(last, after):
            last = after
        calls = [it for at in range(first, last + 1) for it in self._at(at).calls]
        if len(calls) < _FEWEST_CALLS or (after >= count and self._at(last).leads_on):
            return None
        names = Counter(name for name, _ in calls)
        return CallRun(range(first, last + 1), names, sum(failed for _, failed in calls))

    def _joins(self, row: int, after: int) -> bool:
        is_near = row // _LONGEST_RUN == after // _LONGEST_RUN
        return is_near and self._at(row).leads_on and self._at(after).follows_on

    def _next_round(self, row: int, count: int) -> int:
        return next((at for at in range(row + 1, count) if not self._at(at).decisions), count)

    def _at(self, row: int) -> _Facts:
        while (facts := self._known.get(row)) is None:
            self.note(row, next(read_rows(self._fs, self._log, row, row + 1)))
        return facts


def decisions_alone(message: Message) -> tuple[ApprovalPart, ...]:
    """Return the decisions of a message that holds nothing else."""
    parts = split_ending(message)[0]
    decisions = tuple(it for it in parts if isinstance(it, ApprovalPart))
    return decisions if len(decisions) == len(parts) else ()


def _facts_of(message: Message) -> _Facts:
    if decisions := decisions_alone(message):
        return _Facts(decisions)
    parts, ending = split_ending(message)
    if not (calls := calls_in(message)):
        return _Facts(reports=message.role == "assistant" or bool(mail_in(message)))
    places = [at for at, it in enumerate(parts) if isinstance(it, ToolCallPart)]
    said = [
        at
        for at, it in enumerate(parts)
        if it.type == "image" or (it.type == "text" and it.text.strip())
    ]
    # What is UNKNOWN, and how a turn went wrong, are never folded away.
    is_in_doubt = any(it.status is CallStatus.UNKNOWN for it in calls)
    if (
        is_in_doubt
        or ending.outcome is not Outcome.COMPLETE
        or any(places[0] < it < places[-1] for it in said)
    ):
        return _Facts(has_calls=True)
    leads_on = not (message.stats or any(it > places[-1] for it in said))
    names = tuple((it.name, verdict_of(it).has_failed) for it in calls)
    return _Facts((), True, names, leads_on, leads_on and not said)
