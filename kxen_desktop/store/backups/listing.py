"""This module finds the backups in a folder.

Each root has a subfolder, its series, named `<root's name>-<hash of its path>-<random part>`. The
random part is kept in the root. So a root that starts again empty, or a copy of one, gets a new
series, and never builds on or thins another's.
"""

import hashlib
import os
import re
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from kxen_desktop.disk.filesystem import FileSystem
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.ids import new_id

if TYPE_CHECKING:
    from kxen_desktop.store.backups.archive import BackupSummary

DAY_MS = 86_400_000

_FILE = re.compile(r"(\d{8}-\d{6})-[0-9a-f]{8}\.tar")
_SERIES = re.compile(r".*-([0-9a-f]{8})-[0-9a-f]{8}")
_TIME = "%Y%m%d-%H%M%S"


@frozen
class Backup:
    path: Path
    created_at: int
    size: int = 0
    summary: "BackupSummary | None" = None  # It is None if the file is too damaged to say.

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def place(self) -> str | None:
        """Return the hash of the path of its root."""
        return (found := _SERIES.fullmatch(self.path.parent.name)) and found[1]


def random_part() -> str:
    return new_id("")[-8:]


def new_backup_id(created_at: int) -> str:
    return f"{datetime.fromtimestamp(created_at / 1000, UTC):{_TIME}}-{random_part()}"


def place_of(real_root: Path) -> str:
    return hashlib.sha256(os.fsencode(os.path.normcase(real_root))).hexdigest()[:8]


def series_name(real_root: Path, random: str) -> str:
    name = re.sub(r"\W+", "_", real_root.name)[:40]
    return f"{name}-{place_of(real_root)}-{random}"


def backups_in(fs: FileSystem, folder: Path, place: str | None = None) -> list[Backup]:
    """Return the backups in a backup folder or in one series, newest first."""
    series = [
        folder / name
        for name in fs.names(folder)
        if (found := _SERIES.fullmatch(name)) and place in (None, found[1])
    ]
    backups = [
        _described(fs, it / name, found[1])
        for it in (folder, *series)
        for name in fs.names(it)
        if (found := _FILE.fullmatch(name))
    ]
    return newest_first(backups)


def newest_first(backups: list[Backup]) -> list[Backup]:
    return sorted(backups, key=lambda it: (-it.created_at, -it.summary.number if it.summary else 0))


def _described(fs: FileSystem, path: Path, time: str) -> Backup:
    # The import is late, for a quick start.
    from kxen_desktop.store.backups.archive import Archive, BackupDamaged

    with suppress(BackupDamaged), closing(Archive(fs, path)) as archive:
        return Backup(path, archive.summary.created_at, archive.size, archive.summary)
    with suppress(ValueError):
        return Backup(
            path, int(datetime.strptime(time, _TIME).replace(tzinfo=UTC).timestamp()) * 1000
        )
    return Backup(path, 0)
