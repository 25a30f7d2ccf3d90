"""This module reads a turn's tokens from an agent's answer, which has no settled place for them."""

from contextlib import suppress
from dataclasses import astuple
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.records import UINT_MAX, UInt


@frozen
class TokenCounts:
    sent: int  # With the cached ones.
    written: int
    cache_read: int
    cache_write: int
    thinking: int

    @property
    def total(self) -> int:
        return self.sent + self.written


class _Reported(BaseModel):
    input: UInt = Field(validation_alias=AliasChoices("inputTokens", "input_tokens"))
    output: UInt = Field(validation_alias=AliasChoices("outputTokens", "output_tokens"))
    total: UInt | None = Field(None, alias="totalTokens")
    cache_read: UInt | None = Field(
        None, validation_alias=AliasChoices("cachedReadTokens", "cachedInputTokens")
    )
    cache_write: UInt | None = Field(None, alias="cachedWriteTokens")
    thinking: UInt | None = Field(None, alias="thoughtTokens")


def of_the_turn(answer: dict[str, Any]) -> TokenCounts | None:
    with suppress(ValidationError, KeyError, TypeError):
        return _read(answer.get("usage") or answer["_meta"]["quota"]["token_count"])
    return None


def of_all_models(answer: dict[str, Any]) -> TokenCounts | None:
    """Add up the list by model. Only there does Claude Code count sub-agents and side calls."""
    with suppress(ValidationError, KeyError, TypeError):
        rows = [astuple(_read(it["token_count"])) for it in answer["_meta"]["quota"]["model_usage"]]
        sums = [min(sum(it), UINT_MAX) for it in zip(*rows, strict=True)]
        return TokenCounts(*sums) if rows else None
    return None


def _read(counts: object) -> TokenCounts:
    """Some agents put cached input and thinking only in the total."""
    said = _Reported.model_validate(counts)
    total = max(said.total or 0, said.input + said.output)
    cache_read, cache_write = said.cache_read or 0, said.cache_write or 0
    sent = said.input + min(cache_read + cache_write, total - said.input - said.output)
    return TokenCounts(sent, total - sent, cache_read, cache_write, said.thinking or 0)
