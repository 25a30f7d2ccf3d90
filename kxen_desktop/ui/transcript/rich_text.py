"""This widget shows selectable text. It is as tall as its content and can load nothing."""

import math
from collections.abc import Iterator

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl, Signal
from PySide6.QtGui import (
    QColor,
    QCursor,
    QDesktopServices,
    QFont,
    QFontInfo,
    QFontMetricsF,
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTextCursor,
    QTextOption,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QFrame, QMenu, QTextBrowser, QToolTip, QWidget

from kxen_desktop.ui.display import tooltip
from kxen_desktop.ui.drawing.formulas import Formula
from kxen_desktop.ui.file_links import SCHEME, open_file, place_in
from kxen_desktop.ui.search.marks import marks_in
from kxen_desktop.ui.theme.tokens import Colours, code_font, colours, reading_font
from kxen_desktop.ui.theme.zoom import zoomed
from kxen_desktop.ui.transcript.markdown import is_web_link
from kxen_desktop.ui.transcript.text_document import (
    formula_places,
    style_sheet,
    text_between,
    with_room_for,
)

_MATHS_SCALE = 1.12  # The maths font's letters are small beside the interface's.


class RichText(QTextBrowser):
    pressed = Signal(QMouseEvent)

    def __init__(self, parent: QWidget, font: QFont | None = None) -> None:
        super().__init__(parent)
        self._html = ""
        self._formulas: tuple[Formula, ...] = ()
        self._places: list[int] = []
        self._scrolls = False
        self._marked: object = None
        self._colours: Colours | None = None
        self.setFont(zoomed(font or reading_font()))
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

    def set_html(self, html: str, formulas: tuple[Formula, ...] = ()) -> None:
        if (html, formulas) == (self._html, self._formulas) and colours() is self._colours:
            return
        # A selection in a reply that is still growing stays where it is.
        before = self.textCursor()
        selection = before.anchor(), before.position()
        if colours() is not self._colours:
            self.document().setDefaultStyleSheet(style_sheet(colours(), zoomed(code_font())))
        self._html, self._formulas, self._colours = html, formulas, colours()
        self.setHtml(with_room_for(html, [*map(self._room_for, formulas)]) if formulas else html)
        self._places = list(formula_places(self.document())) if formulas else []
        if selection[0] != selection[1] and max(selection) < self.document().characterCount():
            cursor = self.textCursor()
            cursor.setPosition(selection[0])
            cursor.setPosition(selection[1], QTextCursor.MoveMode.KeepAnchor)
            self.setTextCursor(cursor)

    def mark(self, text: str, *, is_current: bool) -> None:
        if (state := (text, is_current, self._html, colours())) != self._marked:
            self._marked = state
            self.setExtraSelections(marks_in(self.document(), text, is_current=is_current))

    def select(self, start: int, end: int) -> None:
        last, cursor = self.document().characterCount() - 1, self.textCursor()
        wanted = min(start, last), min(end, last)
        if wanted[0] == wanted[1] and not cursor.hasSelection():
            return
        if wanted != (cursor.anchor(), cursor.position()):
            cursor.setPosition(wanted[0])
            cursor.setPosition(wanted[1], QTextCursor.MoveMode.KeepAnchor)
            scrolled = self.horizontalScrollBar().value()
            self.setTextCursor(cursor)
            self.horizontalScrollBar().setValue(scrolled)

    def position_at(self, point: QPoint) -> int:
        if point.y() < 0:
            return 0
        if point.y() > self.height():
            return self.document().characterCount() - 1
        return self.cursorForPosition(point).position()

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
        if self.textCursor().hasSelection() and menu.isEmpty():
            menu.addAction(self.tr("Copy selection"), self.copy)
        if formula := self._formula_at(point):
            menu.addAction(
                self.tr("Copy formula"), lambda: QApplication.clipboard().setText(formula.source)
            )
        if link := self.anchorAt(point):
            menu.addAction(self.tr("Copy link"), lambda: QApplication.clipboard().setText(link))

    def createMimeDataFromSelection(self) -> QMimeData:
        cursor = self.textCursor()
        start, end = cursor.selectionStart(), cursor.selectionEnd()
        data = QMimeData()
        data.setText(text_between(self.document(), self._formulas, start, end))
        return data

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._formulas:
            return
        cursor, em = self.textCursor(), self._em()
        with QPainter(self.viewport()) as painter:
            for formula, position, baseline in self._placed_formulas():
                top, bottom = formula.box.top() * em, formula.box.bottom() * em
                if top <= event.rect().bottom() + 2 - baseline.y() and (
                    bottom >= event.rect().top() - 2 - baseline.y()
                ):
                    is_selected = cursor.selectionStart() <= position < cursor.selectionEnd()
                    ink = colours().on_accent if is_selected else colours().text
                    formula.paint(painter, baseline, em, QColor(ink))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pressed.emit(event)
        if Qt.KeyboardModifier.ShiftModifier not in event.modifiers():  # The view extends it.
            super().mousePressEvent(event)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        # Returning None would make Qt read the file itself.
        blank = QImage(1, 1, QImage.Format.Format_ARGB32)
        blank.fill(Qt.GlobalColor.transparent)
        return blank

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self._html:
            self.set_html(self._html, self._formulas)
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

    def _em(self) -> float:
        return QFontInfo(self.font()).pixelSize() * _MATHS_SCALE

    def _room_for(self, formula: Formula) -> tuple[int, int]:
        """Qt can only centre an image a little above the baseline, so the longer side counts."""
        em, middle = self._em(), QFontMetricsF(self.font()).xHeight() / 4
        half = max(-formula.box.top() * em - middle, formula.box.bottom() * em + middle)
        return math.ceil(formula.box.width() * em) + 1, math.ceil(2 * half)

    def _placed_formulas(self) -> Iterator[tuple[Formula, int, QPointF]]:
        """Yield each formula with its position, and the point at which its baseline starts."""
        document = self.document()
        for formula, position in zip(self._formulas, self._places, strict=False):
            block = document.findBlock(position)
            line = block.layout().lineForTextPosition(position - block.position())
            if line.isValid():
                cursor = QTextCursor(block)
                cursor.setPosition(position)
                top = document.documentLayout().blockBoundingRect(block).top() + line.y()
                left = self.cursorRect(cursor).left()
                yield formula, position, QPointF(left + 0.5, round(top + line.ascent()))

    def _formula_at(self, point: QPoint) -> Formula | None:
        em = self._em()
        for formula, _, baseline in self._placed_formulas():
            if formula.box.contains((QPointF(point) - baseline) / em):
                return formula
        return None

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
