"""This module builds the buttons at the foot of the sidebar.

In a low window they are only icons.
"""

from PySide6.QtWidgets import QGridLayout, QWidget

from kxen_desktop.ui.widgets.buttons import Button

_ICONS_IN_A_ROW = 5
_MOST_OF_HEIGHT = 0.42


class Links(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._buttons: list[Button] = []
        self._are_icons = False
        self._grid = QGridLayout(self)
        self._grid.setSpacing(0)
        self._grid.setContentsMargins(0, 0, 0, 0)

    def add(self, button: Button) -> None:
        self._grid.addWidget(button, len(self._buttons), 0)
        self._buttons.append(button)

    def fit(self, room: int) -> None:
        needed = (self.fontMetrics().height() + 16) * len(self._buttons)
        if (are_icons := needed > room * _MOST_OF_HEIGHT) == self._are_icons:
            return
        self._are_icons, across = are_icons, _ICONS_IN_A_ROW if are_icons else 1
        for number, button in enumerate(self._buttons):
            self._grid.removeWidget(button)
            button.set_icon_only(are_icons)
            self._grid.addWidget(button, *divmod(number, across))
