"""This module gathers what the screens say about backups."""

from contextlib import suppress
from pathlib import Path

from kxen_desktop.frozen import frozen
from kxen_desktop.store.backups.listing import Backup
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.root import DataRoot


@frozen
class BackupOverview:
    folder: Path
    is_usual_folder: bool
    is_automatic: bool
    backups: list[Backup]
    damaged: set[str]
    failure: str
    absence: str
    days_behind: int | None
    is_root_empty: bool


def overview_of(root: DataRoot, other_folder: Path | None = None) -> BackupOverview:
    plan, backups = root.backups.plan, []
    with suppress(Invalid, OSError):  # The other folder's disk has gone.
        backups = root.backups.all(other_folder)
    return BackupOverview(
        other_folder or plan.folder(),
        not plan.choice().folder,
        plan.choice().is_automatic,
        backups,
        plan.damaged(),
        plan.state().failure,
        root.backups.absence(),
        root.backups.days_behind(),
        not root.sessions.ids_with(".json"),
    )
