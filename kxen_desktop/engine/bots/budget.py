"""A run's budget counts what the run has used, across restarts, and ends it at its limits."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.bots.journal import noted
from kxen_desktop.engine.turn.parts import Plugin, TurnProgress
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.bots.run import SPENT, BotRun, BotRunUsage
from kxen_desktop.store.bots.stream import Stream
from kxen_desktop.store.bots.values import Tagged
from kxen_desktop.store.sessions.records import Message, calls_in
from kxen_desktop.store.usage.records import saturating_sum

_MOST_CALLS_A_ROUND = 100  # A batch holds 256 events.


class RunBudget(Plugin):
    def __init__(
        self, stream: Stream[BotRun], run: BotRun, progress: TurnProgress, cancel: CancelToken
    ) -> None:
        self.earlier_turns = 0
        self.was_exceeded = False
        self._stream, self._before, self._progress, self._cancel = stream, run, progress, cancel
        self._budget, self._began = run.spec.permission.budget, time.monotonic()

    @property
    def turns(self) -> int:
        return self.earlier_turns + self._progress.replies

    @property
    def is_out_of_time(self) -> bool:
        limit = self._budget.max_wall_clock_ms
        return bool(limit and self.usage().wall_clock_ms >= limit)

    @contextmanager
    def during_turn(self) -> Iterator[None]:
        limit = self._budget.max_wall_clock_ms
        left = (limit - self.usage().wall_clock_ms) / 1000 if limit else threading.TIMEOUT_MAX
        timer = threading.Timer(min(left, threading.TIMEOUT_MAX), self._cancel.cancel)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def before_request(self, progress: TurnProgress) -> None:
        budget, usage = self._budget, self.usage()
        self._cancel.check()
        if budget.max_turns is not None and self.turns >= budget.max_turns:
            raise self._over(tr("It reached its limit of {most} turns.", most=budget.max_turns))
        if budget.max_tokens is None:
            return
        if usage.input_tokens + usage.output_tokens >= budget.max_tokens:
            raise self._over(tr("It reached its limit of {most} tokens.", most=budget.max_tokens))
        if usage.input_tokens + usage.output_tokens + self._held_back() >= budget.max_tokens:
            raise self._over(tr("Calls that gave no count may have used the rest of its tokens."))

    def before_round(self, round_: Message, progress: TurnProgress) -> None:
        calls, most = len(calls_in(round_)), self._budget.max_tool_calls
        if calls > _MOST_CALLS_A_ROUND or (most and self.usage().tool_calls + calls > most):
            limit = most or _MOST_CALLS_A_ROUND
            raise self._over(tr("It would go over its limit of {most} tool calls.", most=limit))

    def usage(self) -> BotRunUsage:
        before, spending = self._before.usage, self._progress.spending
        return BotRunUsage(
            input_tokens=saturating_sum(before.input_tokens, spending.input_tokens),
            output_tokens=saturating_sum(before.output_tokens, spending.output_tokens),
            tool_calls=len(self._stream.read().operations),
            turns=self.turns,
            wall_clock_ms=before.wall_clock_ms + math.ceil((time.monotonic() - self._began) * 1000),
        )

    def note(self, in_flight: int = 0) -> Tagged:
        """Return the event that records what is used so far."""
        unknown = self._before.unknown_calls + self._progress.spending.unreported + in_flight
        more = {"unknown_calls": unknown, "held_back": self._held_back()}
        return noted(SPENT, {key: str(it) for key, it in (dict(self.usage()) | more).items()})

    def _held_back(self) -> int:
        return self._before.tokens_held_back + self._progress.spending.held_back

    def _over(self, reason: str) -> Invalid:
        self.was_exceeded = True
        return Invalid(reason)
