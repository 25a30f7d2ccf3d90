"""This module reads the prices and context sizes that ship with the app.

They are in the genai-prices package.

It is imported only for a hosted model, and is never asked to update itself.
"""

import re
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING

from kxen_desktop.bulk_work import long_lived
from kxen_desktop.providers.builtin import BUILTIN_PROVIDERS
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.settings.catalog import Price, Tier
from kxen_desktop.store.settings.endpoints import is_local
from kxen_desktop.web import IMPORTING, load_http

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, TieredPrices

_USUAL_ADDRESSES = {it.id: it.base_url() for it in BUILTIN_PROVIDERS}


def shipped_context(model: ModelRef, address: str = "") -> int | None:
    entry = _entry(model, address)
    return entry.context_window if entry else None


def shipped_price(model: ModelRef, when: datetime, address: str = "") -> Price | None:
    if (entry := _entry(model, address)) is None:
        return None
    listed = entry.get_prices(when)
    if not listed.input_mtok:  # It is sold by another unit, or its price is not known.
        return None
    rates = {
        "input": listed.input_mtok,
        "output": listed.output_mtok or Decimal(0),  # An embedding has none.
        "cache_read": listed.cache_read_mtok,
        "cache_write": listed.cache_write_mtok,
    }

    def above(size: int) -> dict[str, float]:
        return {name: _rate(it, size) for name, it in rates.items() if it is not None}

    sizes = sorted({tier.start for it in rates.values() for tier in getattr(it, "tiers", ())})
    return Price(tiers=[Tier(above=it, **above(it)) for it in sizes], **above(-1))


def _rate(listed: "Decimal | TieredPrices", size: int) -> float:
    if isinstance(listed, Decimal):
        return float(listed)
    reached = [it.price for it in listed.tiers if it.start <= size]
    return float(reached[-1] if reached else listed.base)


def _entry(model: ModelRef, address: str) -> "ModelInfo | None":
    """Find a model's entry by the address, which says who sells it.

    The model's name alone would be a guess.
    """
    hosted = (
        it for it in (address, _USUAL_ADDRESSES.get(model.provider)) if it and not is_local(it)
    )
    return _find(seller, model.model.lower()) if (seller := next(hosted, None)) else None


@lru_cache(maxsize=256)
def _find(address: str, name: str) -> "ModelInfo | None":
    load_http()
    with IMPORTING, long_lived():
        from genai_prices.data import providers

    seller = next((it for it in providers if re.match(it.api_pattern, address)), None)
    return seller.find_model(name, all_providers=providers) if seller else None
