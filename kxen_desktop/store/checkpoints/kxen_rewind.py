"""kxen's rewind deletes each file that a checkpoint lacks, unless its git ignores that file.

So what a checkpoint leaves out goes into the shadow's `info/exclude`. Where that would not save
the file, the checkpoint gets a trailer, and kxen then does not find it.
"""

import os
from dataclasses import replace
from pathlib import Path

from kxen_desktop.store.base.gitignore import pattern_for
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.checkpoints.git import Git, listing_of, names_in
from kxen_desktop.store.checkpoints.states import folders_above

HIDING_TRAILER = "\n\nLeaves-out: files that kxen would delete"  # English

# kxen spares these by itself, and its `git add` fails if they or their folder are ignored too.
_SPARED_BY_KXEN = ("node_modules", "target", ".agents/kxen")
_NEVER_EXCLUDED = {".agents/"}


def make_safe_for_kxen(storage: Storage, git: Git, repository: Path, left_out: list[str]) -> bool:
    """Return whether kxen may be shown the checkpoint that is in the index of `git`."""
    path = repository / "info/exclude"
    names = {it for it in left_out if it.rstrip("/") not in _SPARED_BY_KXEN}
    kxens = replace(
        git, environment={**git.environment, "GIT_INDEX_FILE": str(repository / "index")}
    )
    staged = set()
    if names and storage.fs.stamp(repository / "index"):
        staged = names & _with_folders(kxens("ls-files", "-z", "--cached"))
    exposed = names - _ignored(git, names)
    held = set()
    if exposed:  # Were one of these ignored, kxen would overwrite it and keep no undo point.
        which = "--ignore-missing", "--root", "--no-renames", "--name-only", "--format="
        held = exposed & (_with_folders(git("log", "-z", *which, "HEAD", "--")) | _NEVER_EXCLUDED)
    if new := sorted(exposed - held - staged):
        lines = os.fsencode("".join(f"\n{pattern_for(it)}" for it in new))
        storage.save(path, (storage.load(path, bytes) or b"") + lines + b"\n")
    holds_excluded = storage.fs.stamp(path) and git(
        "ls-files", "--cached", "--ignored", f"--exclude-from={path}"
    )
    return not (staged or held or holds_excluded)


def _ignored(git: Git, names: set[str]) -> set[str]:
    if not names:
        return set()
    asked = {f"./{it.rstrip('/')}": it for it in names}
    found = git("check-ignore", "--no-index", "-z", "--stdin", stdin=listing_of([*asked]), fine=1)
    return {asked[it] for it in names_in(found)}


def _with_folders(listing: bytes) -> set[str]:
    return {it for name in names_in(listing) for it in (name, *folders_above(name))}
