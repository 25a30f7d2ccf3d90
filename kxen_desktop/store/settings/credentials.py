"""`auth.json`: the only place, with the provider journal, where a key is ever written."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field

from kxen_desktop.store.document import JsonDocument
from kxen_desktop.store.place import Place
from kxen_desktop.store.records import OmitNone, Record, UInt

# Shorter "keys" are placeholders for keyless servers, and hiding them would garble the text.
_SHORTEST_SECRET = 6


class ApiKey(Record):
    type: Literal["api"] = "api"
    key: str = Field(repr=False)
    region: OmitNone[str] = None


class OAuthLogin(Record):
    """kxen's subscription logins. They are kept, and never used here."""

    type: Literal["oauth"] = "oauth"
    access: str = Field(repr=False)
    refresh: str = Field(repr=False)
    expires: UInt
    account_id: OmitNone[str] = None


Credential = Annotated[ApiKey | OAuthLogin, Field(discriminator="type")]
Accounts = dict[str, Credential]


def account_key(provider: str, account: str | None) -> str:
    return f"{provider}:{account}" if account else provider


def accounts_of(accounts: Accounts, provider: str) -> dict[str | None, Credential]:
    """A provider's credentials by account name: the default one first, the rest sorted."""
    return {
        key[len(provider) + 1 :] or None: accounts[key]
        for key in sorted(accounts)
        if key == provider or key.startswith(f"{provider}:")
    }


def redact(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret.strip(), "[key hidden]")
    return text


class Credentials(JsonDocument[Accounts]):
    cost_of_setting_aside = "API keys must be entered again, and kxen's logins made again."
    may_hold_secrets = True

    def __init__(self, place: Place) -> None:
        super().__init__(place, place.layout / "auth.json", Accounts, {})

    def redact(self, text: str) -> str:
        for entry in self.read_or_empty().values():
            secrets = [entry.key] if isinstance(entry, ApiKey) else [entry.access, entry.refresh]
            text = redact(text, secrets)
        return text
