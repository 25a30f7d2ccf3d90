"""This module builds the buttons at the foot of the sidebar.

In a low window they are only icons.
"""

from PySide6.QtWidgets import QBoxLayout, QWidget

from kxen_desktop.ui.widgets.buttons import Button

_LEAST_LINES = 42  # A lower sidebar gives its room to the sessions.


class Links(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._buttons: list[Button] = []
        self._are_icons = False
        self._box = QBoxLayout(QBoxLayout.Direction.TopToBottom, self)
        self._box.setSpacing(0)
        self._box.setContentsMargins(0, 0, 0, 0)

    def add(self, button: Button) -> None:
        self._box.addWidget(button)
        self._buttons.append(button)

    def fit(self, room: int) -> None:
        if (are_icons := room < self.fontMetrics().height() * _LEAST_LINES) != self._are_icons:
            self._are_icons, ways = are_icons, QBoxLayout.Direction
            self._box.setDirection(ways.LeftToRight if are_icons else ways.TopToBottom)
            for button in self._buttons:
                button.set_icon_only(are_icons)
