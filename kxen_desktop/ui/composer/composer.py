"""The Composer is where the user writes."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from kxen_desktop.ui.composer.chips import ChipBar
from kxen_desktop.ui.composer.drafts import Draft
from kxen_desktop.ui.display import tooltip
from kxen_desktop.ui.theme.icons import FILLED
from kxen_desktop.ui.theme.tokens import reading_font
from kxen_desktop.ui.theme.zoom import text_zoom, zoomed
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import restyle
from kxen_desktop.ui.widgets.layouts import Stretch, chain_tabs, column, is_roomy, row
from kxen_desktop.ui.widgets.text_input import MessageEdit

_FEWEST_LINES, _MOST_LINES = 2, 10
_MODEL_NAME_WIDTH = 260


class Composer(QFrame):
    send_requested = Signal()
    stop_requested = Signal()
    edited = Signal(str)
    paged = Signal(int)  # -1 for Page Up, 1 for Page Down.

    def __init__(self, controls: tuple[QWidget, ...], suggestions: QWidget) -> None:
        super().__init__()
        self._is_read_only = False
        self.setObjectName("composer")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.is_for_afterwards = False  # Whether the latest message is to wait for the turn.
        self._running = False
        self._has_team = False
        self._blocked = False
        self._setting_text = False

        self.edit = MessageEdit(self.tr("Message"), takes_attachments=True)
        self.edit.setFont(zoomed(reading_font()))
        self.edit.viewport().setFont(self.edit.font())
        text_zoom().changed.connect(self._zoom)
        self.chips = ChipBar()
        self.attach_button = Button(self.tr("Attach files"), "paperclip", "quiet", icon_only=True)
        self.model_button = Button("", "chevron-down", "quiet")
        self.model_button.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
        self.send_button = Button(self.tr("Send"), "arrow-up", "primary", icon_only=True)
        self.send_button.setToolTip(tooltip(self.tr("Send (Enter). Shift+Enter breaks the line.")))
        self.stop_button = Button(self.tr("Stop"), "square" + FILLED, "primary", icon_only=True)
        self.stop_button.setObjectName("stop")
        self.stop_button.setToolTip(tooltip(self.tr("Stop (Esc)")))
        buttons = self.model_button, self.send_button, self.stop_button
        tools = row(self.attach_button, *controls, Stretch, *buttons, gap=6)
        column(suggestions, self.chips, self.edit, tools, on=self, gap=2, margins=(10, 8, 8, 8))
        self.setFocusProxy(self.edit)

        self.edit.submitted.connect(lambda: self._submit(afterwards=self.edit.was_with_alt))
        self.edit.textChanged.connect(self._text_changed)
        self.edit.focus_changed.connect(self._show_focus)
        self.edit.document().documentLayout().documentSizeChanged.connect(self.fit_text)
        self.edit.installEventFilter(self)
        self.send_button.clicked.connect(lambda: self._submit(afterwards=False))
        self.stop_button.clicked.connect(self.stop_requested)
        self.fit_text()
        self._update_buttons()

    def show_draft(self, draft: Draft) -> None:
        self.chips.show_attachments(draft.attachments)
        chain_tabs(self.edit, *(chip.remove_button for chip in self.chips.chips))
        if draft.text != self.edit.text():  # Or attaching would move the caret.
            self._setting_text = True
            self.edit.setPlainText(draft.text)
            self.edit.moveCursor(QTextCursor.MoveOperation.End)
            self._setting_text = False
        self._update_buttons()

    def set_state(self, *, running: bool, blocked: bool, has_team: bool) -> None:
        self._has_team = has_team  # At work.
        if running != self._running:
            self.edit.viewport().update()  # Qt does not repaint a placeholder that changes.
        self._running, self._blocked = running, blocked
        self._update_buttons()

    def make_read_only(self) -> None:
        self._is_read_only = True
        self.setEnabled(False)
        self._update_buttons()

    def set_model_name(self, name: str) -> None:
        shown = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _MODEL_NAME_WIDTH)
        self.model_button.set_face(shown, "chevron-down")
        self.model_button.setAccessibleName(self.tr("Model: {name}").format(name=name))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            return event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab)  # Shift+Tab is a command.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            direction = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}.get(Qt.Key(event.key()))
            if direction and not self.edit.verticalScrollBar().maximum():
                self.paged.emit(direction)
                return True
        return False

    def _submit(self, *, afterwards: bool) -> None:
        if self.send_button.isEnabled():
            self.is_for_afterwards = afterwards
            self.send_requested.emit()

    def _text_changed(self) -> None:
        self._update_buttons()
        if not self._setting_text:
            self.edited.emit(self.edit.text())

    def _update_buttons(self) -> None:
        has_content = bool(self.edit.text().strip() or self.chips.chips)
        self.send_button.setEnabled(has_content and not self._blocked)
        self.send_button.setVisible(has_content or not self._running)
        self.edit.setPlaceholderText(
            self.tr("Write to the model. Alt+Enter keeps it until this turn ends")
            if self._running
            else self.tr("Write a message. @ attaches, / runs a command, # saves a note")
        )
        if self._is_read_only:
            self.edit.setPlaceholderText(
                self.tr("Nothing can be sent from a read-only data folder")
            )
        self.stop_button.setVisible(self._running or self._has_team)

    def _show_focus(self, focused: bool) -> None:
        restyle(self, "focused", focused)

    def fit_text(self) -> None:
        document = self.edit.document()
        most = _MOST_LINES if is_roomy(self) else _FEWEST_LINES + 1
        lines = min(max(int(document.size().height()), _FEWEST_LINES), most)
        margins = 2 * int(document.documentMargin()) + 4
        self.edit.setFixedHeight(lines * (self.edit.fontMetrics().lineSpacing() + 1) + margins)

    def _zoom(self) -> None:
        for it in (self.edit, self.edit.viewport()):  # The placeholder has the viewport's font.
            it.setFont(zoomed(reading_font()))
        self.fit_text()
