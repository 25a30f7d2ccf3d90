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
def starting_run(root: DataRoot, session_id: str) -> Iterator[HeldLock]:
    """Take the run lock, and keep it for the run unless the block raises."""
    lock = root.sessions.hold_for_run(session_id)
    try:
        root.sessions.check_writable(session_id)
        root.rewinds.check_finished(session_id)
        check_workspace(root, session_id)
        # A reply whose saving failed earlier goes in before the log moves on.
        root.replies.recover_session(session_id)
        yield lock
    except BaseException:
        lock.release()
        raise


def check_workspace(root: DataRoot, session_id: str, *, even_if_imported: bool = False) -> None:
    """Refuse work in a folder that is gone, where a model would be paid and could do nothing.

    An imported conversation may be continued without its folder, which need never have been here.
    """
    session = root.sessions.meta(session_id)
    folder = Path(display_path(session.directory))
    with suppress(OSError):  # One that only cannot be looked at may be there.
        if root.fs.stamp(folder):
            return
        if (worktree := worktree_around(folder)) and root.fs.stamp(main_workspace(folder)):
            raise WorkspaceGone(
                tr(
                    "The worktree {name} has been removed. To go on, right-click a message and "
                    "choose “Branch in a worktree”, or start a new session.",
                    name=worktree.name,
                )
            )
        family = {session.id, session.branch_root_id or session.id}
        if not even_if_imported and any(map(root.imports.source_of, family)):
            return
        raise WorkspaceGone(
            tr(
                "The folder {folder} no longer exists. Put it back, or if it has moved, "
                "choose More → Recovery → Moved Workspaces.",
                folder=main_workspace(folder),
            )
        )
