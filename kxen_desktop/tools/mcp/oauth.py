"""This module signs in through the browser, and keeps the sign-in fresh.

The SDK does each step; we store.
"""

import threading
import time
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Empty, SimpleQueue
from typing import Any
from urllib.parse import parse_qs, urlsplit

import anyio
import httpx2
from anyio import to_thread
from mcp.client import oauth

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError, describe
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.mcp.servers import OAuthOptions, Server
from kxen_desktop.store.mcp.tokens import Login, LoginDetail
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.endpoints import is_loopback
from kxen_desktop.web import client_options

_BROWSER_SECONDS, _EARLY_SECONDS = 300, 30
_STEPS = oauth.OAuthSteps()
_REFRESHING = threading.Lock()  # A refresh token may be good for one use only.


class Bearer(httpx2.Auth):
    """A Bearer sends a request once more if it was answered with 401, as it has done nothing."""

    def __init__(
        self, root: DataRoot, server: Server, on_refusal: Callable[[KxenError | None], None]
    ) -> None:
        """`on_refusal` gets the cause if signing in again would not help."""
        self._root, self._server, self._on_refusal = root, server, on_refusal
        self._outage: KxenError | None = None

    async def async_auth_flow(
        self, request: httpx2.Request
    ) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        refused = None
        for _ in range(2):
            token = await to_thread.run_sync(self._token, refused)
            if refused is not None and not token:
                break
            if token:
                request.headers["Authorization"] = f"Bearer {token}"
            if (yield request).status_code != HTTPStatus.UNAUTHORIZED:
                return
            refused = token or ""
        self._on_refusal(self._outage)

    def _token(self, refused: str | None) -> str | None:
        logins, server = self._root.mcp.logins, self._server
        with _REFRESHING, suppress(KxenError):
            if (login := logins.of(server)) is None:
                return None
            is_stale = (
                login.expires_at is not None and login.expires_at < time.time() + _EARLY_SECONDS
            )
            if (is_stale or login.access_token == refused) and login.refresh_token:
                self._outage = None
                try:
                    fresh = anyio.run(
                        _STEPS.refresh, _context(self._root, server), _as_tokens(login, server)
                    )
                    logins.put(server, login := _as_login(fresh, login.refresh_token))
                except oauth.OAuthUnavailableError:
                    self._outage = KxenError(tr("Its sign-in service cannot be reached just now."))
                except (oauth.OAuthError, ValueError) as error:
                    if getattr(error, "error_code", None) == "invalid_grant":
                        logins.put(server, None)
            return None if login.access_token == refused else login.access_token
        return None


def sign_in(
    root: DataRoot, server: Server, open_browser: Callable[[str], object], cancel: CancelToken
) -> None:
    options, arrivals = server.spec.oauth or OAuthOptions.model_construct(), SimpleQueue[str]()
    root.mcp.logins.read()  # If it could not be stored, the user is not sent anywhere.
    with _explained(), _listening(options.callback_port or 0, arrivals.put) as address:
        scopes = options.scopes.split() if options.scopes else None
        settings = oauth.ServerSettings(
            redirect_uri=f"{address}/callback", scopes=scopes, allow_fixed_redirect_uri=True
        )
        context = replace(_context(root, server), settings=settings)
        pending = anyio.run(
            _begin, context, options, options.client_secret or root.mcp.logins.client_secret(server)
        )
        cancel.check()
        if urlsplit(pending.url).scheme not in ("http", "https"):
            raise Invalid(tr("The server's sign-in address is not a web page."))
        open_browser(pending.url)
        deadline, path = time.monotonic() + _BROWSER_SECONDS, ""
        while parse_qs(urlsplit(path).query).get("state") != [pending.state]:
            cancel.check()
            if time.monotonic() > deadline:
                raise Invalid(tr("The browser did not come back within five minutes."))
            with suppress(Empty):
                path = arrivals.get(timeout=0.1)
        tokens = anyio.run(_STEPS.finish_authorization, context, pending, address + path)
    root.mcp.logins.put(server, _as_login(tokens, None))


def sign_out(root: DataRoot, server: Server) -> None:
    """Here first. The provider is then told, if it can be."""
    with _REFRESHING:
        login = root.mcp.logins.of(server)
        root.mcp.logins.put(server, None)
    if login:
        with suppress(oauth.OAuthError, ValueError, OSError):
            anyio.run(_STEPS.revoke, _context(root, server), _as_tokens(login, server))


async def _begin(
    context: oauth.StepContext, options: OAuthOptions, secret: str | None
) -> oauth.PendingAuthorization:
    assert context.http_client_factory is not None
    async with context.http_client_factory() as http:
        if options.metadata_url:
            if not (
                options.metadata_url.startswith("https://") or is_loopback(options.metadata_url)
            ):
                raise Invalid(tr("authServerMetadataUrl must use https."))
            text = (await http.get(options.metadata_url)).raise_for_status().content
            metadata = oauth.AuthorizationServerMetadata.model_validate_json(text)
            discovery = oauth.Discovery(authorization_server=metadata, resource=context.server_url)
        else:
            # Its refusal may say where to sign in, and with which scopes.
            ping = {"jsonrpc": "2.0", "id": 0, "method": "ping"}
            accept = {"Accept": "application/json, text/event-stream"}
            async with http.stream("POST", context.server_url, json=ping, headers=accept) as answer:
                context = replace(
                    context, challenge=oauth.Challenge.from_response(answer, context.server_url)
                )
            discovery = await _STEPS.discover(context)
    scopes = await _STEPS.select_scopes(context, discovery)
    if options.client_id:
        issuer = discovery.authorization_server.issuer
        client = oauth.RegisteredClient(
            issuer=issuer, client_id=options.client_id, client_secret=secret
        )
    else:
        client = await _STEPS.get_client(context, discovery, scopes)
    return await _STEPS.start_authorization(context, discovery, client, scopes)


def _context(root: DataRoot, server: Server) -> oauth.StepContext:
    url = server.spec.target
    factory = partial(
        httpx2.AsyncClient, timeout=15, **client_options(url, root.settings.network.read())
    )
    return oauth.StepContext(
        server_url=url, client_name="Kxen Desktop", http_client_factory=factory
    )


def _as_login(tokens: oauth.Tokens, earlier_refresh_token: str | None) -> Login:
    client, provider = tokens.client, tokens.authorization_server
    assert client is not None
    return Login(
        access_token=tokens.access_token,
        refresh_token=tokens.refresh_token or earlier_refresh_token,
        expires_at=None
        if tokens.expires_at is None
        else min(max(int(tokens.expires_at), 0), 2**40),
        client_id=client.client_id,
        client_secret=client.client_secret,
        token_endpoint=provider.token_endpoint,
        desktop=LoginDetail(
            issuer=provider.issuer,
            resource=tokens.resource,
            auth_method=client.token_endpoint_auth_method or _only_method(provider),
            revocation_endpoint=provider.revocation_endpoint,
        ),
    )


def _only_method(provider: oauth.AuthorizationServerMetadata) -> str | None:
    methods = [
        it
        for it in provider.token_endpoint_auth_methods_supported
        if it.startswith("client_secret_")
    ]
    return methods[0] if len(methods) == 1 else None


def _as_tokens(login: Login, server: Server) -> oauth.Tokens:
    detail = login.desktop or LoginDetail(
        issuer=login.token_endpoint, resource=server.spec.target, auth_method="client_secret_post"
    )
    return oauth.Tokens(
        access_token=login.access_token,
        refresh_token=login.refresh_token,
        resource=detail.resource,
        authorization_server=oauth.AuthorizationServerMetadata(
            issuer=detail.issuer,
            token_endpoint=login.token_endpoint,
            revocation_endpoint=detail.revocation_endpoint,
        ),
        client=oauth.RegisteredClient(
            issuer=detail.issuer,
            client_id=login.client_id,
            client_secret=login.client_secret,
            token_endpoint_auth_method=detail.auth_method if login.client_secret else "none",
        ),
    )


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except oauth.PreRegistrationRequiredError:
        raise Invalid(
            tr('It needs a registered client. Add it again with "oauth": {{"clientId": …}}.')
        ) from None
    except (oauth.OAuthError, httpx2.HTTPError, ValueError, OSError) as error:
        cause = describe(error) if isinstance(error, OSError) else str(error).partition("\n")[0]
        raise Invalid(
            tr("Signing in failed: {cause}", cause=cause or type(error).__name__)
        ) from None


@contextmanager
def _listening(port: int, on_arrival: Callable[[str], None]) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        timeout = 5

        def do_GET(self) -> None:
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.end_headers()
            self.wfile.write(tr("You can close this page and return to Kxen Desktop.").encode())
            on_arrival(self.path)

        def log_message(self, *_: Any, **__: Any) -> None:
            """Log nothing, because the address holds the code."""

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{listener.server_port}"
        finally:
            listener.shutdown()
