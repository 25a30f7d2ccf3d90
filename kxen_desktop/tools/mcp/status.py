"""What is known of a server, in types that need no SDK."""

from enum import Enum, auto
from typing import Any, Protocol

from kxen_desktop.store.feed import Change
from kxen_desktop.values import value_class


class State(Enum):
    OFF = auto()
    STARTING = auto()
    READY = auto()
    NEEDS_SIGN_IN = auto()
    FAILED = auto()


@value_class
class ServerTool:
    name: str
    description: str
    schema: dict[str, Any]


@value_class
class Status:
    state: State = State.OFF
    tools: tuple[ServerTool, ...] = ()
    cause: str = ""
    instructions: str = ""


@value_class
class ServersChanged(Change):
    """The status of one may differ."""


class NoAnswer(Exception):
    """The call has left, and what came of it is UNKNOWN."""


class Listener(Protocol):
    def listed(self, tools: list[ServerTool], instructions: str) -> None: ...
    def printed(self, data: bytes) -> None: ...
    def ended(self, cause: str, needs_sign_in: bool) -> None: ...
