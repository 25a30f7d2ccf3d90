"""This journal changes `config.toml` and `auth.json` as one.

Its file is `custom-provider.transaction.json`.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import date, time
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from kxen_desktop.disk.durable import remove_file, sweep_temp_files
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.json_write import compact, pretty
from kxen_desktop.store.base.records import OmitNone, OwnRecord, Record
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.recovery.kept_copies import keep_aside, set_aside
from kxen_desktop.store.settings.config import CUSTOM_PREFIX, ConfigFile, ConfigText
from kxen_desktop.store.settings.credentials import (
    Accounts,
    Credential,
    Credentials,
    account_key,
    accounts_of,
)
from kxen_desktop.store.settings.own import OwnProviders, OwnProvidersFile
from kxen_desktop.store.settings.toml_text import as_toml, parse_toml

# How kxen's TOML library carries a date through JSON.
_DATE_KEY = "$__toml_private_datetime"


class JournalDetail(OwnRecord):
    """A JournalDetail is our addition, so that undoing a change brings comments back too."""

    config_text: str
    own_providers: OmitNone[OwnProviders] = None


class Transaction(Record):
    phase: Literal["prepared", "committed"]
    provider: str
    original_config: dict[str, Any]
    original_auth: list[Annotated[tuple[str, Credential], Field(strict=False)]] = Field(repr=False)
    desktop: OmitNone[JournalDetail] = None


class ProviderJournal:
    def __init__(
        self, storage: Storage, config: ConfigFile, credentials: Credentials, own: OwnProvidersFile
    ) -> None:
        self.path = storage.layout / "custom-provider.transaction.json"
        self._storage = storage
        self._config = config
        self._credentials = credentials
        self._own = own

    def apply(
        self,
        provider: str,
        config: ConfigText,
        own: OwnProviders,
        change_keys: Callable[[Accounts], Accounts],
    ) -> None:
        """Commit point: the journal's change to `committed`. After a failure, call `recover`."""
        before = self._config.read()
        original = accounts_of(self._credentials.read(), provider)
        transaction = Transaction(
            phase="prepared",
            provider=provider,
            original_config=_to_json(before.table),
            original_auth=[(account_key(provider, name), it) for name, it in original.items()],
            desktop=JournalDetail(config_text=before.text, own_providers=self._own.read()),
        )
        self._storage.save(self.path, compact(transaction))
        self._config.update(lambda _: config)
        self._credentials.update(change_keys)
        self._own.update(lambda _: own)
        self._storage.save(
            self.path, compact(transaction.model_copy(update={"phase": "committed"}))
        )
        with suppress(KxenError):  # Committed: whoever finds the journal only deletes it.
            remove_file(self._storage.fs, self.path)

    def read(self) -> Transaction | None:
        return self._storage.record(self.path, Transaction)

    def recover(self) -> None:
        sweep_temp_files(self._storage.fs, self.path.parent, of=self.path.name)
        transaction = self.read()
        if transaction is None:
            return
        if transaction.phase == "prepared":
            self._config.update(partial(_original_config, transaction))
            self._credentials.update(partial(_original_accounts, transaction))
            if transaction.desktop and (own := transaction.desktop.own_providers):
                self._own.update(lambda _: own)
        remove_file(self._storage.fs, self.path)

    def give_up(self) -> Path:
        """Leave the change half made. Any own server's key might now go to another's address.

        So those keys are taken out of use first, and kept with the journal.
        """
        keys = self._credentials.read_or_empty()
        if ours := {key: it for key, it in keys.items() if key.startswith(CUSTOM_PREFIX)}:
            keep_aside(self._storage, self._credentials.path, pretty(ours))
            self._credentials.update(lambda it: {key: it[key] for key in it if key not in ours})
        return set_aside(self._storage, self.path)


def _original_config(transaction: Transaction, present: ConfigText) -> ConfigText:
    if _to_json(present.table) == transaction.original_config:
        return present
    if transaction.desktop:
        return ConfigText.parse(transaction.desktop.config_text)
    return ConfigText.parse(as_toml(_from_json(transaction.original_config)))


def _original_accounts(transaction: Transaction, present: Accounts) -> Accounts:
    provider = transaction.provider
    changed = {account_key(provider, name) for name in accounts_of(present, provider)}
    others = {key: entry for key, entry in present.items() if key not in changed}
    return {**others, **dict(transaction.original_auth)}


def _to_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _to_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_to_json(item) for item in value]
    return {_DATE_KEY: value.isoformat()} if isinstance(value, date | time) else value


def _from_json(value: Any) -> Any:
    if isinstance(value, dict):
        if _DATE_KEY in value:
            return parse_toml(f"date = {value[_DATE_KEY]}")["date"]
        return {key: _from_json(item) for key, item in value.items()}
    return [_from_json(item) for item in value] if isinstance(value, list) else value
