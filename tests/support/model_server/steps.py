"""A script is a list of steps: a string is a piece of text, and these classes do the rest.

A function is given the request, and returns a step.
"""

import json
import threading
from dataclasses import dataclass, field


@dataclass
class Think:
    text: str


@dataclass
class Finish:
    """Report the usage and say that the reply has ended."""

    input: int = 10
    output: int = 5
    at_limit: bool = False
    cached: int = 0
    cache_write: int = 0
    reason: str | None = None  # Sent as it is, in place of the one that fits the reply.


@dataclass
class Raw:
    """One event as given, or bytes as they are."""

    payload: dict | bytes


@dataclass
class Endless:
    """Send these bytes, or this event, until the client hangs up."""

    payload: dict | bytes
    pause: float = 0


@dataclass
class Refuse:
    status: int
    message: str = "refused"
    headers: dict = field(default_factory=dict)


@dataclass
class Page:
    body: bytes = b""
    headers: dict = field(default_factory=lambda: {"Content-Type": "text/html"})
    status: int = 200


@dataclass
class Hold:
    """Wait here until `release` is called."""

    seconds: float = 60
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def release(self):
        self.released.set()

    def wait(self):
        self.reached.set()
        self.released.wait(self.seconds)


class Call:
    """Ask for a tool."""

    def __init__(self, name, /, **arguments):
        self.name, self.arguments = name, json.dumps(arguments)


class Drop:
    """Cut the connection."""
