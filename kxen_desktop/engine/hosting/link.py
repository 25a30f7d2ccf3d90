"""This module puts one agent's process behind blocking calls, and queues what it sends.

The SDK's event loop runs on a thread of its own, since the agent outlives each turn.
"""

import asyncio
import json
import queue
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import field
from pathlib import Path
from typing import Any

from acp import RequestError
from acp.connection import Connection
from acp.meta import CLIENT_METHODS
from acp.schema import RequestPermissionRequest, SessionNotification
from pydantic import BaseModel, ValidationError

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError, describe
from kxen_desktop.engine.hosting.errors import AgentEnded, AgentRefused
from kxen_desktop.engine.hosting.known import own_variables
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.command_line import split_command
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.hosting.agents import HostedAgent
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.credentials import redact
from kxen_desktop.tools.environment import environment_without_keys, without_secrets
from kxen_desktop.tools.processes import as_plain_output
from kxen_desktop.tools.server_process import ServerProcess

Json = dict[str, Any]

ANSWER_SECONDS = 120.0  # `npx` may have to download the agent first.
_LOG_BYTES, _SHOWN_LINES, _SHOWN_CHARACTERS = 32_000, 12, 1_500
_MOST_WAITING = 2_000  # Beyond so many unread messages, the agent waits at its pipe.
_GLANCE_SECONDS = 0.05
_ITS_PROCESS_DIED = re.compile(r"process (has )?(exited|terminated)")  # An adapter outlives it.


@frozen
class PermissionAsked:
    request: RequestPermissionRequest
    answer: "Future[str | None]" = field(default_factory=Future)  # The option, if one is chosen.
    withdrawn: CancelToken = field(default_factory=CancelToken)


class AgentLink:
    """An AgentLink's `arrivals` are updates, `PermissionAsked`, and None to wake their reader.

    `takes` sees each update first, on the link's thread, and says whether it has dealt with it.
    """

    def __init__(
        self, root: DataRoot, agent: HostedAgent, folder: Path, takes: Callable[[Any], bool]
    ) -> None:
        self.agent = agent
        self.arrivals: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.has_ended = False
        self.may_ask = False  # Between turns nobody is there to answer.
        self._root, self._takes, self._log, self._cause = root, takes, b"", ""
        self._loop = asyncio.new_event_loop()
        self._received: asyncio.Queue[Json | None] = asyncio.Queue()
        self._to_send: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._connection: Future[Connection] = Future()
        try:
            self._process = _start(root, agent, folder, self._note_printed)
        except BaseException:
            self._loop.close()
            raise
        for work in (self._serve, self._read, self._write):
            threading.Thread(target=work, daemon=True).start()

    def request(self, method: str, params: BaseModel | Json) -> "Future[Json | None]":
        return self._soon(lambda it: it.send_request(method, _as_json(params)))

    def notify(self, method: str, params: BaseModel) -> None:
        self._soon(lambda it: it.send_notification(method, _as_json(params)))

    def ask(
        self,
        method: str,
        params: BaseModel | Json,
        cancel: CancelToken,
        seconds: float = ANSWER_SECONDS,
    ) -> Json:
        """Make a request and wait for its answer."""
        answer, deadline = self.request(method, params), time.monotonic() + seconds
        while not (answer.done() or self.has_ended):
            cancel.sleep(_GLANCE_SECONDS / 10)
            if time.monotonic() > deadline:
                raise self.ended(tr("It did not answer within {count:g} seconds.", count=seconds))
        return self.result_of(answer)

    def result_of(self, answer: "Future[Json | None]") -> Json:
        """Return a finished request's result, or raise why it has none."""
        error = (
            answer.exception() if answer.done() and not answer.cancelled() else ConnectionError()
        )
        if isinstance(error, RequestError):
            data = error.data
            detail = data.get("details") or data.get("message") if isinstance(data, dict) else data
            said = self.without_secrets(f"{error}: {detail}" if detail else str(error))
            if _ITS_PROCESS_DIED.search(said):
                raise self.ended(said[:_SHOWN_CHARACTERS])
            raise AgentRefused(self.agent.name, error.code, said[:_SHOWN_CHARACTERS])
        if error:
            raise self.ended(self._cause)
        return result if isinstance(result := answer.result(), dict) else {}

    def ended(self, cause: str) -> AgentEnded:
        """End the process, and return the error that quotes the last of what it printed."""
        self.stop()
        lines = self.without_secrets(as_plain_output(self._log)).strip().splitlines()
        tail = "\n".join(it[:300] for it in lines[-_SHOWN_LINES:])[-_SHOWN_CHARACTERS:]
        return AgentEnded(self.agent.name, cause, tail)

    def without_secrets(self, text: str) -> str:
        return redact(without_secrets(self._root, well_formed(text)), self.agent.secrets)

    def stop(self) -> None:
        """End the agent and all that it started. This blocks."""
        self.has_ended = True
        self._to_send.put(None)
        self._process.stop()
        self._hand_in(None)

    async def send(self, message: Json) -> None:
        """This and the next two methods are the SDK's `Transport`."""
        self._to_send.put(json.dumps(message).encode() + b"\n")

    async def receive(self) -> Json | None:
        return await self._received.get()

    async def close(self) -> None:
        self._to_send.put(None)

    def _soon(self, work: Callable[[Connection], Any]) -> "Future[Any]":
        coroutine = work(self._connection.result())
        try:
            return asyncio.run_coroutine_threadsafe(coroutine, self._loop)
        except RuntimeError:  # The loop has ended with the agent.
            coroutine.close()
            (gone := Future[Any]()).cancel()
            return gone

    def _serve(self) -> None:
        async def converse() -> None:
            async with Connection(self._handle, self) as connection:
                self._connection.set_result(connection)
                await connection.main_loop()

        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(converse())
        finally:
            self.has_ended = True
            self.arrivals.put(None)

    async def _handle(self, method: str, params: Any, is_notification: bool) -> Json | None:
        if method == CLIENT_METHODS["session_update"]:
            with suppress(ValidationError):  # A later version of the protocol has more kinds.
                update = SessionNotification.model_validate(params).update
                if not self._takes(update):
                    self.arrivals.put(update)
        elif method == CLIENT_METHODS["session_request_permission"]:
            chosen = await self._ask_user(RequestPermissionRequest.model_validate(params))
            outcome = {"outcome": "selected", "optionId": chosen} if chosen is not None else None
            return {"outcome": outcome or {"outcome": "cancelled"}}
        elif not is_notification:
            raise RequestError.method_not_found(method)
        return None

    async def _ask_user(self, request: RequestPermissionRequest) -> str | None:
        if not self.may_ask:
            return None
        self.arrivals.put(asked := PermissionAsked(request))
        try:
            return await asyncio.shield(asyncio.wrap_future(asked.answer))
        finally:
            if not asked.answer.done():
                asked.withdrawn.cancel()

    def _read(self) -> None:
        try:
            while line := self._process.next_line():
                while self._unread() > _MOST_WAITING and not self.has_ended:
                    time.sleep(_GLANCE_SECONDS)
                message = None
                with suppress(ValueError, RecursionError):
                    message = json.loads(line.decode(errors="replace"))
                if isinstance(message, dict):
                    self._hand_in(message)
                else:  # Many programs print a greeting there.
                    self._note_printed(line)
        except (Invalid, ValueError, OSError) as error:
            self._cause = str(error) if isinstance(error, KxenError) else ""
        self._hand_in(None)

    def _unread(self) -> int:
        return self.arrivals.qsize() + self._received.qsize()

    def _write(self) -> None:
        with suppress(OSError, ValueError):  # The reader meets its end too.
            while line := self._to_send.get():
                self._process.write(line)

    def _hand_in(self, message: Json | None) -> None:
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._received.put_nowait, message)

    def _note_printed(self, data: bytes) -> None:
        self._log = (self._log + data[-_LOG_BYTES:])[-_LOG_BYTES:]


def _start(
    root: DataRoot, agent: HostedAgent, folder: Path, log: Callable[[bytes], None]
) -> ServerProcess:
    if agent.missing:
        raise Invalid(
            tr(
                "{name} needs a value for {variable}. Enter it again in Settings → Agents.",
                name=agent.name,
                variable=", ".join(agent.missing),
            )
        )
    leading, words = split_command(agent.command)
    environment = environment_without_keys(root) | own_variables(words) | leading | agent.env
    try:
        return ServerProcess(words or [""], folder, environment, log)
    except OSError as error:
        raise Invalid(
            tr("{name} could not be started: {cause}", name=agent.name, cause=describe(error))
        ) from error


def _as_json(params: BaseModel | Json) -> Json:
    if isinstance(params, dict):
        return params
    return params.model_dump(mode="json", by_alias=True, exclude_none=True)
