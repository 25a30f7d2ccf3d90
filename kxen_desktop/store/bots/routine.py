"""This module defines the stream of a routine.

It says when a bot runs by itself, and each time that it has.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.records import Id, UInt
from kxen_desktop.store.bots.stream import StreamKind
from kxen_desktop.store.bots.values import (
    BlockedEvent,
    BotBudget,
    Part,
    Plain,
    StreamState,
    Tagged,
    check,
    now,
)
from kxen_desktop.store.schedules.cron import Cron
from kxen_desktop.store.schedules.crontab import from_crontab, still_to_come

_MOST_COUNTED = 100
_NOT_ZONES = ("localtime", "posixrules", "Factory", "posix", "right")  # Files beside the real ones.


class AtTime(Tagged):
    kind: Literal["once"] = "once"
    at_ms: UInt


class ByCron(Tagged):
    kind: Literal["cron"] = "cron"
    expression: str


def zone_named(name: str) -> ZoneInfo:
    if name.partition("/")[0] not in _NOT_ZONES:
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            return ZoneInfo(name)
    raise Invalid(tr("“{name}” is not a time zone, such as Europe/Paris.", name=name))


class Timetable(Plain):
    expression: Annotated[AtTime | ByCron, Field(discriminator="kind")]
    timezone: str
    misfire: Literal["skip", "run_once"] = "run_once"
    max_lateness_ms: UInt = 3_600_000

    def after(self, time: int) -> int | None:
        if isinstance(self.expression, AtTime):
            return self.expression.at_ms if self.expression.at_ms > time else None
        return Cron(self.expression.expression, zone_named(self.timezone)).after(time)

    def due(self, since: int, until: int) -> tuple[int, int] | None:
        """Return the latest time due in between, and how many came before it, up to a limit."""
        times: list[int] = []
        while len(times) <= _MOST_COUNTED:
            following = self.after(times[-1] if times else since)
            if following is None or following > until:
                return (times[-1], len(times) - 1) if times else None
            times.append(following)
        latest, too_late = times[-1], until + 1  # After months, stepping would take too long.
        while too_late - latest > 1:
            middle = (latest + too_late) // 2
            if (following := self.after(middle - 1)) is not None and following <= until:
                latest = following
            else:
                too_late = middle
        return latest, _MOST_COUNTED


def timetables(line: str, zone: str, earlier: Timetable | None, *, once: bool) -> list[Timetable]:
    """Return what a typed cron line is stored as. All else is kept from an `earlier` one."""
    made = []
    for part, time in still_to_come(from_crontab(line, zone_named(zone)), now_ms(), once=once):
        when = AtTime(at_ms=time) if once else ByCron(expression=str(part))
        timetable = earlier or Timetable(expression=when, timezone=zone)
        made.append(timetable.but(expression=when, timezone=zone))
    return made


class FollowCurrent(Tagged):
    kind: Literal["follow_current"] = "follow_current"


class Pinned(Tagged):
    kind: Literal["pinned"] = "pinned"
    revision_id: Id


class Plan(Plain):
    bot_id: Id
    name: str
    schedule: Timetable
    context_mode: Literal["isolated", "continue_conversation"] = "isolated"
    target_conversation_id: Id | None = None
    input: list[Part]
    budget_override: BotBudget | None = None
    revision_policy: FollowCurrent | Pinned = Field(
        default_factory=FollowCurrent, discriminator="kind"
    )
    failure_threshold: int = Field(3, ge=1, le=255)


class Occurrence(Plain):
    occurrence_id: Id
    scheduled_at_ms: UInt
    observed_at_ms: UInt
    missed_before: UInt = 0
    manual: bool = False
    status: Literal["recorded", "skipped", "run_linked", "completed", "failed", "blocked"]
    resolved_revision_id: Id | None = None
    run_id: Id | None = None
    error: str | None = None


class Planned(Tagged):
    type: Literal["created"] = "created"
    routine_id: Id
    definition: Plan
    next_scheduled_at_ms: UInt | None = None
    at_ms: UInt = now()


class Replanned(Tagged):
    type: Literal["updated"] = "updated"
    definition: Plan
    next_scheduled_at_ms: UInt | None = None
    at_ms: UInt = now()


class Paused(Tagged):
    type: Literal["paused"] = "paused"
    reason: str
    at_ms: UInt = now()


class Resumed(Tagged):
    type: Literal["resumed"] = "resumed"
    next_scheduled_at_ms: UInt | None = None
    at_ms: UInt = now()


class Occurred(Tagged):
    type: Literal["occurrence_recorded", "occurrence_skipped"]
    occurrence: Occurrence
    next_scheduled_at_ms: UInt | None = None
    at_ms: UInt = now()


class RunLinked(Tagged):
    type: Literal["run_linked"] = "run_linked"
    occurrence_id: Id
    run_id: Id
    at_ms: UInt = now()


class WentWell(Tagged):
    type: Literal["occurrence_completed"] = "occurrence_completed"
    occurrence_id: Id
    at_ms: UInt = now()


class WentWrong(Tagged):
    type: Literal["occurrence_failed"] = "occurrence_failed"
    occurrence_id: Id
    error: str
    at_ms: UInt = now()


class RoutineTrashed(Tagged):
    type: Literal["trashed"] = "trashed"
    at_ms: UInt = now()


@dataclass
class Routine(StreamState):
    given: Plan | None = None
    occurrences: dict[str, Occurrence] = field(default_factory=dict)
    next_at_ms: int | None = None
    observed_at_ms: int = 0
    failures: int = 0  # In a row.
    reason: str | None = None  # Why it is paused or blocked.

    @property
    def plan(self) -> Plan:
        assert self.given is not None
        return self.given

    @property
    def unfinished(self) -> list[Occurrence]:
        return [it for it in self.occurrences.values() if it.status in ("recorded", "run_linked")]


_Progress = RunLinked | WentWell | WentWrong
_Events = (
    Planned | Replanned | Paused | Resumed | Occurred | _Progress | RoutineTrashed | BlockedEvent
)
_FROM = {
    "created": ("",),
    "resumed": ("paused",),
    **dict.fromkeys(("paused", "occurrence_recorded", "occurrence_skipped"), ("active",)),
}


def _apply(routine: Routine, event: _Events) -> None:
    routine.require(event.type, *_FROM.get(event.type, ("active", "paused")))
    if isinstance(event, Planned | Replanned | Resumed):
        check(getattr(event, "routine_id", routine.id) == routine.id, event.type)
        routine.given = getattr(event, "definition", routine.given)
        routine.next_at_ms, routine.observed_at_ms = event.next_scheduled_at_ms, event.at_ms
        routine.failures = 0
        if not isinstance(event, Replanned):
            routine.status, routine.reason = "active", None
    elif isinstance(event, Occurred):
        it = event.occurrence
        check(it.occurrence_id not in routine.occurrences, event.type)
        routine.occurrences[it.occurrence_id], routine.next_at_ms = it, event.next_scheduled_at_ms
        routine.observed_at_ms = routine.observed_at_ms if it.manual else it.observed_at_ms
    elif isinstance(event, Paused | RoutineTrashed | BlockedEvent):
        routine.status, routine.reason = event.type, getattr(event, "reason", None)
    else:
        _progress(routine, event)


def _progress(routine: Routine, event: _Progress) -> None:
    check(event.occurrence_id in routine.occurrences, event.type)
    it = routine.occurrences[event.occurrence_id]
    check(it.status == ("recorded" if isinstance(event, RunLinked) else "run_linked"), event.type)
    if isinstance(event, RunLinked):
        it = it.but(status="run_linked", run_id=event.run_id)
    elif isinstance(event, WentWell):
        it, routine.failures = it.but(status="completed"), 0
    else:
        it, routine.failures = it.but(status="failed", error=event.error), routine.failures + 1
    routine.occurrences[it.occurrence_id] = it


ROUTINE = StreamKind(
    "routine", "rtevt", Annotated[_Events, Field(discriminator="type")], Routine, _apply
)
