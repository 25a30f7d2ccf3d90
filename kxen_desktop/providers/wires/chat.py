"""This module speaks OpenAI's Chat Completions protocol.

It knows the dialects of the servers that copy it.
"""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from kxen_desktop.providers.errors import ServerSaid
from kxen_desktop.providers.events import (
    CallDelta,
    Event,
    Native,
    ReasoningDelta,
    TextDelta,
    UsageReport,
)
from kxen_desktop.providers.finish import finished, is_finished
from kxen_desktop.providers.loose_json import pick, pick_count, pick_list, pick_text
from kxen_desktop.providers.profiles import Profile
from kxen_desktop.providers.request import FinishedCall, Request, Turn
from kxen_desktop.providers.schemas import fitted
from kxen_desktop.providers.think_tags import begins_with_reasoning
from kxen_desktop.providers.wires.common import (
    CACHED,
    THINKING_BUDGETS,
    Json,
    effort_of,
    extend,
    joined,
    url_below,
)

if TYPE_CHECKING:
    from kxen_desktop.providers.transport import HttpConnection


def stream(connection: "HttpConnection", request: Request, profile: Profile) -> Iterator[Event]:
    finish, received = "", _Received()
    url = url_below(connection.endpoint, "/chat/completions")
    for chunk in connection.events(url, _body(request, profile)):
        choice = pick(chunk, "choices", 0)
        reason = "" if finish else pick_text(choice, "finish_reason")
        finish = finish or reason
        for event in _deltas(delta := pick(choice, "delta")):
            received.take_text(event)
            yield event
        received.take(delta)
        usage = pick(chunk, "usage") or pick(choice, "usage") or pick(chunk, "x_groq", "usage")
        yield from _usage(usage, final=bool(finish) or choice is None)
        if error := pick(choice, "error"):  # OpenRouter.
            raise ServerSaid({"error": error})
        if is_finished(reason):
            yield from [Native(fields)] if (fields := received.fields()) else []
            yield finished(reason)
        if finish and usage and choice is None:
            connection.read_to_the_end()
            break  # Nothing can follow, and some servers leave the connection open.
    if finish:
        finished(finish)  # A failure is raised last, since the usage comes after it.


def list_models(connection: "HttpConnection") -> object:
    return connection.json(url_below(connection.endpoint, "/models"))


def _body(request: Request, profile: Profile) -> Json:
    messages = [{"role": "system", "content": request.system}] if request.system else []
    for turn in request.turns:
        if profile.answers_results and turn.role == "user" and pick(messages, -1, "tool_call_id"):
            messages.append({"role": "assistant", "content": "OK"})  # English
        messages += _messages(turn, profile, has_tools=bool(request.tools))
    body: Json = {"model": request.model, "messages": messages, "stream": True, **profile.extra}
    if profile.asks_for_usage:
        body["stream_options"] = {"include_usage": True}
    if request.max_output_tokens:
        body[profile.output_field] = request.max_output_tokens
    if request.tools:
        functions = (
            {"name": it.name, "description": it.description}
            | {"parameters": fitted(it.parameters, profile)}
            for it in request.tools
        )
        body["tools"] = [{"type": "function", "function": it} for it in functions]
        body |= profile.extra_with_tools
    if request.conversation and profile.takes_cache_key:
        body["prompt_cache_key"] = request.conversation
    if request.conversation and profile.marks_cache:
        _mark_cache(messages)
    return body | _thinking(request, profile)


def _thinking(request: Request, profile: Profile) -> Json:
    if (effort := effort_of(request, profile)) is None:
        return {}
    if profile.thinking == "nested":
        return {"reasoning": {"effort": effort}}
    if profile.thinking == "switch":
        return {"enable_thinking": True, "thinking_budget": THINKING_BUDGETS[effort]}
    return {"reasoning_effort": effort}


def _mark_cache(messages: list[Json]) -> None:
    """Mark where to cache.

    Only a part can be marked. The messages are all given parts, so that none changes when the mark
    moves.
    """
    for message in messages:
        if message["role"] != "assistant" and isinstance(text := message["content"], str):
            message["content"] = [{"type": "text", "text": text}]
    for message in (messages[0], messages[-1]):
        message["content"][-1] |= CACHED


def _messages(turn: Turn, profile: Profile, *, has_tools: bool) -> Iterator[Json]:
    message: Json = {"role": turn.role, "content": turn.text or None, **(turn.native or {})}
    if turn.images:
        message["content"] = [
            *([{"type": "text", "text": turn.text}] if turn.text else []),
            *({"type": "image_url", "image_url": {"url": it.url}} for it in turn.images),
        ]
    if turn.role == "assistant" and has_tools and profile.reasoning_stand_in is not False:
        message.setdefault("reasoning_content", profile.reasoning_stand_in)
    if turn.calls:
        message["tool_calls"] = calls = list(map(_call, turn.calls))
        if profile.signature_stand_in:
            stand_in = {"google": {"thought_signature": profile.signature_stand_in}}
            calls[0].setdefault("extra_content", stand_in)
    yield message
    for call in turn.calls:
        yield {"role": "tool", "tool_call_id": call.id, "content": call.output}


def _call(call: FinishedCall) -> Json:
    function = {"name": call.name, "arguments": call.arguments}
    signed = {"extra_content": call.signature} if call.signature else {}
    return {"id": call.id, "type": "function", "function": function, **signed}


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
            pick(call, "extra_content"),
        )


class _Received:
    """This class holds a reply's fields that a plain text with calls would not give back."""

    def __init__(self) -> None:
        self._fields: Json = {}
        self._details: list[Json] = []
        self._text: list[str] = []
        self._thoughts: list[str] = []

    def take_text(self, event: Event) -> None:
        if isinstance(event, TextDelta):
            self._text.append(event.text)

    def take(self, delta: object) -> None:
        for name in ("reasoning_content", "reasoning"):
            extend(self._fields, name, delta)
        for piece in pick_list(delta, "content"):
            self._thoughts += [pick_text(it, "text") for it in pick_list(piece, "thinking")]
        for fragment in pick_list(delta, "reasoning_details"):
            if isinstance(fragment, dict):
                self._take_detail(fragment)

    def fields(self) -> Json:
        fields, text = joined(self._fields), "".join(self._text)
        if self._details:  # They hold the reasoning's text too.
            fields.pop("reasoning", None)
            fields["reasoning_details"] = list(map(joined, self._details))
        if self._thoughts:
            thought = [{"type": "text", "text": "".join(self._thoughts)}]
            fields["content"] = [{"type": "thinking", "thinking": thought}]
            fields["content"] += [{"type": "text", "text": text}] * bool(text)
        elif begins_with_reasoning(text):
            fields["content"] = text
        return fields

    def _take_detail(self, fragment: Json) -> None:
        """OpenRouter streams each block in fragments, with its signature in the last."""
        last: Any = pick(self._details, -1)
        goes_on = all(pick(last, it) == fragment.get(it) for it in ("type", "index"))
        if last is None or not goes_on or "data" in fragment or _signs_anew(last, fragment):
            self._details.append(last := {})
        for name, value in fragment.items():
            if name in ("text", "summary") and value:
                extend(last, name, fragment)
            elif value or name not in last:
                last[name] = value


def _signs_anew(block: Json, fragment: Json) -> bool:
    """Say whether text follows a signature.

    Such text begins another block, even under the same index.
    """
    return bool(block.get("signature") and fragment.get("text"))


def _usage(usage: object, *, final: bool) -> Iterator[Event]:
    spent_in = pick_count(usage, "prompt_tokens")
    # Some servers count reasoning in the total alone.
    rest = pick_count(usage, "total_tokens") - spent_in
    spent_out = max(pick_count(usage, "completion_tokens"), rest)
    if spent_in or spent_out:  # No request is free: zeros are a server that does not count.
        details = pick(usage, "prompt_tokens_details")
        read = pick_count(details, "cached_tokens")
        read = read or pick_count(usage, "prompt_cache_hit_tokens")  # DeepSeek.
        read = min(read or pick_count(usage, "cached_tokens"), spent_in)  # Kimi.
        written = pick_count(details, "cache_write_tokens")
        written = written or pick_count(details, "cache_creation_input_tokens")  # Qwen.
        final &= bool(spent_out) or pick(usage, "completion_tokens") is not None
        yield UsageReport(spent_in, spent_out, final, read, min(written, spent_in - read))
