"""These events are what a model's stream says, whatever its wire format."""

from typing import Any

from kxen_desktop.frozen import frozen


@frozen
class TextDelta:
    text: str


@frozen
class ReasoningDelta:
    text: str


@frozen
class CallDelta:
    """A CallDelta is a piece of a tool call. Servers may leave out any of its fields."""

    index: int | None = None
    id: str = ""
    name: str = ""
    arguments: str = ""
    signature: Any = None


@frozen
class Native:
    """This event holds a reply in its protocol's own shape.

    It comes for a reply that holds more than text and calls.

    Only the protocol that made it can read it. It leaves out what the calls' pieces said.
    """

    content: Any


@frozen
class UsageReport:
    """A UsageReport holds the request's totals so far.

    Input includes cached tokens, and output includes reasoning.
    """

    input_tokens: int
    output_tokens: int
    final: bool
    cache_read: int = 0
    cache_write: int = 0


@frozen
class Finished:
    """This event says why the server stopped. A stream that ends without it may be incomplete."""

    at_output_limit: bool = False


@frozen
class Embedded:
    vectors: list[list[float]]  # One for each text, in their order.


Event = Embedded | TextDelta | ReasoningDelta | CallDelta | Native | UsageReport | Finished
