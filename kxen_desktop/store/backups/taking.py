"""This module takes one backup into a series. A crash or a full disk leaves the others whole."""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from kxen_desktop import __version__
from kxen_desktop.frozen import frozen
from kxen_desktop.store.backups.archive import SUFFIX, ArchiveWriter, BackupDamaged, BackupSummary
from kxen_desktop.store.backups.capture import Capture
from kxen_desktop.store.backups.chain import Chain
from kxen_desktop.store.backups.choosing import Chooser
from kxen_desktop.store.backups.copying import Copier
from kxen_desktop.store.backups.listing import Backup, new_backup_id
from kxen_desktop.store.backups.sources import META_OR_LOG, BackupSources
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.storage import Storage

if TYPE_CHECKING:
    from kxen_desktop.store.backups.touched import TouchedFiles

META = re.compile(r"root/sessions/([\w-]+)\.json", re.ASCII)
_NO_NEWS = {"root/desktop/preferences.json"}  # It changes whenever the window moves.


@frozen
class Taking:
    storage: Storage
    series: Path
    earlier: list[Backup]
    damaged: Collection[str]  # These are the ids of backups that nothing may build on.
    secrets: Iterable[str]
    kept_apart: Iterable[Path]
    unknown: Callable[[], list[str]] | None
    step: Callable[[], None]
    touched: "TouchedFiles | None"

    def take(self, *, only_if_changed: bool) -> Backup | None:
        parent, inherited = self._parent()
        created_at = now_ms()
        path = self.series / (new_backup_id(created_at) + SUFFIX)
        writer, chooser = ArchiveWriter(self.storage.fs, path, created_at), Chooser(self.secrets)
        copier = Copier(writer, inherited, self.step)
        sources = BackupSources(self.storage, chooser, self.kept_apart, self.step)
        try:
            capture = Capture(self.storage.fs, sources, chooser, copier, self.step)
            capture.run(lambda: self._touched_since(parent, is_asked_for=not only_if_changed))
            if only_if_changed and not copier.changed - _NO_NEWS:
                self._count_from(parent, capture)
                return None
            summary = BackupSummary(
                id=path.stem,
                parent=parent.id if parent else None,
                number=max((it.summary.number for it in self.earlier if it.summary), default=0) + 1,
                created_at=created_at,
                root=str(self.storage.layout.root).encode(errors="replace").decode(),
                release=__version__,
                sessions=(parent.sessions if parent else 0) + _gain_in_sessions(copier),
                unknown=self._unknown(parent, copier.changed),
                unread=[it.encode(errors="replace").decode() for it in sorted(capture.unread)],
            )
            writer.publish(copier.index, summary)
            self._count_from(summary, capture)
            return Backup(path, created_at, summary=summary)
        finally:
            writer.discard()

    def _touched_since(self, parent: BackupSummary | None, is_asked_for: bool) -> set[str] | None:
        """Whoever asks for a backup is told that it has everything, so every file is looked at."""
        known = parent.id if parent and not is_asked_for else None
        return self.touched.take(known) if self.touched else None

    def _count_from(self, latest: BackupSummary | None, capture: Capture) -> None:
        """A file that could not be read must be tried again, though nobody touches it."""
        if self.touched and latest and not capture.unread:
            self.touched.count_from(latest.id)

    def _parent(self) -> tuple[BackupSummary | None, dict[str, str]]:
        """Return the latest backup and its files, unless something that it needs is damaged."""
        latest = max(
            self.earlier, key=lambda it: it.summary.number if it.summary else 0, default=None
        )
        if latest:
            with suppress(BackupDamaged), Chain(self.storage.fs, latest.path) as chain:
                if not any(it.id in self.damaged for it in chain.archives):
                    return chain.summary, chain.files
        return None, {}

    def _unknown(self, parent: BackupSummary | None, changed: set[str]) -> list[str] | None:
        """Asking every store takes a while, and messages alone make nothing UNKNOWN."""
        if self.unknown is None:
            return None
        if parent and parent.unknown is not None and all(map(META_OR_LOG.fullmatch, changed)):
            return parent.unknown
        return self.unknown()


def _gain_in_sessions(copier: Copier) -> int:
    metas = filter(META.fullmatch, copier.index)
    return sum((it in copier.files) - (it in copier.inherited) for it in metas)
