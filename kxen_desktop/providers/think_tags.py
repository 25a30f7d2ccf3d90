"""Local servers often leave a model's reasoning at the start of its answer, between tags."""

from collections.abc import Iterator

from kxen_desktop.providers.events import ReasoningDelta, TextDelta

_TAGS = {"<think>": "</think>", "<thought>": "</thought>", "[THINK]": "[/THINK]"}


def begins_with_reasoning(text: str) -> bool:
    return text.lstrip().startswith(tuple(_TAGS))


class ThinkTagSplitter:
    """This splitter takes the reasoning off the start of an answer.

    A tag may be split over pieces. One that comes later in the answer is the answer's own.
    """

    def __init__(self) -> None:
        self._held = ""
        self._closing = ""  # Set while the reasoning lasts.
        self._has_reasoned = self._is_answering = False

    def feed(self, piece: str) -> Iterator[TextDelta | ReasoningDelta]:
        text, self._held = self._held + piece, ""
        if not (self._is_answering or self._has_reasoned):
            start = text.lstrip()
            if opening := next((it for it in _TAGS if start.startswith(it)), None):
                self._has_reasoned, self._closing = True, _TAGS[opening]
                text = start.removeprefix(opening)
            elif len(text) < 1000 and any(it.startswith(start) for it in _TAGS):
                self._held = text
                return
        if self._closing:
            reasoning, is_closed, text = text.partition(self._closing)
            if is_closed:
                self._closing = ""
            else:
                reasoning, self._held = _before_start_of(self._closing, reasoning)
            if reasoning:
                yield ReasoningDelta(reasoning)
        if self._has_reasoned and not self._is_answering:
            text = text.lstrip("\r\n")
        if text:
            self._is_answering = True
            yield TextDelta(text)

    def flush(self) -> Iterator[TextDelta | ReasoningDelta]:
        text, self._held = self._held, ""
        if text:
            yield (ReasoningDelta if self._closing else TextDelta)(text)


def _before_start_of(tag: str, text: str) -> tuple[str, str]:
    """Split `text` before an end that may be the start of `tag`."""
    size = next((it for it in range(len(tag) - 1, 0, -1) if text.endswith(tag[:it])), 0)
    return text[: len(text) - size], text[len(text) - size :]
