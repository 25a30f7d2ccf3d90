"""This dialog connects a model. A server is contacted only by List models and Test connection."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QCheckBox, QDialog, QLayout, QWidget

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.models.connect import (
    Connection,
    Listed,
    RiskyEndpoint,
    SavedConnections,
    Tested,
)
from kxen_desktop.engine.models.key_consent import ConsentAnswer, Source
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.ui.connect.choices import choice_groups
from kxen_desktop.ui.connect.consent import ask_consent
from kxen_desktop.ui.connect.form import ConnectionForm
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import font, letters, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row
from kxen_desktop.ui.widgets.notice import Notice

T = TypeVar("T")


class ConnectDialog(QDialog):
    connected = Signal(object)

    def __init__(
        self,
        context: AppContext,
        provider: str | None,
        has_default: bool,
        parent: QWidget,
        account: str = "",
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Connect a model"))
        self._context = context
        self._connector = context.engine.connector
        self._request: CancelToken | None = None
        self._ready = False
        self._sources: list[Source] = []
        self._risk_accepted = False

        self.form = ConnectionForm()
        self.form.setFixedWidth(letters(72))
        self.as_default = QCheckBox(self.tr("Use it for new sessions"))
        self.as_default.setChecked(not has_default)
        self.source_button = Button("", "key-round", "row")
        self.status = Notice()
        self.test_button = Button(self.tr("Test connection"))
        cancel_button = Button(self.tr("Cancel"))
        self.save_button = Button(self.tr("Save"), kind="primary")
        self.save_button.setDefault(True)
        privacy = self.tr(
            "Nothing is contacted until you list, test or send. A test has the model call a tool, "
            "and costs about 5,000 tokens. Your key is saved on this computer."
        )
        layout = column(
            Label(self.windowTitle(), font=font(1.3, QFont.Weight.DemiBold)),
            Label(privacy, "muted", small_font(), wrap=True),
            4,
            self.form,
            self.source_button,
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
        self.form.address.textChanged.connect(lambda: setattr(self, "_risk_accepted", False))
        self.form.list_button.clicked.connect(self._list_models)
        self.test_button.clicked.connect(self._test)
        self.save_button.clicked.connect(self._save)
        cancel_button.clicked.connect(self.reject)
        self.finished.connect(self._abandon_request)
        self._update_buttons()
        self.source_button.clicked.connect(self._ask_for_source)
        self._load(provider, account)

    def _load(self, provider: str | None, account: str) -> None:
        engine = self._context.engine

        def offer(result: tuple[SavedConnections, list[Source]]) -> None:
            saved, self._sources = result
            self._ready = True
            self.form.offer(
                choice_groups(engine.models.builtin.values(), saved), saved, provider, account
            )
            self.form.provider.setFocus()

        self._context.tasks.read(
            lambda: (self._connector.saved(), engine.consent.sources()),
            owner=self,
            done=offer,
            failed=self._fail,
        )

    def _source(self) -> Source | None:
        unasked = (
            it for it in self._sources if it.answer is ConsentAnswer.NONE and not it.is_only_a_login
        )
        return next((it for it in unasked if it.provider == self.form.provider_id()), None)

    def _ask_for_source(self) -> None:
        if source := self._source():
            ask_consent(
                self._context, self, source, partial(self._load, source.provider, source.account)
            )

    def _connection(self) -> Connection:
        return replace(self.form.connection(), risk_accepted=self._risk_accepted)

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
        if result.shortcomings:
            headline = self.tr("Connected, but {model} is not ready for work on a project.")
            detail = "\n\n".join(f"{it.what} {it.remedy}" for it in result.shortcomings)
            self.status.show_text("warning", headline.format(model=result.model), detail)
        else:
            headline = self.tr("Connected. {model} called a tool and used its result.")
            self.status.show_text("success", headline.format(model=result.model))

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
            partial(work, self._connection(), request),
            owner=self,
            done=partial(ending, done),
            failed=partial(
                ending, partial(self._fail, again=partial(self._ask, waiting, work, done))
            ),
        )

    def _save(self) -> None:
        self._abandon_request()
        self.setEnabled(False)
        connection, as_default = self._connection(), self.as_default.isChecked()
        self._context.tasks.save(
            partial(self._connector.save, connection, self.form.listed, as_default=as_default),
            owner=self,
            done=self._saved,
            failed=partial(self._fail, again=self._save),
        )

    def _saved(self, model: ModelRef) -> None:
        self.connected.emit(model)
        self.accept()

    def _fail(self, error: Exception, again: Callable[[], None] | None = None) -> None:
        self.setEnabled(True)
        if isinstance(error, RiskyEndpoint) and again:
            self.status.hide()
            confirm(
                self,
                self.tr("Use this server?"),
                str(error),
                self.tr("Use It"),
                partial(self._accept_risk, again),
            )
            return
        headline, _, detail = str(error).partition("\n")
        if isinstance(error, ModelError) and error.problem is Problem.WRONG_KEY:
            headline = self.tr(
                "The provider did not accept this API key. Check it, then try again."
            )
        self.status.show_text("danger", headline, detail)

    def _accept_risk(self, again: Callable[[], None]) -> None:
        self._risk_accepted = True
        again()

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
        self.source_button.setVisible((source := self._source()) is not None)
        if source:
            self.source_button.set_face(
                self.tr("Use the key in {place}…").format(place=source.place), "key-round"
            )
        for button in (self.test_button, self.form.list_button):
            button.setEnabled(self._ready and self._request is None)
        self.save_button.setEnabled(self._ready and bool(self.form.model.currentText().strip()))
