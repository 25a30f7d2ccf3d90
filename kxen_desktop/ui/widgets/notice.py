"""A notice is a tinted strip that says what happened and offers what can be done."""

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from kxen_desktop.ui.theme.tokens import Tone, font, small_font
from kxen_desktop.ui.widgets.labels import IconLabel, Label, restyle
from kxen_desktop.ui.widgets.layouts import Stretch, column, row

_ICONS = {"danger": "circle-alert", "warning": "triangle-alert", "success": "circle-check"}


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._icon = IconLabel("info")
        self.headline = Label(font=font(1, QFont.Weight.Medium), wrap=True)
        self.detail = Label(tone="muted", font=small_font(), wrap=True, selectable=True)
        texts = column(Stretch, self.headline, self.detail, Stretch, gap=3)
        self._row = row(self._icon, (texts, 1), on=self, margins=(12, 8, 10, 8))
        self.hide()

    def add_buttons(self, *buttons: QWidget) -> None:
        for button in buttons:
            self._row.addWidget(button)

    def show_text(self, tone: Tone, headline: str, detail: str = "", icon: str = "") -> None:
        restyle(self, "tone", tone)
        self._icon.set_icon(icon or _ICONS.get(tone, "info"), tone)
        self.headline.setText(headline)
        self.detail.setText(detail)
        self.detail.setVisible(bool(detail))
        self.setAccessibleName(headline)
        self.show()
