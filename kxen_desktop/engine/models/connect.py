"""This module connects a model: it lists what a provider has, tests it, and saves it."""

import re
from collections.abc import Callable
from dataclasses import field, replace
from urllib.parse import urlsplit

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.models.connection_check import CheckResult, ConnectionCheck, Shortcoming
from kxen_desktop.engine.models.key_consent import Consent
from kxen_desktop.engine.services import Services
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.providers.client import list_models
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.profiles import profile_of
from kxen_desktop.providers.request import Endpoint
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.settings.config import (
    CHAT_ROLE,
    CUSTOM_PREFIX,
    CustomProvider,
    WireProtocol,
    check_identity,
    check_name,
)
from kxen_desktop.store.settings.credentials import ApiKey, OAuthLogin, accounts_of, with_key
from kxen_desktop.store.settings.endpoints import (
    check_address,
    is_local,
    kxens_objection,
    split_route,
)

_ENDS_A_TEST = (Problem.WRONG_KEY, Problem.NOT_RUNNING, Problem.UNREACHABLE)
_ACCOUNT_BESIDE_LOGIN = "api"
DEFAULT_ACCOUNT = "default"

Listed = dict[str, int | None]  # A provider's models, with their context sizes.


class RiskyEndpoint(Invalid):
    """This error means that kxen would refuse the endpoint.

    It is allowed once the user has read why.
    """

    def __init__(self, url: str) -> None:
        where = tr("on your local network") if is_local(url) else tr("not on this computer")
        plain = tr(", and without https others on the way can read what you send and your key")
        super().__init__(
            tr(
                "This server is {where}{risk}. kxen would not start with it, so it is kept apart, "
                "for Kxen Desktop alone.",
                where=where,
                risk=plain * url.startswith("http:"),
            )
        )


@frozen
class Connection:
    """A Connection holds what the user filled in. An empty `key` means the saved one, or none."""

    builtin: str | None  # A built-in provider's id, or None for the endpoint below.
    model: str = ""
    key: str = field(default="", repr=False)
    region: str | None = None
    name: str = ""
    base_url: str = ""
    protocol: WireProtocol = "openai"
    changes_saved: bool = False  # Whether `name` was picked from the saved endpoints.
    account: str | None = None  # As the user names it. None picks one that replaces no login.
    risk_accepted: bool = False
    workspace: str = ""  # Anthropic's. Empty keeps that of the saved key.
    context_window: int | None = None


@frozen
class SavedConnections:
    """This class holds what a form may show of the settings. It holds no key."""

    custom: dict[str, CustomProvider]
    # By provider, the accounts that have a key, each with its region.
    accounts: dict[str, dict[str, str | None]] = field(default_factory=dict)
    models: dict[str, list[str]] = field(default_factory=dict)


@frozen
class Tested:
    model: str | None  # None if the server has several, and the user must choose.
    listed: Listed
    shortcomings: list[Shortcoming] = field(default_factory=list)


class Connector:
    def __init__(self, services: Services, consent: Consent) -> None:
        self._services, self._consent = services, consent
        self._settings, self._models = services.root.settings, services.models
        self._tested: set[ModelRef] = set()  # What they refused is fresh, so saving keeps it.

    def saved(self) -> SavedConnections:
        custom = self._settings.endpoints()
        providers = [*self._models.builtin, *(CUSTOM_PREFIX + name for name in custom)]
        stored = self._settings.accounts()
        models = self._settings.listed_models.read_or_empty().by_provider
        models = models | {CUSTOM_PREFIX + name: it.models for name, it in custom.items()}
        accounts = {
            provider: {
                name or DEFAULT_ACCOUNT: it.region
                for name, it in accounts_of(stored, provider).items()
                if isinstance(it, ApiKey)
            }
            for provider in providers
        }
        return SavedConnections(custom, accounts, models)

    def list_models(self, connection: Connection, cancel: CancelToken) -> Listed:
        return list_models(self._endpoint(self._prepared(connection)), cancel)

    def test(self, connection: Connection, cancel: CancelToken) -> Tested:
        """Have the model call a tool, which is metered. Raises what a chat would meet."""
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
        verdict = self._check(model, endpoint, listed, cancel)
        if size := _listed_size(listed, model.model):
            listed[model.model] = size
        return Tested(model.model, listed, verdict.shortcomings)

    def test_saved(self, model: ModelRef, cancel: CancelToken) -> CheckResult:
        endpoint, listed = self._models.endpoint(model), Listed()
        try:
            listed = list_models(endpoint, cancel)
        except ModelError as error:
            if error.problem in _ENDS_A_TEST:
                raise
        verdict = self._check(model, endpoint, listed, cancel)
        if size := _listed_size(listed, model.model):
            self._settings.remember_limits(model.provider, {model.model: size})
        return verdict

    def address_of(self, model: ModelRef) -> str:
        return self._models.endpoint(model).base_url

    def _check(
        self, model: ModelRef, endpoint: Endpoint, listed: Listed, cancel: CancelToken
    ) -> CheckResult:
        self._settings.forget_refusals(model.provider)
        self._tested.add(model)
        check = ConnectionCheck(self._services, model, endpoint, cancel)
        return check.run(_listed_size(listed, model.model) or self._models.context_limit(model))

    def save(self, connection: Connection, listed: Listed, *, as_default: bool) -> ModelRef:
        """Save a connection, contacting nothing.

        `listed` is what the model picker will offer besides.
        """
        connection = self._prepared(connection)
        endpoint, model = self._endpoint(connection), self._model(connection)
        if connection.builtin:
            known = self._settings.listed_models.read_or_empty().by_provider.get(model.provider, [])
            if endpoint.key:
                accounts = accounts_of(self._settings.accounts(), model.provider)
                key = with_key(accounts.get(model.account), endpoint.key)
                key = key.model_copy(
                    update={"region": connection.region, "workspace": endpoint.workspace}
                )
                self._settings.set_api_key(model.provider, model.account, key)
            if connection.key:
                self._consent.release(model.provider, model.account)
            self._settings.remember_models(model.provider, _unique(model.model, *listed, *known))
        else:
            existing = self._settings.endpoints().get(connection.name)
            self._settings.save_custom_provider(
                connection.name,
                _custom_provider(connection, existing, listed),
                endpoint.key if connection.key or connection.workspace else None,
                model.account,
                endpoint.workspace,
            )
        sizes: Listed = {} if listed else {model.model: None}  # What was learnt may be outdated.
        self._settings.remember_limits(
            model.provider, sizes | {k: v for k, v in listed.items() if v}
        )
        if model not in self._tested:
            self._settings.forget_refusals(model.provider)
        self._tested.discard(model)
        if as_default:
            self._settings.set_role(CHAT_ROLE, model)
        return model

    def _prepared(self, typed: Connection) -> Connection:
        """Return the connection tidied, under a name that replaces no other endpoint."""
        connection = _tidied(typed)
        if connection.builtin or connection.changes_saved:
            return connection
        taken = self._settings.endpoints()
        wanted = (connection.base_url, connection.protocol)
        name, number = connection.name, 1
        while name in taken and (taken[name].base_url, taken[name].wire_protocol) != wanted:
            if typed.name.strip():
                raise Invalid(
                    tr("Another server is already called “{name}”. Choose another name.", name=name)
                )
            number += 1
            name = f"{connection.name}-{number}"
        return replace(connection, name=name)

    def _model(self, connection: Connection) -> ModelRef:
        _checked(tr("The model's name"), connection.model, check_identity)
        provider = connection.builtin or CUSTOM_PREFIX + connection.name
        if connection.account:
            account = self._named_account(provider, connection.account)
        elif connection.key:
            account = self._account_for_new_key(provider)
        else:
            account = self._saved_key(provider)[0]
        return ModelRef(provider=provider, model=connection.model, account=account)

    def _named_account(self, provider: str, name: str) -> str | None:
        _checked(tr("The account's name"), name, check_name)
        account = None if name == DEFAULT_ACCOUNT else name
        if isinstance(accounts_of(self._settings.accounts(), provider).get(account), OAuthLogin):
            raise Invalid(
                tr("“{name}” is a login of kxen's, which is kept. Choose another name.", name=name)
            )
        return account

    def _endpoint(self, connection: Connection) -> Endpoint:
        provider = connection.builtin or CUSTOM_PREFIX + connection.name
        saved, network = self._saved_key(provider)[1], self._settings.network.read()
        if connection.account:
            account = self._named_account(provider, connection.account)
            named = accounts_of(self._settings.accounts(), provider).get(account)
            saved = named if isinstance(named, ApiKey) else None
            if account and not (saved or connection.key):
                raise Invalid(tr("Enter the API key of the account “{account}”.", account=account))
        key = connection.key or (saved.key.strip() if saved else None)
        kept = saved.workspace if saved and not connection.key else None
        workspace = connection.workspace or kept
        if connection.builtin:
            builtin = self._models.builtin[provider]
            if builtin.needs_key and not key:
                raise Invalid(tr("Enter your {name} API key.", name=builtin.name))
            base_url = builtin.base_url(connection.region)
            return Endpoint(
                provider,
                profile_of(provider, connection.model).protocol,
                base_url,
                key if builtin.needs_key else None,
                network=network,
                workspace=workspace,
            )

        _checked(tr("The address"), connection.base_url, check_address)
        _checked(tr("The name"), connection.name, check_name)
        existing = self._settings.endpoints().get(connection.name)
        same_host = existing and _origin(existing.base_url) == _origin(connection.base_url)
        query = existing.query_params if existing else {}
        replaced = None if connection.account == DEFAULT_ACCOUNT else connection.account
        other_keys = accounts_of(self._settings.accounts(), provider).keys() - {replaced}
        if not same_host and (query or other_keys or (saved and not connection.key)):
            advice = tr("Add it as another server") if query or other_keys else tr("Enter its key")
            raise Invalid(
                tr(
                    "“{name}” has credentials for another address, "
                    "and they are not sent to this one. {advice}.",
                    name=connection.name,
                    advice=advice,
                )
            )
        if kxens_objection(connection.base_url) and not (same_host or connection.risk_accepted):
            raise RiskyEndpoint(connection.base_url)
        return Endpoint(
            provider, connection.protocol, connection.base_url, key, query, network, workspace
        )

    def _saved_key(self, provider: str) -> tuple[str | None, ApiKey | None]:
        """Return the first account that has an API key, and that key."""
        for account, entry in accounts_of(self._settings.accounts(), provider).items():
            if isinstance(entry, ApiKey):
                return account, entry
        return None, None

    def _account_for_new_key(self, provider: str) -> str | None:
        """Return the default account, unless a key there would replace a login of kxen's."""
        accounts = accounts_of(self._settings.accounts(), provider)
        account = None
        while account in accounts and not isinstance(accounts[account], ApiKey):
            account = f"{account}-key" if account else _ACCOUNT_BESIDE_LOGIN
        return account


def _custom_provider(
    connection: Connection, existing: CustomProvider | None, listed: Listed
) -> CustomProvider:
    """Build the provider, keeping every field of the saved one that the form does not have."""
    fields = existing.model_dump(exclude_unset=True) if existing else {}
    fields["base_url"] = connection.base_url
    fields["models"] = _unique(*fields.get("models", []), connection.model, *listed)
    if connection.context_window:
        size = {connection.model: connection.context_window}
        fields["context_windows"] = fields.get("context_windows", {}) | size
    return CustomProvider.model_validate(fields).speaking(connection.protocol)


def _tidied(connection: Connection) -> Connection:
    """Forgive what pasting adds: spaces, a route after the address, no scheme, no name."""
    url = split_route(connection.base_url)[0]
    name = "-".join(connection.name.split())
    try:
        if url and "://" not in url:
            url = f"http://{url}" if is_local(f"//{url}") else f"https://{url}"
        parts = urlsplit(url)
        if parts.netloc and not parts.path and connection.protocol != "anthropic" and is_local(url):
            url += "/v1"  # Where every local server keeps this protocol.
        name = name or re.sub(r"[^\w.-]+", "-", parts.netloc).strip("-")
    except ValueError:
        raise Invalid(tr("The address is not valid.")) from None
    if len(connection.key.strip().splitlines()) > 1:
        raise Invalid(tr("The key may not hold several lines."))
    return replace(
        connection,
        model=connection.model.strip(),
        key=connection.key.strip(),
        workspace=connection.workspace.strip(),
        account="-".join((connection.account or "").split()) or None,
        name=name,
        base_url=url,
    )


def _listed_size(listed: Listed, model: str) -> int | None:
    """Return a model's listed size.

    A server with one model, such as llama.cpp, answers to any name.
    """
    return (
        next(iter(listed.values()))
        if len(listed) == 1 and model not in listed
        else listed.get(model)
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
