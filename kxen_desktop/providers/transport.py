"""This module holds the HTTP connection to a model server.

Stop can cut it, and it never repeats a request.
"""

import itertools
import json
import logging
import socket
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any

import httpcore2
import httpx2

from kxen_desktop import __version__
from kxen_desktop.cancel import CancelToken
from kxen_desktop.language import tr
from kxen_desktop.log.masking import MASK
from kxen_desktop.providers import sse
from kxen_desktop.providers.errors import ModelError, ServerSaid
from kxen_desktop.providers.limits import BodyLimit, too_large
from kxen_desktop.providers.loose_json import json_or_none, pick
from kxen_desktop.providers.request import Endpoint
from kxen_desktop.web import http_client

_CONNECT_SECONDS = 10.0
_SLICE_SECONDS = 0.2
# Some servers hang up after two idle seconds. A request that met that would count as UNKNOWN.
_IDLE_SECONDS = 1.0
_TAIL_SECONDS = 0.05  # Waiting longer for the end of a body would cost more than connecting anew.
# Keep-alive pings buy a slow model more time, but not for ever.
_PINGS_ONLY_FACTOR = 3
_WHOLE_ANSWER_FACTOR = 60  # Three hours by default, and more for one who allows a slow model more.
_MOST_ERROR_BYTES = 100_000
_REQUEST_NUMBERS = itertools.count(1)

_log = logging.getLogger(__name__)


class HttpConnection:
    def __init__(
        self, endpoint: Endpoint, cancel: CancelToken, stall_seconds: float, *, stays_open: bool
    ) -> None:
        self.endpoint, self.stays_open = endpoint, stays_open
        self.heard_events = False
        self.has_ended_properly = False  # The server marked the stream's end. It did not just stop.
        self.has_sent = False  # Whether a byte of a request may have left.
        # They may only have been typed, and so be in no file.
        MASK.add(endpoint.key, *endpoint.query.values())
        MASK.add_password_in(endpoint.network.proxy_url)
        headers = {"User-Agent": f"kxen-desktop/{__version__}"}
        if endpoint.key:
            headers["Authorization"] = f"Bearer {endpoint.key}"
        timeout = httpx2.Timeout(stall_seconds, connect=min(_CONNECT_SECONDS, stall_seconds))
        self._http = http_client(
            endpoint.base_url,
            endpoint.network,
            stays_there=True,
            headers=headers,
            timeout=timeout,
            limits=httpx2.Limits(keepalive_expiry=_IDLE_SECONDS),
        )
        self._cancel = cancel
        self._patience = stall_seconds * _PINGS_ONLY_FACTOR
        self._longest = stall_seconds * _WHOLE_ANSWER_FACTOR
        self._began = self._last_progress = time.monotonic()
        self._limit = BodyLimit()
        self._rest: Iterator[bytes] = iter(())  # These are the stream's unread pieces.
        self._tail_deadline: float | None = None
        self._idle_since = time.time()  # The pool's own clock stands still while a computer sleeps.
        self._sockets: list[socket.socket] = []
        self._heard: list[bytes] = []  # Logged whole, since a secret may lie across two pieces.

    def json(self, url: str, body: object = None, headers: Mapping[str, str] = {}) -> Any:
        """Make a GET, or with `body` a POST. Return None if the answer is not JSON."""
        with self._answer(url, body, {"Accept": "application/json", **headers}) as response:
            return json_or_none(b"".join(self._pieces(response)).decode(errors="replace"))

    def events(self, url: str, body: object, headers: Mapping[str, str] = {}) -> Iterator[Any]:
        """Yield the JSON of each event, and raise an event that reports an error."""
        # A compressed stream would arrive in lumps.
        wanted = {"Accept": "text/event-stream", "Accept-Encoding": "identity", **headers}
        with self._answer(url, body, wanted) as response:
            self._rest = self._pieces(response)
            for name, data in sse.events_in(self._rest):
                self.heard_events = True
                self._limit.count_event()
                if data.strip() == "[DONE]":
                    self.has_ended_properly = True
                    self.read_to_the_end()
                    return
                if name == "ping" or not data.strip():
                    continue
                if (event := json_or_none(data)) is None and name != "error":
                    raise ValueError(tr("it sent an event that is not JSON"))
                if "error" in (name, pick(event, "type")) or pick(event, "error"):
                    is_short = len(data) <= _MOST_ERROR_BYTES
                    raise ServerSaid((is_short and event) or data[:_MOST_ERROR_BYTES])
                yield event
            # A body with neither of these ends when the connection does, for whatever reason.
            is_framed = {"content-length", "transfer-encoding"} & response.headers.keys()
            self.has_ended_properly = bool(is_framed)

    def read_to_the_end(self) -> None:
        """Call after a stream's last event. Only a body that is read whole frees a connection."""
        if not self.stays_open:
            return
        self._tail_deadline = time.monotonic() + _TAIL_SECONDS
        try:
            deque(self._rest, 0)
        except (httpx2.HTTPError, ModelError):  # The reply is whole all the same.
            self.stays_open = False
        finally:
            self._tail_deadline = None

    def forget_request(self) -> None:
        self.heard_events = self.has_ended_properly = self.has_sent = False
        self._http.cookies.clear()
        self._idle_since = time.time()

    def note_progress(self) -> None:
        self._last_progress = time.monotonic()

    def cut(self) -> None:
        """Wake the thread that is blocked on this connection."""
        for open_socket in self._sockets:
            with suppress(OSError):
                open_socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._http.close()
        self._close_duplicates()

    def _close_duplicates(self) -> None:
        duplicates, self._sockets = self._sockets, []
        for duplicate in duplicates:
            duplicate.close()

    @contextmanager
    def _answer(
        self, url: str, body: object, headers: Mapping[str, str]
    ) -> Iterator[httpx2.Response]:
        content = None
        if body is not None:
            content = json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode()
            headers = {"Content-Type": "application/json", **headers}
        self._began = self._last_progress = time.monotonic()
        self._limit = BodyLimit()
        method = "POST" if content else "GET"
        address = httpx2.URL(url).copy_merge_params(self.endpoint.query)
        if self.stays_open and not 0 <= time.time() - self._idle_since < _IDLE_SECONDS:
            self.cut()  # The pool then connects anew.
        number = next(_REQUEST_NUMBERS)
        if _log.isEnabledFor(logging.DEBUG):
            _log.debug("Request %d: %s %s\n%s", number, method, address, (content or b"").decode())
        with self._http.stream(
            method, address, content=content, headers=headers, extensions={"trace": self._trace}
        ) as response:
            try:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
            finally:
                heard, self._heard = b"".join(self._heard).decode(errors="replace"), []
                _log.debug("Reply %d: HTTP %d\n%s", number, response.status_code, heard)

    def _refusal(self, response: httpx2.Response) -> ServerSaid:
        data = b""
        with suppress(httpx2.HTTPError, ModelError):  # The status says enough.
            for piece in self._pieces(response):
                if len(data := data + piece) > _MOST_ERROR_BYTES:
                    break
        text = data[:_MOST_ERROR_BYTES].decode(errors="replace")
        return ServerSaid(
            json_or_none(text) or text or response.reason_phrase,
            response.status_code,
            _retry_after(response.headers),
        )

    def _pieces(self, response: httpx2.Response) -> Iterator[bytes]:
        for piece in self._limit.within(response.iter_bytes()):
            if _log.isEnabledFor(logging.DEBUG):
                self._heard.append(piece)
            yield piece

    def _trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            self._close_duplicates()
            # A duplicate, because TLS detaches the socket that it wraps.
            self._sockets.append(details["return_value"].get_extra_info("socket").dup())
            if self._cancel.cancelled:
                self.cut()
        # A proxy's CONNECT only asks for the way.
        if (
            event.endswith("send_request_headers.started")
            and details["request"].method != b"CONNECT"
        ):
            if self._cancel.cancelled:
                self.cut()
            else:
                self.has_sent = True
        if event.endswith(("tcp.complete", "tls.complete")):
            stream = details["return_value"]
            if sys.platform == "win32":
                stream.read = partial(self._read_in_slices, stream.read)
            stream.read = partial(self._read_in_time, stream.read)

    def _read_in_time(
        self, read: Callable[[int, float], bytes], max_bytes: int, timeout: float
    ) -> bytes:
        """Read with the clock checked at the socket.

        Headers and compressed bytes can trickle too.
        """
        now = time.monotonic()
        if now - self._last_progress > self._patience:
            raise httpcore2.ReadTimeout(tr("only keep-alive messages arrived"))
        if now - self._began > self._longest:
            raise too_large(tr("{count:,.0f} minutes", count=self._longest / 60))
        if self._tail_deadline is not None and (timeout := self._tail_deadline - now) <= 0:
            raise httpcore2.ReadTimeout
        return read(max_bytes, timeout)

    def _read_in_slices(
        self, read: Callable[[int, float], bytes], max_bytes: int, timeout: float
    ) -> bytes:
        """Read in short waits.

        Windows does not wake a thread that waits on a socket which is shut down.
        """
        deadline = time.monotonic() + timeout
        while not self._cancel.cancelled:
            try:
                return read(max_bytes, min(_SLICE_SECONDS, timeout))
            except httpcore2.ReadTimeout:
                if time.monotonic() > deadline:
                    raise
        return b""


def _retry_after(headers: httpx2.Headers) -> float | None:
    """Return the seconds to wait. The header holds a number or a date."""
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, OverflowError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
