"""This module finds what the user's git ignores in a workspace.

The workspace may be any folder of a repository.

The repository's ignore files and index are only read, and by the shadow's git. Rules are kept as
the text of each ignore file by its path from the repository's top, so that they can be asked later.
"""

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.filesystem import FileSystem
from kxen_desktop.store.base.gitignore import pattern_for
from kxen_desktop.store.checkpoints.git import Git, GitFailed, listing_of, names_in
from kxen_desktop.store.checkpoints.states import folders_above

IGNORE_FILE = ".gitignore"
PACKAGES = "node_modules"

_EVERYWHERE = ""  # This key has the global ignore file, and then `info/exclude`.
_BYTES = "latin-1"


class Ignoring:
    """An Ignoring is made for each look at the workspace, since any rule may have changed."""

    def __init__(self, fs: FileSystem, git: Git, workspace: Path) -> None:
        self._fs, self._git, self._workspace = fs, git, workspace
        top = next((it for it in (workspace, *workspace.parents) if fs.stamp(it / ".git")), None)
        self._settle_in(top)
        # Whoever works in an ignored folder, or below a repository of dotfiles, wants it covered.
        if self._prefix and self._ignored(self.outer_rules, [self._prefix]):
            self._settle_in(None)

    @property
    def basis(self) -> object:
        """While this stays equal, nothing outside the workspace's files has changed the rules."""
        return self._top, self.outer_rules, self._index and self._fs.stamp(self._index)

    def rules_with(self, own_files: dict[str, bytes]) -> dict[str, str]:
        own = {self._prefix + name: it.decode(_BYTES) for name, it in own_files.items()}
        return self.outer_rules | own

    def ignored_now(
        self, not_entered: Collection[str], seconds: float, cancel: CancelToken | None
    ) -> set[str]:
        """Return the ignored files and folders, without what lies in those folders."""
        unwanted = [f"{PACKAGES}/", *(pattern_for(self._prefix + it) for it in not_entered)]
        which = "--porcelain", "-z", "--ignored=matching", "--untracked-files=all"
        with self._reading(self._top, self.outer_rules, unwanted) as git:
            listing = replace(git, folder=self._workspace)(
                "status", *which, "--", ".", seconds=seconds, cancel=cancel
            )
        return {it[3 + len(self._prefix) :] for it in names_in(listing) if it.startswith("!!")}

    def tracked_but_ignored(self) -> list[str]:
        """Return the files that the user's git tracks, and so counts despite the ignore rules."""
        if self._index and self._fs.stamp(self._workspace):
            # A split index cannot be read from here.
            with suppress(GitFailed), self._reading(self._top, self.outer_rules) as git:
                theirs = {**git.environment, "GIT_INDEX_FILE": str(self._index)}
                listing = replace(git, folder=self._workspace, environment=theirs)(
                    "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"
                )
                return [it for it in names_in(listing) if PACKAGES not in it.split("/")]
        return []

    def ignored_by(self, rules: dict[str, str], names: Collection[str]) -> set[str]:
        found = self._ignored(rules, [self._prefix + it for it in names]) if names else ()
        return {it.removeprefix(self._prefix) for it in found}

    def _ignored(self, rules: dict[str, str], names: list[str]) -> set[str]:
        with tempfile.TemporaryDirectory() as scratch:
            for name in filter(_stays_inside, [*rules, *names]):
                with suppress(OSError):
                    if name.endswith("/"):  # Some patterns match only a folder.
                        Path(scratch, name).mkdir(parents=True, exist_ok=True)
                    elif name in rules:
                        Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
                        Path(scratch, name).write_bytes(rules[name].encode(_BYTES))
            asked = {f"./{it.rstrip('/')}" for it in names}  # Or `:a` would be magic.
            with self._reading(Path(scratch), rules) as git:
                listing = git(
                    "check-ignore",
                    "--no-index",
                    "-z",
                    "--stdin",
                    stdin=listing_of([*asked]),
                    fine=1,
                )
        found = {it.removeprefix("./") for it in names_in(listing)}
        return {it for it in names if it.rstrip("/") in found}

    @contextmanager
    def _reading(
        self, top: Path, rules: dict[str, str], patterns: Collection[str] = ()
    ) -> Iterator[Git]:
        with tempfile.TemporaryDirectory() as scratch:
            excludes = Path(scratch) / "excludes"
            ours = os.fsencode("".join(f"\n{it}" for it in patterns))
            excludes.write_bytes(rules.get(_EVERYWHERE, "").encode(_BYTES) + ours)
            options = "-c", f"core.excludesFile={excludes}", f"--work-tree={top}"
            no_index = {"GIT_INDEX_FILE": str(Path(scratch) / "index"), "GIT_OPTIONAL_LOCKS": "0"}
            yield Git(top, (*self._git.options, *options), {**self._git.environment, **no_index})

    def _settle_in(self, top: Path | None) -> None:
        self._top = top or self._workspace
        self._prefix = "".join(f"{it}/" for it in self._workspace.relative_to(self._top).parts)
        self._index: Path | None = None
        # These two commands only read settings. With no repository they read the user's.
        theirs, files = Git(self._git.folder, [f"--git-dir={self._top / '.git'}"]), []
        with suppress(GitFailed):
            chosen = theirs.line("config", "--path", "core.excludesFile")
            files.append(self._top / chosen)
        if not files:
            settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
            files.append(settings / "git/ignore")
        if top:
            with suppress(GitFailed, ValueError):
                asked = "--git-path", "index", "--git-path", "info/exclude"
                index, exclude = theirs.line("rev-parse", *asked).splitlines()
                self._index = Path(index)
                files.append(Path(exclude))
        above = ["", *folders_above(self._prefix)] if self._prefix else []
        self.outer_rules = {
            _EVERYWHERE: "\n".join(map(self._text_of, files)),
            **{it + IGNORE_FILE: self._text_of(self._top / it / IGNORE_FILE) for it in above},
        }

    def _text_of(self, path: Path) -> str:
        with suppress(OSError):
            if (stamp := self._fs.stamp(path)) and stamp.size:  # A pipe or a device has none.
                return self._fs.read(path).removeprefix(b"\xef\xbb\xbf").decode(_BYTES)
        return ""


def _stays_inside(name: str) -> bool:
    return bool(name) and not Path(name).anchor and ".." not in Path(name).parts
