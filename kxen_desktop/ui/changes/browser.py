"""This module lists changed files, with the diff of the one that is picked."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QWidget

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.workspace.files import Difference
from kxen_desktop.engine.workspace.patches import parse_patch
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.checkpoints.git import FileChange
from kxen_desktop.ui import display
from kxen_desktop.ui.changes.file_list import MOST_LISTED, FileList
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.diff.sheet import Sheet, sheet_of
from kxen_desktop.ui.diff.view import DiffView
from kxen_desktop.ui.theme.tokens import letters, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import ElidedLabel, Label
from kxen_desktop.ui.widgets.layouts import column, row
from kxen_desktop.ui.widgets.notice import Notice

_ROWS_IN_SIGHT = 5
_ANY_SIZE = 2**24 - 1


class DiffBrowser(QWidget):
    """With room, the list stands beside the diff, and otherwise above it."""

    ticked = Signal()

    def __init__(self, context: AppContext, diff: DiffView | None = None, *buttons: Button) -> None:
        """Without a view of the caller's own, it is for choosing files, and each has a box."""
        super().__init__()
        self._context = context
        self.difference = Difference()
        self.list = FileList(has_ticks=diff is None)
        self.all_box = QCheckBox(self.tr("All files"))
        self.diff = diff or DiffView(context, self.tr("Diff"))
        self.split_button = Button(self.tr("Side by side"), "columns-2", "quiet", icon_only=True)
        self._name = ElidedLabel(tone="muted", font=small_font())
        self._rest = Label("", "muted", small_font(), wrap=True)
        self.notice, self.again_button = Notice(), Button(self.tr("Try Again"))
        self.notice.add_buttons(self.again_button)
        self._shown: tuple[FileChange | None, Difference] = (None, self.difference)
        self._drawn: FileChange | None = None
        self._awaited = ""  # The file to pick once the list is there.
        self._files = QWidget()
        column(self.all_box, self.list, self._rest, on=self._files, gap=4)
        heading = row((self._name, 1), *buttons, self.split_button, gap=0, margins=(8, 0, 0, 0))
        shown = column(heading, self.notice, (self.diff, 1), gap=2)
        self._box = column(self._files, (shown, 1), on=self, gap=6)
        self.all_box.setVisible(diff is None)
        self.list.selectionModel().currentChanged.connect(self._read_diff)
        self.list.rows.itemChanged.connect(self._note_ticks)
        self.all_box.clicked.connect(self._tick_all)
        self.again_button.clicked.connect(self._read_diff)
        self.split_button.clicked.connect(self._toggle_split)

    @property
    def path(self) -> str | None:
        return change.path if (change := self._picked) else None

    @property
    def is_current(self) -> bool:
        """Say whether the diff on show is that of the picked file as it is listed."""
        return self._drawn == self._picked

    @property
    def ticked_paths(self) -> list[str]:
        """A file beyond the end of the list goes by its author, unless all are ticked."""
        changes, authors = self.difference.changes, self.difference.authors
        paths = [it.path for at, it in enumerate(changes[:MOST_LISTED]) if self.list.is_ticked(at)]
        rest = [it.path for it in changes[MOST_LISTED:]]
        takes_all = self.all_box.isChecked()
        return paths + [it for it in rest if takes_all or (paths and authors[it].is_only_ours)]

    def pick(self, path: str) -> None:
        paths = [it.path for it in self.difference.changes[:MOST_LISTED]]
        self._awaited = "" if path in paths else path
        if path in paths:
            self.list.setCurrentIndex(self.list.rows.index(paths.index(path), 0))

    def show_difference(self, difference: Difference) -> None:
        if difference == self.difference:
            return
        picked, self.difference = self.path, Difference()
        self.list.show_files(difference)
        self.difference, paths = difference, [it.path for it in difference.changes[:MOST_LISTED]]
        rest = len(difference.changes) - len(paths)
        self._rest.setText(self.tr("And {count} more files.").format(count=display.count(rest)))
        self._rest.setVisible(rest > 0)
        self._fit()
        if paths and self._awaited:
            picked, self._awaited = self._awaited, ""
        if picked not in paths:
            picked = next(iter(difference.own_paths), None)
        self.list.setCurrentIndex(
            self.list.rows.index(paths.index(picked) if picked in paths else 0, 0)
        )
        if not paths:
            self._read_diff()
        self.all_box.setChecked(len(self.difference.own_paths) == len(difference.changes))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    @property
    def _picked(self) -> FileChange | None:
        index, changes = self.list.currentIndex(), self.difference.changes
        return changes[index.row()] if index.isValid() and changes else None

    def _fit(self) -> None:
        is_wide, directions = self.width() > letters(110), QBoxLayout.Direction
        self._box.setDirection(directions.LeftToRight if is_wide else directions.TopToBottom)
        self._files.setMaximumWidth(letters(40) if is_wide else _ANY_SIZE)
        self._files.setMinimumWidth(letters(40) if is_wide else 0)
        self.list.fit_rows(_ROWS_IN_SIGHT)
        if is_wide:
            self.list.setMaximumHeight(_ANY_SIZE)

    def _read_diff(self) -> None:
        change, files = self._picked, self.difference
        if change is None and self.list.rows.rowCount():
            return  # The list is being filled.
        if change == self._shown[0] and self.notice.isHidden():
            return
        self.notice.hide()
        self._shown = wanted = change, files
        self._name.setText(well_formed(change.path) if change else "")
        if change is None:
            self.diff.show_sheet(Sheet())
            return
        step = self._context.root.storage.bulk_gate.step

        def show(sheet: Sheet) -> None:
            if self._shown is wanted:
                self._drawn = change
                self.diff.show_sheet(sheet, partial(_texts, files.content, change))

        def fail(error: Exception) -> None:
            """Nobody asked for this read, and its worktree may just have been removed."""
            if self._shown is wanted:
                self.notice.show_text("warning", self.tr("The diff cannot be shown"), str(error))
                self.diff.show_sheet(Sheet())
            if not isinstance(error, KxenError):
                self._context.tasks.report(error)

        self._context.tasks.run(
            lambda: sheet_of(change.path, parse_patch(files.patch(change.path), step), step),
            owner=self,
            done=show,
            failed=fail,
        )

    def _toggle_split(self) -> None:
        self.diff.set_split(is_split := not self.diff.is_split)
        name = self.tr("One column") if is_split else self.tr("Side by side")
        self.split_button.set_face(name, "rows-2" if is_split else "columns-2")

    def _note_ticks(self) -> None:
        self.all_box.setChecked(all(map(self.list.is_ticked, range(self.list.rows.rowCount()))))
        self.ticked.emit()

    def _tick_all(self, is_ticked: bool) -> None:
        with QSignalBlocker(self.list.rows):
            for at in range(self.list.rows.rowCount()):
                self.list.tick(at, is_ticked)
        self.list.viewport().update()
        self.ticked.emit()


def _texts(content: Callable[[str], bytes], change: FileChange) -> list[str]:
    blobs = change.old_blob, change.new_blob
    return [content(it).decode(errors="replace") if it.strip("0") else "" for it in blobs]
