"""This module reports what changes in a few folders."""

import queue
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from os import fsdecode
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

# Not reads: the system would report every file that a scan of ours opens.
_CHANGES: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent),
    *(events.FileDeletedEvent, events.DirCreatedEvent, events.DirMovedEvent),
    *(events.DirDeletedEvent, events.EventsLostEvent),
]
if sys.platform == "darwin":  # A shallow watch there tells of a new folder in no other way.
    _CHANGES.append(events.DirModifiedEvent)
_BATCH_SECONDS = 0.1  # On Windows, watchdog holds each event and each stop for this long.
_LONGEST_STOP_SECONDS = 1


class Watch(events.FileSystemEventHandler):
    def __init__(self, notice: Callable[[Path, events.FileSystemEvent], None]) -> None:
        """`notice` runs on the watch's own thread."""
        self.guard = threading.RLock()
        self._notice = notice
        self._observer: BaseObserver | None = None

    @property
    def is_started(self) -> bool:
        return self._observer is not None

    @property
    def is_whole(self) -> bool:
        """Say whether every folder is still watched.

        A folder's watch ends with the folder, even if another takes its name and inode.
        """
        observer = self._observer
        return observer is not None and all(it.is_alive() for it in observer.emitters)

    def start(self, folders: Mapping[Path, bool]) -> bool:
        """Start watching `folders`.

        Each folder says whether what lies deeper in it counts too. This blocks.
        """
        with self.guard:
            self.stop()
            try:
                self._observer = observer = Observer(timeout=_BATCH_SECONDS)
                for folder, deep in folders.items():
                    observer.schedule(self, str(folder), recursive=deep, event_filter=_CHANGES)
                observer.start()
            except (OSError, queue.Empty):  # The second is how Windows says that it was slow.
                self.stop()
            return self.is_started

    def stop(self) -> None:
        """On Windows, watchdog can wait for ever if a change meets the stop, so we do not."""
        with self.guard:
            observer, self._observer = self._observer, None
            if observer:
                (ending := threading.Thread(target=_end, args=[observer], daemon=True)).start()
                ending.join(_LONGEST_STOP_SECONDS)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in {Path(fsdecode(it)) for it in (event.src_path, event.dest_path) if it}:
            self._notice(path, event)


def _end(observer: BaseObserver) -> None:
    with suppress(OSError, RuntimeError):  # It may never have started.
        observer.stop()
        observer.join()
