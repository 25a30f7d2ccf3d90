"""The Settings page follows the files, so an edit by hand shows at once."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.ui.auto_refresh import AutoRefresh
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.hosting.tab import AgentsTab
from kxen_desktop.ui.mcp.tab import McpTab
from kxen_desktop.ui.sessions.model import SessionListModel
from kxen_desktop.ui.settings.general import GeneralTab
from kxen_desktop.ui.settings.limits import LimitsTab
from kxen_desktop.ui.settings.models import ModelsTab
from kxen_desktop.ui.settings.providers import ProvidersTab
from kxen_desktop.ui.settings.snapshot import SettingsSnapshot, read_snapshot
from kxen_desktop.ui.settings.storage import StorageTab
from kxen_desktop.ui.settings.tab import Tab
from kxen_desktop.ui.settings.tools import ToolsTab
from kxen_desktop.ui.settings.trust import TrustTab
from kxen_desktop.ui.theme.tokens import PAGE_MARGIN
from kxen_desktop.ui.widgets.fields import Segments
from kxen_desktop.ui.widgets.layouts import centred, column
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.page import lay_out_page, scrolling


class SettingsPage(QWidget):
    def __init__(
        self,
        context: AppContext,
        sessions: SessionListModel,
        latest_directory: Callable[[], str | None],
    ) -> None:
        super().__init__()
        self.providers, self.models, self.limits = (
            ProvidersTab(context),
            ModelsTab(context),
            LimitsTab(context),
        )
        self.general, self.trust, self.storage = (
            GeneralTab(context),
            TrustTab(context),
            StorageTab(context),
        )
        self.agents = AgentsTab(context)
        self.tools = ToolsTab(context)
        self.mcp = McpTab(context, sessions, latest_directory)
        self._tabs: dict[Tab, str] = {
            self.providers: self.tr("Providers"),
            self.models: self.tr("Models"),
            self.agents: self.tr("Agents"),
            self.limits: self.tr("Limits"),
            self.tools: self.tr("Tools"),
            self.mcp: "MCP",
            self.general: self.tr("General"),
            self.trust: self.tr("Trust"),
            self.storage: self.tr("Storage"),
        }
        self._bar = Segments(self.tr("Settings"), *self._tabs.values())
        self._stack = QStackedWidget()
        self.notice = Notice()
        self._read = AutoRefresh(
            context,
            self,
            DocumentChanged,
            lambda: partial(read_snapshot, context.engine),
            self._show,
        )
        for tab in self._tabs:
            self._stack.addWidget(scrolling(column(tab)))
            tab.saved.connect(self.notice.hide)
            tab.saved.connect(self._read.request)
            tab.failed.connect(self._fail)
        body = QWidget()
        column(centred(column(self.notice, margins=(0, 8, 0, 0))), (self._stack, 1), on=body, gap=0)
        self._title = lay_out_page(self, self.tr("Settings"), [self._bar], body)
        self.setFocusProxy(self._bar)
        self._bar.currentChanged.connect(self._stack.setCurrentIndex)
        self._bar.currentChanged.connect(self.notice.hide)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The title gives way to the tabs."""
        needed = self._title.sizeHint().width() + self._bar.sizeHint().width() + 3 * PAGE_MARGIN
        self._title.setVisible(needed <= event.size().width())

    @property
    def tab_position(self) -> int:
        return self._bar.currentIndex()

    def show_tab_at(self, position: int) -> None:
        self._bar.setCurrentIndex(position)

    def show_tab(self, tab: Tab) -> None:
        self._bar.setCurrentIndex(list(self._tabs).index(tab))

    def _fail(self, cause: str) -> None:
        self.notice.show_text("danger", self.tr("Nothing was changed"), cause)
        self._read.request()

    def _show(self, snapshot: SettingsSnapshot) -> None:
        for tab in self._tabs:
            tab.show_snapshot(snapshot)
