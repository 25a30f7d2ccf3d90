"""This view shows read-only code, output or a diff. It is plain text, and quick however long."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QSyntaxHighlighter, QTextCharFormat
from PySide6.QtWidgets import QPlainTextEdit

from kxen_desktop.ui.theme.tokens import code_font, colours


class _DiffColours(QSyntaxHighlighter):
    is_on = False

    def highlightBlock(self, text: str) -> None:
        theme = colours()
        looks = {
            "+": (theme.success, theme.success_wash),
            "-": (theme.danger, theme.danger_wash),
            "@": (theme.muted, ""),
        }
        if self.is_on and (look := looks.get(text[:1])):
            style = QTextCharFormat()
            style.setForeground(QColor(look[0]))
            if look[1]:
                style.setBackground(QColor(look[1]))
            self.setFormat(0, self.currentBlock().length(), style)


class CodeView(QPlainTextEdit):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._colours = _DiffColours(self.document())
        self.setObjectName("well")
        self.setAccessibleName(name)
        self.setFont(code_font())
        self.setReadOnly(True)
        self.setTabChangesFocus(True)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse
            | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance("    "))
        self.document().setDocumentMargin(8)

    def show_text(self, text: str, *, is_diff: bool = False) -> None:
        if text != self.toPlainText() or is_diff != self._colours.is_on:
            self._colours.is_on = is_diff
            self.setPlainText(text)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._colours.rehighlight()
        super().changeEvent(event)
