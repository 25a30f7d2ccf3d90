"""This module puts a cron expression in words."""

import re

from cronsim import CronSimError
from cronsim.explain import explain
from PySide6.QtCore import QDateTime, QLocale

from kxen_desktop.store.schedules.cron import WEEKDAYS, Cron
from kxen_desktop.ui import display

translate = display.translate


def in_words(cron: Cron) -> str:
    text = str(cron)
    if found := re.fullmatch(r"\*/([2-6]|1[025]|[23]0) \* \* \* \*", text):
        return translate("Schedule", "Every {count} minutes").format(count=found[1])
    if text == "0 * * * *":
        return translate("Schedule", "Every hour")
    if found := re.fullmatch(r"(\d+) (\d+) (\*|\d+) \* (\S+)", text):
        time, day, weekdays = f"{int(found[2]):02}:{int(found[1]):02}", found[3], found[4]
        if weekdays == "*":
            daily = translate("Schedule", "Every day at {time}")
            monthly = translate("Schedule", "On day {day} of each month at {time}")
            return (daily if day == "*" else monthly).format(time=time, day=day)
        if day == "*" and "/" not in weekdays:
            days = _day_names(weekdays)
            return translate("Schedule", "{days} at {time}").format(days=days, time=time)
    return _unusual(cron)


def parts_in_words(parts: list[Cron]) -> list[str]:
    """Return each part in words.

    A second part leaves out the dates of the first, which is not worth saying.
    """
    first, *others = parts
    return [in_words(it) for it in (first, *(it.on_any_date() for it in others))]


def weekday_and_time(milliseconds: int) -> str:
    weekday = QDateTime.fromMSecsSinceEpoch(milliseconds).date().dayOfWeek()
    name = QLocale().dayName(weekday, QLocale.FormatType.ShortFormat)
    return f"{name} {display.day_and_time(milliseconds)}"


def _unusual(cron: Cron) -> str:
    """cronsim's words are English, and would take a day and a weekday for alternatives."""
    fields = cron.fields[:6]
    try:
        text = explain(" ".join([*fields[:-1], "*"]))
    except (CronSimError, ValueError):
        return str(cron)
    limits = [_day_names(fields[-1]), *cron.fields[6:]]
    only = ", ".join(it for it in limits if it != "*")
    return (
        translate("Schedule", "{when}, only: {days}").format(when=text, days=only) if only else text
    )


def _day_names(field: str) -> str:
    named = re.sub(r"[A-Z]{3}", lambda it: QLocale().dayName(WEEKDAYS.index(it[0]) or 7), field)
    return named.replace(",", ", ").replace("-", " – ")
