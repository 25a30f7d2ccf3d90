"""Noticing what other programs do to the sessions and settings while the app is open."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from os import fsdecode
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from kxen_desktop.disk.durable import make_folders
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.deletion.bundle import SUFFIX
from kxen_desktop.store.document import DocumentChanged
from kxen_desktop.store.findings import TroubleChanged
from kxen_desktop.store.ids import is_id
from kxen_desktop.store.queue import QueueChanged
from kxen_desktop.store.root import DataRoot

# Not reads: the system would report every file that a scan of ours opens.
CHANGES = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent),
    *(events.FileDeletedEvent, events.DirCreatedEvent, events.DirMovedEvent),
    *(events.DirDeletedEvent, events.EventsLostEvent),
]


class RootWatcher(events.FileSystemEventHandler):
    """Notes what was touched and calls `wake`; `catch_up` then tells news from our writes."""

    def __init__(self, root: DataRoot, wake: Callable[[bool], None]) -> None:
        """`wake` runs on the watcher's thread, and is told whether a bundle is arriving."""
        self._root = root
        self._wake = wake
        self._folder = root.sessions.folder
        self._observer: BaseObserver | None = None
        self._lifecycle = threading.RLock()
        self._guard = threading.Lock()
        self._touched: set[str] = set()
        self._settings: dict[Path, Path] = {}  # Each file's own path, by where it really is.
        self._touched_settings: set[Path] = set()
        self._bundles_touched = False
        self._lost_track = False

    def start(self) -> bool:
        """Blocks. Without a watcher, outside changes show at the next start."""
        with self._lifecycle:
            self.stop()
            observer = Observer()
            watch = partial(observer.schedule, self, event_filter=CHANGES)
            try:
                make_folders(self._root.fs, self._root.deletions.folder)
                self._folder = self._root.fs.resolve(self._root.sessions.folder)
                self._settings = {self._root.fs.resolve(it): it for it in self._root.settings.paths}
                # The sessions' parent too, for their folder being replaced.
                for folder in {self._folder.parent, *(path.parent for path in self._settings)}:
                    if self._root.fs.stamp(folder):
                        watch(str(folder))
                watch(str(self._folder))
                watch(str(self._folder / ".deleted"), recursive=True)
                self._observer = observer
                observer.start()
            except (OSError, KxenError):
                self.stop()
            return self._observer is not None

    def stop(self) -> None:
        with self._lifecycle:
            observer, self._observer = self._observer, None
            if observer:
                with suppress(OSError, RuntimeError):  # It may never have started.
                    observer.stop()
                    observer.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in {Path(fsdecode(it)) for it in (event.src_path, event.dest_path) if it}:
            in_bundle = path.is_relative_to(self._folder / ".deleted") and SUFFIX in str(path)
            replaced = path in (self._folder, self._folder / ".deleted") and event.event_type in (
                "created",
                "deleted",
                "moved",
            )
            with self._guard:
                if replaced or isinstance(event, events.EventsLostEvent):
                    self._lost_track = True
                elif path in self._settings:
                    self._touched_settings.add(self._settings[path])
                elif in_bundle:
                    self._bundles_touched = True
                elif path.parent == self._folder and _session_of(path.name):
                    self._touched.add(path.name)
                else:
                    continue
            self._wake(in_bundle or replaced)

    def catch_up(self, listed: set[str]) -> None:
        """Blocks. `listed` is the sessions on show, any of which may have gone."""
        with self._guard:
            touched, self._touched = self._touched, set()
            bundles, self._bundles_touched = self._bundles_touched, False
            lost_track, self._lost_track = self._lost_track, False
            settings, self._touched_settings = self._touched_settings, set()
        for path in settings:
            self._root.feed.publish(DocumentChanged(path))
            self._root.feed.publish(TroubleChanged())
        if lost_track:
            with self._lifecycle:
                if self._observer:
                    self.start()
            touched |= listed | set(self._root.fs.names(self._folder))
        if bundles or lost_track:
            self._root.deletions.recover()
        for session_id in set(filter(None, map(_session_of, touched))):
            self._root.sessions.notice_changes(session_id)
            if f"{session_id}.queue.json" in touched:
                self._root.feed.publish(QueueChanged(session_id))


def _session_of(name: str) -> str | None:
    session_id, _, kind = name.partition(".")
    known = kind in ("", "json", "jsonl", "compact.json", "queue.json")
    return session_id if known and session_id.startswith("ses_") and is_id(session_id) else None
