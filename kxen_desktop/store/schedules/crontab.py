"""This module converts cron lines as people type them to and from what kxen stores.

In crontab 1 is Monday, and a day of the month with a weekday means either. kxen can only say
"both", so such a line becomes two expressions that never name the same day.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime, tzinfo
from itertools import groupby

from cronsim import CronSim, CronSimError

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.schedules.cron import SHORTHANDS, WEEKDAYS, Cron

_SHORTHANDS = SHORTHANDS | {"@MIDNIGHT": SHORTHANDS["@DAILY"], "@ANNUALLY": SHORTHANDS["@YEARLY"]}
_BOTH = "+"  # Before the weekday, it asks that the day of the month match too.


def from_crontab(line: str, zone: tzinfo | None = None) -> list[Cron]:
    """Return the expressions that together fire when `line` says. Raises Invalid."""
    text = line.strip().upper()
    fields = re.sub(r"([A-Z]{3})[A-Z]+", r"\1", _SHORTHANDS.get(text, text)).split()
    if len(fields) not in (5, 7):  # Programs differ on whether a sixth is the second or the year.
        raise Invalid(tr("It needs five fields: minute, hour, day, month and weekday."))
    at = 2 if len(fields) == 5 else 3
    day, month, weekday = fields[at : at + 3]
    day, weekday = (it.replace("?", "*") for it in (day, weekday))
    if "?" in "".join([*fields[:at], month, *fields[at + 3 :]]):
        raise Invalid(tr("This part of it is not valid: {cause}.", cause="?"))

    def on(days: str, weekdays: str) -> Cron:
        return Cron(" ".join([*fields[:at], days, month, weekdays, *fields[at + 3 :]]), zone)

    days, weekdays = _numbers(day, weekday.removeprefix(_BOTH))
    named = "*" if len(weekdays) == len(WEEKDAYS) else _listed(weekdays, WEEKDAYS.__getitem__)
    if day.startswith("*") or weekday.startswith(("*", _BOTH)):
        return [on(day, named)]
    other_days = set(range(1, 32)) - days
    if named == "*" or not other_days:
        return [on("*", "*")]
    on("*", named)  # What else is wrong is named here, and not passed by below.
    parts = []
    for pair in ((day, "*"), (_listed(other_days, str), named)):
        with suppress(Invalid):  # Its months have no such day.
            parts.append(on(*pair))
    return parts


def as_crontab(stored: str) -> str:
    """Return the line that means what a stored expression does."""
    try:
        fields = Cron(stored).fields
    except Invalid:
        return stored
    fields = ["0", *fields] if len(fields) == 5 else fields
    second, minute, hour, day, month, weekday, year = [*fields, "*"][:7]
    if not (day.startswith("*") or weekday.startswith("*")):
        weekday = _BOTH + weekday
    line = f"{minute} {hour} {day} {month} {weekday}"
    return line if (second, year) == ("0", "*") else f"{second} {line} {year}"


def upcoming(parts: list[Cron], milliseconds: int, count: int) -> list[int]:
    return sorted({time for it in parts for time in it.upcoming(milliseconds, count)})[:count]


def still_to_come(parts: list[Cron], milliseconds: int, *, once: bool) -> list[tuple[Cron, int]]:
    """Return the parts that will fire, each with its next time. Raises Invalid if none will."""
    timed = [(it, time) for it in parts if (time := it.after(milliseconds))]
    if not timed:
        raise Invalid(tr("That time never comes again."))
    return [min(timed, key=lambda it: it[1])] if once else timed


def _numbers(day: str, weekday: str) -> tuple[set[int], set[int]]:
    """Return the days of the month, and the weekdays with Sunday as 0."""
    ending_on_sunday = re.sub(r"(?<!SUN)(?<!\b0)-(SUN|0)\b", "-7", weekday)
    try:
        if re.search("[#L]", day + weekday):  # kxen could not store them.
            raise CronSimError("L, #")
        times = CronSim(f"* * {day} * {ending_on_sunday}", datetime.now())
    except CronSimError as error:
        cause = str(error).removeprefix("Bad ")
        raise Invalid(tr("This part of it is not valid: {cause}.", cause=cause)) from None
    return times.days, {it % 7 for it in times.weekdays if isinstance(it, int)}


def _listed(numbers: Iterable[int], name: Callable[[int], str]) -> str:
    terms = []
    for _, pairs in groupby(enumerate(sorted(numbers)), lambda it: it[1] - it[0]):
        run = [name(number) for _, number in pairs]
        terms += [f"{run[0]}-{run[-1]}"] if len(run) > 2 else run
    return ",".join(terms)
