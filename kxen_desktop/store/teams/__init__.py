"""A session's teammates, their tasks, mail and histories: `teams/<session id>/`."""

from dataclasses import dataclass

from kxen_desktop.store.feed import Change

PLAN, FAILURE = "[plan for approval] ", "[stopped by an error] "  # English, to begin a report.


@dataclass(frozen=True, slots=True)
class TeamChanged(Change):
    """Declared here, so that the window can follow it without loading the store."""

    session_id: str
