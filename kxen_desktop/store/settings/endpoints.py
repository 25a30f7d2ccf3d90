"""This module says which addresses `config.toml` may hold. Any other stops kxen."""

import re
from ipaddress import IPv4Address, IPv6Address, ip_network
from socket import inet_aton
from urllib.parse import urlsplit

from pydantic_core import Url

from kxen_desktop.language import tr

_ENDS_IN_NUMBER = re.compile(r"(^|\.)(\d+|0x[0-9a-f]*)\.?$")
_PASTED_ROUTE = re.compile(
    r"(?<!/)(/chat/completions|/responses|/messages|/models|/embeddings|/api/embed)?/*$"
)
_LOCAL_NETWORKS = [
    ip_network(network)
    for network in (
        "0.0.0.0/8",
        "10.0.0.0/8",
        "100.64.0.0/10",
        "169.254.0.0/16",
        "172.16.0.0/12",
        "192.168.0.0/16",
        "::/128",
        "fc00::/7",
        "fe80::/10",
    )
]


def split_route(url: str) -> tuple[str, str]:
    """Part an address from the spaces and the route, such as `/messages`, that pasting adds."""
    url = url.strip()
    found = _PASTED_ROUTE.search(url)
    return (url[: found.start()], found[1] or "") if found else (url, "")


def is_loopback(url: str) -> bool:
    try:
        host = _host(url)
        address = _address(host)
    except ValueError:
        return False
    return address.is_loopback if address else host == "localhost"


def is_local(url: str) -> bool:
    """Say whether `url` is on this computer or its own network, where a proxy is of no use."""
    address = _address(_host(url))
    return is_loopback(url) or bool(address and any(address in it for it in _LOCAL_NETWORKS))


def kxens_objection(url: str) -> str | None:
    """Return why kxen would refuse an address that is valid."""
    if is_loopback(url):
        return None
    if is_local(url):
        return tr("may not be an address on the local network")
    if urlsplit(url).scheme == "http":
        return tr("must use https unless the server is on this computer")
    return None


def check_endpoint(url: str) -> str:
    if objection := kxens_objection(check_address(url)):
        raise ValueError(objection)
    return url


def check_address(url: str) -> str:
    """Return `url`, or raise ValueError saying what is wrong with it."""
    try:
        parts = urlsplit(url)
        _ = parts.port, _address(_host(url))
    except ValueError:
        raise ValueError(tr("is not a valid address")) from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(tr("must start with https:// or http://, followed by a host"))
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise ValueError(tr("may not hold a user name, a query or a fragment"))
    if any(it.isspace() or not it.isprintable() or it in '<>\\^|"%' for it in parts.netloc):
        raise ValueError(tr("is not a valid address"))
    if not is_web_address(url):
        raise ValueError(tr("is not a valid address"))
    return url


def is_web_address(url: str) -> bool:
    """Say whether `url` is a web address, by the same parser that kxen uses."""
    try:
        return Url(url).scheme in ("http", "https")
    except ValueError:
        return False


def _host(url: str) -> str:
    """Return the host as kxen's URL parser sees it. Full-width dots and digits are made plain."""
    host = urlsplit(url).hostname or ""
    return host if ":" in host else host.encode("idna").decode()


def _address(host: str) -> IPv4Address | IPv6Address | None:
    """Return the host's IP address, or None for a name.

    A host that ends in a number is IPv4, in any of its old spellings.
    """
    if ":" in host:
        six = IPv6Address(host)
        return six.ipv4_mapped or six
    if not _ENDS_IN_NUMBER.search(host):
        return None
    try:
        return IPv4Address(inet_aton(host.removesuffix(".")))
    except OSError:
        raise ValueError from None
