"""These dialogs choose files and folders. No dialog blocks: each answers through a callback."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QListView, QToolButton, QWidget

from kxen_desktop.ui.theme.icons import icon

# Where the system has no dialog, Qt's own is used, whose black arrows vanish in the dark theme.
_ICONS = {
    "backButton": "arrow-left",
    "forwardButton": "arrow-right",
    "toParentButton": "arrow-up",
    "newFolderButton": "folder-plus",
    "listModeButton": "list",
    "detailModeButton": "table",
}


def choose_folder(parent: QWidget, title: str, start: Path, then: Callable[[Path], object]) -> None:
    dialog = _dialog(parent, title, start, QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.fileSelected.connect(lambda path: then(Path(path)))
    _open(dialog)


def choose_files(
    parent: QWidget, title: str, start: Path, then: Callable[[list[Path]], object]
) -> None:
    dialog = _dialog(parent, title, start, QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(lambda paths: then([Path(path) for path in paths]))
    _open(dialog)


def choose_file_to_save(
    parent: QWidget, title: str, suggested: Path, then: Callable[[Path], object]
) -> None:
    dialog = _dialog(parent, title, suggested.parent, QFileDialog.FileMode.AnyFile)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggested.suffix)
    dialog.selectFile(suggested.name)
    dialog.fileSelected.connect(lambda path: then(Path(path)))
    _open(dialog)


def _dialog(parent: QWidget, title: str, start: Path, mode: QFileDialog.FileMode) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(start))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(mode)
    return dialog


def _open(dialog: QFileDialog) -> None:
    dialog.open()
    for button in dialog.findChildren(QToolButton):
        if name := _ICONS.get(button.objectName()):
            button.setIcon(icon(name, "text"))
    field = dialog.findChild(QLineEdit, "fileNameEdit")
    rows = dialog.findChild(QListView, "listView")
    if field and rows:
        _keep_what_is_typed(field, rows)


def _keep_what_is_typed(field: QLineEdit, rows: QListView) -> None:
    """Let keys that arrive ahead of the focus count like any others.

    Qt selects the row that the text names. If the field lacks the focus, it also keeps the rows
    of earlier keys and writes them back into the field, and then closes without a choice.
    """
    selection = rows.selectionModel()

    def before_qt_selects() -> None:
        if not field.hasFocus():
            selection.blockSignals(True)
            selection.clear()

    field.textEdited.connect(before_qt_selects)
    field.textChanged.connect(lambda: selection.blockSignals(False))
