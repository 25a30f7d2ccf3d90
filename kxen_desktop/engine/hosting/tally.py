"""This module counts an agent's turn in the ledger, as one call with what the agent reports."""

import math
import re
from contextlib import suppress
from typing import Any

from acp import schema
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.hosting.calls import text_of, tool_named_in
from kxen_desktop.engine.hosting.guest import Guest
from kxen_desktop.engine.models.metering import Spending
from kxen_desktop.store.base.records import UINT_MAX, ModelRef, UInt
from kxen_desktop.store.root import DataRoot


class _TurnCounts(BaseModel):
    input: UInt = Field(validation_alias=AliasChoices("inputTokens", "input_tokens"))
    output: UInt = Field(validation_alias=AliasChoices("outputTokens", "output_tokens"))
    total: UInt | None = Field(None, alias="totalTokens")
    cache_read: UInt | None = Field(None, alias="cachedReadTokens")
    cache_write: UInt | None = Field(None, alias="cachedWriteTokens")
    thinking: UInt | None = Field(None, alias="thoughtTokens")

    def in_and_out(self) -> tuple[int, int]:
        """Return them with cached input and thinking, which some agents put only in the total."""
        total = max(self.total or 0, self.input + self.output)
        cached = (self.cache_read or 0) + (self.cache_write or 0)
        sent = self.input + min(cached, total - self.input - self.output)
        return sent, total - sent


class Tally:
    """A Tally's attempt is on disk from the start, so a crash leaves the turn UNKNOWN."""

    def __init__(self, root: DataRoot, session_id: str, guest: Guest, model: ModelRef) -> None:
        self.context: dict[str, int] = {}
        self._usage, self._guest, self._dollars_before = root.usage, guest, guest.dollars
        self._has_called, self._is_partial = (
            False,
            guest.known.counts_in_part or guest.worked_unasked,
        )
        attempt = root.usage.prepare(session_id, model)
        try:
            self._attempt = root.usage.start(attempt)
        except BaseException:
            root.usage.settle(attempt)
            raise

    def notice(self, update: Any) -> None:
        """Look out for work that the agent's counts leave out."""
        names = []
        if isinstance(update, schema.ToolCallStart):
            self._has_called, names = True, [tool_named_in(update), update.title]
        elif isinstance(update, schema.AgentMessageChunk) and update.message_id is None:
            names = [text_of(update.content)]  # It is the adapter's notice, not the model's word.
        uncounted = self._guest.known.uncounted_work
        self._is_partial |= any(re.fullmatch(uncounted, it) for it in names if it)

    def take(self, update: schema.UsageUpdate) -> None:
        self.context = {
            "context_used": min(update.used, UINT_MAX),
            "context_size": min(update.size, UINT_MAX),
        }
        cost, detail = update.cost, self._attempt.desktop
        if not (cost and detail and cost.currency == "USD" and 0 <= cost.amount < math.inf):
            return
        if cost.amount < self._dollars_before:  # The agent has begun its total anew.
            self._dollars_before = 0
        self._guest.keep_total(cost.amount)
        detail = detail.model_copy(update={"dollars": cost.amount - self._dollars_before})
        self._attempt = self._attempt.model_copy(update={"desktop": detail})
        with suppress(KxenError):  # Settling counts it anyway.
            self._usage.save(self._attempt)

    def take_answer(self, answer: dict[str, Any]) -> None:
        if (counts := _counts_in(answer)) is None:
            return
        sent, written = counts.in_and_out()
        is_last_call = self._has_called and sent + written == self.context.get("context_used")
        is_partial = is_last_call or self._is_partial or answer.get("stopReason") == "cancelled"
        if self._guest.known.counts_thinking_apart:
            written += counts.thinking or 0
        self._attempt = self._usage.report(
            self._attempt,
            sent,
            written,
            cache_read=counts.cache_read or 0,
            cache_write=counts.cache_write or 0,
            is_partial=is_partial,
        )

    def nothing_was_spent(self) -> None:
        self._attempt = self._usage.report(self._attempt, 0, 0)

    def settle(self) -> Spending:
        self._usage.settle(attempt := self._attempt)
        return Spending(*attempt.seen, calls=1, complete=not attempt.is_unknown)


def _counts_in(answer: dict[str, Any]) -> _TurnCounts | None:
    """The protocol has no settled place for a turn's counts. These are the two in use."""
    with suppress(ValidationError, KeyError, TypeError):
        return _TurnCounts.model_validate(
            answer.get("usage") or answer["_meta"]["quota"]["token_count"]
        )
    return None
