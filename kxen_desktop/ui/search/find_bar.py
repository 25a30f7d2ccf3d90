"""The find bar steps through the open session's messages that hold the text."""

from bisect import bisect_left
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from kxen_desktop.cancel import CancelToken
from kxen_desktop.store.search.text import folded
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import PAGE_MARGIN, small_font
from kxen_desktop.ui.transcript.model import TranscriptModel
from kxen_desktop.ui.transcript.view import TranscriptView
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column, row, rule
from kxen_desktop.ui.widgets.text_input import SearchEdit, is_enter


class FindBar(QWidget):
    closed = Signal()

    def __init__(self, context: AppContext, view: TranscriptView) -> None:
        super().__init__()
        self.rows: list[int] = []
        self._context = context
        self._view = view
        self._row: int | None = None
        self._wanted_message: str | None = None
        self._searched: object = None
        self._cancel = CancelToken()
        self.query = SearchEdit(self.tr("Find in this session"))
        self.count = Label(tone="muted", font=small_font())
        self.earlier_button = Button(
            self.tr("Earlier (Enter)"), "chevron-up", "quiet", icon_only=True
        )
        self.later_button = Button(
            self.tr("Later (Shift+Enter)"), "chevron-down", "quiet", icon_only=True
        )
        close = Button(self.tr("Close"), "x", "quiet", icon_only=True)
        tools = self.count, self.earlier_button, self.later_button, close
        bar = row((self.query, 1), *tools, gap=6, margins=(PAGE_MARGIN, 6, PAGE_MARGIN, 6))
        column(bar, rule(), on=self, gap=0)
        self.hide()

        self.query.textChanged.connect(self.refresh)
        self.query.installEventFilter(self)
        self.earlier_button.clicked.connect(lambda: self._step(-1))
        self.later_button.clicked.connect(lambda: self._step(1))
        close.clicked.connect(self._leave)
        context.closing.connect(lambda: self._cancel.cancel())

    def open(self) -> None:
        self.show()
        self.query.setFocus()
        self.query.selectAll()
        self.refresh()

    def open_at(self, text: str, message_id: str) -> None:
        self._wanted_message, self._searched = message_id, None
        self.query.setText(text)
        self.open()

    def dismiss(self) -> None:
        self._cancel.cancel()
        self.rows, self._row, self._searched, self._wanted_message = [], None, None, None
        self.hide()
        self._view.mark("", None)

    def refresh(self) -> None:
        """Call when the messages have changed."""
        model, text = self._view.model(), self.query.text()
        if self.isHidden() or not isinstance(model, TranscriptModel):
            return
        if not model.loaded or model.is_preview:
            return
        if self._wanted_message:
            self._go_to(model.row_of(self._wanted_message))
            self._wanted_message, self._searched = None, (text, None)
        if (state := (text, model.version)) == self._searched:
            return
        stays = isinstance(self._searched, tuple) and self._searched[0] == text
        self._cancel.cancel()
        self._cancel, self._searched = CancelToken(), state
        if not folded(text):
            self._take(self._cancel, False, [])
            return
        self._context.tasks.read(
            partial(self._context.root.search.rows_with, model.session_id, text, self._cancel),
            owner=self,
            done=partial(self._take, self._cancel, stays),
            failed=lambda _: None,  # The banner says what is wrong with the log.
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or self.query.composing:
            return False
        is_escape = event.key() == Qt.Key.Key_Escape
        if is_escape and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()  # It closes the bar, and does not stop the reply.
        elif is_escape and event.type() == QEvent.Type.KeyPress:
            self._leave()
        elif is_enter(event) and event.type() == QEvent.Type.KeyPress:
            self._step(1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else -1)
        else:
            return False
        return True

    def _take(self, search: CancelToken, stays: bool, rows: list[int]) -> None:
        if not search.cancelled:
            self.rows = rows
            if not (stays and self._row in rows):
                self._go_to(rows[-1] if rows else None)
            self._show_count()

    def _step(self, direction: int) -> None:
        if self.rows and self._row is not None:
            position = bisect_left(self.rows, self._row) + direction
            self._go_to(self.rows[position % len(self.rows)])
            self._show_count()

    def _go_to(self, its_row: int | None) -> None:
        self._row = its_row
        self._view.mark(self.query.text(), its_row)

    def _show_count(self) -> None:
        for button in (self.earlier_button, self.later_button):
            button.setEnabled(bool(self.rows))
        text = self.tr("No match") if self.query.text().strip() else ""
        if self.rows and self._row is not None:
            text = self.tr("Message {number} of {count}").format(
                number=display.count(bisect_left(self.rows, self._row) + 1),
                count=display.count(len(self.rows)),
            )
        self.count.setText(text)

    def _leave(self) -> None:
        self.dismiss()
        self.closed.emit()
