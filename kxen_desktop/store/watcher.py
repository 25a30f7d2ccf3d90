"""This module notices what other programs do to sessions and settings while the app is open."""

import threading
from collections.abc import Callable
from pathlib import Path

from watchdog import events

from kxen_desktop.disk.durable import make_folders
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.watch import Watch
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.findings import TroubleChanged
from kxen_desktop.store.base.ids import is_id
from kxen_desktop.store.deletion.bundle import SUFFIX
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.queue import QueueChanged


class RootWatcher:
    """A RootWatcher notes what was touched and calls `wake`.

    Then `catch_up` tells news from our own writes.
    """

    def __init__(self, root: DataRoot, wake: Callable[[bool], None]) -> None:
        """`wake` runs on the watcher's thread, and is told whether a bundle is arriving."""
        self._root = root
        self._wake = wake
        self._folder = root.sessions.folder
        self._watch = Watch(self._notice)
        self._guard = threading.Lock()
        self._touched: set[str] = set()
        self._settings: dict[Path, Path] = {}  # Each file's own path, by where it really is.
        self._touched_settings: set[Path] = set()
        self._bundles_touched = False
        self._lost_track = False

    def start(self) -> bool:
        """Start watching.

        This blocks. Without a watcher, outside changes show at the next start.
        """
        fs = self._root.fs
        try:
            make_folders(fs, self._root.deletions.folder)
            self._folder = fs.resolve(self._root.sessions.folder)
            self._settings = {fs.resolve(it): it for it in self._root.settings.paths}
            # The sessions' parent too, for their folder being replaced.
            above = {self._folder.parent, *(path.parent for path in self._settings)}
            folders = {it: False for it in (*above, self._folder) if fs.stamp(it)}
        except (OSError, KxenError):
            self.stop()
            return False
        return self._watch.start(folders | {self._folder / ".deleted": True})

    def stop(self) -> None:
        self._watch.stop()

    def _notice(self, path: Path, event: events.FileSystemEvent) -> None:
        deleted = self._folder / ".deleted"
        in_bundle = path.is_relative_to(deleted) and SUFFIX in str(path)
        replaced = path in (self._folder, deleted) and event.event_type != "modified"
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
                return
        self._wake(in_bundle or replaced)

    def catch_up(self, listed: set[str]) -> None:
        """Catch up with outside changes.

        This blocks. `listed` is the sessions on show, any of which may have gone.
        """
        with self._guard:
            touched, self._touched = self._touched, set()
            bundles, self._bundles_touched = self._bundles_touched, False
            lost_track, self._lost_track = self._lost_track, False
            settings, self._touched_settings = self._touched_settings, set()
        for path in settings:
            self._root.feed.publish(DocumentChanged(path))
            self._root.feed.publish(TroubleChanged())
        if lost_track:
            with self._watch.guard:
                if self._watch.is_started:
                    self.start()
            touched |= listed | set(self._root.fs.names(self._folder))
        if bundles or lost_track:
            self._root.deletions.recover()
        for session_id in set(filter(None, map(_session_of, touched))):
            self._root.deletions.notice_changes(session_id)
            if f"{session_id}.queue.json" in touched:
                self._root.feed.publish(QueueChanged(session_id))


def _session_of(name: str) -> str | None:
    session_id, _, kind = name.partition(".")
    known = kind in ("", "json", "jsonl", "compact.json", "queue.json")
    return session_id if known and session_id.startswith("ses_") and is_id(session_id) else None
