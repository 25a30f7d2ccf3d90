"""This module shows a message that is too long for the transcript, a page at a time."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from kxen_desktop.ui import display
from kxen_desktop.ui.search.marks import marks_in
from kxen_desktop.ui.widgets.buttons import Button, CopyButton
from kxen_desktop.ui.widgets.code_view import CodeView
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row

_PAGE = 20_000  # Characters.


class LongTextDialog(QDialog):
    def __init__(self, text: str, marked: str, parent: QWidget) -> None:
        """It opens at the first place of `marked`, if that is given."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("The whole message"))
        self._text, self._marked = text, marked.strip()
        self._pages = max(-(-len(text) // _PAGE), 1)
        self.view = CodeView(self.windowTitle())
        self.place = Label(tone="muted")
        self.back_button = Button(self.tr("Previous page"), "chevron-left", icon_only=True)
        self.next_button = Button(self.tr("Next page"), "chevron-right", icon_only=True)
        self.last_button = Button(self.tr("Last page"), "chevrons-right", icon_only=True)
        copy = CopyButton(self.tr("Copy all"), lambda: text)
        pager = self.back_button, self.place, self.next_button, self.last_button
        column(self.view, row(*pager, Stretch, copy, gap=8), on=self, margins=12)
        self.resize(820, 560)
        self.back_button.clicked.connect(lambda: self._turn_to(self._page - 1))
        self.next_button.clicked.connect(lambda: self._turn_to(self._page + 1))
        self.last_button.clicked.connect(lambda: self._turn_to(self._pages - 1))
        self._turn_to(max(text.lower().find(self._marked.lower()), 0) // _PAGE)

    def _turn_to(self, page: int) -> None:
        self._page = page = min(page, self._pages - 1)
        self.view.show_text(self._text[page * _PAGE : (page + 1) * _PAGE])
        self.view.setExtraSelections(
            marks := marks_in(self.view.document(), self._marked, is_current=True)
        )
        if marks:
            self.view.setTextCursor(marks[0].cursor)
        self.place.setText(
            self.tr("{number} of {count}").format(
                number=display.count(page + 1), count=display.count(self._pages)
            )
        )
        self.back_button.setEnabled(page > 0)
        for button in (self.next_button, self.last_button):
            button.setEnabled(page < self._pages - 1)
