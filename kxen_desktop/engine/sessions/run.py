"""A run is a session's work from the moment that its prompt is saved."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kxen_desktop.disk.filesystem import HeldLock
from kxen_desktop.frozen import frozen
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.records import Message


@frozen
class SessionRun:
    """A run holds its session's run lock. Call `execute` exactly once."""

    work: Callable[[], Message]
    lock: HeldLock

    def execute(self) -> Message:
        """Return the closing message, saved."""
        try:
            return self.work()
        finally:
            self.lock.release()


@contextmanager
def starting_run(root: DataRoot, session_id: str) -> Iterator[HeldLock]:
    """Take the run lock, and keep it for the run unless the block raises."""
    lock = root.sessions.hold_for_run(session_id)
    try:
        root.sessions.check_writable(session_id)
        root.rewinds.check_finished(session_id)
        # A reply whose saving failed earlier goes in before the log moves on.
        root.replies.recover_session(session_id)
        yield lock
    except BaseException:
        lock.release()
        raise
