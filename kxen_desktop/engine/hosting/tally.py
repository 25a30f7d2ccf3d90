"""This module counts an agent's turn in the ledger, as one call with what the agent reports."""

import math
import re
from contextlib import suppress
from typing import Any

from acp import schema

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.hosting.calls import text_of, tool_named_in
from kxen_desktop.engine.hosting.guest import Guest
from kxen_desktop.engine.hosting.token_counts import of_all_models, of_the_turn
from kxen_desktop.engine.models.metering import Spending
from kxen_desktop.store.base.records import UINT_MAX, ModelRef
from kxen_desktop.store.root import DataRoot


class Tally:
    """A Tally's attempt is on disk from the start, so a crash leaves the turn UNKNOWN."""

    def __init__(self, root: DataRoot, session_id: str, guest: Guest, model: ModelRef) -> None:
        self.context: dict[str, int] = {}
        self._usage, self._guest, self._dollars = root.usage, guest, 0.0
        self._has_called = self._has_side_work = False
        self._is_partial = guest.known.counts_in_part or guest.worked_unasked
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
        self._has_side_work |= any(re.fullmatch(uncounted, it) for it in names if it)

    def take(self, update: schema.UsageUpdate) -> None:
        self.context = {
            "context_used": min(update.used, UINT_MAX),
            "context_size": min(update.size, UINT_MAX),
        }
        cost, detail = update.cost, self._attempt.desktop
        if not (cost and detail and cost.currency == "USD" and 0 <= cost.amount < math.inf):
            return
        self._dollars += self._guest.advance_cost(cost.amount)
        detail = detail.model_copy(update={"dollars": self._dollars})
        self._attempt = self._attempt.model_copy(update={"desktop": detail})
        with suppress(KxenError):  # Settling counts it anyway.
            self._usage.save(self._attempt)

    def take_answer(self, answer: dict[str, Any]) -> None:
        if (counts := of_the_turn(answer)) is None:
            return
        is_last_call = self._has_called and counts.total == self.context.get("context_used")
        lacks_some = is_last_call or self._has_side_work
        if (wider := of_all_models(answer)) and wider.total > counts.total:
            counts, lacks_some = wider, False
        self._attempt = self._usage.report(
            self._attempt,
            counts.sent,
            counts.written + counts.thinking * self._guest.known.counts_thinking_apart,
            cache_read=counts.cache_read,
            cache_write=counts.cache_write,
            is_partial=lacks_some or self._is_partial or answer.get("stopReason") == "cancelled",
        )

    def nothing_was_spent(self) -> None:
        self._attempt = self._usage.report(self._attempt, 0, 0)

    def settle(self) -> Spending:
        self._usage.settle(attempt := self._attempt)
        return Spending(*attempt.seen, calls=1, complete=not attempt.is_unknown)
