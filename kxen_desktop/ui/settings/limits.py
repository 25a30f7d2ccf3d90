"""This tab sets budgets, prices, and how many calls may be made."""

from functools import partial

from kxen_desktop.store.settings.config import Limits
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.settings.snapshot import SettingsSnapshot
from kxen_desktop.ui.settings.tab import Tab
from kxen_desktop.ui.widgets.cards import Card, CardRow, titled
from kxen_desktop.ui.widgets.fields import ChoiceField, NumberField
from kxen_desktop.ui.widgets.layouts import column


class LimitsTab(Tab):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.fields: dict[str, NumberField] = {}
        self._limits = Limits()
        self.provider = ChoiceField(self.tr("Provider"))
        million, unknown, none = (
            self.tr("Dollars a million tokens. Usage has the prices of single models."),
            self.tr("UNKNOWN"),
            self.tr("No limit"),
        )
        overall = Card(
            self._row(
                "daily_token_budget",
                self.tr("Daily token budget"),
                self.tr("Input and output, of all providers."),
                none,
            ),
            self._row(
                "global_concurrent",
                self.tr("Calls at once, in all"),
                self.tr("Others wait their turn."),
                str(Limits().global_concurrent),
            ),
        )
        self._own = Card(
            CardRow(self.provider.accessibleName(), "", self.provider),
            self._row("input_usd_per_million", self.tr("Input price"), million, unknown),
            self._row("output_usd_per_million", self.tr("Output price"), million, unknown),
            self._row(
                "daily_cost_budget_usd",
                self.tr("Daily cost budget"),
                self.tr("In dollars. It needs both prices."),
                none,
            ),
            self._row("concurrent", self.tr("Calls at once"), "", none),
            self._row("rpm", self.tr("Calls a minute"), "", none),
        )
        note = self.tr(
            "A budget warns at 80% and refuses once it is used up. "
            "The call that crosses it is finished."
        )
        column(
            titled(self.tr("All providers"), note, overall),
            titled(self.tr("One provider"), "", self._own),
            on=self,
        )
        self.provider.committed.connect(self._change_provider)

    def show_snapshot(self, snapshot: SettingsSnapshot) -> None:
        self.setEnabled(snapshot.config is not None)
        self._limits = snapshot.config.limits if snapshot.config else Limits()
        models, chosen = self.context.engine.models, self.provider.value
        in_use = [it.provider for it in snapshot.accounts if not it.is_login]
        providers = list(dict.fromkeys([*in_use, *self._limits.providers, *models.builtin]))
        self.provider.offer([(models.provider_name(it), it) for it in providers])
        self.provider.show_choice(chosen if chosen in providers else providers[0])
        self._show_limits()

    def _change_provider(self) -> None:
        for field in self.fields.values():
            field.abandon()
        self._show_limits()

    def _show_limits(self) -> None:
        for key, field in self.fields.items():
            table = (
                self._limits
                if key in Limits.model_fields
                else self._limits.of(str(self.provider.value))
            )
            field.show_number(getattr(table, key) if key in table.model_fields_set else None)

    def _row(self, key: str, name: str, hint: str, placeholder: str) -> CardRow:
        def writer(value: float | None) -> partial[None]:
            return partial(self.edits.set_limit, key, value, str(self.provider.value))

        counts_calls = key in ("global_concurrent", "concurrent", "rpm")
        self.fields[key] = self.number(
            name, placeholder, writer, whole="usd" not in key, least=int(counts_calls)
        )
        return CardRow(name, hint, self.fields[key])
