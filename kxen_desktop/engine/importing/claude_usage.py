"""This module finds the calls behind one response of Claude Code's.

The response's `usage` sums up only some of them.
"""

from typing import Any

from kxen_desktop.engine.importing.transcript import ModelCall, model_ref
from kxen_desktop.providers.loose_json import pick_count, pick_list, pick_text
from kxen_desktop.store.base.records import ModelRef

PROVIDER = "anthropic"

_BILLED_APART = ("advisor_message", "compaction")


def calls_of(call_id: str, usage: Any, model: str, at: int) -> dict[str, ModelCall]:
    def call(counts: list[int], of: Any = None) -> ModelCall:
        named = model_ref(PROVIDER, pick_text(of, "model") or model)
        return ModelCall(at, named or ModelRef(provider=PROVIDER, model=""), *counts)

    calls, attempts = {call_id: call(summed := _counts(usage))}, []
    for number, iteration in enumerate(pick_list(usage, "iterations")):
        if pick_text(iteration, "type") in _BILLED_APART:
            calls[f"{call_id} {number}"] = call(_counts(iteration), iteration)
        else:
            attempts.append(iteration)
    if attempts:  # An attempt that gave way to a fallback may be missing from the sum.
        totals = map(sum, zip(*map(_counts, attempts), strict=True))
        rest = [max(total - it, 0) for total, it in zip(totals, summed, strict=True)]
        calls[f"{call_id} rest"] = call(rest, attempts[0])
    return calls


def _counts(usage: Any) -> list[int]:
    read, written = (pick_count(usage, f"cache_{it}_input_tokens") for it in ("read", "creation"))
    tokens_in = pick_count(usage, "input_tokens") + read + written
    return [tokens_in, read, written, pick_count(usage, "output_tokens")]
