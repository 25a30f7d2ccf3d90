"""This module changes many files durably, with each folder synced once."""

from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from kxen_desktop.disk.durable import after_commit, before_commit, temp_path
from kxen_desktop.disk.filesystem import FileSystem

_SYNCS_AT_ONCE = 16


def replace_files(fs: FileSystem, contents: Mapping[Path, tuple[bytes, int]]) -> None:
    """Give each file its content and mode; a crash leaves each one old or new.

    Commit point: each file's own rename. They are durable only after `sync_folders`.
    """
    temps = {path: temp_path(path) for path in contents}

    def sync(path: Path) -> None:
        with before_commit(path):
            fs.sync_file(temps[path])

    try:
        for path, (data, mode) in contents.items():
            with before_commit(path):
                fs.create(temps[path], data, mode)
        _side_by_side(sync, contents)
        for path, temp in temps.items():
            with before_commit(path):
                fs.rename(temp, path)
    except Exception:
        for temp in temps.values():
            with suppress(OSError):
                fs.unlink(temp)
        raise


def sync_folders(fs: FileSystem, folders: Collection[Path]) -> None:
    def sync(folder: Path) -> None:
        with after_commit(folder):
            fs.sync_folder(folder)

    _side_by_side(sync, folders)


def _side_by_side(sync: Callable[[Path], None], paths: Collection[Path]) -> None:
    """Run the syncs together, so that they share the file system's flushes."""

    def sync_each(share: Collection[Path]) -> None:
        for path in share:
            sync(path)

    if len(paths) < _SYNCS_AT_ONCE:
        sync_each(paths)
        return
    with ThreadPoolExecutor(_SYNCS_AT_ONCE, "sync") as pool:
        list(pool.map(sync_each, ([*paths][at::_SYNCS_AT_ONCE] for at in range(_SYNCS_AT_ONCE))))
