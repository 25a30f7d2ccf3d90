"""This chart shows daily stacked bars. The pointer and the arrow keys pick a day to be read out."""

import math
from bisect import bisect_left

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QFont, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from kxen_desktop.ui import display
from kxen_desktop.ui.theme.tokens import colours, font
from kxen_desktop.ui.usage.series import Stacks, short_count, ticks

_WIDEST_BAR = 34
_CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip


def series_colour(position: int) -> QColor:
    series = colours().series
    return QColor(series[position] if position < len(series) else colours().faint)


class UsageChart(QWidget):
    day_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.stacks = Stacks([], [], {})
        self.day: str | None = None
        self._ticks = ticks(0)
        self.setFont(font(0.85))
        self.setAccessibleName(self.tr("Tokens by day"))
        self.setFixedHeight(240)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_stacks(self, stacks: Stacks) -> None:
        self.stacks = stacks
        self._ticks = ticks(max((stacks.total(day).tokens for day in stacks.days), default=0))
        self._pick(self.day if self.day in stacks.days else None)

    def slot(self, day: str) -> QRectF:
        plot = self._plot()
        width = plot.width() / len(self.stacks.days)
        return QRectF(
            plot.left() + bisect_left(self.stacks.days, day) * width,
            plot.top(),
            width,
            plot.height(),
        )

    def segments(self, day: str) -> list[tuple[int, QRectF]]:
        """Return each series' place and its part of the day's bar."""
        slot, found = self.slot(day), []
        width, bottom = min(max(slot.width() * 0.72, 2), _WIDEST_BAR), slot.bottom()
        for position, name in enumerate(self.stacks.names):
            if height := self.stacks.of(name, day).tokens / self._ticks[-1] * slot.height():
                bottom -= height
                found.append(
                    (position, QRectF(slot.center().x() - width / 2, bottom, width, height))
                )
        return found

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.day:
                painter.fillRect(self.slot(self.day), QColor(colours().selected))
            self._paint_axes(painter)
            for day in dict.fromkeys(day for day, _ in self.stacks.values):
                self._paint_bar(painter, day)
            if not self.stacks.names:
                painter.setFont(font())
                painter.setPen(QColor(colours().muted))
                painter.drawText(
                    self._plot(), _CENTRED, self.tr("Nothing was spent in these days.")
                )
            if self.hasFocus():
                painter.setPen(QColor(colours().accent))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0, 0, -1, -1), 6, 6)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        plot, days = self._plot(), self.stacks.days
        share = (event.position().x() - plot.left()) / plot.width()
        self._pick(days[int(share * len(days))] if days and 0 <= share < 1 else None)

    def leaveEvent(self, event: QEvent) -> None:
        if not self.hasFocus():
            self._pick(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._pick(self.stacks.days[-1] if self.stacks.days else None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._pick(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        days, keys = self.stacks.days, Qt.Key
        steps = {
            keys.Key_Left: -1,
            keys.Key_Right: 1,
            keys.Key_Home: -len(days),
            keys.Key_End: len(days),
        }
        if not days or (step := steps.get(Qt.Key(event.key()))) is None:
            super().keyPressEvent(event)
            return
        self._pick(days[min(max(days.index(self.day or days[-1]) + step, 0), len(days) - 1)])

    def _pick(self, day: str | None) -> None:
        self.day = day
        self.update()
        self.day_changed.emit()

    def _plot(self) -> QRectF:
        metrics = self.fontMetrics()
        left = max(metrics.horizontalAdvance(short_count(it)) for it in self._ticks) + 14
        return QRectF(self.rect()).adjusted(left, metrics.height() + 4, -22, -metrics.height() - 10)

    def _paint_axes(self, painter: QPainter) -> None:
        plot, line = self._plot(), self.fontMetrics().height()
        for tick in self._ticks if self.stacks.names else [0]:
            y = round(plot.bottom() - tick / self._ticks[-1] * plot.height())
            painter.setPen(QColor(colours().border if tick else colours().strong_border))
            painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y))
            painter.setPen(QColor(colours().muted))
            label = QRectF(0, y - line / 2, plot.left() - 8, line)
            painter.drawText(
                label,
                Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter,
                short_count(tick),
            )
        if days := self.stacks.days:
            room = (
                max(
                    self.fontMetrics().horizontalAdvance(display.date(it))
                    for it in (days[0], days[-1])
                )
                + 26
            )
            fewest = math.ceil(room * len(days) / max(plot.width(), 1))
            every = next((it for it in (1, 2, 3, 7, 14, 30) if it >= fewest), fewest)
            for day in days[::-every]:
                painter.drawText(
                    QRectF(self.slot(day).center().x(), plot.bottom() + 6, 0, line),
                    _CENTRED,
                    display.date(day),
                )

    def _paint_bar(self, painter: QPainter, day: str) -> None:
        segments, slot = self.segments(day), self.slot(day)
        for position, segment in segments:
            bar, bottom = segment.toRect(), round(segment.bottom()) - 1
            bar.setTop(min(round(segment.top()), bottom))  # However little, it shows.
            bar.setBottom(bottom)
            painter.fillRect(bar, series_colour(position))
        if self.stacks.total(day).unknown_calls:
            top, line = (
                segments[-1][1].top() if segments else slot.bottom(),
                self.fontMetrics().height(),
            )
            painter.setFont(font(0.9, QFont.Weight.Bold))
            painter.setPen(QColor(colours().text))
            painter.drawText(QRectF(slot.left(), top - line - 2, slot.width(), line), _CENTRED, "?")
