"""This module keeps a growing file of one record per line, of which every line counts."""

import threading
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Generic, TypeVar

from kxen_desktop.disk.durable import append_to_file, before_commit, sweep_temp_files
from kxen_desktop.disk.errors import KxenError, SaveUnconfirmed, describe
from kxen_desktop.disk.filesystem import Stamp
from kxen_desktop.language import tr
from kxen_desktop.store.base.doubt import end_doubt, is_in_doubt, note_doubt, write_afresh
from kxen_desktop.store.base.errors import Blocked, Damaged, Invalid
from kxen_desktop.store.base.findings import Finding, FindingKind, Remedy, Resolved, TroubleChanged
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.recovery.kept_copies import keep_aside, keep_copy, set_aside

T = TypeVar("T")


class TornTail(Damaged):
    def __init__(self, path: Path) -> None:
        super().__init__(path, tr("its last line was only partly saved"))

    @property
    def in_words(self) -> str:
        return tr("Cause: {reason}.", reason=self.reason)


class LineFile(Generic[T]):
    """A LineFile folds its lines into a value.

    The value is trusted while the stamp stays as it was left.

    `fold` raises Invalid to refuse a line. It is given a copy, which it may alter.
    """

    def __init__(
        self, storage: Storage, path: Path, empty: T, fold: Callable[[T, bytes], T]
    ) -> None:
        self.path = path
        self.guard = threading.RLock()
        self._storage, self._fs = storage, storage.fs
        self._empty, self._fold = empty, fold
        self._known: tuple[Stamp | None, T | Damaged] = (None, empty)
        self.block: SaveUnconfirmed | None = None

    def read(self) -> T:
        with self.guard:
            try:
                for _ in range(3):  # Damage in a file that moves may be an append under way.
                    if (stamp := self._fs.stamp(self.path)) == self._known[0]:
                        break
                    self._known = stamp, self._folded(self._fs.read(self.path) if stamp else b"")
                    if not isinstance(self._known[1], Damaged):
                        break
            except OSError as error:
                raise Damaged(self.path, describe(error)) from error
            if isinstance(value := self._known[1], Damaged):
                raise value.with_traceback(None)
            return value

    def append(self, line: bytes) -> T:
        """Commit point: its first byte, or for the first line the file's rename."""
        with self.guard:
            if self.block:
                raise Blocked(str(self.block))
            self._resolve_doubt()
            after, before = self._fold(copy(self.read()), line), self._known[0]
            try:
                if before is None:
                    self._storage.save(self.path, line + b"\n")
                else:
                    append_to_file(self._fs, self.path, line + b"\n")
            except SaveUnconfirmed as failure:
                self.block = failure
                note_doubt(self._fs, self.path)
                self._storage.feed.publish(TroubleChanged())
                raise
            with suppress(OSError):
                stamp = self._fs.stamp(self.path)
                if stamp and stamp.size == (before.size if before else 0) + len(line) + 1:
                    self._known = stamp, after
            return after

    def forget(self) -> None:
        """Free its memory. The next read verifies it anew."""
        with self.guard:
            self._known = (None, self._empty)

    def confirm(self) -> None:
        """Make what is there last: its writer may have been killed before syncing it."""
        with self.guard, before_commit(self.path):
            if self.block:
                raise Blocked(str(self.block))
            self._resolve_doubt()
            self._fs.sync_file(self.path)
            self._fs.sync_folder(self.path.parent)

    def recover(self) -> None:
        """Drop a torn last line.

        Use this only for a file of which a torn line was never acted on.
        """
        sweep_temp_files(self._fs, self.path.parent, of=self.path.name)
        with suppress(Damaged):
            try:
                self.read()
            except TornTail:
                self.repair(keeps_copy=False)

    def repair(self, *, keeps_copy: bool = True) -> Resolved:
        """Write the whole lines afresh. A last one that lacks only its line end is kept."""
        with self.guard:
            data = self._storage.load(self.path, bytes) or b""
            whole = data + b"\n" * (data[-1:] not in (b"", b"\n"))
            if isinstance(self._folded(whole), Damaged):
                whole = data[: data.rfind(b"\n") + 1]
            if isinstance(damage := self._folded(whole), Damaged):
                raise damage
            kept = keep_copy(self._storage, self.path) if keeps_copy and whole != data else None
            if data:
                self._storage.save(self.path, whole)
            end_doubt(self._fs, self.path)
            self.block = None
        self._storage.feed.publish(TroubleChanged())
        return Resolved(tr("{name} is saved, and takes changes again.", name=self.path.name), kept)

    def findings(
        self, repair: Callable[[], Resolved] | None = None, way_out: Remedy | None = None
    ) -> list[Finding]:
        remedy, finding = (
            Remedy("repair", tr("Repair"), repair or self.repair),
            self._storage.finding,
        )
        if self.block:
            give_up = Remedy("give-up", tr("Use It as It Is"), self._unblock)
            return [finding(FindingKind.BLOCKED, self.path, self.block, remedy, give_up)]
        try:
            self.read()
        except TornTail as damage:
            safe = tr("Every earlier line is whole. Repair keeps a copy.")
            return [finding(FindingKind.DAMAGED, self.path, damage, remedy, safe=safe)]
        except KxenError as damage:
            effect = tr(
                "The lines before the damage stay in use, and the whole file is kept under another "
                "name. What the rest recorded is UNKNOWN, so if you resume that work, some of it "
                "may be done and paid for again."
            )
            cut = Remedy("cut", tr("Keep What Is Whole"), self._cut, effect)
            return [finding(FindingKind.DAMAGED, self.path, damage, way_out or cut)]
        return []

    def _unblock(self) -> Resolved:
        """Do as a restart would. The file stays in doubt, so its next write saves it afresh."""
        self.block = None
        self._storage.feed.publish(TroubleChanged())
        return Resolved(tr("Noted."))

    def _cut(self) -> Resolved:
        with self.guard:
            try:
                data = self._fs.read(self.path)
            except OSError:
                kept = set_aside(self._storage, self.path)
            else:
                if not isinstance(damage := self._folded(data), Damaged):
                    raise Invalid(tr("{name} can be read now, so it stays.", name=self.path.name))
                kept = keep_aside(self._storage, self.path, data)
                whole = data.split(b"\n")[: (damage.line or 0) - 1]
                self._storage.save(self.path, b"".join(it + b"\n" for it in whole))
        self._storage.feed.publish(TroubleChanged())
        return Resolved(tr("{name} is saved, and takes changes again.", name=self.path.name), kept)

    def _resolve_doubt(self) -> None:
        """Write the file afresh if it is in doubt.

        An earlier process may have been blocked here, and have ended without a repair.
        """
        if is_in_doubt(self._fs, self.path):
            write_afresh(self._fs, self.path)
            end_doubt(self._fs, self.path)

    def _folded(self, data: bytes) -> T | Damaged:
        value, (*lines, tail) = copy(self._empty), data.split(b"\n")
        for number, line in enumerate(lines, 1):
            self._storage.bulk_gate.step()
            try:
                value = self._fold(value, line) if line.strip() else value
            except Invalid as error:
                where = tr("line {line}", line=number)
                return Damaged(self.path, f"{where}: {str(error).rstrip('.。')}")
        return TornTail(self.path) if tail else value
