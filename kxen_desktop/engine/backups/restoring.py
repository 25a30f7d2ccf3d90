"""This module makes an empty folder a data root, from a backup. It never overwrites anything."""

import itertools
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from kxen_desktop.disk.durable import (
    after_commit,
    before_commit,
    make_folders,
    move,
    replace_file,
    sweep_temp_files,
    take_lock,
)
from kxen_desktop.disk.errors import KxenError, NotSaved
from kxen_desktop.disk.filesystem import FileSystem
from kxen_desktop.disk.trees import remove_tree, sync_tree
from kxen_desktop.engine.backups.unpacking import path_within, unpack
from kxen_desktop.language import tr
from kxen_desktop.store.backups.archive import KNOWLEDGE, ROOT, BackupDamaged, BackupSummary
from kxen_desktop.store.backups.chain import Chain
from kxen_desktop.store.backups.listing import Backup
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.findings import FindingKind
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot

KEPT_KNOWLEDGE = "desktop/restored-knowledge"
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", ".directory"}


class PartlyDamaged(KxenError):
    def __init__(self, names: list[str]) -> None:
        super().__init__(
            tr(
                "Nothing was restored, because these files of the backup are damaged: {names}. "
                "Choose an older backup, or restore the rest without them.",
                names=", ".join(names[:8]) + ", …" * (len(names) > 8),
            )
        )


@dataclass
class Restored:
    root: Path
    sessions: int
    knowledge_added: int = 0
    knowledge_differing: list[str] = field(default_factory=list)  # These are in KEPT_KNOWLEDGE.
    damaged: list[str] = field(default_factory=list)
    cut_short: int = 0  # So many calls were running, and are UNKNOWN in the restored root.


def restore(
    fs: FileSystem,
    backup: Backup,
    into: Path,
    personal: Path | None,
    step: Callable[[], None],
    *,
    skip_damaged: bool = False,
) -> Restored:
    """Restore a root, and into `personal` the knowledge that is missing there.

    Commit point: the rename of a folder that is filled beside `into`. Until then it can be redone.
    """
    with before_commit(into):
        into = fs.resolve(into)
        _check_empty(fs, into)
    staged = into.with_name(f"{into.name}.restoring.tmp")
    with Chain(fs, backup.path) as chain:
        result = Restored(into, chain.summary.sessions)
        make_folders(fs, into.parent)
        try:
            with before_commit(into):
                remove_tree(fs, staged)
                fs.mkdir(staged)
                names = [it for it in chain.files if it.startswith(ROOT)]
                result.damaged = unpack(fs, chain, names, staged, step)
                notes = _sound_knowledge(chain, result, step) if personal else []
                if result.damaged and not skip_damaged:
                    raise PartlyDamaged(result.damaged)
                result.cut_short = _make_ready(fs, staged, chain.summary)
                if personal:
                    _add_knowledge(fs, chain, notes, fs.resolve(personal), staged, result)
                sync_tree(fs, staged)
                _take_place(fs, staged, into)
        except Exception:
            with suppress(OSError):
                remove_tree(fs, staged)
            raise
    with after_commit(into):
        fs.sync_folder(into.parent)
    return result


def check_apart(root: DataRoot, into: Path) -> None:
    """Refuse a folder inside the root. Each later backup would hold the copy too."""
    if root.fs.resolve(root.layout.root) in root.fs.resolve(into).parents:
        raise Invalid(
            tr("{folder} is inside your data folder. Choose one outside it.", folder=into)
        )


def free_name_beside(fs: FileSystem, root: Path, word: str) -> Path:
    real = fs.resolve(root)
    stem = f"{real.name}.{word}-{datetime.now():%Y-%m-%d}"
    names = (stem + f"-{number}" * (number > 1) for number in itertools.count(1))
    return next(path for it in names if not fs.stamp(path := real.with_name(it)))


def put_in_place(fs: FileSystem, restored: Path, root: Path) -> Path:
    """Move a root that nothing uses aside, and a restored one to its place. Return where it went.

    A crash between the two renames leaves both folders whole, beside the root's place.
    """
    real, aside = fs.resolve(root), free_name_beside(fs, root, "before-restore")
    take_lock(fs, real / "instance.lock").release()  # Windows moves no folder with an open file.
    move(fs, real, aside)
    try:
        move(fs, restored, real)
    except NotSaved:
        move(fs, aside, real)
        raise
    return aside


def _check_empty(fs: FileSystem, into: Path) -> None:
    if (stamp := fs.stamp(into)) and not (stamp.is_folder and set(fs.names(into)) <= _LITTER):
        raise Invalid(
            tr(
                "{folder} is not an empty folder, and a restore never overwrites. Choose an empty "
                "or a new one.",
                folder=into,
            )
        )
    if into.parent == into or os.path.ismount(into):
        raise Invalid(tr("{folder} is a whole disk. Choose a new folder on it.", folder=into))


def _take_place(fs: FileSystem, staged: Path, into: Path) -> None:
    _check_empty(fs, into)
    if fs.stamp(into):
        for name in _LITTER.intersection(fs.names(into)):
            fs.unlink(into / name)
        fs.rmdir(into)
    fs.rename(staged, into)


def _make_ready(fs: FileSystem, staged: Path, summary: BackupSummary) -> int:
    """End the work that was under way, as after a crash, and return how many calls that cut short.

    They stay UNKNOWN, but are no findings, since the original had none for them. Schedules and
    routines wait for a yes again, because the original may have run them since.
    """
    root, cut_short = DataRoot(Layout(staged, personal=staged / KEPT_KNOWLEDGE), fs), 0
    try:
        root.claim()
        root.backups.plan.note(knows_of_earlier=True, restored_from=summary.created_at)
        with suppress(Damaged):
            root.schedules.confirmed.set(ids=[])
        with suppress(Damaged):
            if fs.stamp(root.layout.desktop / "bots.json"):
                root.bots().local.set(confirmed=[])
        if summary.unknown is not None:
            root.recover()
            for finding in root.findings():
                if finding.kind is FindingKind.UNKNOWN and finding.subject not in summary.unknown:
                    for remedy in (it for it in finding.remedies if it.name == "acknowledge"):
                        remedy.run()
                        cut_short += 1
    finally:
        root.close()
    return cut_short


def _sound_knowledge(chain: Chain, result: Restored, step: Callable[[], None]) -> list[str]:
    sound = []
    for name in (it for it in chain.files if it.startswith(KNOWLEDGE) and not it.endswith("/")):
        try:
            path_within(result.root, name, chain.summary.id)
            for _ in chain.pieces(name):
                step()
            sound.append(name)
        except BackupDamaged:
            result.damaged.append(name)
    return sound


def _add_knowledge(
    fs: FileSystem, chain: Chain, names: list[str], personal: Path, staged: Path, result: Restored
) -> None:
    for name in names:
        path, entry = path_within(personal, name, chain.summary.id), chain.entry(name)
        stamp = fs.stamp(path)
        may_be_same = stamp and not stamp.is_folder and stamp.size == entry.size
        if may_be_same and fs.read(path) == chain.read(name):
            continue
        above = (it for it in path.parents if it.is_relative_to(personal))
        if stamp or fs.is_link(path) or any(_is_in_the_way(fs, it) for it in above):
            result.knowledge_differing.append(name.removeprefix(KNOWLEDGE))
            path = path_within(staged / KEPT_KNOWLEDGE, name, chain.summary.id)
        else:
            result.knowledge_added += 1
        make_folders(fs, path.parent)
        sweep_temp_files(fs, path.parent, of=path.name)
        replace_file(fs, path, chain.pieces(name), 0o600 | entry.mode & 0o100)


def _is_in_the_way(fs: FileSystem, folder: Path) -> bool:
    return not stamp.is_folder if (stamp := fs.stamp(folder)) else fs.is_link(folder)
