"""The one predicate for private state, which no search, attachment or tool may reach."""

import os
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from kxen_desktop.store.base.layout import worktree_around
from kxen_desktop.store.base.storage import Storage


class PrivateState:
    def __init__(self, storage: Storage) -> None:
        self._fs = storage.fs
        self.roots = (storage.layout.root, *storage.layout.moved.values())

    def contains(self, path: Path, workspace: Path | None = None) -> bool:
        """Any `.agents/kxen/`, and the data and agent roots wherever they lie, links resolved."""
        is_private = self.predicate(workspace)
        return is_private(path) or is_private(self._fs.resolve(path))

    def predicate(self, workspace: Path | None = None) -> Callable[[Path], bool]:
        """The same test with no disk access, for many paths that are already resolved."""
        roots = [_folded(self._fs.resolve(root)) for root in self.roots]
        # To its own session, a worktree is a workspace like any other.
        worktree = worktree_around(self._fs.resolve(workspace)) if workspace else None
        own = _folded(worktree) if worktree else ()

        def is_private(path: Path) -> bool:
            parts = _folded(path)
            in_a_root = any(parts[: len(root)] == root for root in roots)
            return in_a_root or (".agents", "kxen") in pairwise(
                parts[len(own) :] if parts[: len(own)] == own else parts
            )

        return is_private


def _folded(path: Path) -> tuple[str, ...]:
    # Case is ignored everywhere: macOS and Windows ignore it, and erring this way only hides more.
    return Path(os.path.normpath(path).casefold()).parts
