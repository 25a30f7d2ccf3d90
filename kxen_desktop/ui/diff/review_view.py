"""This view adds to a diff what a review needs: Keep and Revert on each hunk, and comments."""

from functools import partial
from itertools import islice
from typing import cast

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QTextCursor
from PySide6.QtWidgets import QMenu, QWidget

from kxen_desktop.engine.workspace.patches import DiffLine, Hunk
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.checkpoints.reviews import LineComment, ReviewNotes
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.diff.bars import CommentBar, CommentEditor, HunkBar
from kxen_desktop.ui.diff.sheet import DiffRow, LineRow, arranged, comment_on
from kxen_desktop.ui.diff.view import DiffView
from kxen_desktop.ui.widgets.text_input import is_enter


class ReviewView(DiffView):
    keep_toggled = Signal(str, bool)  # With the hunk's key.
    revert_requested = Signal(object)
    commented = Signal(list, object)  # The comments that go, and the one that comes, if any.
    line_opened = Signal(int)

    def __init__(self, context: AppContext, name: str) -> None:
        super().__init__(context, name)
        self.can_revert = True
        self.editor = CommentEditor(self.viewport())
        self._notes = ReviewNotes()
        self._draft: LineComment | None = None  # With the text that it had, if any.
        self._draft_row = -1
        self.editor.save_button.clicked.connect(self.save_draft)
        self.editor.cancelled.connect(self._close_editor)

    def show_notes(self, notes: ReviewNotes) -> None:
        if notes != self._notes:
            self._notes = notes
            self.arrange()

    def arrange(self) -> None:
        self._draft_row = -1
        super().arrange()
        if draft := self._draft:  # The files have changed, or another is shown, while it is typed.
            rows = (at for at, it in enumerate(self.rows) if self._is_about(it, draft))
            if (at := next(rows, None)) is None:
                self.save_draft()
            else:
                self._show_editor_below(at)

    def comment_on(self, at: int, line: DiffLine) -> None:
        self._edit(at, comment_on(well_formed(self.sheet.path), line, ""))

    def save_draft(self) -> None:
        draft, text = self._draft, well_formed(self.editor.edit.text().strip())
        self._close_editor()
        if draft and text != draft.text:
            self.commented.emit([draft], draft.model_copy(update={"text": text}) if text else None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._offer(self._line_under(event))
        is_over = self._offered and self._painter.is_in_gutter(round(event.position().x()))
        shapes = Qt.CursorShape
        self.viewport().setCursor(shapes.PointingHandCursor if is_over else shapes.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = event.button() == Qt.MouseButton.LeftButton and len(set(self._picked)) == 1
        if is_click and self._painter.is_in_gutter(round(event.position().x())):
            self.mouseDoubleClickEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if line := self._line_under(event):
            self.comment_on(self._picked[1], line)

    def leaveEvent(self, event: QEvent) -> None:
        self._offer(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_enter(event) and (line := self.picked_line):
            self.comment_on(self._picked[1], line)
        else:
            super().keyPressEvent(event)

    def _fill_menu(self, menu: QMenu, line: DiffLine) -> None:
        at = self._picked[1]
        hunk = cast(LineRow, self.rows[at]).hunk
        menu.addAction(self.tr("Comment on This Line"), partial(self.comment_on, at, line))
        number = line.new or hunk.new.start + 1
        menu.addAction(self.tr("Open the File Here"), partial(self.line_opened.emit, number))
        super()._fill_menu(menu, line)
        if self.can_revert:
            menu.addSeparator()
            menu.addAction(
                self.tr("Keep This Hunk"), partial(self.keep_toggled.emit, self._key(hunk), True)
            )
            menu.addAction(self.tr("Revert This Hunk"), partial(self.revert_requested.emit, hunk))

    def _rows(self) -> list[DiffRow]:
        path = well_formed(self.sheet.path)
        comments = [it for it in self._notes.comments if it.path == path]
        kept = {it.partition(" ")[0] for it in self._notes.kept if it.partition(" ")[2] == path}
        return arranged(self.sheet, is_split=self.is_split, kept=kept, comments=comments)

    def _bar_for(self, at: int) -> QWidget:
        if isinstance(row := self.rows[at], Hunk):
            is_kept = (key := self._key(row)) in self._notes.kept
            bar = HunkBar(row, is_kept=is_kept, has_buttons=self.can_revert)
            bar.keep_button.clicked.connect(lambda: self.keep_toggled.emit(key, not is_kept))
            bar.revert_button.clicked.connect(lambda: self.revert_requested.emit(row))
            return bar
        if isinstance(row, LineComment):
            is_adrift = all(isinstance(it, LineComment) for it in islice(self.rows, at))
            card = CommentBar(row, shows_quote=is_adrift)
            card.edit_button.clicked.connect(lambda: self._edit(at, row))
            card.remove_button.clicked.connect(lambda: self.commented.emit([row], None))
            return card
        return super()._bar_for(at)

    def _room_below(self, at: int) -> int:
        return self.editor.sizeHint().height() if at == self._draft_row else 0

    def _place(self) -> None:
        super()._place()
        if self._draft:  # Out of sight it is moved and not hidden, so that it keeps the caret.
            height, at = self.editor.sizeHint().height(), self._draft_row
            top = self.tops[at] + self._height(at) if at in self.tops else -height
            self.editor.setGeometry(0, top, self.viewport().width(), height)

    def _key(self, hunk: Hunk) -> str:
        return f"{hunk.key} {well_formed(self.sheet.path)}"

    def _is_about(self, row: DiffRow, draft: LineComment) -> bool:
        if not isinstance(row, LineRow):
            return row == draft
        line = row.pair[not draft.is_removed] if self.is_split else row.line
        if line is None or (line.new or line.old) != draft.line:
            return False
        return comment_on(well_formed(self.sheet.path), line, "") == draft

    def _edit(self, at: int, draft: LineComment) -> None:
        self.save_draft()
        self._draft = draft
        self.editor.edit.setPlainText(draft.text)
        self.editor.edit.moveCursor(QTextCursor.MoveOperation.End)
        self._show_editor_below(at)
        self.editor.edit.setFocus()

    def _show_editor_below(self, at: int) -> None:
        self._draft_row = at
        self.editor.show()
        self._start_painting()
        self.pick(at)

    def _close_editor(self) -> None:
        if self._draft:
            self._draft, self._draft_row = None, -1
            if self.editor.isAncestorOf(self.focusWidget() or self):
                self.setFocus()
            self.editor.hide()
            self._start_painting()

    def _line_under(self, event: QMouseEvent) -> DiffLine | None:
        point = event.position().toPoint()
        at = self._row_at(point)
        if at is None or point.y() > self.tops[at] + self._height(at):
            return None
        row = self.rows[at]
        return self._painter.line_at(row, point.x()) if isinstance(row, LineRow) else None

    def _offer(self, line: DiffLine | None) -> None:
        if line is not self._offered:
            self._offered = line
            self.viewport().update()
