"""Every change to the settings passes here, so that none can slip by an open journal."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pydantic import Field

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.document import JsonDocument
from kxen_desktop.store.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.place import Place
from kxen_desktop.store.records import ModelRef, OwnRecord, Record, UInt
from kxen_desktop.store.settings.config import CUSTOM_PREFIX, Config, ConfigFile, CustomProvider
from kxen_desktop.store.settings.credentials import Accounts, ApiKey, Credentials, account_key
from kxen_desktop.store.settings.provider_journal import ProviderJournal


class ListedModels(OwnRecord):
    """What providers have said of their models."""

    by_provider: dict[str, list[str]] = Field(default_factory=dict)  # Built-in providers only.
    context_limits: dict[str, dict[str, UInt]] = Field(default_factory=dict)


class CatalogModel(Record):
    id: str
    context: UInt = 0


class CatalogProvider(Record):
    """Of `models-catalog.json`, which kxen fetches. It is a cache, so damage is no finding."""

    provider: str
    models: list[CatalogModel]


class Settings(Store):
    def __init__(self, place: Place) -> None:
        self.config_file = ConfigFile(place)
        self.credentials = Credentials(place)
        self.listed_models = JsonDocument(
            place, place.layout.desktop / "models.json", ListedModels, ListedModels()
        )
        self.listed_models.cost_of_setting_aside = "The lists of models must be fetched again."
        self.catalog = JsonDocument(
            place, place.layout / "models-catalog.json", list[CatalogProvider], []
        )
        self._place = place
        self._documents = (self.config_file, self.credentials, self.listed_models)
        self.paths = {document.path for document in self._documents}
        self._journal = ProviderJournal(place, self.config_file, self.credentials)
        self._guard = threading.RLock()
        self._journal_failure: KxenError | None = None

    def config(self) -> Config:
        with self._consistent():
            return self.config_file.read().config

    def accounts(self) -> Accounts:
        with self._consistent():
            return self.credentials.read()

    def set_role(self, role: str, model: ModelRef) -> None:
        values = {"provider": model.provider, "model": model.model, "account": model.account}
        with self._editing():
            self.config_file.update(lambda config: config.with_values("roles", role, values))

    def set_api_key(self, provider: str, account: str | None, key: ApiKey) -> None:
        name = account_key(provider, account)
        with self._editing():
            self.credentials.update(lambda accounts: {**accounts, name: key})

    def save_custom_provider(self, name: str, provider: CustomProvider, key: str | None) -> None:
        """Add or change an endpoint. With no `key`, any saved one stays."""
        values = provider.model_dump(exclude_unset=True)
        with self._editing():
            config = self.config_file.read().with_values("custom_providers", name, values)
            try:
                self._journal.apply(CUSTOM_PREFIX + name, config, ApiKey(key=key) if key else None)
            except KxenError:
                with suppress(KxenError):
                    self._recover_journal()
                raise

    def remember_models(self, provider: str, models: list[str]) -> None:
        self.listed_models.update(
            lambda known: known.model_copy(
                update={"by_provider": {**known.by_provider, provider: models}}
            )
        )

    def remember_limits(self, provider: str, limits: dict[str, int]) -> None:
        def changed(known: ListedModels) -> ListedModels:
            merged = {provider: known.context_limits.get(provider, {}) | limits}
            return known.model_copy(update={"context_limits": known.context_limits | merged})

        if limits:
            self.listed_models.update(changed)

    def recover(self) -> None:
        for document in self._documents:
            document.recover()
        with self._guard, suppress(KxenError):
            self._recover_journal()

    def findings(self) -> list[Finding]:
        found = [finding for document in self._documents for finding in document.findings()]
        if self._journal_failure:
            reason = f"A change to a provider was cut off. {self._journal_failure}"
            retry = Remedy("retry", "Try Again", self._retry_journal)
            found.append(
                self._place.finding(FindingKind.UNFINISHED, self._journal.path, reason, retry)
            )
        return found

    def check(self) -> None:
        with self._guard:
            try:
                self._journal.read()
            except KxenError as error:
                self._journal_failure = error

    def _retry_journal(self) -> Resolved:
        with self._editing():
            self._place.feed.publish(TroubleChanged())
            return Resolved("The settings are consistent again.")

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
