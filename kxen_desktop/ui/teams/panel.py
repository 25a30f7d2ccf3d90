"""Follows the open session's team, for the panel and for the button in the header."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from kxen_desktop.engine.changes import CrewChanged, MemberSaid
from kxen_desktop.store.feed import Change
from kxen_desktop.store.findings import TroubleChanged
from kxen_desktop.store.teams import TeamChanged
from kxen_desktop.ui.chat.live import LiveReplies
from kxen_desktop.ui.chat.models import ConnectedModels
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import Latest
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.layouts import column

if TYPE_CHECKING:
    from kxen_desktop.ui.teams.snapshot import Snapshot
    from kxen_desktop.ui.teams.view import TeamView


class TeamPanel(QWidget):
    def __init__(
        self, context: AppContext, runs: Runs, models: ConnectedModels, button: Button
    ) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Team"))
        self.snapshot: Snapshot | None = None
        self._context, self._runs, self._models, self._button = context, runs, models, button
        self._session_id = ""
        self._replies = LiveReplies()
        self._read = Latest(context.tasks, self, self._prepare_read, self._take)
        context.changed.connect(self._follow)
        runs.running_changed.connect(self._show)

    @cached_property
    def view(self) -> "TeamView":
        from kxen_desktop.ui.teams.view import TeamView  # Late, for a quick start.

        column(view := TeamView(self._context, self._runs, self._models, self._replies), on=self)
        view.show()
        return view

    def show_session(self, session_id: str) -> None:
        if session_id != self._session_id:
            self._session_id, self.snapshot = session_id, None
            self._show()
            self._read.request()

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        self._show()

    def _follow(self, change: Change) -> None:
        if isinstance(change, MemberSaid):
            self._replies.take((change.session_id, change.name), change.change)
        is_ours = change in (CrewChanged(self._session_id), TeamChanged(self._session_id))
        if self._context.is_open and (is_ours or (self.snapshot and change == TroubleChanged())):
            self._read.request()

    def _prepare_read(self) -> "Callable[[], tuple[str, Snapshot | None]]":
        session_id, engine = self._session_id, self._context.engine

        def read() -> "tuple[str, Snapshot | None]":
            if not (session_id and engine.root.teams.has_data):
                return session_id, None
            from kxen_desktop.ui.teams.snapshot import take_snapshot

            return session_id, take_snapshot(engine.crew(), session_id)

        return read

    def _take(self, result: "tuple[str, Snapshot | None]") -> None:
        if result[0] == self._session_id:
            self.snapshot = result[1]
            self._show()

    def _show(self) -> None:
        states = [it.state for it in self.snapshot.members] if self.snapshot else []
        self._button.setVisible(any(it != "left" for it in states) and not self.isVisible())
        working = self.tr("{count} working").format(count=states.count("working"))
        self._button.set_face(working if "working" in states else self.tr("Team"), "users")
        if self.isVisible():
            self.view.show_team(self._session_id, self.snapshot)
