"""This store takes, lists and verifies a root's backups, and says when they keep failing.

What only a backup needs is imported when one is taken or read, for a quick start.
"""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from kxen_desktop import __version__
from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.durable import before_commit, locked, make_folders, sweep_temp_files
from kxen_desktop.disk.errors import KxenError, SaveUnconfirmed, describe
from kxen_desktop.disk.trees import remove_tree
from kxen_desktop.language import tr
from kxen_desktop.store.backups.listing import DAY_MS, Backup, backups_in, newest_first
from kxen_desktop.store.backups.plan import BackupPlan, BackupsChanged, usual_folder
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.storage import Storage

if TYPE_CHECKING:
    from kxen_desktop.store.backups.touched import TouchedFiles
    from kxen_desktop.store.backups.verifying import BackupFault

SCRATCH = "from-backup-"  # In `cache/`, such a folder holds a session on its way back.
QUIET_DAYS = 3
# It also tells the folder from the empty place where its disk is mounted.
_GUIDE = "About these backups.txt"  # English
_GUIDE_TEXT = b"""These are backups of Kxen Desktop. Each data folder has a subfolder here.

Restore one in the app, under Recovery, or with `kxenctl backup restore`.

Each backup is a plain tar file that holds what changed since the one before it, so do not remove
single files. To open them without the app, unpack them from the oldest on. After each one, delete
the files that removed.txt lists, and append every NAME.kxen-from-N to the first N bytes of NAME.
"""

_log = logging.getLogger(__name__)


class Backups(Store):
    def __init__(
        self,
        storage: Storage,
        secrets: Callable[[], Iterable[str]],
        findings: Callable[[], list[Finding]],
    ) -> None:
        self.plan = BackupPlan(storage)
        self._storage, self._fs = storage, storage.fs
        self._secrets, self._root_findings = secrets, findings
        self._guard = threading.Lock()
        self._follows_changes = False
        self._touched: TouchedFiles | None = None

    def all(self, folder: Path | None = None) -> list[Backup]:
        """Return every backup in `folder`, or else those of the roots that had this root's path."""
        if folder is None:
            found = []
            for it in self.plan.folders():
                with suppress(OSError):  # The other folder may still be there.
                    found += backups_in(self._fs, it, self.plan.place)
            return newest_first(list({it.id: it for it in reversed(found)}.values()))
        if not ((stamp := self._fs.stamp(folder)) and stamp.is_folder):
            raise Invalid(tr("The folder {folder} does not exist.", folder=folder))
        return backups_in(self._fs, folder)

    def find(self, backup_id: str, folder: Path | None = None) -> Backup:
        folders = [folder] if folder else [it for it in self.plan.folders() if self._fs.stamp(it)]
        for backup in (backup for it in folders for backup in self.all(it)):
            if backup.id == backup_id:
                return backup
        where = folder or self.plan.folder()
        raise Invalid(tr("There is no backup {id} in {folder}.", id=backup_id, folder=where))

    def create(
        self,
        folder: Path | None = None,
        cancel: CancelToken | None = None,
        *,
        only_if_changed: bool = False,
        is_recovered: bool = True,
    ) -> Backup | None:
        """Take a backup, and thin the older ones. Only the root's writer may call this."""
        with self._guard:
            if folder and self._fs.resolve(folder) != self._fs.resolve(self.plan.folder()):
                self._prepare(folder)
                return self._take(folder, cancel, only_if_changed, is_recovered)
            started = now_ms()
            with self._noting_failure():
                if folder or not self.plan.choice().folder:
                    self._prepare(self.plan.folder())
                made = self._take(self.present_folder(), cancel, only_if_changed, is_recovered)
            taken = {"taken_at": started} if made else {}
            self._note(
                release=__version__, current_at=started, failure="", failing_since=0, **taken
            )
            return made

    def follow_changes(self) -> None:
        """Make later backups quicker, in a program that stays open and will call `close`."""
        self._follows_changes = True

    def close(self) -> None:
        with self._guard:
            self._follows_changes, touched, self._touched = False, self._touched, None
            if touched:
                touched.stop()

    def verify(
        self, backups: list[Backup], cancel: CancelToken | None = None
    ) -> "list[BackupFault]":
        """Read the backups through. The next backup builds on none that proves damaged."""
        from kxen_desktop.store.backups.verifying import verify

        faults = verify(self._fs, backups, self.stepper(cancel))
        with suppress(KxenError, OSError):
            self.plan.note_damage({it.id for it in backups}, {it.id for it in faults})
        return faults

    def choose_folder(self, folder: Path | None) -> None:
        """Choose where later backups go, or with None the usual folder. None is moved."""
        self._prepare(folder or usual_folder())
        self.plan.choose(folder=str(folder.absolute()) if folder else "")
        self._note(failure="", taken_at=0)

    def choose_automatic(self, is_automatic: bool) -> None:
        self.plan.choose(is_automatic=is_automatic)
        self._storage.feed.publish(TroubleChanged())

    def present_folder(self) -> Path:
        """Return the chosen folder, or raise if its disk is away. It is never made anew."""
        folder = self.plan.folder()
        with suppress(OSError):
            if any(self._fs.stamp(folder / it) for it in (_GUIDE, self.plan.series() or _GUIDE)):
                return folder
        raise Invalid(
            tr(
                "The backup folder {folder} is not there. Connect its disk, or choose a folder in "
                "Settings → Storage.",
                folder=folder,
            )
        )

    def absence(self) -> str:
        """Return that the chosen folder is away, in words, or nothing if it is there."""
        try:
            if self.plan.choice().folder:
                self.present_folder()
        except Invalid as error:
            return str(error)
        return ""

    def hidden_folders(self) -> list[Path]:
        """Return what commands must not read. A chosen folder may hold the user's other files."""
        chosen, series = self.plan.choice().folder, self.plan.series()
        return [usual_folder(), *([Path(chosen) / series] if chosen and series else [])]

    def stepper(self, cancel: CancelToken | None) -> Callable[[], None]:
        """Return what long work calls between its pieces, to give way and to be cancelled."""
        gate = self._storage.bulk_gate

        def step() -> None:
            gate.step()
            if cancel:
                cancel.check()

        return step

    def days_behind(self) -> int | None:
        """Return the days since everything was last backed up, or None unless backups fail."""
        state = self.plan.state()
        if not (state.failure and self.plan.choice().is_automatic):
            return None
        return max(now_ms() - (state.current_at or state.failing_since), 0) // DAY_MS

    def recover(self) -> None:
        """Back up before a new release changes anything, since it may migrate files."""
        self.plan.sweep()
        with suppress(OSError):  # A leftover only takes up room.
            for name in self._fs.names(cache := self._storage.layout / "cache"):
                if name.startswith(SCRATCH):
                    remove_tree(self._fs, cache / name)
        if self.plan.state().release in ("", __version__) or not self.plan.choice().is_automatic:
            return
        try:
            self.create(only_if_changed=True, is_recovered=False)
        except KxenError:  # The chosen disk may be away, and this backup cannot wait for it.
            with suppress(KxenError):
                self.create(usual_folder(), only_if_changed=True, is_recovered=False)
                self.plan.note(release=__version__)

    def findings(self) -> list[Finding]:
        """The headline counts the days, so a notice that was dismissed comes back on the next."""
        if (days := self.days_behind()) is None or days < QUIET_DAYS:
            return []
        remedies = [Remedy("retry", tr("Back Up Now"), self._retry)]
        if self.plan.choice().folder:
            effect = tr("Backups go to {folder} from now on.", folder=usual_folder())
            remedies.append(Remedy("use-usual", tr("Use This Computer"), self._use_usual, effect))
        return [
            self._storage.finding(
                FindingKind.UNFINISHED,
                self.plan.state_path,
                self.plan.state().failure,
                *remedies,
                headline=tr("Nothing has been backed up for {days} days", days=days),
                safe=tr("Your data is as it was, and so are the earlier backups."),
            )
        ]

    def _take(
        self, folder: Path, cancel: CancelToken | None, only_if_changed: bool, is_recovered: bool
    ) -> Backup | None:
        from kxen_desktop.store.backups.taking import Taking

        series, step = folder / self.plan.begin_series(), self.stepper(cancel)
        with locked(self._fs, series / ".lock"), _in_a_backups_words():
            sweep_temp_files(self._fs, series)
            made = Taking(
                self._storage,
                series,
                backups_in(self._fs, series),
                self.plan.damaged(),
                self._secrets(),
                [series, *self.plan.folders()],
                self._unknown_subjects if is_recovered else None,
                step,
                self._touched_files(),
            ).take(only_if_changed=only_if_changed)
            if made:
                _log.info("The backup %s is taken", made.id)
                self._thin(series, step)
        self._storage.feed.publish(BackupsChanged())
        return made

    def _touched_files(self) -> "TouchedFiles | None":
        if self._follows_changes and not self._touched:
            from kxen_desktop.store.backups.touched import TouchedFiles

            self._touched = TouchedFiles(self._fs, self._storage.layout / "sessions")
        return self._touched

    def _thin(self, series: Path, step: Callable[[], None]) -> None:
        from kxen_desktop.store.backups.thinning import thin

        try:
            thin(self._fs, backups_in(self._fs, series), now_ms(), step)
        except KxenError as error:  # The new backup is whole, and the next one thins again.
            _log.warning("The older backups were not thinned", exc_info=error)

    def _prepare(self, folder: Path) -> None:
        layout, real = self._storage.layout, self._fs.resolve(folder)
        for inside in (layout.root, *layout.moved.values()):
            if real.is_relative_to(self._fs.resolve(inside)):
                raise Invalid(
                    tr(
                        "Backups must be kept outside {folder}, or they would be lost with it.",
                        folder=inside,
                    )
                )
        make_folders(self._fs, folder)
        with before_commit(folder):
            if not self._fs.stamp(folder / _GUIDE):
                self._storage.save(folder / _GUIDE, _GUIDE_TEXT)

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except KxenError as error:
            self._note(
                failure=str(error), failing_since=self.plan.state().failing_since or now_ms()
            )
            raise

    def _note(self, **values: object) -> None:
        was_failing = bool(self.plan.state().failure)
        with suppress(KxenError):  # A root on a full disk is worth backing up all the same.
            self.plan.note(**values)
        if was_failing or values.get("failure"):
            self._storage.feed.publish(TroubleChanged())

    def _unknown_subjects(self) -> list[str]:
        return sorted(
            {it.subject for it in self._root_findings() if it.kind is FindingKind.UNKNOWN}
        )

    def _retry(self) -> Resolved:
        self.create()
        return Resolved(tr("Everything is backed up."))

    def _use_usual(self) -> Resolved:
        self.choose_folder(None)
        return self._retry()


@contextmanager
def _in_a_backups_words() -> Iterator[None]:
    try:
        yield
    except (OSError, SaveUnconfirmed) as error:
        cause = describe(error if isinstance(error, OSError) else error.cause)
        raise Invalid(
            tr(
                "The backup could not be finished: {cause}. The earlier ones are whole.",
                cause=cause,
            )
        ) from error
