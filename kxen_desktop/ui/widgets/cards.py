"""A card of rows, each with its name and explanation on the left and its controls on the right."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from kxen_desktop.ui.theme.tokens import small_font
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Item, Stretch, column, empty, row, rule
from kxen_desktop.ui.widgets.page import heading


class CardRow(QWidget):
    def __init__(
        self, name: str, hint: str, *controls: QWidget, below: QWidget | None = None
    ) -> None:
        super().__init__()
        self.name = Label(name, wrap=True)
        self.hint = Label("", "muted", small_font(), wrap=True, selectable=True)
        self.controls = controls
        texts = column(Stretch, self.name, self.hint, Stretch, gap=2)
        top = row((texts, 1), *controls, gap=8)
        for control in controls:
            top.setAlignment(control, Qt.AlignmentFlag.AlignVCenter)
        column(top, *([below] if below else []), on=self, gap=8, margins=(14, 10, 12, 10))
        self.set_hint(hint)

    def set_hint(self, hint: str) -> None:
        self.hint.setText(hint)
        self.hint.setVisible(bool(hint))


class Card(QFrame):
    def __init__(self, *rows: CardRow) -> None:
        super().__init__()
        self.setObjectName("card")
        self.rows: list[CardRow] = []
        self._column = column(on=self, gap=0)
        self.set_rows(list(rows))

    def set_rows(self, rows: list[CardRow]) -> None:
        empty(self._column)
        self.rows = rows
        for position, each in enumerate(rows):
            if position:
                self._column.addWidget(rule())
            self._column.addWidget(each)


def titled(title: str, note: str, *content: Item, tools: tuple[QWidget, ...] = ()) -> QLayout:
    notes = [Label(note, "muted", wrap=True)] if note else []
    top = row(heading(title), Stretch, *tools, gap=8)
    return column(top, *notes, *content, gap=8, margins=(0, 0, 0, 16))
