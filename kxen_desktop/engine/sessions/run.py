"""A run is a session's work from the moment that its prompt is saved."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kxen_desktop.disk.filesystem import HeldLock
from kxen_desktop.disk.paths import display_path
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.layout import main_workspace, worktree_around
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.records import Message


class WorkspaceGone(Invalid):
    pass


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
def starting_run(
    root: DataRoot, session_id: str, *, needs_tools: bool = False
) -> Iterator[HeldLock]:
    """Take the run lock, and keep it for the run unless the block raises."""
    lock = root.sessions.hold_for_run(session_id)
    try:
        root.sessions.check_writable(session_id)
        root.rewinds.check_finished(session_id)
        check_workspace(root, session_id, needs_tools=needs_tools)
        # A reply whose saving failed earlier goes in before the log moves on.
        root.replies.recover_session(session_id)
        yield lock
    except BaseException:
        lock.release()
        raise


def check_workspace(root: DataRoot, session_id: str, *, needs_tools: bool = False) -> None:
    """Refuse work in a worktree that was removed, and work with tools in any folder that is gone.

    A conversation may go on without its folder, which need never have been on this computer.
    """
    folder = Path(display_path(root.sessions.meta(session_id).directory))
    if not _is_gone(root, folder):
        return
    if (worktree := worktree_around(folder)) and not _is_gone(root, main_workspace(folder)):
        raise WorkspaceGone(
            tr(
                "The worktree {name} has been removed. To go on, right-click a message and "
                "choose “Branch in a worktree”, or start a new session.",
                name=worktree.name,
            )
        )
    if needs_tools:
        raise WorkspaceGone(
            tr(
                "The folder {folder} no longer exists. Put it back, or if it has moved, "
                "choose More → Recovery → Moved Workspaces.",
                folder=main_workspace(folder),
            )
        )


def _is_gone(root: DataRoot, folder: Path) -> bool:
    with suppress(OSError):  # One that only cannot be looked at may be there.
        return root.fs.stamp(folder) is None
    return False
