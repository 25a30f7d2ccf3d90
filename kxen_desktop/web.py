"""This module is the one way onto the network, with the user's proxy and certificates."""

import sys
import threading
from typing import TYPE_CHECKING, Any

from kxen_desktop.bulk_work import BulkGate, long_lived
from kxen_desktop.store.settings.endpoints import is_local
from kxen_desktop.store.settings.own import Network

if TYPE_CHECKING:
    import httpx2

# Two threads that import one large package at once can each meet it half-made.
IMPORTING = threading.Lock()


def load_http(bulk_gate: BulkGate | None = None) -> None:
    """Call before `import httpx2`, which is slow, and so is left until it is needed."""
    with IMPORTING:
        if "httpx2" not in sys.modules:
            with long_lived(), (bulk_gate or BulkGate()).between_modules():
                import httpx2  # noqa: F401


def http_client(url: str, network: Network, **options: Any) -> "httpx2.Client":
    chosen = client_options(url, network)
    import httpx2

    return httpx2.Client(**chosen, **options)


def client_options(url: str, network: Network) -> dict[str, Any]:
    """It trusts the system's certificates, and follows no redirect to a host nobody chose."""
    load_http()
    import httpx2

    proxy = "none" if is_local(url) else network.proxy  # A proxy cannot reach those.
    if proxy == "manual" and not network.proxy_url:
        raise ValueError("proxy_url")  # Going around the proxy unasked would be worse.
    certificates = httpx2.create_ssl_context()
    if network.certificates:
        certificates.load_verify_locations(network.certificates)
    return {
        "follow_redirects": False,
        "verify": certificates,
        "trust_env": proxy == "system",
        "proxy": network.proxy_url if proxy == "manual" else None,
    }
