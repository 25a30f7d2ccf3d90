"""This module keeps each session's agent running, and in step with the session's log."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.hosting.guest import Guest
from kxen_desktop.engine.sessions.run import check_workspace
from kxen_desktop.engine.workspace.mcp_servers import McpServers
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.hosting.places import Place
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.records import SessionMeta

_MOST_IDLE = 3  # Each takes some hundred megabytes, and one that was ended resumes in a second.


@dataclass
class _Seat:
    guard: threading.Lock
    guest: Guest | None = None


class Guests:
    def __init__(self, root: DataRoot, servers: McpServers) -> None:
        self._root, self._servers = root, servers
        self._seats: dict[str, _Seat] = {}  # The one that was used last comes last.
        self._guard = threading.Lock()

    @contextmanager
    def seated(self, session: SessionMeta, name: str, cancel: CancelToken) -> Iterator[Guest]:
        """Give the session's agent, started and with a session open, to one caller at a time."""
        with self._guard:
            seat = self._seats.pop(session.id, None) or _Seat(threading.Lock())
            self._seats[session.id] = seat
        while not seat.guard.acquire(timeout=0.05):
            cancel.check()
        try:
            yield self._ready(seat, session, name, cancel)
        finally:
            seat.guard.release()
            running = [key for key, it in self._seats.copy().items() if it.guest]
            for session_id in running[:-_MOST_IDLE]:
                self.end_if_idle(session_id)

    def at_work(self, session_id: str) -> Guest | None:
        guest = seat.guest if (seat := self._seats.get(session_id)) else None
        return guest if guest and guest.link.may_ask else None

    def is_in_step(self, session: SessionMeta, place: Place) -> bool:
        """Say whether the agent's own session holds nothing that ours has since dropped."""
        if not place.agent_session or place.is_spoiled or place.directory != session.directory:
            return False
        points = self._root.rewinds.points(session.id)
        if any(it.log and it.at >= place.told_at for it in points):
            return False
        return not place.knows_upto or bool(self._root.sessions.find(session.id, place.knows_upto))

    def end_if_idle(self, session_id: str) -> None:
        if (seat := self._seats.get(session_id)) and seat.guard.acquire(blocking=False):
            try:
                _empty(seat)
            finally:
                seat.guard.release()

    def end_untrusted(self) -> None:
        for seat in self._seats.copy().values():
            if (guest := seat.guest) and not self._root.settings.trust.covers(guest.basis[1]):
                guest.link.stop()

    def end(self, session_id: str | None = None) -> None:
        """End one session's agent, or all, whatever they are doing."""
        for key, seat in self._seats.copy().items():
            if session_id in (None, key) and (guest := seat.guest):
                guest.link.stop()

    def _ready(self, seat: _Seat, session: SessionMeta, name: str, cancel: CancelToken) -> Guest:
        root = self._root
        agent, place = root.hosted_agents.named(name), root.places.of(session.id, name)
        check_workspace(root, session.id, needs_tools=True)
        if not root.settings.trust.covers(session.directory):
            raise Invalid(
                tr(
                    "{name} acts on a workspace's own settings, so it runs only in one that you "
                    "trust. Choose Session → Workspace Trust, or run: kxenctl trust add",
                    name=name,
                )
            )
        servers = self._servers.for_an_agent(session.directory)
        is_in_step = self.is_in_step(session, place)
        if guest := seat.guest:
            is_same = (
                guest.basis == (agent, session.directory, servers) and not guest.link.has_ended
            )
            if is_same and (is_in_step or guest.id != place.agent_session):
                return guest
            _empty(seat)
        guest = seat.guest = Guest(root, session, agent, servers, cancel)
        try:
            if not (is_in_step and guest.resume(place, cancel)):
                guest.begin(cancel)
        except BaseException:
            _empty(seat)
            raise
        return guest


def _empty(seat: _Seat) -> None:
    if guest := seat.guest:
        seat.guest, guest.is_chosen = None, False
        guest.link.stop()
