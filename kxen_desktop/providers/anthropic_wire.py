"""The Anthropic messages format."""

import json
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import anthropic

from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.events import (
    CallDelta,
    Event,
    Finished,
    ReasoningDelta,
    Replay,
    TextDelta,
    UsageReport,
)
from kxen_desktop.providers.loose_json import pick, pick_count, pick_text
from kxen_desktop.providers.request import Request, Turn
from kxen_desktop.providers.transport import Connection

SDK_ERROR: type[Exception] = anthropic.APIError

# The format requires a limit. Servers that copy it often refuse more than 8,192.
_OWN_OUTPUT_LIMIT, _OTHER_OUTPUT_LIMIT = 32_000, 8_192
# Models up to Claude 4.5, and the servers that copy the format, take a number of tokens.
_THINKS_BY_BUDGET = re.compile(r"claude-(3|[a-z]+-4(-[015])?(-\d{8})?$)")
_THINKING_BUDGETS = {"low": 2_048, "medium": 6_000, "high": 24_000}
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def stream(connection: Connection, request: Request) -> Iterator[Event]:
    body = _body(connection, request)
    events = _client(connection).post(
        "/v1/messages", body=body, cast_to=object, stream=True, stream_cls=anthropic.Stream[object]
    )
    usage = UsageReport(0, 0, final=False)
    counts: dict[str, int] = {}
    thoughts: list[dict[str, Any]] = []
    with events:
        for event in events:
            kind = pick_text(event, "type")
            content = pick(event, "delta") or pick(event, "content_block")
            yield from _deltas(event, content)
            _note_thought(thoughts, kind, content)
            if report := pick(event, "usage") or pick(event, "message", "usage"):
                counts |= _input_counts(report)
                spent_out = pick_count(report, "output_tokens") or usage.output_tokens
                written, read = (counts.get(name, 0) for name in _INPUT_COUNTS[1:])
                usage = UsageReport(
                    sum(counts.values()), spent_out, kind == "message_delta", read, written
                )
                if usage.input_tokens or usage.output_tokens:
                    yield usage
            if (reason := pick_text(content, "stop_reason")) == "refusal":
                raise ModelError(Problem.FILTERED)
            if reason:
                yield from [Replay(json.dumps({"thinking": thoughts}))] if thoughts else []
                yield Finished(reason in ("max_tokens", "model_context_window_exceeded"))
            if kind == "message_stop":
                break


def _body(connection: Connection, request: Request) -> dict[str, Any]:
    limit = request.max_output_tokens or (
        _OWN_OUTPUT_LIMIT if _is_anthropic(connection) else _OTHER_OUTPUT_LIMIT
    )
    messages = _messages(request.turns)
    body: dict[str, Any] = {
        "model": request.model,
        "max_tokens": limit,
        "messages": messages,
        "stream": True,
    }
    if request.system:
        body["system"] = request.system
    if request.tools:
        body["tools"] = [
            {"name": it.name, "description": it.description, "input_schema": it.parameters}
            for it in request.tools
        ]
    if request.conversation and request.model.startswith("claude-"):
        cached = {"cache_control": {"type": "ephemeral"}}
        body["system"] = [{"type": "text", "text": request.system, **cached}]
        messages[-1]["content"][-1] |= cached
    return body | _thinking(request, limit)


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


def _note_thought(thoughts: list[dict[str, Any]], kind: str, content: Any) -> None:
    """Thinking is signed, and must go back exactly as it came."""
    if kind == "content_block_start" and pick_text(content, "type").endswith("thinking"):
        thoughts.append(dict(content))
    elif kind == "content_block_delta" and thoughts:
        for name in ("thinking", "signature"):
            if piece := pick_text(content, name):
                thoughts[-1][name] = pick_text(thoughts[-1], name) + piece


def _thinking(request: Request, output_limit: int) -> dict[str, Any]:
    if request.effort is None:
        return {}
    if request.model.startswith("claude-") and not _THINKS_BY_BUDGET.match(request.model):
        thinking = {"type": "adaptive", "display": "summarized"}
        return {"thinking": thinking, "output_config": {"effort": request.effort}}
    this_turn = list(takewhile(lambda turn: turn.calls, reversed(request.turns)))
    if this_turn and not this_turn[-1].replay:
        return {}  # It cannot be turned on in a turn that began without it.
    budget = min(_THINKING_BUDGETS[request.effort], output_limit * 3 // 4)
    return {"thinking": {"type": "enabled", "budget_tokens": budget}} if budget >= 1024 else {}


def _input_counts(report: object) -> dict[str, int]:
    """Reports are cumulative. What has not changed may be left out, or be all zeros."""
    given = {
        name: pick_count(report, name) for name in _INPUT_COUNTS if pick(report, name) is not None
    }
    return given if any(given.values()) else {}


def list_models(connection: Connection) -> object:
    whole_list = {"limit": 1000}  # The largest page; the default is 20.
    return _client(connection).get("/v1/models", cast_to=object, options={"params": whole_list})


def _is_anthropic(connection: Connection) -> bool:
    return connection.endpoint.provider == "anthropic"


def _client(connection: Connection) -> anthropic.Anthropic:
    endpoint = connection.endpoint
    client = anthropic.Anthropic(
        api_key="set by the connection",  # English
        base_url=endpoint.base_url.rstrip("/").removesuffix("/v1"),
        default_query=endpoint.query,
        http_client=connection.http,
        timeout=connection.timeout,
        max_retries=0,  # A retry can cost money, so it is a new attempt.
        open_telemetry=False,
    )
    client._custom_headers = {}  # From the environment: never sent, and they may not even encode.
    connection.headers["anthropic-version"] = "2023-06-01"
    if endpoint.key and not _is_anthropic(connection):
        connection.headers["X-Api-Key"] = endpoint.key  # Some servers read only this one.
    return client


def _messages(turns: list[Turn]) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = []

    def add(role: str, blocks: list[dict[str, Any]]) -> None:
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
                for call in turn.calls
            ],
        )
    return messages


def _blocks(turn: Turn) -> list[dict[str, Any]]:
    blocks: list[dict[str, Any]] = list(turn.replay.get("thinking", []))
    for image in turn.images:
        source = {"type": "base64", "media_type": image.media_type, "data": image.base64}
        blocks.append({"type": "image", "source": source})
    if turn.text:
        blocks.append({"type": "text", "text": turn.text})
    for call in turn.calls:
        blocks.append(
            {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
        )
    return blocks
