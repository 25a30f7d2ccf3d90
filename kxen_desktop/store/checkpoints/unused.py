"""This module lists the checkpoints that no session needs, as they hold copies of files."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.findings import Finding, FindingKind, Resolved, Store
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.checkpoints.shadow import shadow_name
from kxen_desktop.store.deletion.store import Deletions
from kxen_desktop.store.recovery.kept_copies import trash_remedy
from kxen_desktop.store.sessions.store import Sessions
from kxen_desktop.store.workspaces import Workspaces, display_name

_SHADOW = re.compile(r"[0-9a-f]{64}\.git")


class UnusedCheckpoints(Store):
    def __init__(
        self, storage: Storage, sessions: Sessions, deletions: Deletions, workspaces: Workspaces
    ) -> None:
        self._storage, self._sessions = storage, sessions
        self._deletions, self._workspaces = deletions, workspaces
        self._folder = storage.layout / "shadow"
        self._suspects: set[str] = set()

    def check(self) -> None:
        self._suspects = self._unused(set(self._storage.fs.names(self._folder)))

    def findings(self) -> list[Finding]:
        return [self._finding(self._folder / it) for it in sorted(self._unused(self._suspects))]

    def _unused(self, names: set[str]) -> set[str]:
        names = {
            it
            for it in names
            if _SHADOW.fullmatch(it) and self._storage.fs.stamp(self._folder / it)
        }
        if not names:
            return names
        catalog = self._sessions.catalog()
        names -= {shadow_name(it.directory) for it in catalog.sessions}
        deleted = (self._deletions.in_trash() or []) if names else []
        if catalog.damaged or not all(it.meta for it in deleted):  # Its workspace is not known.
            return set()
        return names - {shadow_name(it.meta.directory) for it in deleted if it.meta}

    def _finding(self, path: Path) -> Finding:
        known = {shadow_name(it.path): it.path for it in self._workspaces.recent()}
        headline = tr("Checkpoints that no session uses")
        if directory := known.get(path.name):
            headline = tr("No session uses the checkpoints of {name}", name=display_name(directory))
        effect = tr("They go to the system trash. The workspace itself is not touched.")
        trash = trash_remedy(self._storage, path, effect)
        return self._storage.finding(
            FindingKind.KEPT,
            path,
            tr("They hold copies of a workspace's files, and its sessions have all been deleted."),
            replace(trash, run=partial(self._if_still_unused, path, trash.run)),
            headline=headline,
        )

    def _if_still_unused(self, path: Path, remove: Callable[[], Resolved]) -> Resolved:
        if not self._unused({path.name}):
            raise Invalid(tr("A session uses these checkpoints now, so they are kept."))
        return remove()
