"""This module opens message boxes.

No box blocks: each is opened, and answers through a callback.
"""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLabel, QMessageBox, QWidget

from kxen_desktop.ui.theme.tokens import font, letters
from kxen_desktop.ui.widgets.layouts import column


def message_box(parent: QWidget | None, title: str, text: str, details: str = "") -> QMessageBox:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("Kxen Desktop")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(title)
    box.setInformativeText(text)
    box.setDetailedText(details)
    for label in box.findChildren(QLabel):
        label.setTextFormat(Qt.TextFormat.PlainText)
        if label.text() == title:
            label.setStyleSheet(f"font-size: {font(1.1).pointSizeF():.1f}pt; font-weight: 600;")
            label.setMinimumWidth(letters(52))
    return box


def confirm(
    parent: QWidget, title: str, text: str, action: str, then: Callable[[], object]
) -> QMessageBox:
    """Call `then` if the user chooses `action`. Enter and Escape both cancel."""
    box = message_box(parent, title, text)
    accept = box.addButton(action, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.finished.connect(lambda: then() if box.clickedButton() is accept else None)
    box.open()
    return box


def own_window(parent: QWidget, title: str, content: QWidget) -> QDialog:
    """Beside the main window, which stays usable."""
    dialog = QDialog(window := parent.window())
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(title)
    column(content, on=dialog)
    dialog.resize(720, min(620, window.height()))
    dialog.show()
    return dialog
