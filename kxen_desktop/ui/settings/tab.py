"""This module holds what the tabs share."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.settings.snapshot import SettingsSnapshot
from kxen_desktop.ui.widgets.fields import NumberField


class Tab(QWidget):
    saved = Signal()
    failed = Signal(str)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context = context
        self.edits = context.edits.settings

    def show_snapshot(self, snapshot: SettingsSnapshot) -> None:
        raise NotImplementedError

    def save(self, write: Callable[[], object]) -> None:
        self.context.tasks.save(
            write,
            owner=self,
            done=lambda _: self.saved.emit(),
            failed=lambda it: self.failed.emit(str(it)),
        )

    def number(
        self,
        name: str,
        placeholder: str,
        writer: Callable[[float | None], Callable[[], object]],
        *,
        whole: bool = True,
        least: int = 0,
    ) -> NumberField:
        field = NumberField(name, placeholder, whole=whole, least=least)
        field.committed.connect(lambda value: self.save(writer(value)))
        field.refused.connect(self.failed)
        return field
