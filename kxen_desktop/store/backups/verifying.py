"""This module reads every byte of some backups, and names what could not be restored."""

from collections.abc import Callable, Iterator
from contextlib import closing

from kxen_desktop.disk.filesystem import FileSystem
from kxen_desktop.frozen import frozen
from kxen_desktop.store.backups.archive import Archive, BackupDamaged
from kxen_desktop.store.backups.chain import Chain
from kxen_desktop.store.backups.listing import Backup


@frozen
class BackupFault:
    id: str
    path: str  # This is a file in the backup, or the backup's own file.
    reason: str

    @property
    def in_words(self) -> str:
        return self.reason if self.path in self.reason else f"{self.path}: {self.reason}"


def verify(fs: FileSystem, backups: list[Backup], step: Callable[[], None]) -> list[BackupFault]:
    faults = []
    for backup in backups:
        try:
            with closing(Archive(fs, backup.path)) as archive:
                for _ in archive.checks():
                    step()
        except BackupDamaged as damage:
            faults.append(BackupFault(backup.id, str(backup.path), damage.reason))
    broken, verdicts = {it.id for it in faults}, dict[object, str]()
    for backup in backups:
        try:
            with Chain(fs, backup.path) as chain:
                if any(it.id in broken for it in chain.archives):
                    faults += _damaged_files(chain, broken, verdicts, step)
        except BackupDamaged as damage:
            if backup.id not in broken:
                faults.append(BackupFault(backup.id, str(backup.path), damage.reason))
    # A file that is gone by now was thinned away meanwhile.
    present = {it.id for it in backups if fs.stamp(it.path)}
    return [it for it in faults if it.id in present]


def _damaged_files(
    chain: Chain, broken: set[str], verdicts: dict[object, str], step: Callable[[], None]
) -> Iterator[BackupFault]:
    for name in chain.files:
        step()
        places = tuple((it.archive.id, it.offset) for it in chain.extents(name))
        if places not in verdicts and any(backup_id in broken for backup_id, _ in places):
            verdicts[places] = ""
            try:
                for _ in chain.pieces(name):
                    step()
            except BackupDamaged as damage:
                verdicts[places] = damage.reason
        if reason := verdicts.get(places):
            yield BackupFault(chain.summary.id, name, reason)
