"""A toast is a brief word on what was just done, floating over the top of the page."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QSize, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QWidget

from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import row

_PLAIN_MS, _LINGERING_MS = 4_000, 15_000
_TOP = 58


class Toast(QFrame):
    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        self.setObjectName("floating")
        self._page = page
        self._action: Callable[[], None] | None = None
        self.label = Label()
        self.action_button = Button("")
        close = Button(self.tr("Dismiss"), "x", "quiet", icon_only=True)
        row(self.label, self.action_button, close, on=self, margins=(14, 6, 6, 6))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        close.clicked.connect(self.hide)
        self.action_button.clicked.connect(self._act)
        page.installEventFilter(self)
        self.hide()

    def say(
        self,
        text: str,
        action: tuple[str, Callable[[], None]] | None = None,
        *,
        lingers: bool = False,
    ) -> None:
        self.label.setText(text)
        name, self._action = action or ("", None)
        self.action_button.set_face(name)
        self.action_button.setVisible(action is not None)
        self.show()
        self._place()
        self._timer.start(_LINGERING_MS if action or lingers else _PLAIN_MS)
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        self.label.setWordWrap(False)
        size, room = self.sizeHint(), int(self._page.width() * 0.9)
        if size.width() > room:
            self.label.setWordWrap(True)
            size = QSize(room, self.heightForWidth(room))
        self.raise_()
        self.setGeometry(
            (self._page.width() - size.width()) // 2, _TOP, size.width(), size.height()
        )

    def _act(self) -> None:
        self.hide()
        if self._action:
            self._action()
