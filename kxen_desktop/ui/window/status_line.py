"""The line at the window's foot shows the toast, what runs, and what waits for the user."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFrame

from kxen_desktop.ui import display
from kxen_desktop.ui.sessions.marks import SessionMarks
from kxen_desktop.ui.theme.tokens import small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import row
from kxen_desktop.ui.widgets.toast import Toast


class StatusLine(QFrame):
    waiting_chosen = Signal(object)

    def __init__(self, marks: SessionMarks, jump: QAction, here: Callable[[], str]) -> None:
        """`here` names the open session or page."""
        super().__init__()
        self.setObjectName("status")
        self._marks, self._jump, self._here = marks, jump, here
        self._running: set[str] = set()
        self.toast = Toast()
        self.running = Label(tone="muted", font=small_font())
        self.running.setContentsMargins(10, 0, 10, 0)
        self.waiting_button = Button("", "hand", "quiet")
        self.waiting_button.setFont(small_font())
        pieces = row((self.toast, 1), self.running, self.waiting_button, on=self, gap=0)
        pieces.insertStretch(0, 0)
        self.setMinimumHeight(self.fontMetrics().height() + 12)  # A toast must move nothing.
        self.waiting_button.clicked.connect(jump.trigger)
        jump.triggered.connect(self._go_to_next)
        marks.changed.connect(self._show_waiting)
        self.running.hide()
        self._show_waiting()

    def set_running(self, session_id: str, is_running: bool) -> None:
        (self._running.add if is_running else self._running.discard)(session_id)
        self.running.setText(self.tr("{count} running").format(count=len(self._running)))
        self.running.setVisible(bool(self._running))

    def _show_waiting(self) -> None:
        count = len(self._marks.waiting)
        key = self._jump.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        text = self.tr("{count} waiting for you ({key})")
        self.waiting_button.set_face(text.format(count=display.count(count), key=key), "hand")
        self.waiting_button.setVisible(bool(count))
        self._jump.setEnabled(bool(count))

    def _go_to_next(self) -> None:
        if waiting := self._marks.waiting:
            places, here = [it.session_id or it.page for it in waiting], self._here()
            after = places.index(here) + 1 if here in places else 0
            self.waiting_chosen.emit(waiting[after % len(waiting)])
