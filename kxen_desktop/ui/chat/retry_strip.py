"""This strip counts down to the next try of a request that failed."""

import math

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QFont

from kxen_desktop.engine.events import PendingRetry
from kxen_desktop.ui.display import tooltip
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import ElidedLabel, IconLabel, Label
from kxen_desktop.ui.widgets.layouts import column, row
from kxen_desktop.ui.widgets.strip import Strip


class RetryStrip(Strip):
    stop_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._retry: PendingRetry | None = None
        self.headline = Label(font=font(0.95, QFont.Weight.Medium))
        self.cause = ElidedLabel(tone="muted", font=small_font())
        self.now_button = Button(self.tr("Retry Now"))
        self.stop_button = Button(self.tr("Stop"))
        words = column(self.headline, self.cause, gap=2)
        icon = IconLabel("refresh-cw", "warning")
        row(
            icon,
            (words, 1),
            self.now_button,
            self.stop_button,
            on=self,
            gap=10,
            margins=(12, 8, 8, 8),
        )
        self._clock = QTimer(self, interval=250)
        self._clock.timeout.connect(self._count_down)
        self.now_button.clicked.connect(lambda: self._retry and self._retry.hurry.set())
        self.stop_button.clicked.connect(self.stop_requested)

    def show_retry(self, retry: PendingRetry | None) -> None:
        self._retry = retry
        self.set_wanted(retry is not None)
        self._clock.stop()
        if retry:
            self.cause.setText(retry.cause.rpartition("\n")[2])
            self.cause.setToolTip(tooltip(retry.cause))
            self._count_down()
            self._clock.start()

    def _count_down(self) -> None:
        if retry := self._retry:
            text = (
                self.tr("Retrying in {seconds} s ({number} of {most})")
                if retry.of
                else self.tr("Waiting for the connection. Retrying in {seconds} s")
            )
            seconds = math.ceil(retry.seconds_left)
            self.headline.setText(text.format(seconds=seconds, number=retry.number, most=retry.of))
