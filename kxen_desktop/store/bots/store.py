"""This module holds the bots' streams, recovers them at start-up, and tracks doubts."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from pydantic import Field

from kxen_desktop.disk.durable import sweep_temp_files
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.trees import remove_tree
from kxen_desktop.language import marked
from kxen_desktop.store.base.document import RecordFile
from kxen_desktop.store.base.findings import (
    Finding,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.records import OwnRecord
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.bots import registry
from kxen_desktop.store.bots.artifacts import Artifacts
from kxen_desktop.store.bots.builder import BUILDER
from kxen_desktop.store.bots.conversation import CONVERSATION
from kxen_desktop.store.bots.definition import BOT, workspace_id
from kxen_desktop.store.bots.doubts import Doubts
from kxen_desktop.store.bots.memory import MEMORY
from kxen_desktop.store.bots.outlines import Outlines
from kxen_desktop.store.bots.registry import RECOVERY, REGISTRY
from kxen_desktop.store.bots.routine import ROUTINE
from kxen_desktop.store.bots.run import CUT_OFF, RUN, BotRun
from kxen_desktop.store.bots.stream import STAGING, Stream
from kxen_desktop.store.bots.streams import BUILDERS, Streams
from kxen_desktop.store.workspaces import Workspaces

_OVER = re.compile(rb'"payload":\{"type":"(?:completed|failed|canceled|rejected)"')
_TAIL_BYTES = 1 << 16


class Local(OwnRecord):
    confirmed: list[str] = Field(default_factory=list)  # Routines made here, or agreed to.
    folders: list[str] = Field(default_factory=list)  # A definition holds only the path's hash.


class Bots(Store):
    def __init__(
        self, storage: Storage, workspaces: Workspaces, is_writer: Callable[[], bool]
    ) -> None:
        self._storage, self._workspaces, self._is_writer = storage, workspaces, is_writer
        self._folder = folder = storage.layout / "bots"
        self.bots = Streams(storage, BOT, folder / "definitions")
        # kxen's list of bots fails once its own folder for these exists, so that is only read.
        self.builders = Streams(
            storage, BUILDER, folder / BUILDERS, folder / "definitions" / BUILDERS
        )
        # kxen looks for the builder of each test run that it sees, so ours are hidden too.
        self.runs = Streams(storage, RUN, folder / "runs", folder / "builder-runs")
        self.outlines = Outlines(storage, self.runs)
        self.conversations = Streams(storage, CONVERSATION, folder / "conversations")
        self.routines = Streams(storage, ROUTINE, folder / "routines")
        self.memories = Streams(storage, MEMORY, folder / "memory")
        self.registry = Stream(storage, REGISTRY, folder / "registry", "recovery_registry")
        self.artifacts = Artifacts(storage)
        self.local = RecordFile(storage, storage.layout.desktop / "bots.json", Local, Local())
        self.local.cost_of_setting_aside = marked("Routines wait for your yes again.")
        self.at_work: set[str] = set()  # The runs that a thread of this process has.
        self._over: set[str] = set()

    def name_of(self, bot_id: str) -> str:
        return bot.name if (bot := self.bots.find(bot_id)) else bot_id

    def folder_of(self, its_id: str) -> str | None:
        recent = [it.path for it in self._workspaces.read_or_empty()]
        known = chain(self.local.read_or_empty().folders, recent)
        return next((it for it in known if workspace_id(it) == its_id), None)

    def note(self, name: str, *values: str) -> None:
        """Add to one of the lists in `local`."""

        def added(local: Local) -> Local:
            merged = list(dict.fromkeys([*getattr(local, name), *values]))
            return local.model_copy(update={name: merged})

        self.local.update(added)

    def open_runs(self) -> list[BotRun]:
        return [it for it in self._unsettled_runs() if it.is_open]

    def reconcile(self, run_id: str, reason: str = CUT_OFF) -> None:
        """Deal with what a run that is no longer at work has left in doubt."""

        def ending(run: BotRun) -> list[Any]:
            is_canceled = run.cancellation is not None
            return run.blocking(reason) or (run.canceling(run.cancellation or "") * is_canceled)

        run = self.runs.get(run_id)
        if ending(run):
            run = self.runs[run_id].append(RECOVERY, ending)
        if run.status == "blocked":
            try:
                self._open_record(run)
            finally:
                self._storage.feed.publish(TroubleChanged())

    def recover(self) -> None:
        """Recover without running anything.

        A run with a tool that was cut off is blocked, and any other waits.
        """
        fs, staging = self._storage.fs, self._folder / STAGING
        with suppress(OSError):
            for name in fs.names(staging):
                remove_tree(fs, staging / name)
        for stream in self._streams():
            sweep_temp_files(fs, stream.folder)
        self.local.recover()
        self.artifacts.recover()
        self._hide_earlier_tests()
        for run in self._unsettled_runs():
            with suppress(KxenError):  # `findings` shows it all the same.
                self.reconcile(run.id)

    def findings(self) -> list[Finding]:
        outlines = self.outlines.all()
        sound = {self.runs[it.id] for it in outlines}
        streams = [it for it in self._streams() if it not in sound or it.is_blocked]
        found = [it for stream in streams for it in stream.findings()]
        doubts = Doubts(self._storage, self, self._is_writer).among(outlines)
        return found + self.local.findings() + self.artifacts.findings() + doubts

    def _hide_earlier_tests(self) -> None:
        """Earlier releases kept our builders' test runs among kxen's runs."""
        if ours := self._storage.fs.names(self._folder / BUILDERS):
            tests = {it.id for it in self.outlines.all() if it.is_test}
            for run_id in sorted(tests.intersection(self._storage.fs.names(self._folder / "runs"))):
                with suppress(KxenError):  # The next start tries again.
                    if self.runs.get(run_id).spec.trigger.source_id in ours:
                        self.runs.kept_apart(run_id)

    def _streams(self) -> Iterator[Stream[Any]]:
        yield self.registry
        for kind in (
            self.bots,
            self.builders,
            self.runs,
            self.conversations,
            self.routines,
            self.memories,
        ):
            yield from kind

    def _unsettled_runs(self) -> list[BotRun]:
        """Return the unsettled runs, without verifying the thousands that have plainly ended."""
        runs = []
        for stream in (it for it in self.runs if it.id not in self._over):
            with suppress(OSError), self._storage.fs.open(stream.path) as file:
                file.seek(max(file.seek(0, 2) - _TAIL_BYTES, 0))
                if _OVER.search(tail := file.read()) and tail.endswith(b"\n"):
                    self._over.add(stream.id)
                elif run := self.runs.find(stream.id):
                    runs.append(run)
        return sorted(runs, key=lambda it: it.created_at_ms)

    def _open_record(self, run: BotRun) -> None:
        doubtful = run.in_phase("outcome_marked_unknown")
        reason = doubtful[0].unknown_reason if doubtful else run.error_message or ""
        registry.open_record(
            self.registry, self.runs[run.id].ref, reason, [it.id for it in doubtful]
        )
