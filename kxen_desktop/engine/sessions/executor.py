"""An executor is where the session driver's blocking work runs. Each client brings its own."""

from collections.abc import Callable
from typing import Protocol, TypeVar

T = TypeVar("T")


class WorkLane(Protocol):
    """A lane does `work` on another thread, and calls `done` or `failed` on the client's."""

    def __call__(
        self,
        work: Callable[[], T],
        *,
        done: Callable[[T], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None: ...


class Executor(Protocol):
    """An executor reports any error that has no `failed` to go to."""

    @property
    def save(self) -> WorkLane:
        """This lane does one thing at a time, so writes keep their order."""

    @property
    def read(self) -> WorkLane:
        """This lane is for short reads."""

    @property
    def run(self) -> WorkLane:
        """This lane is for long work, which never waits for a thread."""

    def call_soon(self, call: Callable[[], object]) -> None:
        """Have the client's thread make the call. Any thread may ask."""

    def call_later(self, seconds: float, call: Callable[[], object]) -> None:
        """Have the client's thread make the call after a delay. The wait does not count as work."""

    def report(self, error: Exception) -> None:
        """Take an error from a `failed` that has tidied up and has no place to show it."""
