"""A card holds rows, with name and explanation on the left and controls on the right."""

from collections.abc import Callable, Sequence
from dataclasses import field

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from kxen_desktop.frozen import frozen
from kxen_desktop.ui.theme.tokens import small_font
from kxen_desktop.ui.widgets.buttons import Button, Kind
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
        self._opener: Button | None = None
        texts = column(Stretch, self.name, self.hint, Stretch, gap=2)
        top = row((texts, 1), *controls, gap=8)
        for control in controls:
            top.setAlignment(control, Qt.AlignmentFlag.AlignVCenter)
        column(top, *([below] if below else []), on=self, gap=8, margins=(14, 10, 12, 10))
        self.set_hint(hint)

    def open_by(self, button: Button) -> None:
        """Make a click anywhere in the row count as one on `button`."""
        self._opener = button
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.hint.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = event.button() == Qt.MouseButton.LeftButton
        if self._opener and is_click and self.rect().contains(event.position().toPoint()):
            self._opener.click()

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


@frozen
class Act:
    """An Act describes a button. With an icon, the button shows only that."""

    name: str
    run: Callable[[], object] = field(compare=False)
    icon: str = ""


@frozen
class Line:
    name: str
    hint: str = ""
    acts: Sequence[Act] = ()


class ActionCard(Card):
    """This card remakes only the rows that have changed, so that the focus stays where it is."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Line] = []

    def show_lines(self, lines: list[Line]) -> None:
        before, self.lines = self.lines, lines
        if [it.acts for it in before] != [it.acts for it in lines]:
            self.set_rows([self._row(number, it) for number, it in enumerate(lines)])
        for each, line in zip(self.rows, lines, strict=True):
            each.name.setText(line.name)
            each.set_hint(line.hint)

    def _row(self, number: int, line: Line) -> CardRow:
        buttons = []
        for place, act in enumerate(line.acts):
            kind: Kind = "quiet" if act.icon else "plain"
            buttons.append(Button(act.name, act.icon, kind, icon_only=bool(act.icon)))
            buttons[-1].clicked.connect(lambda _=False, at=place: self.lines[number].acts[at].run())
        made = CardRow(line.name, line.hint, *buttons)
        if [it.icon for it in line.acts] == ["chevron-right"]:
            made.open_by(buttons[0])
        return made
