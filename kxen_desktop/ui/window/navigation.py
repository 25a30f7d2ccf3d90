"""This module builds the sidebar's ways to the pages beside the chat."""

from collections.abc import Callable

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent

from kxen_desktop.ui.theme.tokens import colours, font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import restyle


class PageButton(Button):
    def __init__(self, name: str, icon: str, opens: Callable[[], None]) -> None:
        super().__init__(name, icon, "row")
        self.count = 0
        self._name = name
        self.clicked.connect(opens)

    def set_current(self, current: bool) -> None:
        restyle(self, "current", current)

    def set_count(self, count: int) -> None:
        self.count = count
        self.setAccessibleName(f"{self._name} ({count})" if count else self._name)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font(0.85, QFont.Weight.DemiBold))
            height = painter.fontMetrics().height() + 4
            width = max(painter.fontMetrics().horizontalAdvance(str(self.count)) + 12, height)
            badge = QRect(self.width() - width - 8, (self.height() - height) // 2, width, height)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours().warning))
            if self.property("iconOnly"):
                painter.drawEllipse(self.width() // 2 + 6, 5, 8, 8)
                return
            painter.drawRoundedRect(badge, height / 2, height / 2)
            painter.setPen(QColor(colours().page))
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, str(self.count))
