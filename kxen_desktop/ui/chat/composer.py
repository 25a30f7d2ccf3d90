"""Where the user writes."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QSizePolicy

from kxen_desktop.ui.theme.tokens import reading_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import restyle
from kxen_desktop.ui.widgets.layouts import Stretch, column, row
from kxen_desktop.ui.widgets.text_input import MessageEdit
from kxen_desktop.ui.words import tooltip

_FEWEST_LINES, _MOST_LINES = 2, 10
_MODEL_NAME_WIDTH = 260


class Composer(QFrame):
    send_requested = Signal()
    stop_requested = Signal()
    edited = Signal(str)
    paged = Signal(int)  # -1 for Page Up, 1 for Page Down.

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("composer")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._running = False
        self._blocked = False
        self._setting_text = False

        self.edit = MessageEdit(self.tr("Message"))
        self.edit.setFont(reading_font())
        self.edit.setPlaceholderText(self.tr("Write a message…"))
        self.model_button = Button("", "chevron-down", "quiet")
        self.model_button.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
        self.send_button = Button(self.tr("Send"), "arrow-up", "primary", icon_only=True)
        self.send_button.setToolTip(tooltip(self.tr("Send (Enter). Shift+Enter breaks the line.")))
        self.stop_button = Button(self.tr("Stop"), "square", "primary", icon_only=True)
        self.stop_button.setToolTip(tooltip(self.tr("Stop (Esc)")))
        tools = row(Stretch, self.model_button, self.send_button, self.stop_button, gap=6)
        column(self.edit, tools, on=self, gap=2, margins=(10, 8, 8, 8))
        self.setFocusProxy(self.edit)

        self.edit.submitted.connect(self._submit)
        self.edit.textChanged.connect(self._text_changed)
        self.edit.focus_changed.connect(self._show_focus)
        self.edit.document().documentLayout().documentSizeChanged.connect(self._fit_text)
        self.edit.installEventFilter(self)
        self.send_button.clicked.connect(self._submit)
        self.stop_button.clicked.connect(self.stop_requested)
        self._fit_text()
        self._update_buttons()

    def set_text(self, text: str) -> None:
        self._setting_text = True
        self.edit.setPlainText(text)
        self.edit.moveCursor(QTextCursor.MoveOperation.End)
        self._setting_text = False

    def set_state(self, *, running: bool, blocked: bool) -> None:
        self._running, self._blocked = running, blocked
        self._update_buttons()

    def set_model_name(self, name: str) -> None:
        shown = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _MODEL_NAME_WIDTH)
        self.model_button.set_face(shown, "chevron-down")
        self.model_button.setAccessibleName(self.tr("Model: {name}").format(name=name))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            direction = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}.get(Qt.Key(event.key()))
            if direction and not self.edit.verticalScrollBar().maximum():
                self.paged.emit(direction)
                return True
        return False

    def _submit(self) -> None:
        if self.send_button.isEnabled():
            self.send_requested.emit()

    def _text_changed(self) -> None:
        self._update_buttons()
        if not self._setting_text:
            self.edited.emit(self.edit.text())

    def _update_buttons(self) -> None:
        can_send = not (self._running or self._blocked) and bool(self.edit.text().strip())
        self.send_button.setEnabled(can_send)
        self.send_button.setVisible(not self._running)
        self.stop_button.setVisible(self._running)

    def _show_focus(self, focused: bool) -> None:
        restyle(self, "focused", focused)

    def _fit_text(self) -> None:
        document = self.edit.document()
        lines = min(max(int(document.size().height()), _FEWEST_LINES), _MOST_LINES)
        margins = 2 * int(document.documentMargin()) + 4
        self.edit.setFixedHeight(lines * (self.edit.fontMetrics().lineSpacing() + 1) + margins)
