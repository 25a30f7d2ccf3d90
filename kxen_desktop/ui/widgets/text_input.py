"""This module provides the text fields.

Use these and no others: Enter that confirms an input method submits nothing.
"""

from PySide6.QtCore import QMimeData, QRect, Qt, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QInputMethodEvent,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QWidget,
)

from kxen_desktop.ui.theme.icons import paint_icon
from kxen_desktop.ui.theme.tokens import ICON_SIZE


def is_enter(event: QKeyEvent) -> bool:
    return event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def holds_files_or_image(data: QMimeData) -> bool:
    """Say whether `data` holds files or an image.

    Spreadsheets and word processors offer a picture of copied text too; that is text.
    """
    if any(url.isLocalFile() for url in data.urls()):
        return True
    return data.hasImage() and (data.hasUrls() or not data.text().strip())


class LineEdit(QLineEdit):
    def __init__(self, name: str, placeholder: str = "", parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.composing = False
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self.composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.composing = False
        super().focusOutEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.composing and is_enter(event):
            event.accept()  # Or a dialog would press its default button.
        else:
            super().keyPressEvent(event)


class SearchEdit(LineEdit):
    """A SearchEdit's magnifier says what it is for, also once its placeholder has gone."""

    def __init__(self, name: str, placeholder: str = "") -> None:
        super().__init__(name, placeholder or name)
        self.setTextMargins(ICON_SIZE + 4, 0, 0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            paint_icon(painter, QRect(9, 0, ICON_SIZE, self.height()), "search", "muted")


class MessageEdit(QPlainTextEdit):
    """In this field Enter submits, and Shift+Enter breaks the line."""

    submitted = Signal()
    focus_changed = Signal(bool)
    attachable_inserted = Signal(QMimeData)

    def __init__(
        self, name: str, *, takes_attachments: bool = False, enter_submits: bool = True
    ) -> None:
        super().__init__()
        self._takes_attachments = takes_attachments
        self._enter_submits = enter_submits
        self.composing = False
        self.was_with_alt = False  # Whether Alt was held for the latest Enter.
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)

    def text(self) -> str:
        # toPlainText would turn a pasted no-break space into a plain one.
        return self.document().toRawText().replace("\u2029", "\n")

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return self._is_attachable(source) or super().canInsertFromMimeData(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if self._is_attachable(source):
            self.attachable_inserted.emit(source)
        else:
            super().insertFromMimeData(source)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self.composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focus_changed.emit(True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.composing = False
        super().focusOutEvent(event)
        self.focus_changed.emit(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not is_enter(event):
            super().keyPressEvent(event)
        elif self.composing:
            event.accept()
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier or not self._enter_submits:
            self.insertPlainText("\n")
            self.ensureCursorVisible()
        else:
            self.was_with_alt = bool(event.modifiers() & Qt.KeyboardModifier.AltModifier)
            self.submitted.emit()

    def _is_attachable(self, source: QMimeData) -> bool:
        return self._takes_attachments and holds_files_or_image(source)


class ComboBox(QComboBox):
    def __init__(self, name: str, *, editable: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMaxVisibleItems(20)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setItemDelegate(QStyledItemDelegate(self))  # The default one ignores the style sheet.
        self.edit = LineEdit(name, parent=self) if editable else None
        if self.edit:
            self.setLineEdit(self.edit)
            self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)

    def shown_text(self) -> str:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        parts = QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(*parts, self).width()
        return self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideRight, room)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.edit and self.edit.composing and is_enter(event):
            event.accept()
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a page must not change a setting.

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long choice in mid-letter, with no sign that it goes on."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        option.currentText = self.shown_text()
        with (painter := QStylePainter(self)):
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
            if self.count():
                arrow = QRect(self.width() - 30, 0, 28, self.height())
                paint_icon(painter, arrow, "chevron-down", "muted")
