"""OpenAI's Chat Completions protocol: its stream, and the rules of any server that speaks it."""

import json

from .rules import check_conversation, plain_schema_tops
from .stream import Stream, in_two


def check(request, server):
    check_conversation(request.body["messages"])
    if server.family is None:
        plain_schema_tops(request)


class ChatStream(Stream):
    call_id_style = "call_{token:.24}"
    reasoning_field = "reasoning_content"
    reason_after_calls = "tool_calls"

    def __init__(self, request, server, steps):
        super().__init__(request, server, steps)
        self.id = f"chatcmpl-{self.issued.token()}"
        self.role = {"role": "assistant"}
        self.finished = False

    def text(self, text):
        yield self.delta(content=text)

    def think(self, text):
        yield self.delta(**{self.reasoning_field: text})

    def call(self, step, call_id):
        start, rest = in_two(step.arguments)
        yield self.delta(tool_calls=[self.tool_call(call_id, step.name, start)])
        more = {"index": len(self.call_ids) - 1, "function": {"arguments": rest}}
        yield self.delta(tool_calls=[more])

    def finish(self, step):
        self.finished = True
        ordinary = self.reason_after_calls if self.call_ids else "stop"
        last = self.delta()
        last["choices"][0]["finish_reason"] = step.reason or (
            "length" if step.at_limit else ordinary
        )
        yield from self.ending(last, self.usage(step))

    def ending(self, last, usage):
        return [last, self.chunk([]) | {"usage": usage}]

    def usage(self, step):
        details = {"cached_tokens": step.cached, "cache_write_tokens": step.cache_write}
        return {
            "prompt_tokens": step.input,
            "completion_tokens": step.output,
            "total_tokens": step.input + step.output,
            "prompt_tokens_details": details,
        }

    def tool_call(self, call_id, name, arguments):
        call = {"index": len(self.call_ids) - 1, "id": call_id, "type": "function"}
        return call | {"function": {"name": name, "arguments": arguments}}

    def delta(self, **fields):
        delta, self.role = self.role | fields, {}
        return self.chunk([{"index": 0, "delta": delta, "finish_reason": None}])

    def chunk(self, choices):
        head = {"id": self.id, "object": "chat.completion.chunk", "created": 0}
        return head | {"model": self.request.model, "choices": choices}

    def encode(self, event):
        return f"data: {json.dumps(event)}\n\n".encode()

    def last_words(self):
        return b"data: [DONE]\n\n" if self.finished else b""
