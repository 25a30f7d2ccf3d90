"""This module speaks Anthropic's Messages protocol."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from kxen_desktop.providers.events import (
    CallDelta,
    Event,
    Native,
    ReasoningDelta,
    TextDelta,
    UsageReport,
)
from kxen_desktop.providers.finish import finished
from kxen_desktop.providers.loose_json import pick, pick_count, pick_text
from kxen_desktop.providers.profiles import Profile
from kxen_desktop.providers.request import Endpoint, Request, Turn
from kxen_desktop.providers.schemas import fitted
from kxen_desktop.providers.wires.common import (
    CACHED,
    THINKING_BUDGETS,
    Json,
    effort_of,
    extend,
    joined,
)

if TYPE_CHECKING:
    from kxen_desktop.providers.transport import HttpConnection

_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_SMALLEST_BUDGET = 1024


def stream(connection: "HttpConnection", request: Request, profile: Profile) -> Iterator[Event]:
    endpoint = connection.endpoint
    usage = UsageReport(0, 0, final=False)
    counts: dict[str, int] = {}
    blocks: dict[int, Json] = {}
    body = _body(request, profile)
    for event in connection.events(_url(endpoint, "messages"), body, _headers(endpoint)):
        kind = pick_text(event, "type")
        content = pick(event, "delta") or pick(event, "content_block")
        yield from _deltas(event, content)
        _note_block(blocks, event, content)
        if report := pick(event, "usage") or pick(event, "message", "usage"):
            counts |= _input_counts(report)
            spent_out = pick_count(report, "output_tokens") or usage.output_tokens
            written, read = (counts.get(name, 0) for name in _INPUT_COUNTS[1:])
            is_final = kind == "message_delta" and pick(report, "output_tokens") is not None
            usage = UsageReport(sum(counts.values()), spent_out, is_final, read, written)
            if usage.input_tokens or usage.output_tokens:
                yield usage
        if reason := pick_text(content, "stop_reason"):
            end = finished(reason)
            yield from _native(list(map(joined, blocks.values())))
            yield end
        if kind == "message_stop":
            connection.read_to_the_end()
            break


def list_models(connection: "HttpConnection") -> object:
    whole_list = "models?limit=1000"  # The largest page; the default is 20.
    return connection.json(
        _url(connection.endpoint, whole_list), None, _headers(connection.endpoint)
    )


def _url(endpoint: Endpoint, path: str) -> str:
    return f"{endpoint.base_url.rstrip('/').removesuffix('/v1')}/v1/{path}"


def _headers(endpoint: Endpoint) -> dict[str, str]:
    headers = {"anthropic-version": "2023-06-01"}
    if endpoint.key:
        headers["X-Api-Key"] = endpoint.key  # Some servers read only this, others only the bearer.
    if endpoint.workspace:
        headers["anthropic-workspace-id"] = endpoint.workspace
    return headers


def _body(request: Request, profile: Profile) -> Json:
    turns = [_with_stand_in(it, profile) for it in request.turns]
    limit, messages = request.max_output_tokens or profile.output, _messages(turns)
    body: Json = {"model": request.model, "max_tokens": limit, "messages": messages, "stream": True}
    if request.system:
        body["system"] = request.system
    if request.tools:
        body["tools"] = [
            {"name": it.name, "description": it.description}
            | {"input_schema": fitted(it.parameters, profile)}
            for it in request.tools
        ]
    if request.conversation and profile.marks_cache:
        body["system"] = [{"type": "text", "text": request.system, **CACHED}]
        messages[-1]["content"][-1] = messages[-1]["content"][-1] | CACHED
    return body | _thinking(replace(request, turns=turns), profile, limit)


def _with_stand_in(turn: Turn, profile: Profile) -> Turn:
    if not turn.calls or profile.reasoning_stand_in is False or _has_thinking(turn):
        return turn
    thought = {"type": "thinking", "thinking": profile.reasoning_stand_in, "signature": ""}
    return replace(turn, native=[thought, *_said(turn)])


def _has_thinking(turn: Turn) -> bool:
    return pick_text(turn.native, 0, "type").endswith("thinking")


def _said(turn: Turn) -> list[Json]:
    blocks: list[Json] = turn.native or [{"type": "text", "text": turn.text}] * bool(turn.text)
    return blocks


def _thinking(request: Request, profile: Profile, output_limit: int) -> Json:
    effort = effort_of(request, profile)
    if profile.thinking == "adaptive":
        if not (effort or (profile.thinks_unasked and not request.refused)):
            return {}
        thinking = {"thinking": {"type": "adaptive", "display": "summarized"}}
        return {**thinking, "output_config": {"effort": effort}} if effort else thinking
    if effort is None or _began_without_thinking(request.turns):
        return {}
    budget = min(THINKING_BUDGETS[effort], output_limit * 3 // 4)
    if budget < _SMALLEST_BUDGET:
        return {}
    return {"thinking": {"type": "enabled", "budget_tokens": budget}}


def _began_without_thinking(turns: list[Turn]) -> bool:
    """Say whether the present run of tool calls began without thinking.

    Thinking by a budget cannot be turned on amid such a run.
    """
    replies = [it for it in turns if it.role == "assistant"]
    run = list(takewhile(lambda it: it.calls, reversed(replies)))
    return bool(run) and not _has_thinking(run[-1])


def _messages(turns: list[Turn]) -> list[Json]:
    messages: list[Json] = []

    def add(role: str, blocks: list[Json]) -> None:
        # Tool results count as the user's, and roles must alternate.
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += blocks
        elif blocks:
            messages.append({"role": role, "content": blocks})

    for turn in turns:
        add(turn.role, _blocks(turn))
        add(
            "user",
            [
                {"type": "tool_result", "tool_use_id": call.id, "content": call.output}
                | ({"is_error": True} if call.is_error else {})
                for call in turn.calls
            ],
        )
    return messages


def _blocks(turn: Turn) -> list[Json]:
    calls = ({"id": it.id, "name": it.name, "input": json.loads(it.arguments)} for it in turn.calls)
    blocks: list[Json] = [
        {
            "type": "image",
            "source": {"type": "base64", "media_type": it.media_type, "data": it.base64},
        }
        for it in turn.images
    ]
    for block in _said(turn):
        if block["type"] != "tool_use":
            blocks.append(block)
        elif call := next(calls, None):
            blocks.append(block | call)
    return blocks + [{"type": "tool_use", **it} for it in calls]


def _deltas(event: object, content: object) -> Iterator[Event]:
    if reasoning := pick_text(content, "thinking"):
        yield ReasoningDelta(reasoning)
    if text := pick_text(content, "text"):
        yield TextDelta(text)
    index = pick_count(event, "index")
    if pick_text(content, "type") == "tool_use":
        given = json.dumps(arguments) if (arguments := pick(content, "input")) else ""
        yield CallDelta(index, pick_text(content, "id"), pick_text(content, "name"), given)
    elif arguments := pick_text(content, "partial_json"):
        yield CallDelta(index, arguments=arguments)


def _note_block(blocks: dict[int, Json], event: object, content: Any) -> None:
    index, kind = pick_count(event, "index"), pick_text(content, "type")
    if pick_text(event, "type") == "content_block_start" and kind:
        blocks[index] = {"type": kind} if kind == "tool_use" else dict(content)
    elif pick_text(event, "type") == "content_block_delta":
        if kind == "text_delta":  # Some servers announce no block.
            blocks.setdefault(index, {"type": "text"})
        for name in ("thinking", "signature", "text") if index in blocks else ():
            extend(blocks[index], name, content)


def _native(blocks: list[Json]) -> Iterator[Native]:
    """Yield the reply in its native shape if need be, without empty text blocks.

    The API sends those, but does not take them back.
    """
    kept = [it for it in blocks if it["type"] != "text" or pick_text(it, "text").strip()]
    kinds = [it["type"] for it in kept]
    if any(it != "tool_use" for it in kinds[kinds[:1] == ["text"] :]):
        yield Native(kept)


def _input_counts(report: object) -> dict[str, int]:
    """Return a report's input counts.

    Reports are cumulative. What has not changed may be left out, or be all zeros.
    """
    given = {
        name: pick_count(report, name) for name in _INPUT_COUNTS if pick(report, name) is not None
    }
    return given if any(given.values()) else {}
