"""OpenRouter, which turns a chat into Anthropic's shape and passes on what Claude says of it."""

import json
from itertools import takewhile

from . import claude
from .binding import Signer, check_signatures
from .chat_completions import ChatStream
from .received import SYSTEM_ROLES, blocks_of
from .rules import parsed_arguments
from .steps import Raw, Think
from .stream import in_two


def check(request, server):
    if request.model.startswith("anthropic/"):
        body = _as_sent_to_claude(request.body)
        claude.check_schemas(request.tools)
        claude.check_cache_marks(body)
        claude.check_call_ids(body)
        check_signatures(body, server.issued, binds=claude.binds(request.model))


class OpenRouterStream(ChatStream):
    def __init__(self, request, server, steps):
        super().__init__(request, server, steps)
        body = _as_sent_to_claude(request.body)
        self.signer = Signer(body, self.issued, self.call_ids, claude.binds(request.model))
        self.thought, self.thoughts_signed = None, 0

    def events(self, step):
        if self.thought is not None and not isinstance(step, Think | Raw):
            yield self.delta(
                reasoning_details=[self._detail(signature=self.signer.sign(self.thought))]
            )
            self.thought = None
            self.thoughts_signed += 1
        yield from super().events(step)

    def think(self, text):
        self.thought = (self.thought or "") + text
        for piece in filter(None, in_two(text)):
            yield self.delta(
                content="", reasoning=piece, reasoning_details=[self._detail(text=piece)]
            )

    def usage(self, step):
        usage = super().usage(step)
        is_claude = self.request.model.startswith("anthropic/")
        if is_claude and '"cache_control":' not in json.dumps(self.request.body):
            usage["prompt_tokens_details"] = {"cached_tokens": 0, "cache_write_tokens": 0}
        return usage

    def _detail(self, **fields):
        kind = {"type": "reasoning.text", "format": "anthropic-claude-v1"}
        return kind | {"index": self.thoughts_signed, **fields}


def _as_sent_to_claude(body):
    leading = list(takewhile(lambda it: it["role"] in SYSTEM_ROLES, body["messages"]))
    return {
        "system": [block for it in leading for block in blocks_of(it["content"])],
        "tools": body.get("tools"),
        "cache_control": body.get("cache_control"),
        "messages": [_as_message(it) for it in body["messages"][len(leading) :]],
    }


def _as_message(message):
    if message["role"] == "tool":
        result = {"type": "tool_result", "tool_use_id": message["tool_call_id"]}
        return {"role": "user", "content": [result | {"content": message["content"]}]}
    thoughts = [
        {"type": "thinking", "thinking": it.get("text") or "", "signature": it.get("signature")}
        for it in message.get("reasoning_details") or ()
        if it["type"] == "reasoning.text"
    ]
    calls = [
        {
            "type": "tool_use",
            "id": it["id"],
            "name": it["function"]["name"],
            "input": parsed_arguments(it["function"]["arguments"]),
        }
        for it in message.get("tool_calls") or ()
    ]
    return {
        "role": message["role"],
        "content": [*thoughts, *blocks_of(message.get("content")), *calls],
    }
