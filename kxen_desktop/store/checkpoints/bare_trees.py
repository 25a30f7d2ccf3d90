"""This module works out the gaps of a checkpoint that is only a tree. kxen and earlier releases
make such checkpoints.
"""

from collections.abc import Collection
from pathlib import Path

from pydantic import Field

from kxen_desktop.store.base.records import OwnRecord
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.checkpoints.git import LINK, Git, listing_of, names_in
from kxen_desktop.store.checkpoints.ignoring import IGNORE_FILE
from kxen_desktop.store.checkpoints.states import State


class Notes(OwnRecord):
    """Earlier releases wrote these notes, which are only read now."""

    left_out: dict[str, list[str]] = Field(default_factory=dict)  # By tree.
    owner_only: list[str] = Field(default_factory=list)  # Files that others could not read.
    ours: list[str] = Field(default_factory=list)  # The checkpoints' trees that kxen did not make.


def notes_in(storage: Storage, repository: Path) -> Notes:
    return storage.hint(repository / "desktop-notes.json", Notes) or Notes()


def ignore_files_in(git: Git, state: State) -> dict[str, bytes]:
    return {
        name: git("cat-file", "blob", it.blob)
        for name, it in state.entries.items()
        if name.rpartition("/")[2] == IGNORE_FILE and it.kind != LINK
    }


def converted_by_kxen(git: Git, names: Collection[str], earlier: str, present: str) -> set[str]:
    """kxen stores files as the user's git does: through filters, and without their CRs."""
    asked = "filter", "ident", "working-tree-encoding", "eol"
    told = names_in(git("check-attr", "-z", "--stdin", *asked, stdin=listing_of([*names])))
    pairs = zip(told[::3], told[2::3], strict=True)
    filtered = {name for name, it in pairs if it not in ("unspecified", "unset", "lf")}
    return filtered | (set(names) & (_with_cr(git, present) - _with_cr(git, earlier)))


def _with_cr(git: Git, tree: str) -> set[str]:
    listing = git("grep", "-z", "-l", "-I", "-F", "-e", "\r", tree, fine=1)
    return {it.partition(":")[2] for it in names_in(listing)}
