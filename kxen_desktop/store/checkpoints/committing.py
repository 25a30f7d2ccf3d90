"""This module commits chosen changes to the user's own repository, and nothing else with them.

Each change is merged into the last commit's version of its file. So what the user had changed or
staged before, in that file or any other, stays uncommitted and stays staged.
"""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.checkpoints.git import (
    ABSENT,
    LINK,
    FileChange,
    Git,
    GitFailed,
    NoGit,
    listing_of,
    names_in,
)
from kxen_desktop.store.checkpoints.states import Entry
from kxen_desktop.store.checkpoints.untrusted import git_without_programs

_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_GONE = Entry(ABSENT)


@frozen
class Wanted:
    """A Wanted is one change, with every content that its file is known to have had since."""

    change: FileChange
    known: frozenset[str] = frozenset()


class Repository:
    """Its paths are relative to the workspace, which may be a folder inside the repository."""

    def __init__(
        self, workspace: Path, content: Callable[[str], bytes], *, is_trusted: bool
    ) -> None:
        self._content, self._is_trusted = content, is_trusted
        self._git = git = Git(workspace) if is_trusted else git_without_programs(workspace)
        try:
            self._prefix = os.fsdecode(git("rev-parse", "--show-prefix")).removesuffix("\n")
        except NoGit:
            raise
        except GitFailed:
            raise Invalid(tr("This workspace is not in a git repository.")) from None
        self._keeps_modes = git("config", "--bool", "core.fileMode", fine=1).strip() != b"false"

    @property
    def branch(self) -> str:
        return self._git.line("branch", "--show-current")

    def recent_subjects(self) -> list[str]:
        log = self._git(
            "log", "--ignore-missing", "--no-show-signature", "-8", "--format=%s", "HEAD", "--"
        )
        return log.decode(errors="replace").splitlines()

    def uncommitted(self, changes: Sequence[FileChange]) -> list[FileChange]:
        """Return the changes of files that git does not ignore, and that differ from its commit."""
        listing = self._git("status", "--porcelain", "-z", "-uall", "--no-renames", "--", ".")
        differing = {it[3:].removeprefix(self._prefix) for it in names_in(listing)}
        return [it for it in changes if it.path in differing]

    def commit(self, wanted: Sequence[Wanted], message: str) -> str:
        """Commit point: git's own. Return the commit's short name."""
        git = self._git
        if any(git("rev-parse", "-q", "--verify", it, fine=1) for it in _UNFINISHED):
            raise Invalid(tr("A merge is unfinished in this repository. Finish it first."))
        before = self._in_head()
        entries = {
            it.change.path: self._entry(it, before.get(it.change.path, _GONE)) for it in wanted
        }
        if all(it == before.get(path, _GONE) for path, it in entries.items()):
            raise Invalid(tr("These changes are in the last commit already."))
        with TemporaryDirectory() as scratch:
            index = {"GIT_INDEX_FILE": str(Path(scratch) / "index")}
            apart = replace(git, environment={**git.environment, **index})
            apart("read-tree", "HEAD" if self._has_commit() else "--empty")
            self._put(apart, entries)
            unsigned = ["--no-gpg-sign"] * (not self._is_trusted)  # It names a program too.
            hooked = replace(apart, runs_hooks=self._is_trusted)
            hooked("commit", "--quiet", *unsigned, "--file=-", stdin=well_formed(message).encode())
        self._catch_up_index(before)
        return git.line("rev-parse", "--short", "HEAD")

    def _entry(self, wanted: Wanted, head: Entry) -> Entry:
        change = wanted.change
        if change.new_mode == ABSENT:
            return _GONE
        content, is_link = self._content(change.new_blob), change.new_mode == LINK
        if head != _GONE and not is_link:
            committed = self._git(
                "cat-file", "--filters", f"--path={self._prefix}{change.path}", head.blob
            )
            base = b"" if change.old_mode == ABSENT else self._content(change.old_blob)
            if committed not in (base, content) and _blob_of(committed) not in wanted.known:
                if (merged := self._merged(committed, base, content)) is None:
                    raise Invalid(
                        tr(
                            "{file} also has changes of your own on the same lines, so nothing was "
                            "committed. Leave it out, or commit it with git.",
                            file=well_formed(change.path),
                        )
                    )
                content = merged
        keeps_mode = change.old_mode == change.new_mode or not (self._keeps_modes or is_link)
        how = "--no-filters" if is_link else f"--path={change.path}"
        blob = self._git.line("hash-object", "-w", how, "--stdin", stdin=content)
        return Entry(head.kind if keeps_mode and head != _GONE else change.new_mode, blob)

    def _catch_up_index(self, before: dict[str, Entry]) -> None:
        """Without this, the index would show the commit's changes as staged in reverse."""
        after, staged, updates = self._in_head(), self._listed(1, "ls-files", "--stage"), {}
        for path in {it for it, _ in before.items() ^ after.items()}:
            was, now, ours = (it.get(path, _GONE) for it in (before, after, staged))
            if ours == was:
                updates[path] = now
            elif _GONE not in (was, now, ours):
                texts = [self._git("cat-file", "blob", it.blob) for it in (ours, was, now)]
                if (merged := self._merged(*texts)) is not None:
                    blob = self._git.line(
                        "hash-object", "-w", "--no-filters", "--stdin", stdin=merged
                    )
                    updates[path] = Entry(ours.kind, blob)
        self._put(self._git, updates)

    def _merged(self, ours: bytes, base: bytes, theirs: bytes) -> bytes | None:
        with TemporaryDirectory() as scratch:
            paths = [Path(scratch) / it for it in "obt"]
            for path, data in zip(paths, (ours, base, theirs), strict=True):
                path.write_bytes(data)
            try:
                return self._git("merge-file", "--stdout", "--quiet", *map(str, paths))
            except GitFailed:
                return None

    def _put(self, git: Git, entries: dict[str, Entry]) -> None:
        nothing = "0" * len(git.line("hash-object", "--stdin"))
        ordered = sorted(entries.items(), key=lambda it: it[1] != _GONE)  # Removals make room.
        lines = [f"{it.kind} {it.blob or nothing}\t{self._prefix}{path}" for path, it in ordered]
        git("update-index", "-z", "--index-info", stdin=listing_of(lines))

    def _has_commit(self) -> bool:
        return bool(self._git("rev-parse", "-q", "--verify", "HEAD", fine=1))

    def _in_head(self) -> dict[str, Entry]:
        return self._listed(2, "ls-tree", "-r", "HEAD") if self._has_commit() else {}

    def _listed(self, blob_column: int, command: str, *arguments: str) -> dict[str, Entry]:
        rows = (it.partition("\t") for it in names_in(self._git(command, "-z", *arguments)))
        return {path: Entry(it.split()[0], it.split()[blob_column]) for it, _, path in rows}


def _blob_of(content: bytes) -> str:
    """Return the name that the shadow's git gives this content, which it may have pruned."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
