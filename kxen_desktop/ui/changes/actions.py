"""This module runs rewind, revert, Undo and worktree actions.

Each runs on a worker, and then says what it did.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from kxen_desktop.engine.workspace.files import Difference
from kxen_desktop.engine.workspace.patches import Hunk
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.checkpoints.rewind import RewindJournal
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.ui.changes.rewind_dialog import RewindDialog
from kxen_desktop.ui.changes.undo_dialog import UndoDialog
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.dialogs import confirm, message_box
from kxen_desktop.ui.widgets.toast import Toast


class FileActions(QObject):
    session_made = Signal(str)
    files_changed = Signal()

    def __init__(self, context: AppContext, toast: Toast, window: QWidget) -> None:
        super().__init__(window)
        self._context = context
        self._files = context.engine.files
        self._toast = toast
        self._window = window

    def rewind(self, session_id: str, message_id: str) -> None:
        def start(last_kept: str | None, files: Difference, paths: list[str]) -> None:
            self._run(
                session_id,
                partial(self._files.rewind, session_id, last_kept, files, paths),
                self.tr("Rewound."),
            )

        RewindDialog(self._context, session_id, message_id, start, self._window).open()

    def revert(self, session_id: str, files: Difference, path: str) -> None:
        said = self.tr("{file} is reverted.").format(file=well_formed(path))
        self._run(session_id, partial(self._files.rewind, session_id, None, files, [path]), said)

    def revert_hunk(self, session_id: str, files: Difference, path: str, hunk: Hunk) -> None:
        work = partial(self._context.engine.review.revert_hunk, session_id, files, path, hunk)
        self._run(session_id, work, self.tr("The hunk is reverted."))

    def commit(self, session_id: str) -> None:
        from kxen_desktop.ui.changes.commit_dialog import CommitDialog  # Late, for a quick start.

        def done(name: str) -> None:
            self._toast.say(self.tr("Committed as {name}.").format(name=name))

        CommitDialog(self._context, session_id, done, self._window).open()

    def undo(self, session_id: str, turn: int) -> None:
        self._run(
            session_id,
            partial(self._files.undo_rewind, session_id, turn),
            self.tr("That is undone."),
        )

    def choose_undo(self, session_id: str) -> None:
        UndoDialog(self._context, session_id, partial(self.undo, session_id), self._window).open()

    def start_in_worktree(self, session_id: str, message_id: str | None = None) -> None:
        def done(meta: SessionMeta) -> None:
            self.session_made.emit(meta.id)
            self._toast.say(self.tr("This worktree starts from the last commit."))

        self._toast.say(self.tr("Making a worktree…"))
        work = partial(self._files.start_in_worktree, session_id, message_id)
        self._context.tasks.after_saves(work, owner=self, done=done, failed=self._fail)

    def bring_back(self, session_id: str) -> None:
        def done(count: int) -> None:
            self.files_changed.emit()
            self._toast.say(self.tr("Files brought back: {count}.").format(count=count))

        def failed(error: Exception) -> None:
            if isinstance(error, Invalid):
                message_box(self._window, self.tr("Not brought back"), str(error)).open()
            else:
                self._fail(error)

        effect = self.tr(
            "They are made in the workspace's files: all of them or none. Nothing is committed."
        )
        start = partial(
            self._context.tasks.run,
            partial(self._files.bring_back, session_id),
            owner=self,
            done=done,
            failed=failed,
        )
        confirm(
            self._window, self.tr("Bring these changes back?"), effect, self.tr("Bring Back"), start
        )

    def remove_worktree(self, session_id: str) -> None:
        remove = partial(self._files.remove_worktree, session_id)

        def done(patch: Path | None) -> None:
            self.files_changed.emit()
            text = self.tr(
                "Its uncommitted work is saved as a patch, for git apply:\n{path}"
            ).format(path=patch)
            message_box(
                self._window, self.tr("The worktree is in the trash"), text if patch else ""
            ).open()

        effect = self.tr(
            "Uncommitted work is saved as a patch first. Its git branch and its sessions stay."
        )
        start = partial(self._context.tasks.run, remove, owner=self, done=done)
        confirm(
            self._window,
            self.tr("Move this worktree to the trash?"),
            effect,
            self.tr("Remove"),
            start,
        )

    def _run(self, session_id: str, work: Callable[[], RewindJournal], said: str) -> None:
        def done(journal: RewindJournal) -> None:
            self.files_changed.emit()
            self._toast.say(said, (self.tr("Undo"), partial(self.undo, session_id, journal.turn)))
            if journal.left_alone:
                cause = self.tr(
                    "No undo point holds them as they are now, so they were not touched:"
                )
                names = well_formed("\n".join([cause, *journal.left_alone[:20]]))
                message_box(self._window, self.tr("Some files were left alone"), names).open()

        self._context.tasks.after_saves(work, owner=self, done=done, failed=self._fail)

    def _fail(self, error: Exception) -> None:
        self._toast.hide()
        self.files_changed.emit()
        self._context.tasks.report(error)
