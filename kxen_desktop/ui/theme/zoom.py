"""This module holds how far the text of conversations is zoomed, for all windows alike."""

from functools import cache

from PySide6.QtCore import QCoreApplication, QObject, Signal
from PySide6.QtGui import QFont

_STEPS = (70, 80, 90, 100, 110, 125, 150, 175, 200, 250)


class TextZoom(QObject):
    changed = Signal(float)  # By this factor.

    def __init__(self, parent: QObject | None) -> None:
        super().__init__(parent)
        self.percent = 100

    def set_percent(self, percent: int) -> None:
        before, self.percent = self.percent, min(max(percent, _STEPS[0]), _STEPS[-1])
        if self.percent != before:
            self.changed.emit(self.percent / before)

    def zoom_in(self) -> None:
        self.set_percent(min((it for it in _STEPS if it > self.percent), default=self.percent))

    def zoom_out(self) -> None:
        self.set_percent(max((it for it in _STEPS if it < self.percent), default=self.percent))

    def reset(self) -> None:
        self.set_percent(100)


@cache
def text_zoom() -> TextZoom:
    return TextZoom(QCoreApplication.instance())


def zoomed(font: QFont) -> QFont:
    result = QFont(font)
    result.setPointSizeF(font.pointSizeF() * text_zoom().percent / 100)
    return result
