"""This module merges changes with a workspace's files, without touching them or its index."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.checkpoints.git import (
    EXECUTABLE,
    ORDINARY,
    FileChange,
    Git,
    GitFailed,
    listing_of,
)
from kxen_desktop.store.checkpoints.shadow import some_of


@contextmanager
def with_scratch_index(git: Git, tree: str) -> Iterator[Git]:
    with tempfile.TemporaryDirectory() as scratch:
        index = {"GIT_INDEX_FILE": str(Path(scratch) / "index")}
        git = replace(git, environment={**git.environment, **index})
        git("read-tree", tree)
        yield git


def with_present_files(git: Git, tree: str, changes: Iterable[FileChange]) -> str:
    """Return `tree` with the paths of `changes` as they are now in the folder of `git`."""
    with with_scratch_index(git, tree) as git:
        names = listing_of([it.path for it in changes])
        git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=names)
        return git.line("write-tree")


def with_entries(git: Git, tree: str, entries: dict[str, tuple[str, str]]) -> str:
    """Return `tree` with these modes and blobs."""
    with with_scratch_index(git, tree) as git:
        lines = [f"{mode} {blob}\t{name}" for name, (mode, blob) in entries.items()]
        git("update-index", "-z", "--index-info", stdin=listing_of(lines))
        return git.line("write-tree")


def merged(git: Git, base: str, changes: list[FileChange], branch: str) -> tuple[str, str]:
    """Return a tree with the present files, and one with `changes` to `base` merged into those."""
    present = with_present_files(git, base, changes)
    own = {it.path: it for it in git.changes(base, present)}
    entries, conflicts = {}, []
    for change in changes:
        if entry := _merged_entry(git, own.get(change.path), change):
            entries[change.path] = entry
        else:
            conflicts.append(change.path)
    if conflicts:
        raise Invalid(
            tr(
                "The worktree and the workspace have both changed the same places in:\n{names}\n\n"
                "No file was touched. Undo those changes on one side and try again. Or commit "
                "both sides, and run this in the workspace:\ngit merge {branch}",
                names=some_of(conflicts),
                branch=branch,
            )
        )
    return present, with_entries(git, present, entries)


def _merged_entry(git: Git, own: FileChange | None, other: FileChange) -> tuple[str, str] | None:
    if own is None or own == other:
        return other.new_mode, other.new_blob
    if not {own.old_mode, own.new_mode, other.new_mode} <= {ORDINARY, EXECUTABLE}:
        return None
    # Unlike git's other merges, this one runs no program that the repository names.
    with tempfile.TemporaryDirectory() as scratch, suppress(GitFailed):
        sides = {"own": own.new_blob, "base": own.old_blob, "other": other.new_blob}
        for name, blob in sides.items():
            Path(scratch, name).write_bytes(git("cat-file", "blob", blob))
        content = git("merge-file", "--stdout", *(str(Path(scratch, it)) for it in sides))
        mode = own.new_mode if other.new_mode == other.old_mode else other.new_mode
        return mode, git.line("hash-object", "-w", "--stdin", stdin=content)
    return None
