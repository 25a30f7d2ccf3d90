"""Anthropic's Messages protocol: its stream, and the rules of any server that speaks it."""

from . import claude
from .binding import Signer
from .rules import check_conversation, parsed_arguments
from .stream import Stream, in_two


def check(request, server):
    check_conversation(request.body["messages"])
    if server.family is None:
        claude.check_schemas(request.tools)
        claude.check_cache_marks(request.body)
        claude.check_thinking_blocks(request, server, binds=True, allow_foreign=True)


class MessagesStream(Stream):
    call_id_style = "toolu_01{token:.22}"

    def __init__(self, request, server, steps):
        super().__init__(request, server, steps)
        self.signer = Signer(request.body, self.issued, self.call_ids, self.binds())
        self.index, self.block = -1, None

    def binds(self):
        return True

    def shows_thinking(self):
        return True

    def begin(self):
        # The usage is left empty, so that a reply which is cut short has reported none.
        message = {"id": f"msg_{self.issued.token()}", "type": "message", "role": "assistant"}
        message |= {"model": self.request.model, "content": [], "stop_reason": None, "usage": {}}
        yield {"type": "message_start", "message": message}

    def notice(self, raw_event):
        self.begun |= raw_event.get("type") in ("message_start", "content_block_start")
        if raw_event.get("type") == "content_block_start":
            self.index = max(self.index, raw_event.get("index", 0))

    def text(self, text):
        yield from self._continue("text", text="")
        self.block["text"] += text
        yield self._delta("text_delta", text=text)

    def think(self, text):
        yield from self._continue("thinking", thinking="", signature="")
        if self.shows_thinking():
            self.block["thinking"] += text
            yield self._delta("thinking_delta", thinking=text)

    def call(self, step, call_id):
        yield from self._continue("tool_use", id=call_id, name=step.name, input={})
        for piece in in_two(step.arguments):
            yield self._delta("input_json_delta", partial_json=piece)
        self.block["input"] = parsed_arguments(step.arguments)
        yield from self._close()

    def finish(self, step):
        yield from self._close()
        reason = "max_tokens" if step.at_limit else "tool_use" if self.call_ids else "end_turn"
        usage = {
            "input_tokens": step.input - step.cached - step.cache_write,
            "output_tokens": step.output,
            "cache_read_input_tokens": step.cached,
            "cache_creation_input_tokens": step.cache_write,
        }
        delta = {"stop_reason": step.reason or reason, "stop_sequence": None}
        yield {"type": "message_delta", "delta": delta, "usage": usage}
        yield {"type": "message_stop"}

    def _continue(self, kind, **empty):
        if self.block and self.block["type"] == kind:
            return
        yield from self._close()
        self.index += 1
        self.block = {"type": kind, **empty}
        yield {"type": "content_block_start", "index": self.index, "content_block": {**self.block}}

    def _close(self):
        if not self.block:
            return
        if self.block["type"] == "thinking":
            yield self._delta("signature_delta", signature=self.signer.sign(self.block["thinking"]))
        self.signer.add(self.block)
        self.block = None
        yield {"type": "content_block_stop", "index": self.index}

    def _delta(self, kind, **fields):
        return {
            "type": "content_block_delta",
            "index": self.index,
            "delta": {"type": kind, **fields},
        }


class ClaudeStream(MessagesStream):
    def binds(self):
        return claude.binds(self.request.model)

    def shows_thinking(self):
        default = "omitted" if claude.version_of(self.request.model) >= (4, 7) else "summarized"
        return (self.request.thinking.get("display") or default) != "omitted"
