"""This module reports usage and cost by day, provider, model, session and workspace."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import field, replace
from typing import Literal, TypeVar

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.reports.tariffs import PastTariffs
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.catalog import Rates
from kxen_desktop.store.usage.budgets import DailyBudget
from kxen_desktop.store.usage.calls import Call
from kxen_desktop.store.usage.imports import TOOL_NAMES, ImportedSpending
from kxen_desktop.store.usage.records import (
    SYSTEM_SCOPE_PREFIX,
    TREND_SCOPE,
    LedgerEntry,
    PriceSource,
    ProviderDay,
    Tariff,
)

K = TypeVar("K")
# A hosted agent reports its own cost. Earlier releases noted only that a price was from a table.
CostSource = PriceSource | Literal["agent", "table"]


@frozen
class Spent:
    input: int = 0
    output: int = 0
    cached: int = 0  # Of the input.
    unknown_calls: int = 0
    cut_short: int = 0  # Counts that stopped early, for which an earlier release noted no UNKNOWN.
    dollars: float | None = None  # None if no part of it has a price.
    estimated: bool = False
    unpriced: bool = False  # Some of its cost is not known.
    sources: frozenset[CostSource] = frozenset()
    free_gaps: int = 0  # Those of the UNKNOWN and cut-short calls that cost nothing either way.

    @property
    def tokens(self) -> int:
        return self.input + self.output

    @property
    def is_lower_bound(self) -> bool:
        return bool(self.unknown_calls or self.cut_short)

    @property
    def cost_is_lower_bound(self) -> bool:
        return self.unpriced or self.unknown_calls + self.cut_short > self.free_gaps

    def beyond(self, part: "Spent") -> "Spent":
        unknown = max(self.unknown_calls - part.unknown_calls, 0)
        return Spent(
            max(self.input - part.input, 0),
            max(self.output - part.output, 0),
            unknown_calls=unknown,
        )

    def __add__(self, other: "Spent") -> "Spent":
        prices = [it for it in (self.dollars, other.dollars) if it is not None]
        return Spent(
            self.input + other.input,
            self.output + other.output,
            self.cached + other.cached,
            self.unknown_calls + other.unknown_calls,
            self.cut_short + other.cut_short,
            sum(prices) if prices else None,
            self.estimated or other.estimated,
            self.unpriced or other.unpriced,
            self.sources | other.sources,
            self.free_gaps + other.free_gaps,
        )


@frozen
class Cell:
    day: str
    provider: str
    model: str | None  # None for kxen's calls, which name no model.
    spent: Spent
    imported_from: str = ""  # The other program's name. These are in no total and no budget.


@frozen
class ImportedShare:
    """An ImportedShare is what one conversation of another program spent on one model."""

    source: str
    model: ModelRef
    directory: str
    scope: str  # Its first session here.
    spent: Spent


@frozen
class SpendingReport:
    by_scope: dict[str, Spent] | None = None  # None if the ledger cannot be read.
    deleted: set[str] = field(default_factory=set)
    by_model: dict[tuple[str, str], dict[str, Spent]] = field(default_factory=dict)  # Then scope.
    cells: list[Cell] = field(default_factory=list)
    budgets: list[DailyBudget] = field(default_factory=list)
    is_behind: bool = False
    trend_is_unreadable: bool = False
    imported_shares: list[ImportedShare] = field(default_factory=list)
    imports_are_incomplete: bool = False

    @property
    def total(self) -> Spent:
        return total((self.by_scope or {}).values())

    @property
    def imported(self) -> Spent:
        return total(cell.spent for cell in self.cells if cell.imported_from)

    @property
    def sessions(self) -> int:
        return sum(not scope.startswith(SYSTEM_SCOPE_PREFIX) for scope in self.by_scope or {})


def total(spendings: Iterable[Spent]) -> Spent:
    return sum(spendings, Spent())


def totals_by(cells: Iterable[Cell], key: Callable[[Cell], K]) -> dict[K, Spent]:
    totals: defaultdict[K, Spent] = defaultdict(Spent)
    for cell in cells:
        totals[key(cell)] += cell.spent
    return dict(totals)


def usage_report(root: DataRoot, *, keeps_prices: bool = True) -> SpendingReport:
    """Report all spending. It saves prices that are new only if it `keeps_prices`."""
    root.usage.settle_held()  # Only a process that is running a turn holds any.
    late, budgets, by_scope, deleted = PastTariffs(root), root.budgets.everywhere(), None, {}
    by_day: defaultdict[tuple[str, str], dict[str, Spent]] = defaultdict(dict)
    by_model: defaultdict[tuple[str, str], dict[str, Spent]] = defaultdict(dict)
    logged: defaultdict[str, Spent] = defaultdict(Spent)
    for call in root.usage.calls.all():
        model, spent = call.detail.model, _spent_on(call, late)
        for table, key in (
            (by_day[call.day, model.provider], model.model),
            (by_model[model.provider, model.model], call.scope),
        ):
            table[key] = table.get(key, Spent()) + spent
        logged[call.scope] += spent
    with suppress(KxenError):
        deleted = root.deleted_spending.by_session()
        entries = root.usage.entries() | deleted
        by_scope = {
            scope: _with_logged_cost(_counts(it), logged[scope])
            for scope, it in entries.items()
            if scope != TREND_SCOPE
        }

    cells = [
        Cell(day, provider, model, spent)
        for (day, provider), models in by_day.items()
        for model, spent in models.items()
    ]
    with suppress(KxenError):
        cells += _cells_without_model(root, by_day, late)
    shares: list[ImportedShare] = []
    with suppress(KxenError):
        imported_cells, shares = _imported(root, late)
        cells += imported_cells
    if keeps_prices:
        late.keep()
    cells = [cell for cell in cells if cell.spent.tokens or cell.spent.unknown_calls]
    cells.sort(key=lambda cell: (cell.day, cell.provider, cell.model or ""))
    unreadable = bool(root.usage.trend.findings())
    return SpendingReport(
        by_scope,
        set(deleted),
        dict(by_model),
        cells,
        budgets,
        root.usage.is_behind(),
        unreadable,
        shares,
        root.imports.is_incomplete(),
    )


def usage_csv(cells: Iterable[Cell]) -> str:
    """Return CSV with a byte order mark, or Excel would misread names that are not ASCII."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        [
            "day",
            "provider",
            "model",
            "input",
            "cached_input",
            "output",
            "unknown_calls",
            "is_lower_bound",
            "cost_usd",
            "cost_basis",
            "imported_from",
            "price_source",
        ]
    )
    for cell in cells:
        spent, names = cell.spent, map(_as_text, (cell.day, cell.provider, cell.model or "UNKNOWN"))
        counts = (
            spent.input,
            spent.cached if cell.model else "UNKNOWN",
            spent.output,
            spent.unknown_calls,
        )
        basis = "estimate" if spent.estimated else "your prices"  # English
        basis = "local" if spent.sources == {"local"} else basis
        cost = ("UNKNOWN", "") if spent.dollars is None else (f"{spent.dollars:.6f}", basis)
        is_lower_bound = spent.is_lower_bound or (spent.unpriced and spent.dollars is not None)
        origins = cell.imported_from, " ".join(sorted(spent.sources))
        writer.writerow([*names, *counts, str(is_lower_bound).upper(), *cost, *origins])
    return "\ufeff" + text.getvalue()


def _as_text(name: str) -> str:
    """Make a name safe as a cell. A spreadsheet would run a cell that begins like a formula."""
    return f"'{name}" if name.lstrip()[:1] in "=+-@＝＋－＠" or name[:1].isspace() else name


def _counts(entry: LedgerEntry | ProviderDay) -> Spent:
    return Spent(entry.input, entry.output, unknown_calls=entry.unmetered_calls)


def _with_logged_cost(counted: Spent, logged: Spent) -> Spent:
    """Give a ledger's entry the cost of its logged calls. The cost of any others is not known."""
    return replace(
        logged,
        input=counted.input,
        output=counted.output,
        unknown_calls=counted.unknown_calls,
        unpriced=logged.unpriced or bool(counted.beyond(logged).tokens),
    )


def _cells_without_model(
    root: DataRoot, logged: dict[tuple[str, str], dict[str, Spent]], late: PastTariffs
) -> list[Cell]:
    cells = []
    for day, entry in root.usage.trend.current().days.items():
        for provider, share in entry.by_provider.items():
            rest = _counts(share).beyond(total(logged.get((day, provider), {}).values()))
            if rest.tokens or rest.unknown_calls:
                tariff = late.of(day, ModelRef(provider=provider, model=""))
                cells.append(Cell(day, provider, None, _with_cost(rest, 0, tariff.price, tariff)))
    return cells


def _imported(root: DataRoot, late: PastTariffs) -> tuple[list[Cell], list[ImportedShare]]:
    lines = root.imports.all()
    # A lost line may have added to any figure, so each is a lower bound.
    doubt = Spent(cut_short=int(root.imports.is_incomplete()))
    first = {it.conversation: it.sessions[0] for it in reversed(lines) if it.sessions}
    by_day: defaultdict[tuple[str, ModelRef, str], Spent] = defaultdict(Spent)
    by_conversation: defaultdict[tuple[str, ModelRef, str, str], Spent] = defaultdict(Spent)
    for line in lines:
        source, scope = TOOL_NAMES[line.tool], first.get(line.conversation, line.conversation)
        for it in line.spent:
            spent = _imported_spent(it, late.of(it.day, it.model)) + doubt
            by_day[it.day, it.model, source] += spent
            by_conversation[source, it.model, line.directory, scope] += spent
    cells = [
        Cell(day, model.provider, model.model or None, spent, source)
        for (day, model, source), spent in by_day.items()
    ]
    return cells, [ImportedShare(*key, spent) for key, spent in by_conversation.items()]


def _imported_spent(spending: ImportedSpending, tariff: Tariff) -> Spent:
    spent, price = Spent(spending.input, spending.output, spending.cache_read), tariff.price
    priced = _with_cost(spent, spending.cache_write, price, tariff)
    # Sums do not tell whether a call was long enough for a dearer tier, only that none was.
    may_be_dearer = priced.estimated and price and price.for_call(spending.input) is not price
    return replace(priced, unpriced=True) if may_be_dearer else priced


def _spent_on(call: Call, late: PastTariffs) -> Spent:
    detail, spent = call.detail, Spent(unknown_calls=1)
    if call.reported or detail.is_partial:
        spent = Spent(
            call.input,
            call.output,
            detail.cache_read,
            unknown_calls=int(not call.reported),
            cut_short=int(call.reported and detail.is_partial),
        )
    if detail.dollars is not None:  # On a subscription, it is only what the calls would have cost.
        return replace(spent, dollars=detail.dollars, estimated=True, sources=frozenset({"agent"}))
    tariff = late.of(call.day, detail.model, detail.tariff)
    rates = tariff.price.for_call(call.input) if tariff.price else None
    return _with_cost(spent, detail.cache_write, rates, tariff)


def _with_cost(spent: Spent, cache_write: int, rates: Rates | None, tariff: Tariff) -> Spent:
    if rates is None:
        return replace(spent, unpriced=True) if spent.tokens else spent
    source: CostSource = tariff.source or ("table" if tariff.is_estimate else "provider")
    sources = frozenset({source})
    if not (rates.input or rates.output or rates.cache_read or rates.cache_write):
        gaps = spent.unknown_calls + spent.cut_short
        return replace(spent, dollars=0.0, sources=sources, free_gaps=gaps)
    if not spent.tokens:  # A call with no count has no cost to show, not a cost of 0.
        return spent
    millionths = (
        max(spent.input - spent.cached - cache_write, 0) * rates.input
        + spent.cached * (rates.input if rates.cache_read is None else rates.cache_read)
        + cache_write * (rates.input if rates.cache_write is None else rates.cache_write)
        + spent.output * rates.output
    )
    return replace(spent, dollars=millionths / 1e6, estimated=tariff.is_estimate, sources=sources)
