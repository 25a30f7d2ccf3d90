"""This module keeps `auth.json`.

That file and the provider journal are the only places where a key is ever written.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import Field

from kxen_desktop.disk.durable import before_commit
from kxen_desktop.disk.filesystem import PRIVATE_FILE
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.document import JsonDocument
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.findings import Finding, FindingKind, Remedy, Resolved, TroubleChanged
from kxen_desktop.store.base.records import OmitNone, Record, UInt
from kxen_desktop.store.base.storage import Storage

KEY_VARIABLES = {
    "ANTHROPIC_API_KEY": "anthropic",
    "OPENAI_API_KEY": "openai",
    "GEMINI_API_KEY": "google",
    "XAI_API_KEY": "xai",
    "OPENROUTER_API_KEY": "openrouter",
    "DEEPSEEK_API_KEY": "deepseek",
    "MISTRAL_API_KEY": "mistral",
    "GROQ_API_KEY": "groq",
    "MOONSHOT_API_KEY": "kimi",
    "DASHSCOPE_API_KEY": "qwen",
    "ZHIPUAI_API_KEY": "zhipu",
}
# Shorter "keys" are placeholders for keyless servers, and hiding them would garble the text.
KEY_HIDDEN = "[key hidden]"  # English
_SHORTEST_SECRET = 6


class ApiKey(Record):
    type: Literal["api"] = "api"
    key: str = Field(repr=False)
    region: OmitNone[str] = None
    workspace: OmitNone[str] = None  # Anthropic's, for a key that is not tied to one.


class OAuthLogin(Record):
    """An OAuthLogin is one of kxen's subscription logins. It is kept, and never used here."""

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
    """Return a provider's credentials by account name, the default first, the rest sorted."""
    return {
        key[len(provider) + 1 :] or None: accounts[key]
        for key in sorted(accounts)
        if key == provider or key.startswith(f"{provider}:")
    }


def redact(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret.strip(), KEY_HIDDEN)
    return text


class Credentials(JsonDocument[Accounts]):
    cost_of_setting_aside = marked("API keys must be entered again, and kxen's logins made again.")
    may_hold_secrets = True

    def __init__(self, storage: Storage) -> None:
        super().__init__(storage, storage.layout / "auth.json", Accounts, {})
        self._was_exposed = False
        self.lent: Accounts = {}  # For one process, whose root only reads the file.

    def read(self) -> Accounts:
        return super().read() | self.lent if self.lent else super().read()

    def recover(self) -> None:
        self._was_exposed |= self._is_exposed()
        super().recover()

    def findings(self) -> list[Finding]:
        if self._is_exposed():
            headline, remedy = (
                tr("Other users can read your API keys"),
                Remedy("repair", tr("Make Private"), self._make_private),
            )
        elif self._was_exposed:
            headline, remedy = (
                tr("Other users could read your API keys"),
                Remedy("acknowledge", tr("Acknowledge"), self._make_private),
            )
        else:
            return super().findings()
        reason = tr("The permissions of auth.json allowed it.") + tr(" It is private now.") * (
            remedy.name != "repair"
        )
        safe = tr("If others use this computer, consider replacing the keys.")
        exposed = self._storage.finding(
            FindingKind.EXPOSED, self.path, reason, remedy, headline=headline, safe=safe
        )
        return super().findings() or [exposed]

    def _is_exposed(self) -> bool:
        with suppress(OSError):
            stamp = self._storage.fs.stamp(self.path)
            return bool(
                stamp and not stamp.is_folder and self._storage.fs.others_can_read(self.path)
            )
        return False

    def _make_private(self) -> Resolved:
        if self._is_exposed():
            with before_commit(self.path):
                self._storage.fs.chmod(self.path, PRIVATE_FILE)
        if self._is_exposed():
            raise Invalid(
                tr("This disk keeps no permissions. Move the data folder to one that does.")
            )
        self._was_exposed = False
        self._storage.feed.publish(TroubleChanged())
        return Resolved(tr("Only you can read auth.json."))

    def redact(self, text: str) -> str:
        for entry in self.read_or_empty().values():
            secrets = [entry.key] if isinstance(entry, ApiKey) else [entry.access, entry.refresh]
            text = redact(text, secrets)
        return text


class Consents(JsonDocument[list[str]]):
    """This document lists the sources that may be read. kxen acts on four ids here, which are never
    written.
    """

    cost_of_setting_aside = marked("You are asked again before any key is read.")

    def __init__(self, storage: Storage) -> None:
        super().__init__(storage, storage.layout / "credential-consent.json", list[str], [])


def with_key(before: object, key: str) -> ApiKey:
    """Return an entry with the new key, keeping whatever else the entry held."""
    return before.model_copy(update={"key": key}) if isinstance(before, ApiKey) else ApiKey(key=key)
