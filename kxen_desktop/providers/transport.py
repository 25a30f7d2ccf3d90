"""The HTTP connection under both SDKs: one that Stop can cut, and that sends only what we chose."""

import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import httpcore2
import httpx2

from kxen_desktop import __version__
from kxen_desktop.cancel import CancelToken
from kxen_desktop.language import tr
from kxen_desktop.providers import sse
from kxen_desktop.providers.request import Endpoint
from kxen_desktop.web import http_client

_CONNECT_SECONDS = 10.0
_SLICE_SECONDS = 0.2
# Keep-alive pings buy a slow model more time, but not for ever.
_PINGS_ONLY_FACTOR = 3
# The SDKs add headers from environment variables that were meant for other programs and hosts.
_PASSED_HEADERS = {"host", "accept", "content-type", "content-length"}


class Connection:
    def __init__(self, endpoint: Endpoint, cancel: CancelToken, stall_seconds: float) -> None:
        self.endpoint = endpoint
        self.heard_events = False
        self.headers = {"User-Agent": f"kxen-desktop/{__version__}"}
        if endpoint.key:
            self.headers["Authorization"] = f"Bearer {endpoint.key}"
        self.timeout = httpx2.Timeout(stall_seconds, connect=min(_CONNECT_SECONDS, stall_seconds))
        hooks: Any = {"request": [self._before_request], "response": [self._after_headers]}
        self.http = http_client(endpoint.base_url, endpoint.network, event_hooks=hooks)
        self._cancel = cancel
        self._patience = stall_seconds * _PINGS_ONLY_FACTOR
        self._last_progress = time.monotonic()
        self._sockets: list[socket.socket] = []

    def note_progress(self) -> None:
        self._last_progress = time.monotonic()

    def check_progress(self) -> None:
        if time.monotonic() - self._last_progress > self._patience:
            raise httpx2.ReadTimeout(tr("only keep-alive messages arrived"))

    def cut(self) -> None:
        """Wake the thread that is blocked on this connection."""
        for open_socket in self._sockets:
            with suppress(OSError):
                open_socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.http.close()
        for open_socket in self._sockets:
            open_socket.close()

    def _before_request(self, request: httpx2.Request) -> None:
        for name in set(request.headers) - _PASSED_HEADERS:
            del request.headers[name]
        request.headers.update(self.headers)
        request.extensions["trace"] = self._trace

    def _after_headers(self, response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.SyncByteStream)
        is_text = "content-encoding" not in response.headers
        is_events = is_text and "event-stream" in response.headers.get("content-type", "")
        response.stream = _WatchedStream(response.stream, self, is_events)

    def _trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            # A duplicate, because TLS detaches the socket that it wraps.
            self._sockets.append(details["return_value"].get_extra_info("socket").dup())
            if self._cancel.cancelled:
                self.cut()
        if sys.platform == "win32" and event.endswith(("tcp.complete", "tls.complete")):
            stream = details["return_value"]
            stream.read = partial(self._read_in_slices, stream.read)

    def _read_in_slices(
        self, read: Callable[[int, float], bytes], max_bytes: int, timeout: float
    ) -> bytes:
        """Windows does not wake a thread that waits on a socket which is shut down."""
        deadline = time.monotonic() + timeout
        while not self._cancel.cancelled:
            try:
                return read(max_bytes, _SLICE_SECONDS)
            except httpcore2.ReadTimeout:
                if time.monotonic() > deadline:
                    raise
        return b""


class _WatchedStream(httpx2.SyncByteStream):
    def __init__(
        self, stream: httpx2.SyncByteStream, connection: Connection, is_events: bool
    ) -> None:
        self._stream = stream
        self._connection = connection
        self._is_events = is_events

    def __iter__(self) -> Iterator[bytes]:
        if not self._is_events:
            yield from self._pieces()
            return
        for name, data in sse.events_in(self._pieces()):
            self._connection.heard_events = True
            yield sse.written(name, data)

    def close(self) -> None:
        self._stream.close()

    def _pieces(self) -> Iterator[bytes]:
        for piece in self._stream:
            self._connection.check_progress()
            yield piece
