"""Changing a workspace's files from one snapshot to another."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from kxen_desktop.disk.durable import before_commit, remove_file, replace_file, sweep_temp_files
from kxen_desktop.disk.filesystem import FileSystem
from kxen_desktop.disk.trees import make_ordinary_folders
from kxen_desktop.store.base.private import PrivateState
from kxen_desktop.store.checkpoints.git import ABSENT, EXECUTABLE, LINK, FileChange
from kxen_desktop.store.checkpoints.shadow import Shadow


def apply_changes(
    fs: FileSystem,
    private: PrivateState,
    shadow: Shadow,
    old: str,
    new: str,
    wanted: Callable[[str], bool],
) -> list[str]:
    """It removes or overwrites only what `old` holds, so doing it again is safe.

    Returns the paths that were left alone, because they hold something else.
    """
    planned = {it.path: it for it in shadow.git.changes(old, new) if wanted(it.path)}
    remaining = [it for it in shadow.git.changes(shadow.snapshot().tree, new) if it.path in planned]
    left_alone, owner_only = [], set(shadow.coverage.notes().owner_only)
    # Removals first: a file may be giving way to a folder of its name, or the reverse.
    for change in sorted(remaining, key=lambda it: it.new_mode != ABSENT):
        path = shadow.workspace / change.path
        is_link_half_made = change.old_mode == ABSENT and change.new_mode == LINK
        is_held = change.old_blob == planned[change.path].old_blob or is_link_half_made
        is_in_the_way = change.old_mode == ABSENT and os.path.lexists(path)
        if not is_held or is_in_the_way or not _is_safe(fs, private, shadow.workspace, path):
            left_alone.append(change.path)
        elif change.new_mode == ABSENT:
            _remove(fs, shadow.workspace, path)
        else:
            content = shadow.git("cat-file", "blob", change.new_blob)
            _write(fs, path, change, content, 0o600 if change.path in owner_only else 0o644)
    return left_alone


def _is_safe(fs: FileSystem, private: PrivateState, workspace: Path, path: Path) -> bool:
    """A checkpoint of kxen's may hold private state, and a folder may have become a link."""
    above = [it for it in path.parents if it.is_relative_to(workspace) and it != workspace]
    is_git = ".git" in (part.casefold() for part in path.relative_to(workspace).parts)
    is_blocked = any(
        fs.is_link(it) or ((stamp := fs.stamp(it)) and not stamp.is_folder) for it in above
    )
    return not (is_git or is_blocked or private.predicate(workspace)(path))


def _remove(fs: FileSystem, workspace: Path, path: Path) -> None:
    remove_file(fs, path)
    with suppress(OSError):  # A folder goes only if this left it empty.
        for folder in path.parents:
            if folder == workspace:
                break
            fs.rmdir(folder)


def _write(fs: FileSystem, path: Path, change: FileChange, content: bytes, usual_mode: int) -> None:
    make_ordinary_folders(fs, path.parent)
    sweep_temp_files(fs, path.parent, of=path.name)
    if change.new_mode == LINK:
        remove_file(fs, path)
        with before_commit(path):
            path.symlink_to(os.fsdecode(content))
            fs.sync_folder(path.parent)
        return
    stamp = None if fs.is_link(path) else fs.stamp(path)
    mode = (stamp.mode if stamp else usual_mode) & ~0o111
    replace_file(
        fs, path, content, mode | ((mode & 0o444) >> 2 if change.new_mode == EXECUTABLE else 0)
    )
