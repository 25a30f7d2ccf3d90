"""This button holds a sentence, which Qt's own cannot wrap."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QPushButton, QSizePolicy

from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column


class WrappingButton(QPushButton):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.setAccessibleName(text)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        label = Label(text, wrap=True)
        label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._layout = column(label, on=self, margins=(12, 7, 12, 7))

    def sizeHint(self) -> QSize:
        return self._layout.sizeHint()
