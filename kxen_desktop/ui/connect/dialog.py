"""Connect a model. A server is contacted only by List models and Test connection."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QCheckBox, QDialog, QLayout, QWidget

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.connect import Connection, Listed, SavedConnections, Tested
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.store.records import ModelRef
from kxen_desktop.ui.connect.choices import choice_groups
from kxen_desktop.ui.connect.form import ConnectionForm
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row
from kxen_desktop.ui.widgets.notice import Notice

T = TypeVar("T")


class ConnectDialog(QDialog):
    connected = Signal(object)

    def __init__(
        self, context: AppContext, provider: str | None, has_default: bool, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Connect a model"))
        self._context = context
        self._connector = context.engine.connector
        self._request: CancelToken | None = None
        self._ready = False

        self.form = ConnectionForm()
        self.form.setFixedWidth(self.fontMetrics().averageCharWidth() * 72)
        self.as_default = QCheckBox(self.tr("Use it for new sessions"))
        self.as_default.setChecked(not has_default)
        self.status = Notice()
        self.test_button = Button(self.tr("Test connection"))
        cancel_button = Button(self.tr("Cancel"))
        self.save_button = Button(self.tr("Save"), kind="primary")
        self.save_button.setDefault(True)
        privacy = self.tr(
            "Nothing is contacted until you list, test or send. A test asks the model for one "
            "word, and is counted like any other call. Your key is saved on this computer."
        )
        layout = column(
            Label(self.windowTitle(), font=font(1.3, QFont.Weight.DemiBold)),
            Label(privacy, "muted", small_font(), wrap=True),
            4,
            self.form,
            self.as_default,
            self.status,
            4,
            row(self.test_button, Stretch, cancel_button, self.save_button, gap=8),
            on=self,
            gap=12,
            margins=22,
        )
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)

        self.form.edited.connect(self._form_edited)
        self.form.list_button.clicked.connect(self._list_models)
        self.test_button.clicked.connect(self._test)
        self.save_button.clicked.connect(self._save)
        cancel_button.clicked.connect(self.reject)
        self.finished.connect(self._abandon_request)
        self._update_buttons()
        context.tasks.read(
            self._connector.saved,
            owner=self,
            done=partial(self._offer, provider),
            failed=self._fail,
        )

    def _offer(self, provider: str | None, saved: SavedConnections) -> None:
        groups = choice_groups(self._context.engine.models.builtin.values(), saved)
        self._ready = True
        self.form.offer(groups, saved, provider)
        self.form.provider.setFocus()

    def _list_models(self) -> None:
        self._ask(
            self.tr("Asking for the list of models…"), self._connector.list_models, self._listed
        )

    def _listed(self, models: Listed) -> None:
        self.form.show_models(models)
        if models:
            found = self.tr("Models found: {count}. Choose one.").format(count=len(models))
            self.status.show_text("success", found)
        else:
            self.status.show_text(
                "warning", self.tr("The server has no model. Load one there first.")
            )

    def _test(self) -> None:
        self._ask(self.tr("Testing…"), self._connector.test, self._tested)

    def _tested(self, result: Tested) -> None:
        if result.model is None:
            self._listed(result.listed)
            return
        if result.listed:
            self.form.show_models(result.listed)
        self.form.model.setCurrentText(result.model)
        self.save_button.setFocus()
        self.status.show_text(
            "success", self.tr("Connected. {model} answered.").format(model=result.model)
        )

    def _ask(
        self, waiting: str, work: Callable[[Connection, CancelToken], T], done: Callable[[T], None]
    ) -> None:
        request = self._request = CancelToken()

        def ending(handle: Callable[[Any], None], value: object) -> None:
            if request is self._request:
                self._abandon_request()
                handle(value)

        self.form.model.setFocus()  # Or it would fall to Cancel as the buttons are disabled.
        self.status.show_text("muted", waiting, icon="loader")
        self._update_buttons()
        self._context.tasks.run(
            partial(work, self.form.connection(), request),
            owner=self,
            done=partial(ending, done),
            failed=partial(ending, self._fail),
        )

    def _save(self) -> None:
        self._abandon_request()
        self.setEnabled(False)
        connection, as_default = self.form.connection(), self.as_default.isChecked()
        self._context.tasks.save(
            partial(self._connector.save, connection, self.form.listed, as_default=as_default),
            owner=self,
            done=self._saved,
            failed=self._fail,
        )

    def _saved(self, model: ModelRef) -> None:
        self.connected.emit(model)
        self.accept()

    def _fail(self, error: Exception) -> None:
        self.setEnabled(True)
        headline, _, detail = str(error).partition("\n")
        if isinstance(error, ModelError) and error.problem is Problem.WRONG_KEY:
            headline = self.tr(
                "The provider did not accept this API key. Check it, then try again."
            )
        self.status.show_text("danger", headline, detail)

    def _form_edited(self) -> None:
        self._abandon_request()  # Its answer would be about something else.
        self.status.hide()

    def _abandon_request(self) -> None:
        if self._request:
            self._request.cancel()
            self._request = None
        self._update_buttons()

    def _update_buttons(self) -> None:
        self.form.setEnabled(self._ready)
        for button in (self.test_button, self.form.list_button):
            button.setEnabled(self._ready and self._request is None)
        self.save_button.setEnabled(self._ready and bool(self.form.model.currentText().strip()))
