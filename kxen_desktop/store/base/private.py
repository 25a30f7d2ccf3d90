"""This module holds the one predicate for private state.

No search, attachment or tool may reach that state.
"""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from kxen_desktop.store.base.layout import project_root, worktree_around
from kxen_desktop.store.base.storage import Storage


class PrivateState:
    def __init__(self, storage: Storage) -> None:
        self._fs = storage.fs
        self.roots = (storage.layout.root, *storage.layout.moved.values())

    def contains(self, path: Path, workspace: Path | None = None) -> bool:
        """Say whether `path` is private state, with links resolved.

        That is any `.agents/kxen/`, and the data and agent roots wherever they lie.
        """
        is_private = self.predicate(workspace)
        return is_private(path) or is_private(self._fs.resolve(path))

    def locations(self, workspace: Path | None = None) -> list[Path]:
        """Return where the roots really lie, and any linked project root at or above a folder."""
        folder = self._fs.resolve(workspace) if workspace else None
        named = [project_root(it) for it in (folder, *folder.parents)] if folder else []
        linked = [real for it in named if (real := self._fs.resolve(it)) != it]
        return [*map(self._fs.resolve, self.roots), *linked]

    def predicate(self, workspace: Path | None = None) -> Callable[[Path], bool]:
        """Return the test of `contains` for many paths that are already resolved.

        It needs next to no disk access.
        """
        roots = [_folded(it) for it in self.locations(workspace)]
        # To its own session, a worktree is a workspace like any other.
        worktree = worktree_around(self._fs.resolve(workspace)) if workspace else None
        own = _folded(worktree) if worktree else ()

        @cache
        def is_linked_project_root(*parts: str) -> bool:
            """Say whether a project's linked root leads here.

            A project further down may have its `.agents` linked too.
            """
            path = Path(*parts)
            named = (project_root(it) for it in path.parents)
            return any(_folded(self._fs.resolve(it)) == _folded(path) for it in named)

        def is_private(path: Path) -> bool:
            parts = _folded(path)
            if any(parts[: len(root)] == root for root in roots):
                return True
            start = len(own) if parts[: len(own)] == own else 0
            return any(
                parts[at - 1] == ".agents"
                or is_linked_project_root(*Path(os.path.normpath(path)).parts[: at + 1])
                for at in range(start + 1, len(parts))
                if parts[at] == "kxen"
            )

        return is_private


def _folded(path: Path) -> tuple[str, ...]:
    # Case is ignored everywhere: macOS and Windows ignore it, and erring this way only hides more.
    return Path(os.path.normpath(path).casefold()).parts
