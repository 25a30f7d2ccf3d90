"""This module holds the conversation with one server, on an event loop of its own."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

import anyio
import mcp_types as types
from mcp import Client
from mcp.client.subscriptions import ListenNotSupportedError, SubscriptionLost
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from pydantic import FileUrl

from kxen_desktop import __version__
from kxen_desktop.disk.errors import KxenError, describe
from kxen_desktop.language import tr
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.mcp.servers import Server, expanded
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.results import CallResult, failure
from kxen_desktop.tools.environment import environment_without_keys
from kxen_desktop.tools.mcp import library
from kxen_desktop.tools.mcp.oauth import Bearer
from kxen_desktop.tools.mcp.results import result_of
from kxen_desktop.tools.mcp.roots import root_of, working_folder
from kxen_desktop.tools.mcp.status import Listener, NoAnswer, ServerLibrary, ServerTool
from kxen_desktop.tools.mcp.transports import NOT_RUN, over_http, over_stdio
from kxen_desktop.tools.server_process import ServerProcess

START_SECONDS = 120  # A first `npx` downloads the server.
_LIST_SECONDS, _LIBRARY_SECONDS, _MOST_PAGES = 30, 10, 50
# The SDK makes these up too, for an answer that it could not read.
_MAY_HAVE_RUN = (
    types.INTERNAL_ERROR,
    types.PARSE_ERROR,
    types.INVALID_REQUEST,
    types.CONNECTION_CLOSED,
)
_LIST_CHANGES = (
    types.ToolListChangedNotification,
    types.ResourceListChangedNotification,
    types.PromptListChangedNotification,
)

# Its failures come back as errors, and would otherwise also be printed with their traceback.
for _name in ("mcp", "client"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


class Session:
    def __init__(self, root: DataRoot, server: Server, listener: Listener) -> None:
        self._root = root
        self._server = server
        self._listener = listener
        self._loop = asyncio.new_event_loop()
        self._main = self._loop.create_task(self._serve())
        self._client: Client | None = None
        self._resource_tools: list[ServerTool] = []
        self._stale = asyncio.Event()
        self._cause: BaseException | None = None
        self._was_refused = False

    def run(self) -> None:
        """This blocks until the server has gone, or `stop` is called."""
        try:
            self._loop.run_until_complete(self._main)
        except (Exception, asyncio.CancelledError) as error:  # noqa: BLE001 (it becomes its status)
            self._listener.ended(_explained(self._cause or error), self._was_refused)
        finally:
            if waiting := asyncio.all_tasks(self._loop):
                for task in waiting:
                    task.cancel()
                self._loop.run_until_complete(asyncio.wait(waiting, timeout=1))
            self._loop.run_until_complete(self._loop.shutdown_asyncgens())
            self._loop.close()

    def stop(self) -> None:
        with suppress(RuntimeError):  # It has ended.
            self._loop.call_soon_threadsafe(self._main.cancel)

    def call(
        self, tool: str, arguments: dict[str, Any], on_progress: Callable[[], None]
    ) -> "Future[CallResult]":
        if any(it.name == tool for it in self._resource_tools):
            return self._submit(self._read(library.use_resource_tool, tool, arguments))
        return self._submit(self._call(tool, arguments, on_progress))

    def read_resource(self, uri: str) -> "Future[CallResult]":
        return self._submit(self._read(library.read_resource, uri))

    def get_prompt(self, name: str, arguments: dict[str, str]) -> "Future[CallResult]":
        return self._submit(self._read(library.get_prompt, name, arguments))

    def _submit(self, calling: Coroutine[Any, Any, CallResult]) -> "Future[CallResult]":
        try:
            return asyncio.run_coroutine_threadsafe(calling, self._loop)
        except RuntimeError:
            calling.close()
            raise KxenError(tr("The server has stopped.")) from None

    async def _serve(self) -> None:
        try:
            await self._converse("legacy")  # Many servers cannot bear a question before it.
        except* MCPError as refusal:
            if (
                self._client
                or self._cause
                or self._was_refused
                or refusal.subgroup(ConnectionClosedError)
            ):
                raise
            await self._converse("auto")

    async def _converse(self, mode: str) -> None:
        async def notice(message: object) -> None:
            if isinstance(message, _LIST_CHANGES):
                self._stale.set()

        async def roots(context: object) -> types.ListRootsResult:
            assert folder is not None
            root = types.Root(uri=FileUrl(folder.as_uri()), name=well_formed(folder.name))
            return types.ListRootsResult(roots=[root])

        folder = root_of(self._server, self._root.fs)
        about = types.Implementation(name="kxen-desktop", version=__version__)
        client = Client(
            self._transport(),
            mode=mode,
            client_info=about,
            message_handler=notice,
            list_roots_callback=roots if folder else None,
            validate_tool_results=False,
        )
        with anyio.fail_after(START_SECONDS) as start:
            async with client, anyio.create_task_group() as tasks:
                tools, held = await self._list(client), await self._library(client)
                start.deadline, self._client = float("inf"), client
                tasks.start_soon(self._listen, client)
                while True:
                    self._resource_tools = library.resource_tools(held, tools)
                    instructions = well_formed(client.instructions or "")
                    self._listener.listed(tools + self._resource_tools, instructions, held)
                    await self._stale.wait()
                    await anyio.sleep(0.1)
                    self._stale.clear()
                    with suppress(MCPError, ValueError), anyio.move_on_after(_LIST_SECONDS):
                        tools, held = await self._list(client), await self._library(client)

    async def _library(self, client: Client) -> ServerLibrary:
        with anyio.move_on_after(_LIBRARY_SECONDS):
            return await library.library_of(client)
        return ServerLibrary()

    async def _listen(self, client: Client) -> None:
        """Since the protocol of 2026, a server tells of new tools only when it is asked to."""
        with suppress(ListenNotSupportedError, SubscriptionLost, MCPError):
            async with client.listen(
                tools_list_changed=True, prompts_list_changed=True, resources_list_changed=True
            ) as changes:
                async for _ in changes:
                    self._stale.set()

    def _transport(self) -> Any:
        root, spec, log = self._root, self._server.spec, self._listener.printed
        if spec.url:
            # A project's address must not be able to ask for the user's variables.
            expand = expanded if self._server.scope == "personal" else str
            headers = {name: expand(it) for name, it in spec.headers.items()}
            auth = Bearer(root, self._server, self._note_refusal)
            return over_http(spec.target, headers, root.settings.network.read(), auth)
        command = [expanded(it) for it in (spec.command or "", *spec.args)]
        environment = environment_without_keys(root) | {
            name: expanded(it) for name, it in spec.env.items()
        }
        folder = working_folder(self._server)
        return over_stdio(
            partial(ServerProcess, command, folder, environment, log), log, self._note_end
        )

    def _note_refusal(self, outage: KxenError | None) -> None:
        self._was_refused = outage is None
        self._note_end(outage)

    def _note_end(self, cause: BaseException | None) -> None:
        self._cause = self._cause or cause or KxenError(tr("The server has stopped."))
        self._loop.call_later(0.05, self._main.cancel)  # An answer that it gave last gets through.

    async def _list(self, client: Client) -> list[ServerTool]:
        tools: dict[str, ServerTool] = {}
        cursor = None
        for _ in range(_MOST_PAGES if client.server_capabilities.tools else 0):
            page = await client.list_tools(cursor=cursor, cache_mode="refresh")
            for it in page.tools:
                if it.execution and it.execution.task_support == "required":
                    continue  # It refuses a plain call, the only kind that is made here.
                tools[it.name] = ServerTool(
                    well_formed(it.name), well_formed(it.description or ""), it.input_schema
                )
            if not (cursor := page.next_cursor):
                break
        return list(tools.values())

    async def _read(self, read: Callable[..., Awaitable[CallResult]], *what: object) -> CallResult:
        """Reading changes nothing, so any error is a plain failure and not UNKNOWN."""
        try:
            return await read(self._client, *what)
        except Exception as error:  # noqa: BLE001 (it becomes the result)
            if isinstance(error, SessionNotFoundError):
                self._note_end(error)
            return failure(_explained(error))

    async def _call(
        self, tool: str, arguments: dict[str, Any], on_progress: Callable[[], None]
    ) -> CallResult:
        async def progress(progress: float, total: float | None, message: str | None) -> None:
            on_progress()

        assert self._client is not None
        try:
            result = await self._client.call_tool(tool, arguments, progress_callback=progress)
        except SessionNotFoundError as error:
            self._note_end(error)
            return failure(
                "The server had restarted, so this was not run. It is being reconnected."
            )
        except ConnectionClosedError:
            raise NoAnswer("The server went away") from None
        except MCPError as error:
            if self._was_refused:
                return failure("This was not run. The user must sign in to the server again.")
            if error.code == NOT_RUN:
                return failure(f"This was not run: {self._cause or error}")
            if error.code in _MAY_HAVE_RUN:
                raise NoAnswer(f"The server failed ({str(error)[:500]})") from None
            return failure(str(error))
        except Exception:  # noqa: BLE001 (whatever it was, the call has left)
            raise NoAnswer("The server's answer was lost or could not be read") from None
        return await asyncio.to_thread(result_of, result)


def _explained(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return tr("The server did not answer in time.")
    said = describe(error) if isinstance(error, OSError) else str(error)
    return well_formed(said.partition("\n")[0][:500] or type(error).__name__)
