"""The tool `websearch` asks the search provider that the user has configured."""

import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from html import unescape
from typing import Any

from pydantic import Field

from kxen_desktop import __version__
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.credentials import ApiKey, accounts_of
from kxen_desktop.tools.fetching import MOST_BYTES, host_of
from kxen_desktop.tools.interface import Arguments, Effect, Question, Step, Tool, ToolContext
from kxen_desktop.web import http_client

SEARCH_OFF = "off"
_SECONDS, _LONGEST_SUMMARY = 20, 600
_EMPHASIS = re.compile(r"</?(?:strong|b|em)>")


@frozen
class SearchProvider:
    name: str
    url: str
    request: Callable[[str, int], dict[str, Any]]  # It is given the query and the count.
    results: tuple[str, ...]  # This is the way to the list within the answer.
    summary_field: str
    key_header: tuple[str, str] | None = None  # The header's name, and what precedes the key.


# The ids are kxen's, both for `search.engine` and in `auth.json`.
SEARCH_PROVIDERS = {
    "searxng": SearchProvider(
        "SearXNG",
        "",
        lambda query, count: {"params": {"q": query, "format": "json"}},
        ("results",),
        "content",
    ),
    "brave": SearchProvider(
        "Brave",
        "https://api.search.brave.com/res/v1/web/search",
        lambda query, count: {"params": {"q": query, "count": count}},
        ("web", "results"),
        "description",
        key_header=("X-Subscription-Token", ""),
    ),
    "tavily": SearchProvider(
        "Tavily",
        "https://api.tavily.com/search",
        lambda query, count: {"json": {"query": query, "max_results": count}},
        ("results",),
        "content",
        key_header=("Authorization", "Bearer "),
    ),
}


class WebSearchArguments(Arguments):
    query: str = Field(min_length=1, max_length=400)
    count: int = Field(8, ge=1, le=20, description="How many results; 8 unless given")


def search_key(root: DataRoot, engine: str) -> str:
    entries = accounts_of(root.settings.accounts(), engine).values()
    return next((it.key.strip() for it in entries if isinstance(it, ApiKey)), "")


def usable_engine(root: DataRoot) -> str | None:
    """Return the chosen engine if it is set up, or with no choice the first one that is."""
    with suppress(KxenError):
        search = root.settings.config().search
        for engine, provider in SEARCH_PROVIDERS.items():
            is_set_up = search_key(root, engine) if provider.key_header else search.searxng_url
            if is_set_up and search.engine in (engine, "", "auto"):
                return engine
    return None


def search_tools(root: DataRoot) -> list[Tool[Any]]:
    return [WEBSEARCH] if usable_engine(root) else []


def _prepare(arguments: WebSearchArguments, context: ToolContext) -> Step:
    if (engine := usable_engine(context.root)) is None:
        raise Invalid("The user has not set up a search provider.")
    provider, query = SEARCH_PROVIDERS[engine], well_formed(arguments.query)
    if not provider.url:
        address = context.root.settings.config().search.searxng_url.strip().rstrip("/")
        provider = replace(provider, url=f"{address.removesuffix('/search')}/search")

    def run() -> str:
        request = provider.request(query, arguments.count)
        answer = _ask(provider, search_key(context.root, engine), request, context)
        return _listed(provider, answer, arguments.count)

    return Step(run, Question(Effect.FETCH, f"websearch {host_of(provider.url)}", query))


def _ask(
    provider: SearchProvider, key: str, request: dict[str, Any], context: ToolContext
) -> bytes:
    """A search may cost money, so it is sent once. No redirect can carry the key elsewhere."""
    import httpx2

    headers = {"User-Agent": f"kxen-desktop/{__version__}", "Accept": "application/json"}
    if provider.key_header:
        headers[provider.key_header[0]] = provider.key_header[1] + key
    network, data = context.root.settings.network.read(), b""
    deadline = time.monotonic() + _SECONDS
    try:
        with (
            http_client(provider.url, network, timeout=_SECONDS, headers=headers) as client,
            client.stream("POST" if "json" in request else "GET", provider.url, **request) as reply,
        ):
            if not reply.is_success:
                raise Invalid(_refusal(provider, reply.status_code))
            for piece in reply.iter_bytes():
                context.cancel.check()
                if len(data := data + piece) > MOST_BYTES or time.monotonic() > deadline:
                    raise Invalid(f"The answer of {provider.name} was too long or too slow.")
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
        # The error's own words may quote a header.
        raise Invalid(f"{provider.name} did not answer ({type(error).__name__}).") from None
    return data


def _refusal(provider: SearchProvider, status: int) -> str:
    advice = ""
    if status in (402, 429, 432, 433):
        advice = " Its rate limit or the user's quota is used up."
    elif provider.key_header and status in (401, 403, 422):
        advice = " The user should check its key in Settings."
    elif status == 403:
        advice = " The user must add json to search.formats in its settings.yml."
    return f"{provider.name} answered HTTP {status}.{advice}"


def _listed(provider: SearchProvider, answer: bytes, count: int) -> str:
    try:
        found = json.loads(answer)
        for field in provider.results:
            found = found.get(field) or {}
        entries = [
            f"{number}. {_line(it.get('title'))}\n{it['url']}\n"
            + _line(it.get(provider.summary_field))
            for number, it in enumerate(list(found)[:count], 1)
        ]
    except (ValueError, AttributeError, KeyError, TypeError, RecursionError):
        raise Invalid(f"The answer of {provider.name} is not a list of results.") from None
    return well_formed("\n\n".join(entries)) or "(no results)"


def _line(text: object) -> str:
    return " ".join(unescape(_EMPHASIS.sub("", str(text or ""))).split())[:_LONGEST_SUMMARY]


WEBSEARCH = Tool(
    "websearch",
    "Search the web. Each result has a title, an address and a summary.",
    WebSearchArguments,
    _prepare,
    "query",
    Effect.FETCH,
)
