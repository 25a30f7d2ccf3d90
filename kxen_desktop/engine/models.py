"""Which models the user has connected, and where each one is."""

from collections.abc import Iterable

from kxen_desktop.language import tr
from kxen_desktop.providers.builtin import BuiltinProvider
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.request import Endpoint
from kxen_desktop.store.errors import Damaged
from kxen_desktop.store.records import ModelRef
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.settings.config import CHAT_ROLE, CUSTOM_PREFIX
from kxen_desktop.store.settings.credentials import ApiKey, OAuthLogin, accounts_of
from kxen_desktop.store.settings.store import Settings
from kxen_desktop.values import value_class


@value_class
class ModelMenu:
    """What the user can choose from. Building it contacts nothing."""

    default: ModelRef | None
    models: list[ModelRef]


class Models:
    def __init__(self, settings: Settings, builtin: Iterable[BuiltinProvider]) -> None:
        self.builtin = {provider.id: provider for provider in builtin}
        self._settings = settings

    def for_role(self, role: str, session: SessionMeta) -> ModelRef | None:
        return next(iter(self.with_fallbacks(role, session)), None)

    def with_fallbacks(self, role: str, session: SessionMeta) -> list[ModelRef]:
        """Only ever models that the user named: an unset role uses the session's own."""
        roles = self._settings.config(session.directory).roles
        chain: dict[str, ModelRef] = {}
        name: str | None = role
        while name in roles and name not in chain:
            chain[name], name = roles[name].ref, roles[name].fallback
        models = list(dict.fromkeys(chain.values()))
        if role == CHAT_ROLE:
            return [session.model] if session.model and [session.model] != models[:1] else models
        return models or self.with_fallbacks(CHAT_ROLE, session)

    def endpoint(self, model: ModelRef) -> Endpoint:
        provider, network = model.provider, self._settings.network.read()
        if provider.startswith(CUSTOM_PREFIX):
            custom = self._settings.endpoints().get(provider[len(CUSTOM_PREFIX) :])
            if custom:
                key = self._api_key(model, required=model.account is not None)
                secret = key.key if key else None
                return Endpoint(
                    provider, custom.protocol, custom.base_url, secret, custom.query_params, network
                )
        elif builtin := self.builtin.get(provider):
            key = self._api_key(model, required=True) if builtin.needs_key else None
            base_url = builtin.base_url(key.region if key else None)
            return Endpoint(
                provider, builtin.protocol, base_url, key.key if key else None, network=network
            )
        raise ModelError(
            Problem.UNKNOWN_PROVIDER, tr("The provider is “{provider}”.", provider=provider)
        )

    def context_limit(self, model: ModelRef) -> int | None:
        """In tokens: what the provider said, else what kxen's catalogue says."""
        said = self._settings.listed_models.read_or_empty().context_limits.get(model.provider, {})
        catalogued = self._settings.catalog.entry(model)
        return said.get(model.model) or (catalogued.context if catalogued else None) or None

    def takes_tools(self, model: ModelRef) -> bool:
        return model not in self._settings.listed_models.read_or_empty().without_tools

    def provider_name(self, provider: str) -> str:
        builtin = self.builtin.get(provider)
        return builtin.name if builtin else provider.removeprefix(CUSTOM_PREFIX)

    def menu(self, directory: str | None = None) -> ModelMenu:
        settings = self._settings
        try:
            config, accounts, endpoints = (
                settings.config(directory),
                settings.accounts(),
                settings.endpoints(),
            )
        except Damaged:  # It is a finding, and a send names it.
            return ModelMenu(None, [])
        chat = config.roles.get(CHAT_ROLE)
        models = [chat.ref] if chat else []
        listed = settings.listed_models.read_or_empty().by_provider
        offered = {CUSTOM_PREFIX + name: custom.models for name, custom in endpoints.items()}
        for provider, builtin in self.builtin.items():
            catalogued = (
                [it.id for it in settings.catalog.of(provider)] if builtin.needs_key else []
            )
            offered[provider] = listed.get(provider) or catalogued
        for provider, names in offered.items():
            keys = accounts_of(accounts, provider)
            usable = [name for name, entry in keys.items() if isinstance(entry, ApiKey)]
            needs_key = provider in self.builtin and self.builtin[provider].needs_key
            for account in usable or ([] if needs_key else [None]):
                models += [ModelRef(provider=provider, model=it, account=account) for it in names]
        models += [binding.ref for binding in config.roles.values()]
        return ModelMenu(chat.ref if chat else None, list(dict.fromkeys(models)))

    def key_of(self, model: ModelRef, *, required: bool) -> str | None:
        key = self._api_key(model, required=required)
        return key.key if key else None

    def _api_key(self, model: ModelRef, *, required: bool) -> ApiKey | None:
        accounts = accounts_of(self._settings.accounts(), model.provider)
        entry = (
            accounts.get(model.account) if model.account else next(iter(accounts.values()), None)
        )
        if isinstance(entry, ApiKey):
            return entry.model_copy(update={"key": entry.key.strip()})
        if not required:
            return None
        name = self.provider_name(model.provider)
        if isinstance(entry, OAuthLogin):
            detail = tr(
                "The {name} login that kxen saved is a subscription, which is not used here.",
                name=name,
            )
        elif model.account:
            detail = tr(
                "No key is saved for the {name} account “{account}”.",
                name=name,
                account=model.account,
            )
        else:
            detail = tr("No key is saved for {name}.", name=name)
        raise ModelError(Problem.NO_KEY, detail)
