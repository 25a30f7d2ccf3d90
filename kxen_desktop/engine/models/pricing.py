"""This module finds what a model costs.

It uses the user's own prices, else the catalogue's, else those that ship.
"""

from datetime import datetime

from kxen_desktop.providers.shipped_table import shipped_price
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.settings.catalog import ModelCatalog, Price
from kxen_desktop.store.settings.config import Limits
from kxen_desktop.store.usage.records import Attempt, Tariff


def tariff_of(
    model: ModelRef, limits: Limits, catalog: ModelCatalog, when: datetime, address: str = ""
) -> Tariff:
    own = limits.of(model.provider)
    if own.input_usd_per_million is not None and own.output_usd_per_million is not None:
        return Tariff(
            price=Price(input=own.input_usd_per_million, output=own.output_usd_per_million)
        )
    if not model.model:
        return Tariff()
    price = catalog.price(model.provider, model.model) or shipped_price(model, when, address)
    return Tariff(price=price, is_estimate=price is not None)


def with_tariff(attempt: Attempt, tariff: Tariff) -> Attempt:
    detail = attempt.desktop and attempt.desktop.model_copy(update={"tariff": tariff})
    return attempt.model_copy(update={"desktop": detail})
