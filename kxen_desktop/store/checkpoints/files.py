"""This module changes a workspace's files from one state to another."""

import errno
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from kxen_desktop.disk.batch import replace_files, sync_folders
from kxen_desktop.disk.durable import before_commit, remove_file, replaced_by
from kxen_desktop.disk.filesystem import PRIVATE_FOLDER, FileSystem, Stamp
from kxen_desktop.disk.trees import make_ordinary_folders
from kxen_desktop.store.checkpoints.git import ABSENT, EXECUTABLE, FOLDER, LINK, FileChange
from kxen_desktop.store.checkpoints.objects import blobs_in_batches
from kxen_desktop.store.checkpoints.shadow import Shadow
from kxen_desktop.store.checkpoints.states import State, changes_between, folders_above


def apply_changes(
    fs: FileSystem, shadow: Shadow, old: str, new: str, wanted: Callable[[str], bool]
) -> list[str]:
    """It removes or overwrites only what `old` holds, so doing it again is safe.

    Returns the paths that were left alone, because they hold something else.
    """
    before, target = shadow.states.load(old), shadow.states.load(new)
    planned = {it.path: it for it in changes_between(before, target) if wanted(it.path)}
    present = shadow.look_at(planned)
    remaining = changes_between(present, target, planned)
    restorer = _Restorer(fs, shadow, target)
    restorer.open_folders(remaining)
    left_alone, lacking = [], shadow.lacking([it.new_blob for it in remaining])
    # Removals first, from the inside out: a file may be giving way to a folder, or the reverse.
    removals = [it for it in reversed(remaining) if it.new_mode == ABSENT]
    for change in [*removals, *(it for it in remaining if it.new_mode != ABSENT)]:
        is_link_half_made = change.old_mode == ABSENT and change.new_mode == LINK
        is_held = change.old_blob == planned[change.path].old_blob or is_link_half_made
        if is_held and change.new_blob not in lacking and restorer.may_make(change):
            restorer.make(change)
        else:
            left_alone.append(change.path)
    restorer.write_files()
    changed = sorted(planned.keys() - left_alone)
    restorer.sync(changed)
    restorer.close_folders(changed)
    return left_alone


class _Restorer:
    def __init__(self, fs: FileSystem, shadow: Shadow, target: State) -> None:
        self._fs, self._shadow, self._target = fs, shadow, target
        self._workspace = shadow.workspace
        self._is_private = shadow.is_private()
        self._owner_only = set(shadow.old_notes().owner_only)
        self._opened: dict[str, int] = {}
        self._unwritten: list[FileChange] = []
        self._plain: set[str] = set()  # These were seen to be folders, and not links.

    def open_folders(self, changes: list[FileChange]) -> None:
        """Make the folders writable, since nothing can be changed in one that is read-only."""
        for name in sorted({it for change in changes for it in folders_above(change.path)}):
            stamp = self._plain_folder(path := self._workspace / name)
            if stamp and not stamp.mode & 0o200:
                with before_commit(path):
                    self._fs.chmod(path, stamp.mode | PRIVATE_FOLDER)
                self._opened[name] = stamp.mode

    def close_folders(self, changed: list[str]) -> None:
        entries = (it for it in changed if it.endswith("/") and it in self._target.entries)
        modes = self._opened | {it: self._target.entries[it].permissions for it in entries}
        for name, mode in sorted(modes.items(), reverse=True):
            if mode is not None and self._plain_folder(path := self._workspace / name):
                with before_commit(path):
                    self._fs.chmod(path, mode)

    def may_make(self, change: FileChange) -> bool:
        path = self._workspace / change.path
        is_taken = change.old_mode == ABSENT and os.path.lexists(path)
        if is_taken and not (change.new_mode == FOLDER and self._plain_folder(path)):
            # A bare tree does not say that an empty folder was absent.
            return self._target.is_bare and self._is_safe(path) and self._remove_folder(path)
        return self._is_safe(path)

    def make(self, change: FileChange) -> None:
        path = self._workspace / change.path
        if change.new_mode == FOLDER:
            make_ordinary_folders(self._fs, path)
        elif change.old_mode == FOLDER:
            self._remove_folder(path)
        elif change.new_mode == ABSENT:
            with before_commit(path), suppress(FileNotFoundError):
                self._fs.unlink(path)
            if self._target.is_bare:
                for name in reversed([*folders_above(change.path)]):
                    self._remove_folder(self._workspace / name)
        elif change.new_mode == LINK:
            self._link(path, change)
        else:
            make_ordinary_folders(self._fs, path.parent)  # Now, or a link could take its name.
            self._unwritten.append(change)

    def write_files(self) -> None:
        """Write the files that `make` has put by, so that they share their syncs."""
        paths = [self._workspace / it.path for it in self._unwritten]
        self._sweep(paths)
        waiting = zip(paths, self._unwritten, strict=True)
        for batch in blobs_in_batches(self._shadow.git, [it.new_blob for it in self._unwritten]):
            files = zip(batch, waiting, strict=False)
            replace_files(
                self._fs, {path: (data, self._mode(path, it)) for data, (path, it) in files}
            )

    def sync(self, changed: list[str]) -> None:
        """Sync the folders of all that has changed, also in a run that was cut off before this."""
        names = sorted({it.rstrip("/").rpartition("/")[0] for it in changed})
        there = [it for it in names if not it or self._plain_folder(self._workspace / it)]
        if self._fs.stamp(self._workspace):
            sync_folders(self._fs, [self._workspace / it for it in there])

    def _plain_folder(self, path: Path) -> Stamp | None:
        stamp = self._fs.stamp(path) if self._is_safe(path) and not self._fs.is_link(path) else None
        return stamp if stamp and stamp.is_folder else None

    def _is_safe(self, path: Path) -> bool:
        """Say whether `path` is safe to change.

        A checkpoint of kxen's may hold private state, and a folder may have become a link.
        """
        parts = path.parts[len(self._workspace.parts) :]
        if not path.is_relative_to(self._workspace) or {".git", ".."} & {*map(str.casefold, parts)}:
            return False
        for name in folders_above("/".join(parts)):
            if name not in self._plain:
                if self._fs.is_link(above := self._workspace / name):
                    return False
                if (stamp := self._fs.stamp(above)) and not stamp.is_folder:
                    return False
                if stamp:
                    self._plain.add(name)
        return not self._is_private(path)

    def _remove_folder(self, path: Path) -> bool:
        """Remove a folder, but only if it is empty."""
        with before_commit(path):
            try:
                self._fs.rmdir(path)
            except OSError as error:
                if error.errno in (errno.ENOTEMPTY, errno.EEXIST, errno.ENOTDIR, errno.ENOENT):
                    return False
                raise
            self._plain.clear()
            self._fs.sync_folder(path.parent)
        return True

    def _sweep(self, paths: list[Path]) -> None:
        """Remove what an interrupted write of these files left beside them."""
        names: dict[Path, set[str]] = {}
        for path in paths:
            names.setdefault(path.parent, set()).add(path.name)
        for folder, wanted in names.items():
            with suppress(OSError):  # A leftover only takes up room.
                for name in self._fs.names(folder):
                    if replaced_by(name) in wanted:
                        self._fs.unlink(folder / name)

    def _link(self, path: Path, change: FileChange) -> None:
        target = os.fsdecode(self._shadow.git("cat-file", "blob", change.new_blob))
        make_ordinary_folders(self._fs, path.parent)
        self._sweep([path])
        remove_file(self._fs, path)
        with before_commit(path):
            path.symlink_to(target)

    def _mode(self, path: Path, change: FileChange) -> int:
        if (mode := self._target.entries[change.path].permissions) is None:
            stamp = None if self._fs.is_link(path) else self._fs.stamp(path)
            usual = 0o600 if change.path in self._owner_only else 0o644
            mode = (stamp.mode if stamp else usual) & ~0o111
            mode |= (mode & 0o444) >> 2 if change.new_mode == EXECUTABLE else 0
        return mode
