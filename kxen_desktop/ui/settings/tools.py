"""This tab sets up web search and the language servers."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit

from kxen_desktop.tools.websearch import SEARCH_OFF, SEARCH_PROVIDERS
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.settings.snapshot import SettingsSnapshot
from kxen_desktop.ui.settings.tab import Tab
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Card, CardRow, titled
from kxen_desktop.ui.widgets.fields import ChoiceField, TextField
from kxen_desktop.ui.widgets.layouts import column


class ToolsTab(Tab):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        engines = [(it.name, engine) for engine, it in SEARCH_PROVIDERS.items()]
        self.engine = ChoiceField(
            self.tr("Search provider"), [(self.tr("None"), SEARCH_OFF), *engines]
        )
        self.address = TextField(self.tr("SearXNG address"), "http://localhost:8888")
        self.key = TextField(self.tr("Search API key"))
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        self.remove_key = Button(self.tr("Remove"))
        self.checks = QCheckBox()
        self.checks.setAccessibleName(self.tr("Check each edit"))
        self._engine_row = CardRow(self.engine.accessibleName(), "", self.engine)
        self._address_row = CardRow(
            self.address.accessibleName(),
            self.tr("The server must allow the JSON format."),
            below=self.address,
        )
        self._key_row = CardRow(self.key.accessibleName(), "", self.remove_key, below=self.key)
        checks = CardRow(
            self.checks.accessibleName(),
            self.tr(
                "The model is told of the errors that an installed language server finds. "
                "Servers run only in trusted workspaces."
            ),
            self.checks,
        )
        column(
            titled(
                self.tr("Web search"),
                self.tr("The provider sees each query, and may charge for it."),
                Card(self._engine_row, self._address_row, self._key_row),
            ),
            titled(self.tr("Language servers"), "", Card(checks)),
            on=self,
        )
        edits = self.edits
        self.engine.committed.connect(lambda it: self.save(partial(edits.choose_search_engine, it)))
        self.address.committed.connect(lambda it: self.save(partial(edits.set_searxng_url, it)))
        self.key.committed.connect(lambda it: self._save_key(it) if it else None)
        self.remove_key.clicked.connect(lambda: self._save_key(""))
        self.checks.clicked.connect(
            lambda it: self.save(partial(edits.change_preferences, language_servers=it))
        )

    def show_snapshot(self, snapshot: SettingsSnapshot) -> None:
        search = snapshot.config.search if snapshot.config else None
        chosen = snapshot.search_engine or (search.engine if search else "")
        provider, is_ready = SEARCH_PROVIDERS.get(chosen), bool(snapshot.search_engine)
        self.engine.setEnabled(search is not None)
        self.engine.show_choice(chosen if provider else SEARCH_OFF)
        self._engine_row.set_hint(
            self.tr("The model can search.") if is_ready else self.tr("The model cannot search.")
        )
        self._address_row.setVisible(bool(provider and not provider.key_header))
        self.address.show_text(search.searxng_url if search else "")
        self._key_row.setVisible(bool(provider and provider.key_header))
        self.key.setPlaceholderText(self.tr("A key is saved") if is_ready else "")
        self.remove_key.setVisible(is_ready)
        self.checks.setChecked(snapshot.preferences.language_servers)

    def _save_key(self, key: str) -> None:
        self.key.clear()
        self.save(partial(self.edits.set_search_key, str(self.engine.value), key))
