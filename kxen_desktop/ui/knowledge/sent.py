"""This module shows the knowledge that went with one turn, word for word."""

from functools import partial

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QWidget

from kxen_desktop.store.knowledge.sent import SentPiece
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.code_view import CodeView
from kxen_desktop.ui.widgets.list_dialog import ListDialog

translate = display.translate


class SentDialog(ListDialog):
    def __init__(
        self, context: AppContext, session_id: str, prompt_id: str, parent: QWidget
    ) -> None:
        note = translate(
            "SentDialog", "As it was then, beside the conversation and your instructions."
        )
        super().__init__(parent, translate("SentDialog", "Knowledge sent with this turn"), note, "")
        self.text = CodeView(self.tr("Its text"))
        self.text.hide()
        self.add_below(self.text)
        self.resize(680, 540)
        self._pieces: list[SentPiece] = []
        self.list.selectionModel().currentChanged.connect(self._show_text)
        read = partial(context.root.knowledge.sent.of, session_id, prompt_id)
        context.tasks.read(
            read, owner=self, done=self._show, failed=lambda it: self.show_rows(str(it))
        )

    def _show(self, pieces: list[SentPiece]) -> None:
        reasons = {
            "always": ("scale", self.tr("always sent")),
            "file": ("scale", self.tr("for a file in play")),
            "relevant": ("sticky-note", self.tr("matched the message")),
            "listed": ("list", self.tr("only named, to be loaded")),
            "invoked": ("square-slash", self.tr("you asked for it")),
        }
        self._pieces = pieces
        for it in pieces:
            icon, why = reasons[it.why]
            self.add_row(icon, it.id, f"{display.scope_name(it.scope)}  ·  {why}", None)
        self.text.setVisible(bool(pieces))
        self.show_rows(self.tr("None is recorded for this turn."))

    def _show_text(self, index: QModelIndex) -> None:
        self.text.show_text(self._pieces[index.row()].text if index.isValid() else "")
