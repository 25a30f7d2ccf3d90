"""This module puts stored values in the user's words."""

from html import escape

from PySide6.QtCore import QCoreApplication, QDate, QDateTime, QLocale, Qt

from kxen_desktop.engine.reports.usage import Spent
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.sessions.results import UNCONFINED, WRITES_ONLY
from kxen_desktop.store.sessions.titles import readable

translate = QCoreApplication.translate

KNOWLEDGE_ICONS = {
    "rule": "scale",
    "note": "sticky-note",
    "memory": "sticky-note",
    "skill": "graduation-cap",
    "command": "square-slash",
    "invalid": "triangle-alert",
}

_LATEST_TIME = 253_402_300_799_999  # The end of year 9999; stored times may be any uint.


def session_title(meta: SessionMeta, *, bare: bool = False) -> str:
    return readable(meta.title, bare=bare)


def spending(tokens: int, unknown_calls: int) -> str:
    pieces = []
    if tokens:
        known = translate("Words", "{count} tokens").format(count=count(tokens))
        pieces.append(f"≥ {known}" if unknown_calls else known)
    if unknown_calls == 1:
        pieces.append(translate("Words", "1 UNKNOWN call"))
    elif unknown_calls:
        pieces.append(
            translate("Words", "{count} UNKNOWN calls").format(count=count(unknown_calls))
        )
    return "  ·  ".join(pieces)


def at_least(number: int, is_lower_bound: bool) -> str:
    return f"≥ {count(number)}" if is_lower_bound else count(number)


def dollars(amount: float) -> str:
    """Never 0 for what cost something."""
    if 0 < amount < 0.00005:
        return f"< ${QLocale().toString(0.0001, 'f', 4)}"
    whole, _, cents = f"{amount:.{4 if 0 < amount < 0.1 else 2}f}".partition(".")
    return f"${count(int(whole))}{QLocale().decimalPoint()}{cents}"


def cost(spent: Spent) -> str:
    if spent.dollars is None or (not spent.dollars and spent.cost_is_lower_bound):
        return translate("Words", "UNKNOWN")
    text = "≥ " * spent.cost_is_lower_bound + dollars(spent.dollars)
    return translate("Words", "{cost} (estimate)").format(cost=text) if spent.estimated else text


def spent(it: Spent) -> str:
    if it.cut_short and not it.unknown_calls:
        return f"≥ {spending(it.tokens, 0)}"
    return spending(it.tokens, it.unknown_calls)


def files_changed(files: int) -> str:
    several = translate("Words", "{count} files changed").format(count=count(files))
    return translate("Words", "1 file changed") if files == 1 else several


def line_counts(added: int, removed: int) -> str:
    return " ".join(sign + count(it) for sign, it in (("+", added), ("−", removed)) if it)


def size(size_in_bytes: int) -> str:
    return QLocale().formattedDataSize(size_in_bytes, 1, QLocale.DataSizeFormat.DataSizeSIFormat)


def date(day: str) -> str:
    return _day(QDate.fromString(day, Qt.DateFormat.ISODate).startOfDay())


def attention(findings: int) -> str:
    if findings < 2:
        one, none = (
            translate("Words", "One thing needs your attention"),
            translate("Words", "Nothing needs your attention"),
        )
        return one if findings else none
    return translate("Words", "{count} things need your attention").format(count=count(findings))


def one_line(text: str, most: int = 200) -> str:
    return " ".join(text[: most * 2].split())[:most]


def scope_name(scope: str) -> str:
    return translate("Words", "Project") if scope == "project" else translate("Words", "Personal")


def working_roles() -> list[tuple[str, str]]:
    return [
        (translate("Words", "Execution"), "execution"),
        (translate("Words", "Planning"), "planning"),
        (translate("Words", "Review"), "review"),
        (translate("Words", "Research"), "research"),
        (translate("Words", "Thinking"), "thinking"),
    ]


def tool_name(name: str) -> str:
    return one_line(name[5:].replace("__", " › ", 1) if name.startswith("mcp__") else name)


def count(number: int) -> str:
    return f"{number:,}".replace(",", QLocale().groupSeparator())


def short_day(milliseconds: int) -> str:
    """Return the time if it is today, else the day, so that it fits beside a title."""
    when = _local(milliseconds)
    return _clock(when) if when.date() == QDate.currentDate() else _day(when)


def day_and_time(milliseconds: int) -> str:
    when = _local(milliseconds)
    return _clock(when) if when.date() == QDate.currentDate() else date_and_time(milliseconds)


def date_and_time(milliseconds: int) -> str:
    when = _local(milliseconds)
    return translate("Words", "{day}, {time}").format(day=_day(when), time=_clock(when))


def duration(milliseconds: int) -> str:
    if milliseconds < 60_000:
        seconds = QLocale().toString(max(milliseconds, 100) / 1000, "f", 1)
        return translate("Words", "{seconds} s").format(seconds=seconds)
    minutes, rest = divmod(milliseconds // 1000, 60)
    return translate("Words", "{minutes} min {seconds} s").format(minutes=minutes, seconds=rest)


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, and HTML can load files. This one is always text."""
    return f"<p style='white-space:pre-wrap'>{escape(text)}</p>" if text else ""


def _local(milliseconds: int) -> QDateTime:
    return QDateTime.fromMSecsSinceEpoch(min(milliseconds, _LATEST_TIME))


def _clock(when: QDateTime) -> str:
    pattern = QLocale().timeFormat(QLocale.FormatType.ShortFormat).replace(":ss", "")
    return QLocale().toString(when.time(), pattern)


def _day(when: QDateTime) -> str:
    this_year = when.date().year() == QDate.currentDate().year()
    pattern = translate("Words", "MMM d") if this_year else translate("Words", "MMM d, yyyy")
    return QLocale().toString(when.date(), pattern)


def confinement(label: str) -> str:
    """Put the label that is kept with a command into words."""
    mechanism, *more = label.split(" + ", 2)
    if mechanism == UNCONFINED:
        return translate("Words", "No sandbox")
    words = [
        translate("Words", "Sandbox for writes only")
        if mechanism.endswith(WRITES_ONLY)
        else translate("Words", "Sandbox")
    ]
    for it in more:
        words.append(
            translate("Words", "network") if it == "network" else it.removeprefix("folder ")
        )
    return " + ".join(words)
