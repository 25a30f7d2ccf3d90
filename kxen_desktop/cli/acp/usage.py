"""This module tells the editor how full the context is, and what the session has spent."""

from acp import schema

from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.reports.usage import total, usage_report
from kxen_desktop.engine.turn.context_size import context_use, with_tools


def usage_update(engine: Engine, session_id: str) -> schema.UsageUpdate:
    """Return the figures. The protocol cannot say "at least", so a lower bound is left out."""
    use = with_tools(context_use(engine.root.sessions, engine.models, session_id))
    update = schema.UsageUpdate(used=use.tokens, size=use.working_limit)
    report = usage_report(engine.root)  # The root holds no other session's calls.
    if report.is_behind or report.by_scope is None or (counted := report.total).is_lower_bound:
        update.cumulative_usage = None
        return update
    update.cumulative_usage = schema.CumulativeUsage(
        total_tokens=counted.tokens, input_tokens=counted.input, output_tokens=counted.output
    )
    priced = total(it for by_scope in report.by_model.values() for it in by_scope.values())
    if priced.dollars is not None and not priced.cost_is_lower_bound:
        update.cost = schema.Cost(amount=priced.dollars, currency="USD")
    return update
