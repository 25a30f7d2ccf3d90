"""A connection exchanges JSON-RPC messages with one language server over its pipes."""

import json
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from typing import Any

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.tools.server_process import MOST_MESSAGE_BYTES, ServerProcess


class RequestRefused(Exception):
    """This error means that the server answered a request with an error."""


class RpcConnection:
    """An RpcConnection gives `hear` each method and its parameters.

    `hear` returns the answer if one is due.
    """

    def __init__(self, process: ServerProcess, hear: Callable[[str, Any], object]) -> None:
        self.closed = threading.Event()
        self._process, self._hear = process, hear
        self._ids, self._writing = count(1), threading.Lock()
        self._open: dict[int, Future[Any]] = {}
        threading.Thread(target=self._read, daemon=True).start()

    def notify(self, method: str, params: object) -> None:
        self._send(method=method, params=params)

    def request(self, method: str, params: object) -> "Future[Any]":
        answer = self._open[its_id := next(self._ids)] = Future()
        self._send(id=its_id, method=method, params=params)
        return answer

    def _send(self, **message: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with self._writing, suppress(OSError, ValueError):  # The reader notices that it has gone.
            self._process.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def _read(self) -> None:
        try:
            with suppress(OSError, KxenError, ValueError, LookupError, TypeError, AttributeError):
                while True:
                    self._take(self._next_message())
        finally:
            self.closed.set()

    def _next_message(self) -> Any:
        length = -1
        while line := self._process.next_line().strip():
            name, _, value = line.partition(b":")
            length = int(value) if name.lower() == b"content-length" else length
        if not 0 < length <= MOST_MESSAGE_BYTES:
            raise ValueError(length)
        return json.loads(self._process.read(length))

    def _take(self, message: dict[str, Any]) -> None:
        if "method" in message:
            answer = {"id": message.get("id")}
            answer["result"] = self._hear(message["method"], message.get("params"))
            if "id" in message:  # Writing here could block the reading that the server waits for.
                threading.Thread(target=self._send, kwargs=answer, daemon=True).start()
        elif waiting := self._open.pop(message["id"], None):
            if "error" in message:
                waiting.set_exception(RequestRefused())
            else:
                waiting.set_result(message.get("result"))
