"""Claude's thinking signatures, each of which is bound to all that came before its block.

The source is Anthropic's page on preserved thinking. A body here has the shape of its protocol.
"""

from dataclasses import dataclass

from .received import blocks_of
from .rules import Fault

THINKING_TYPES = ("thinking", "redacted_thinking")


@dataclass
class Thought:
    text: str
    prefix: list | None  # None if its model does not bind.
    previous: str | None  # The signature before it, by which a gap shows.
    call_ids: list  # Those of its whole reply.


class Signer:
    """Signs the thinking blocks of one reply."""

    def __init__(self, body, issued, call_ids, binds):
        self.issued, self.call_ids, self.binds = issued, call_ids, binds
        self.prefix, self.previous = _head_of(body), None
        for message in body["messages"]:
            for block in blocks_of(message["content"]):
                self.add(block, message["role"])

    def add(self, block, role="assistant"):
        self.prefix += _as_bound(role, block)
        if block.get("signature") in self.issued.thoughts:
            self.previous = block["signature"]

    def sign(self, text):
        signature, prefix = self.issued.signature(), [*self.prefix] if self.binds else None
        self.issued.thoughts[signature] = Thought(text, prefix, self.previous, self.call_ids)
        self.previous = signature
        return signature


def check_signatures(body, issued, *, binds, allow_foreign=False):
    prefix, previous = _head_of(body), None
    for at, message in enumerate(body["messages"]):
        blocks = blocks_of(message["content"])
        for place, block in enumerate(blocks):
            prefix += _as_bound(message["role"], block)
            if block["type"] != "thinking":
                continue
            invalid = f"messages.{at}.content.{place}: Invalid `signature` in `thinking` block"
            thought = issued.thoughts.get(block.get("signature"))
            if thought is None and allow_foreign:
                continue
            if thought is None or thought.text != block["thinking"]:
                raise Fault(invalid)
            if binds and not _is_in_place(thought, prefix, previous, blocks[place:]):
                raise Fault(
                    f"{invalid}. The block is bound to a different conversation. Remove the block, "
                    'or set `thinking.block_binding.prefix_mismatch_behavior` to "drop_block".'
                )
            previous = block["signature"]


def _is_in_place(thought, prefix, previous, rest_of_reply):
    if thought.prefix is None:
        return True
    # The first block that is replayed may have lost all those before it.
    follows_on = previous in (None, thought.previous)
    same_calls = all(
        it["id"] in thought.call_ids for it in rest_of_reply if it["type"] == "tool_use"
    )
    return thought.prefix == prefix and follows_on and same_calls


def _head_of(body):
    system = [_plain(it) for it in blocks_of(body.get("system"))]
    return [system, [_plain(it) for it in body.get("tools") or ()]]


def _as_bound(role, block):
    # A blank text block can be streamed but not sent back, so it cannot count.
    if block["type"] in THINKING_TYPES or not block.get("text", "x").strip():
        return []
    return [(role, _plain(block))]


def _plain(block):
    plain = {key: it for key, it in block.items() if key != "cache_control" and it is not None}
    if "content" in plain:
        plain["content"] = [_plain(it) for it in blocks_of(plain["content"])]
    return plain
