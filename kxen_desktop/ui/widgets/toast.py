"""A toast is a brief word on what was just done. It has the window's foot, so it covers nothing."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame

from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, row

_PLAIN_MS, _LINGERING_MS = 5_000, 15_000


class Toast(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("toast")
        self._action: Callable[[], None] | None = None
        self.label = Label()
        self.label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.action_button = Button("", kind="quiet")
        close = Button(self.tr("Dismiss"), "x", "quiet", icon_only=True)
        pieces = Stretch, self.label, self.action_button, Stretch, close
        self._row = row(*pieces, on=self, margins=(14, 0, 4, 0))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        close.clicked.connect(self.hide)
        self.action_button.clicked.connect(self._act)
        self.hide()

    def say(
        self,
        text: str,
        action: tuple[str, Callable[[], None]] | None = None,
        *,
        lingers: bool = False,
    ) -> None:
        # On one line, a long text would widen the window.
        is_long = self.fontMetrics().horizontalAdvance(text) > self.window().width() / 2
        self.label.setText(text)
        self.label.setWordWrap(is_long)
        self._row.setStretchFactor(self.label, 100 * is_long)
        name, self._action = action or ("", None)
        self.action_button.set_face(name)
        self.action_button.setVisible(action is not None)
        self.show()
        self._timer.start(_LINGERING_MS if action or lingers else _PLAIN_MS)
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def _act(self) -> None:
        self.hide()
        if self._action:
            self._action()
