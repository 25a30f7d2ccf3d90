"""This module points workspaces at their new paths, as on a new machine."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from kxen_desktop.disk.durable import before_commit, move
from kxen_desktop.disk.paths import display_path
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.checkpoints.shadow import shadow_name
from kxen_desktop.store.root import DataRoot


def missing_workspaces(root: DataRoot) -> dict[str, int]:
    """Return the workspaces that are not on this computer, each with its number of sessions."""
    counts = Counter(it.directory for it in root.sessions.catalog().sessions)
    return {it: count for it, count in counts.most_common() if not _is_there(root, it)}


def repoint(root: DataRoot, old: str, folder: Path) -> int:
    """Point the sessions in and below `old` at `folder`, and return how many there were.

    Their checkpoints go along. Trust does not, since the folder may hold something else. After a
    crash, doing it again finishes it.
    """
    new, metas = root.workspaces.canonical(folder), root.sessions.catalog().sessions
    moves = {it.directory: to for it in metas if (to := _moved(it.directory, old, new))}
    if not moves:
        raise Invalid(tr("No session is in {folder}.", folder=display_path(old)))
    for before, after in moves.items():
        source, target = (root.layout / "shadow" / shadow_name(it) for it in (before, after))
        with before_commit(source):
            if root.fs.stamp(source) and not root.fs.stamp(target):
                move(root.fs, source, target)
    with suppress(Damaged):  # It is a finding, and no session depends on it.
        root.workspaces.update(
            lambda recent: list(
                {
                    (path := _moved(it.path, old, new) or it.path): it.model_copy(
                        update={"path": path}
                    )
                    for it in recent
                }.values()
            )
        )
    moving = [it for it in metas if it.directory in moves]
    for meta in moving:
        root.storage.bulk_gate.step()
        root.sessions.set_directory(meta.id, moves[meta.directory])
    return len(moving)


def _moved(directory: str, old: str, new: str) -> str | None:
    """The old paths may be those of another operating system."""
    parts, start = _parts(directory), _parts(old)
    if not old or parts[: len(start)] != start:
        return None
    return str(Path(new).joinpath(*parts[len(start) :]))


def _parts(directory: str) -> list[str]:
    path = display_path(directory)
    return (path if path.startswith("/") else path.replace("\\", "/")).rstrip("/").split("/")


def _is_there(root: DataRoot, directory: str) -> bool:
    path = Path(display_path(directory))
    with suppress(OSError, ValueError):
        return path.is_absolute() and root.fs.stamp(path) is not None
    return False
