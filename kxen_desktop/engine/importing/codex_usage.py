"""This module counts the calls of a Codex transcript.

Its totals are repeated, restart, and are copied into forks.
"""

from collections import Counter
from typing import Any, NamedTuple

from kxen_desktop.engine.importing.spool import digest
from kxen_desktop.engine.importing.transcript import ModelCall, Transcript
from kxen_desktop.providers.loose_json import pick, pick_count, pick_text
from kxen_desktop.store.base.records import ModelRef


class _Counts(NamedTuple):
    input: int = 0
    cached: int = 0
    written: int = 0  # To the cache.
    output: int = 0

    @classmethod
    def of(cls, usage: Any) -> "_Counts":
        names = ("input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens")
        return cls(*(pick_count(usage, it) for it in names))


class CallCounter:
    """A CallCounter knows a call by its family, its prompt and its counts.

    Every copy of the call shares these.
    """

    def __init__(self, transcript: Transcript) -> None:
        self.turn = ""  # A digest of the family and the prompt that is being answered.
        self.is_inherited = False  # The records are a parent's, and only set the total.
        self._transcript = transcript
        self._total: _Counts | None = None
        self._responses: set[str] = set()
        self._seen: Counter[object] = Counter()

    def take_total(self, info: Any, model: ModelRef) -> None:
        if not pick(info, "total_token_usage"):
            return
        total, last = (_Counts.of(pick(info, f"{it}_token_usage")) for it in ("total", "last"))
        transcript = self._transcript
        before, self._total = self._total, total
        if total == before or not any(total):
            return
        if before is None:  # A fork's total starts from its parent's.
            is_own = not (transcript.forked_from or transcript.base or transcript.is_sub_agent)
            self._add("total", total if is_own or not any(last) else last, model)
        elif total == last or total.input < before.input or total.output < before.output:
            self._add("total", last if any(last) else total, model)
        else:
            added = (max(now - then, 0) for now, then in zip(total, before, strict=True))
            self._add("total", _Counts(*added), model)

    def take_record(self, payload: Any, model: ModelRef) -> None:
        response = pick_text(payload, "response_id")
        if not response or response not in self._responses:
            self._responses.add(response)
            self._add("record", _Counts.of(pick(payload, "usage")), model)

    def _add(self, source: str, counts: _Counts, model: ModelRef) -> None:
        call = self.turn, counts.input, counts.output
        self._seen[source, call] += 1
        if any(counts) and not self.is_inherited:
            self._transcript.calls[digest(call, self._seen[source, call])] = ModelCall(
                self._transcript.at, model, *counts
            )
