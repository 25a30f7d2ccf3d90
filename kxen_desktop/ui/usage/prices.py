"""This dialog shows a model's prices, and lets the user set their own."""

from functools import partial

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QCheckBox, QWidget

from kxen_desktop.engine.reports.costs import source_names, tariff_now
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.settings.catalog import Price
from kxen_desktop.store.usage.records import Tariff
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import font, letters, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.captions import captioned
from kxen_desktop.ui.widgets.fields import ChoiceField, NumberField
from kxen_desktop.ui.widgets.form_dialog import FormDialog
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row

Tariffs = dict[ModelRef, Tariff]


def tariffs_to_offer(context: AppContext, used: list[ModelRef]) -> Tariffs:
    """Return the tariffs of the models that were used, are connected or have a price. It reads."""
    own = context.root.settings.own_prices.read_or_empty().by_provider
    named = [(it.provider, it.model) for it in (*used, *context.engine.models.menu().models)]
    named += [(provider, name) for provider, models in own.items() for name in models]
    models = (ModelRef(provider=provider, model=name) for provider, name in dict.fromkeys(named))
    return {it: tariff_now(context.root, it) for it in models if it.model}


class PricesDialog(FormDialog):
    def __init__(
        self, context: AppContext, tariffs: Tariffs, first: ModelRef | None, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Prices"))
        self._context, self._tariffs = context, tariffs
        self._models, provider_name = list(tariffs), context.engine.models.provider_name
        self.model = ChoiceField(
            self.tr("Model"), [(f"{it.model} · {provider_name(it.provider)}", it) for it in tariffs]
        )
        unknown, as_input = self.tr("UNKNOWN"), self.tr("As input")
        self.rates = {
            "input": NumberField(self.tr("Input"), unknown, whole=False),
            "output": NumberField(self.tr("Output"), unknown, whole=False),
            "cache_read": NumberField(self.tr("Cache read"), as_input, whole=False),
            "cache_write": NumberField(self.tr("Cache write"), as_input, whole=False),
        }
        for field in (self.model, *self.rates.values()):
            field.setMinimumWidth(letters(10))
            field.setMaximumWidth(letters(200))
        self.origin = Label("", "muted", small_font(), wrap=True)
        self.origin.setMinimumHeight(self.origin.fontMetrics().lineSpacing() * 3)
        self.backdate = QCheckBox(self.tr("Use for earlier calls too"))
        self.remove_button = Button(self.tr("Remove My Prices"))
        form = column(
            Label(
                self.tr("Prices in dollars per million tokens"),
                font=font(1.3, QFont.Weight.DemiBold),
            ),
            captioned(self.model),
            row(*((captioned(it), 1) for it in self.rates.values()), gap=12),
            self.origin,
            row(self.backdate, Stretch, self.remove_button),
            gap=12,
        )
        self._lay_out(form, self.tr("Save"), 600)
        self.model.show_choice(first or self._models[0])
        self._show_prices()
        self.model.committed.connect(self._show_prices)
        self.remove_button.clicked.connect(lambda: self._save(None))
        self.rates["input"].setFocus()

    @property
    def _chosen(self) -> ModelRef:
        return self._models[self.model.currentIndex()]

    def _show_prices(self) -> None:
        tariff = self._tariffs[self._chosen]
        for name, field in self.rates.items():
            field.abandon()
            field.show_number(getattr(tariff.price, name, None))
        self._as_shown = self._texts()
        notes = [self.tr("No price is known, so the cost of this model is UNKNOWN.")]
        if tariff.source:
            notes = [self.tr("Source: {source}.").format(source=source_names(tariff.source))]
        if tariff.price and tariff.price.tiers:
            dearer = self.tr(
                "Calls of over {count} input tokens cost more. Your own prices hold at any size."
            )
            size = min(it.above for it in tariff.price.tiers)
            notes.append(dearer.format(count=display.count(size)))
        self.origin.setText(" ".join(notes))
        self.backdate.setChecked(tariff.price is None)
        self.remove_button.setEnabled(tariff.source == "model")

    def _texts(self) -> list[str]:
        return [it.text() for it in self.rates.values()]

    def _is_changed(self) -> bool:
        return self._texts() != self._as_shown

    def _submit(self) -> None:
        try:
            rates = {name: field.number() for name, field in self.rates.items()}
        except Invalid as error:
            self.fail(error)
            return
        if rates["input"] is None or rates["output"] is None:
            self.fail(Invalid(self.tr("Enter a price for input and for output. Free is 0.")))
        elif self._is_changed() or self.backdate.isChecked():
            self._save(Price.model_validate(rates))
        else:
            self.accept()  # A copy of a table's prices would no longer follow the table.

    def _save(self, price: Price | None) -> None:
        write = partial(
            self._context.edits.settings.set_model_price,
            self._chosen,
            price,
            backdate=self.backdate.isChecked(),
        )
        self._context.tasks.save(write, owner=self, done=lambda _: self.accept(), failed=self.fail)
