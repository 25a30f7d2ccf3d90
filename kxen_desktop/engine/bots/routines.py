"""This module saves routines, and turns each time that is due into one run."""

import hashlib
from collections.abc import Iterator

from kxen_desktop.engine.bots.dispatch import post_once, post_result
from kxen_desktop.engine.bots.queueing import current_revision, queue, spec_of
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.line_file import TornTail
from kxen_desktop.store.bots.conversation import Post
from kxen_desktop.store.bots.routine import (
    Occurred,
    Occurrence,
    Paused,
    Pinned,
    Plan,
    Planned,
    Replanned,
    Resumed,
    Routine,
    RoutineTrashed,
    RunLinked,
    Timetable,
    WentWell,
    WentWrong,
)
from kxen_desktop.store.bots.run import Trigger
from kxen_desktop.store.bots.store import Bots
from kxen_desktop.store.bots.values import OWNER, Data, System, Tagged, Text, derived

_SCHEDULER = System(actor="scheduler")


class Routines:
    def __init__(self, store: Bots) -> None:
        self._store, self._streams = store, store.routines

    def unconfirmed(self) -> list[str]:
        agreed = self._store.local.read_or_empty().confirmed
        return [
            it.id for it in self._streams.all() if it.status == "active" and it.id not in agreed
        ]

    def save(self, plan: Plan, routine_id: str | None = None) -> str:
        if not plan.name.strip():
            raise Invalid(tr("Give the routine a name."))
        current_revision(self._store.bots.get(plan.bot_id))
        if (following := plan.schedule.after(now_ms())) is None:
            raise Invalid(tr("That time never comes again."))
        its_id = routine_id or new_id("routine")
        self._store.note("confirmed", its_id)
        event: Tagged = Replanned(definition=plan, next_scheduled_at_ms=following)
        if routine_id is None:
            event = Planned(routine_id=its_id, definition=plan, next_scheduled_at_ms=following)
        self._streams[its_id].append(OWNER, [event])
        return its_id

    def save_each(self, plan: Plan, schedules: list[Timetable], routine_id: str | None) -> None:
        """Save the first timetable as that routine's.

        Each other timetable gets a routine in the same state.
        """
        first = self.save(plan.but(schedule=schedules[0]), routine_id)
        for schedule in schedules[1:]:
            other = self.save(plan.but(schedule=schedule))
            if self._streams.get(first).status == "paused":
                self.pause(other)

    def pause(self, routine_id: str, reason: str = "") -> None:
        paused = Paused(reason=reason or tr("You paused it."))
        self._streams[routine_id].append(OWNER, lambda it: [paused] * (it.status == "active"))

    def resume(self, routine_id: str) -> None:
        plan = self._streams.get(routine_id).plan
        current_revision(self._store.bots.get(plan.bot_id))
        self._store.note("confirmed", routine_id)
        resumed = Resumed(next_scheduled_at_ms=plan.schedule.after(now_ms()))
        self._streams[routine_id].append(OWNER, [resumed])

    def remove(self, routine_id: str) -> None:
        self._streams[routine_id].append(OWNER, [RoutineTrashed()])

    def fire(self, routine_id: str, now: int, *, by_hand: bool = False) -> str | None:
        """Record the latest time that is due. Returns the occurrence, if it is to run."""
        fired: list[str] = []

        def occurred(routine: Routine) -> list[Tagged]:
            schedule = routine.plan.schedule
            due = (now, 0) if by_hand else schedule.due(routine.observed_at_ms, now)
            its_id = new_id("occ") if by_hand or not due else _occurrence_id(routine_id, due[0])
            if routine.status != "active" or not due or its_id in routine.occurrences:
                return []
            it = Occurrence(
                occurrence_id=its_id,
                scheduled_at_ms=due[0],
                observed_at_ms=now,
                missed_before=due[1],
                manual=by_hand,
                status="recorded",
                resolved_revision_id=self._revision_id(routine.plan),
            )
            if reason := _why_not(routine, it):
                it = it.but(status="skipped", resolved_revision_id=None, error=reason)
            fired.extend([its_id] * (not reason))
            return [
                Occurred(
                    type="occurrence_skipped" if reason else "occurrence_recorded",
                    occurrence=it,
                    next_scheduled_at_ms=routine.next_at_ms if by_hand else schedule.after(now),
                )
            ]

        if by_hand or occurred(self._streams.get(routine_id)):  # Most ticks need no lock.
            fired.clear()
            self._streams[routine_id].append(_SCHEDULER, occurred)
        return next(iter(fired), None)

    def settle(self, routine: Routine) -> Iterator[tuple[str, str]]:
        """Yields each run that is queued, with its occurrence, and takes in those that are over."""
        for it in routine.unfinished if routine.status in ("active", "paused") else []:
            if it.status == "run_linked":
                self._take_in(routine.id, it)
            elif self._store.bots.get(routine.plan.bot_id).status == "active":
                yield self._queue(routine, it), it.occurrence_id

    def _revision_id(self, plan: Plan) -> str:
        current = current_revision(self._store.bots.get(plan.bot_id))
        policy = plan.revision_policy
        return (policy if isinstance(policy, Pinned) else current).revision_id

    def _queue(self, routine: Routine, it: Occurrence) -> str:
        plan, store = routine.plan, self._store
        revisions = {each.revision_id: each for each in store.bots.get(plan.bot_id).revisions}
        if (revision := revisions.get(it.resolved_revision_id or self._revision_id(plan))) is None:
            raise Invalid(tr("There is no {id}.", id=it.resolved_revision_id))
        if talk_id := plan.target_conversation_id:
            post = Post(
                message_id=derived("bmsg", it.occurrence_id, "routine"),
                conversation_id=talk_id,
                actor=_SCHEDULER,
                kind="status",
                parts=[each for each in plan.input if isinstance(each, Text | Data)],
            )
            post_once(store, post)
        run_id = derived("brun", it.occurrence_id, revision.revision_id, "0")
        trigger = Trigger(kind="routine", source_id=routine.id, occurrence_id=it.occurrence_id)
        spec = spec_of(run_id, plan.bot_id, revision, trigger, plan.input, plan.budget_override)
        key = derived("rqueue", it.occurrence_id, revision.revision_id)
        queue(store, _SCHEDULER, spec.but(conversation_id=talk_id), key)
        linked = RunLinked(occurrence_id=it.occurrence_id, run_id=run_id)
        self._streams[routine.id].append(_SCHEDULER, [linked])
        return run_id

    def _take_in(self, routine_id: str, it: Occurrence) -> None:
        try:
            run = self._store.runs.get(it.run_id or "")
        except TornTail:  # It can be repaired.
            return
        except (Damaged, Invalid):
            error: str | None = tr("Its run cannot be read, so the outcome is UNKNOWN.")
        else:
            talk = self._store.conversations.find(run.spec.conversation_id or "")
            if run.is_open or (talk and talk.status == "paused"):
                return
            if talk:
                post_result(self._store, run)
            error = None if run.status == "completed" else run.error_message or run.status

        def taken_in(routine: Routine) -> list[Tagged]:
            if error is None:
                return [WentWell(occurrence_id=it.occurrence_id)]
            failed, count = (
                WentWrong(occurrence_id=it.occurrence_id, error=error),
                routine.failures + 1,
            )
            if routine.status == "active" and count >= routine.plan.failure_threshold:
                return [
                    failed,
                    Paused(reason=tr("Runs that failed in a row: {count}.", count=count)),
                ]
            return [failed]

        self._streams[routine_id].append(_SCHEDULER, taken_in)


def _occurrence_id(routine_id: str, time: int) -> str:
    return f"occ_{hashlib.sha256(f'{routine_id}:{time}'.encode()).hexdigest()}"


def _why_not(routine: Routine, it: Occurrence) -> str:
    schedule = routine.plan.schedule
    if routine.unfinished:  # Or runs would pile up behind one that waits for the user.
        return tr("The run before it was not over.")
    is_late = it.observed_at_ms - it.scheduled_at_ms > schedule.max_lateness_ms
    if is_late or (it.missed_before and schedule.misfire == "skip"):
        return tr("The app was not running at that time.")
    return ""
