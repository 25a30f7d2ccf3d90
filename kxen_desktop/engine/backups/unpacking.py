"""This module writes a backup's files into a folder that nothing else uses yet."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from kxen_desktop.disk.filesystem import FileSystem
from kxen_desktop.disk.paths import is_reserved_on_windows
from kxen_desktop.language import tr
from kxen_desktop.store.backups.archive import BackupDamaged
from kxen_desktop.store.backups.chain import Chain


def path_within(folder: Path, name: str, backup_id: str) -> Path:
    """Return where a file goes, given its name in a backup. That is never outside `folder`."""
    parts = name.removesuffix("/").split("/")[1:]
    is_unfit = sys.platform == "win32" and any(
        is_reserved_on_windows(it) or "\\" in it for it in parts
    )
    if is_unfit or not parts or {"", ".", ".."} & set(parts) or "\0" in name:
        raise BackupDamaged(backup_id, tr("{name} cannot be a file's name here", name=name))
    return folder.joinpath(*parts)


def unpack(
    fs: FileSystem, chain: Chain, names: Iterable[str], folder: Path, step: Callable[[], None]
) -> list[str]:
    """Write the files without syncing them. Return those that are damaged, and so left out."""
    made, damaged = {folder}, []

    def make(inner: Path) -> None:
        if inner not in made:
            make(inner.parent)
            if not fs.stamp(inner):
                fs.mkdir(inner)
            made.add(inner)

    for name in names:
        step()
        created = None
        try:
            path = path_within(folder, name, chain.summary.id)
            make(path if name.endswith("/") else path.parent)
            if not name.endswith("/"):
                pieces = chain.pieces(name)
                fs.create(path, next(pieces, b""), 0o600 | chain.entry(name).mode & 0o100)
                created = path
                for piece in pieces:
                    step()
                    fs.append(path, piece)
        except BackupDamaged:
            damaged.append(name)
            if created:
                fs.unlink(created)
    return damaged
