"""This strip follows the open session's latest workflow.

It makes the card when there first is a workflow.
"""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from kxen_desktop.engine.events import WorkflowChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.composer.composer import Composer
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.session_value import SessionValue
from kxen_desktop.ui.widgets.layouts import column
from kxen_desktop.ui.widgets.strip import Strip

if TYPE_CHECKING:
    from kxen_desktop.store.workflows.store import Progress
    from kxen_desktop.ui.workflows.card import WorkflowCard


class WorkflowStrip(Strip):
    """This strip hides a workflow that ended well.

    Its result, phases and calls are in the transcript.
    """

    steps_opened = Signal(str)

    def __init__(self, context: AppContext, runs: Runs) -> None:
        super().__init__()
        self._context = context
        self.progress = SessionValue(context, self, self._read, self._show)
        self.show_session = self.progress.show_session
        context.changed.connect(self._follow)
        runs.running_changed.connect(self._show)

    @cached_property
    def card(self) -> "WorkflowCard":
        from kxen_desktop.ui.workflows.card import WorkflowCard  # Late, for a quick start.

        column(card := WorkflowCard(self._context), on=self)
        if composer := self.window().findChild(Composer):
            card.leaving.connect(composer.setFocus)
        card.steps_opened.connect(self.steps_opened)
        card.show()
        return card

    def _follow(self, change: Change) -> None:
        if change == WorkflowChanged(self.progress.session_id):
            self.progress.refresh()

    def _read(self, session_id: str) -> "Progress | None":
        engine = self._context.engine
        return engine.workflows().shown(session_id) if engine.root.workflows.has_data else None

    def _show(self) -> None:
        it = self.progress.value
        is_wanted = it is not None and (
            it.state != "done" or any(call.state in ("failed", "unknown") for call in it.calls)
        )
        if it and is_wanted:
            self.card.show_progress(self.progress.session_id, it)
        self.set_wanted(is_wanted)
