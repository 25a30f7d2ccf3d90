"""This module notices edits to knowledge files. The private `kxen` folders are not watched."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from watchdog import events

from kxen_desktop.disk.watch import Watch
from kxen_desktop.store.knowledge.concepts import RULE_FILES
from kxen_desktop.store.root import DataRoot


class KnowledgeWatcher:
    def __init__(self, root: DataRoot, wake: Callable[[], None]) -> None:
        self._root = root
        self._wake = wake
        self._watch = Watch(self._notice)
        self._watched: set[tuple[Path, bool, int]] = set()
        self._scopes: list[Path] = []

    def follow(self, directory: str | None) -> None:
        """Call before each scan, since a folder may have come or gone. Blocks."""
        library, fs = self._root.knowledge.library, self._root.fs
        scopes = [
            library.root_of("personal", None),
            *([library.root_of("project", directory)] if directory else []),
        ]
        with self._watch.guard, suppress(OSError):  # Edits then show when the page next opens.
            folders = {above: False for scope in scopes for above in (scope, scope.parent)}
            below = (scope / name for scope in scopes for name in fs.names(scope))
            folders |= {
                it: True
                for it in below
                if not (fs.is_link(it) or self._root.private.contains(it, it.parents[1]))
            }
            wanted = {
                (it, deep, stamp.inode)
                for it, deep in folders.items()
                if (stamp := fs.stamp(it)) and stamp.is_folder
            }
            if wanted != self._watched or not self._watch.is_whole:
                self._watched, self._scopes = wanted, scopes
                self._watch.start({folder: deep for folder, deep, _ in wanted})

    def stop(self) -> None:
        self._watch.stop()

    def _notice(self, path: Path, _: events.FileSystemEvent) -> None:
        if path.name in RULE_FILES or any(
            path.is_relative_to(it) or path == it.parent for it in self._scopes
        ):
            self._wake()
