"""Every change to the settings passes here, so that none can slip by an open journal."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TypeVar

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import tr
from kxen_desktop.store.base.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.json_read import validate_record
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.settings.catalog import ModelCatalog
from kxen_desktop.store.settings.config import (
    CUSTOM_PREFIX,
    USED_ROLES,
    Config,
    ConfigFile,
    CustomProvider,
)
from kxen_desktop.store.settings.credentials import (
    Accounts,
    ApiKey,
    Consents,
    Credentials,
    account_key,
    accounts_of,
    with_key,
)
from kxen_desktop.store.settings.endpoints import kxens_objection
from kxen_desktop.store.settings.hooks import Hooks
from kxen_desktop.store.settings.own import (
    ListedModels,
    ListedModelsFile,
    NetworkFile,
    Option,
    OwnProvidersFile,
    RefusalsFile,
)
from kxen_desktop.store.settings.own_prices import OwnPricesFile
from kxen_desktop.store.settings.provider_journal import ProviderJournal
from kxen_desktop.store.settings.toml_text import Keys, Table
from kxen_desktop.store.settings.trust import Trust

V = TypeVar("V")
Edit = tuple[Keys, Table]


class Settings(Store):
    def __init__(self, storage: Storage) -> None:
        self.config_file = ConfigFile(storage)
        self.credentials = Credentials(storage)
        self.own_providers = OwnProvidersFile(storage)
        self.listed_models = ListedModelsFile(storage)
        self.network = NetworkFile(storage)
        self.trust = Trust(storage, self.config_file)
        self.consents = Consents(storage)
        self.refusals = RefusalsFile(storage)
        self.own_prices = OwnPricesFile(storage)
        self.catalog = ModelCatalog(storage)
        self._storage = storage
        self._documents = (
            self.config_file,
            self.credentials,
            self.own_providers,
            self.listed_models,
            self.network,
            self.trust,
            self.consents,
            self.refusals,
            self.own_prices,
        )
        self.paths = {self.catalog.models.path, *(document.path for document in self._documents)}
        self._journal = ProviderJournal(
            storage, self.config_file, self.credentials, self.own_providers
        )
        self._guard = threading.RLock()
        self._journal_failure: KxenError | None = None

    def config(self, directory: str | None = None) -> Config:
        """Return the config, with a workspace's own settings laid over it if that is trusted."""
        with self._consistent():
            if directory and self.trust.covers(directory):
                return self.trust.project_config(directory).over(self.config_file)[1]
            return self.config_file.read().config

    def hooks(self, directory: str) -> Hooks:
        """A trusted workspace's hooks follow the user's, and never replace them."""
        with self._consistent():
            hooks = self.config().hooks
            if not self.trust.covers(directory):
                return hooks
            table, _ = self.trust.project_config(directory).over(self.config_file)
            return hooks.then(validate_record(Hooks, table.get("hooks", {})))

    def endpoints(self) -> dict[str, CustomProvider]:
        """Return the endpoints by name, whether kxen knows them or not."""
        with self._consistent():
            return {**self.own_providers.read().providers, **self.config().custom_providers}

    def accounts(self) -> Accounts:
        with self._consistent():
            return self.credentials.read()

    def set_values(self, keys: Keys, **values: object) -> None:
        """Set values in one table of `config.toml`, removing those given as None."""
        self._edit_config(lambda _: [(keys, values)])

    def set_role(self, role: str, model: ModelRef | None) -> None:
        self._edit_config(
            lambda it: (
                [_binding(role, model)] if model else _without_roles(it, {role, f"{role}-fallback"})
            )
        )

    def use_for_every_role(self, model: ModelRef) -> None:
        """Use `model` for every role.

        A role that exists only as another's fallback keeps its model.
        """

        def edits(config: Config) -> list[Edit]:
            own = [it for it in config.roles if not it.endswith("-fallback")]
            return [_binding(role, model) for role in dict.fromkeys([*USED_ROLES, *own])]

        self._edit_config(edits)

    def set_fallback(self, role: str, model: ModelRef | None) -> None:
        """Set a role's fallback.

        In the format a fallback names another role, so a role is made for it.
        """
        spare = f"{role}-fallback"

        def edits(config: Config) -> list[Edit]:
            if model:
                return [_binding(spare, model), (("roles", role), {"fallback": spare})]
            return [(("roles", role), {"fallback": None}), *_without_roles(config, {spare})]

        self._edit_config(edits)

    def set_api_key(self, provider: str, account: str | None, key: ApiKey) -> None:
        name = account_key(provider, account)
        with self._editing():
            self.credentials.update(lambda accounts: {**accounts, name: key})

    def remove_api_key(self, provider: str, account: str | None) -> None:
        """Remove an API key. A login of kxen's is never removed."""
        name = account_key(provider, account)
        with self._editing():
            if isinstance(self.credentials.read().get(name), ApiKey):
                self.credentials.update(lambda accounts: _without(accounts, {name}))

    def save_custom_provider(
        self,
        name: str,
        provider: CustomProvider,
        key: str | None,
        account: str | None = None,
        workspace: str | None = None,
    ) -> None:
        """Add or change an endpoint. With no `key`, any saved one stays."""
        entry = account_key(CUSTOM_PREFIX + name, account)
        with self._editing():
            new = {entry: with_key(self.credentials.read().get(entry), key)} if key else {}
            new = {name: it.model_copy(update={"workspace": workspace}) for name, it in new.items()}
            # None removes a key that is back at its default.
            values = provider.model_dump(exclude_unset=True)
            values |= {it: None for it in ("responses", "context_windows") if it not in values}
            own = _without(self.own_providers.read().providers, {name})
            if kxens_objection(provider.base_url):
                edit: Edit = (("custom_providers",), {name: None})
                own[name] = provider
            else:
                edit = (("custom_providers", name), values)
            self._change_provider(name, [edit], own, lambda accounts: {**accounts, **new})

    def remove_custom_provider(self, name: str) -> None:
        """Remove an endpoint with its keys, its limits, and the roles that name it."""
        provider = CUSTOM_PREFIX + name
        with self._editing():
            config = self.config()
            roles = {role for role, it in config.roles.items() if it.provider == provider}
            edits: list[Edit] = [
                (("custom_providers",), {name: None}),
                (("limits", "providers"), {provider: None}),
            ]
            edits += _without_roles(config, roles)
            keys = {account_key(provider, it) for it in accounts_of(self.accounts(), provider)}
            own = _without(self.own_providers.read().providers, {name})
            self._change_provider(name, edits, own, lambda accounts: _without(accounts, keys))

    def remember_models(self, provider: str, models: list[str]) -> None:
        self.listed_models.update(
            lambda known: known.model_copy(
                update={"by_provider": {**known.by_provider, provider: models}}
            )
        )

    def remember_lack_of_tools(self, model: ModelRef) -> None:
        self.listed_models.set(without_tools=[*self.listed_models.read().without_tools, model])

    def remember_refusal(self, model: ModelRef, option: Option) -> None:
        known = self.listed_models.read().without_options
        self.listed_models.set(without_options=known | {option: [*known.get(option, []), model]})

    def forget_refusals(self, provider: str) -> None:
        """Forget what a provider's models refused.

        A server that is connected again may have been set up differently since.
        """

        def others(models: list[ModelRef]) -> list[ModelRef]:
            return [it for it in models if it.provider != provider]

        known = self.listed_models.read()
        tools = others(known.without_tools)
        options = {option: others(it) for option, it in known.without_options.items()}
        if (tools, options) != (known.without_tools, known.without_options):
            self.listed_models.set(without_tools=tools, without_options=options)

    def remember_limits(self, provider: str, limits: Mapping[str, int | None]) -> None:
        """Remember the models' limits. A value of None forgets a model's limit."""
        known = self.listed_models.read().context_limits.get(provider, {})

        def changed(listed: ListedModels) -> ListedModels:
            merged = {**listed.context_limits.get(provider, {}), **limits}
            kept = {provider: {model: it for model, it in merged.items() if it}}
            return listed.model_copy(update={"context_limits": listed.context_limits | kept})

        if any(known.get(model) != it for model, it in limits.items()):
            self.listed_models.update(changed)

    def recover(self) -> None:
        for document in self._documents:
            document.recover()
        with self._guard, suppress(KxenError):
            self._recover_journal()

    def findings(self) -> list[Finding]:
        found = [finding for document in self._documents for finding in document.findings()]
        if failure := self._journal_failure:
            effect = tr(
                "The settings stay as they are. So that no key goes to the wrong address, you must "
                "enter the keys of your own servers again. The old ones are kept in a file."
            )
            found.append(
                self._storage.finding(
                    FindingKind.UNFINISHED,
                    self._journal.path,
                    failure,
                    Remedy("retry", tr("Try Again"), self._retry_journal),
                    Remedy("set-aside", tr("Give Up"), self._give_up_journal, effect),
                    headline=tr("A change to a provider was cut off"),
                )
            )
        return found

    def check(self) -> None:
        with self._guard:
            try:
                self._journal.read()
            except KxenError as error:
                self._journal_failure = error

    def _edit_config(self, edits: Callable[[Config], list[Edit]]) -> None:
        with self._editing():
            self.config_file.update(lambda text: text.with_values(*edits(text.config)))

    def _change_provider(
        self,
        name: str,
        edits: list[Edit],
        own: dict[str, CustomProvider],
        change_keys: Callable[[Accounts], Accounts],
    ) -> None:
        config = self.config_file.read().with_values(*edits)
        own_file = self.own_providers.read().model_copy(update={"providers": own})
        try:
            self._journal.apply(CUSTOM_PREFIX + name, config, own_file, change_keys)
        except KxenError:
            with suppress(KxenError):
                self._recover_journal()
            raise

    def _retry_journal(self) -> Resolved:
        with self._editing():
            self._storage.feed.publish(TroubleChanged())
            return Resolved(tr("The settings are consistent again."))

    def _give_up_journal(self) -> Resolved:
        with self._guard:
            kept = self._journal.give_up()
            self._journal_failure = None
        self._storage.feed.publish(TroubleChanged())
        return Resolved(tr("The settings are consistent again."), kept)

    @contextmanager
    def _editing(self) -> Iterator[None]:
        with self._guard:
            self._recover_journal()  # Or its later recovery would undo this edit.
            yield

    @contextmanager
    def _consistent(self) -> Iterator[None]:
        with self._guard:
            if self._journal_failure:
                self._recover_journal()  # Half a change could pair an old key with a new address.
            yield

    def _recover_journal(self) -> None:
        try:
            self._journal.recover()
        except KxenError as error:
            self._journal_failure = error
            raise
        self._journal_failure = None


def _binding(role: str, model: ModelRef) -> Edit:
    return ("roles", role), {
        "provider": model.provider,
        "model": model.model,
        "account": model.account,
    }


def _without_roles(config: Config, roles: set[str]) -> list[Edit]:
    loose = [name for name, it in config.roles.items() if it.fallback in roles]
    edits: list[Edit] = [(("roles", name), {"fallback": None}) for name in loose]
    return [*edits, (("roles",), dict.fromkeys(roles))]


def _without(mapping: dict[str, V], keys: set[str]) -> dict[str, V]:
    return {key: value for key, value in mapping.items() if key not in keys}
