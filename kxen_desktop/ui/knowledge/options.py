"""This dialog sets up embeddings, suggestions and distilling.

Whatever sends more is off until the user agrees.
"""

from functools import partial
from urllib.parse import urlsplit

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from kxen_desktop.engine.edits.settings import FeatureTable
from kxen_desktop.engine.knowledge.embeddings import EmbeddingsChanged
from kxen_desktop.engine.knowledge.suggestions import MOST_EMBEDDED, SUMMARY_CHARACTERS
from kxen_desktop.providers.embeddings import DEFAULTS, url_and_model
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.settings.config import Config
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.theme.tokens import font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.captions import captioned
from kxen_desktop.ui.widgets.cards import Card, CardRow
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.fields import ChoiceField, TextField
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.page import scrolling


class OptionsDialog(QDialog):
    def __init__(self, context: AppContext, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Knowledge options"))
        self._context = context
        self._host = ""
        providers = [
            (self.tr("Off"), ""),
            *((context.engine.models.provider_name(it), it) for it in DEFAULTS),
        ]
        self.provider = ChoiceField(self.tr("Embeddings"), providers, 20)
        self.model, self.address = (
            TextField(self.tr("Embedding model")),
            TextField(self.tr("Address")),
        )
        self._details = QWidget()
        row((captioned(self.model), 1), (captioned(self.address), 1), on=self._details, gap=8)
        self.suggest = self._switch(self.tr("Suggest files as you type"))
        self.semantic = self._switch(self.tr("Suggest files by meaning too"))
        self.automatic = self._switch(self.tr("Distil sessions by itself"))
        self.notice, self.retry_button, done = (
            Notice(),
            Button(self.tr("Try Again")),
            Button(self.tr("Done"), kind="primary"),
        )
        self.notice.add_buttons(self.retry_button)
        hints = {
            self.suggest: self.tr("By their names. Nothing leaves this computer."),
            self.semantic: self.tr("It needs embeddings, and a trusted workspace."),
            self.automatic: self.tr(
                "Every 30 minutes, each active session is sent to its model for personal notes. "
                "Those are paid calls."
            ),
        }
        finding = self.tr(
            "They find notes by meaning. Your entries and messages go to that provider, "
            "as paid calls."
        )
        card = Card(
            CardRow(self.provider.accessibleName(), finding, self.provider, below=self._details),
            *(CardRow(box.accessibleName(), hint, box) for box, hint in hints.items()),
        )
        title = Label(self.windowTitle(), font=font(1.3, QFont.Weight.DemiBold))
        column(
            (scrolling(column(title, self.notice, card, gap=12)), 1),
            row(Stretch, done, margins=(22, 0, 22, 18)),
            on=self,
            gap=0,
        )
        self.resize(640, 450)

        def read() -> tuple[Config, str]:
            return context.root.settings.config(), context.engine.embeddings.failure()

        self._read = CoalescedRead(context.tasks, self, lambda: read, self._show)
        self._read.request()
        self.provider.committed.connect(self._choose_provider)
        self.model.committed.connect(lambda it: self._save("embedding", model=it or None))
        self.address.committed.connect(lambda it: self._change_host(base_url=it or None))
        self.suggest.clicked.connect(lambda it: self._save("composer_suggestions", enabled=it))
        self.semantic.clicked.connect(self._switch_semantic)
        self.automatic.clicked.connect(
            lambda it: self._save("experimental", automatic_knowledge_distillation=it)
        )
        self.retry_button.clicked.connect(context.engine.embeddings.try_again)
        done.pressed.connect(done.setFocus)  # So that the field being typed in commits.
        done.clicked.connect(self.accept)
        context.changed.connect(self._follow)

    def _switch(self, name: str) -> QCheckBox:
        box = QCheckBox()
        box.setAccessibleName(name)
        return box

    def _follow(self, change: Change) -> None:
        if isinstance(change, DocumentChanged | EmbeddingsChanged):
            self._read.request()

    def _show(self, result: tuple[Config, str]) -> None:
        (config, failure), embedding = result, result[0].embedding
        self._host = urlsplit(url_and_model(embedding)[0]).netloc if embedding.provider else ""
        address, _, model = DEFAULTS.get(embedding.provider, ("", "", ""))
        self.provider.show_choice(embedding.provider)
        self._details.setVisible(bool(self._host))
        for field, text, usual in (
            (self.model, embedding.model, model),
            (self.address, embedding.base_url, address),
        ):
            field.show_text(text)
            field.setPlaceholderText(usual)
        self.suggest.setChecked(config.composer_suggestions.enabled)
        self.semantic.setChecked(config.composer_suggestions.semantic)
        self.semantic.setEnabled(bool(self._host) or self.semantic.isChecked())
        self.automatic.setChecked(config.experimental.automatic_knowledge_distillation)
        self.retry_button.show()
        self.notice.show_text(
            "warning", self.tr("Embeddings failed, so only keywords are used"), failure
        )
        self.notice.setVisible(bool(failure))

    def _choose_provider(self, provider: str) -> None:
        self._change_host(provider=provider, model=None, base_url=None)

    def _change_host(self, **embedding: object) -> None:
        """Change the host and turn semantic suggestions off: consent was for the old host."""
        self._save("composer_suggestions", semantic=False)
        self._save("embedding", **embedding)

    def _switch_semantic(self, on: bool) -> None:
        self.semantic.setChecked(not on)
        save = partial(self._save, "composer_suggestions", semantic=on)
        if not on:
            save()
            return
        leaves = self.tr(
            "Whenever you pause in typing, the unsent draft goes to {host}. So do the paths and "
            "first {characters} characters of up to {files} files of each trusted workspace, but "
            "for hidden and ignored ones, and those whose name suggests a secret. Those are paid "
            "calls."
        ).format(host=self._host, characters=SUMMARY_CHARACTERS, files=MOST_EMBEDDED)
        confirm(self, self.tr("Suggest files by meaning?"), leaves, self.tr("Turn On"), save)

    def _save(self, table: FeatureTable, **values: object) -> None:
        def refuse(error: Exception) -> None:
            self.retry_button.hide()
            self.notice.show_text("danger", self.tr("Nothing was changed"), str(error))

        save = partial(self._context.edits.settings.configure_feature, table, **values)
        self._context.tasks.save(save, owner=self, failed=refuse)
