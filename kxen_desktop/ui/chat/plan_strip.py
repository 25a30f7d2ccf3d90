"""This strip offers to carry out a plan that was made in Plan mode."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QFont

from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import ElidedLabel, IconLabel, Label
from kxen_desktop.ui.widgets.layouts import column, row
from kxen_desktop.ui.widgets.strip import Strip


class PlanStrip(Strip):
    approved = Signal()

    def __init__(self) -> None:
        super().__init__()
        headline = Label(
            self.tr("Ready to carry out this plan?"), font=font(0.95, QFont.Weight.Medium)
        )
        meaning = self.tr("The mode becomes Accept edits. To change the plan, write below.")
        self.approve_button = Button(self.tr("Approve and Run"), "play", "primary")
        words = column(headline, ElidedLabel(meaning, tone="muted", font=small_font()), gap=2)
        icon = IconLabel("list-checks", "accent")
        row(icon, (words, 1), self.approve_button, on=self, gap=10, margins=(12, 8, 8, 8))
        self.approve_button.clicked.connect(self.approved)
