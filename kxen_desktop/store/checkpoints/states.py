"""A state is all that is known of a workspace at one moment, as one object of the shadow's git.

It is a commit outside the history. Its tree has the files, and its message has what a tree cannot
say. kxen and earlier releases stored only the tree, which is read as a state that says less.
"""

import json
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import field, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.checkpoints.git import (
    ABSENT,
    FOLDER,
    LINK,
    NESTED,
    FileChange,
    Git,
    GitFailed,
    listing_of,
    names_in,
)

TOP = "./"  # The workspace's own folder.

_VERSION = 1
_NO_TIME = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "@0 +0000")


class Entry(NamedTuple):
    kind: str  # git's mode.
    blob: str = ""
    permissions: int | None = None


_NOTHING = Entry(ABSENT)


@frozen
class State:
    """A State's names are relative to the workspace, and that of a folder ends in a slash."""

    entries: dict[str, Entry]
    left_out: list[str] = field(default_factory=list)  # These were there, with unknown content.
    asked_for: list[str] = field(default_factory=list)  # These were looked at despite any rule.
    rules: dict[str, str] = field(default_factory=dict)
    tree: str = ""
    is_bare: bool = False  # It knows no folders, permissions or rules.


def folders_above(name: str) -> Iterator[str]:
    end = name.find("/")
    while 0 <= end < len(name) - 1:
        yield name[: end + 1]
        end = name.find("/", end + 1)


def is_within(name: str, names: Collection[str]) -> bool:
    return name in names or any(it in names for it in folders_above(name))


def changes_between(old: State, new: State, among: Iterable[str] | None = None) -> list[FileChange]:
    is_bare, found = old.is_bare or new.is_bare, []
    names = old.entries | new.entries if among is None else among
    for name in sorted([it for it in names if old.entries.get(it) != new.entries.get(it)]):
        was, now = old.entries.get(name, _NOTHING), new.entries.get(name, _NOTHING)
        if not (is_bare and (name.endswith("/") or was[:2] == now[:2])):
            found.append(FileChange(name, was.kind, now.kind, was.blob, now.blob))
    return found


class States:
    def __init__(self, git: Git) -> None:
        self._git = git
        self.load = lru_cache(maxsize=3)(self._load)

    def save(self, state: State) -> str:
        """Return the state's id, which is the same for equal states."""
        files = {name: it for name, it in state.entries.items() if it.kind not in (FOLDER, LINK)}
        usual = {
            kind: permissions
            for (kind, permissions), _ in reversed(
                Counter((it.kind, it.permissions) for it in files.values()).most_common()
            )
        }
        notes = {
            "version": _VERSION,
            "usual": usual,
            "unusual": {
                name: it.permissions
                for name, it in files.items()
                if it.permissions != usual[it.kind]
            },
            "folders": {
                name: it.permissions for name, it in state.entries.items() if it.kind == FOLDER
            },
            "left_out": sorted(state.left_out),
            "asked_for": sorted(state.asked_for),
            "rules": state.rules,
            "is_bare": state.is_bare,
        }
        # A record could not hold the names that are not valid UTF-8.
        message = json.dumps(notes, sort_keys=True).encode()
        timeless = replace(self._git, environment={**self._git.environment, **_NO_TIME})
        return timeless.line("commit-tree", state.tree or self._tree_of(state), stdin=message)

    def patch(self, old: str, new: str, name: str) -> str:
        """Return one path's difference for reading, with git's words for a change of mode."""
        was, now = (self.load(it).entries.get(name, _NOTHING).permissions for it in (old, new))
        modes = ""
        if was is not None and now is not None and was != now:
            modes = f"old mode {was:o}\nnew mode {now:o}\n"  # English
        lines = "" if name.endswith("/") else self._git.patch(old, new, name)
        return modes + lines * (not (modes and lines.startswith("new mode")))  # English

    def _tree_of(self, state: State) -> str:
        lines = [
            f"{it.kind} {it.blob}\t{name}"
            for name, it in state.entries.items()
            if it.kind != FOLDER
        ]
        with tempfile.TemporaryDirectory() as scratch:
            index = {"GIT_INDEX_FILE": str(Path(scratch) / "index")}
            git = replace(self._git, environment={**self._git.environment, **index})
            git("update-index", "--add", "--replace", "-z", "--index-info", stdin=listing_of(lines))
            return git.line("write-tree", "--missing-ok")  # A backup withholds secret files.

    def _load(self, state_id: str) -> State:
        entries, nested = {}, []
        for line in names_in(self._git("ls-tree", "-r", "-z", state_id)):
            facts, _, name = line.partition("\t")
            kind, _, blob = facts.split()
            if kind == NESTED:
                nested.append(name + "/")
            else:
                entries[name] = Entry(kind, blob)
        heading, _, content = self._git("cat-file", "--batch", stdin=state_id.encode()).partition(
            b"\n"
        )
        if b" commit " not in heading:
            return State(entries, nested, tree=state_id, is_bare=True)
        notes = json.loads(content.partition(b"\n\n")[2])
        if notes["version"] != _VERSION:
            raise GitFailed(tr("That checkpoint was made by a later version of Kxen Desktop."))
        for name, entry in entries.items():
            permissions = notes["unusual"].get(name, notes["usual"].get(entry.kind))
            entries[name] = Entry(entry.kind, entry.blob, permissions)
        entries |= {name: Entry(FOLDER, "", it) for name, it in notes["folders"].items()}
        tree = content.split(maxsplit=2)[1].decode()
        return State(
            entries, notes["left_out"], notes["asked_for"], notes["rules"], tree, notes["is_bare"]
        )
