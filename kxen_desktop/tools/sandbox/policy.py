"""A policy says what one confined command may touch, whichever mechanism enforces it."""

import os
import subprocess
from dataclasses import field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from kxen_desktop.frozen import frozen


@frozen
class SandboxPolicy:
    """A SandboxPolicy lets a command read all that it does not name.

    Where two paths nest, the deeper one decides. Links are resolved.
    """

    workspace: Path
    temp: Path
    writable: list[Path] = field(default_factory=list)  # Beside those two.
    read_only: list[Path] = field(default_factory=list)
    hidden: list[Path] = field(default_factory=list)
    needed: list[Path] = field(default_factory=list)  # To be read, should the mechanism hide it.
    network: bool = False
    empty_file: Path = Path(os.devnull)  # It stands in for a hidden file, if one can.

    @property
    def all_writable(self) -> list[Path]:
        return [self.workspace, self.temp, *self.writable]

    def is_writable(self, path: Path) -> bool:
        return any(path.parts[: len(it.parts)] == it.parts for it in self.all_writable)


class Mechanism(Protocol):
    name: str
    locks_within_writable: bool  # Whether it can protect a file inside a writable folder.
    has_own_loopback: bool

    def start(
        self, policy: SandboxPolicy, command: list[str], environment: dict[str, str], **options: Any
    ) -> "subprocess.Popen[bytes]":
        """Return the process, as `children.start` does."""


@runtime_checkable
class WritesOnlyMechanism(Mechanism, Protocol):
    """This kind of mechanism hides nothing and cuts no network, so its commands always ask."""

    def obstacle(self, policy: SandboxPolicy) -> str:
        """Return why it cannot confine even the writes of this policy, or nothing."""
