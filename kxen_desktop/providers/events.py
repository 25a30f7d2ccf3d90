"""What a model's stream says, whatever its wire format."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class TextDelta:
    text: str


@dataclass(frozen=True, slots=True)
class ReasoningDelta:
    text: str


@dataclass(frozen=True, slots=True)
class CallDelta:
    """A piece of a tool call. Servers leave out any of these."""

    index: int | None = None
    id: str = ""
    name: str = ""
    arguments: str = ""


@dataclass(frozen=True, slots=True)
class Replay:
    """What the provider wants back, unchanged, with this reply's tool results. It is JSON."""

    data: str


@dataclass(frozen=True, slots=True)
class UsageReport:
    """The request's totals so far. Input includes cached tokens, and output reasoning."""

    input_tokens: int
    output_tokens: int
    final: bool
    cache_read: int = 0
    cache_write: int = 0


@dataclass(frozen=True, slots=True)
class Finished:
    """The server said why it stopped. A stream that ends without this may be incomplete."""

    at_output_limit: bool = False


@dataclass(frozen=True, slots=True)
class Embedded:
    vectors: list[list[float]]  # One for each text, in their order.


Event = Embedded | TextDelta | ReasoningDelta | CallDelta | Replay | UsageReport | Finished
