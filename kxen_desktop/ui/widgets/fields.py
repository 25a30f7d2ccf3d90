"""These fields show a stored value, and say when the user has finished changing it."""

import math
import re
from collections.abc import Sequence

from PySide6.QtCore import QLocale, Qt, Signal
from PySide6.QtWidgets import QFrame, QTabBar

from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.ui.theme.tokens import letters
from kxen_desktop.ui.widgets.labels import restyle
from kxen_desktop.ui.widgets.layouts import column
from kxen_desktop.ui.widgets.text_input import ComboBox, LineEdit, MessageEdit

_LARGEST = 2**53


class TextField(LineEdit):
    committed = Signal(object)

    def __init__(self, name: str, placeholder: str = "") -> None:
        super().__init__(name, placeholder)
        self.editingFinished.connect(self._finish)

    def show_text(self, text: str) -> None:
        if not self.isModified():  # What is being typed stays.
            self.setText(text)

    def _finish(self) -> None:
        if self.isModified():
            self._commit(self.text().strip())

    def _commit(self, text: str) -> None:
        self.setModified(False)
        self.committed.emit(text)


class NumberField(TextField):
    """An empty NumberField means that the value is not set, and commits None."""

    refused = Signal(str)

    def __init__(self, name: str, placeholder: str, *, whole: bool = True, least: int = 0) -> None:
        super().__init__(name, placeholder)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setFixedWidth(letters(20))
        self._whole, self._least = whole, least

    def abandon(self) -> None:
        self.setModified(False)
        restyle(self, "invalid", False)

    def show_number(self, number: float | None) -> None:
        text = "" if number is None else f"{number:f}".rstrip("0").rstrip(".")
        self.show_text(text.replace(".", QLocale().decimalPoint()))

    def number(self) -> float | None:
        """Return the number as it is typed now, or raise Invalid in words for the user."""
        text = self.text().strip()
        number = self._parsed(text)
        restyle(self, "invalid", bool(text) and number is None)
        if text and number is None:
            wanted = (
                self.tr("{name} must be a whole number from {least} up.")
                if self._whole
                else self.tr("{name} must be a number from {least} up, such as {example}.")
            )
            raise Invalid(
                wanted.format(
                    name=self.accessibleName(), least=self._least, example=QLocale().toString(2.5)
                )
            )
        return number

    def _commit(self, text: str) -> None:
        try:
            number = self.number()
        except Invalid as error:
            self.refused.emit(str(error))
            return
        self.setModified(False)
        self.committed.emit(number)

    def _parsed(self, text: str) -> float | None:
        if self._whole:  # Groups of three can only be thousands here, whichever mark parts them.
            grouped = re.fullmatch(r"\d{1,3}([,._'\s]\d{3})+|\d+", text)
            number = int(re.sub(r"\D", "", text)) if grouped else -1
            return number if self._least <= number <= _LARGEST else None
        plain = text.removeprefix("$").strip().replace(QLocale().decimalPoint(), ".")
        amount = float(plain) if re.fullmatch(r"\d+\.?\d*|\.\d+", plain) else math.nan
        return amount if self._least <= amount <= _LARGEST else None


class ChoiceField(ComboBox):
    committed = Signal(object)

    def __init__(
        self, name: str, choices: Sequence[tuple[str, object]] = (), width: int = 30
    ) -> None:
        super().__init__(name)
        self.setFixedWidth(letters(width))
        self._choices: list[tuple[str, object]] = []
        self.offer(choices)
        self.activated.connect(lambda position: self.committed.emit(self._choices[position][1]))

    @property
    def value(self) -> object:
        return self._choices[self.currentIndex()][1] if self.currentIndex() >= 0 else None

    def offer(self, choices: Sequence[tuple[str, object]]) -> None:
        if list(choices) != self._choices:
            self._choices = list(choices)
            self.clear()
            self.addItems([label for label, _ in choices])

    def show_choice(self, value: object) -> None:
        values = [it for _, it in self._choices]
        self.setCurrentIndex(values.index(value) if value in values else -1)


class NoteField(QFrame):
    """A NoteField holds several lines, which are committed when the focus leaves."""

    committed = Signal(object)

    def __init__(self, name: str, placeholder: str) -> None:
        super().__init__()
        self.setObjectName("composer")
        self.edit = MessageEdit(name, enter_submits=False)
        self.edit.setPlaceholderText(placeholder)
        self.setFixedHeight(self.fontMetrics().lineSpacing() * 4 + 24)
        column(self.edit, on=self, margins=6)
        self.edit.focus_changed.connect(self._follow_focus)

    def show_text(self, text: str) -> None:
        if not self.edit.document().isModified() and text != self.edit.text():
            self.edit.setPlainText(text)
            self.edit.document().setModified(False)

    def _follow_focus(self, focused: bool) -> None:
        restyle(self, "focused", focused)
        if not focused and self.edit.document().isModified():
            self.edit.document().setModified(False)
            self.committed.emit(self.edit.text())


class Segments(QTabBar):
    """This widget offers a choice between a few views."""

    def __init__(self, name: str, *labels: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setDrawBase(False)
        self.setExpanding(False)
        self.setUsesScrollButtons(True)  # macOS would cut the labels instead.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for label in labels:
            self.addTab(label)
