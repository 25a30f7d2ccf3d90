"""This dialog lists the session's latest rewinds and reverts, of which any can be undone."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from kxen_desktop.store.checkpoints.rewind import Point
from kxen_desktop.store.checkpoints.shadow import some_of
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.list_dialog import ListDialog

translate = QCoreApplication.translate


class UndoDialog(ListDialog):
    def __init__(
        self, context: AppContext, session_id: str, undo: Callable[[int], None], parent: QWidget
    ) -> None:
        note = translate(
            "Undo",
            "The files and messages that it changed go back to how they were before it. "
            "What came since is kept, so this can be undone in its turn.",
        )
        super().__init__(
            parent, translate("Undo", "Undo a rewind or revert"), note, translate("Undo", "Undo")
        )
        self.chosen.connect(undo)
        read = partial(context.root.rewinds.points, session_id)
        context.tasks.read(read, owner=self, done=self._show)

    def _show(self, points: list[Point]) -> None:
        for point in points:
            icon = "undo-2" if point.is_undo else "rotate-ccw-clock"
            self.add_row(icon, self._title(point), display.day_and_time(point.at), point.turn)
        self.show_rows(self.tr("Nothing has been rewound in this session."))

    def _title(self, point: Point) -> str:
        if point.is_undo:
            return self.tr("Undid a rewind or revert")
        if point.files and point.files.only:
            return self.tr("Reverted {file}").format(file=some_of(point.files.only))
        if point.files and point.log:
            return self.tr("Rewound the files and the conversation")
        return self.tr("Rewound the files") if point.files else self.tr("Rewound the conversation")
