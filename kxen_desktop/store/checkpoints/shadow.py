"""This module keeps one workspace's shadow repository, `shadow/<hash of its path>.git`.

The git that reads files is never pointed at the workspace's own `.git`, nor let into a nested one,
and reads no configuration but this repository's. So no hook, filter or setting of theirs can run.
"""

import hashlib
import os
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from stat import S_IMODE, S_ISLNK, S_IXUSR
from typing import NamedTuple

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.durable import before_commit, make_folders, make_private_folder, move
from kxen_desktop.disk.paths import display_path
from kxen_desktop.disk.trees import remove_tree, sync_tree
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import RootReadOnly
from kxen_desktop.store.base.private import PrivateState
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.checkpoints.bare_trees import Notes, notes_in
from kxen_desktop.store.checkpoints.git import (
    EXECUTABLE,
    FOLDER,
    LINK,
    ORDINARY,
    Git,
    GitFailed,
    GitTooSlow,
    NoGit,
)
from kxen_desktop.store.checkpoints.ignoring import Ignoring
from kxen_desktop.store.checkpoints.kxen_rewind import HIDING_TRAILER, make_safe_for_kxen
from kxen_desktop.store.checkpoints.objects import commit_in_a_row
from kxen_desktop.store.checkpoints.scan import LISTING_SECONDS, Scan
from kxen_desktop.store.checkpoints.staging import TooLarge, stage
from kxen_desktop.store.checkpoints.states import TOP, Entry, State, States, folders_above

FROM_BACKUP = "desktop-from-backup"  # This file says that the repository may lack secret files.
_USUAL_KEEP = 50
# Each checkpoint has a ref in these: to its whole state, and to what was changed beyond that.
_STATES, _TOUCHED = "refs/desktop-states", "refs/desktop-touched"
# It outranks every `.gitattributes`, so bytes are stored as they are.
_ATTRIBUTES = b"* -text -eol -filter -ident -working-tree-encoding !diff\n"
_SETTINGS = (
    "core.autocrlf=false",
    "core.fsync=loose-object,reference",
    "core.fsyncMethod=batch",
    "core.longpaths=true",
    "core.logAllRefUpdates=false",
)
_NAME, _EMAIL = "kxen", "kxen@app"
_IDENTITY = {
    f"GIT_{who}_{what}": it
    for who in ("AUTHOR", "COMMITTER")
    for what, it in (("NAME", _NAME), ("EMAIL", _EMAIL))
}


class NoCheckpoint(GitFailed):
    def __init__(self) -> None:
        super().__init__(tr("That turn has no checkpoint: none was taken, or it has been pruned."))


@frozen
class Snapshot:
    id: str
    state: State
    not_covered: list[str]  # Nested repositories and huge files.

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


def shadow_name(directory: str) -> str:
    return f"{_digest(directory)}.git"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


class _Checkpoint(NamedTuple):
    commit: str
    tree: str
    message: str

    @property
    def label(self) -> str:
        return self.message.removesuffix(HIDING_TRAILER)


class Shadow:
    def __init__(self, storage: Storage, private: PrivateState, directory: str) -> None:
        self.workspace = Path(display_path(directory))
        self.path = storage.layout / "shadow" / shadow_name(directory)
        self._storage = storage
        self._fs = storage.fs
        self._private = private
        self._guard = threading.RLock()
        self._index = self.path / "desktop-index"  # Not kxen's, which holds what we leave out.
        self._too_slow = False
        self._latest: tuple[object, Scan, Snapshot] | None = None  # With what it rests on.
        self._known_history: list[_Checkpoint] = []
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
        settings = [word for it in _SETTINGS for word in ("-c", it)]
        # These two run outside the workspace, which a turn may have removed.
        self.git, self._own_git = (
            Git(self.path, (*settings, f"--git-dir={it}"), alone | _IDENTITY | shared)
            for it in (self.path, self._own)
        )
        self.in_workspace, self._reader = (
            Git(self.workspace, (*it.options, f"--work-tree={self.workspace}"), it.environment)
            for it in (self.git, self._own_git)
        )
        self.states = States(self.git)

    def labels(self) -> dict[str, str]:
        """Return each checkpoint's commit, by the id of the message whose turn it came before."""
        return {it.label: it.commit for it in self._history()}

    def checkpoint(
        self, label: str, keep: int, cancel: CancelToken, *, afresh: bool = False
    ) -> Snapshot | None:
        """Take a checkpoint, or return None if there is one with this label already.

        With `afresh`, the newer one counts.
        """
        if not self._fs.stamp(self.workspace):
            raise GitFailed(
                tr("The workspace {workspace} no longer exists.", workspace=self.workspace)
            )
        with self._locked():
            history = self._history()
            if not afresh and any(label == it.label for it in history):
                return None
            snapshot = self.snapshot(cancel)
            tree, left_out = snapshot.state.tree, snapshot.state.left_out
            is_safe = make_safe_for_kxen(self._storage, self.in_workspace, self.path, left_out)
            message = label if is_safe else label + HIDING_TRAILER
            self.git("update-ref", f"{_STATES}/{_digest(label)}", snapshot.id)
            commit = self._commit(tree, message, history[-1].commit if history else None)
            self.git("update-ref", "HEAD", commit)
            self._known_history = [*history, _Checkpoint(commit, tree, message.strip())]
            with suppress(GitFailed):  # It is tried again with the next.
                self._prune(self._known_history, keep or _USUAL_KEEP)
            return snapshot

    def snapshot(self, cancel: CancelToken | None = None, also: Collection[str] = ()) -> Snapshot:
        """Take a snapshot of the files as they are now.

        Nothing refers to it yet, so it may be pruned.
        """
        with self._locked():
            try:
                return self._snapshot(cancel, also)
            except (NoGit, TooLarge):
                raise
            except GitFailed:  # The index is only a cache, which a power cut may have spoiled.
                with before_commit(self._index):
                    remove_tree(self._fs, self._index)
                return self._snapshot(cancel, also)

    def look_at(self, names: Collection[str]) -> State:
        """Return a state that is right about these paths, without walking the workspace."""
        with self._locked():
            self._latest = None  # The index will no longer be that snapshot's.
            scan = self.scan()
            scan.add(names)
            with suppress(GitFailed):  # A whole snapshot mends the index, or says what is wrong.
                return State(stage(self._reader, scan, is_whole=False))
            return self.snapshot(also=names).state

    def keep_before_change(self, name: str) -> None:
        """Note what a file and its folders are now, since the newest checkpoint may lack them."""
        if not self._fs.stamp(self.path / "HEAD"):
            return
        with self._locked():
            scan = self.scan()
            scan.add([name])
            found = {it: Entry(FOLDER, "", mode) for it, mode in scan.folders.items()}
            if status := scan.files.get(name):
                found[name] = self._stored(name, status)
            self.note_touched({name, *folders_above(name)} - {*scan.not_covered}, found)

    def note_touched(self, names: Collection[str], before: Mapping[str, Entry]) -> None:
        """Add to the newest checkpoint what these paths were. The first word on each counts."""
        with self._locked():
            if not (history := self._history()):
                return
            ref = f"{_TOUCHED}/{_digest(history[-1].label)}"
            kept = self.states.load(it) if (it := self._refs(ref).get(ref)) else State({})
            if new := set(names) - set(kept.asked_for):
                entries = kept.entries | {it: before[it] for it in new & before.keys()}
                state = State(entries, asked_for=[*kept.asked_for, *new])
                self.git("update-ref", ref, self.states.save(state))

    def copy_aside(self, scan: Scan) -> State:
        """Store files that no checkpoint holds, through an index of their own."""
        index = self.path / "desktop-uncovered-index"
        own_index = {**self._reader.environment, "GIT_INDEX_FILE": str(index)}
        git = replace(self._reader, environment=own_index)
        with self._locked():
            try:
                return State(stage(git, scan), tree=git.line("write-tree"))
            except GitFailed:  # The index may be spoiled, or name files that have been pruned.
                remove_tree(self._fs, index)
                return State(stage(git, scan), tree=git.line("write-tree"))

    def touched_since(self, label: str) -> dict[str, Entry | None]:
        """Return what each path was before the agent first changed it after that checkpoint."""
        refs, found = self._refs(_TOUCHED), dict[str, Entry | None]()
        for checkpoint in reversed(self._history()):
            if state_id := refs.get(f"{_TOUCHED}/{_digest(checkpoint.label)}"):
                state = self.states.load(state_id)
                found |= {it: state.entries.get(it) for it in state.asked_for}
            if checkpoint.label == label:
                break
        return found

    def state_before(self, label: str) -> str:
        """Return the id of a checkpoint's state, or of its tree where that is all there is."""
        if (tree := {it.label: it.tree for it in self._history()}.get(label)) is None:
            raise NoCheckpoint
        ref = f"{_STATES}/{_digest(label)}"
        state_id = self._refs(ref).get(ref)
        return state_id if state_id and self.states.load(state_id).tree == tree else tree

    def hold(self, name: str, state_id: str) -> None:
        """Keep a state from being pruned, until another is held by that name."""
        with self._locked():
            self.git("update-ref", f"refs/desktop/{name}", state_id)

    def held(self, name: str) -> State | None:
        ref = f"refs/desktop/{name}"
        if self._fs.stamp(self.path / ref) and (state_id := self._refs(ref).get(ref)):
            return self.states.load(state_id)
        return None

    def let_go(self, name: str) -> None:
        with self._locked():
            self.git("update-ref", "-d", f"refs/desktop/{name}")

    @property
    def has_checkpoints(self) -> bool:
        return bool(self._fs.names(self.path / "refs/heads"))

    def lacking(self, blobs: Collection[str]) -> set[str]:
        """Return those of the blobs that a backup withheld."""
        if not (blobs and self._fs.stamp(self.path / FROM_BACKUP)):
            return set()
        asked = "".join(f"{it}\n" for it in blobs if it).encode()
        answers = self.git.line("cat-file", "--batch-check", stdin=asked).splitlines()
        return {it.split()[0] for it in answers if it.endswith(" missing")}

    def ignoring(self) -> Ignoring:
        with self._locked():
            return Ignoring(self._fs, self._own_git, self.workspace)

    def scan(self) -> Scan:
        return Scan(self._fs, self._private, self.workspace)

    def is_private(self) -> Callable[[Path], bool]:
        return self._private.predicate(self.workspace)

    def old_notes(self) -> Notes:
        return notes_in(self._storage, self.path)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._guard, before_commit(self.path):
            if not self._fs.can_write_in(root := self._storage.layout.root):  # git would not ask.
                raise RootReadOnly(root)
            for repository in (self.path, self._own):
                if not self._fs.stamp(repository / "HEAD"):
                    self._create(repository)
            make_private_folder(self._fs, self.path)
            if self._storage.load(self._own / "info/attributes", bytes) != _ATTRIBUTES:
                self._storage.save(self._own / "info/attributes", _ATTRIBUTES)
            if self._storage.load(self.path / "info/attributes", bytes) == _ATTRIBUTES:
                self._fs.unlink(self.path / "info/attributes")
            # Under the instance lock and this one, any lock of git's was left by a crash.
            for folder in map(
                self.path.joinpath, ("", "refs/heads", "refs/desktop", _STATES, _TOUCHED)
            ):
                for name in self._fs.names(folder):
                    if name.endswith(".lock"):
                        self._fs.unlink(folder / name)
            yield

    def _create(self, repository: Path) -> None:
        self._latest = None
        make_folders(self._fs, repository.parent)
        unfinished = repository.with_suffix(".tmp")
        remove_tree(self._fs, unfinished)
        remove_tree(self._fs, repository)  # Without a HEAD it is one whose making was cut off.
        self._bare("init", "--quiet", "--bare", "--template=", str(unfinished))
        sync_tree(self._fs, unfinished)
        move(self._fs, unfinished, repository)

    def _history(self) -> list[_Checkpoint]:
        """Return the checkpoints, oldest first."""
        if not self._fs.stamp(self.path / "HEAD"):
            return []
        if (known := self._known_history) and known[-1].commit == self._head():
            return known  # A commit's name settles all that came before it.
        log = self.git(
            "log", "--ignore-missing", "--reverse", "-z", "--format=%H %T %B", "HEAD", "--"
        )
        entries = (
            entry.split(" ", 2) for entry in log.decode(errors="replace").split("\0") if entry
        )
        return [_Checkpoint(commit, tree, message.strip()) for commit, tree, message in entries]

    def _head(self) -> str | None:
        """Return the newest commit, if its branch is a plain file, which needs no git to read."""
        with suppress(OSError, ValueError):
            branch = self._fs.read(self.path / "HEAD").decode().removeprefix("ref:").strip()
            if branch.startswith("refs/heads/"):
                return self._fs.read(self.path / branch).decode().strip()
        return None

    def _refs(self, *patterns: str) -> dict[str, str]:
        lines = self.git.line("for-each-ref", "--format=%(refname) %(objectname)", *patterns)
        return dict(it.split() for it in lines.splitlines())

    def _commit(self, tree: str, message: str, parent: str | None) -> str:
        parents = ("-p", parent) if parent else ()
        return self.git.line("commit-tree", tree, *parents, stdin=message.encode() + b"\n")

    def _stored(self, name: str, status: os.stat_result) -> Entry:
        path, is_link = self.workspace / name, S_ISLNK(status.st_mode)
        content = os.fsencode(path.readlink()) if is_link else self._fs.read(path)
        blob = self.git.line("hash-object", "-w", "--no-filters", "--stdin", stdin=content)
        if is_link:
            return Entry(LINK, blob)
        kind = EXECUTABLE if status.st_mode & S_IXUSR and os.name == "posix" else ORDINARY
        return Entry(kind, blob, S_IMODE(status.st_mode))

    def _snapshot(self, cancel: CancelToken | None, also: Collection[str]) -> Snapshot:
        ignoring, scan = Ignoring(self._fs, self._own_git, self.workspace), self.scan()
        state = State({}, asked_for=sorted(also))
        basis = ignoring.basis, state.asked_for, self._private.locations(self.workspace)
        if self._latest and self._latest[0] == basis and self._latest[1].still_holds():
            return self._latest[2]
        self._latest = None
        if self._fs.stamp(self.workspace):
            self._walk(ignoring, scan, cancel)
            scan.add([*ignoring.tracked_but_ignored(), *also])
            entries = stage(self._reader, scan, cancel)
            state = replace(state, entries=entries, tree=self._reader.line("write-tree"))
        state = replace(state, left_out=scan.left_out, rules=ignoring.rules_with(scan.ignore_files))
        snapshot = Snapshot(self.states.save(state), state, sorted(scan.not_covered))
        if scan.folders:
            self._latest = basis, scan, snapshot
        return snapshot

    def _walk(self, ignoring: Ignoring, scan: Scan, cancel: CancelToken | None) -> None:
        private = [
            it.relative_to(self.workspace).as_posix()
            for it in self._private.locations(self.workspace)
            if it.is_relative_to(self.workspace)
        ]
        with suppress(GitTooSlow):
            if not self._too_slow:
                if not self.is_private()(self.workspace):
                    scan.walk([TOP], ignoring.ignored_now(private, LISTING_SECONDS, cancel), cancel)
                return
        self._too_slow = True  # Until the next start, so that no other turn waits for it.
        raise TooLarge(
            tr("takes more than {listing_seconds} seconds to list", listing_seconds=LISTING_SECONDS)
        )

    def _prune(self, history: list[_Checkpoint], keep: int) -> None:
        """Prune old checkpoints.

        A fifth more than `keep` may pile up first, since this reads every object.
        """
        if len(history) <= keep + keep // 5:
            return
        newest = [(it.tree, it.message) for it in history[-keep:]]
        self.git("update-ref", "HEAD", commit_in_a_row(self.git, f"{_NAME} <{_EMAIL}>", newest))
        kept = {_digest(it.label) for it in history[-keep:]}
        unused = [it for it in self._refs(_STATES, _TOUCHED) if it.rpartition("/")[2] not in kept]
        self.git("update-ref", "--stdin", stdin="".join(f"delete {it}\n" for it in unused).encode())
        self.git("prune", "--expire=1.hour.ago")  # A snapshot that is on screen stays.
