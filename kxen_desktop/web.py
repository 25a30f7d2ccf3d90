"""This module is the one way onto the network, with the user's proxy and certificates."""

import os
import sys
import threading
import time
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kxen_desktop.bulk_work import BulkGate, long_lived
from kxen_desktop.store.settings.endpoints import is_local
from kxen_desktop.store.settings.own import Network

if TYPE_CHECKING:
    import ssl

    import httpx2

_CERTIFICATES_SECONDS = 600  # After that, a change to the system's counts.
# Two threads that import one large package at once can each meet it half-made.
IMPORTING = threading.Lock()


def load_http(bulk_gate: BulkGate | None = None) -> None:
    """Call before `import httpx2`, which is slow, and so is left until it is needed."""
    with IMPORTING:
        if "httpx2" not in sys.modules:
            with long_lived(), (bulk_gate or BulkGate()).between_modules():
                import httpcore2  # noqa: F401
                import httpx2  # noqa: F401


def load_http_ahead(bulk_gate: BulkGate) -> None:
    if "httpx2" not in sys.modules:
        threading.Thread(target=load_http, args=(bulk_gate,), name="imports").start()


def http_client(
    url: str, network: Network, *, stays_there: bool = False, **options: Any
) -> "httpx2.Client":
    """A client that `stays_there` is used for no other server than that of `url`."""
    chosen = client_options(url, network, stays_there=stays_there)
    import httpx2

    return httpx2.Client(**chosen, **options)


def client_options(url: str, network: Network, *, stays_there: bool = False) -> dict[str, Any]:
    """It trusts the system's certificates, and follows no redirect to a host nobody chose."""
    load_http()
    proxy = "none" if is_local(url) else network.proxy  # A proxy cannot reach those.
    if proxy == "manual" and not network.proxy_url:
        raise ValueError("proxy_url")  # Going around the proxy unasked would be worse.
    if stays_there and proxy == "none" and url.startswith("http://") and not network.certificates:
        certificates = _no_certificates()
    else:
        own = network.certificates and Path(network.certificates).read_bytes()
        named = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
        age = time.monotonic() // _CERTIFICATES_SECONDS
        certificates = _certificates(network.certificates, (own, named, age))
    return {
        "follow_redirects": False,
        "verify": certificates,
        "trust_env": proxy == "system",
        "proxy": network.proxy_url if proxy == "manual" else None,
    }


@lru_cache(4)
def _certificates(own_file: str, _state: object) -> "ssl.SSLContext":
    """Loading the system's certificates takes longer than all the rest of a round."""
    import httpx2

    context = httpx2.create_ssl_context()
    if own_file:
        context.load_verify_locations(own_file)
    return context


@cache
def _no_certificates() -> "ssl.SSLContext":
    import ssl

    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
