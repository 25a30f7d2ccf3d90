"""This module starts work that nothing waits for.

The window runs such work on its pool, and without one it gets a thread.
"""

import threading
from collections.abc import Callable
from contextlib import suppress

from kxen_desktop.cancel import Cancelled, CancelToken


class BackgroundWork:
    def __init__(self) -> None:
        self._cancel = CancelToken()
        self.runner: Callable[[Callable[[], None]], object] = self._on_a_thread
        self._threads: list[threading.Thread] = []

    def start(self, work: Callable[[CancelToken], object]) -> None:
        cancel = self._cancel

        def run() -> None:
            with suppress(Cancelled):
                work(cancel)

        self.runner(run)

    def interrupt(self) -> None:
        """Stop what has been started. Returns at once."""
        self._cancel, earlier = CancelToken(), self._cancel
        earlier.cancel()

    def finish(self, seconds: float = 0) -> None:
        """Give what is on a thread so long, and then stop it."""
        timer = threading.Timer(seconds, self.interrupt)
        timer.start()
        while self._threads:
            self._threads.pop().join()
        timer.cancel()

    def _on_a_thread(self, run: Callable[[], None]) -> None:
        self._threads.append(thread := threading.Thread(target=run))
        thread.start()
