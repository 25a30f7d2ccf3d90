"""These edits take and verify backups, and change the plan for them."""

from pathlib import Path
from typing import TYPE_CHECKING

from kxen_desktop.cancel import CancelToken
from kxen_desktop.store.backups.listing import Backup
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.root import DataRoot

if TYPE_CHECKING:
    from kxen_desktop.store.backups.verifying import BackupFault


class BackupPlanChosen(Change):
    """This event says that the user has changed the plan, so a backup may be due."""


class BackupEdits:
    def __init__(self, root: DataRoot) -> None:
        self._backups, self._feed = root.backups, root.storage.feed

    def back_up_now(self, cancel: CancelToken) -> list[str]:
        """Take a backup, and return the names of the files that could not be read for it."""
        made = self._backups.create(cancel=cancel)
        return list(made.summary.unread) if made and made.summary else []

    def follow_changes(self) -> None:
        self._backups.follow_changes()

    def verify(self, backups: list[Backup], cancel: CancelToken) -> "list[BackupFault]":
        return self._backups.verify(backups, cancel)

    def choose_folder(self, folder: Path | None) -> None:
        self._backups.choose_folder(folder)
        self._feed.publish(BackupPlanChosen())

    def choose_automatic(self, is_automatic: bool) -> None:
        self._backups.choose_automatic(is_automatic)
        self._feed.publish(BackupPlanChosen())

    def dismiss_notice(self) -> None:
        """The user has seen the offer of an earlier root's backup, or what a restore left to do."""
        self._backups.plan.note(knows_of_earlier=True, restored_from=0)
