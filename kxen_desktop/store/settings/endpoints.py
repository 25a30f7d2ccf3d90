"""Which addresses `config.toml` may hold. kxen does not start if it finds another."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from socket import inet_aton
from urllib.parse import urlsplit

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


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def check_endpoint(url: str) -> str:
    """Return `url`, or raise ValueError saying what is wrong with it."""
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        raise ValueError("is not a valid address") from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("must start with https:// or http://, followed by a host")
    if any(character.isspace() or character in '<>\\^|"' for character in parts.netloc):
        raise ValueError("is not a valid address")
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise ValueError("may not hold a user name, a query or a fragment")
    address = _address(parts.hostname)
    if address and any(address in network for network in _LOCAL_NETWORKS):
        raise ValueError("may not be an address on the local network")
    if parts.scheme == "http" and not is_loopback(url):
        raise ValueError("must use https unless the server is on this computer")
    return url


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        # kxen's URL parser also takes the short and numeric spellings of IPv4, as inet_aton does.
        address = ip_address(host if ":" in host else inet_aton(host))
    except (OSError, ValueError):
        return None
    return getattr(address, "ipv4_mapped", None) or address
