"""This tab covers which model does what, how replies are asked for, and the catalogue."""

from functools import partial

from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.settings.config import (
    CHAT_ROLE,
    COMPACTION_ROLE,
    EXECUTION_ROLE,
    REVIEW_ROLE,
)
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.settings.options import OptionsCard
from kxen_desktop.ui.settings.snapshot import SettingsSnapshot
from kxen_desktop.ui.settings.tab import Tab
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Card, CardRow, titled
from kxen_desktop.ui.widgets.fields import ChoiceField
from kxen_desktop.ui.widgets.layouts import column


class ModelsTab(Tab):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.roles: dict[str, ChoiceField] = {}
        self.fallbacks: dict[str, ChoiceField] = {}
        rows = [
            *self._role_rows(
                CHAT_ROLE,
                self.tr("Chat"),
                self.tr("For sessions that have not chosen a model."),
                self.tr("Chat fallback"),
            ),
            *self._role_rows(
                COMPACTION_ROLE,
                self.tr("Summaries"),
                self.tr("For compacting long conversations."),
                self.tr("Summary fallback"),
            ),
            *self._role_rows(
                REVIEW_ROLE,
                self.tr("Grading"),
                self.tr("For checking that a goal is reached."),
                self.tr("Grading fallback"),
            ),
            *self._role_rows(
                EXECUTION_ROLE,
                self.tr("Helpers"),
                self.tr("For teammates, the agents of a workflow, and bots."),
                self.tr("Helper fallback"),
            ),
        ]
        self._roles_card = Card(*rows)
        self.options = OptionsCard(
            self.tr("Sent with every message, in every session."), is_for_one_session=False
        )
        self.refresh_button = Button(self.tr("Refresh"), "refresh-cw")
        self.catalog = CardRow(
            self.tr("Context sizes and prices from models.dev"), "", self.refresh_button
        )
        note = self.tr(
            "A fallback is asked only when the first model did no work: it could not be reached, "
            "turned the request away, is over its budget, or has kept failing."
        )
        column(
            titled(self.tr("Roles"), note, self._roles_card),
            titled(self.tr("Replies"), "", self.options),
            titled(self.tr("Catalogue"), "", Card(self.catalog)),
            on=self,
        )
        self.options.changed.connect(
            lambda it: self.save(partial(self.edits.choose_default_options, **it))
        )
        self.options.output_limit.refused.connect(self.failed)
        self.refresh_button.clicked.connect(self._refresh_catalog)

    def show_snapshot(self, snapshot: SettingsSnapshot) -> None:
        self._roles_card.setEnabled(snapshot.config is not None)
        bindings = snapshot.config.roles if snapshot.config else {}
        models = [(self._label(model), model) for model in snapshot.menu.models]
        for role, field in self.roles.items():
            binding, fallback = bindings.get(role), self.fallbacks[role]
            spare = bindings.get(binding.fallback or "") if binding else None
            field.offer(
                [
                    (
                        self.tr("None") if role == CHAT_ROLE else self.tr("The session's model"),
                        None,
                    ),
                    *models,
                ]
            )
            field.show_choice(binding.ref if binding else None)
            fallback.offer([(self.tr("None"), None), *models])
            fallback.show_choice(spare.ref if spare else None)
            fallback.setEnabled(binding is not None)
        self.options.show_options(snapshot.options)
        if when := snapshot.catalog_fetched_at:
            self.catalog.set_hint(
                self.tr("Fetched {when}.").format(when=display.day_and_time(when))
            )
        else:
            self.catalog.set_hint(self.tr("Not fetched. It is contacted only when you ask."))

    def _role_rows(self, role: str, name: str, hint: str, fallback_name: str) -> list[CardRow]:
        field = self.roles[role] = ChoiceField(name, width=40)
        fallback = self.fallbacks[role] = ChoiceField(fallback_name, width=40)
        field.committed.connect(
            lambda model: self.save(partial(self.edits.assign_role, role, model))
        )
        fallback.committed.connect(
            lambda model: self.save(partial(self.edits.assign_fallback, role, model))
        )
        return [CardRow(name, hint, field), CardRow(fallback_name, "", fallback)]

    def _label(self, model: ModelRef) -> str:
        provider = self.context.engine.models.provider_name(model.provider)
        return " · ".join(filter(None, (model.model, provider, model.account)))

    def _refresh_catalog(self) -> None:
        def end(error: Exception | None) -> None:
            self.refresh_button.setEnabled(True)
            if error:
                self.failed.emit(str(error))
            else:
                self.saved.emit()

        self.refresh_button.setEnabled(False)
        self.catalog.set_hint(self.tr("Fetching…"))
        self.context.tasks.run(
            self.context.engine.refresh_catalog, owner=self, done=end, failed=end
        )
