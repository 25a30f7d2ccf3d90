"""A strip is a card above the Composer.

It steps back when something more pressing needs its room.
"""

from PySide6.QtWidgets import QFrame, QSizePolicy


class Strip(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._is_wanted = self._gives_way = False
        self.hide()

    def set_wanted(self, wanted: bool) -> None:
        self._is_wanted = wanted
        self.setVisible(wanted and not self._gives_way)

    def give_way(self, gives_way: bool) -> None:
        self._gives_way = gives_way
        self.set_wanted(self._is_wanted)
