"""Noticing edits to knowledge files. The private `kxen` folders are not watched."""

import threading
from collections.abc import Callable
from contextlib import suppress
from os import fsdecode
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from kxen_desktop.store.knowledge.concepts import RULE_FILES
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.watcher import CHANGES


class KnowledgeWatcher(events.FileSystemEventHandler):
    def __init__(self, root: DataRoot, wake: Callable[[], None]) -> None:
        self._root = root
        self._wake = wake
        self._guard = threading.RLock()
        self._observer: BaseObserver | None = None
        self._watched: set[tuple[Path, bool, int]] = set()
        self._scopes: list[Path] = []

    def follow(self, directory: str | None) -> None:
        """Call before each scan, since a folder may have come or gone. Blocks."""
        library, fs = self._root.knowledge.library, self._root.fs
        scopes = [
            library.root_of("personal", None),
            *([library.root_of("project", directory)] if directory else []),
        ]
        with self._guard, suppress(OSError):  # Edits then show when the page is next opened.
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
            if wanted != self._watched:
                self.stop()
                self._observer, self._watched, self._scopes = Observer(), wanted, scopes
                for folder, deep, _ in wanted:
                    self._observer.schedule(self, str(folder), recursive=deep, event_filter=CHANGES)
                self._observer.start()

    def stop(self) -> None:
        with self._guard, suppress(OSError, RuntimeError):  # It may never have started.
            observer, self._observer, self._watched = self._observer, None, set()
            if observer:
                observer.stop()
                observer.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in (Path(fsdecode(it)) for it in (event.src_path, event.dest_path) if it):
            if path.name in RULE_FILES or any(map(path.is_relative_to, self._scopes)):
                self._wake()
