"""This module provides buttons whose icons follow the theme."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QKeyEvent, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QPushButton

from kxen_desktop.ui.display import tooltip
from kxen_desktop.ui.theme.icons import blank_icon, icon
from kxen_desktop.ui.theme.tokens import Tone
from kxen_desktop.ui.widgets.labels import restyle
from kxen_desktop.ui.widgets.text_input import is_enter

Kind = Literal["plain", "primary", "quiet", "row"]

_CONFIRMATION_MS = 1500


class Button(QPushButton):
    def __init__(
        self, text: str, icon_name: str = "", kind: Kind = "plain", *, icon_only: bool = False
    ) -> None:
        super().__init__()
        self._icon_only = icon_only
        self._was_shown = False
        self._icon_name = icon_name
        self.setProperty("kind", kind)
        self.setProperty("iconOnly", icon_only)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the caret where it was.
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.set_face(text, icon_name)

    def set_face(self, text: str, icon_name: str = "") -> None:
        self._text, self._icon_name = text, icon_name
        self.setAccessibleName(text)
        if self._icon_only:
            self.setToolTip(tooltip(text))
        else:
            gap = " " if icon_name else ""
            self.setText(gap + text.replace("&", "&&"))
        self._paint_icon()

    def set_icon_only(self, icon_only: bool) -> None:
        self._icon_only, name = icon_only, self.accessibleName()
        self.setText("")
        self.setToolTip("")
        self.set_face(self._text, self._icon_name)
        self.setAccessibleName(name)
        restyle(self, "iconOnly", icon_only)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_enter(event) and not event.isAutoRepeat():
            self.click()
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._was_shown:
            self._was_shown = True
            self._paint_icon()

    def changeEvent(self, event: QEvent) -> None:
        if self._was_shown and event.type() == QEvent.Type.StyleChange:
            self._paint_icon()
        super().changeEvent(event)

    def _paint_icon(self) -> None:
        """A button that has never been shown gets a blank of the same size, which costs nothing."""
        if self._icon_name:
            tone: Tone = "on_accent" if self.property("kind") == "primary" else "muted"
            tone = "page" if self.objectName() == "stop" else tone
            self.setIcon(icon(self._icon_name, tone) if self._was_shown else blank_icon())


class RemoveButton(Button):
    def __init__(self, name: str) -> None:
        super().__init__(name, "x", "quiet", icon_only=True)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore a second click, which would land on whatever has moved under the pointer."""


class CopyButton(Button):
    def __init__(self, name: str, content: Callable[[], str], *, icon_only: bool = False) -> None:
        super().__init__(name, "copy", "quiet", icon_only=icon_only)
        self._name = name
        self._content = content
        self.clicked.connect(self._copy)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._content())
        self.set_face(self.tr("Copied"), "check")
        QTimer.singleShot(_CONFIRMATION_MS, self, self._reset)

    def _reset(self) -> None:
        self.set_face(self._name, "copy")
