"""This module is the real file system. It handles what differs between macOS, Windows and Linux."""

import errno
import os
import stat
import sys
import threading
import time
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

import filelock

from kxen_desktop.disk.errors import LockBusy
from kxen_desktop.disk.filesystem import (
    FOLDER_MARK,
    LINK_MARK,
    PRIVATE_FILE,
    PRIVATE_FOLDER,
    HeldLock,
    Lack,
    Stamp,
    Trashed,
)
from kxen_desktop.disk.trash import trashed_from
from kxen_desktop.disk.write_watch import WriteWatch

if sys.platform == "win32":
    from kxen_desktop.disk import windows
    from kxen_desktop.disk.windows import native, replace
else:

    def replace(source: Path, target: Path) -> None:
        source.replace(target)

    def native(path: Path) -> Path:
        return path


T = TypeVar("T")

_UNSUPPORTED = (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS, errno.ENOTTY, errno.EOPNOTSUPP)
# Windows: access denied, sharing violation, lock violation. Virus scanners cause them briefly.
_SHARING_VIOLATIONS = (5, 32, 33)
_SHARING_PAUSES = (0.01, 0.03, 0.1, 0.2, 0.4)


class _Held:
    def __init__(self, release: Callable[[], None]) -> None:
        self._releases = [release]

    def release(self) -> None:
        with suppress(IndexError):
            self._releases.pop()()


class LocalFileSystem:
    def __init__(self, give_way: Callable[[], None] = lambda: None) -> None:
        """`give_way` is called often, so that many busy threads do not crowd out the window's."""
        self._give_way = give_way
        self._lacking: set[tuple[Path, Lack]] = set()
        self._spare_locks: dict[Path, filelock.BaseFileLock] = {}
        self._stand_ins: dict[Path, threading.Lock] = {}
        self._read_only: list[Path] = []
        self._watch = WriteWatch()

    def stamp(self, path: Path) -> Stamp | None:
        self._give_way()
        try:
            return _stamp_from(os.stat(native(path)))  # noqa: PTH116 (a round asks 200 times)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def stamp_of(self, file: BinaryIO) -> Stamp:
        return _stamp_from(os.fstat(file.fileno()))

    def is_link(self, path: Path) -> bool:
        if sys.platform == "win32":
            with suppress(OSError):  # A junction leads elsewhere as a link does.
                if native(path).lstat().st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
                    return True
        return native(path).is_symlink()

    def resolve(self, path: Path) -> Path:
        self._give_way()
        return Path(os.path.realpath(path))

    def names(self, folder: Path) -> list[str]:
        try:
            return sorted(os.listdir(native(folder)))  # noqa: PTH208 (a Path per entry is much slower)
        except (FileNotFoundError, NotADirectoryError):
            return []

    def marks(
        self, folder: Path, may_enter: Callable[[str], bool], only: Container[str] | None = None
    ) -> dict[str, str]:
        try:
            if sys.platform == "win32":  # Its listings may hold stale sizes.
                with os.scandir(native(folder)) as entries:
                    names = [it.name for it in _narrowed(entries, only)]
                return {
                    name: LINK_MARK if self.is_link(folder / name) else stamp.mark
                    for name in names
                    if (stamp := self.stamp(folder / name))
                }
            return _marks_below(str(folder), may_enter, only)
        except (FileNotFoundError, NotADirectoryError):
            return {}

    def read(self, path: Path) -> bytes:
        with self.open(path) as file:
            return file.read()

    def open(self, path: Path) -> BinaryIO:
        self._give_way()
        if sys.platform == "win32":
            return _despite_sharing_violations(lambda: windows.open_to_read(native(path)))
        return path.open("rb")

    def create(self, path: Path, data: bytes, mode: int = PRIVATE_FILE) -> None:
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        with self._changing(path), _opened(path, flags, mode) as descriptor:
            if sys.platform == "win32" and mode == PRIVATE_FILE:
                with suppress(OSError):  # FAT keeps no permissions.
                    windows.make_private(native(path))
            _write_all(descriptor, data)
        if mode != PRIVATE_FILE:
            native(path).chmod(mode)  # The umask must not narrow a mode that is being kept.

    def append(self, path: Path, data: bytes) -> None:
        with self._changing(path), _opened(path, os.O_WRONLY | os.O_APPEND) as descriptor:
            _write_all(descriptor, data)

    def truncate(self, path: Path) -> None:
        os.truncate(native(path), 0)

    def rename(self, source: Path, target: Path) -> None:
        with self._changing(source, target):
            _despite_sharing_violations(lambda: replace(native(source), native(target)))

    def unlink(self, path: Path) -> None:
        self._check_writable(path)
        if sys.platform == "win32" and not self.is_link(path):
            native(path).chmod(stat.S_IWRITE)  # It would refuse a read-only file, as git's are.
        with self._watch.changing(path):
            _despite_sharing_violations(native(path).unlink)

    def mkdir(self, path: Path) -> None:
        with self._changing(path):
            native(path).mkdir(PRIVATE_FOLDER)

    def rmdir(self, path: Path) -> None:
        with self._changing(path):
            _despite_sharing_violations(native(path).rmdir)

    def trash(self, path: Path) -> None:
        if sys.platform == "win32":
            with self._changing(path):
                windows.recycle(path)
            return
        if os.environ.get("XDG_DATA_HOME") == "":  # It would make ./Trash of that.
            del os.environ["XDG_DATA_HOME"]
        from send2trash import send2trash  # Late: it loads system frameworks on macOS.

        with self._changing(path):
            send2trash(path)

    def trashed_from(self, folder: Path) -> list[Trashed] | None:
        return trashed_from(folder)

    def chmod(self, path: Path, mode: int) -> None:
        self._check_writable(path)
        native(path).chmod(mode)
        if sys.platform == "win32" and not mode & 0o077:
            windows.make_private(native(path))

    def others_can_read(self, path: Path) -> bool:
        if sys.platform == "win32":
            return windows.others_can_read(native(path))
        return bool(path.stat().st_mode & 0o077)

    def can_write_in(self, folder: Path) -> bool:
        if any(map(folder.is_relative_to, self._read_only)):
            return False
        stamp = self.stamp(folder)
        if stamp is None or sys.platform == "win32":  # There, only trying can tell.
            return True
        # The mode counts for an administrator too: whoever took it away meant it.
        return bool(stamp.mode & 0o222) and os.access(folder, os.W_OK)

    def refuse_writes(self, folders: Sequence[Path]) -> None:
        self._read_only += [*folders, *map(self.resolve, folders)]

    def sync_file(self, path: Path) -> None:
        # Windows flushes only through a handle that may write.
        with _opened(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY) as descriptor:
            _sync(descriptor)

    def sync_folder(self, path: Path) -> None:
        if sys.platform == "win32":
            _despite_sharing_violations(lambda: windows.sync_folder(native(path)))
            return
        with _opened(path, os.O_RDONLY) as descriptor:
            try:
                _sync(descriptor)
            except OSError as error:
                if error.errno not in _UNSUPPORTED:
                    raise
                self._lacking.add((path, Lack.FOLDER_SYNC))

    def lock(self, path: Path, wait_seconds: float = 0) -> HeldLock:
        self._check_writable(path)
        # The file must stay in place for kxen, and runs release from another thread.
        lock = self._spare_locks.pop(path, None) or filelock.FileLock(
            native(path), preserve_lock_file=True, thread_local=False
        )
        try:
            lock.acquire(timeout=wait_seconds, poll_interval=0.01)
        except filelock.Timeout:
            raise LockBusy(path) from None
        except (OSError, NotImplementedError) as error:
            if isinstance(error, OSError) and error.errno not in (*_UNSUPPORTED, errno.ENOLCK):
                raise
            self._lacking.add((path.parent, Lack.LOCKS))
            stand_in = self._stand_ins.setdefault(path, threading.Lock())
            if not stand_in.acquire(timeout=wait_seconds):
                raise LockBusy(path) from None
            return _Held(stand_in.release)

        def release() -> None:
            lock.release()
            self._spare_locks = {path: lock}  # Making one takes a tenth of an append's time.

        return _Held(release)

    def write_watch(self, folder: Path) -> WriteWatch:
        return self._watch

    def lacks(self, folder: Path) -> set[Lack]:
        return {lack for path, lack in self._lacking.copy() if path.is_relative_to(folder)}

    def _changing(self, *paths: Path) -> AbstractContextManager[None]:
        self._give_way()
        self._check_writable(*paths)
        return self._watch.changing(*paths)

    def _check_writable(self, *paths: Path) -> None:
        for folder in self._read_only:
            if any(it.is_relative_to(folder) for it in paths):
                raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(paths[0]))


@contextmanager
def _opened(path: Path, flags: int, mode: int = PRIVATE_FILE) -> Iterator[int]:
    descriptor = os.open(native(path), flags | getattr(os, "O_BINARY", 0), mode)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _stamp_from(status: os.stat_result) -> Stamp:
    changed_ns = status.st_ctime_ns
    if sys.platform == "win32":  # From Python 3.12 on, `stat` and `fstat` disagree on that time.
        changed_ns = getattr(status, "st_birthtime_ns", changed_ns)
    return Stamp(
        is_folder=stat.S_ISDIR(status.st_mode),
        mode=stat.S_IMODE(status.st_mode),
        size=status.st_size,
        inode=status.st_ino,
        modified_ns=status.st_mtime_ns,
        changed_ns=changed_ns,
        links=status.st_nlink,
    )


def _narrowed(
    entries: Iterable[os.DirEntry[str]], only: Container[str] | None
) -> Iterable[os.DirEntry[str]]:
    return entries if only is None else (it for it in entries if it.name in only or it.is_dir())


def _marks_below(
    top: str, may_enter: Callable[[str], bool], only: Container[str] | None
) -> dict[str, str]:
    marks: dict[str, str] = {}
    waiting = _add_marks(marks, top, "", only)
    while waiting:
        inner, count = waiting.pop(), len(marks)
        try:
            below = _add_marks(marks, top, f"{inner}/") if may_enter(f"{inner}/") else []
        except OSError:  # The caller meets the error itself, when it lists this folder.
            below, count = [], len(marks)
        if not below and count == len(marks):
            marks[inner] = FOLDER_MARK
        waiting += below
    return marks


def _add_marks(
    marks: dict[str, str], top: str, inner: str, only: Container[str] | None = None
) -> list[str]:
    """Add the files and links of one folder, and return its subfolders."""
    folders = []
    with os.scandir(f"{top}/{inner}") as entries:
        for entry in _narrowed(entries, only):
            if entry.is_file(follow_symlinks=False):
                try:
                    it = entry.stat()
                except FileNotFoundError:
                    continue
                marks[inner + entry.name] = f"@{it.st_size}:{it.st_mtime_ns}:{it.st_ctime_ns}"
            elif entry.is_symlink():
                marks[inner + entry.name] = LINK_MARK
            elif entry.is_dir():
                folders.append(inner + entry.name)
    return folders


def _write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        try:
            # Plain fsync stops at the drive's cache on macOS.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError as error:
            if error.errno not in _UNSUPPORTED:
                raise
    os.fsync(descriptor)


def _despite_sharing_violations(action: Callable[[], T]) -> T:
    for pause in _SHARING_PAUSES:
        try:
            return action()
        except OSError as error:
            if getattr(error, "winerror", None) not in _SHARING_VIOLATIONS:
                raise
        time.sleep(pause)
    return action()
