"""The OpenAI chat completions format, with the dialects of the servers that copy it."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import openai

from kxen_desktop.language import tr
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
from kxen_desktop.providers.loose_json import pick, pick_count, pick_list, pick_text
from kxen_desktop.providers.request import Request, Turn
from kxen_desktop.providers.transport import Connection

SDK_ERROR: type[Exception] = openai.APIError

_FAILURES = {
    "content_filter": Problem.FILTERED,
    "error": Problem.SERVER,
    "insufficient_system_resource": Problem.SERVER,
}


def stream(connection: Connection, request: Request) -> Iterator[Event]:
    provider = connection.endpoint.provider
    system = [{"role": "system", "content": request.system}] if request.system else []
    body: dict[str, Any] = {
        "model": request.model,
        "messages": system + [message for turn in request.turns for message in _messages(turn)],
        "stream": True,
    }
    if provider != "mistral":  # It reports usage unasked, and has refused this field.
        body["stream_options"] = {"include_usage": True}
    if request.max_output_tokens:
        name = "max_completion_tokens" if provider == "openai" else "max_tokens"
        body[name] = request.max_output_tokens
    if request.tools:
        body["tools"] = [{"type": "function", "function": asdict(it)} for it in request.tools]
    if request.conversation and provider == "openai":  # It caches by itself; this helps it find.
        body["prompt_cache_key"] = request.conversation
    if request.effort:
        body["reasoning_effort"] = request.effort

    # Chunks stay plain JSON: the SDK's types do not hold the other servers' fields.
    chunks = _client(connection).post(
        "/chat/completions",
        body=body,
        cast_to=object,
        stream=True,
        stream_cls=openai.Stream[object],
    )
    finish = ""
    replay: dict[str, Any] = {}
    with chunks:
        for chunk in chunks:
            choice = pick(chunk, "choices", 0)
            finish = (reason := pick_text(choice, "finish_reason")) or finish
            yield from _deltas(pick(choice, "delta"))
            _note_for_replay(replay, pick(choice, "delta"))
            usage = pick(chunk, "usage") or pick(choice, "usage") or pick(chunk, "x_groq", "usage")
            yield from _usage(usage, final=bool(finish) or choice is None)
            if reason and reason not in _FAILURES:
                yield from [Replay(json.dumps(replay))] if replay else []
                yield Finished(at_output_limit=reason in ("length", "model_length"))
            if finish and usage and choice is None:
                break  # Nothing can follow, and some servers leave the connection open.
    if finish in _FAILURES:
        raise ModelError(
            _FAILURES[finish], tr("The reply ended with the reason “{finish}”.", finish=finish)
        )


def list_models(connection: Connection) -> object:
    return _client(connection).get("/models", cast_to=object)


def _client(connection: Connection) -> openai.OpenAI:
    client = openai.OpenAI(
        api_key="set by the connection",  # English
        base_url=connection.endpoint.base_url,
        default_query=connection.endpoint.query,
        http_client=connection.http,
        timeout=connection.timeout,
        max_retries=0,  # A retry can cost money, so it is a new attempt.
    )
    client._custom_headers = {}  # From the environment: never sent, and they may not even encode.
    return client


def _messages(turn: Turn) -> Iterator[dict[str, Any]]:
    message: dict[str, Any] = {"role": turn.role, "content": turn.text or None}
    if turn.images:
        urls = [f"data:{image.media_type};base64,{image.base64}" for image in turn.images]
        message["content"] = [
            *([{"type": "text", "text": turn.text}] if turn.text else []),
            *({"type": "image_url", "image_url": {"url": url}} for url in urls),
        ]
    if turn.calls:
        message["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {
                    "name": call.name,
                    "arguments": json.dumps(call.arguments, ensure_ascii=False),
                },
            }
            for call in turn.calls
        ]
        message |= {name: it for name, it in turn.replay.items() if name != "extra_content"}
        for sent, extra in zip(
            message["tool_calls"], turn.replay.get("extra_content", []), strict=False
        ):
            sent["extra_content"] = extra
    yield message
    for call in turn.calls:
        yield {"role": "tool", "tool_call_id": call.id, "content": call.output}


def _deltas(delta: object) -> Iterator[Event]:
    if reasoning := pick_text(delta, "reasoning_content") or pick_text(delta, "reasoning"):
        yield ReasoningDelta(reasoning)
    if text := pick_text(delta, "content") or pick_text(delta, "refusal"):
        yield TextDelta(text)
    for piece in pick_list(delta, "content"):  # Mistral's reasoning models.
        for thought in pick_list(piece, "thinking"):
            yield ReasoningDelta(pick_text(thought, "text"))
        yield TextDelta(pick_text(piece, "text"))
    for call in pick_list(delta, "tool_calls"):
        index, arguments = pick(call, "index"), pick(call, "function", "arguments") or ""
        yield CallDelta(
            index if isinstance(index, int) else None,
            pick_text(call, "id"),
            pick_text(call, "function", "name"),
            arguments if isinstance(arguments, str) else json.dumps(arguments),
        )


def _note_for_replay(replay: dict[str, Any], delta: object) -> None:
    """DeepSeek and Kimi want their reasoning back; OpenRouter and Gemini, its signature."""
    if reasoning := pick_text(delta, "reasoning_content"):
        replay["reasoning_content"] = replay.get("reasoning_content", "") + reasoning
    if details := pick_list(delta, "reasoning_details"):
        replay.setdefault("reasoning_details", []).extend(details)
    for call in pick_list(delta, "tool_calls"):
        if extra := pick(call, "extra_content"):
            replay.setdefault("extra_content", []).append(extra)


def _usage(usage: object, *, final: bool) -> Iterator[Event]:
    spent_in = pick_count(usage, "prompt_tokens")
    # Some servers count reasoning in the total alone.
    rest = pick_count(usage, "total_tokens") - spent_in
    spent_out = max(pick_count(usage, "completion_tokens"), rest)
    if spent_in or spent_out:  # No request is free: zeros are a server that does not count.
        cached = pick_count(usage, "prompt_tokens_details", "cached_tokens")
        cached = cached or pick_count(usage, "prompt_cache_hit_tokens")  # DeepSeek.
        yield UsageReport(spent_in, spent_out, final, min(cached, spent_in))
