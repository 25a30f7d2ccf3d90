"""A standby is a sandbox that is built while the model thinks, and waits for the next command.

Building one takes longer than all the rest of a round. It is used only if a new one would be the
same in every way: its arguments, its environment, and the very files that it has mounted.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

from kxen_desktop.disk.children import children

_FRESH_SECONDS = 300
_MOST_BYTES = 4096  # The shell reads a byte at a time.
_WAITER = 'LC_ALL=C IFS= read -r -d "" next_command && exec "$0" -c "$next_command" </dev/null'


class SandboxRecipe(NamedTuple):
    arguments: list[str]  # These end with the path of bash.
    environment: dict[str, str]


class Standby:
    def __init__(self, recipe: SandboxRecipe, command_id: str, mark: dict[str, str]) -> None:
        self.command_id = command_id
        self._recipe, self._built_at = recipe, time.monotonic()
        self._held: dict[str, int | None] = {}
        try:
            for path in {it for it in recipe.arguments if it.startswith("/")}:
                self._held[path] = _hold(path)
            self._process = children.start(
                [*recipe.arguments, "-c", _WAITER, recipe.arguments[-1]],
                recipe.environment | mark,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
                cwd="/",
            )
        except OSError:
            self._let_go()
            raise

    def run(self, recipe: SandboxRecipe, text: str) -> "subprocess.Popen[bytes] | None":
        """Return the command's process, or None if the standby does not fit. It is used up."""
        data, pipe = os.fsencode(text) + b"\0", self._process.stdin
        is_fresh = time.monotonic() - self._built_at < _FRESH_SECONDS
        fits = is_fresh and recipe == self._recipe and len(data) <= _MOST_BYTES
        if pipe and fits and all(_is_same(*it) for it in self._held.items()):
            with suppress(BrokenPipeError), pipe:  # So small a write is whole, or it is nothing.
                pipe.write(data)
                self._let_go()
                return self._process
        self.discard()
        return None

    def discard(self) -> None:
        self._let_go()
        with self._process, suppress(ProcessLookupError):
            if sys.platform == "linux":
                os.killpg(self._process.pid, signal.SIGKILL)
        children.release(self._process)

    def _let_go(self) -> None:
        while self._held:
            if (descriptor := self._held.popitem()[1]) is not None:
                os.close(descriptor)


def _hold(path: str) -> int | None:
    """While a file is held, no other can be given its number."""
    with suppress(FileNotFoundError):
        return os.open(path, getattr(os, "O_PATH", os.O_RDONLY))
    return None


def _is_same(path: str, descriptor: int | None) -> bool:
    """A file that is replaced takes its mount along, and the new one would lie open."""
    try:
        now = os.stat(path)  # noqa: PTH116 (a Path for each is much slower)
    except OSError:
        return descriptor is None
    return descriptor is not None and os.path.samestat(now, os.fstat(descriptor))
