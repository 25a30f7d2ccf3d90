"""This module measures and paints one row of code: its numbers, colours and changed words."""

import math

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QTextLayout, QTextOption

from kxen_desktop.engine.workspace.patches import DiffLine, changed_words
from kxen_desktop.store.base.text import with_visible_controls
from kxen_desktop.ui.diff.sheet import Classes, LineRow, Sheet
from kxen_desktop.ui.theme.icons import paint_icon
from kxen_desktop.ui.theme.tokens import code_font, colours

_LONGEST_LINE = 2_000
_LAYOUTS_KEPT = 600
_WORD_ALPHA, _PICKED_ALPHA = 56, 46
_TOKENS = {"comment": "muted", "inserted": "success", "deleted": "danger"}
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class RowPainter:
    """A RowPainter serves one sheet, at one width, in one theme."""

    def __init__(
        self, sheet: Sheet, classes: list[list[Classes]], width: int, is_split: bool
    ) -> None:
        self._classes, self._width, self._is_split = classes, width, is_split
        self._font, self._theme = code_font(), colours()
        metrics = QFontMetricsF(self._font)
        self._letter = metrics.horizontalAdvance("0")
        self.line_height = math.ceil(metrics.height()) + 3
        self._number = round(self._letter * max(len(str(sheet.highest_number)), 2)) + 10
        self._has_two_numbers = not (is_split or sheet.is_file) and width > self._letter * 70
        self.gutter = self._number * (1 + self._has_two_numbers) + round(self._letter * 2)
        self._layouts: dict[DiffLine, QTextLayout] = {}

    def height(self, row: LineRow) -> int:
        lines = (self._layout(row, it).lineCount() for it in self._cells(row) if it)
        return max(lines) * self.line_height

    def line_at(self, row: LineRow, x: int) -> DiffLine:
        return (row.pair[x >= self._width // 2] if self._is_split else None) or row.line

    def is_in_gutter(self, x: int) -> bool:
        return x % self._cell_width < self.gutter

    def paint(
        self,
        painter: QPainter,
        row: LineRow,
        top: int,
        *,
        is_picked: bool,
        offered: DiffLine | None,
    ) -> None:
        """The line `offered` shows the mark that adds a comment."""
        theme, height = self._theme, self.height(row)
        washes = {"+": theme.success_wash, "-": theme.danger_wash, " ": theme.page}
        for side, line in enumerate(self._cells(row)):
            area = QRect(side * self._cell_width, top, self._cell_width, height)
            painter.fillRect(area, QColor(washes[line.kind] if line else theme.surface))
            if is_picked:
                painter.fillRect(area, _faded(theme.accent, _PICKED_ALPHA))
            if line:
                self._paint_gutter(painter, area, line, side, is_offered=line is offered)
                painter.setPen(QColor(theme.text))
                self._layout(row, line).draw(painter, QPointF(area.left() + self.gutter, top))
            if side:
                painter.fillRect(area.left(), top, 1, height, QColor(theme.border))

    @property
    def _cell_width(self) -> int:
        return max(self._width // 2 if self._is_split else self._width, 1)

    def _cells(self, row: LineRow) -> tuple[DiffLine | None, ...]:
        return row.pair if self._is_split else (row.line,)

    def _paint_gutter(
        self, painter: QPainter, area: QRect, line: DiffLine, side: int, *, is_offered: bool
    ) -> None:
        numbers = [line.old, line.new] if self._has_two_numbers else [line.new or line.old]
        cell = QRect(area.left(), area.top(), self._number - 2, self.line_height)
        painter.setFont(self._font)
        painter.setPen(QColor(self._theme.muted))
        for number in [line.old] if self._is_split and not side else numbers:
            painter.drawText(cell, _RIGHT, str(number or ""))
            cell.translate(self._number, 0)
        cell.setWidth(round(self._letter * 2))
        if is_offered:
            paint_icon(painter, cell, "message-square-plus", "accent", 13)
        elif line.kind != " ":
            painter.setPen(QColor(self._theme.success if line.kind == "+" else self._theme.danger))
            painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, line.kind.replace("-", "−"))

    def _layout(self, row: LineRow, line: DiffLine) -> QTextLayout:
        if made := self._layouts.get(line):
            return made
        if len(self._layouts) > _LAYOUTS_KEPT:
            self._layouts.clear()
        cut = line.text[:_LONGEST_LINE]
        text = with_visible_controls(cut)
        layout = self._layouts[line] = QTextLayout(text + "…" * (cut != line.text), self._font)
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setTabStopDistance(self._letter * 4)
        layout.setTextOption(option)
        layout.setCacheEnabled(True)
        if text == cut:
            layout.setFormats(self._formats(row, line, text))
        layout.beginLayout()
        while (piece := layout.createLine()).isValid():
            piece.setLineWidth(max(self._cell_width - self.gutter - 6, self._letter * 8))
            piece.setPosition(QPointF(0, piece.lineNumber() * self.line_height + 1.5))
        layout.endLayout()
        return layout

    def _formats(self, row: LineRow, line: DiffLine, text: str) -> list[QTextLayout.FormatRange]:
        theme, formats = self._theme, []
        of_side = self._classes[bool(line.new)] if self._classes else []
        at = (line.new or line.old) - 1
        for start, end, name in of_side[at] if at < len(of_side) else ():
            formats.append(stretch := _stretch(text, start, end))
            stretch.format.setForeground(QColor(getattr(theme, _TOKENS.get(name, name))))
        old, new = row.pair
        if old and new and line.kind != " ":
            colour = _faded(theme.success if line.new else theme.danger, _WORD_ALPHA)
            for start, end in changed_words(old.text[:_LONGEST_LINE], new.text[:_LONGEST_LINE])[
                bool(line.new)
            ]:
                formats.append(stretch := _stretch(text, start, end))
                stretch.format.setBackground(colour)
        return formats


def _stretch(text: str, start: int, end: int) -> QTextLayout.FormatRange:
    """Qt counts in UTF-16, in which an emoji takes two places."""
    if not text.isascii():
        start, end = (len(text[:it].encode("utf-16-le", "replace")) // 2 for it in (start, end))
    stretch = QTextLayout.FormatRange()
    stretch.start, stretch.length = start, end - start
    return stretch


def _faded(name: str, alpha: int) -> QColor:
    colour = QColor(name)
    colour.setAlpha(alpha)
    return colour
