"""This module keeps the prices that the user has set for models, in `desktop/model-prices.json`."""

from pydantic import Field

from kxen_desktop.language import marked
from kxen_desktop.store.base.document import RecordFile
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.records import ModelRef, OmitNone, OwnRecord, Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.settings.catalog import Price


class DatedPrice(Record):
    price: Price
    set_at: UInt


class OwnPrice(Record):
    current: DatedPrice
    # It stands in for whatever older price a call has recorded, so no log is ever rewritten.
    backdated: OmitNone[DatedPrice] = None


class OwnPrices(OwnRecord):
    by_provider: dict[str, dict[str, OwnPrice]] = Field(default_factory=dict)

    def of(self, model: ModelRef) -> OwnPrice | None:
        return self.by_provider.get(model.provider, {}).get(model.model)


class OwnPricesFile(RecordFile[OwnPrices]):
    cost_of_setting_aside = marked("Your prices for single models must be set again.")

    def __init__(self, storage: Storage) -> None:
        path = storage.layout / "desktop/model-prices.json"
        super().__init__(storage, path, OwnPrices, OwnPrices.model_construct())

    def put(self, model: ModelRef, price: Price | None, *, backdate: bool = False) -> None:
        """Set a model's price, or remove it with None. `backdate` makes it hold for the past."""

        def changed(prices: OwnPrices) -> OwnPrices:
            models = dict(prices.by_provider.get(model.provider, {}))
            before = models.pop(model.model, None)
            if price:
                # The clock may have gone back.
                set_at = max(now_ms(), before.current.set_at + 1 if before else 0)
                dated = DatedPrice(price=price, set_at=set_at)
                kept = before.backdated if before else None
                models[model.model] = OwnPrice(current=dated, backdated=dated if backdate else kept)
            merged = prices.by_provider | {model.provider: models}
            return prices.model_copy(update={"by_provider": {k: v for k, v in merged.items() if v}})

        self.update(changed)
