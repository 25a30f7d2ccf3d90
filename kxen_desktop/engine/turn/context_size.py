"""This module works out how full the model's context is."""

from dataclasses import replace

from kxen_desktop.engine.models.choice import Models
from kxen_desktop.engine.models.tokens import IMAGE_TOKENS, MESSAGE_TOKENS, estimate_tokens
from kxen_desktop.engine.turn.history import with_results_trimmed
from kxen_desktop.frozen import frozen
from kxen_desktop.store.sessions.detail import detail_of
from kxen_desktop.store.sessions.endings import Outcome, split_ending
from kxen_desktop.store.sessions.reader import SessionReader
from kxen_desktop.store.sessions.records import (
    ContextPart,
    ImagePart,
    Message,
    TextPart,
    ToolCallPart,
    calls_in,
)
from kxen_desktop.store.settings.config import CHAT_ROLE

# Where the limit is UNKNOWN, compaction goes by the smallest that current hosted models have.
USUAL_LIMIT = 128_000
_COMPACT_AT = 0.8
TOOLS_TOKENS = 1_900  # About what the built-in tools and their instructions add to a request.
_COUNTED_UP_TO = 4  # Times the limit. Beyond that a larger figure would change nothing.


@frozen
class ContextUse:
    tokens: int  # The provider's last count, plus an estimate of what came after it.
    limit: int | None
    is_counted: bool = False  # Or it is an estimate of the messages alone.

    @property
    def working_limit(self) -> int:
        return self.limit or USUAL_LIMIT

    @property
    def compacts_at(self) -> int:
        return int(self.working_limit * _COMPACT_AT)

    @property
    def far_too_long(self) -> bool:
        return self.tokens > self.working_limit * _COUNTED_UP_TO


def context_use(sessions: SessionReader, models: Models, session_id: str) -> ContextUse:
    """Return how full the context is, reading back only to the last count or compaction."""
    session = sessions.meta(session_id)
    model = models.for_role(CHAT_ROLE, session)
    limit = models.context_limit(model) if model else None
    compaction = sessions.compaction(session_id)
    if compaction and sessions.find(session_id, compaction.upto_message_id) is None:
        compaction = None
    # A copied reply's count may be of a summary that this session does not have.
    changed_at = compaction.created_at if compaction else session.created_at - 1
    trim = sessions.trim(session_id)
    changed_at, is_trimmed = max(changed_at, trim.created_at if trim else 0), False
    tokens = 0
    counted: int | None = None  # The total if the reply just seen had the request to itself.
    for message in sessions.backwards(session_id):
        if counted is not None and message.role == "user":
            return ContextUse(counted, limit, is_counted=True)
        if compaction and message.id == compaction.upto_message_id:
            kept = compaction.summary, *compaction.user_words
            return ContextUse(tokens + sum(map(estimate_tokens, kept)), limit)
        is_current = message.created_at > changed_at
        is_trimmed = is_trimmed or bool(trim and message.id == trim.upto_message_id)
        if is_current and (detail := detail_of(message)) and detail.context_tokens:
            tokens += detail.context_tokens + sum(map(_estimated_result, calls_in(message)))
            return ContextUse(tokens, limit, is_counted=True)
        counted = tokens + count if is_current and (count := _reported(message)) else None
        tokens += estimated(with_results_trimmed(message) if is_trimmed else message)
        if ContextUse(tokens, limit).far_too_long:
            break
    return ContextUse(tokens, limit)


def with_tools(use: ContextUse) -> ContextUse:
    is_estimate = use.tokens and not use.is_counted
    return replace(use, tokens=use.tokens + TOOLS_TOKENS) if is_estimate else use


def _reported(message: Message) -> int:
    stats = message.stats
    if (
        stats is None
        or not stats.usage_complete
        or split_ending(message)[1].outcome is Outcome.COMPACTED
    ):
        return 0
    return stats.input_tokens and stats.input_tokens + stats.output_tokens


def estimated(message: Message) -> int:
    tokens = MESSAGE_TOKENS
    for part in split_ending(message)[0]:
        if isinstance(part, TextPart | ContextPart):
            tokens += estimate_tokens(part.text)
        elif isinstance(part, ToolCallPart):
            tokens += estimate_tokens(str(part.arguments)) + _estimated_result(part)
        elif isinstance(part, ImagePart):
            tokens += IMAGE_TOKENS
    return tokens


def _estimated_result(call: ToolCallPart) -> int:
    return estimate_tokens(call.output) + len(call.result.attachments) * IMAGE_TOKENS
