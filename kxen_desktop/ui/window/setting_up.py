"""This module opens the dialogs that connect a model and import other agents' history."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from kxen_desktop.ui.chat.models import ConnectedModels
from kxen_desktop.ui.composer.writer import Writer
from kxen_desktop.ui.context import AppContext


class SetupDialogs(QObject):
    imported = Signal(str)

    def __init__(
        self, context: AppContext, models: ConnectedModels, writer: Writer, window: QWidget
    ) -> None:
        super().__init__(window)
        self._context, self._models, self._writer, self._window = context, models, writer, window

    def connect_model(self) -> None:
        model = self._writer.model
        self.connect_account(model.provider if model else "", (model and model.account) or "")

    def connect_account(self, provider: str, account: str) -> None:
        from kxen_desktop.ui.connect.dialog import ConnectDialog  # Late, for a quick start.

        has_default = self._models.menu is not None and self._models.menu.default is not None
        dialog = ConnectDialog(self._context, provider, has_default, self._window, account)
        dialog.connected.connect(self._writer.use_model)
        dialog.open()

    def import_history(self) -> None:
        from kxen_desktop.ui.importing.dialog import ImportDialog  # Late, for a quick start.

        dialog = ImportDialog(self._context, self._window)
        dialog.imported.connect(self.imported)
        dialog.open()
