"""This module turns a range of days into the stacks of a chart."""

import math
from bisect import bisect_left
from collections.abc import Callable
from datetime import date, timedelta
from functools import cached_property
from itertools import product

from PySide6.QtCore import QCoreApplication

from kxen_desktop.engine.reports.usage import Cell, Spent, totals_by
from kxen_desktop.frozen import frozen

MOST_SERIES = 12  # As many as colours can tell apart. The rest are one more, in grey.
_MOST_DAYS = 3653
_NOTHING = Spent()


@frozen
class Stacks:
    days: list[str]
    names: list[str]  # The largest first, which is drawn lowest.
    values: dict[tuple[str, str], Spent]  # By day and name.

    def of(self, name: str, day: str | None = None) -> Spent:
        return self._sums.get((day, name), _NOTHING)

    def total(self, day: str | None = None) -> Spent:
        return self._sums.get((day, None), _NOTHING)

    @cached_property
    def _sums(self) -> dict[tuple[str | None, str | None], Spent]:
        sums: dict[tuple[str | None, str | None], Spent] = {}
        for (day, name), spent in self.values.items():
            for key in product((day, None), (name, None)):
                sums[key] = sums[key] + spent if key in sums else spent
        return sums


def days_spanned(cells: list[Cell]) -> int:
    """Count the days from the first that has a cell to today."""
    days = last_days(_MOST_DAYS)
    first = min((cell.day for cell in cells if cell.day >= days[0]), default=days[-1])
    return len(days) - bisect_left(days, first)


def last_days(count: int) -> list[str]:
    today = date.today()
    return [(today - timedelta(days=back)).isoformat() for back in reversed(range(count))]


def stacks_of(cells: list[Cell], days: list[str], name_of: Callable[[Cell], str]) -> Stacks:
    shown = set(days)
    cells = [cell for cell in cells if cell.day in shown]
    sums = totals_by(cells, name_of)
    names = sorted(sums, key=lambda name: (-sums[name].tokens, name))
    kept, others = names[:MOST_SERIES], QCoreApplication.translate("Usage", "Others")
    values = totals_by(cells, lambda it: (it.day, name_of(it) if name_of(it) in kept else others))
    return Stacks(days, kept + [others] * (len(names) > MOST_SERIES), values)


def ticks(highest: int) -> list[int]:
    """Return ticks from 0 to at least `highest`, in at most five round steps."""
    power = 10 ** max(math.floor(math.log10(max(highest, 1) / 5)), 0)
    step = next(it * power for it in (1, 2, 5, 10, 20) if it * power * 5 >= highest)
    return [step * number for number in range(max(-(-highest // step), 1) + 1)]


def short_count(number: int) -> str:
    for size, suffix in ((10**15, "P"), (10**12, "T"), (10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= size:
            return f"{number / size:g}{suffix}"
    return str(number)
