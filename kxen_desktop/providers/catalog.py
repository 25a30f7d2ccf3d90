"""This module fetches the public catalogue of models, and only when the user asks."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import tr
from kxen_desktop.providers.builtin import BuiltinProvider
from kxen_desktop.providers.errors import ModelError
from kxen_desktop.providers.limits import BodyLimit
from kxen_desktop.providers.loose_json import pick, pick_count, pick_list, pick_text
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.json_read import parse_value, validate_record
from kxen_desktop.store.settings.catalog import (
    CatalogModel,
    CatalogProvider,
    Price,
    Prices,
    Rates,
    Tier,
)
from kxen_desktop.store.settings.own import Network
from kxen_desktop.web import http_client, load_http

CATALOG_URL = "https://models.dev/api.json"
_THEIR_IDS = {"kimi": "moonshotai", "qwen": "alibaba", "zhipu": "zhipuai"}
_SECONDS, _WHOLE_SECONDS = 20, 300


def fetch_catalog(
    url: str, network: Network, providers: list[BuiltinProvider]
) -> tuple[list[CatalogProvider], Prices]:
    everything = _download(url, network)
    entries, prices, input_limits = [], {}, {}
    for provider in providers:
        models = pick(everything, _THEIR_IDS.get(provider.id, provider.id), "models")
        if isinstance(models, dict) and models:
            described = sorted(
                (_model(name, it) for name, it in models.items()), key=lambda it: -it.context
            )
            entries.append(
                CatalogProvider(
                    provider=provider.id,
                    provider_name=provider.name,
                    models=described,
                    fetched_at=now_ms(),
                    source="models.dev",
                )
            )
            prices[provider.id] = {
                name: price for name, it in models.items() if (price := _price(it))
            }
            input_limits[provider.id] = {
                name: limit
                for name, it in models.items()
                if (limit := pick_count(it, "limit", "input"))
            }
    if not entries:
        raise _not_fetched(tr("it lists no provider that is known here"))
    return entries, Prices(by_provider=prices, input_limits=input_limits)


def _download(url: str, network: Network) -> Any:
    load_http()
    import httpx2

    try:
        with (
            http_client(url, network, timeout=_SECONDS) as client,
            client.stream("GET", url) as response,
        ):
            pieces = BodyLimit().within(response.raise_for_status().iter_bytes())
            return parse_value(b"".join(_in_time(pieces)))
    except httpx2.HTTPStatusError as error:
        raise _not_fetched(f"HTTP {error.response.status_code}") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError):
        raise _not_fetched(tr("the server could not be reached")) from None
    except (Invalid, ModelError) as error:
        raise _not_fetched(str(error)) from None


def _in_time(pieces: Iterator[bytes]) -> Iterator[bytes]:
    deadline = time.monotonic() + _WHOLE_SECONDS
    for piece in pieces:
        if time.monotonic() > deadline:
            raise TimeoutError
        yield piece


def _not_fetched(cause: str) -> KxenError:
    return KxenError(
        tr("The catalogue was not fetched: {cause}. The one you have stays in use.", cause=cause)
    )


def _model(name: str, fields: object) -> CatalogModel:
    return CatalogModel(
        id=name,
        name=pick_text(fields, "name") or name,
        family=pick_text(fields, "family"),
        reasoning=pick(fields, "reasoning") is True,
        tool_call=pick(fields, "tool_call") is True,
        attachment=pick(fields, "attachment") is True,
        modalities_in=[
            it for it in pick_list(fields, "modalities", "input") if isinstance(it, str)
        ],
        context=pick_count(fields, "limit", "context"),
        output=pick_count(fields, "limit", "output"),
    )


def _price(fields: object) -> Price | None:
    cost = pick(fields, "cost")
    if (usual := _rates(cost)) is None:
        return None
    # The older field is still sent beside the tiers, even where they begin above 200,000.
    by_size = {
        size: it
        for it in pick_list(cost, "tiers")
        if pick(it, "tier", "type") in ("context", None)
        and (size := pick_count(it, "tier", "size"))
    } or {200_000: pick(cost, "context_over_200k")}
    tiers = [
        Tier(above=size, **dict(rates)) for size, it in by_size.items() if (rates := _rates(it))
    ]
    return Price(tiers=tiers, **dict(usual))


def _rates(cost: object) -> Rates | None:
    with suppress(Invalid):
        rates = validate_record(Rates, {name: pick(cost, name) for name in Rates.model_fields})
        # The catalogue gives 0 for subscriptions and for prices that it does not know.
        return rates if rates.input or rates.output else None
    return None
