"""This module is the way to the editor, for the event loop and for the threads of a turn."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import TypeVar

from acp import Client, schema

T = TypeVar("T")

SessionUpdate = (
    schema.UserMessageChunk
    | schema.AgentMessageChunk
    | schema.AgentThoughtChunk
    | schema.ToolCallStart
    | schema.ToolCallProgress
    | schema.AgentPlanUpdate
    | schema.AvailableCommandsUpdate
    | schema.CurrentModeUpdate
    | schema.ConfigOptionUpdate
    | schema.SessionInfoUpdate
    | schema.UsageUpdate
    | schema.SessionUpdateNotice
)

_log = logging.getLogger(__name__)


class EditorLink:
    """Updates reach the editor in the order they are sent, and no sender waits for it to read."""

    def __init__(self, client: Client) -> None:
        self.abilities = schema.ClientCapabilities()
        self._client, self._loop = client, asyncio.get_running_loop()
        self._waiting = asyncio.Queue[tuple[str, SessionUpdate] | asyncio.Event]()
        self._sending = asyncio.create_task(self._send_all())

    @property
    def shows_notices(self) -> bool:
        return bool(self.abilities.session and self.abilities.session.notices)

    @property
    def shows_forms(self) -> bool:
        return bool(self.abilities.elicitation and self.abilities.elicitation.form)

    def send(self, session_id: str, update: SessionUpdate) -> None:
        """Send an update, from any thread."""
        self._loop.call_soon_threadsafe(self._waiting.put_nowait, (session_id, update))

    async def flush(self) -> None:
        """Wait until every update that was sent so far has left."""
        reached = asyncio.Event()
        self._loop.call_soon(self._waiting.put_nowait, reached)
        await reached.wait()

    def catch_up(self) -> None:
        """Flush from a worker's thread."""
        asyncio.run_coroutine_threadsafe(self.flush(), self._loop).result()

    def ask(self, request: Callable[[Client], Awaitable[T]]) -> Future[T]:
        """Make a request from a worker's thread, after the updates. Cancelling withdraws it."""

        async def in_turn() -> T:
            await self.flush()
            return await request(self._client)

        return asyncio.run_coroutine_threadsafe(in_turn(), self._loop)

    async def _send_all(self) -> None:
        while True:
            if isinstance(item := await self._waiting.get(), asyncio.Event):
                item.set()
                continue
            try:
                await self._client.session_update(session_id=item[0], update=item[1])
            except ConnectionError:
                continue  # The editor has gone, and the turn is still to be saved.
            except Exception:  # noqa: BLE001 (or every flush after it would wait for ever)
                _log.exception("An update could not be sent to the editor")
