"""This module keeps the sessions that this process has open, and the work under way in each."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

from kxen_desktop.cancel import CancelToken
from kxen_desktop.cli.acp.errors import as_request_errors
from kxen_desktop.cli.acp.session import ServedSession
from kxen_desktop.store.sessions.errors import NoSuchSession

T = TypeVar("T")


class OpenSessions:
    """Work runs on threads, and is never abandoned: it is told to stop, and then waited for."""

    def __init__(self) -> None:
        self.by_id: dict[str, ServedSession] = {}
        self._turns = defaultdict[str, asyncio.Lock](asyncio.Lock)
        self._cancels = defaultdict[str, set[CancelToken]](set)
        self._work: set[asyncio.Task[object]] = set()

    def get(self, session_id: str) -> ServedSession:
        if (session := self.by_id.get(session_id)) is None:
            raise NoSuchSession(session_id)
        return session

    def start(self, work: Callable[[], T]) -> asyncio.Future[T]:
        """Start work that waits for no other."""
        return self._keep(asyncio.create_task(asyncio.to_thread(_answering, work)))

    async def in_turn(self, session_id: str, work: Callable[[CancelToken], T]) -> T:
        """Do the work once the session's earlier work is over."""
        cancel = CancelToken()
        self._cancels[session_id].add(cancel)

        async def run() -> T:
            try:
                async with self._turns[session_id]:
                    return await asyncio.to_thread(_answering, lambda: work(cancel))
            finally:
                self._cancels[session_id].discard(cancel)

        try:
            return await self._keep(asyncio.create_task(run()))
        except asyncio.CancelledError:  # The editor has withdrawn its request, or has gone.
            cancel.cancel()
            raise

    def cancel(self, session_id: str) -> None:
        for cancel in self._cancels.get(session_id, ()):
            cancel.cancel()

    async def close(self, session_id: str) -> None:
        def close(_: CancelToken) -> None:
            if session := self.by_id.pop(session_id, None):
                session.close()

        self.cancel(session_id)
        await self.in_turn(session_id, close)

    async def close_all(self) -> None:
        for session_id in self._cancels:
            self.cancel(session_id)
        await asyncio.gather(*self._work, return_exceptions=True)
        await asyncio.gather(*map(self.close, list(self.by_id)), return_exceptions=True)

    def _keep(self, task: asyncio.Task[T]) -> asyncio.Future[T]:
        self._work.add(task)
        task.add_done_callback(self._work.discard)
        return asyncio.shield(task)


def _answering(work: Callable[[], T]) -> T:
    with as_request_errors():
        return work()
