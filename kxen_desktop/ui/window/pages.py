"""This module opens the pages beside the chat.

Each is imported and made when first opened, for a quick start.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPoint, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from kxen_desktop.engine.sessions.driver_events import BotsCounted, DriverEvent, SchedulesCounted
from kxen_desktop.store.base.findings import Finding
from kxen_desktop.ui.bots.watch import BotWatch
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.recovery.trouble import Trouble
from kxen_desktop.ui.search.indexer import Indexer
from kxen_desktop.ui.sessions.links import Links
from kxen_desktop.ui.sessions.model import SessionListModel
from kxen_desktop.ui.theme.icons import icon
from kxen_desktop.ui.window.actions import Actions
from kxen_desktop.ui.window.export import Exporter
from kxen_desktop.ui.window.navigation import PageButton

if TYPE_CHECKING:
    from kxen_desktop.ui.agent.page import AgentRunsPage
    from kxen_desktop.ui.bots.page import BotsPage
    from kxen_desktop.ui.knowledge.page import KnowledgePage
    from kxen_desktop.ui.recovery.page import RecoveryPage
    from kxen_desktop.ui.schedules.page import SchedulesPage
    from kxen_desktop.ui.search.page import SearchPage
    from kxen_desktop.ui.settings.page import SettingsPage
    from kxen_desktop.ui.usage.page import UsagePage

# Each is the name of a page's property, and of the action that opens it.
_DAILY = "search", "usage", "settings"
_OTHERS = "knowledge", "schedules", "bots", "agent_runs", "recovery"
_OTHERS_ICONS = "book-open", "calendar-clock", "bot", "square-terminal", "life-buoy"


class SidePages(QObject):
    page_requested = Signal(QWidget)
    session_requested = Signal(str)
    hit_chosen = Signal(object, str)
    connect_requested = Signal(str, str)
    appearance_chosen = Signal(object)

    def __init__(
        self,
        context: AppContext,
        sessions: SessionListModel,
        trouble: Trouble,
        indexer: Indexer,
        exporter: Exporter,
        actions: Actions,
        links: Links,
        latest_directory: Callable[[], str | None],
    ) -> None:
        super().__init__(actions)
        self._context = context
        self._sessions = sessions
        self._trouble = trouble
        self._indexer = indexer
        self._exporter = exporter
        self._latest_directory = latest_directory
        self._counts: dict[str, int] = {}
        self.openers: dict[str, QAction] = {it: getattr(actions, it) for it in _DAILY + _OTHERS}
        for key, action in self.openers.items():
            action.triggered.connect(partial(self._request, key))
        self.buttons = {
            "search": PageButton(self.tr("Search"), "search", actions.search.trigger),
            "usage": PageButton(self.tr("Usage"), "chart-column", actions.usage.trigger),
            "settings": PageButton(self.tr("Settings"), "settings", actions.settings.trigger),
            "more": PageButton(self.tr("More"), "ellipsis", self._open_more),
        }
        for button in self.buttons.values():
            links.add(button)
        actions.agents.triggered.connect(self._show_agents)
        self.bot_watch = BotWatch(context, self)
        context.driven.connect(self._show_count)
        trouble.changed.connect(lambda: self._set_count("recovery", len(trouble.pressing)))

    @cached_property
    def search(self) -> "SearchPage":
        from kxen_desktop.ui.search.page import SearchPage

        page = SearchPage(self._context, self._sessions, self._indexer)
        page.hit_chosen.connect(self.hit_chosen)
        return page

    @cached_property
    def knowledge(self) -> "KnowledgePage":
        from kxen_desktop.ui.knowledge.page import KnowledgePage

        return KnowledgePage(self._context, self._sessions, self._latest_directory)

    @cached_property
    def schedules(self) -> "SchedulesPage":
        from kxen_desktop.ui.schedules.page import SchedulesPage

        page = SchedulesPage(self._context, self._sessions)
        page.session_requested.connect(self.session_requested)
        return page

    @cached_property
    def bots(self) -> "BotsPage":
        from kxen_desktop.ui.bots.page import BotsPage

        return BotsPage(self._context, self._exporter, self.bot_watch.replies)

    @cached_property
    def agent_runs(self) -> "AgentRunsPage":
        from kxen_desktop.ui.agent.page import AgentRunsPage

        return AgentRunsPage(self._context)

    @cached_property
    def usage(self) -> "UsagePage":
        from kxen_desktop.ui.usage.page import UsagePage

        page = UsagePage(self._context, self._sessions, self._trouble, self._exporter)
        page.ranking.session_requested.connect(self.session_requested)
        return page

    @cached_property
    def recovery(self) -> "RecoveryPage":
        from kxen_desktop.ui.recovery.page import RecoveryPage

        page = RecoveryPage(self._context, self._trouble, self._exporter, self._sessions.title_of)
        page.session_requested.connect(self.session_requested)
        return page

    @cached_property
    def settings(self) -> "SettingsPage":
        from kxen_desktop.ui.settings.page import SettingsPage

        page = SettingsPage(self._context, self._sessions, self._latest_directory)
        page.providers.connect_requested.connect(self.connect_requested)
        page.general.appearance_chosen.connect(self.appearance_chosen)
        return page

    def _show_agents(self) -> None:
        self.page_requested.emit(self.settings)
        self.settings.show_tab(self.settings.agents)

    def show_providers(self) -> None:
        self.page_requested.emit(self.settings)
        self.settings.show_tab(self.settings.providers)

    def show_finding(self, finding: Finding | None) -> None:
        self.page_requested.emit(self.recovery)
        if finding:
            self.recovery.reveal(finding)

    def key_of(self, page: QWidget | None) -> str | None:
        return next((key for key in self.openers if vars(self).get(key) is page), None)

    def mark_current(self, page: QWidget) -> None:
        current = "more" if self.key_of(page) in _OTHERS else self.key_of(page)
        for key, button in self.buttons.items():
            button.set_current(key == current)

    def _open_more(self) -> None:
        button = self.buttons["more"]
        menu = QMenu(button)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for key, picture in zip(_OTHERS, _OTHERS_ICONS, strict=True):
            action, count = self.openers[key], self._counts.get(key)
            name = f"{action.text()} ({count})" if count else action.text()
            menu.addAction(icon(picture), name, action.trigger)
        menu.popup(button.mapToGlobal(QPoint(0, -menu.sizeHint().height() - 2)))

    def _request(self, key: str, _checked: bool = False) -> None:
        self.page_requested.emit(getattr(self, key))

    def _show_count(self, event: DriverEvent) -> None:
        if isinstance(event, SchedulesCounted | BotsCounted):
            self._set_count(
                "bots" if isinstance(event, BotsCounted) else "schedules", event.waiting
            )

    def _set_count(self, key: str, count: int) -> None:
        self._counts[key] = count
        self.buttons["more"].set_count(sum(self._counts.values()))
