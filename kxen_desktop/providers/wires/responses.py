"""This module speaks OpenAI's Responses protocol.

The provider stores nothing, and reasoning comes back encrypted.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from kxen_desktop.providers.errors import ModelError, ServerSaid
from kxen_desktop.providers.events import (
    CallDelta,
    Event,
    Native,
    ReasoningDelta,
    TextDelta,
    UsageReport,
)
from kxen_desktop.providers.finish import finished
from kxen_desktop.providers.loose_json import pick, pick_count, pick_list, pick_text
from kxen_desktop.providers.profiles import Profile
from kxen_desktop.providers.request import Request, Turn
from kxen_desktop.providers.schemas import fitted
from kxen_desktop.providers.wires.chat import list_models
from kxen_desktop.providers.wires.common import Json, effort_of, url_below

if TYPE_CHECKING:
    from kxen_desktop.providers.transport import HttpConnection

__all__ = ["list_models", "stream"]

_TEXTS = ("response.output_text.delta", "response.refusal.delta")
_THOUGHTS = ("response.reasoning_summary_text.delta", "response.reasoning_text.delta")
_ENDS = ("response.completed", "response.incomplete", "response.failed")
_SMALLEST_OUTPUT_LIMIT = 16


def stream(connection: "HttpConnection", request: Request, profile: Profile) -> Iterator[Event]:
    items: list[Json] = []
    has_thought = has_said = False
    url = url_below(connection.endpoint, "/responses")
    for event in connection.events(url, _body(request, profile)):
        kind = pick_text(event, "type")
        if kind in _TEXTS:
            has_said = True
            yield TextDelta(pick_text(event, "delta"))
        elif kind in _THOUGHTS:
            has_thought = True
            yield ReasoningDelta(pick_text(event, "delta"))
        elif kind == "response.reasoning_summary_part.added" and has_thought:
            yield ReasoningDelta("\n\n")
        elif kind == "response.output_item.added" and pick(event, "item", "type") == "message":
            yield from [TextDelta("\n\n")] * has_said
        elif kind == "response.output_item.done" and pick_text(event, "item", "type"):
            items.append(event["item"])  # Only now is its encrypted content whole.
            connection.note_progress()
        elif kind in _ENDS:
            yield from _ending(kind, pick(event, "response"), items)
            connection.read_to_the_end()
            break
        elif pick_text(event, "delta"):
            connection.note_progress()  # A long call's arguments are coming in.


def _ending(kind: str, response: object, items: list[Json]) -> Iterator[Event]:
    usage = list(_usage(pick(response, "usage")))
    try:
        *output, end = _outcome(kind, response, items)
    except (ServerSaid, ModelError):
        yield from usage  # A reply that failed is paid for too.
        raise
    yield from (*output, *usage, end)


def _outcome(kind: str, response: object, items: list[Json]) -> Iterator[Event]:
    if kind == "response.failed" or pick(response, "error"):
        raise ServerSaid({"error": pick(response, "error") or kind})
    status = pick_text(response, "status") or kind.removeprefix("response.")
    end = finished(pick_text(response, "incomplete_details", "reason") or status)
    items = items or [it for it in pick_list(response, "output") if pick_text(it, "type")]
    for index, it in enumerate(items):
        if it["type"] == "function_call":
            yield CallDelta(
                index, *(pick_text(it, name) for name in ("call_id", "name", "arguments"))
            )
    if kept := _replayable(items):
        yield Native(kept)
    yield end


def _replayable(items: list[Json]) -> list[Json]:
    """Return the items that can be sent again.

    Reasoning that has only an id was not stored, and the id of what follows it points to it.
    """
    kept, is_orphan = [], False
    for item in items:
        if item["type"] == "reasoning":
            is_orphan = not (item.get("encrypted_content") or item.get("content"))
            kept += [] if is_orphan else [item]
        else:
            left_out = ("arguments", "id") if is_orphan else ("arguments",)
            kept.append({name: it for name, it in item.items() if name not in left_out})
    while kept and kept[-1]["type"] == "reasoning":  # It is refused without what it led to.
        kept.pop()
    return kept


def _body(request: Request, profile: Profile) -> Json:
    # Not as `instructions`, which some models put after the input, where it spoils the cache.
    system = [_message("system", [_text(request.system)])] if request.system else []
    items = system + [item for turn in request.turns for item in _items(turn)]
    body: Json = {"model": request.model, "input": items, "stream": True, "store": False}
    if request.max_output_tokens:
        body["max_output_tokens"] = max(request.max_output_tokens, _SMALLEST_OUTPUT_LIMIT)
    if request.tools:
        # Strict is the default here, and would make every argument required.
        body["tools"] = [
            {"type": "function", "name": it.name, "description": it.description}
            | {"parameters": fitted(it.parameters, profile), "strict": False}
            for it in request.tools
        ]
    if request.conversation and profile.takes_cache_key:
        body["prompt_cache_key"] = request.conversation
    effort = effort_of(request, profile)
    if profile.efforts and "reasoning" not in request.refused:
        body["include"] = ["reasoning.encrypted_content"]
        is_summarised = (effort or profile.thinks_unasked) and "summaries" not in request.refused
        wanted = {"effort": effort, "summary": "auto" if is_summarised else None}
        if reasoning := {name: it for name, it in wanted.items() if it}:
            body["reasoning"] = reasoning
    return body


def _items(turn: Turn) -> Iterator[Json]:
    if turn.role == "user":
        images = [
            {"type": "input_image", "image_url": it.url, "detail": "auto"} for it in turn.images
        ]
        yield _message("user", [_text(turn.text)] * bool(turn.text) + images)
        return
    calls = ({"call_id": it.id, "name": it.name, "arguments": it.arguments} for it in turn.calls)
    said = _message("assistant", [{"type": "output_text", "text": turn.text}])
    for item in turn.native or [said] * bool(turn.text):
        if item["type"] != "function_call":
            yield item
        elif call := next(calls, None):
            yield item | call
    yield from ({"type": "function_call", **it} for it in calls)
    for it in turn.calls:
        yield {"type": "function_call_output", "call_id": it.id, "output": it.output}


def _message(role: str, content: list[Any]) -> Json:
    return {"type": "message", "role": role, "content": content}


def _text(text: str) -> Json:
    return {"type": "input_text", "text": text}


def _usage(usage: object) -> Iterator[Event]:
    spent_in, spent_out = pick_count(usage, "input_tokens"), pick_count(usage, "output_tokens")
    if spent_in or spent_out:
        read = min(pick_count(usage, "input_tokens_details", "cached_tokens"), spent_in)
        written = pick_count(usage, "input_tokens_details", "cache_write_tokens")
        is_final = pick(usage, "output_tokens") is not None
        yield UsageReport(spent_in, spent_out, is_final, read, min(written, spent_in - read))
