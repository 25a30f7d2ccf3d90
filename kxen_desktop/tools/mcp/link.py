"""This module puts one running server behind blocking calls that always come back."""

import threading
import time
from concurrent.futures import CancelledError, Future, wait
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kxen_desktop.bulk_work import long_lived
from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import tr
from kxen_desktop.store.mcp.servers import Server
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.results import CallResult, unknown_outcome
from kxen_desktop.tools.mcp.status import (
    NoAnswer,
    ServerLibrary,
    ServersChanged,
    ServerState,
    ServerTool,
    Status,
)
from kxen_desktop.web import IMPORTING

if TYPE_CHECKING:
    from kxen_desktop.tools.mcp.session import Session

SILENCE_SECONDS, _LONGEST_CALL_SECONDS = 60.0, 1800.0
_LOG_BYTES, _STOP_SECONDS = 32_000, 8
_LONGEST_INSTRUCTIONS = 4_000


def load_sdk(root: DataRoot) -> None:
    with IMPORTING, long_lived(), root.storage.bulk_gate.between_modules():
        import kxen_desktop.tools.mcp.session  # noqa: F401


class Link:
    def __init__(self, root: DataRoot, server: Server) -> None:
        self.server = server
        self.status = Status(ServerState.STARTING)
        self.was_ready = False
        self.began = time.monotonic()
        self._root = root
        self._log = b""
        self._guard = threading.Lock()
        self._session: Session | None = None
        self._is_closed = False
        # A thread of its own: it outlives the turn that started it.
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def output(self) -> str:
        return self._root.mcp.redact(self.server, self._log.decode(errors="replace"))

    def call(self, tool: str, arguments: dict[str, Any], cancel: CancelToken) -> CallResult:
        session = self._ready_session()
        began = heard = time.monotonic()

        def note_progress() -> None:
            nonlocal heard
            heard = time.monotonic()

        answer = session.call(tool, arguments, note_progress)
        try:
            while not wait([answer], 0.05).done and not answer.cancelled():
                now = time.monotonic()
                if cancel.cancelled:
                    raise NoAnswer("The user stopped the turn")
                if now > min(heard + SILENCE_SECONDS, began + _LONGEST_CALL_SECONDS):
                    raise NoAnswer("The server fell silent")
                if not self._thread.is_alive() and not answer.done():
                    raise CancelledError
            result = answer.result()
            return replace(result, text=self._root.mcp.redact(self.server, result.text))
        except (NoAnswer, CancelledError) as error:
            if self._thread.is_alive():
                answer.cancel()
            return unknown_outcome(
                self._root.mcp.redact(self.server, str(error)) or "The server went away"
            )

    def read_resource(self, uri: str) -> CallResult:
        return self._fetched(self._ready_session().read_resource(uri))

    def get_prompt(self, name: str, arguments: dict[str, str]) -> CallResult:
        return self._fetched(self._ready_session().get_prompt(name, arguments))

    def stop(self) -> None:
        """Returns at once."""
        with self._guard:
            self._is_closed = True
            if self._session:
                self._session.stop()

    def join(self) -> None:
        self._thread.join(_STOP_SECONDS)

    def listed(self, tools: list[ServerTool], instructions: str, library: ServerLibrary) -> None:
        self.was_ready = True
        # Cut afterwards: half a secret would not be recognised.
        text = self._root.mcp.redact(self.server, instructions).strip()
        text = text[:_LONGEST_INSTRUCTIONS] + "…" * (len(text) > _LONGEST_INSTRUCTIONS)
        self._show(Status(ServerState.READY, tuple(tools), instructions=text, library=library))

    def printed(self, data: bytes) -> None:
        self._log = (self._log + data[-_LOG_BYTES:])[-_LOG_BYTES:]

    def ended(self, cause: str, needs_sign_in: bool) -> None:
        state = ServerState.NEEDS_SIGN_IN if needs_sign_in else ServerState.FAILED
        cause = self._root.mcp.redact(self.server, cause)
        self._show(Status() if self._is_closed else Status(state, cause=cause))

    def _ready_session(self) -> "Session":
        if self._session is None or self.status.state is not ServerState.READY:
            raise KxenError(tr("The server has stopped."))
        return self._session

    def _fetched(self, answer: "Future[CallResult]") -> CallResult:
        try:
            result = answer.result(SILENCE_SECONDS)
        except (TimeoutError, CancelledError):
            if self._thread.is_alive():
                answer.cancel()
            raise KxenError(tr("The server did not answer in time.")) from None
        return replace(result, text=self._root.mcp.redact(self.server, result.text))

    def _run(self) -> None:
        load_sdk(self._root)
        from kxen_desktop.tools.mcp.session import Session

        with self._guard:
            if self._is_closed:
                return
            self._session = Session(self._root, self.server, self)
        self._session.run()

    def _show(self, status: Status) -> None:
        if status != self.status:
            self.status = status
            self._root.feed.publish(ServersChanged())
