"""This module follows the open session's team, for the panel and the header's button."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from kxen_desktop.engine.events import CrewChanged, MemberSaid
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.findings import TroubleChanged
from kxen_desktop.store.teams import TeamChanged
from kxen_desktop.ui.chat.live import LiveReplies
from kxen_desktop.ui.chat.models import ConnectedModels
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.session_value import SessionValue
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.layouts import column

if TYPE_CHECKING:
    from kxen_desktop.ui.teams.snapshot import TeamSnapshot
    from kxen_desktop.ui.teams.view import TeamView


class TeamPanel(QWidget):
    def __init__(
        self, context: AppContext, runs: Runs, models: ConnectedModels, button: Button
    ) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Team"))
        self._context, self._runs, self._models, self._button = context, runs, models, button
        self._replies = context.lasting("teammates", LiveReplies())
        self.snapshot = SessionValue(context, self, self._read, self._show)
        self.show_session = self.snapshot.show_session
        context.changed.connect(self._follow)
        runs.running_changed.connect(self._show)

    @cached_property
    def view(self) -> "TeamView":
        from kxen_desktop.ui.teams.view import TeamView  # Late, for a quick start.

        column(view := TeamView(self._context, self._runs, self._models, self._replies), on=self)
        view.show()
        return view

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        self._show()

    def _follow(self, change: Change) -> None:
        if isinstance(change, MemberSaid):
            self._replies.take((change.session_id, change.name), change.change)
        is_ours = change in (
            CrewChanged(self.snapshot.session_id),
            TeamChanged(self.snapshot.session_id),
        )
        if is_ours or (self.snapshot.value and change == TroubleChanged()):
            self.snapshot.refresh()

    def _read(self, session_id: str) -> "TeamSnapshot | None":
        if not self._context.root.teams.has_data:
            return None
        from kxen_desktop.ui.teams.snapshot import take_snapshot  # Late, for a quick start.

        return take_snapshot(self._context.engine.crew(), session_id)

    def _show(self) -> None:
        states = [it.state for it in shown.members] if (shown := self.snapshot.value) else []
        self._button.setVisible(any(it != "left" for it in states) and not self.isVisible())
        working = self.tr("{count} working").format(count=states.count("working"))
        self._button.set_face(working if "working" in states else self.tr("Team"), "users")
        if self.isVisible():
            self.view.show_team(self.snapshot.session_id, self.snapshot.value)
