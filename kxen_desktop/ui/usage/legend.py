"""The chart's legend is also its read-out, of the picked day or else of the whole range."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QFont,
    QFontMetrics,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

from kxen_desktop.ui import display
from kxen_desktop.ui.theme.tokens import font
from kxen_desktop.ui.usage.chart import UsageChart, series_colour
from kxen_desktop.ui.widgets.rows import paint_title

_COLUMN_WIDTH = 320


class Legend(QWidget):
    def __init__(self, chart: UsageChart) -> None:
        super().__init__()
        self.headline = ""
        self.entries: list[tuple[str, str]] = []
        self._chart = chart
        chart.day_changed.connect(self._read_out)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        line, columns = self._line(), self._columns()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_title(
                painter,
                QRect(0, 0, self.width(), line),
                self.headline,
                font(1, QFont.Weight.Medium),
                "text",
            )
            width = (self.width() + 24) // columns
            for position, (name, figure) in enumerate(self.entries):
                down, across = divmod(position, columns)
                area = QRect(across * width, (down + 1) * line + 4, width - 24, line)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(series_colour(position))
                painter.drawRoundedRect(QRectF(area.left(), area.center().y() - 4, 10, 10), 2, 2)
                area.setLeft(area.left() + 18)
                named = min(
                    QFontMetrics(font(0.95)).horizontalAdvance(name) + 2, area.width() * 6 // 10
                )
                paint_title(
                    painter, area.adjusted(0, 0, named - area.width(), 0), name, font(0.95), "text"
                )
                paint_title(painter, area.adjusted(named + 8, 0, 0, 0), figure, font(0.85), "muted")

    def _read_out(self) -> None:
        stacks, day = self._chart.stacks, self._chart.day
        total = stacks.total(day)
        pieces = [
            display.date(day)
            if day
            else self.tr("Last {count} days").format(count=len(stacks.days))
        ]
        if figure := display.spent(total):
            pieces += [figure, self.tr("cost {cost}").format(cost=display.cost(total))]
        else:
            pieces.append(self.tr("nothing spent"))
        self.headline = "  ·  ".join(pieces)
        self.entries = [(name, display.spent(stacks.of(name, day)) or "–") for name in stacks.names]
        spoken = "; ".join(
            [self.headline, *(f"{name}: {it}" for name, it in self.entries if it != "–")]
        )
        self._chart.setAccessibleDescription(spoken)
        if self._chart.hasFocus():
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self._chart, spoken))
        self._fit()
        self.update()

    def _fit(self) -> None:
        self.setFixedHeight((1 - (-len(self.entries) // self._columns())) * self._line() + 4)

    def _line(self) -> int:
        return self.fontMetrics().height() + 6

    def _columns(self) -> int:
        return max(self.width() // _COLUMN_WIDTH, 1)
