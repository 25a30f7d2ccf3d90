"""This module finds what a model costs.

The user's own prices come first, then a local server's nothing, the catalogue's, and those that
ship.
"""

from contextlib import suppress
from datetime import datetime

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.providers.builtin import BUILTIN_PROVIDERS
from kxen_desktop.providers.profiles import profile_of
from kxen_desktop.providers.shipped_table import shipped_price
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.settings.catalog import Price
from kxen_desktop.store.settings.config import CUSTOM_PREFIX, Limits
from kxen_desktop.store.settings.endpoints import is_local
from kxen_desktop.store.settings.own_prices import DatedPrice
from kxen_desktop.store.settings.store import Settings
from kxen_desktop.store.usage.records import Attempt, Tariff

_USUAL_ADDRESSES = {it.id: it.base_url() for it in BUILTIN_PROVIDERS}


def tariff_of(
    model: ModelRef, limits: Limits, settings: Settings, when: datetime, address: str = ""
) -> Tariff:
    """Return a model's tariff. Without `address`, the provider's present one counts."""
    if own := settings.own_prices.read_or_empty().of(model):
        return own_tariff(own.current)
    table = limits.of(model.provider)
    if table.input_usd_per_million is not None and table.output_usd_per_million is not None:
        price = Price(input=table.input_usd_per_million, output=table.output_usd_per_million)
        return Tariff(price=price, source="provider")
    if not model.model:
        return Tariff()
    address = address or _address_of(model.provider, settings)
    if _runs_locally(model, address):
        return Tariff(price=Price(input=0, output=0), source="local")
    if listed := settings.catalog.price(model.provider, model.model):
        return Tariff(price=listed, is_estimate=True, source="catalogue")
    if shipped := shipped_price(model, when, address):
        return Tariff(price=shipped, is_estimate=True, source="shipped")
    return Tariff()


def own_tariff(dated: DatedPrice) -> Tariff:
    return Tariff(price=dated.price, source="model", set_at=dated.set_at)


def with_tariff(attempt: Attempt, tariff: Tariff) -> Attempt:
    detail = attempt.desktop and attempt.desktop.model_copy(update={"tariff": tariff})
    return attempt.model_copy(update={"desktop": detail})


def _address_of(provider: str, settings: Settings) -> str:
    if provider.startswith(CUSTOM_PREFIX):
        with suppress(KxenError, KeyError):  # The settings are damaged, or it has been removed.
            return settings.endpoints()[provider.removeprefix(CUSTOM_PREFIX)].base_url
    return _USUAL_ADDRESSES.get(provider, "")


def _runs_locally(model: ModelRef, address: str) -> bool:
    """Say whether the model runs on the user's own machines, and is not only reached by them."""
    seller = _USUAL_ADDRESSES.get(model.provider, address)
    is_near = bool(address) and is_local(address) and is_local(seller)
    return is_near and not profile_of(model.provider, model.model).is_only_hosted
