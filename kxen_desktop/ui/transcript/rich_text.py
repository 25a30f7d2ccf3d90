"""Selectable text that is as tall as its content and can load nothing."""

import math

from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import (
    QCursor,
    QDesktopServices,
    QFont,
    QImage,
    QKeyEvent,
    QKeySequence,
    QTextCursor,
    QTextOption,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame, QTextBrowser, QToolTip, QWidget

from kxen_desktop.ui.theme.tokens import Colours, code_font, colours, reading_font
from kxen_desktop.ui.transcript.markdown import is_web_link
from kxen_desktop.ui.words import tooltip


def verbatim(html: str, style: str = "") -> str:
    return f'<p class="verbatim {style}">{html}</p>'


class RichText(QTextBrowser):
    def __init__(self, parent: QWidget, font: QFont | None = None) -> None:
        super().__init__(parent)
        self._html = ""
        self._colours: Colours | None = None
        self.setFont(font or reading_font())
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLineWrapMode(QTextBrowser.LineWrapMode.FixedPixelWidth)  # Set by `fit`.
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setOpenLinks(False)
        self.document().setDocumentMargin(0)
        self.document().setIndentWidth(self.fontMetrics().height() * 1.4)
        self.anchorClicked.connect(self._open_link)
        self.highlighted.connect(self._show_target)

    def set_html(self, html: str) -> None:
        if html == self._html and colours() is self._colours:
            return
        # A selection in a reply that is still growing stays where it is.
        before = self.textCursor()
        selection = before.anchor(), before.position()
        self._html, self._colours = html, colours()
        self.document().setDefaultStyleSheet(_style_sheet(self._colours))
        self.setHtml(html)
        if selection[0] != selection[1] and max(selection) < self.document().characterCount():
            cursor = self.textCursor()
            cursor.setPosition(selection[0])
            cursor.setPosition(selection[1], QTextCursor.MoveMode.KeepAnchor)
            self.setTextCursor(cursor)

    def clear_selection(self) -> None:
        self.setTextCursor(QTextCursor(self.document()))

    def fit(self, width: int) -> int:
        if self.lineWrapColumnOrWidth() != width:
            self.setLineWrapColumnOrWidth(width)
        height = math.ceil(self.document().size().height())
        self.resize(width, height)
        return height

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        # Returning None would make Qt read the file itself.
        blank = QImage(1, 1, QImage.Format.Format_ARGB32)
        blank.fill(Qt.GlobalColor.transparent)
        return blank

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self._html:
            self.set_html(self._html)
        super().changeEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = QKeySequence.StandardKey
        if event.matches(keys.Copy) or event.matches(keys.SelectAll):
            super().keyPressEvent(event)
        else:
            event.ignore()  # The transcript scrolls.

    def _open_link(self, url: QUrl) -> None:
        if is_web_link(url.toString()):
            QDesktopServices.openUrl(url)

    def _show_target(self, url: QUrl) -> None:
        QToolTip.showText(QCursor.pos(), tooltip(url.toDisplayString()), self)


def _style_sheet(theme: Colours) -> str:
    code = code_font()
    return f"""
        p, li {{ line-height: 128%; }}
        p {{ margin-top: 0; margin-bottom: 9px; }}
        li {{ margin-bottom: 3px; }}
        ul, ol {{ margin-top: 0; margin-bottom: 9px; }}
        h1, h2, h3, h4, h5, h6 {{ margin-top: 14px; margin-bottom: 7px; font-weight: 600; }}
        h1 {{ font-size: x-large; }}
        h2, h3 {{ font-size: large; }}
        h4, h5, h6 {{ font-size: medium; }}
        a {{ color: {theme.accent}; }}
        hr {{ background-color: {theme.strong_border}; }}
        code {{
            font-family: '{code.family()}'; font-size: {code.pointSizeF():.1f}pt;
            background-color: {theme.hover}; white-space: pre-wrap;
        }}
        table {{ border-collapse: collapse; margin-top: 4px; margin-bottom: 12px; }}
        .cell {{ padding: 6px 12px; border: 1px solid {theme.strong_border}; }}
        th {{ background-color: {theme.surface}; font-weight: 600; }}
        td.quote {{
            border-left: 3px solid {theme.strong_border}; padding-left: 12px; color: {theme.muted};
        }}
        .verbatim {{ white-space: pre-wrap; margin-bottom: 0; line-height: 122%; }}
        .comment {{ color: {theme.muted}; }}
        .keyword {{ color: {theme.keyword}; }}
        .string {{ color: {theme.string}; }}
        .number {{ color: {theme.number}; }}
        .function {{ color: {theme.function}; }}
        .inserted {{ color: {theme.success}; }}
        .deleted {{ color: {theme.danger}; }}
    """
