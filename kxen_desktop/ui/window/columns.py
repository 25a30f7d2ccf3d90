"""This module lays out the window's three columns.

Where they do not fit, the side that was asked for last stays.
"""

from PySide6.QtCore import QSignalBlocker, QSize, Signal
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from kxen_desktop.ui.theme.tokens import letters
from kxen_desktop.ui.window.side_panel import SidePanel

_PANEL_WIDTH = 420


class Columns(QSplitter):
    dragged = Signal()

    def __init__(
        self, sidebar: QWidget, middle: QWidget, panel: SidePanel, show_sidebar: QAction, width: int
    ) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self.sidebar_width = width
        self._sidebar, self._panel, self._show_sidebar = sidebar, panel, show_sidebar
        self._middle, self._has_given_way = middle, False
        # Larger fonts get more room, as long as two columns fit into 900 pixels.
        self._least = [min(letters(30), 240), min(letters(64), 630), min(letters(36), 266)]
        self._needed = sum(self._least) + 2
        for column, least in zip((sidebar, middle, panel), self._least, strict=True):
            column.setMinimumWidth(least)
            self.addWidget(column)
        self.setStretchFactor(1, 1)
        self.setSizes([width, 1180 - width - _PANEL_WIDTH, _PANEL_WIDTH])
        self.splitterMoved.connect(self._note_drag)
        show_sidebar.toggled.connect(self._toggle_sidebar)
        panel.about_to_show.connect(self._make_room)
        panel.widened.connect(self._widen)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room(not self._panel.isHidden())
        super().resizeEvent(event)

    def minimumSizeHint(self) -> QSize:
        return QSize(self._needed - self._least[0], 450)

    def _widen(self, is_wide: bool) -> None:
        self._middle.setHidden(is_wide)
        self._sidebar.setVisible(self._show_sidebar.isChecked() and not is_wide)
        self._make_room(not self._panel.isHidden())

    def _make_room(self, has_panel: bool) -> None:
        if self._panel.is_wide:
            return
        is_crowded = has_panel and self.width() < self._needed
        if is_crowded and self._show_sidebar.isChecked():
            self._show_sidebar.setChecked(False)
            self._has_given_way = True
        elif self._has_given_way and not is_crowded:
            self._has_given_way = False
            self._sidebar.show()
            with QSignalBlocker(self._show_sidebar):
                self._show_sidebar.setChecked(True)

    def _toggle_sidebar(self, shown: bool) -> None:
        self._has_given_way = False
        if shown and self.width() < self._needed and not self._panel.isHidden():
            self._panel.toggle(self._panel.wanted)
        self._sidebar.setVisible(shown)

    def _note_drag(self) -> None:
        if self._sidebar.isVisible():
            self.sidebar_width = self._sidebar.width()
            self.dragged.emit()
