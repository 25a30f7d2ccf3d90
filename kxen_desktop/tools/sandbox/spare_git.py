"""Landlock cannot keep a command from removing `.git`, so its files get a second name elsewhere."""

import os
import shutil
from contextlib import suppress
from pathlib import Path


class SpareGit:
    def __init__(self, git: Path, spare: Path) -> None:
        self.git, self._spare = git, spare

    @property
    def is_possible(self) -> bool:
        """Say whether the spare is on the same disk, since a hard link cannot lead to another."""
        return self.git.stat().st_dev == self._spare.parent.stat().st_dev

    def keep(self) -> None:
        _mirror(str(self.git), str(self._spare))

    def mend(self) -> bool:
        """Bring the repository back if it was broken. Return whether it was."""
        parts = ("HEAD", "objects", "refs")
        if all((self.git / it).exists() for it in parts) and not self._has_lost_objects():
            return False
        if self.git.is_symlink() or self.git.is_file():
            self.git.unlink()
        shutil.copytree(self._spare, self.git, copy_function=_link_anew, dirs_exist_ok=True)
        return True

    def _has_lost_objects(self) -> bool:
        """It may have been emptied, or made afresh. `git gc` would have left a pack."""
        kept = (it for it in (self._spare / "objects").glob("*/*") if it.parent.name != "info")
        is_there = [
            (self.git / it.relative_to(self._spare)).exists()
            for it, _ in zip(kept, range(5), strict=False)
        ]
        return (
            bool(is_there) and not any(is_there) and not any(self.git.glob("objects/pack/*.pack"))
        )


def _mirror(source: str, target: str) -> None:
    """git replaces its files and never rewrites them, so a link stays as it was."""
    os.makedirs(target, exist_ok=True)  # noqa: PTH103 (a Path for each entry is much slower)
    with os.scandir(source) as theirs, os.scandir(target) as ours:
        stale = {it.name: it for it in ours}
        for entry in theirs:
            old, place = stale.pop(entry.name, None), f"{target}/{entry.name}"
            with suppress(OSError):  # git may be at work in it.
                if entry.is_dir(follow_symlinks=False):
                    _mirror(entry.path, place)
                elif entry.is_file(follow_symlinks=False) and not (
                    old and old.inode() == entry.inode()
                ):
                    _link_anew(entry.path, place)
    for old in stale.values():
        shutil.rmtree(old.path) if old.is_dir() else Path(old.path).unlink()


def _link_anew(source: str, target: str) -> None:
    Path(target).unlink(missing_ok=True)
    os.link(source, target)
