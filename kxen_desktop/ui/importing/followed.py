"""This card lets the user say, for each other program, whether its history is followed."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from kxen_desktop.engine.importing.places import usual_folder
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.usage.imports import TOOL_NAMES, Tool
from kxen_desktop.ui.auto_refresh import AutoRefresh
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.cards import Card, CardRow, titled

_State = tuple[Path, bool, bool]  # Where it is, whether that exists, and whether it is followed.


def _read(root: DataRoot) -> dict[Tool, _State]:
    sources = root.mirrors.read_or_empty().sources
    paths = {it: Path(sources[it].path) if it in sources else usual_folder(it) for it in TOOL_NAMES}
    return {tool: (it, it.exists(), tool in sources) for tool, it in paths.items()}


class FollowedHistories(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.boxes = {tool: QCheckBox() for tool in TOOL_NAMES}
        self._rows = {tool: CardRow(TOOL_NAMES[tool], " ", it) for tool, it in self.boxes.items()}
        note = self.tr(
            "Kxen reads these folders, and keeps a copy of each session, also after its program "
            "deletes it. They are never changed, and nothing leaves this computer."
        )
        self.setLayout(titled(self.tr("Follow their history"), note, Card(*self._rows.values())))
        for tool, box in self.boxes.items():
            box.setAccessibleName(TOOL_NAMES[tool])
            box.clicked.connect(partial(self._choose, tool))
        read = partial(_read, context.root)
        AutoRefresh(context, self, DocumentChanged, lambda: read, self._show)

    def _choose(self, tool: Tool, *_: object) -> None:
        edits = self._context.edits.mirrors
        if self.boxes[tool].isChecked():
            self._context.tasks.save(partial(edits.follow, tool, usual_folder(tool)))
        else:
            self._context.tasks.save(partial(edits.stop_following, tool))

    def _show(self, states: dict[Tool, _State]) -> None:
        for tool, (path, exists, is_followed) in states.items():
            missing = self.tr("Not found at {path}").format(path=path)
            self._rows[tool].set_hint(str(path) if exists else missing)
            self.boxes[tool].setChecked(is_followed)
