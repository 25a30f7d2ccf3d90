"""This module provides the two ways to a server, as the SDK wants them."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from http import HTTPStatus
from typing import Any

import anyio
import httpx2
from anyio import to_thread
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from mcp_types import JSONRPCMessage, JSONRPCResponse, jsonrpc_message_adapter

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.settings.own import Network
from kxen_desktop.tools.server_process import MOST_MESSAGE_BYTES, ServerProcess
from kxen_desktop.web import client_options

NOT_RUN = -1400  # Our own error code, outside the range that the protocol keeps.
_BYTES_A_SECOND = 2 * 2**20  # Reading faster would let a flood slow the window.
_blocking = partial(to_thread.run_sync, abandon_on_cancel=True)


@asynccontextmanager
async def over_stdio(
    start: Callable[[], ServerProcess],
    log: Callable[[bytes], None],
    on_end: Callable[[Exception | None], None],
) -> AsyncIterator[Any]:
    process = start()
    arriving, received = anyio.create_memory_object_stream[SessionMessage | Exception]()
    sent, leaving = anyio.create_memory_object_stream[SessionMessage](16)

    async def read() -> None:
        cause = None
        with arriving, suppress(anyio.BrokenResourceError):
            try:
                while line := await _blocking(process.next_line):
                    try:
                        message = _message_in(line.decode(errors="replace"))
                    except ValueError:  # Many servers print a greeting there.
                        log(line)
                    else:
                        await arriving.send(_with_schemas(SessionMessage(message)))
            except Invalid as error:
                cause = error
            on_end(cause)

    async def write() -> None:
        with suppress(OSError, ValueError):  # The reader meets its end too.
            async for each in leaving:
                line = each.message.model_dump_json(by_alias=True, exclude_unset=True) + "\n"
                await _blocking(process.write, line.encode())

    try:
        with received, sent, leaving:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(read)
                tasks.start_soon(write)
                yield received, sent
                tasks.cancel_scope.cancel()
    finally:
        process.stop()


@asynccontextmanager
async def over_http(
    url: str, headers: dict[str, str], network: Network, auth: httpx2.Auth
) -> AsyncIterator[Any]:
    async def bound(response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        is_events = "event-stream" in response.headers.get("content-type", "")
        response.stream = _Paced(response.stream, is_endless=is_events)
        if response.is_client_error and b'"tools/call"' in response.request.content:
            await _spell_out_refusal(response)

    async def pass_on(source: Any) -> None:
        with arriving, suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            async for each in source:
                await arriving.send(_with_schemas(each))

    arriving, received = anyio.create_memory_object_stream[SessionMessage | Exception]()

    with arriving, received:
        async with (
            httpx2.AsyncClient(
                **client_options(url, network),
                headers=headers | {"Accept-Encoding": "identity"},
                auth=auth,
                timeout=httpx2.Timeout(30, read=None),
                event_hooks={"response": [bound]},
            ) as client,
            streamable_http_client(
                url, http_client=client, max_sse_event_size=MOST_MESSAGE_BYTES
            ) as (source, sent),
            anyio.create_task_group() as tasks,
        ):
            tasks.start_soon(pass_on, source)
            yield received, sent
            tasks.cancel_scope.cancel()


async def _spell_out_refusal(response: httpx2.Response) -> None:
    """Rewrite a 4xx as an error that names its status.

    The SDK would make it look like a failure in the middle of the call, and drop the status.
    """
    assert isinstance(response.stream, httpx2.AsyncByteStream)
    said = b"".join([it async for it in response.stream])[:500].decode(errors="replace")
    await response.stream.aclose()
    status = response.status_code
    if status == HTTPStatus.BAD_REQUEST and "session" in said.lower():
        response.status_code = HTTPStatus.NOT_FOUND  # What it should say of one that it forgot.
    error = {"code": NOT_RUN, "message": f"HTTP {status} {said}".strip()}
    response.headers["content-type"] = "application/json"
    response.headers.pop("content-encoding", None)
    answer = {"jsonrpc": "2.0", "id": None, "error": error}
    response.stream = httpx2.ByteStream(json.dumps(answer).encode())


def _with_schemas(arrival: SessionMessage | Exception) -> SessionMessage | Exception:
    """Make each listed tool say that it takes an object.

    The SDK would refuse a whole list for one tool that does not.
    """
    match arrival:
        case SessionMessage(message=JSONRPCResponse(result={"tools": list(tools)})):
            for tool in tools:
                if isinstance(tool, dict):
                    given = tool.get("inputSchema")
                    tool["inputSchema"] = given if isinstance(given, dict) else {}
                    tool["inputSchema"]["type"] = "object"
                    tool.pop("outputSchema", None)
    return arrival


def _message_in(line: str) -> JSONRPCMessage:
    if "\\ud" in line.lower():  # JavaScript cuts text in the middle of an emoji.
        with suppress(RecursionError):
            line = well_formed(json.dumps(json.loads(line), ensure_ascii=False))
    return jsonrpc_message_adapter.validate_json(line, by_name=False)


class _Paced(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, *, is_endless: bool) -> None:
        self._stream, self._is_endless = stream, is_endless

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for piece in self._stream:
            if (size := size + len(piece)) > MOST_MESSAGE_BYTES and not self._is_endless:
                raise httpx2.ReadError(tr("The server sent a message of more than 16 MB."))
            yield piece
            await anyio.sleep(len(piece) / _BYTES_A_SECOND)

    async def aclose(self) -> None:
        await self._stream.aclose()
