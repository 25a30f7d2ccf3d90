"""This module holds the one feed on which the stores and the engine announce changes.

It needs no Qt.
"""

import threading
from collections.abc import Callable


class Change:
    """Change is the base of the typed announcements.

    Each is declared beside the code that makes it.
    """


class Feed:
    """A Feed runs its listeners on the writer's thread, so they must be quick.

    They run in the order of the writes.
    """

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._listeners: tuple[Callable[[Change], None], ...] = ()

    def subscribe(self, listener: Callable[[Change], None]) -> Callable[[], None]:
        """Returns the function that unsubscribes."""

        def unsubscribe() -> None:
            with self._guard:
                self._listeners = tuple(other for other in self._listeners if other is not listener)

        with self._guard:
            self._listeners += (listener,)
        return unsubscribe

    def publish(self, change: Change) -> None:
        for listener in self._listeners:
            listener(change)
