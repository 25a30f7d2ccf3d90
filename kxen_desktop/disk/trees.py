"""This module copies, compares and erases whole folders. None is ever half there under its name."""

import errno
import os
import stat
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from uuid import uuid4

from kxen_desktop.disk.durable import after_commit, before_commit, is_temp_name, make_folders
from kxen_desktop.disk.filesystem import PRIVATE_FILE, FileSystem, Stamp
from kxen_desktop.language import tr

UNFINISHED = ".tmp"  # kxen ignores a folder whose name ends so.
_PIECE = 1 << 20

_UMASK = threading.Lock()


def walk(fs: FileSystem, top: Path) -> dict[Path, Stamp]:
    """Return the stamps of `top` and all below it, parents first, by relative path.

    A link is an error.
    """
    found: dict[Path, Stamp] = {}
    waiting = [Path()]
    while waiting:
        relative = waiting.pop()
        path = top / relative
        if fs.is_link(path):
            raise OSError(errno.ELOOP, tr("{path} is a symbolic link", path=path))
        if stamp := fs.stamp(path):
            found[relative] = stamp
            if stamp.is_folder:
                waiting += [relative / name for name in fs.names(path) if not is_temp_name(name)]
    return found


def pieces_of(fs: FileSystem, path: Path) -> Iterator[bytes]:
    with fs.open(path) as file:
        while piece := file.read(_PIECE):
            yield piece


def private_mode(original: Stamp) -> int:
    """Return the private mode for a copy of `original`. A script stays executable."""
    return PRIVATE_FILE | (original.mode & 0o100)


def same_file(fs: FileSystem, one: Path, other: Path) -> bool:
    return all(a == b for a, b in zip_longest(pieces_of(fs, one), pieces_of(fs, other)))


def is_part_of(fs: FileSystem, part: Path, whole: Path) -> bool:
    """Say whether `part` is what an unfinished copy or erasure of `whole` would leave."""
    present = walk(fs, whole)
    for relative, stamp in walk(fs, part).items():
        if relative not in present or present[relative].is_folder != stamp.is_folder:
            return False
        if not stamp.is_folder:
            pairs = zip(
                pieces_of(fs, part / relative), pieces_of(fs, whole / relative), strict=False
            )
            if stamp.size > present[relative].size or not all(b.startswith(a) for a, b in pairs):
                return False
    return True


def publish_folder(fs: FileSystem, target: Path, content: dict[str, Path | bytes]) -> None:
    """Make `target` from copies and bytes, by their names in it. Commit point: its rename."""
    unfinished = target.with_name(target.name + UNFINISHED)
    with before_commit(target):
        if fs.stamp(target):
            raise FileExistsError(errno.EEXIST, tr("it is there already"))
        remove_tree(fs, unfinished)
        for name, source in content.items():
            _copy_in(fs, source, unfinished / name)
        sync_tree(fs, unfinished)
        fs.rename(unfinished, target)
    with after_commit(target):
        fs.sync_folder(target.parent)


def erase_folder(fs: FileSystem, folder: Path) -> None:
    """Commit point: a rename, after which a crash leaves only a name that is swept up."""
    doomed = folder.with_name(f"{folder.name}.{uuid4().hex}{UNFINISHED}")
    with before_commit(folder):
        fs.rename(folder, doomed)
    with after_commit(folder):
        fs.sync_folder(folder.parent)
        remove_tree(fs, doomed)


def remove_tree(fs: FileSystem, path: Path) -> None:
    """Remove a tree, neither durably nor atomically. A link is removed, never followed."""
    stamp = fs.stamp(path)
    if fs.is_link(path) or (stamp and not stamp.is_folder):
        fs.unlink(path)
    elif stamp:
        for name in fs.names(path):
            remove_tree(fs, path / name)
        fs.rmdir(path)


def new_file_mode(widest: int = 0o666) -> int:
    """Return the mode that the user's umask gives a new file."""
    with _UMASK:  # It can be read only by setting it. Meanwhile it errs on the private side.
        os.umask(mask := os.umask(0o077))
    return widest & ~mask


def make_ordinary_folders(fs: FileSystem, folder: Path) -> None:
    """Make folders in a workspace, as open as the umask allows."""
    with before_commit(folder):
        if fs.stamp(folder) is None:
            make_ordinary_folders(fs, folder.parent)
            make_folders(fs, folder)
            if above := fs.stamp(folder.parent):
                fs.chmod(folder, new_file_mode(0o777) | above.mode & stat.S_ISGID)


def copy_tree(fs: FileSystem, source: Path, target: Path) -> None:
    """Copy a file or a folder with its permissions. All is synced but the name of `target`."""
    _copy_in(fs, source, target)
    for relative, stamp in walk(fs, source).items():
        with suppress(OSError):  # Some file systems have no modes.
            fs.chmod(target / relative, stamp.mode & 0o777 | (0o700 if stamp.is_folder else 0o600))
    sync_tree(fs, target)


def sync_tree(fs: FileSystem, top: Path) -> None:
    for relative, stamp in walk(fs, top).items():
        (fs.sync_folder if stamp.is_folder else fs.sync_file)(top / relative)


def _copy_in(fs: FileSystem, source: Path | bytes, target: Path) -> None:
    for above in reversed(target.parents):
        if fs.stamp(above) is None:
            fs.mkdir(above)
    if isinstance(source, bytes):
        fs.create(target, source)
        return
    for relative, stamp in walk(fs, source).items():
        if stamp.is_folder:
            fs.mkdir(target / relative)
            continue
        pieces = pieces_of(fs, source / relative)
        fs.create(target / relative, next(pieces, b""), private_mode(stamp))
        for piece in pieces:
            fs.append(target / relative, piece)
