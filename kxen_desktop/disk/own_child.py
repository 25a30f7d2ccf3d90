"""This module runs a part of the app in a child process, where it can hang or crash harmlessly."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.children import children
from kxen_desktop.frozen import frozen

# A child needs these to start and to find the system's fonts, and gets nothing else.
_PASSED = ("PATH", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH", "HOME", "SYSTEMROOT", "WINDIR")


@frozen
class OwnChild:
    """An installed program starts itself with `flag`. Otherwise Python runs `module`."""

    module: str
    flag: str

    def start(self, environment: dict[str, str]) -> "subprocess.Popen[bytes]":
        arguments = [self.flag] if getattr(sys, "frozen", False) else ["-P", "-m", self.module]
        return children.start(
            [sys.executable, *arguments],
            environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    @contextmanager
    def running(self, cancel: CancelToken) -> "Iterator[subprocess.Popen[bytes]]":
        """The child is killed when the block ends, or on cancelling."""
        child = self.start({name: os.environ[name] for name in _PASSED if name in os.environ})
        try:
            with cancel.interrupting(child.kill):
                cancel.check()
                yield child
        finally:
            with suppress(OSError), child:  # Leaving closes its pipes and waits for it.
                child.kill()
            children.release(child)

    def ask(self, question: bytes, seconds: float, cancel: CancelToken) -> bytes | None:
        """Return the child's whole output, or None if it failed. This raises `TimeoutError`."""
        try:
            with self.running(cancel) as child:
                output = child.communicate(question, seconds)[0]
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        cancel.check()
        return None if child.returncode else output
