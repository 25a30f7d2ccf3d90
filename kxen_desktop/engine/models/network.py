"""This module checks the proxy and further certificates before they are saved."""

import ssl
from pathlib import Path
from urllib.parse import urlsplit

from kxen_desktop.disk.errors import describe
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.store import Settings


def set_proxy(settings: Settings, typed: str) -> None:
    url = typed if "://" in typed or not typed else f"http://{typed}"
    try:
        parts = urlsplit(url)
        valid = (
            parts.scheme in ("http", "https", "socks5", "socks5h")
            and parts.hostname
            and parts.port != 0
        )
    except ValueError:
        valid = False
    if url and not (valid and url.split() == [url]):
        raise Invalid(
            tr("A proxy's address looks like http://proxy.example.com:8080, or socks5://….")
        )
    settings.network.set(proxy_url=url)


def set_certificates(root: DataRoot, typed: str) -> None:
    # Windows copies a path with quotes around it.
    path = str(root.fs.resolve(Path(typed.strip('"')).expanduser())) if typed else ""
    try:
        if path:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
    except ssl.SSLError:
        raise Invalid(tr("{path} holds no certificate in PEM form.", path=path)) from None
    except OSError as error:
        raise Invalid(
            tr("{path} cannot be read: {cause}.", path=path, cause=describe(error))
        ) from None
    root.settings.network.set(certificates=path)
