"""Qt's own file dialog, which is what a system without one shows."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from kxen_desktop.ui.widgets.file_dialogs import choose_folder


@pytest.mark.parametrize("focused", [True, False])
def test_a_typed_folder_is_chosen_even_before_the_dialog_has_the_focus(qtbot, tmp_path, focused):
    for name in ("work", "work-notes"):
        (tmp_path / name).mkdir()
    parent, chosen = QWidget(), []
    qtbot.addWidget(parent)
    choose_folder(parent, "Choose", tmp_path, chosen.append)
    field = parent.findChild(QFileDialog).findChild(QLineEdit, "fileNameEdit")
    qtbot.waitUntil(field.hasFocus)
    if not focused:
        field.clearFocus()
        field.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    qtbot.keyClicks(field, "work-notes")
    qtbot.keyClick(field, Qt.Key.Key_Return)

    assert chosen == [tmp_path / "work-notes"]
