"""This module describes what is known of a server, in types that need no SDK."""

from enum import Enum, auto
from typing import Any, Protocol

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.feed import Change


class ServerState(Enum):
    OFF = auto()
    STARTING = auto()
    READY = auto()
    NEEDS_SIGN_IN = auto()
    FAILED = auto()


@frozen
class ServerTool:
    name: str
    description: str
    schema: dict[str, Any]


@frozen
class ServerResource:
    uri: str
    name: str
    about: str
    is_template: bool = False


@frozen
class ServerPrompt:
    name: str
    about: str
    arguments: dict[str, bool]  # Each name, and whether it is required.


@frozen
class ServerLibrary:
    resources: tuple[ServerResource, ...] = ()
    prompts: tuple[ServerPrompt, ...] = ()


@frozen
class Status:
    state: ServerState = ServerState.OFF
    tools: tuple[ServerTool, ...] = ()
    cause: str = ""
    instructions: str = ""
    library: ServerLibrary = ServerLibrary()


@frozen
class ServersChanged(Change):
    """This event means that the status of a server may have changed."""


class NoAnswer(Exception):
    """This error means that the call has left, and what came of it is UNKNOWN."""


class Listener(Protocol):
    def listed(
        self, tools: list[ServerTool], instructions: str, library: ServerLibrary
    ) -> None: ...
    def printed(self, data: bytes) -> None: ...
    def ended(self, cause: str, needs_sign_in: bool) -> None: ...
