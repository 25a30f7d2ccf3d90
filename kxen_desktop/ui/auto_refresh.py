"""This module keeps a widget up to date while it is in sight."""

from collections.abc import Callable
from types import UnionType
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from kxen_desktop.store.base.feed import Change
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead

T = TypeVar("T")


class AutoRefresh(QObject):
    """An AutoRefresh reads when its widget is shown, and at each change of the given kinds."""

    def __init__(
        self,
        context: AppContext,
        widget: QWidget,
        kinds: type[Change] | UnionType,
        prepare: Callable[[], Callable[[], T]],
        show: Callable[[T], object],
    ) -> None:
        super().__init__(widget)
        self._context, self._widget, self._kinds = context, widget, kinds
        self._read = CoalescedRead(context.tasks, self, prepare, show)
        widget.installEventFilter(self)
        context.changed.connect(self._follow)

    def request(self) -> None:
        if self._widget.isVisible() and self._context.is_open:
            self._read.request()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            watched.event(event)  # First, since it may change what is to be read.
            self.request()
            return True
        return False

    def _follow(self, change: Change) -> None:
        if isinstance(change, self._kinds):
            self.request()
