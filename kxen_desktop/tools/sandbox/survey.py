"""A survey finds the files in a workspace that its commands must not change or see."""

import os
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.secret_files import is_secret_name
from kxen_desktop.store.checkpoints.git import Git, names_in
from kxen_desktop.tools.acted_on import is_acted_on

_DEEPEST = 3
_NOT_LOOKED_IN = {"node_modules", "target", "venv", "vendor", "build", "dist", "__pycache__"}
_TRACKED_SECONDS = 60


def survey(workspace: Path) -> tuple[list[Path], list[Path]]:
    """Return what other programs act on, and the secret files that git does not track."""
    acted_on, secrets = list[Path](), list[Path]()
    with suppress(OSError):
        acted_on += [it for it in workspace.iterdir() if is_acted_on(it.name)]
    top = next((it for it in (workspace, *workspace.parents) if (it / ".git").exists()), workspace)
    above = [str(it) for it in workspace.parents if it.is_relative_to(top)]
    folders = [(str(workspace), 1), *((it, _DEEPEST) for it in above)]
    for folder, depth in folders:
        with suppress(OSError):
            changed = os.stat(folder).st_mtime_ns  # noqa: PTH116 (a Path for each is much slower)
            look = _look_in if _has_settled(changed) else _look_in.__wrapped__
            inner, found = look(folder, changed)
            folders += [(it, depth + 1) for it in inner] if depth < _DEEPEST else ()
            for path in found:
                (acted_on if path.name == ".git" else secrets).append(path)
    tracked = _tracked(top, tuple(secrets), int(time.monotonic()) // _TRACKED_SECONDS)
    return acted_on, [it for it in secrets if it not in tracked]


def _has_settled(changed_ns: int) -> bool:
    """Say whether the folder's next change is sure to get a later time than its last."""
    tick_ns = 50 * 10**6 if changed_ns % 10**9 else 2 * 10**9  # FAT counts in steps of 2 s.
    return time.time_ns() - changed_ns > tick_ns


@lru_cache(50_000)
def _look_in(folder: str, _changed: int) -> tuple[list[str], list[Path]]:
    inner, found = [], []
    with os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if name == ".git" or (is_secret_name(name) and entry.is_file()):
                found.append(Path(entry.path))
            elif (
                name[0] != "."
                and name not in _NOT_LOOKED_IN
                and entry.is_dir(follow_symlinks=False)
            ):
                inner.append(entry.path)
    return inner, found


@lru_cache(32)
def _tracked(top: Path, paths: tuple[Path, ...], _minute: int) -> set[Path]:
    """Return those of `paths` that git tracks.

    To git, a tracked file that is hidden would look changed. Its history shows it anyway.
    """
    with suppress(KxenError):
        if paths and (top / ".git").exists():
            wanted = (f":(literal){it.relative_to(top).as_posix()}" for it in paths)
            return {top / it for it in names_in(Git(top)("ls-files", "-z", "--", *wanted))}
    return set()
