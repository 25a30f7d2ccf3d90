"""Follows the open session's latest workflow, and makes its card when there first is one."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from kxen_desktop.engine.changes import WorkflowChanged
from kxen_desktop.store.feed import Change
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import Latest
from kxen_desktop.ui.widgets.layouts import column
from kxen_desktop.ui.widgets.strip import Strip

if TYPE_CHECKING:
    from kxen_desktop.store.workflows.store import Progress
    from kxen_desktop.ui.workflows.card import WorkflowCard


class WorkflowStrip(Strip):
    """One that ended well goes: its result, phases and calls are in the transcript."""

    def __init__(self, context: AppContext, runs: Runs) -> None:
        super().__init__()
        self.progress: Progress | None = None
        self._context, self._runs = context, runs
        self._session_id = ""
        self._read = Latest(context.tasks, self, self._prepare_read, self._take)
        context.changed.connect(self._follow)
        runs.running_changed.connect(self._show)

    @cached_property
    def card(self) -> "WorkflowCard":
        from kxen_desktop.ui.workflows.card import WorkflowCard  # Late, for a quick start.

        column(card := WorkflowCard(self._context, self._runs), on=self)
        card.show()
        return card

    def show_session(self, session_id: str) -> None:
        self._session_id, self.progress = session_id, None
        self._show()
        if session_id:
            self._read.request()

    def _follow(self, change: Change) -> None:
        if change == WorkflowChanged(self._session_id) and self._context.is_open:
            self._read.request()

    def _prepare_read(self) -> "Callable[[], tuple[str, Progress | None]]":
        session_id, engine = self._session_id, self._context.engine

        def read() -> "tuple[str, Progress | None]":
            may_have_one = session_id and engine.root.workflows.has_data
            return session_id, engine.workflows().shown(session_id) if may_have_one else None

        return read

    def _take(self, result: "tuple[str, Progress | None]") -> None:
        if result[0] == self._session_id:
            self.progress = result[1]
            self._show()

    def _show(self) -> None:
        it = self.progress
        is_wanted = it is not None and (
            it.state != "done" or any(call.state in ("failed", "unknown") for call in it.calls)
        )
        if it and is_wanted:
            self.card.show_progress(self._session_id, it)
        self.set_wanted(is_wanted)
