"""This module decides at which prices past spending is shown."""

from contextlib import suppress
from datetime import UTC, datetime

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.models.pricing import own_tariff, tariff_of
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.config import Limits
from kxen_desktop.store.usage.records import Tariff


class PastTariffs:
    """Spending keeps the price that it recorded, or else the first at which it was shown.

    Only a price that the user has backdated replaces those.
    """

    def __init__(self, root: DataRoot) -> None:
        self._root = root
        self._limits: Limits | None = None
        self._own = root.settings.own_prices.read_or_empty()
        self._kept = root.usage.late_prices.read_or_empty().tariffs
        self._new: dict[str, Tariff] = {}
        self._passing: dict[str, Tariff] = {}  # These are not to be kept.
        with suppress(KxenError):  # It has a finding of its own.
            self._limits = root.settings.config().limits

    def of(self, day: str, model: ModelRef, recorded: Tariff | None = None) -> Tariff:
        own = self._own.of(model)
        backdated = own.backdated if own else None
        # What a backdated price covers is not kept, so that removing the price undoes it.
        tariff = recorded or self._late(day, model, self._passing if backdated else self._new)
        if backdated and (tariff.set_at or 0) < backdated.set_at:
            return own_tariff(backdated)
        if recorded and not recorded.price:  # Earlier releases did not know a local model.
            now = self._late(day, model, self._passing)
            return now if now.source == "local" else recorded
        return tariff

    def keep(self) -> None:
        priced = {key: it for key, it in self._new.items() if it.price}
        # Without the settings, the user's own prices may have been missed.
        if priced and self._limits and not self._root.settings.own_prices.findings():
            with suppress(KxenError):
                self._root.usage.late_prices.keep(priced)

    def _late(self, day: str, model: ModelRef, found: dict[str, Tariff]) -> Tariff:
        key = f"{day} {model.provider} {model.model}"
        if key not in self._kept and key not in found:
            own = self._own.of(model)
            found[key] = (
                own_tariff(own.backdated)
                if own and own.backdated and _noon_of(day).timestamp() * 1000 < own.current.set_at
                else tariff_of(model, self._limits or Limits(), self._root.settings, _noon_of(day))
            )
        return self._kept.get(key) or found[key]


def _noon_of(day: str) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(day).replace(hour=12, tzinfo=UTC)
    return datetime.now(UTC)
