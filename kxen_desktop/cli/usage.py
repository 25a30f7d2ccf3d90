"""This module implements `kxenctl usage`."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

from kxen_desktop.cli.command import DONE, Command, json_text, say
from kxen_desktop.store.root import DataRoot

if TYPE_CHECKING:
    from kxen_desktop.engine.reports.costs import CostReport
    from kxen_desktop.engine.reports.usage import Spent


def usage(root: DataRoot, arguments: Namespace) -> int:
    root.usage.check()
    totals, deleted = root.usage.totals(), root.deleted_spending.totals()
    if arguments.json:
        result = asdict(totals) | ({"deleted": asdict(deleted)} if deleted.sessions else {})
        print(json_text(result | (_cost_fields(_costs(root)) if arguments.cost else {})))
        return DONE
    at_least = "" if totals.usage_complete else "≥ "
    say(f"Input tokens   {at_least}{totals.input:,}")
    say(f"Output tokens  {at_least}{totals.output:,}")
    say(f"UNKNOWN calls  {totals.unmetered_calls:,}")
    say(f"Sessions       {totals.sessions:,}")
    if deleted.sessions:
        say(
            f"Deleted sessions ({deleted.sessions:,}) spent a further {deleted.input:,} in and "
            f"{deleted.output:,} out, with {deleted.unmetered_calls:,} UNKNOWN."
        )
    _say_costs(_costs(root))
    return DONE


def _costs(root: DataRoot) -> "CostReport":
    from kxen_desktop.engine.reports.costs import cost_report  # Late, for a quick start.
    from kxen_desktop.engine.reports.usage import usage_report

    return cost_report(root, usage_report(root, keeps_prices=False))


def _cost_fields(costs: "CostReport") -> dict[str, object]:
    def cost(spent: "Spent") -> dict[str, object]:
        is_complete = spent.dollars is not None and not spent.cost_is_lower_bound
        return {"cost_usd": spent.dollars and round(spent.dollars, 8), "cost_complete": is_complete}

    models = [
        {
            "provider": it.model.provider or None,
            "model": it.model.model or None,
            "imported_from": it.imported_from or None,
            "input": it.spent.input,
            "cached_input": it.spent.cached,
            "output": it.spent.output,
            "unmetered_calls": it.spent.unknown_calls,
            **cost(it.spent),
            "cost_sources": sorted(it.spent.sources),
            "price": it.tariff.price,
            "price_source": it.tariff.source,
        }
        for it in costs.models
    ]
    return cost(costs.total) | {"models": models}


def _say_costs(costs: "CostReport") -> None:
    from kxen_desktop.engine.reports.costs import source_names

    if not costs.models:
        return
    lines = [("Model", "Tokens", "Cost", "Priced by")]
    for it in costs.models:
        name = "/".join(filter(None, (it.model.provider, it.model.model or "UNKNOWN")))
        name += f" (imported from {it.imported_from})" if it.imported_from else ""
        tokens = "≥ " * it.spent.is_lower_bound + f"{it.spent.tokens:,}"
        lines.append((name, tokens, _dollars(it.spent), source_names(*it.spent.sources)))
    has_imports = any(it.imported_from for it in costs.models)
    lines.append(("Total" + ", without imports" * has_imports, "", _dollars(costs.total), ""))
    first, second, third = (max(len(line[at]) for line in lines) for at in range(3))
    say("")
    for name, tokens, cost, source in lines:
        say(f"{name:<{first}}  {tokens:>{second}}  {cost:>{third}}  {source}".rstrip())


def _dollars(spent: "Spent") -> str:
    if spent.dollars is None or (not spent.dollars and spent.cost_is_lower_bound):
        return "UNKNOWN"
    places = 6 if 0 < spent.dollars < 0.001 else 4 if 0 < spent.dollars < 0.1 else 2
    return "≥ " * spent.cost_is_lower_bound + f"${spent.dollars:,.{places}f}"


def _arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--cost", action="store_true", help="add the cost by model to the JSON")


COMMANDS = (Command("usage", "show the tokens spent, and the cost by model", usage, _arguments),)
