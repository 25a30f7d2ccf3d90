"""This module builds the Changes panel."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.workspace.files import Difference, Span
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.layout import worktree_around
from kxen_desktop.store.sessions.events import MessageAppended
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.ui.changes.actions import FileActions
from kxen_desktop.ui.changes.browser import DiffBrowser
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.theme.tokens import small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.fields import Segments
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row

_SPANS = (Span.TURN, Span.SESSION, Span.WORKTREE)

Found = tuple[tuple[str, Span], Difference]


class ChangesPanel(QWidget):
    def __init__(self, context: AppContext, actions: FileActions) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Changes"))
        self._files = context.engine.files
        self._actions = actions
        self._session_id = ""
        self.span = Segments(
            self.tr("Changes since"),
            self.tr("This turn"),
            self.tr("This session"),
            self.tr("Worktree"),
        )
        self.browser = DiffBrowser(context.tasks)
        self.note = Label("", "muted", small_font(), wrap=True)
        self.note.setContentsMargins(8, 0, 8, 0)
        self.revert_button = Button(self.tr("Revert File"), "undo-2")
        self.bring_back_button = Button(self.tr("Bring Back…"), kind="primary")
        self.remove_button = Button(self.tr("Remove…"))
        buttons = row(
            Stretch, self.remove_button, self.bring_back_button, self.revert_button, gap=8
        )
        column(
            row(self.span, Stretch),
            (self.browser, 100),
            self.note,
            Stretch,
            buttons,
            on=self,
            gap=6,
        )
        self._read = CoalescedRead(context.tasks, self, self._prepare_read, self._show)
        self.span.currentChanged.connect(self._start_over)
        self.revert_button.clicked.connect(self._revert)
        self.bring_back_button.clicked.connect(lambda: actions.bring_back(self._session_id))
        self.remove_button.clicked.connect(lambda: actions.remove_worktree(self._session_id))
        actions.files_changed.connect(self.refresh)
        context.changed.connect(self._follow)

    def show_session(self, meta: SessionMeta | None) -> None:
        if (session_id := meta.id if meta else "") != self._session_id:
            self._session_id = session_id
            is_worktree = bool(meta and worktree_around(Path(display_path(meta.directory))))
            self.span.setTabVisible(2, is_worktree)
            self.span.setCurrentIndex(2 if is_worktree else min(self.span.currentIndex(), 1))
            self._start_over()

    def refresh(self) -> None:
        if self.isVisible() and self._session_id:
            self._read.request()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:  # The user may be back from an editor.
            self.refresh()
        return super().event(event)

    def _wanted(self) -> tuple[str, Span]:
        return self._session_id, _SPANS[self.span.currentIndex()]

    def _start_over(self) -> None:
        self._show((self._wanted(), Difference(note=self.tr("Comparing…"))))
        self.refresh()

    def _follow(self, change: Change) -> None:
        if (
            isinstance(change, MessageAppended)
            and change.message.session_id == self._session_id
            and change.message.role != "user"
        ):
            self.refresh()

    def _prepare_read(self) -> Callable[[], Found]:
        wanted = self._wanted()

        def read() -> Found:
            try:
                return wanted, self._files.changes(*wanted)
            except KxenError as error:
                return wanted, Difference(note=str(error))

        return read

    def _show(self, found: Found) -> None:
        wanted, difference = found
        if wanted != self._wanted():
            return
        changed, is_worktree = bool(difference.changes), wanted[1] is Span.WORKTREE
        self.browser.show_difference(difference)
        self.browser.setVisible(changed)
        if changed:
            lead = (
                ""
                if is_worktree
                else self.tr("Your own edits, and other sessions', are among these.")
            )
        else:
            lead = (
                self.tr("No file has changed.") if difference.present or not difference.note else ""
            )
        self.note.setText(f"{lead} {difference.note}".strip())
        self.revert_button.setVisible(changed and not is_worktree)
        self.bring_back_button.setVisible(changed and is_worktree)
        self.remove_button.setVisible(is_worktree and bool(difference.present))

    def _revert(self) -> None:
        if path := self.browser.path:
            self._actions.revert(self._session_id, self.browser.difference, path)
