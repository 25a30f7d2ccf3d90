"""Which files checkpoints cover, and what a git tree cannot say about them."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pydantic import Field

from kxen_desktop.disk.filesystem import Stamp
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import OwnRecord
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.checkpoints.git import ABSENT, Git, GitFailed, listing_of, names_in

_MOST_TREES = 200


class Notes(OwnRecord):
    left_out: dict[str, list[str]] = Field(default_factory=dict)  # By tree.
    owner_only: list[str] = Field(default_factory=list)  # Files that others could not read.
    ours: list[str] = Field(default_factory=list)  # The checkpoints' trees that kxen did not make.


class Coverage:
    """The workspace's ignore files and index are only read, and by the shadow's git."""

    def __init__(self, storage: Storage, git: Git, repository: Path) -> None:
        self._storage = storage
        self._git = git
        self._path = repository / "desktop-notes.json"
        self._tracked: tuple[list[Stamp | None], list[str]] = ([], [])

    def ignore_options(self) -> list[str]:
        files = (self._users_ignore_file, self._git.folder / ".git/info/exclude")
        found = [it for it in files if it and self._storage.fs.stamp(it)]
        return ["--exclude-standard", *(f"--exclude-from={it}" for it in found)]

    def tracked_but_ignored(self) -> list[str]:
        """To the user's git these count, whatever the ignore rules say."""
        index = self._git.folder / ".git/index"
        stamps = [self._storage.fs.stamp(it) for it in (index, self._git.folder / ".gitignore")]
        if stamps != self._tracked[0]:
            self._tracked = stamps, []
            environment = {**self._git.environment, "GIT_INDEX_FILE": str(index)}
            with suppress(GitFailed):  # A split index cannot be read from here.
                listing = replace(self._git, environment=environment)(
                    "ls-files", "-z", "--cached", "--ignored", *self.ignore_options()
                )
                self._tracked = stamps, names_in(listing)
        return self._tracked[1]

    def note(self, tree: str, left_out: list[str], owner_only: dict[str, bool]) -> None:
        before = self.notes()
        by_tree = before.left_out.copy()
        if left_out:
            by_tree[tree] = sorted({*by_tree.pop(tree, []), *map(well_formed, left_out)})
        private = dict.fromkeys(before.owner_only, True) | owner_only
        after = Notes(
            left_out=dict(list(by_tree.items())[-_MOST_TREES:]),
            owner_only=sorted({well_formed(name) for name, it in private.items() if it}),
            ours=before.ours,
        )
        if after != before:
            self._storage.save(self._path, pretty(after))

    def note_as_ours(self, tree: str, earlier: list[str]) -> None:
        if tree not in (notes := self.notes()).ours:
            ours = [*(it for it in notes.ours if it in earlier), tree]
            self._storage.save(self._path, pretty(notes.model_copy(update={"ours": ours})))

    def notes(self) -> Notes:
        return self._storage.hint(self._path, Notes) or Notes()

    def unknown_then(self, earlier: str, present: str) -> set[str]:
        """Changed files of which the earlier tree cannot say what they held, if anything."""
        changes = self._git.changes(earlier, present)
        added = [it.path for it in changes if it.old_mode == ABSENT]
        left_out = self.notes().left_out.get(earlier, [])
        folders = tuple(it for it in left_out if it.endswith("/"))
        found = {it for it in added if well_formed(it) in left_out or it.startswith(folders)}
        if added and any(Path(it.path).name == ".gitignore" for it in changes):
            found |= self._ignored_by(earlier, added)
        if changes and earlier not in self.notes().ours:
            found |= set(added) & set(self.tracked_but_ignored())
            found |= self._converted(
                [it.path for it in changes if it.old_mode != ABSENT], earlier, present
            )
        return found

    def _converted(self, names: list[str], earlier: str, present: str) -> set[str]:
        """kxen stores files as the user's git does: through filters, and without their CRs."""
        asked = "filter", "ident", "working-tree-encoding", "eol"
        told = names_in(self._git("check-attr", "-z", "--stdin", *asked, stdin=listing_of(names)))
        pairs = zip(told[::3], told[2::3], strict=True)
        filtered = {name for name, it in pairs if it not in ("unspecified", "unset", "lf")}
        return filtered | (set(names) & (self._with_cr(present) - self._with_cr(earlier)))

    def _with_cr(self, tree: str) -> set[str]:
        listing = self._git("grep", "-z", "-l", "-I", "-F", "-e", "\r", tree, fine=1)
        return {it.partition(":")[2] for it in names_in(listing)}

    def _ignored_by(self, tree: str, names: list[str]) -> set[str]:
        everything = names_in(self._git("ls-tree", "-r", "-z", "--name-only", tree))
        with tempfile.TemporaryDirectory() as scratch:
            for name in everything:
                if Path(name).name == ".gitignore" and ".." not in Path(name).parts:
                    Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
                    Path(scratch, name).write_bytes(self._git("cat-file", "blob", f"{tree}:{name}"))
            options = (*self._git.options, f"--work-tree={scratch}")
            there = replace(self._git, folder=Path(scratch), options=options)
            listing = listing_of([f"./{name}" for name in names])  # Or `:a` would be magic.
            ignored = there("check-ignore", "--no-index", "-z", "--stdin", stdin=listing, fine=1)
        return {name.removeprefix("./") for name in names_in(ignored)}

    @cached_property
    def _users_ignore_file(self) -> Path | None:
        with suppress(GitFailed):
            return Path(Git(Path.home()).line("config", "--global", "--path", "core.excludesFile"))
        return None
