"""This module knows which models the user has connected, and where each one is."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from kxen_desktop.engine.scope import Scope
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.providers.builtin import BuiltinProvider
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.profiles import profile_of
from kxen_desktop.providers.request import Endpoint
from kxen_desktop.providers.shipped_table import shipped_context
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.hosting.agents import AGENT_PREFIX, agent_in
from kxen_desktop.store.settings.config import CHAT_ROLE, CUSTOM_PREFIX, CustomProvider
from kxen_desktop.store.settings.credentials import ApiKey, OAuthLogin, accounts_of
from kxen_desktop.store.settings.endpoints import is_local
from kxen_desktop.store.settings.own import Option
from kxen_desktop.store.settings.store import Settings


@frozen
class ModelMenu:
    """A ModelMenu holds what the user can choose from. Building it contacts nothing."""

    default: ModelRef | None
    models: list[ModelRef]


class Models:
    def __init__(self, settings: Settings, builtin: Iterable[BuiltinProvider]) -> None:
        self.builtin = {provider.id: provider for provider in builtin}
        self._settings = settings

    def for_role(self, role: str, scope: Scope) -> ModelRef | None:
        return next(iter(self.with_fallbacks(role, scope)), None)

    def with_fallbacks(self, role: str, scope: Scope) -> list[ModelRef]:
        """Return a role's model and its fallbacks, which are only ever ones that the user named.

        An unset role uses the session's own.
        """
        roles = self._settings.config(scope.directory).roles
        chain: dict[str, ModelRef] = {}
        name: str | None = role
        while name in roles and name not in chain:
            chain[name], name = roles[name].ref, roles[name].fallback
        models = list(dict.fromkeys(chain.values()))
        if role == CHAT_ROLE:
            own = None if agent_in(scope.model) else scope.model
            return [own] if own and [own] != models[:1] else models
        return models or self.with_fallbacks(CHAT_ROLE, scope)

    def endpoint(self, model: ModelRef) -> Endpoint:
        if (endpoint := self._keyless_endpoint(model)) is None:
            raise ModelError(
                Problem.UNKNOWN_PROVIDER,
                tr("The provider is “{provider}”.", provider=model.provider),
            )
        endpoint = replace(endpoint, network=self._settings.network.read())
        builtin = self.builtin.get(model.provider)
        if builtin and not builtin.needs_key:
            return endpoint
        if (key := self._api_key(model, required=bool(builtin or model.account))) is None:
            return endpoint
        base_url = builtin.base_url(key.region) if builtin else endpoint.base_url
        return replace(endpoint, base_url=base_url, key=key.key, workspace=key.workspace)

    def context_limit(self, model: ModelRef) -> int | None:
        """Return the most input tokens that a model takes.

        What the user or the server said comes before any table.
        """
        said = self._settings.listed_models.read_or_empty().context_limits.get(model.provider, {})
        endpoint = custom = None
        with suppress(Damaged):  # It is a finding, and a send names it.
            endpoint, custom = self._keyless_endpoint(model), self._custom(model)
        given = [said.get(model.model), custom.context_windows.get(model.model) if custom else None]
        if any(given):
            return min(filter(None, given))
        # A local server loads a model with whatever size it likes.
        is_hosted = endpoint and not is_local(endpoint.base_url)
        if limit := self._settings.catalog.input_limit(model):
            return limit
        if not (endpoint and is_hosted):
            return None
        return endpoint.profile(model.model).context or shipped_context(model, endpoint.base_url)

    def refused_options(self, model: ModelRef) -> frozenset[Option]:
        known = self._settings.listed_models.read_or_empty().without_options
        return frozenset(option for option, models in known.items() if model in models)

    def takes_tools(self, model: ModelRef) -> bool:
        return model not in self._settings.listed_models.read_or_empty().without_tools

    def provider_name(self, provider: str) -> str:
        builtin = self.builtin.get(provider)
        return (
            builtin.name
            if builtin
            else provider.removeprefix(CUSTOM_PREFIX).removeprefix(AGENT_PREFIX)
        )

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

    def _custom(self, model: ModelRef) -> CustomProvider | None:
        if not model.provider.startswith(CUSTOM_PREFIX):
            return None
        return self._settings.endpoints().get(model.provider.removeprefix(CUSTOM_PREFIX))

    def _keyless_endpoint(self, model: ModelRef) -> Endpoint | None:
        if custom := self._custom(model):
            query = custom.query_params
            return Endpoint(model.provider, custom.wire_protocol, custom.base_url, query=query)
        if builtin := self.builtin.get(model.provider):
            protocol = profile_of(builtin.id, model.model).protocol
            return Endpoint(builtin.id, protocol, builtin.base_url())
        return None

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
