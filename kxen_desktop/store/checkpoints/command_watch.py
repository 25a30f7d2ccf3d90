"""This module lets a rewind take back what commands did to files that no checkpoint holds.

Those files are copied before a turn's first command. One that changes while a command runs joins
the checkpoint, and one that changes at any other time is the user's and stays out of it.
"""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.checkpoints.scan import stamp_of
from kxen_desktop.store.checkpoints.shadow import Shadow, Snapshot
from kxen_desktop.store.checkpoints.states import State, changes_between, folders_above, is_within
from kxen_desktop.store.checkpoints.uncovered import Uncovered, find_uncovered

_log = logging.getLogger(__name__)

_HELD_AS = "before-commands"  # While this ref exists, a command may have changed what it holds.
_CLOCK_LAG_NS = 10 * 10**6  # A file's time comes from a clock that ticks this coarsely.

_Stamps = dict[str, tuple[int, ...] | None]


@dataclass
class _Round:
    """A _Round lasts from one look at the workspace to the next."""

    left_out: set[str]
    found: Uncovered
    copy: State | None = None
    stamps: _Stamps = field(default_factory=dict)
    busy: list[tuple[int, int]] = field(default_factory=list)  # When commands ran.


class CommandWatch:
    def __init__(self, shadow: Shadow) -> None:
        self._shadow = shadow
        self._guard = threading.RLock()
        self._fresh: Snapshot | None = None
        self._round: _Round | None = None
        self._running = 0
        self._busy_since = 0

    def too_large(self) -> list[Path]:
        """Return what cannot be copied, and so must be kept from a command that runs unasked."""
        with self._guard:
            if not self._shadow.has_checkpoints:
                return []
            return [self._shadow.workspace / it for it in self._this_round().found.too_large]

    def begin_command(self) -> Callable[[], None]:
        """Copy the files if that is still to do. Call the result once the command has ended."""
        with self._guard:
            if not self._shadow.has_checkpoints:
                return lambda: None
            if not self._running:
                self._start_watching()
            self._running += 1
        is_first = threading.Lock()
        return lambda: self._end_command() if is_first.acquire(blocking=False) else None

    def checkpoint(self, take: Callable[[], Snapshot | None]) -> Snapshot | None:
        """Take a checkpoint with `take`, once the last has all that belongs to it."""
        with self._guard:
            self.settle()
            self._fresh = take()
            return self._fresh

    def settle(self) -> None:
        """Bring the checkpoint up to date with what commands have done."""
        with self._guard, _logging_failure():
            if self._running:
                self._note_changes()
            ended, self._round, self._fresh = self._round, None, None
            if ended and ended.busy:
                self._note_new_files(ended)
            if copy := self._shadow.held(_HELD_AS):
                if not (ended and ended.copy):
                    self._note_after_crash(copy)
                self._shadow.let_go(_HELD_AS)
            if self._running:
                self._start_watching()

    def _this_round(self) -> _Round:
        if self._round is None:
            self._fresh = self._fresh or self._shadow.snapshot()
            self._round = _Round(set(self._fresh.state.left_out), self._uncovered(self._fresh))
        return self._round

    def _uncovered(self, snapshot: Snapshot) -> Uncovered:
        shadow = self._shadow
        return find_uncovered(shadow.workspace, snapshot.state.left_out, shadow.is_private())

    def _start_watching(self) -> None:
        shadow, current = self._shadow, self._this_round()
        stamps = self._stamps(current.found.copyable)
        if stamps != current.stamps:  # It is the first command, or the user has changed a file.
            if current.copy is None and (left := shadow.held(_HELD_AS)):
                self._note_after_crash(left)
            current.copy = self._copy(current.found.copyable)
            shadow.hold(_HELD_AS, shadow.states.save(current.copy))
        current.stamps, self._busy_since = stamps, time.time_ns() - _CLOCK_LAG_NS

    def _end_command(self) -> None:
        with self._guard, _logging_failure():
            self._running -= 1
            self._note_changes()

    def _note_changes(self) -> None:
        if (current := self._round) is None:
            return
        current.busy.append((self._busy_since, time.time_ns()))
        stamps, earlier = self._stamps(current.found.copyable), current.stamps
        if current.copy and (changed := [it for it in stamps if stamps[it] != earlier.get(it)]):
            self._note(changed, current.copy)
        current.stamps = stamps

    def _note_new_files(self, ended: _Round) -> None:
        known, unseen = set(ended.found.copyable), ended.left_out - set(ended.found.copyable)
        unseen |= set(ended.found.too_large)
        names = self._uncovered(self._shadow.snapshot()).copyable
        new = [it for it in names if it not in known and not is_within(it, unseen)]
        made = [
            name
            for name, stamp in self._stamps(new, with_folders=True).items()
            if stamp and any(start <= stamp[-1] <= end for start, end in ended.busy)
        ]
        if made:
            self._shadow.note_touched(made, {})

    def _note_after_crash(self, copy: State) -> None:
        """Nobody saw when the files changed, so each change may be a command's."""
        changes = changes_between(copy, self._copy(list(copy.entries)))
        self._note([it.path for it in changes if it.path in copy.entries], copy)

    def _note(self, names: list[str], copy: State) -> None:
        held = [it for it in names if it in copy.entries]
        if wanted := {*held, *(it for name in held for it in folders_above(name))}:
            self._shadow.note_touched(wanted, copy.entries)

    def _copy(self, names: list[str]) -> State:
        scan = self._shadow.scan()
        scan.add(names)
        return self._shadow.copy_aside(scan)

    def _stamps(self, names: list[str], *, with_folders: bool = False) -> _Stamps:
        """A folder's times follow its files, so only its mode counts unless `with_folders`."""
        top, found = str(self._shadow.workspace), dict[str, tuple[int, ...] | None]()
        for name in names:
            found[name] = None
            with suppress(OSError):
                stamp = stamp_of(os.lstat(f"{top}/{name.rstrip('/')}"))
                found[name] = stamp[:1] if name.endswith("/") and not with_folders else stamp
        return found


@contextmanager
def _logging_failure() -> Iterator[None]:
    """The copy stays held after a failure, and the next look finds it as it would after a crash."""
    try:
        yield
    except KxenError as error:
        _log.warning("A command's changes could not be added to the checkpoint", exc_info=error)
