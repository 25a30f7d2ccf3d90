"""This module knows which of the sessions' files were touched since the last backup.

A backup can then leave the thousands of others alone. In any doubt it looks at them all.
"""

import sys
import threading
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from datetime import date
from pathlib import Path

from watchdog import events

from kxen_desktop.disk.durable import is_temp_name, temp_path
from kxen_desktop.disk.filesystem import FileSystem
from kxen_desktop.disk.watch import Watch

_LONGEST_ECHO_SECONDS = 0.5
# On macOS, watchdog does not say when the system has dropped events.
_REPORTS_LOST_EVENTS = sys.platform != "darwin"


class TouchedFiles:
    """TouchedFiles hears of our own writes from the disk, and of others' from the system."""

    def __init__(self, fs: FileSystem, folder: Path) -> None:
        self._fs, self._folder, self._real = fs, folder, folder
        self._watch, self._listening = Watch(self._notice), ExitStack()
        self._guard = threading.Lock()
        self._names: set[str] | None = None  # It is None once a change may have gone unheard.
        self._backup_id: str | None = None  # The names count from this backup.
        self._started_on: date | None = None
        self._probe, self._echo = folder, threading.Event()

    def take(self, backup_id: str | None) -> set[str] | None:
        """Return the names touched since that backup, or None if any may have been, and reset.

        No system reports every change: one made through a hard link, mapped memory or another
        machine goes unheard. So the first answer of each day is None.
        """
        counts_from, self._backup_id = self._backup_id, None
        if self._started_on != date.today() or not self._has_heard_everything():
            self._start()
            return None
        with self._guard:
            names, self._names = self._names, set()
        return names if backup_id and backup_id == counts_from else None

    def count_from(self, backup_id: str) -> None:
        """Say that this backup holds every file as it was at the last `take`, or newer."""
        self._backup_id = backup_id

    def stop(self) -> None:
        self._started_on = None
        self._watch.stop()
        self._listening.close()

    def _start(self) -> None:
        self.stop()
        with suppress(OSError):
            self._real, self._names = self._fs.resolve(self._folder), set()
            if _REPORTS_LOST_EVENTS and self._watch.start({self._real: False}):
                writes = self._fs.write_watch(self._folder)
                self._listening.enter_context(writes.telling(self._note))
                self._started_on = date.today()

    def _has_heard_everything(self) -> bool:
        """Events come in order, so when that of a new file arrives, all earlier ones have.

        It never arrives if the watch has died, or another folder has taken this one's place.
        """
        self._probe, self._echo = temp_path(self._real / "backup"), threading.Event()
        try:
            self._fs.create(probe := self._folder / self._probe.name, b"")
            self._fs.unlink(probe)
        except OSError:
            return False
        return self._echo.wait(_LONGEST_ECHO_SECONDS)

    def _notice(self, path: Path, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            with self._guard:
                self._names = None
        elif path == self._probe:
            self._echo.set()
        else:
            self._note([path])

    def _note(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if not is_temp_name(path.name) and path.parent in (self._folder, self._real):
                with self._guard:
                    if self._names is not None:
                        self._names.add(path.name)
