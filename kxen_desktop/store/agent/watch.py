"""This module shows the agent's state root to the app.

The app writes there only to resolve an UNKNOWN.
"""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.base.feed import Feed
from kxen_desktop.store.base.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.ways_out import aside_remedy
from kxen_desktop.store.sessions.results import unknown_outcome
from kxen_desktop.store.sessions.store import Sessions

if TYPE_CHECKING:
    from kxen_desktop.store.agent.records import AgentOperation, RunState
    from kxen_desktop.store.agent.store import AgentStore


class AgentWatch(Store):
    def __init__(self, storage: Storage) -> None:
        self.folder = storage.layout / "agent"
        self._storage = storage

    @cached_property
    def store(self) -> "AgentStore":
        """Return the store, which has its own feed, as its sessions are not the window's."""
        from kxen_desktop.store.agent.store import AgentStore  # Late, for a quick start.

        storage = replace(self._storage, layout=Layout(self.folder), feed=Feed())
        return AgentStore(storage, Sessions(storage))

    def resolve(self, run: "RunState", operation_id: str, output: str, *, is_error: bool) -> None:
        self.store.resolve(run, operation_id, output, is_error=is_error)
        self._storage.feed.publish(TroubleChanged())

    def findings(self) -> list[Finding]:
        found: list[Finding] = []
        for session_id in self.store.ids() if self._storage.fs.stamp(self.folder) else []:
            self._storage.bulk_gate.step()
            try:
                for run_id in self.store.session(session_id).runIds[-1:]:
                    run = self.store.run(session_id, run_id)
                    unknown = [] if run.has_ended else self.store.unknown(run)
                    found += [self._finding(run, it) for it in unknown]
            except KxenError as error:
                folder = self.store.sessions.paths(session_id).artifacts
                cost = tr("kxen-agent can no longer resume that session. Its messages stay.")
                remedy = aside_remedy(self._storage, folder / "dcp", cost)
                path = error.path if isinstance(error, Damaged) else folder
                found.append(self._storage.finding(FindingKind.DAMAGED, path, error, remedy))
        return found

    def _finding(self, run: "RunState", operation: "AgentOperation") -> Finding:
        def acknowledge() -> Resolved:
            output = unknown_outcome("The process was cut off").output  # English
            self.resolve(run, operation.operationId, output, is_error=True)
            return Resolved(tr("Noted. When the run is resumed, its model is told to check."))

        found = self._storage.finding(
            FindingKind.UNKNOWN,
            self.store.journal_path(run),
            tr(
                "kxen-agent was cut off in a call of {tool}, in the session {id}.",
                tool=operation.toolName,
                id=run.sessionId,
            ),
            Remedy("acknowledge", tr("Acknowledge"), acknowledge),
            headline=tr("The outcome of an agent's tool call is UNKNOWN"),
            safe=tr("It is not run again. Under Agent runs you can say what happened."),
        )
        evidence = replace(found.evidence, excerpt=operation.argumentsJson[:240])
        return replace(found, subject=operation.operationId, evidence=evidence)
