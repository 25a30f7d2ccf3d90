"""This module reports blocked bots and runs as findings.

It offers the repair and clearing that the format allows.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from kxen_desktop.disk.durable import locked
from kxen_desktop.disk.errors import LockBusy
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.base.findings import (
    Evidence,
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    TroubleChanged,
)
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.ways_out import Acknowledgement
from kxen_desktop.store.bots import registry
from kxen_desktop.store.bots.definition import Moved
from kxen_desktop.store.bots.outlines import Outline
from kxen_desktop.store.bots.run import OPEN, BotRun
from kxen_desktop.store.bots.stream import Stream
from kxen_desktop.store.bots.values import OWNER, Ref

if TYPE_CHECKING:
    from kxen_desktop.store.bots.store import Bots

_MOST_JOURNAL_LINES = 20


class Doubts:
    def __init__(self, storage: Storage, store: "Bots", is_writer: Callable[[], bool]) -> None:
        self._storage, self._store, self._is_writer = storage, store, is_writer

    def among(self, runs: list[Outline]) -> list[Finding]:
        records = {}
        with suppress(Damaged):
            records = self._store.registry.read().latest
        found: dict[Ref, Finding] = {}
        for it in (it for it in runs if it.status in ("blocked", *OPEN)):
            record = records.get(ref := self._store.runs[it.id].ref)
            run = None if record and record.resolved_at_ms else self._store.runs.find(it.id)
            if run and (run.status == "blocked" or self._is_cut_off(run)):
                found[ref] = self._blocked_run(run)
        for bot in self._store.bots.all():
            if bot.status == "blocked":
                found[self._store.bots[bot.id].ref] = self._blocked_bot(bot.id, bot.blocked_reason)
        for talk in self._store.conversations.all():
            if talk.status == "blocked":
                stream = self._store.conversations[talk.id]
                found[stream.ref] = self._blocked_for_good(stream, talk.blocked_reason)
        for routine in self._store.routines.all():
            if routine.status == "blocked":
                its_stream = self._store.routines[routine.id]
                found[its_stream.ref] = self._blocked_for_good(its_stream, routine.reason)
        for ref, record in records.items():
            if ref not in found and record.resolved_at_ms is None:
                found[ref] = self._lone_record(record)
        return [it for it in found.values() if not self._noted(it.subject).is_given]

    def _noted(self, its_id: str) -> Acknowledgement:
        """kxen's registry can clear only a bot or a run, so the rest is noted by us."""
        return Acknowledgement(self._storage, "bots", its_id)

    def _is_cut_off(self, run: BotRun) -> bool:
        """Before start-up has blocked it, or if blocking it could not be saved."""
        if run.id in self._store.at_work or not run.blocking():
            return False
        if self._is_writer():
            return bool(self._store.runs.get(run.id).blocking())
        with suppress(LockBusy), locked(self._storage.fs, self._storage.layout / "instance.lock"):
            return True
        return False

    def _blocked_run(self, run: BotRun) -> Finding:
        def clear() -> Resolved:
            self._store.reconcile(run.id)
            return self._resolve(self._store.runs[run.id].ref, tr("Noted. The run stays blocked."))

        is_unknown = bool(run.in_phase("started", "outcome_marked_unknown"))
        journal = [
            f"{it.intent.capability_id} {it.intent.arguments_json[:200]}: "
            + ("UNKNOWN" if it.phase in ("started", "outcome_marked_unknown") else it.phase)
            for it in run.operations.values()
        ]
        reason = tr(
            "A tool of “{bot}” was cut off, so it may have had all, some or none of its effect.",
            bot=self._store.name_of(run.spec.bot_id),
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
            Evidence(self._store.runs[run.id].path, None, excerpt, run.error_message or ""),
            (Remedy("acknowledge", tr("Clear"), clear),),
        )

    def _blocked_bot(self, bot_id: str, reason: str | None) -> Finding:
        stream = self._store.bots[bot_id]

        def lift(how: str) -> Resolved:
            stream.append(
                OWNER, lambda it: [Moved(type="recovery_cleared")] * (it.status == "blocked")
            )
            return self._resolve(stream.ref, tr("The bot is paused, and can be resumed."), how)

        return Finding(
            FindingKind.UNFINISHED,
            bot_id,
            tr("The bot “{bot}” is blocked", bot=self._store.name_of(bot_id)),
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
            (self._noted(stream.id).remedy(),),
        )

    def _lone_record(self, record: registry.Doubt) -> Finding:
        clear = partial(self._resolve, record.aggregate, tr("Noted."))
        remedy = Remedy("acknowledge", tr("Clear"), clear)
        if record.aggregate.kind not in ("bot", "bot_run"):
            remedy = self._noted(record.aggregate.id).remedy()
        return Finding(
            FindingKind.UNKNOWN,
            record.aggregate.id,
            tr("Something that a bot did is in doubt"),
            record.reason,
            tr("Nothing is tried again by itself."),
            Evidence(self._store.registry.path, excerpt="\n".join(record.evidence)),
            (remedy,),
        )

    def _resolve(self, subject: Ref, text: str, how: str = "cleared") -> Resolved:
        registry.resolve(self._store.registry, subject, f"{how} by the owner")  # English
        self._storage.feed.publish(TroubleChanged())
        return Resolved(text)
