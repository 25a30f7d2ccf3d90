"""This module lists every secret that a root holds, to keep them out of the log and of backups."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.settings.credentials import ApiKey

if TYPE_CHECKING:
    from kxen_desktop.store.root import DataRoot


def secrets_of(root: "DataRoot") -> Iterator[str]:
    """Yield the saved secrets.

    A file that cannot be read is passed by, since nothing is sent with its secrets either.
    """
    credentials = root.settings.credentials
    for entry in (*credentials.read_or_empty().values(), *credentials.lent.values()):
        yield from [entry.key] if isinstance(entry, ApiKey) else [entry.access, entry.refresh]
    with suppress(ValueError):
        password = urlsplit(root.settings.network.read_or_empty().proxy_url).password or ""
        yield from (password, unquote(password))
    for variables in root.hosted_agents.secrets.read_or_empty().env.values():
        yield from variables.values()
    yield from root.mcp.logins.secrets()
    for directory in ("", *root.settings.trust.read_or_empty()):
        with suppress(KxenError, OSError):
            for server in root.mcp.servers(directory):
                yield from server.spec.secrets
                if server.spec.oauth and server.spec.oauth.client_secret:
                    yield server.spec.oauth.client_secret
