"""This module puts a reply together from a model's stream."""

import json
import time

from kxen_desktop.engine.events import ReplyGrew
from kxen_desktop.engine.models.metering import Spending
from kxen_desktop.engine.turn.history import spelt_arguments
from kxen_desktop.engine.turn.journal import TurnJournal
from kxen_desktop.engine.turn.request_context import RequestContext
from kxen_desktop.engine.turn.tool_round import not_run
from kxen_desktop.providers.calls import CallAssembler, RawCall, unwrapped
from kxen_desktop.providers.errors import Problem
from kxen_desktop.providers.events import (
    CallDelta,
    Event,
    Finished,
    Native,
    ReasoningDelta,
    TextDelta,
    UsageReport,
)
from kxen_desktop.store.base.feed import Feed
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.detail import MessageDetail, Received, ReceivedCall, with_detail
from kxen_desktop.store.sessions.endings import Ending, Outcome, reply_parts
from kxen_desktop.store.sessions.records import Message, RunStats, ToolCallPart
from kxen_desktop.store.usage.records import saturating_sum


class Reply:
    def __init__(self, session_id: str, feed: Feed, spending: Spending) -> None:
        self.model: ModelRef | None = None
        self.spending = spending
        self._session_id = session_id
        self.feed = feed
        self._began: float | None = None
        self._first_token: float | None = None
        self.next_round()

    def next_round(self) -> None:
        """Begin the next round.

        The clock and the spending go on, since they are the whole turn's.
        """
        self.message_id = new_id("msg")
        self.journal: TurnJournal | None = None
        self.finish: Finished | None = None
        self._text: list[str] = []
        self._reasoning: list[str] = []
        self._calls = CallAssembler()
        self._native: object = None
        self._context: RequestContext | None = None
        self._protocol = ""
        self._context_tokens = 0

    def discard(self) -> None:
        """Discard the reply.

        Its id stays, so that a closing message replaces what a window shows under it.
        """
        if self.journal:
            self.journal.settled()
        message_id = self.message_id
        self.next_round()
        self.message_id = message_id

    def answers(self, context: RequestContext, protocol: str) -> None:
        """Call before the request leaves."""
        self._context, self._protocol = context, protocol

    @property
    def has_calls(self) -> bool:
        return bool(self._calls.calls)

    @property
    def has_words(self) -> bool:
        return bool(self._text or self._reasoning)

    def start_clock(self) -> None:
        self._began = self._began or time.monotonic()

    def take(self, event: Event) -> None:
        if isinstance(event, Finished):
            self.finish = event
        elif isinstance(event, CallDelta):
            self._calls.take(event)
        elif isinstance(event, Native):
            self._native = event.content
        elif isinstance(event, UsageReport) and event.final and event.input_tokens:
            self._context_tokens = saturating_sum(event.input_tokens, event.output_tokens)
        elif isinstance(event, TextDelta):
            self._text.append(event.text)
            self._grow(ReplyGrew(self._session_id, text=event.text))
        elif isinstance(event, ReasoningDelta):
            self._reasoning.append(event.text)
            self._grow(ReplyGrew(self._session_id, reasoning=event.text))

    def ending_of_stream(self) -> Ending:
        """Return how the reply ended, given that the stream closed without an error."""
        if self.finish is None:
            return Ending(Outcome.POSSIBLY_INCOMPLETE)
        if self.finish.at_output_limit:
            return Ending(Outcome.OUTPUT_LIMIT)
        if not self.has_calls and not any(piece.strip() for piece in self._text):
            return Ending(Outcome.FAILED, Problem.EMPTY.value)
        return Ending()

    def as_message(self, ending: Ending) -> Message:
        """Return the reply as a message without calls, since a reply that ends a turn ran none."""
        message = self._message(ending, [])
        began = self._began or time.monotonic()
        stats = run_stats(self.spending, began, self._first_token) if self.spending.calls else None
        return message.model_copy(update={"stats": stats})

    def as_round(self) -> Message:
        return self._message(Ending(), list(map(not_run, self._calls.calls)))

    def _message(self, ending: Ending, calls: list[ToolCallPart]) -> Message:
        message = Message(
            id=self.message_id,
            session_id=self._session_id,
            role="assistant",
            parts=[*reply_parts("".join(self._reasoning), "".join(self._text), ending), *calls],
            model=self.model,
            created_at=now_ms(),
        )
        return with_detail(message, self._detail(ending, calls))

    def _detail(self, ending: Ending, calls: list[ToolCallPart]) -> MessageDetail | None:
        if self._context is None:
            return None
        received = None
        if ending.outcome is Outcome.COMPLETE and (calls or self._native):
            received = Received(
                protocol=self._protocol,
                after=self._context.digest,
                native=_as_text(self._native),
                calls=list(map(_as_received, self._calls.calls, calls)),
            )
        learnt = {
            "is_whole": ending.outcome is Outcome.COMPLETE,
            "received": received,
            "context_tokens": self._context_tokens,
        }
        return self._context.news.model_copy(update=learnt)

    def _grow(self, piece: ReplyGrew) -> None:
        self._first_token = self._first_token or time.monotonic()
        assert self.journal is not None
        self.journal.add(text=piece.text, reasoning=piece.reasoning)
        self.feed.publish(piece)


def run_stats(spending: Spending, began: float, first_token: float | None) -> RunStats:
    seconds = max(time.monotonic() - began, 0.001)
    return RunStats(
        ttft_ms=round((first_token - began) * 1000) if first_token else 0,
        duration_ms=round(seconds * 1000),
        input_tokens=spending.input_tokens,
        output_tokens=spending.output_tokens,
        tokens_per_sec=saturating_sum(int(spending.output_tokens / seconds)),
        usage_complete=spending.complete,
    )


def _as_received(raw: RawCall, call: ToolCallPart) -> ReceivedCall:
    """Return a call as it was received.

    Arguments that are no JSON object are not given back, since servers refuse their own mistakes.
    """
    spelt = well_formed(unwrapped(raw.arguments)).strip() if isinstance(call.args, dict) else ""
    return ReceivedCall(
        id=call.id or "",
        arguments="" if spelt == spelt_arguments(call) else spelt,
        signature=_as_text(raw.signature),
    )


def _as_text(value: object) -> str:
    return well_formed(json.dumps(value, ensure_ascii=False)) if value else ""
