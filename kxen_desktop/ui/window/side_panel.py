"""The window's right side shows one of the open session's panels at a time."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from kxen_desktop.ui.theme.icons import icon
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.fields import Segments
from kxen_desktop.ui.widgets.layouts import Stretch, column, row

_ICONS = {"changes": "file-diff", "branches": "git-branch", "goal": "target", "team": "users"}
_BESIDE_TABS = 90  # The margins and the buttons.


class SidePanel(QFrame):
    changed = Signal()
    widened = Signal(bool)  # Whether it is to fill the window.
    about_to_show = Signal(bool)  # Or to hide.

    def __init__(self, panels: dict[str, QWidget], wanted: str) -> None:
        """`wanted` is the key of the panel to show, or empty."""
        super().__init__()
        self.setObjectName("sidebar")
        self.wanted = wanted if wanted in panels else ""
        self._keys = list(panels)
        self._is_available = False
        self._names = [it.accessibleName() for it in panels.values()]
        self._tabs = Segments(self.tr("Panel"), *self._names)
        self._tabs.setElideMode(Qt.TextElideMode.ElideRight)
        self._stack = QStackedWidget()
        for panel in panels.values():
            self._stack.addWidget(panel)
        close = Button(self.tr("Hide the panel"), "x", "quiet", icon_only=True)
        self.is_wide = False
        self.widen_button = Button(
            self.tr("Fill the window"), "maximize-2", "quiet", icon_only=True
        )
        column(
            row(self._tabs, Stretch, self.widen_button, close, gap=0),
            (self._stack, 1),
            on=self,
            margins=(8, 10, 8, 8),
        )
        self._tabs.currentChanged.connect(lambda position: self._want(self._keys[position]))
        close.clicked.connect(lambda: self._want(""))
        self.widen_button.clicked.connect(lambda: self.set_wide(not self.is_wide))

    def open(self, key: str) -> None:
        self._want(key)

    def set_wide(self, is_wide: bool) -> None:
        if is_wide != self.is_wide:
            self.is_wide = is_wide
            name = self.tr("Back beside the chat") if is_wide else self.tr("Fill the window")
            self.widen_button.set_face(name, "minimize-2" if is_wide else "maximize-2")
            self.widened.emit(is_wide)

    def toggle(self, key: str) -> None:
        self._want("" if key == self.wanted else key)

    def set_available(self, available: bool) -> None:
        self._is_available = available
        self._update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_tabs()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.isVisible():
            self._fit_tabs()
        super().changeEvent(event)

    def _fit_tabs(self) -> None:
        """Where the names do not fit, each tab is its icon."""
        tabs = self._tabs
        for has_room in (True, False):
            for position, (key, name) in enumerate(zip(self._keys, self._names, strict=True)):
                tabs.setTabText(position, name * has_room)
                tabs.setTabIcon(position, QIcon() if has_room else icon(_ICONS[key]))
                tabs.setTabToolTip(position, name * (not has_room))
                tabs.setAccessibleTabName(position, name)
            if tabs.sizeHint().width() <= self.width() - _BESIDE_TABS:
                break

    def _want(self, key: str) -> None:
        if key != self.wanted:
            self.wanted = key
            self._update()
            self.changed.emit()

    def _update(self) -> None:
        if self.wanted:
            self._tabs.setCurrentIndex(self._keys.index(self.wanted))
            self._stack.setCurrentIndex(self._keys.index(self.wanted))
        is_shown = self._is_available and bool(self.wanted)
        if not is_shown:
            self.set_wide(False)
            self.hide()
        self.about_to_show.emit(is_shown)
        self.setVisible(is_shown)
