"""This module records how a reply ended.

The format has no field for that, so it is the reply's last text part.
"""

from enum import Enum

from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.sessions.records import (
    ApprovalPart,
    Message,
    Part,
    ReasoningPart,
    TextPart,
    ToolCallPart,
)

_ERROR_START, _ERROR_END = "(错误: ", ")"


class Outcome(Enum):
    """An Outcome says how a reply ended.

    Its values are stored, and kxen writes the interruption and the error too.
    """

    COMPLETE = ""
    INTERRUPTED = "(已中断)"
    FAILED = _ERROR_START
    POSSIBLY_INCOMPLETE = "(possibly incomplete)"
    OUTPUT_LIMIT = "(output limit reached)"
    COMPACTED = "(conversation compacted)"  # The whole reply to `/compact`.


_FIXED_MARKERS = {it.value: it for it in Outcome if it not in (Outcome.COMPLETE, Outcome.FAILED)}


@frozen
class Ending:
    outcome: Outcome = Outcome.COMPLETE
    error: str = ""

    @property
    def answered(self) -> bool:
        """Say whether the model said all that it was going to."""
        return self.outcome in (Outcome.COMPLETE, Outcome.OUTPUT_LIMIT, Outcome.COMPACTED)

    @property
    def in_words(self) -> str:
        """Return the error in the user's language. A provider's error is stored in English."""
        advice, _, detail = self.error.partition("\n")
        return f"{tr(advice) if '{' not in advice else advice} {detail}".strip()

    @property
    def marker(self) -> str:
        failed = self.outcome is Outcome.FAILED
        return _ERROR_START + self.error + _ERROR_END if failed else self.outcome.value


_COMPLETE = Ending()


def reply_parts(reasoning: str, text: str, ending: Ending) -> list[Part]:
    thoughts: list[Part] = [ReasoningPart(text=reasoning)] if reasoning else []
    return thoughts + [TextPart(text=piece) for piece in (text, ending.marker) if piece]


def split_ending(message: Message) -> tuple[list[Part], Ending]:
    """Return the message's parts without their marker, and what the marker says."""
    parts = message.parts
    if message.role != "assistant" or not parts or not isinstance(parts[-1], TextPart):
        return parts, _COMPLETE
    detail = (message.model_extra or {}).get("desktop")
    if isinstance(detail, dict) and detail.get("is_whole"):  # Not validated: every row comes here.
        return parts, _COMPLETE
    last = parts[-1].text.strip()
    if not last.endswith(_ERROR_END):  # Every marker does.
        return parts, _COMPLETE
    if outcome := _FIXED_MARKERS.get(last):
        return parts[:-1], Ending(outcome)
    if last.startswith(_ERROR_START):
        return parts[:-1], Ending(Outcome.FAILED, last[len(_ERROR_START) : -len(_ERROR_END)])
    if last.endswith(Outcome.INTERRUPTED.value):
        before = TextPart(text=last.removesuffix(Outcome.INTERRUPTED.value).rstrip())
        return [*parts[:-1], before], Ending(Outcome.INTERRUPTED)
    return parts, _COMPLETE


def awaits_reply(last: Message) -> bool:
    """Say whether a conversation that ends with `last` can be retried."""
    if last.role == "user" or any(
        isinstance(part, ToolCallPart | ApprovalPart) for part in last.parts
    ):
        return True
    return not split_ending(last)[1].answered


def text_of(message: Message) -> str:
    """Return what the message says, without the marker."""
    return "\n\n".join(it.text for it in split_ending(message)[0] if isinstance(it, TextPart))
