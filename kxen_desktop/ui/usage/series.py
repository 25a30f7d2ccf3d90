"""A range of days as the stacks of a chart."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from PySide6.QtCore import QCoreApplication

from kxen_desktop.engine.usage import Cell, Spent, total, totals_by

MOST_SERIES = 12  # As many as colours can tell apart. The rest are one more, in grey.


@dataclass(frozen=True)
class Stacks:
    days: list[str]
    names: list[str]  # The largest first, which is drawn lowest.
    values: dict[tuple[str, str], Spent]  # By day and name.

    def of(self, name: str, day: str | None = None) -> Spent:
        return total(self.values.get((it, name), Spent()) for it in ([day] if day else self.days))

    def total(self, day: str | None = None) -> Spent:
        return total(self.of(name, day) for name in self.names)


def last_days(count: int) -> list[str]:
    today = date.today()
    return [(today - timedelta(days=back)).isoformat() for back in reversed(range(count))]


def stacks_of(cells: list[Cell], days: list[str], name_of: Callable[[Cell], str]) -> Stacks:
    cells = [cell for cell in cells if cell.day in days]
    sums = totals_by(cells, name_of)
    names = sorted(sums, key=lambda name: (-sums[name].tokens, name))
    kept, others = names[:MOST_SERIES], QCoreApplication.translate("Usage", "Others")
    values = totals_by(cells, lambda it: (it.day, name_of(it) if name_of(it) in kept else others))
    return Stacks(days, kept + [others] * (len(names) > MOST_SERIES), values)


def ticks(highest: int) -> list[int]:
    """From 0 to at least `highest`, in at most five round steps."""
    power = 10 ** max(math.floor(math.log10(max(highest, 1) / 5)), 0)
    step = next(it * power for it in (1, 2, 5, 10, 20) if it * power * 5 >= highest)
    return [step * number for number in range(max(-(-highest // step), 1) + 1)]


def short_count(number: int) -> str:
    for size, suffix in ((10**15, "P"), (10**12, "T"), (10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= size:
            return f"{number / size:g}{suffix}"
    return str(number)
