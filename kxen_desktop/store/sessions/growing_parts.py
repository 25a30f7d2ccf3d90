"""This module collects a reply's parts from pieces of text and from calls, in their order."""

from collections.abc import Iterable
from dataclasses import dataclass

from kxen_desktop.store.sessions.records import Part, ReasoningPart, TextPart, ToolCallPart


@dataclass
class _Words:
    kind: type[TextPart | ReasoningPart]
    pieces: list[str]


class GrowingParts:
    def __init__(self, start: Iterable[Part] = ()) -> None:
        self._parts: list[Part | _Words] = list(start)

    def __len__(self) -> int:
        return len(self._parts)

    def say(self, *, text: str = "", reasoning: str = "") -> None:
        for kind, piece in ((ReasoningPart, reasoning), (TextPart, text)):
            last = self._parts[-1] if self._parts else None
            if isinstance(last, _Words) and last.kind is kind:
                last.pieces.append(piece)
            elif piece:
                self._parts.append(_Words(kind, [piece]))

    def put(self, position: int, call: ToolCallPart) -> None:
        """Replace the call at that position, or add it if the position is the end."""
        self._parts[position : position + 1] = [call]

    def all(self) -> list[Part]:
        return [
            it.kind(text="".join(it.pieces)) if isinstance(it, _Words) else it for it in self._parts
        ]
