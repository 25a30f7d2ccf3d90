"""This form holds the fields that describe a connection.

Only those that the provider needs are shown.
"""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from kxen_desktop.engine.models.connect import Connection, Listed, SavedConnections
from kxen_desktop.ui.connect.choices import Choice
from kxen_desktop.ui.display import tooltip
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import row
from kxen_desktop.ui.widgets.text_input import ComboBox, LineEdit


class ConnectionForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.listed: Listed = {}
        self._choices: list[Choice] = []
        self._saved = SavedConnections({})

        self.provider = ComboBox(self.tr("Provider"))
        self.region = ComboBox(self.tr("Region"))
        self.address = LineEdit(self.tr("Address"), "https://llm.example.com/v1")
        self.protocol = ComboBox(self.tr("Protocol"))
        self.protocol.addItem(self.tr("OpenAI-compatible"), "openai")
        self.protocol.addItem(self.tr("OpenAI Responses"), "openai-responses")
        self.protocol.addItem(self.tr("Anthropic-compatible"), "anthropic")
        self.name = LineEdit(self.tr("Name"), self.tr("Optional; shown beside its models"))
        self.account = ComboBox(self.tr("Account"), editable=True)
        self.account.setCompleter(None)  # type: ignore[arg-type]
        self.account.setToolTip(tooltip(self.tr("Type a new name to add an account.")))
        self.key = LineEdit(self.tr("API key"))
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        self.workspace = LineEdit(
            self.tr("Workspace id"), self.tr("Only if the key is not tied to one")
        )
        self.model = ComboBox(self.tr("Model"), editable=True)
        assert self.model.edit is not None
        self.model.edit.setPlaceholderText(self.tr("Type its name, or list them"))
        self.model.setCompleter(None)  # type: ignore[arg-type]
        self.list_button = Button(self.tr("List models"))

        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setHorizontalSpacing(16)
        self._form.setVerticalSpacing(10)
        self._form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        for field in (
            self.provider,
            self.region,
            self.address,
            self.protocol,
            self.name,
            self.account,
            self.key,
            self.workspace,
        ):
            self._form.addRow(self._label(field), field)
        self._form.addRow(self._label(self.model), row((self.model, 1), self.list_button, gap=8))

        self.provider.currentIndexChanged.connect(self._start_over)
        for box in (self.region, self.protocol):
            box.currentIndexChanged.connect(self.edited)
        for line in (self.address, self.name, self.key, self.workspace):
            line.textChanged.connect(self.edited)
        self.address.textEdited.connect(self._forget_listing)
        self.account.editTextChanged.connect(self._follow_account)
        self.model.editTextChanged.connect(self.edited)

    def offer(
        self,
        groups: list[list[Choice]],
        saved: SavedConnections,
        provider: str | None,
        account: str = "",
    ) -> None:
        self._saved, self._choices = saved, []
        self.provider.clear()
        for group in filter(None, groups):
            if self.provider.count():
                self.provider.insertSeparator(self.provider.count())
            for choice in group:
                self._choices.append(choice)
                self.provider.addItem(choice.label, len(self._choices) - 1)
                if choice.provider == provider:
                    self.provider.setCurrentIndex(self.provider.count() - 1)
        if account in saved.accounts.get(provider or "", {}):
            self.account.setCurrentText(account)

    def connection(self) -> Connection:
        return replace(
            self._choice().start,
            model=self.model.currentText(),
            key=self.key.text(),
            workspace=self.workspace.text(),
            account=self.account.currentText() or None,
            region=self.region.currentData(),
            name=self.name.text(),
            base_url=self.address.text(),
            protocol=self.protocol.currentData(),
        )

    def provider_id(self) -> str:
        return "" if self.provider.currentData() is None else self._choice().provider

    def show_models(self, models: Listed) -> None:
        typed = self.model.currentText()
        self.listed = models
        self.model.clear()
        self.model.addItems(list(models))
        self.model.setCurrentText(typed or next(iter(models), ""))

    def _choice(self) -> Choice:
        position: int = self.provider.currentData()
        return self._choices[position]

    def _start_over(self) -> None:
        if self.provider.currentData() is None:
            return
        choice = self._choice()
        start, is_custom = choice.start, choice.start.builtin is None
        region_names = {"cn": self.tr("China"), "intl": self.tr("International")}
        self.region.clear()
        for region in choice.regions:
            self.region.addItem(region_names.get(region, region), region)
        self.address.setText(start.base_url)
        self.protocol.setCurrentIndex(self.protocol.findData(start.protocol))
        self.name.setText(start.name)
        self.key.clear()  # A key typed for one provider must never reach another.
        self.workspace.clear()
        self.account.clear()
        self.account.addItems(list(self._saved.accounts.get(choice.provider, {})))
        self._follow_account()
        self.model.clear()
        self.show_models(dict.fromkeys(self._saved.models.get(choice.provider, [])))
        for field, shown in (
            (self.region, bool(choice.regions)),
            (self.address, is_custom),
            (self.protocol, is_custom),
            (self.name, choice.asks_name),
            (self.account, self.account.count() > 0),
            (self.key, is_custom or choice.needs_key),
            (self.workspace, start.builtin == "anthropic"),
        ):
            self._form.setRowVisible(field, shown)
        self.edited.emit()

    def _follow_account(self) -> None:
        if self.provider.currentData() is None:
            return
        choice = self._choice()
        regions, account = self._saved.accounts.get(choice.provider, {}), self.account.currentText()
        if account in regions:
            self.region.setCurrentIndex(max(self.region.findData(regions[account]), 0))
            self.key.setPlaceholderText(self.tr("Leave empty to keep the saved key"))
        else:
            self.key.setPlaceholderText("" if choice.needs_key else self.tr("Optional"))
        self.edited.emit()

    def _forget_listing(self) -> None:
        self.listed = {}

    def _label(self, field: QWidget) -> Label:
        label = Label(field.accessibleName())
        label.setBuddy(field)
        label.setMinimumHeight(self.key.sizeHint().height())
        return label
