"""These edits change the settings and the window's preferences."""

from typing import Literal

from kxen_desktop.engine.models.key_consent import Consent
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.approval_rules import ApprovalRule
from kxen_desktop.store.settings.catalog import Price
from kxen_desktop.store.settings.config import CUSTOM_PREFIX, Limits
from kxen_desktop.store.settings.credentials import accounts_of, with_key
from kxen_desktop.store.settings.endpoints import check_endpoint

FeatureTable = Literal["embedding", "composer_suggestions", "experimental"]


class SettingsEdits:
    def __init__(self, root: DataRoot, consent: Consent) -> None:
        self._root, self._settings, self._consent = root, root.settings, consent

    def change_preferences(self, **preferences: object) -> None:
        self._root.preferences.set(**preferences)

    def choose_send_when_running(self, way: str) -> None:
        self._settings.set_values((), send_when_running=way)

    def choose_default_options(self, **options: object) -> None:
        self._root.options.default.set(**options)

    def configure_feature(self, table: FeatureTable, **values: object) -> None:
        self._settings.set_values((table,), **values)

    def assign_role(self, role: str, model: ModelRef | None) -> None:
        self._settings.set_role(role, model)

    def assign_fallback(self, role: str, model: ModelRef | None) -> None:
        self._settings.set_fallback(role, model)

    def set_limit(self, key: str, value: float | None, provider: str) -> None:
        """Set a limit.

        `provider` counts only for the kinds of limit that each provider has of its own.
        """
        table = ("limits",) if key in Limits.model_fields else ("limits", "providers", provider)
        self._settings.set_values(table, **{key: value})

    def set_model_price(self, model: ModelRef, price: Price | None, *, backdate: bool) -> None:
        self._settings.own_prices.put(model, price, backdate=backdate)

    def choose_search_engine(self, engine: str) -> None:
        self._settings.set_values(("search",), engine=engine)

    def set_searxng_url(self, url: str) -> None:
        """kxen would not start with an address that breaks its rule for endpoints."""
        try:
            checked = check_endpoint(url) if url else None
        except ValueError as cause:
            raise Invalid(tr("The address of SearXNG {cause}.", cause=cause)) from None
        self._settings.set_values(("search",), searxng_url=checked)

    def set_search_key(self, engine: str, key: str) -> None:
        """Save a search engine's key. An empty key removes those that are saved."""
        saved = accounts_of(self._settings.accounts(), engine)
        if key:
            self._settings.set_api_key(engine, None, with_key(saved.get(None), key))
            return
        for account in saved:
            self._settings.remove_api_key(engine, account)

    def choose_proxy(self, kind: str) -> None:
        self._settings.network.set(proxy=kind)

    def remove_endpoint(self, provider: str) -> None:
        self._settings.remove_custom_provider(provider.removeprefix(CUSTOM_PREFIX))

    def remove_account(self, provider: str, account: str | None, *, has_key: bool) -> None:
        if has_key:
            self._settings.remove_api_key(provider, account)
            self._consent.release(provider, account)
        else:
            self._settings.remember_models(provider, [])

    def remove_approval_rule(self, directory: str, rule: ApprovalRule) -> None:
        self._root.approval_rules.remove(directory, rule)

    def clear_caches(self) -> None:
        self._root.footprint.clear_caches()
