"""This widget shows selectable text. It is as tall as its content and can load nothing."""

import math

from PySide6.QtCore import QEvent, QPoint, Qt, QUrl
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
from PySide6.QtWidgets import QApplication, QFrame, QMenu, QTextBrowser, QToolTip, QWidget

from kxen_desktop.ui.display import tooltip
from kxen_desktop.ui.file_links import SCHEME, open_file, place_in
from kxen_desktop.ui.search.marks import marks_in
from kxen_desktop.ui.theme.tokens import Colours, code_font, colours, reading_font
from kxen_desktop.ui.transcript.markdown import is_web_link


def verbatim(html: str, style: str = "") -> str:
    return f'<p class="verbatim {style}">{html}</p>'


class RichText(QTextBrowser):
    def __init__(self, parent: QWidget, font: QFont | None = None) -> None:
        super().__init__(parent)
        self._html = ""
        self._scrolls = False
        self._marked: object = None
        self._colours: Colours | None = None
        self.setFont(font or reading_font())
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLineWrapMode(QTextBrowser.LineWrapMode.FixedPixelWidth)  # Set by `fit`.
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)  # The message has one.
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
        if colours() is not self._colours:
            self.document().setDefaultStyleSheet(_style_sheet(colours()))
        self._html, self._colours = html, colours()
        self.setHtml(html)
        if selection[0] != selection[1] and max(selection) < self.document().characterCount():
            cursor = self.textCursor()
            cursor.setPosition(selection[0])
            cursor.setPosition(selection[1], QTextCursor.MoveMode.KeepAnchor)
            self.setTextCursor(cursor)

    def mark(self, text: str, *, is_current: bool) -> None:
        if (state := (text, is_current, self._html, colours())) != self._marked:
            self._marked = state
            self.setExtraSelections(marks_in(self.document(), text, is_current=is_current))

    def clear_selection(self) -> None:
        self.setTextCursor(QTextCursor(self.document()))

    def fit(self, width: int) -> int:
        if self.lineWrapColumnOrWidth() != width:
            self.setLineWrapColumnOrWidth(width)
        height = math.ceil(self.document().size().height())
        too_wide = self._scrolls and self.document().size().width() > width + 1
        bars = Qt.ScrollBarPolicy
        self.setHorizontalScrollBarPolicy(
            bars.ScrollBarAlwaysOn if too_wide else bars.ScrollBarAlwaysOff
        )
        height += self.horizontalScrollBar().sizeHint().height() * too_wide
        self.resize(width, height)
        return height

    def set_scrolls(self, scrolls: bool) -> None:
        """Set whether what is too wide scrolls sideways, rather than breaking inside words."""
        if scrolls != self._scrolls:
            self._scrolls, modes = scrolls, QTextOption.WrapMode
            self.setWordWrapMode(modes.WordWrap if scrolls else modes.WrapAtWordBoundaryOrAnywhere)

    def add_to_menu(self, menu: QMenu, pointer: QPoint) -> None:
        point = self.viewport().mapFromGlobal(pointer)
        if not (self.isVisible() and self.rect().contains(point)):
            return
        if self.textCursor().hasSelection():
            menu.addAction(self.tr("Copy selection"), self.copy)
        if link := self.anchorAt(point):
            menu.addAction(self.tr("Copy link"), lambda: QApplication.clipboard().setText(link))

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
        if abs(event.angleDelta().x()) > abs(event.angleDelta().y()):
            super().wheelEvent(event)
        else:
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
        elif (address := _encoded(url)).startswith(SCHEME):
            open_file(self, *place_in(address))

    def _show_target(self, url: QUrl) -> None:
        is_file = (address := _encoded(url)).startswith(SCHEME)
        target = place_in(address)[0] if is_file else url.toDisplayString()
        QToolTip.showText(QCursor.pos(), tooltip(target), self)


def _encoded(url: QUrl) -> str:
    return bytes(url.toEncoded().data()).decode()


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
        a.file {{ text-decoration: none; }}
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
        .code {{ font-family: '{code.family()}'; font-size: {code.pointSizeF():.1f}pt; }}
        .comment {{ color: {theme.muted}; }}
        .keyword {{ color: {theme.keyword}; }}
        .string {{ color: {theme.string}; }}
        .number {{ color: {theme.number}; }}
        .function {{ color: {theme.function}; }}
        .inserted {{ color: {theme.success}; }}
        .deleted {{ color: {theme.danger}; }}
    """
