"""This module reads what the Agent runs page shows, on a worker."""

from contextlib import suppress
from pathlib import Path

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.frozen import frozen
from kxen_desktop.store.agent.records import AgentSession, BundledRun
from kxen_desktop.store.agent.store import AgentStore, read_bundle
from kxen_desktop.store.root import DataRoot

MOST_SESSIONS = 200


@frozen
class Shown:
    session: AgentSession
    runs: list[BundledRun]
    is_live: bool = False
    bundle: Path | None = None  # The file that it came from, if it is not in the state root.
    problem: str = ""

    @property
    def key(self) -> tuple[str, Path | None]:
        return self.session.sessionId, self.bundle


def in_state_root(root: DataRoot) -> list[Shown]:
    store = root.agent_runs.store
    with suppress(KxenError):  # A finding says why.
        return [_shown(store, it) for it in store.all()[:MOST_SESSIONS]]
    return []


def in_bundle(root: DataRoot, path: Path) -> Shown:
    bundle = read_bundle(root.storage, path)
    return Shown(bundle.dcp, [bundle.runs[it] for it in bundle.dcp.runIds], bundle=path)


def _shown(store: AgentStore, session: AgentSession) -> Shown:
    try:
        runs = list(store.runs(session).values())
    except KxenError as error:
        return Shown(session, [], problem=str(error))
    is_open = bool(runs) and not runs[-1].state.has_ended
    return Shown(session, runs, is_open and store.is_live(session.sessionId, session.runIds[-1]))
