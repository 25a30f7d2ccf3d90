"""This module draws a window's diagrams one at a time, and keeps the latest."""

from __future__ import annotations

from collections import OrderedDict
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from kxen_desktop.cancel import CancelToken
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.drawing.diagrams import DiagramOrder, DrawnDiagram, draw_diagram

_BYTES_KEPT, _DIAGRAMS_KEPT = 64 * 2**20, 100


class DiagramDrawer(QObject):
    """A DiagramDrawer has no queue.

    When it is free, whatever still shows asks again, so nothing is drawn that has scrolled by.
    """

    freed = Signal()

    def __init__(self, context: AppContext, window: QWidget) -> None:
        super().__init__(window)
        self.known: OrderedDict[DiagramOrder, DrawnDiagram | None] = OrderedDict()
        self._tasks = context.tasks
        self._context = context
        self._cancel: CancelToken | None = None
        context.closing.connect(self._stop)

    @staticmethod
    def above(widget: QWidget) -> DiagramDrawer | None:
        within: QObject | None = widget.window()
        while within is not None:
            only = Qt.FindChildOption.FindDirectChildrenOnly
            if drawer := within.findChild(DiagramDrawer, options=only):
                return drawer
            within = within.parent()
        return None

    def ask(self, order: DiagramOrder) -> bool:
        """Say whether the order is in `known`. If it is not, ask again after `freed`."""
        if order in self.known:
            self.known.move_to_end(order)
            return True
        if self._cancel is None and self._context.is_open:
            self._cancel = CancelToken()
            self._tasks.run(
                partial(draw_diagram, order, self._cancel),
                owner=self,
                done=partial(self._keep, order),
                failed=lambda _: self._keep(order, None),
            )
        return False

    def _keep(self, order: DiagramOrder, drawn: DrawnDiagram | None) -> None:
        self._cancel, self.known[order] = None, drawn
        while len(self.known) > 1 and (
            len(self.known) > _DIAGRAMS_KEPT or self._bytes_held() > _BYTES_KEPT
        ):
            self.known.popitem(last=False)
        self.freed.emit()

    def _bytes_held(self) -> int:
        drawn = filter(None, self.known.values())
        return sum(it.whole.sizeInBytes() + it.fitted.sizeInBytes() for it in drawn)

    def _stop(self) -> None:
        if self._cancel:
            self._cancel.cancel()
