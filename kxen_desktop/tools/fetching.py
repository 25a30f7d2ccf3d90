"""This module fetches a web page as text, within limits of size and time."""

import ipaddress
import re
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urljoin, urlsplit

from kxen_desktop import __version__
from kxen_desktop.cancel import CancelToken
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.settings.own import Network
from kxen_desktop.web import IMPORTING, http_client, load_http

if TYPE_CHECKING:
    import httpx2

MOST_BYTES = 2 * 2**20
MOST_CHARACTERS = 28_000
_SECONDS, _SILENCE_SECONDS = 30, 10
_MOST_REDIRECTS = 5
_TEXT_TYPES = re.compile(r"^(text/|$)|json|xml|javascript|yaml|toml")
_UNSEEN = "script, style, svg, template, noscript"


def host_of(url: str) -> str:
    """Return the host as the HTTP library reads it, so that what is approved is contacted."""
    load_http()
    import httpx2

    with suppress(httpx2.InvalidURL, ValueError):
        parsed = httpx2.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host:
            return parsed.netloc.decode()
    raise Invalid("It is not an http or https address.")


def is_private_address(url: str) -> bool:
    """Return whether it leads to this computer or its own network, where a page may not send us."""
    with suppress(OSError, ValueError):
        found = socket.getaddrinfo(urlsplit(f"//{host_of(url)}").hostname, None)
        return not all(ipaddress.ip_address(it[4][0]).is_global for it in found)
    return False


def fetch_text(
    url: str, network: Network, cancel: CancelToken, on_redirect: Callable[[str], None]
) -> str:
    """`on_redirect` is given each address on a new host first, and may raise."""
    hosts = {host_of(url)}
    import httpx2

    try:
        for _ in range(_MOST_REDIRECTS + 1):
            cancel.check()
            headers = {"User-Agent": f"kxen-desktop/{__version__}"}
            with (
                http_client(url, network, timeout=_SILENCE_SECONDS, headers=headers) as client,
                client.stream("GET", url) as response,
            ):
                if not response.has_redirect_location:
                    return _text_of(response, cancel)
                url = urljoin(url, response.headers["location"])
            if (host := host_of(url)) not in hosts:
                on_redirect(url)
                hosts.add(host)
    except httpx2.TimeoutException:
        raise Invalid("The server did not answer in time.") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
        raise Invalid(f"The page could not be fetched ({type(error).__name__}).") from None
    raise Invalid("The address redirects too many times.")


def _text_of(response: "httpx2.Response", cancel: CancelToken) -> str:
    kind = response.headers.get("content-type", "").lower()
    if not response.is_success:
        raise Invalid(f"The server answered HTTP {response.status_code}.")
    if not _TEXT_TYPES.search(kind):
        raise Invalid(f"It is not text, but {kind[:60]}.")
    data, deadline = b"", time.monotonic() + _SECONDS
    for piece in response.iter_bytes():
        cancel.check()
        data += piece[: MOST_BYTES + 1 - len(data)]
        if len(data) > MOST_BYTES:
            break
        if time.monotonic() > deadline:
            raise Invalid(f"The page took more than {_SECONDS} seconds.")
    if "html" in kind:
        text = _as_markdown(data, response.charset_encoding, str(response.url))
    else:
        text = data.decode(response.encoding or "utf-8", "replace")
    is_cut = len(data) > MOST_BYTES or len(text) > MOST_CHARACTERS
    return well_formed(text[:MOST_CHARACTERS]) + "\n(the rest of the page is left out)" * is_cut


def _as_markdown(html: bytes, declared: str | None, url: str) -> str:
    """The parser limits nesting as a browser does, so no page can exhaust the stack."""
    with IMPORTING:
        from turbohtml import Markdown, parse

    try:
        page = parse(html, encoding=declared)
    except LookupError:
        raise Invalid(f"The page is in an unknown encoding, {declared!r:.40}.") from None
    page.remove(_UNSEEN)
    page.strip_tags('a[href^="#"]')
    page.rewrite_links(partial(_absolute, url))
    title = page.select_one("title")
    style = Markdown(
        images=Markdown.Images(mode="alt"),
        tables=Markdown.Tables(cell_blocks="text"),
        escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
    )
    return f"{title.text.strip() if title else ''}\n\n{page.to_markdown(style)}".strip()


def _absolute(base: str, link: str) -> str:
    with suppress(ValueError):  # One broken link must not cost the page.
        return urljoin(base, link)
    return link
