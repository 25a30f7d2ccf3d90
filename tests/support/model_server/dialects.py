"""How each provider's stream departs from plain Chat Completions."""

import json

from .chat_completions import ChatStream
from .steps import Raw, Think


class UsageOnRequestStream(ChatStream):
    def ending(self, last, usage):
        asked = (self.request.body.get("stream_options") or {}).get("include_usage")
        return super().ending(last, usage) if asked else [last]


class UsageInLastChunkStream(ChatStream):
    def ending(self, last, usage):
        return [last | {"usage": usage}]


class WholeCalls:
    """A call comes in one piece."""

    def call(self, step, call_id):
        yield self.delta(tool_calls=[self.tool_call(call_id, step.name, step.arguments)])


class OpenAIChatStream(UsageOnRequestStream):
    def think(self, text):
        """OpenAI shows no reasoning over this protocol."""
        return ()


class DeepSeekStream(UsageInLastChunkStream):
    def usage(self, step):
        hits = {"prompt_cache_hit_tokens": step.cached}
        return super().usage(step) | hits | {"prompt_cache_miss_tokens": step.input - step.cached}


class ZhipuStream(WholeCalls, UsageInLastChunkStream):
    pass


class XaiStream(WholeCalls, UsageOnRequestStream):
    pass


class GeminiStream(UsageInLastChunkStream):
    reason_after_calls = "stop"

    def think(self, text):
        """Gemini keeps its thoughts to itself unless it is asked for them."""
        google = (self.request.body.get("extra_body") or {}).get("google", {})
        if google.get("thinking_config", {}).get("include_thoughts"):
            yield self.delta(content=text, extra_content={"google": {"thought": True}})

    def call(self, step, call_id):
        call = self.tool_call(call_id, step.name, step.arguments)
        del call["index"]
        if len(self.call_ids) == 1:
            self.issued.call_signatures.add(signature := self.issued.signature())
            call["extra_content"] = {"google": {"thought_signature": signature}}
        yield self.delta(tool_calls=[call])


class MistralStream(WholeCalls, UsageInLastChunkStream):
    def think(self, text):
        yield self.delta(
            content=[{"type": "thinking", "thinking": [{"type": "text", "text": text}]}]
        )


class VllmStream(UsageOnRequestStream):
    reasoning_field = "reasoning"


class GroqStream(WholeCalls, ChatStream):
    reasoning_field = "reasoning"

    def ending(self, last, usage):
        return [last | {"x_groq": {"usage": usage}}]


class OllamaStream(WholeCalls, UsageOnRequestStream):
    reasoning_field = "reasoning"


class LmStudioStream(UsageOnRequestStream):
    """This is a local model at its worst, whose template the server does not understand."""

    is_thinking = False

    def events(self, step):
        if not isinstance(step, Raw) and self.is_thinking != isinstance(step, Think):
            self.is_thinking = not self.is_thinking
            for piece in ("<th", "ink>") if self.is_thinking else ("</thi", "nk>"):
                yield self.delta(content=piece)
        yield from super().events(step)

    def think(self, text):
        return self.text(text)

    def call(self, step, call_id):
        encoded_twice = json.dumps(step.arguments)
        yield self.delta(tool_calls=[self.tool_call(call_id, step.name, encoded_twice)])
