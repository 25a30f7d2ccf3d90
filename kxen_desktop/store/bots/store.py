"""The bots' streams, what start-up makes of them, and what is in doubt."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any

from pydantic import Field

from kxen_desktop.disk.durable import locked, sweep_temp_files
from kxen_desktop.disk.errors import KxenError, LockBusy
from kxen_desktop.disk.trees import remove_tree
from kxen_desktop.language import marked, tr
from kxen_desktop.store.bots import registry
from kxen_desktop.store.bots.artifacts import Artifacts
from kxen_desktop.store.bots.builder import BUILDER
from kxen_desktop.store.bots.conversation import CONVERSATION
from kxen_desktop.store.bots.definition import BOT, Moved, workspace_id
from kxen_desktop.store.bots.memory import MEMORY
from kxen_desktop.store.bots.registry import RECOVERY, REGISTRY
from kxen_desktop.store.bots.routine import ROUTINE
from kxen_desktop.store.bots.run import CUT_OFF, RUN, BotRun
from kxen_desktop.store.bots.stream import STAGING, Stream
from kxen_desktop.store.bots.streams import BUILDERS, Streams
from kxen_desktop.store.bots.values import OWNER, Ref
from kxen_desktop.store.document import RecordFile
from kxen_desktop.store.errors import Damaged
from kxen_desktop.store.findings import (
    Evidence,
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.place import Place
from kxen_desktop.store.records import OwnRecord
from kxen_desktop.store.workspaces import Workspaces

_OVER = re.compile(rb'"payload":\{"type":"(?:completed|failed|canceled|rejected)"')
_TAIL_BYTES = 1 << 16
_MOST_JOURNAL_LINES = 20


class Local(OwnRecord):
    confirmed: list[str] = Field(default_factory=list)  # Routines made here, or agreed to.
    folders: list[str] = Field(default_factory=list)  # A definition holds only the path's hash.


class Bots(Store):
    def __init__(self, place: Place, workspaces: Workspaces, is_writer: Callable[[], bool]) -> None:
        self._place, self._workspaces, self._is_writer = place, workspaces, is_writer
        self._folder = folder = place.layout / "bots"
        self.bots = Streams(place, BOT, folder / "definitions")
        # kxen's list of bots fails once its own folder for these exists, so that is only read.
        self.builders = Streams(
            place, BUILDER, folder / BUILDERS, folder / "definitions" / BUILDERS
        )
        self.runs = Streams(place, RUN, folder / "runs")
        self.conversations = Streams(place, CONVERSATION, folder / "conversations")
        self.routines = Streams(place, ROUTINE, folder / "routines")
        self.memories = Streams(place, MEMORY, folder / "memory")
        self.registry = Stream(place, REGISTRY, folder / "registry", "recovery_registry")
        self.artifacts = Artifacts(place)
        self.local = RecordFile(place, place.layout.desktop / "bots.json", Local, Local())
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
                self._place.feed.publish(TroubleChanged())

    def recover(self) -> None:
        """Runs nothing. A run with a tool that was cut off is blocked, and any other waits."""
        fs, staging = self._place.fs, self._folder / STAGING
        with suppress(OSError):
            for name in fs.names(staging):
                remove_tree(fs, staging / name)
        for stream in self._streams():
            sweep_temp_files(fs, stream.folder)
        self.local.recover()
        self.artifacts.recover()
        for run in self._unsettled_runs():
            with suppress(KxenError):  # `findings` shows it all the same.
                self.reconcile(run.id)

    def findings(self) -> list[Finding]:
        found = [it for stream in self._streams() for it in stream.findings()]
        return found + self.local.findings() + self.artifacts.findings() + self._doubts()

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
        """Without verifying the thousands that have plainly ended."""
        runs = []
        for stream in (it for it in self.runs if it.id not in self._over):
            with suppress(OSError), self._place.fs.open(stream.path) as file:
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

    def _doubts(self) -> list[Finding]:
        records = {}
        with suppress(Damaged):
            records = self.registry.read().latest
        found: dict[Ref, Finding] = {}
        for run in self.runs.all():
            record = records.get(ref := self.runs[run.id].ref)
            if (run.status == "blocked" or self._is_cut_off(run)) and not (
                record and record.resolved_at_ms
            ):
                found[ref] = self._blocked_run(run)
        for bot in self.bots.all():
            if bot.status == "blocked":
                found[self.bots[bot.id].ref] = self._blocked_bot(bot.id, bot.blocked_reason)
        for talk in self.conversations.all():
            if talk.status == "blocked":
                stream = self.conversations[talk.id]
                found[stream.ref] = self._blocked_for_good(stream, talk.blocked_reason)
        for routine in self.routines.all():
            if routine.status == "blocked":
                its_stream = self.routines[routine.id]
                found[its_stream.ref] = self._blocked_for_good(its_stream, routine.reason)
        for ref, record in records.items():
            if ref not in found and record.resolved_at_ms is None:
                found[ref] = self._lone_record(record)
        return list(found.values())

    def _is_cut_off(self, run: BotRun) -> bool:
        """Before start-up has blocked it, or if blocking it could not be saved."""
        if run.id in self.at_work or not run.blocking():
            return False
        if self._is_writer():
            return bool(self.runs.get(run.id).blocking())
        with suppress(LockBusy), locked(self._place.fs, self._place.layout / "instance.lock"):
            return True
        return False

    def _blocked_run(self, run: BotRun) -> Finding:
        def clear() -> Resolved:
            self.reconcile(run.id)
            return self._resolve(self.runs[run.id].ref, tr("Noted. The run stays blocked."))

        is_unknown = bool(run.in_phase("started", "outcome_marked_unknown"))
        journal = [
            f"{it.intent.capability_id} {it.intent.arguments_json[:200]}: "
            + ("UNKNOWN" if it.phase in ("started", "outcome_marked_unknown") else it.phase)
            for it in run.operations.values()
        ]
        reason = tr(
            "A tool of “{bot}” was cut off, so it may have had all, some or none of its effect.",
            bot=self.name_of(run.spec.bot_id),
        )
        excerpt = "\n".join(journal[-_MOST_JOURNAL_LINES:])
        return Finding(
            FindingKind.UNKNOWN,
            run.id,
            tr("The outcome of a bot's tool call is UNKNOWN")
            if is_unknown
            else tr("A bot's run is blocked"),
            reason if is_unknown else run.error_message or "",
            tr("It is never tried again by itself. Check what it did, then start a new run."),
            Evidence(self.runs[run.id].path, None, excerpt, run.error_message or ""),
            (Remedy("acknowledge", tr("Clear"), clear),),
        )

    def _blocked_bot(self, bot_id: str, reason: str | None) -> Finding:
        stream = self.bots[bot_id]

        def lift(how: str) -> Resolved:
            stream.append(
                OWNER, lambda it: [Moved(type="recovery_cleared")] * (it.status == "blocked")
            )
            return self._resolve(stream.ref, tr("The bot is paused, and can be resumed."), how)

        return Finding(
            FindingKind.UNFINISHED,
            bot_id,
            tr("The bot “{bot}” is blocked", bot=self.name_of(bot_id)),
            reason or "",
            tr("Its revisions are kept. Either action leaves it paused."),
            Evidence(stream.path),
            (
                Remedy("repair", tr("Repair"), partial(lift, "repaired")),
                Remedy("clear", tr("Clear"), partial(lift, "cleared")),
            ),
        )

    def _blocked_for_good(self, stream: Stream[Any], reason: str | None) -> Finding:
        return Finding(
            FindingKind.UNFINISHED,
            stream.id,
            tr("A bot's conversation or routine is blocked"),
            reason or "",
            tr("It can still be read. It cannot go on, so make a new one."),
            Evidence(stream.path),
        )

    def _lone_record(self, record: registry.Doubt) -> Finding:
        clear = partial(self._resolve, record.aggregate, tr("Noted."))
        return Finding(
            FindingKind.UNKNOWN,
            record.aggregate.id,
            tr("Something that a bot did is in doubt"),
            record.reason,
            tr("Nothing is tried again by itself."),
            Evidence(self.registry.path, excerpt="\n".join(record.evidence)),
            (Remedy("acknowledge", tr("Clear"), clear),)
            * (record.aggregate.kind in ("bot", "bot_run")),
        )

    def _resolve(self, subject: Ref, text: str, how: str = "cleared") -> Resolved:
        registry.resolve(self.registry, subject, f"{how} by the owner")  # English
        self._place.feed.publish(TroubleChanged())
        return Resolved(text)
