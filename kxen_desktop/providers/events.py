"""What a model's stream says, whatever its wire format."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class TextDelta:
    text: str


@dataclass(frozen=True)
class ReasoningDelta:
    text: str


@dataclass(frozen=True)
class CallDelta:
    """A piece of a tool call. Servers leave out any of these."""

    index: int | None = None
    id: str = ""
    name: str = ""
    arguments: str = ""
    signature: Any = None


@dataclass(frozen=True)
class Native:
    """The reply in its protocol's own shape, for a reply that holds more than text and calls.

    Only the protocol that made it can read it. It leaves out what the calls' pieces said.
    """

    content: Any


@dataclass(frozen=True)
class UsageReport:
    """The request's totals so far. Input includes cached tokens, and output reasoning."""

    input_tokens: int
    output_tokens: int
    final: bool
    cache_read: int = 0
    cache_write: int = 0


@dataclass(frozen=True)
class Finished:
    """The server said why it stopped. A stream that ends without this may be incomplete."""

    at_output_limit: bool = False


@dataclass(frozen=True)
class Embedded:
    vectors: list[list[float]]  # One for each text, in their order.


Event = Embedded | TextDelta | ReasoningDelta | CallDelta | Native | UsageReport | Finished
