"""This module reports what each model has cost, and what it costs now."""

from contextlib import suppress
from dataclasses import field, replace
from datetime import UTC, datetime

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.models.pricing import tariff_of
from kxen_desktop.engine.reports.usage import (
    Cell,
    CostSource,
    SpendingReport,
    Spent,
    total,
    totals_by,
)
from kxen_desktop.frozen import frozen
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.config import Limits
from kxen_desktop.store.usage.records import Tariff
from kxen_desktop.store.usage.store import UNKNOWN_PROVIDER

_SOURCE_NAMES: dict[CostSource, str] = {
    "model": marked("your price for this model"),
    "provider": marked("your price for this provider"),
    "local": marked("a local model, which costs nothing"),
    "catalogue": marked("the models.dev catalogue"),
    "shipped": marked("the genai-prices table in this app"),
    "table": marked("a public table of prices"),
    "agent": marked("the agent's own report"),
}


@frozen
class ModelCost:
    model: ModelRef  # Its name is empty if the calls named none, and so may its provider be.
    imported_from: str
    spent: Spent
    tariff: Tariff  # Today's.


@frozen
class CostReport:
    models: list[ModelCost] = field(default_factory=list)  # The dearest first, imports last.
    total: Spent = field(default_factory=Spent)  # Without imports.


def cost_report(root: DataRoot, report: SpendingReport) -> CostReport:
    totals = totals_by(report.cells, _line_of)
    here = total(spent for (_, _, source), spent in totals.items() if not source)
    # The ledger goes further back than the days that are kept of kxen's calls.
    rest = report.total.beyond(here)
    if rest.tokens or rest.unknown_calls:
        rest = replace(rest, unpriced=True)
        totals["", "", ""] = totals.get(("", "", ""), Spent()) + rest
        here += rest
    models = [
        ModelCost(ref := ModelRef(provider=provider, model=name), source, it, tariff_now(root, ref))
        for (provider, name, source), it in totals.items()
    ]
    models.sort(key=lambda it: (bool(it.imported_from), -(it.spent.dollars or 0), -it.spent.tokens))
    if report.by_scope is None or report.is_behind:
        here = replace(here, unpriced=True)
    elif here == Spent():
        here = Spent(dollars=0.0)
    return CostReport(models, here)


def _line_of(cell: Cell) -> tuple[str, str, str]:
    is_nameless = cell.provider == UNKNOWN_PROVIDER and not cell.model
    return "" if is_nameless else cell.provider, cell.model or "", cell.imported_from


def tariff_now(root: DataRoot, model: ModelRef) -> Tariff:
    limits = Limits()
    with suppress(KxenError):  # It has a finding of its own.
        limits = root.settings.config().limits
    return tariff_of(model, limits, root.settings, datetime.now(UTC))


def source_names(*sources: CostSource) -> str:
    return "; ".join(tr(name) for source, name in _SOURCE_NAMES.items() if source in sources)
