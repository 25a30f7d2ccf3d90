"""Connecting a model: list what a provider has, test it, and save it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.metering import Meter, PaidCall, Spending
from kxen_desktop.engine.models import Models
from kxen_desktop.providers.client import list_models
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.request import Endpoint, Request, Turn
from kxen_desktop.store.errors import Invalid
from kxen_desktop.store.records import ModelRef
from kxen_desktop.store.settings.config import (
    CHAT_ROLE,
    CUSTOM_PREFIX,
    CustomProvider,
    WireProtocol,
    check_identity,
    check_name,
)
from kxen_desktop.store.settings.credentials import ApiKey, accounts_of
from kxen_desktop.store.settings.endpoints import check_endpoint, is_loopback
from kxen_desktop.store.settings.store import Settings
from kxen_desktop.store.usage.records import CONNECTION_TEST_SCOPE

_TEST_OUTPUT_TOKENS = 16
_ENDS_A_TEST = (Problem.WRONG_KEY, Problem.NOT_RUNNING, Problem.UNREACHABLE)
_PASTED_ROUTE = re.compile(r"(/chat/completions|/messages|/models)?/*$")
_ACCOUNT_BESIDE_LOGIN = "api"

Listed = dict[str, int | None]  # A provider's models, with their context sizes.


@dataclass(frozen=True)
class Connection:
    """What the user filled in. An empty `key` means the saved one, or none."""

    builtin: str | None  # A built-in provider's id, or None for the endpoint below.
    model: str = ""
    key: str = field(default="", repr=False)
    region: str | None = None
    name: str = ""
    base_url: str = ""
    protocol: WireProtocol = "openai"
    changes_saved: bool = False  # Whether `name` was picked from the saved endpoints.


@dataclass(frozen=True)
class SavedConnections:
    """What a form may show of the settings. It holds no key."""

    regions_with_key: dict[str, str | None]  # By provider id.
    custom: dict[str, CustomProvider]


@dataclass(frozen=True)
class Tested:
    model: str | None  # None if the server has several, and the user must choose.
    listed: Listed


class Connector:
    def __init__(self, settings: Settings, models: Models, meter: Meter) -> None:
        self._settings = settings
        self._models = models
        self._meter = meter

    def saved(self) -> SavedConnections:
        custom = self._settings.config().custom_providers
        providers = [*self._models.builtin, *(CUSTOM_PREFIX + name for name in custom)]
        keys = {provider: self._saved_key(provider)[1] for provider in providers}
        return SavedConnections({name: key.region for name, key in keys.items() if key}, custom)

    def list_models(self, connection: Connection, cancel: CancelToken) -> Listed:
        return list_models(self._endpoint(self._prepared(connection)), cancel)

    def test(self, connection: Connection, cancel: CancelToken) -> Tested:
        """Ask the model for one word, which is metered. Raises what a chat would meet."""
        connection = self._prepared(connection)
        endpoint = self._endpoint(connection)
        listed: Listed = {}
        try:
            # Listing is free, so a wrong key or a stopped server costs no UNKNOWN.
            listed = list_models(endpoint, cancel)
        except ModelError as error:
            if error.problem in _ENDS_A_TEST or not connection.model:
                raise
        if not connection.model and len(listed) != 1:
            return Tested(None, listed)
        model = self._model(replace(connection, model=connection.model or next(iter(listed))))
        request = Request(model.model, "", [Turn("user", "Say OK.")], _TEST_OUTPUT_TOKENS)
        call = PaidCall(CONNECTION_TEST_SCOPE, model, endpoint, request)
        self._meter.call(call, lambda _: None, cancel, Spending())
        return Tested(model.model, listed)

    def save(self, connection: Connection, listed: Listed, *, as_default: bool) -> ModelRef:
        """Contacts nothing. `listed` is what the model picker will offer besides."""
        connection = self._prepared(connection)
        endpoint, model = self._endpoint(connection), self._model(connection)
        if connection.builtin:
            known = self._settings.listed_models.read_or_empty().by_provider.get(model.provider, [])
            if endpoint.key:
                accounts = accounts_of(self._settings.accounts(), model.provider)
                before = accounts.get(model.account) or ApiKey(key="")
                key = before.model_copy(update={"key": endpoint.key, "region": connection.region})
                assert isinstance(key, ApiKey)
                self._settings.set_api_key(model.provider, model.account, key)
            self._settings.remember_models(model.provider, _unique(model.model, *listed, *known))
        else:
            existing = self._settings.config().custom_providers.get(connection.name)
            provider = CustomProvider(
                base_url=connection.base_url,
                models=_unique(*(existing.models if existing else []), model.model, *listed),
                protocol=connection.protocol,
            )
            self._settings.save_custom_provider(connection.name, provider, connection.key)
        self._settings.remember_limits(model.provider, {k: v for k, v in listed.items() if v})
        if as_default:
            self._settings.set_role(CHAT_ROLE, model)
        return model

    def _prepared(self, typed: Connection) -> Connection:
        """Tidied, and under a name that replaces no other endpoint by accident."""
        connection = _tidied(typed)
        if connection.builtin or connection.changes_saved:
            return connection
        taken = self._settings.config().custom_providers
        wanted = (connection.base_url, connection.protocol)
        name, number = connection.name, 1
        while name in taken and (taken[name].base_url, taken[name].protocol) != wanted:
            if typed.name.strip():
                raise Invalid(f"Another server is already called “{name}”. Choose another name.")
            number += 1
            name = f"{connection.name}-{number}"
        return replace(connection, name=name)

    def _model(self, connection: Connection) -> ModelRef:
        _checked("The model's name", connection.model, check_identity)
        if not connection.builtin:
            return ModelRef(provider=CUSTOM_PREFIX + connection.name, model=connection.model)
        if connection.key:
            account = self._account_for_new_key(connection.builtin)
        else:
            account = self._saved_key(connection.builtin)[0]
        return ModelRef(provider=connection.builtin, model=connection.model, account=account)

    def _endpoint(self, connection: Connection) -> Endpoint:
        provider = connection.builtin or CUSTOM_PREFIX + connection.name
        saved = self._saved_key(provider)[1]
        key = connection.key or (saved.key.strip() if saved else None)
        if connection.builtin:
            builtin = self._models.builtin[provider]
            if builtin.needs_key and not key:
                raise Invalid(f"Enter your {builtin.name} API key.")
            base_url = builtin.base_url(connection.region)
            return Endpoint(
                provider, builtin.protocol, base_url, key if builtin.needs_key else None
            )

        _checked("The address", connection.base_url, check_endpoint)
        _checked("The name", connection.name, check_name)
        existing = self._settings.config().custom_providers.get(connection.name)
        same_host = existing and _origin(existing.base_url) == _origin(connection.base_url)
        query = existing.query_params if existing else {}
        has_named_keys = any(accounts_of(self._settings.accounts(), provider))
        if not same_host and (query or has_named_keys or (saved and not connection.key)):
            advice = "Add it as another server" if query or has_named_keys else "Enter its key"
            raise Invalid(
                f"“{connection.name}” has credentials for another address, and they are not sent "
                f"to this one. {advice}."
            )
        return Endpoint(provider, connection.protocol, connection.base_url, key, query)

    def _saved_key(self, provider: str) -> tuple[str | None, ApiKey | None]:
        """The first account that has an API key, and that key."""
        for account, entry in accounts_of(self._settings.accounts(), provider).items():
            if isinstance(entry, ApiKey):
                return account, entry
        return None, None

    def _account_for_new_key(self, provider: str) -> str | None:
        """The default account, unless that would replace a login of kxen's."""
        accounts = accounts_of(self._settings.accounts(), provider)
        account = None
        while account in accounts and not isinstance(accounts[account], ApiKey):
            account = f"{account}-key" if account else _ACCOUNT_BESIDE_LOGIN
        return account


def _tidied(connection: Connection) -> Connection:
    """Forgive what pasting adds: spaces, a route after the address, no scheme, no name."""
    url = _PASTED_ROUTE.sub("", connection.base_url.strip(), count=1)
    name = "-".join(connection.name.split())
    try:
        if url and "://" not in url:
            url = f"http://{url}" if is_loopback(f"//{url}") else f"https://{url}"
        parts = urlsplit(url)
        if parts.netloc and not parts.path and connection.protocol == "openai" and is_loopback(url):
            url += "/v1"  # Where every local server keeps this protocol.
        name = name or re.sub(r"[^\w.-]+", "-", parts.netloc).strip("-")
    except ValueError:
        raise Invalid("The address is not valid.") from None
    return replace(
        connection,
        model=connection.model.strip(),
        key=connection.key.strip(),
        name=name,
        base_url=url,
    )


def _checked(what: str, text: str, check: Callable[[str], str]) -> None:
    try:
        check(text)
    except ValueError as error:
        raise Invalid(f"{what} {error}.") from None


def _origin(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.scheme, parts.netloc


def _unique(*models: str) -> list[str]:
    return list(dict.fromkeys(models))
