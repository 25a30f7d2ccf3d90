"""This module watches the followed folders, and keeps the mirror's last word on each source."""

import logging
from collections.abc import Callable, Collection
from pathlib import Path

from watchdog import events

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.watch import Watch
from kxen_desktop.engine.importing.mirror import Mirror
from kxen_desktop.store.root import DataRoot

_log = logging.getLogger(__name__)


class Following:
    def __init__(self, root: DataRoot, touched: Callable[[Path | None], object]) -> None:
        """`touched` gets each changed path on the watch's thread, or None if some were missed."""
        self._root, self._mirror, self._touched = root, Mirror(root), touched
        self._watch = Watch(self._notice)
        self._watched: dict[Path, bool] = {}
        self._sources: list[Path] = []

    def catch_up(self, cancel: CancelToken, changed: Collection[Path] | None) -> None:
        self._sources = [
            Path(it.path) for it in self._root.mirrors.read_or_empty().sources.values()
        ]
        is_whole = self._watch.is_whole
        # The folders are listed again after each start, since one may have come just before it.
        while (folders := self._mirror.watched_folders()) != self._watched or not is_whole:
            self._watch.start(folders) if folders else self._watch.stop()
            self._watched, is_whole, changed = folders, True, None
        report = self._mirror.sync(cancel, changed)
        if report.skipped:
            _log.info("The mirror passed by %d files, or lines of them", len(report.skipped))
        if changed is None or report.trouble:
            self._root.mirrors.note_trouble(report.trouble)

    def close(self) -> None:
        self._watch.stop()
        self._mirror.close()

    def _notice(self, path: Path, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._touched(None)
        elif not path.name.endswith("-shm"):  # Reading a database writes to that file.
            own = Path(str(path).removesuffix("-wal"))
            if any(own.is_relative_to(it) or it.is_relative_to(own) for it in self._sources):
                self._touched(path)
