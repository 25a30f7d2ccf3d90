"""This module keeps `models-catalog.json`.

It also keeps the prices and input limits that the format has no room for.

Both are caches, so damage is no finding and a refresh replaces it.
"""

from pydantic import Field, StrictBool

from kxen_desktop.store.base.document import DocumentChanged, JsonDocument
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import ModelRef, OwnRecord, Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.settings.config import Dollars


class CatalogModel(Record):
    id: str
    name: str
    family: str = ""
    reasoning: StrictBool = False
    tool_call: StrictBool = False
    attachment: StrictBool = False
    modalities_in: list[str] = Field(default_factory=list)
    context: UInt = 0
    output: UInt = 0


class CatalogProvider(Record):
    provider: str
    provider_name: str
    models: list[CatalogModel]
    fetched_at: UInt
    source: str


class Rates(Record):
    """Rates are in dollars a million tokens."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None


class Tier(Rates):
    """A Tier prices the whole of a call whose input, cached or not, exceeds `above` tokens."""

    above: UInt


class Price(Rates):
    tiers: list[Tier] = Field(default_factory=list)

    def for_call(self, input_tokens: int) -> Rates:
        reached = [it for it in self.tiers if input_tokens > it.above]
        return max(reached, key=lambda it: it.above) if reached else self


class Prices(OwnRecord):
    by_provider: dict[str, dict[str, Price]] = Field(default_factory=dict)
    # Here, since kxen drops the fields that it does not know when it refreshes the catalogue.
    input_limits: dict[str, dict[str, UInt]] = Field(default_factory=dict)


class ModelCatalog:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self.models = JsonDocument(
            storage, storage.layout / "models-catalog.json", list[CatalogProvider], []
        )
        self.prices = JsonDocument(
            storage, storage.layout / "cache/prices.json", Prices, Prices.model_construct()
        )

    def of(self, provider: str) -> list[CatalogModel]:
        return next(
            (it.models for it in self.models.read_or_empty() if it.provider == provider), []
        )

    def entry(self, model: ModelRef) -> CatalogModel | None:
        return next((it for it in self.of(model.provider) if it.id == model.model), None)

    def input_limit(self, model: ModelRef) -> int | None:
        """Return the input limit in tokens.

        Some models take less than their context, of which they keep part to reply.
        """
        limits = self.prices.read_or_empty().input_limits.get(model.provider, {})
        entry = self.entry(model)
        return limits.get(model.model) or (entry.context if entry else None) or None

    def price(self, provider: str, model: str) -> Price | None:
        return self.prices.read_or_empty().by_provider.get(provider, {}).get(model)

    def fetched_at(self) -> int | None:
        return max((it.fetched_at for it in self.models.read_or_empty()), default=None)

    def replace(self, fetched: list[CatalogProvider], prices: Prices) -> None:
        """Replace the catalog.

        Providers that only kxen knows stay, and come first, because kxen goes by the first one's
        age.
        """
        ours = {entry.provider for entry in fetched}
        kept = [entry for entry in self.models.read_or_empty() if entry.provider not in ours]
        self._storage.save(self.prices.path, pretty(prices))
        self._storage.save(self.models.path, pretty(kept + fetched))
        self._storage.feed.publish(DocumentChanged(self.models.path))
