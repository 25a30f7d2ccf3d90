"""The pages beside the chat. Each is made when it is first opened, so start-up stays quick."""

from collections.abc import Callable
from functools import cached_property

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLayout, QWidget

from kxen_desktop.store.findings import Finding
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.recovery.page import RecoveryPage
from kxen_desktop.ui.recovery.trouble import Trouble
from kxen_desktop.ui.sessions.model import SessionListModel
from kxen_desktop.ui.settings.page import SettingsPage
from kxen_desktop.ui.usage.page import UsagePage
from kxen_desktop.ui.window.actions import Actions
from kxen_desktop.ui.window.export import Exporter
from kxen_desktop.ui.window.navigation import PageButton


class SidePages(QObject):
    page_requested = Signal(QWidget)
    session_requested = Signal(str)
    connect_requested = Signal(str, str)
    appearance_chosen = Signal(object)

    def __init__(
        self,
        context: AppContext,
        sessions: SessionListModel,
        trouble: Trouble,
        exporter: Exporter,
        actions: Actions,
        links: QLayout,
    ) -> None:
        super().__init__(actions)
        self._context = context
        self._sessions = sessions
        self._trouble = trouble
        self._exporter = exporter
        self.buttons: dict[type[QWidget], PageButton] = {
            UsagePage: self._button(
                self.tr("Usage"), "chart-column", actions.usage, lambda: self.usage
            ),
            RecoveryPage: self._button(
                self.tr("Recovery"), "life-buoy", actions.recovery, lambda: self.recovery
            ),
            SettingsPage: self._button(
                self.tr("Settings"), "settings", actions.settings, lambda: self.settings
            ),
        }
        for button in self.buttons.values():
            links.addWidget(button)
        trouble.changed.connect(lambda: self.buttons[RecoveryPage].set_count(len(trouble.pressing)))

    @cached_property
    def usage(self) -> UsagePage:
        page = UsagePage(self._context, self._sessions, self._trouble, self._exporter)
        page.ranking.session_requested.connect(self.session_requested)
        return page

    @cached_property
    def recovery(self) -> RecoveryPage:
        page = RecoveryPage(self._context, self._trouble, self._exporter, self._sessions.title_of)
        page.session_requested.connect(self.session_requested)
        return page

    @cached_property
    def settings(self) -> SettingsPage:
        page = SettingsPage(self._context)
        page.providers.connect_requested.connect(self.connect_requested)
        page.general.appearance_chosen.connect(self.appearance_chosen)
        return page

    def show_finding(self, finding: Finding | None) -> None:
        self.page_requested.emit(self.recovery)
        if finding:
            self.recovery.reveal(finding)

    def mark_current(self, page: QWidget) -> None:
        for kind, button in self.buttons.items():
            button.set_current(isinstance(page, kind))

    def _button(
        self, name: str, icon: str, action: QAction, page: Callable[[], QWidget]
    ) -> PageButton:
        action.triggered.connect(lambda: self.page_requested.emit(page()))
        return PageButton(name, icon, action)
