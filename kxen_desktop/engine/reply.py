"""A reply being put together from a model's stream."""

import time
from typing import Protocol

from kxen_desktop.engine.changes import ReplyGrew
from kxen_desktop.engine.context import with_replay
from kxen_desktop.engine.metering import Spending
from kxen_desktop.engine.tool_round import CallJournal, not_run
from kxen_desktop.providers.calls import CallAssembler
from kxen_desktop.providers.errors import Problem
from kxen_desktop.providers.events import (
    CallDelta,
    Event,
    Finished,
    ReasoningDelta,
    Replay,
    TextDelta,
)
from kxen_desktop.store.feed import Feed
from kxen_desktop.store.ids import new_id, now_ms
from kxen_desktop.store.records import ModelRef
from kxen_desktop.store.sessions.endings import Ending, Outcome, reply_parts
from kxen_desktop.store.sessions.records import Message, RunStats
from kxen_desktop.store.usage.records import saturating_sum


class RunJournal(CallJournal, Protocol):
    """Where a reply is recorded until it is in the log."""

    message_id: str

    def add(self, *, text: str = "", reasoning: str = "") -> None: ...

    def keep(self, reply: Message) -> None: ...


class Reply:
    def __init__(self, session_id: str, feed: Feed) -> None:
        self.model: ModelRef | None = None
        self.spending = Spending()
        self._session_id = session_id
        self.feed = feed
        self._began: float | None = None
        self._first_token: float | None = None
        self.next_round()

    def next_round(self) -> None:
        """The clock and the spending go on: they are the whole turn's."""
        self.message_id = new_id("msg")
        self.journal: RunJournal | None = None
        self.finish: Finished | None = None
        self._text: list[str] = []
        self._reasoning: list[str] = []
        self._calls = CallAssembler()
        self._replay: str | None = None

    @property
    def has_calls(self) -> bool:
        return bool(self._calls.calls)

    def start_clock(self) -> None:
        self._began = self._began or time.monotonic()

    def take(self, event: Event) -> None:
        if isinstance(event, Finished):
            self.finish = event
        elif isinstance(event, CallDelta):
            self._calls.take(event)
        elif isinstance(event, Replay):
            self._replay = event.data
        elif isinstance(event, TextDelta):
            self._text.append(event.text)
            self._grow(ReplyGrew(self._session_id, text=event.text))
        elif isinstance(event, ReasoningDelta):
            self._reasoning.append(event.text)
            self._grow(ReplyGrew(self._session_id, reasoning=event.text))

    def ending_of_stream(self) -> Ending:
        """How the reply ended, given that the stream closed without an error."""
        if self.finish is None:
            return Ending(Outcome.POSSIBLY_INCOMPLETE)
        if self.finish.at_output_limit:
            return Ending(Outcome.OUTPUT_LIMIT)
        if not self.has_calls and not any(piece.strip() for piece in self._text):
            return Ending(Outcome.FAILED, Problem.EMPTY.value)
        return Ending()

    def as_message(self, ending: Ending) -> Message:
        return Message(
            id=self.message_id,
            session_id=self._session_id,
            role="assistant",
            parts=reply_parts("".join(self._reasoning), "".join(self._text), ending),
            model=self.model,
            stats=self._stats() if self.spending.calls else None,
            created_at=now_ms(),
        )

    def as_round(self, round_id: str) -> Message:
        message = self.as_message(Ending())
        parts = [*message.parts, *map(not_run, self._calls.calls)]
        return with_replay(
            message.model_copy(update={"id": round_id, "parts": parts, "stats": None}), self._replay
        )

    def _grow(self, piece: ReplyGrew) -> None:
        self._first_token = self._first_token or time.monotonic()
        assert self.journal is not None
        self.journal.add(text=piece.text, reasoning=piece.reasoning)
        self.feed.publish(piece)

    def _stats(self) -> RunStats:
        began = self._began or time.monotonic()
        seconds = max(time.monotonic() - began, 0.001)
        return RunStats(
            ttft_ms=round((self._first_token - began) * 1000) if self._first_token else 0,
            duration_ms=round(seconds * 1000),
            input_tokens=self.spending.input_tokens,
            output_tokens=self.spending.output_tokens,
            tokens_per_sec=saturating_sum(int(self.spending.output_tokens / seconds)),
            usage_complete=self.spending.complete,
        )
