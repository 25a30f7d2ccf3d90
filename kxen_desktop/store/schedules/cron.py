"""This module reads cron expressions as kxen does, in local time unless a zone is given.

It is not crontab, for which see `crontab.py`:
1 is Sunday, and the day of the month and the weekday must both match.
"""

import re
from datetime import datetime, timedelta, tzinfo

from cronsim import CronSim, CronSimError

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid

WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
SHORTHANDS = {
    "@HOURLY": "0 * * * *",
    "@DAILY": "0 0 * * *",
    "@WEEKLY": "0 0 * * SUN",
    "@MONTHLY": "0 0 1 * *",
    "@YEARLY": "0 0 1 1 *",
}
_YEARS = re.compile(r"(?:\*|(\d{4})(?:-(\d{4}))?)(?:/([1-9]\d?))?")
_LAST_YEAR = 2100
_CLOCK_SHIFT = timedelta(hours=2)  # The most that summer time moves a clock.


class Cron:
    def __init__(self, expression: str, zone: tzinfo | None = None) -> None:
        self._zone = zone
        text = expression.strip().upper()
        fields = SHORTHANDS.get(text, text).replace("?", "*").split()
        if not 5 <= len(fields) <= 7:
            raise Invalid(tr("It needs five fields: minute, hour, day, month and weekday."))
        fields = [re.sub(r"([A-Z]{3})[A-Z]+", r"\1", it) for it in fields]
        weekday = 4 if len(fields) == 5 else 5
        fields[weekday] = ",".join(map(_named, fields[weekday].split(",")))
        self.fields = fields
        self._years = _years_in(fields[6] if len(fields) == 7 else "*")
        try:
            if re.search(r"#|(?<!JU)L", " ".join(fields)):  # cronsim knows them; kxen does not.
                raise CronSimError("L, #")
            self._is_hourly = len(self._from(datetime.now()).hours) == 24
        except CronSimError as error:
            cause = str(error).removeprefix("Bad ")
            raise Invalid(tr("This part of it is not valid: {cause}.", cause=cause)) from None

    def __str__(self) -> str:
        return " ".join(self.fields)

    def on_any_date(self) -> "Cron":
        day = 2 if len(self.fields) == 5 else 3
        return Cron(" ".join([*self.fields[:day], "*", *self.fields[day + 1 :]]), self._zone)

    def after(self, milliseconds: int) -> int | None:
        """Return the next time.

        A time that the clocks skip comes an hour late. One that they repeat comes once, unless it
        is for every hour.
        """
        now, found = (
            datetime.fromtimestamp(milliseconds / 1000, self._zone).replace(tzinfo=None),
            list[int](),
        )
        if not (years := [it for it in self._years if it >= now.year]):
            return None
        until = datetime.max
        for wall in self._from(max(now, datetime(years[0], 1, 1)) - _CLOCK_SHIFT):
            if wall > until or wall.year > years[-1]:
                break
            readings = [
                wall.replace(tzinfo=self._zone, fold=it) for it in range(1 + self._is_hourly)
            ]
            stamps = (round(it.timestamp() * 1000) for it in readings if it.year in years)
            found += [it for it in stamps if it > milliseconds]
            until = min(until, wall + _CLOCK_SHIFT) if found else until
        return min(found, default=None)

    def upcoming(self, milliseconds: int, count: int) -> list[int]:
        following = self.after(milliseconds) if count else None
        return [following, *self.upcoming(following, count - 1)] if following else []

    def _from(self, start: datetime) -> CronSim:
        times = CronSim(" ".join(self.fields[:6]), start)
        times.day_and = True
        return times


def _named(term: str) -> str:
    def name(number: re.Match[str]) -> str:
        if not re.fullmatch("0?[1-7]", number[0]):
            raise Invalid(tr("Weekdays run from 1 for Sunday to 7, or from SUN to SAT."))
        return WEEKDAYS[int(number[0]) - 1]

    days, slash, step = term.partition("/")
    days = re.sub(r"\d+", name, days)
    return days + "-SAT" * bool(slash and days in WEEKDAYS) + slash + step


def _years_in(field: str) -> list[int]:
    years: set[int] = set()
    for term in field.split(","):
        if (found := _YEARS.fullmatch(term)) is None:
            raise Invalid(tr("This part of it is not valid: {cause}.", cause=term))
        first, last, step = found.groups()
        end = int(last or (first if first and not step else _LAST_YEAR))
        years.update(range(int(first or 1970), min(end, _LAST_YEAR) + 1, int(step or 1)))
    return sorted(years)
