"""This module highlights what was searched for in a text document."""

from PySide6.QtCore import QRegularExpression
from PySide6.QtGui import QColor, QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextEdit

from kxen_desktop.ui.theme.tokens import colours

_MOST_MARKS = 300


def mark_format(*, is_current: bool = False) -> QTextCharFormat:
    look = QTextCharFormat()
    look.setBackground(QColor(colours().found_here if is_current else colours().found))
    look.setForeground(QColor(colours().text))
    return look


def marks_in(
    document: QTextDocument, text: str, *, is_current: bool
) -> list[QTextEdit.ExtraSelection]:
    marks: list[QTextEdit.ExtraSelection] = []
    pattern = QRegularExpression(
        "(*UCP)" + r"\s+".join(map(QRegularExpression.escape, text.split()))
    )
    cursor = QTextCursor(document)
    while text.strip() and len(marks) < _MOST_MARKS:
        if (cursor := document.find(pattern, cursor)).isNull():
            break
        marks.append(mark := QTextEdit.ExtraSelection())
        mark.cursor, mark.format = cursor, mark_format(is_current=is_current)
    return marks
