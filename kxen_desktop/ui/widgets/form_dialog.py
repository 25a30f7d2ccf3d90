"""This dialog stays, with all that was typed, until it is saved."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QLayout, QWidget

from kxen_desktop.ui.display import translate
from kxen_desktop.ui.theme.tokens import PAGE_MARGIN
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.layouts import Stretch, column, row
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.page import scrolling

_TALLEST = 580


class FormDialog(QDialog):
    """A FormDialog's `_submit` starts the saving, which ends in `accept` or `fail`."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.notice = Notice()
        self.submit_button = Button("", kind="primary")
        self.submit_button.clicked.connect(self.start)
        for key in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(key), self).activated.connect(self.start)

    @property
    def has_unsaved_text(self) -> bool:
        return self.isVisible() and self._is_changed()

    def start(self) -> None:
        if self.submit_button.isEnabled():
            self.submit_button.setEnabled(False)
            self._submit()

    def fail(self, error: Exception) -> None:
        self.submit_button.setEnabled(True)
        self.notice.show_text("danger", translate("FormDialog", "Not saved"), str(error))

    def reject(self) -> None:
        if not self.has_unsaved_text:
            super().reject()
            return
        question = translate("FormDialog", "Discard what you entered here?")
        discard = partial(self.done, QDialog.DialogCode.Rejected)
        confirm(self, question, "", translate("FormDialog", "Discard"), discard)

    def _lay_out(self, form: QLayout, action: str, width: int) -> None:
        """Put the form above the buttons.

        The dialog is tall enough to need no scrolling where a small screen allows.
        """
        area = scrolling(form)
        foot = self._foot(action, margins=(PAGE_MARGIN, 0, PAGE_MARGIN, 18))
        column((area, 1), foot, on=self, gap=0)
        content = area.widget()
        assert content is not None
        content.ensurePolished()
        height = max(content.heightForWidth(width), content.minimumSizeHint().height())
        self.resize(width, min(height + foot.sizeHint().height(), _TALLEST))

    def _foot(self, action: str, margins: int | tuple[int, int, int, int] = 0) -> QLayout:
        self.submit_button.set_face(action)
        cancel = Button(translate("FormDialog", "Cancel"))
        cancel.clicked.connect(self.reject)
        buttons = row(Stretch, cancel, self.submit_button, gap=8)
        return column(self.notice, buttons, gap=12, margins=margins)

    def _is_changed(self) -> bool:
        return False

    def _submit(self) -> None:
        raise NotImplementedError
