"""One workspace's shadow repository: `shadow/<hash of its path>.git`.

git is never pointed at the workspace's own `.git`, nor let into a nested one, and reads no
configuration but this repository's. So no hook, filter or setting of theirs can run.
"""

import hashlib
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISDIR, S_ISLNK, S_ISREG

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.durable import (
    before_commit,
    is_temp_name,
    make_folders,
    make_private_folder,
    move,
)
from kxen_desktop.disk.paths import display_path
from kxen_desktop.disk.trees import remove_tree, sync_tree
from kxen_desktop.language import tr
from kxen_desktop.store.base.private import PrivateState
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.checkpoints.coverage import Coverage
from kxen_desktop.store.checkpoints.git import (
    Git,
    GitFailed,
    GitTooSlow,
    NoGit,
    listing_of,
    names_in,
)

MOST_FILES = 50_000
MOST_FILE_BYTES = 20 * 2**20
_MOST_NEW_BYTES = 2**30
_LISTING_SECONDS = 20
_USUAL_KEEP = 50
_LEFT_OUT = ("/node_modules", "/target", "**/.agents/kxen")
# It outranks every `.gitattributes`, so bytes are stored as they are.
_ATTRIBUTES = b"* -text -eol -filter -ident -working-tree-encoding !diff\n"
_SETTINGS = (
    "core.autocrlf=false",
    "core.fsync=loose-object,reference",
    "core.fsyncMethod=batch",
    "core.longpaths=true",
    "core.logAllRefUpdates=false",
)
_IDENTITY = {
    f"GIT_{who}_{what}": it
    for who in ("AUTHOR", "COMMITTER")
    for what, it in (("NAME", "kxen"), ("EMAIL", "kxen@app"))
}


class TooLarge(GitFailed):
    def __init__(self, cause: str) -> None:
        super().__init__(
            tr(
                "This workspace {cause}, so no checkpoint is taken and its files cannot be "
                "rewound. Add what is generated to .gitignore.",
                cause=cause,
            )
        )


@dataclass(frozen=True)
class Snapshot:
    tree: str
    not_covered: list[str] = field(default_factory=list)  # Nested repositories and huge files.

    @property
    def note(self) -> str:
        if not self.not_covered:
            return ""
        names = some_of(self.not_covered)
        return tr(
            "Not in checkpoints, being a repository, unreadable or over 20 MB: {names}", names=names
        )


def some_of(names: list[str]) -> str:
    return ", ".join(map(well_formed, names[:8])) + ", …" * (len(names) > 8)


class Shadow:
    def __init__(self, storage: Storage, private: PrivateState, directory: str) -> None:
        self.workspace = Path(display_path(directory))
        name = hashlib.sha256(directory.encode(errors="replace")).hexdigest()
        self.path = storage.layout / "shadow" / f"{name}.git"
        self._storage = storage
        self._fs = storage.fs
        self._private = private
        self._guard = threading.RLock()
        self._index = self.path / "desktop-index"  # Not kxen's, which holds what we leave out.
        self._too_slow = False
        alone = {
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": "/dev/null",  # On Windows too, where git may refuse "nul".
            "GIT_ATTR_NOSYSTEM": "1",
        }
        self._bare = Git(self.path.parent, (), alone)
        # Files are read through a repository of ours, or kxen's git would obey our attributes.
        self._own = self.path / "desktop.git"
        shared = {
            "GIT_INDEX_FILE": str(self._index),
            "GIT_OBJECT_DIRECTORY": str(self.path / "objects"),
        }
        options = (
            *(word for it in _SETTINGS for word in ("-c", it)),
            f"--work-tree={self.workspace}",
        )
        self.git, self._reader = (
            Git(self.workspace, (*options, f"--git-dir={it}"), alone | _IDENTITY | shared)
            for it in (self.path, self._own)
        )
        self.coverage = Coverage(storage, self.git, self.path)

    def labels(self) -> dict[str, str]:
        """Each checkpoint's commit, by the id of the message whose turn it came before."""
        return {label: commit for commit, _, label in self._history()}

    def checkpoint(
        self, label: str, keep: int, cancel: CancelToken, *, afresh: bool = False
    ) -> Snapshot | None:
        """None if there is one with this label already. With `afresh`, the newer one counts."""
        with self._locked():
            history = self._history()
            if not afresh and any(label == it for _, _, it in history):
                return None
            snapshot = self.snapshot(cancel)
            self.coverage.note_as_ours(snapshot.tree, [it[1] for it in history])
            parent = ("-p", history[-1][0]) if history else ()
            commit = self.git.line(
                "commit-tree", snapshot.tree, *parent, stdin=label.encode() + b"\n"
            )
            self.git("update-ref", "HEAD", commit)
            with suppress(GitFailed):  # It is tried again with the next.
                self._prune([*history, (commit, snapshot.tree, label)], keep or _USUAL_KEEP)
            return snapshot

    def snapshot(self, cancel: CancelToken | None = None) -> Snapshot:
        """The files as they are now. Nothing refers to it yet, so it may be pruned."""
        with self._locked():
            try:
                return self._snapshot(cancel)
            except (NoGit, TooLarge):
                raise
            except GitFailed:  # The index is only a cache, which a power cut may have spoiled.
                with before_commit(self._index):
                    remove_tree(self._fs, self._index)
                return self._snapshot(cancel)

    def hold(self, name: str, tree: str) -> None:
        """Keep a tree from being pruned, until another is held by that name."""
        with self._locked():
            commit = self.git.line("commit-tree", tree, stdin=name.encode())
            self.git("update-ref", f"refs/desktop/{name}", commit)

    def tree_of(self, commit: str) -> str:
        return self.git.line("rev-parse", "--verify", f"{commit}^{{tree}}")

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._guard, before_commit(self.path):
            if not self._fs.stamp(self.workspace):
                raise GitFailed(
                    tr("The workspace {workspace} no longer exists.", workspace=self.workspace)
                )
            for repository in (self.path, self._own):
                if not self._fs.stamp(repository / "HEAD"):
                    self._create(repository)
            make_private_folder(self._fs, self.path)
            if self._storage.load(self._own / "info/attributes", bytes) != _ATTRIBUTES:
                self._storage.save(self._own / "info/attributes", _ATTRIBUTES)
            if self._storage.load(self.path / "info/attributes", bytes) == _ATTRIBUTES:
                self._fs.unlink(self.path / "info/attributes")
            # Under the instance lock and this one, any lock of git's was left by a crash.
            for folder in (self.path, self.path / "refs/heads", self.path / "refs/desktop"):
                for name in self._fs.names(folder):
                    if name.endswith(".lock"):
                        self._fs.unlink(folder / name)
            yield

    def _create(self, repository: Path) -> None:
        make_folders(self._fs, repository.parent)
        unfinished = repository.with_suffix(".tmp")
        remove_tree(self._fs, unfinished)
        remove_tree(self._fs, repository)  # Without a HEAD it is one whose making was cut off.
        self._bare("init", "--quiet", "--bare", "--template=", str(unfinished))
        sync_tree(self._fs, unfinished)
        move(self._fs, unfinished, repository)

    def _history(self) -> list[tuple[str, str, str]]:
        """Commit, tree and label, oldest first."""
        if not (self._fs.stamp(self.path / "HEAD") and self._fs.stamp(self.workspace)):
            return []
        log = self.git(
            "log", "--ignore-missing", "--reverse", "-z", "--format=%H %T %B", "HEAD", "--"
        )
        entries = (
            entry.split(" ", 2) for entry in log.decode(errors="replace").split("\0") if entry
        )
        return [(commit, tree, label.strip()) for commit, tree, label in entries]

    def _snapshot(self, cancel: CancelToken | None) -> Snapshot:
        wanted, dropped, not_covered, size = [], [], [], 0
        owner_only = {}
        is_private = self._private.predicate(self.workspace)
        for name in self._changed_names(cancel):
            path = self.workspace / name
            try:
                status = path.lstat()
            except OSError:
                dropped.append(name)
                continue
            if is_private(path) or is_temp_name(path.name):
                continue
            is_link = S_ISLNK(status.st_mode)
            if is_link or (
                S_ISREG(status.st_mode)
                and status.st_size <= MOST_FILE_BYTES
                and os.access(path, os.R_OK)
            ):
                wanted.append(name)
                owner_only[name] = not status.st_mode & 0o077
                size += status.st_size
            else:
                dropped.append(name.rstrip("/"))
                not_covered += [name] * (name.endswith("/") or not S_ISDIR(status.st_mode))
        if size > _MOST_NEW_BYTES:
            raise TooLarge(tr("has more than 1 GB of new files"))
        for names, how in (
            (dropped, ["--force-remove"]),
            (wanted, ["--add", "--remove", "--replace"]),
        ):
            if names:
                listing = listing_of(names)
                self._reader("update-index", *how, "-z", "--stdin", stdin=listing, cancel=cancel)
        tree = self._reader.line("write-tree")
        self.coverage.note(tree, not_covered, owner_only)
        return Snapshot(tree, not_covered)

    def _changed_names(self, cancel: CancelToken | None) -> list[str]:
        """A nested repository is listed as its folder, with a slash, and is not entered."""
        roots = [self._fs.resolve(it) for it in self._private.roots]
        inside = [
            it.relative_to(self.workspace).as_posix()
            for it in roots
            if it.is_relative_to(self.workspace)
        ]
        patterns = [*_LEFT_OUT, *("/" + re.sub(r"([][*?\\ ])", r"\\\1", it) for it in inside)]
        which = (
            "--others",
            "--modified",
            *self.coverage.ignore_options(),
            *(f"--exclude={it}" for it in patterns),
        )
        with suppress(GitTooSlow):
            if not self._too_slow:
                listing = self._reader(
                    "ls-files", "-z", *which, seconds=_LISTING_SECONDS, cancel=cancel
                )
                names = list(dict.fromkeys(names_in(listing) + self.coverage.tracked_but_ignored()))
                if len(names) > MOST_FILES:
                    raise TooLarge(
                        tr("has more than {most_files:,} new files", most_files=MOST_FILES)
                    )
                return names
        self._too_slow = True  # Until the next start, so that no other turn waits for it.
        raise TooLarge(
            tr(
                "takes more than {listing_seconds} seconds to list",
                listing_seconds=_LISTING_SECONDS,
            )
        )

    def _prune(self, history: list[tuple[str, str, str]], keep: int) -> None:
        """A fifth more than `keep` may pile up first, since this reads every object."""
        if len(history) <= keep + keep // 5:
            return
        commit = None
        for _, tree, label in history[-keep:]:
            commit = self.git.line(
                "commit-tree",
                tree,
                *(("-p", commit) if commit else ()),
                stdin=label.encode() + b"\n",
            )
        self.git("update-ref", "HEAD", str(commit))
        self.git("prune", "--expire=1.hour.ago")  # A snapshot that is on screen stays.
