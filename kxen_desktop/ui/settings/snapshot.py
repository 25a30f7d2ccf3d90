"""A snapshot holds the settings as they are on disk, read on a worker. It holds no key."""

from contextlib import suppress

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.models.choice import ModelMenu
from kxen_desktop.engine.models.key_consent import Source
from kxen_desktop.engine.reports.sandbox import sandbox_report
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.settings.approval_rules import ApprovalRule
from kxen_desktop.store.settings.config import CUSTOM_PREFIX, Config, CustomProvider
from kxen_desktop.store.settings.credentials import OAuthLogin, accounts_of
from kxen_desktop.store.settings.options import ReplyOptions
from kxen_desktop.store.settings.own import Network
from kxen_desktop.store.settings.preferences import Preferences
from kxen_desktop.tools.websearch import usable_engine


@frozen
class Account:
    provider: str
    name: str | None = None
    has_key: bool = False
    is_login: bool = False


@frozen
class SettingsSnapshot:
    config: Config | None  # None while it cannot be read.
    accounts: list[Account]
    endpoints: dict[str, CustomProvider]  # By provider id.
    sources: list[Source]
    menu: ModelMenu
    options: ReplyOptions
    network: Network
    preferences: Preferences
    trusted: list[str]
    rules: dict[str, list[ApprovalRule]]
    catalog_fetched_at: int | None
    sandbox: list[tuple[str, str]]
    search_engine: str | None  # It is None unless one is chosen and set up.


def read_snapshot(engine: Engine) -> SettingsSnapshot:
    root, settings = engine.root, engine.root.settings
    config, endpoints = None, {}
    with suppress(Damaged):
        config = settings.config()
        endpoints = {CUSTOM_PREFIX + name: it for name, it in settings.endpoints().items()}
    stored, listed = (
        settings.credentials.read_or_empty(),
        settings.listed_models.read_or_empty().by_provider,
    )
    logins = [key.partition(":")[0] for key, it in stored.items() if isinstance(it, OAuthLogin)]
    # Keys whose endpoint was removed by hand are listed too, so that they can be removed.
    orphans = [":".join(key.split(":")[:2]) for key in stored if key.startswith(CUSTOM_PREFIX)]
    accounts = []
    for provider in dict.fromkeys([*engine.models.builtin, *endpoints, *orphans, *logins]):
        own = accounts_of(stored, provider)
        for name, entry in own.items():
            is_login = isinstance(entry, OAuthLogin)
            accounts.append(Account(provider, name, not is_login, is_login))
        keyless = provider in endpoints or (
            listed.get(provider) and not engine.models.builtin[provider].needs_key
        )
        if keyless and not own:
            accounts.append(Account(provider))
    workspace = ""
    with suppress(KxenError):
        workspace = root.sessions.meta(
            root.preferences.read_or_empty().last_session or ""
        ).directory
    return SettingsSnapshot(
        config,
        accounts,
        endpoints,
        engine.consent.sources(),
        engine.models.menu(),
        root.options.default.read_or_empty(),
        settings.network.read_or_empty(),
        root.preferences.read_or_empty(),
        settings.trust.read_or_empty(),
        root.approval_rules.all(),
        settings.catalog.fetched_at(),
        sandbox_report(root, engine.commands.launcher, workspace) if workspace else [],
        usable_engine(root),
    )
