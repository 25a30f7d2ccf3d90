"""This module makes writes that survive a power cut.

Each raises NotSaved before its commit point and SaveUnconfirmed after it.
"""

import errno
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from kxen_desktop.disk.errors import NotSaved, SaveUnconfirmed
from kxen_desktop.disk.filesystem import PRIVATE_FILE, PRIVATE_FOLDER, FileSystem, HeldLock
from kxen_desktop.language import tr

_TEMP_NAME = re.compile(r"\.(.+)\.[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\.tmp")
# These come from opening a file, so not one byte has been written.
_REFUSED_AT_OPEN = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOENT, errno.EMFILE)


@contextmanager
def before_commit(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as cause:
        raise NotSaved(path, cause) from cause


@contextmanager
def after_commit(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as cause:
        raise SaveUnconfirmed(path, cause) from cause
    except NotSaved as failure:
        raise SaveUnconfirmed(path, failure.cause) from failure


def replace_file(
    fs: FileSystem, path: Path, data: bytes | Iterable[bytes], mode: int = PRIVATE_FILE
) -> None:
    """Replace `path` in its existing folder; a crash leaves the old content or the new.

    Commit point: the rename. `data` may come in pieces, so that a log is never held whole.
    """
    temp = temp_path(path)
    pieces = iter([data] if isinstance(data, bytes) else data)
    try:
        with before_commit(path):
            fs.create(temp, next(pieces, b""), mode)
            for piece in pieces:
                fs.append(temp, piece)
            fs.sync_file(temp)
            fs.rename(temp, path)
    except Exception:
        with suppress(OSError):
            fs.unlink(temp)
        raise
    with after_commit(path):
        fs.sync_folder(path.parent)


def overwrite_file(fs: FileSystem, path: Path, data: bytes) -> None:
    """Change a file under all of its hard links, which a rename would part.

    Commit point: the truncation. A crash can leave the file torn, so the caller first saves a copy
    of the old content.
    """
    with before_commit(path):
        fs.truncate(path)
    with after_commit(path):
        fs.append(path, data)
        fs.sync_file(path)


def append_to_file(fs: FileSystem, path: Path, data: bytes) -> None:
    """Append to an existing file. The commit point is the first byte written."""
    try:
        fs.append(path, data)
    except OSError as cause:
        failure = NotSaved if cause.errno in _REFUSED_AT_OPEN else SaveUnconfirmed
        raise failure(path, cause) from cause
    with after_commit(path):
        fs.sync_file(path)


def remove_file(fs: FileSystem, path: Path) -> None:
    """Commit point: the unlink. A file that is already gone is no error."""
    remove_files(fs, [path])


def remove_files(fs: FileSystem, paths: list[Path]) -> None:
    """Remove files of one folder, with one sync for them all."""
    removed = []
    for path in paths:
        with before_commit(path), suppress(FileNotFoundError):
            fs.unlink(path)
            removed.append(path)
    if removed:
        with after_commit(removed[0]):
            fs.sync_folder(removed[0].parent)


def move(fs: FileSystem, source: Path, target: Path) -> None:
    """Move `source` to `target` within one disk. The commit point is the rename."""
    with before_commit(source):
        fs.rename(source, target)
    with after_commit(target):
        for folder in dict.fromkeys((target.parent, source.parent)):
            fs.sync_folder(folder)


def make_folders(fs: FileSystem, folder: Path) -> None:
    """Make `folder` and its missing parents, each private and synced into its own parent."""
    with before_commit(folder):
        if (stamp := fs.stamp(folder)) is not None:
            if not stamp.is_folder:
                raise NotADirectoryError(
                    errno.ENOTDIR, tr("{folder} is a file, not a folder", folder=folder)
                )
            return
        if folder.parent != folder:
            make_folders(fs, folder.parent)
        with suppress(FileExistsError):
            fs.mkdir(folder)
        fs.sync_folder(folder.parent)


def take_lock(fs: FileSystem, path: Path, wait_seconds: float = 0) -> HeldLock:
    make_folders(fs, path.parent)
    with before_commit(path):
        return fs.lock(path, wait_seconds)


@contextmanager
def locked(fs: FileSystem, path: Path, wait_seconds: float = 0) -> Iterator[None]:
    lock = take_lock(fs, path, wait_seconds)
    try:
        yield
    finally:
        lock.release()


def temp_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.{uuid4()}.tmp")


def replaced_by(name: str) -> str | None:
    """Return the name of the file that a temporary file was to replace, if it is one."""
    return temp[1] if name[0] == "." and (temp := _TEMP_NAME.fullmatch(name)) else None


def is_temp_name(name: str) -> bool:
    return _TEMP_NAME.fullmatch(name) is not None


def sweep_temp_files(fs: FileSystem, folder: Path, of: str | None = None) -> None:
    """Remove what interrupted replaces left, of one file or of all. No writer may be at work."""
    with suppress(OSError):  # A leftover only takes up room.
        for name in fs.names(folder):
            if (target := replaced_by(name)) and of in (None, target):
                fs.unlink(folder / name)


def make_private_folder(fs: FileSystem, folder: Path) -> None:
    make_folders(fs, folder)
    with suppress(OSError):  # Some file systems have no modes.
        fs.chmod(folder, PRIVATE_FOLDER)
