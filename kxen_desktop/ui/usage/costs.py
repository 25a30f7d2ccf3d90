"""This part of the Usage page shows what each model has cost, and at which prices."""

from functools import partial

from PySide6.QtCore import QLocale
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QWidget

from kxen_desktop.engine.reports.costs import CostReport, ModelCost, source_names
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.settings.catalog import Price
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import font
from kxen_desktop.ui.usage.prices import PricesDialog, Tariffs, tariffs_to_offer
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Card, CardRow, titled
from kxen_desktop.ui.widgets.dialogs import message_box
from kxen_desktop.ui.widgets.labels import Label

_ROWS_AT_FIRST = 5


class CostsPanel(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._costs = CostReport()
        self._shows_all = False
        self.card = Card()
        self.prices_button = Button(self.tr("Prices…"))
        self.prices_button.setEnabled(not context.root.is_read_only)
        self.more_button = Button("", "chevron-down", "row")
        self.more_button.hide()
        title, tools = self.tr("Cost by model"), (self.prices_button,)
        self.setLayout(titled(title, "", self.card, self.more_button, tools=tools))
        self.prices_button.clicked.connect(partial(self._edit, None))
        self.more_button.clicked.connect(self._show_all)

    def show_costs(self, costs: CostReport) -> None:
        if costs != self._costs:
            self._costs = costs
            self._fill()

    def _show_all(self) -> None:
        self._shows_all = True
        self._fill()

    def _fill(self) -> None:
        models, spent = self._costs.models, self._costs.total
        notes = [self.tr("Some of the cost is UNKNOWN.")] if spent.cost_is_lower_bound else []
        if any(it.imported_from for it in models):
            notes.append(self.tr("Imported history is not counted."))
        figure = Label(display.cost(spent), font=font(1.2, QFont.Weight.DemiBold))
        shown = models if self._shows_all else models[:_ROWS_AT_FIRST]
        total = CardRow(self.tr("Total, all time"), " ".join(notes), figure)
        self.card.set_rows([total, *map(self._row, shown)])
        more = self.tr("Show All {count} Models").format(count=len(models))
        self.more_button.set_face(more, "chevron-down")
        self.more_button.setVisible(len(shown) < len(models))

    def _row(self, cost: ModelCost) -> CardRow:
        model, price = cost.model, cost.tariff.price
        seller = self._context.engine.models.provider_name(model.provider)
        if cost.imported_from:
            seller = self.tr("{name} (imported)").format(name=cost.imported_from)
        name = " · ".join(filter(None, (model.model or self.tr("Model UNKNOWN"), seller)))
        origin = source_names(*cost.spent.sources)
        if not origin and (price is None or cost.spent.unpriced):
            origin = self.tr("no price was known")
        lines = ["  ·  ".join(filter(None, (display.spent(cost.spent), origin)))]
        if price and cost.tariff.source != "local":
            lines.append(self._rates(price))
        button = Button(
            self.tr("Prices of {model}").format(model=name), "pencil", "quiet", icon_only=True
        )
        button.clicked.connect(partial(self._edit, model))
        button.setEnabled(bool(model.model) and self.prices_button.isEnabled())
        figure = Label(display.cost(cost.spent), "muted" if cost.spent.dollars is None else "text")
        return CardRow(name, "\n".join(lines), figure, button)

    def _rates(self, price: Price) -> str:
        parts = (
            (self.tr("{price} in"), price.input),
            (self.tr("{price} out"), price.output),
            (self.tr("{price} cache read"), price.cache_read),
            (self.tr("{price} cache write"), price.cache_write),
        )
        rates = (text.format(price=_rate(it)) for text, it in parts if it is not None)
        return self.tr("Per million tokens: {rates}").format(rates=", ".join(rates))

    def _edit(self, model: ModelRef | None, _checked: bool = False) -> None:
        def show(tariffs: Tariffs) -> None:
            if tariffs:
                PricesDialog(self._context, tariffs, model, self).open()
                return
            advice = self.tr("Connect a model, and its prices can be set here.")
            box = message_box(self, self.tr("There is no model yet"), advice)
            box.open()

        used = [it.model for it in self._costs.models]
        read = partial(tariffs_to_offer, self._context, used)
        self._context.tasks.read(read, owner=self, done=show)


def _rate(dollars: float) -> str:
    """Write a price in full, since one may be a fraction of a cent."""
    whole, _, cents = f"{dollars:f}".partition(".")
    cents = cents.rstrip("0")
    return f"${whole}{QLocale().decimalPoint()}{cents:0<2}" if cents else f"${whole}"
