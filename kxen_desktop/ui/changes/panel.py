"""The Changes panel is where a session's work is reviewed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.workspace.files import Difference, Span
from kxen_desktop.engine.workspace.patches import Hunk
from kxen_desktop.engine.workspace.review import as_message
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.layout import worktree_around
from kxen_desktop.store.checkpoints.authors import TurnChangesNoted
from kxen_desktop.store.checkpoints.reviews import LineComment, ReviewNotes, Reviews
from kxen_desktop.store.knowledge.editing import KnowledgeChanged
from kxen_desktop.store.sessions.events import MessageAppended
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.ui.changes.actions import FileActions
from kxen_desktop.ui.changes.browser import DiffBrowser
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.diff.review_view import ReviewView
from kxen_desktop.ui.file_links import open_file
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.theme.tokens import small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.fields import Segments
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row

_SPANS = (Span.TURN, Span.SESSION, Span.WORKTREE)

Found = tuple[tuple[str, Span], Difference]


class ChangesPanel(QWidget):
    comments_sent = Signal()

    def __init__(self, context: AppContext, actions: FileActions) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Changes"))
        self._context, self._files, self._review = (
            context,
            context.engine.files,
            context.engine.review,
        )
        self._actions = actions
        self._session_id = ""
        self.span = Segments(
            self.tr("Changes since"),
            self.tr("This turn"),
            self.tr("This session"),
            self.tr("Worktree"),
        )
        self._notes = ReviewNotes()
        self.diff = ReviewView(context, self.tr("Diff"))
        self.open_button = Button(self.tr("Open the file"), "file-code", "quiet", icon_only=True)
        self.revert_button = Button(self.tr("Revert the file"), "undo-2", "quiet", icon_only=True)
        self.browser = DiffBrowser(context, self.diff, self.open_button, self.revert_button)
        self.note = Label("", "muted", small_font(), wrap=True)
        self.note.setContentsMargins(8, 0, 8, 0)
        self.send_button = Button("", "send-horizontal", "primary")
        self.commit_button = Button(self.tr("Commit…"), "git-commit-horizontal")
        self.bring_back_button = Button(self.tr("Bring Back…"), kind="primary")
        self.remove_button = Button(self.tr("Remove…"))
        buttons = row(
            Stretch,
            self.remove_button,
            self.bring_back_button,
            self.commit_button,
            self.send_button,
            gap=8,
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
        self._read_notes = CoalescedRead(context.tasks, self, self._prepare_notes, self._show_notes)
        self.diff.keep_toggled.connect(self._keep)
        self.diff.revert_requested.connect(self._revert_hunk)
        self.diff.commented.connect(self._comment)
        self.diff.line_opened.connect(self._open_file)
        self.open_button.clicked.connect(lambda: self._open_file(self._first_changed_line()))
        self.send_button.clicked.connect(self._send_comments)
        self.commit_button.clicked.connect(lambda: actions.commit(self._session_id))
        self.span.currentChanged.connect(self._start_over)
        self.revert_button.clicked.connect(self._revert)
        self.bring_back_button.clicked.connect(lambda: actions.bring_back(self._session_id))
        self.remove_button.clicked.connect(lambda: actions.remove_worktree(self._session_id))
        actions.files_changed.connect(self.refresh)
        context.changed.connect(self._follow)

    def show_session(self, meta: SessionMeta | None) -> None:
        if (session_id := meta.id if meta else "") != self._session_id:
            self.diff.save_draft()
            self._session_id = session_id
            self._show_notes((session_id, ReviewNotes()))
            is_worktree = bool(meta and worktree_around(Path(display_path(meta.directory))))
            self.span.setTabVisible(2, is_worktree)
            self.span.setCurrentIndex(2 if is_worktree else min(self.span.currentIndex(), 1))
            self._start_over()

    def refresh(self) -> None:
        if self.isVisible() and self._session_id:
            self._read.request()
            self._read_notes.request()

    def show_turn(self, is_latest: bool, path: str) -> None:
        """An earlier turn's changes are among those of the session."""
        self.span.setCurrentIndex(_SPANS.index(Span.TURN if is_latest else Span.SESSION))
        self.browser.pick(path)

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
        ) or isinstance(change, TurnChangesNoted | KnowledgeChanged):  # Others share the folder.
            self.refresh()
        elif isinstance(change, DocumentChanged) and change.path.name == Reviews.file_name:
            self._read_notes.request()

    def _prepare_notes(self) -> Callable[[], tuple[str, ReviewNotes]]:
        session_id = self._session_id
        return lambda: (session_id, self._review.notes(session_id) if session_id else ReviewNotes())

    def _show_notes(self, found: tuple[str, ReviewNotes]) -> None:
        if found[0] == self._session_id:
            self._notes, count = found[1], len(found[1].comments)
            self.diff.show_notes(self._notes)
            several = self.tr("Send {count} Comments").format(count=count)
            self.send_button.set_face(
                self.tr("Send the Comment") if count == 1 else several, "send-horizontal"
            )
            self.send_button.setVisible(count > 0)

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
        can_write = not self._context.root.is_read_only
        self.diff.can_revert = can_write and not is_worktree
        self.browser.setVisible(changed)
        self.browser.show_difference(difference)
        is_known = not changed and (difference.present or not difference.note)
        self.note.setText(
            f"{self.tr('No file has changed.') * bool(is_known)} {difference.note}".strip()
        )
        self.note.setVisible(bool(self.note.text()))
        self.revert_button.setVisible(self.diff.can_revert)
        self.commit_button.setVisible(bool(difference.present) and self.diff.can_revert)
        self.bring_back_button.setVisible(changed and is_worktree)
        self.remove_button.setVisible(is_worktree and bool(difference.present))

    def _revert(self) -> None:
        if path := self.browser.path:
            self._actions.revert(self._session_id, self.browser.difference, path)

    def _revert_hunk(self, hunk: Hunk) -> None:
        if self.browser.is_current:
            files, path = self.browser.difference, self.diff.sheet.path
            self._actions.revert_hunk(self._session_id, files, path, hunk)

    def _keep(self, key: str, is_kept: bool) -> None:
        self._context.tasks.save(partial(self._review.keep, self._session_id, key, is_kept=is_kept))

    def _comment(self, dropped: list[LineComment], added: LineComment | None) -> None:
        self._context.tasks.save(partial(self._review.comment, self._session_id, dropped, added))

    def _send_comments(self) -> None:
        """The comments are read when their turn comes, after any that is still being saved."""
        session_id, sent = self._session_id, list[LineComment]()

        def prompt() -> Prompt:
            sent.extend(self._review.notes(session_id).comments)
            return Prompt(as_message(sent))

        def saved() -> None:
            self.send_button.hide()
            self._context.tasks.save(partial(self._review.comment, session_id, sent))

        self.diff.save_draft()
        self._context.driver.submit(session_id, prompt, saved)
        self.comments_sent.emit()

    def _first_changed_line(self) -> int:
        lines = (it for hunk in self.diff.sheet.patch.hunks[:1] for it in hunk.lines)
        return next((it.new for it in lines if it.kind == "+"), 1)

    def _open_file(self, line: int) -> None:
        if path := self.browser.path:
            open_file(self, path, line)
