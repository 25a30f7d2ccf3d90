"""The main window puts the screens together and decides which session is open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from kxen_desktop.disk.paths import display_path
from kxen_desktop.store.base.findings import Resolved
from kxen_desktop.store.search.store import Hit
from kxen_desktop.store.sessions.records import UNTITLED, SessionMeta
from kxen_desktop.store.settings.preferences import Appearance, Preferences
from kxen_desktop.ui import display
from kxen_desktop.ui.backups.bar import BackupBar
from kxen_desktop.ui.branches.panel import BranchesPanel
from kxen_desktop.ui.changes.actions import FileActions
from kxen_desktop.ui.changes.panel import ChangesPanel
from kxen_desktop.ui.chat.models import ConnectedModels
from kxen_desktop.ui.chat.page import ChatPage
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.deletion.bin import SessionBin
from kxen_desktop.ui.drawing.drawer import DiagramDrawer
from kxen_desktop.ui.file_links import FileOpener
from kxen_desktop.ui.goals.panel import GoalPanel
from kxen_desktop.ui.importing.follower import Follower
from kxen_desktop.ui.knowledge.learning import Learning
from kxen_desktop.ui.notifications.bell import Bell
from kxen_desktop.ui.notifications.notifier import Notifier
from kxen_desktop.ui.notifications.watch import RunWatch
from kxen_desktop.ui.palette.popup import Palette
from kxen_desktop.ui.recovery.bar import TroubleBar
from kxen_desktop.ui.recovery.read_only_bar import ReadOnlyBar
from kxen_desktop.ui.recovery.trouble import Trouble
from kxen_desktop.ui.search.indexer import Indexer
from kxen_desktop.ui.sessions.editor import SessionEditor
from kxen_desktop.ui.sessions.marks import SessionMarks, WaitingItem
from kxen_desktop.ui.sessions.model import SessionListModel
from kxen_desktop.ui.sessions.sidebar import Sidebar
from kxen_desktop.ui.sessions.upkeep import SessionUpkeep
from kxen_desktop.ui.teams.panel import TeamPanel
from kxen_desktop.ui.theme.appearance import Theme
from kxen_desktop.ui.theme.zoom import text_zoom
from kxen_desktop.ui.trust.dialog import review_trust
from kxen_desktop.ui.widgets.file_dialogs import choose_folder
from kxen_desktop.ui.widgets.layouts import column
from kxen_desktop.ui.window.actions import Actions
from kxen_desktop.ui.window.closing import Closer
from kxen_desktop.ui.window.columns import Columns
from kxen_desktop.ui.window.export import Exporter
from kxen_desktop.ui.window.help import HelpCommands
from kxen_desktop.ui.window.memory import WindowMemory
from kxen_desktop.ui.window.outside_changes import OutsideChanges
from kxen_desktop.ui.window.pages import SidePages
from kxen_desktop.ui.window.session_commands import SessionCommands
from kxen_desktop.ui.window.setting_up import SetupDialogs
from kxen_desktop.ui.window.side_panel import SidePanel
from kxen_desktop.ui.window.status_line import StatusLine
from kxen_desktop.ui.window.tray import Tray
from kxen_desktop.ui.window.welcome import WelcomePage


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(
        self,
        context: AppContext,
        theme: Theme,
        preferences: Preferences,
        name: str = "Kxen Desktop",
    ) -> None:
        super().__init__()
        self._context = context
        self._theme = theme
        self._name = name
        self._last_session = preferences.last_session
        self._folder_awaited = False
        theme.set_appearance(preferences.appearance)
        text_zoom().set_percent(preferences.text_zoom)
        DiagramDrawer(context, self)

        self.runs = Runs(context, self)
        self.models = ConnectedModels(context, self)
        self.sessions = SessionListModel(context, self, self._last_session)
        self.editor = SessionEditor(context, self.sessions)
        self.commands = Actions(self)
        self.indexer = Indexer(context, self)
        self.sidebar = Sidebar(self.sessions, self.editor, preferences.collapsed_workspaces)
        self.trouble = Trouble(context, self)
        self.trouble_bar = TroubleBar(self.trouble)
        self.backup_bar = BackupBar(context)
        self.welcome = WelcomePage(context)
        self.chat = ChatPage(context, self.runs, self.models, self.trouble)
        self.branches = BranchesPanel(context)

        self.pages = QStackedWidget()
        self.pages.addWidget(QWidget())  # Blank until the sessions are known.
        right, whole = QWidget(), QWidget()
        bars = [ReadOnlyBar(context)] if context.root.is_read_only else []
        column(*bars, self.backup_bar, self.trouble_bar, (self.pages, 1), on=right, gap=0)
        self.marks = SessionMarks(context, self.sessions, self.trouble, self.runs)
        self.status = StatusLine(self.marks, self.commands.go_to_waiting, self._place)
        self.toast = self.status.toast
        self.setup = SetupDialogs(context, self.models, self.chat.writer, self)
        FileOpener(context, self, self._latest_directory, self.toast.say)
        self.files = FileActions(context, self.toast, self)
        self.changes = ChangesPanel(context, self.files)
        self.goal = GoalPanel(context, self.runs, self.chat.header.goal_button)
        self.team = TeamPanel(context, self.runs, self.models, self.chat.header.team_button)
        self.side_panel = SidePanel(
            {
                "changes": self.changes,
                "branches": self.branches,
                "goal": self.goal,
                "team": self.team,
            },
            preferences.side_panel,
        )
        self._columns = Columns(
            self.sidebar,
            right,
            self.side_panel,
            self.commands.show_sidebar,
            preferences.sidebar_width,
        )
        column((self._columns, 1), self.status, on=whole, gap=0)
        self.setCentralWidget(whole)
        for page in (self.welcome, self.chat):  # Last: each new ancestor would restyle them.
            self.pages.addWidget(page)
        self.resize(QSize(1180, 780).boundedTo(self.screen().availableSize()))
        self._memory = WindowMemory(context, self, preferences, self._remembered)
        text_zoom().changed.connect(self._memory.save_soon)

        drafts = self.chat.writer.drafts
        self.bin = SessionBin(context, drafts, self.toast, self)
        self.closer = Closer(self, context, drafts, self._memory.save)
        exporter = Exporter(context, self.toast, self)
        self.learning = Learning(context, self.toast, self)
        SessionCommands(
            self.commands, self.chat, self.editor, exporter, self.bin, self.files, self.learning
        )
        HelpCommands(self.commands, context, self)
        OutsideChanges(context, self.sessions, self)
        SessionUpkeep(context, self.sessions)
        self.side_pages = SidePages(
            context,
            self.sessions,
            self.trouble,
            self.indexer,
            exporter,
            self.commands,
            self.sidebar.links,
            self._latest_directory,
        )
        self.tray = Tray(context, preferences, self)
        self.notifier = Notifier(context, self)
        self.side_pages.bot_watch.news.connect(lambda it: self.notifier.notify(it, ""))
        self.bell = Bell(context, self.marks)
        self.sidebar.top.insertWidget(1, self.bell)
        RunWatch(
            context,
            self.runs,
            self.sessions,
            self.notifier,
            self.toast,
            lambda: self.chat.session_id,
        )
        self._connect_screens()
        self._connect_commands()
        self._show_session("")

    def open_session(self, session_id: str) -> None:
        if session_id != self.chat.session_id:
            self.toast.hide()
        self._last_session = session_id
        self._show_session(session_id)
        self._set_page(self.chat)
        self.sidebar.select(session_id)
        self._memory.save_soon()

    def show_page(self, page: QWidget) -> None:
        if page is not self.pages.currentWidget():
            self.toast.hide()
        self._show_session("")
        self.sidebar.select("")
        self._set_page(page)
        page.setFocus()

    def open_folder(self, folder: str) -> None:
        """Have a new session ready in `folder`. An untouched one there is used again."""
        self._folder_awaited = True
        if not self.sessions.is_loaded:
            once = Qt.ConnectionType.SingleShotConnection
            self.sessions.loaded.connect(partial(self.open_folder, folder), once)
            return
        untouched = [
            meta
            for meta in self.sessions.metas.values()
            if meta.title == UNTITLED
            and not meta.message_revision
            and not self._context.driver.is_running(meta.id)
        ]
        self.chat.writer.drafts.flush()
        self._context.tasks.save(
            partial(self._context.engine.chat.new_session, Path(display_path(folder)), untouched),
            owner=self,
            done=self._start_in,
            failed=self._fail_to_open_folder,
        )

    def state(self) -> dict[str, object]:
        """Return the preferences with which a new window would look like this one."""
        return self._memory.values()

    def bring_to_front(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.closer.finished:
            event.ignore()
            # A quit that the system asks for is not spontaneous; the window's own button is.
            stays = event.spontaneous() and self.tray.keeps_app_open
            QTimer.singleShot(0, self.closer, self.hide if stays else self.closer.request)
            return
        self.closed.emit()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.UpdateRequest:  # It is about to paint.
            self._context.tasks.go_first()
        return super().event(event)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            # The user may be back from mending a file.
            self.models.refresh()
            self.trouble.refresh()
        super().changeEvent(event)

    def _set_page(self, page: QWidget) -> None:
        if self.pages.indexOf(page) < 0:
            self.pages.addWidget(page)
        self.pages.setCurrentWidget(page)
        self.trouble_bar.set_recovery_open(self.side_pages.key_of(page) == "recovery")
        self.side_pages.mark_current(page)

    def _open_if_listed(self, session_id: str) -> None:
        if self.sessions.title_of(session_id) is not None:
            self.open_session(session_id)
        self.bring_to_front()

    def _open_hit(self, hit: Hit, text: str) -> None:
        self.open_session(hit.session_id)
        if hit.message_id:
            self.chat.find_bar.open_at(text, hit.message_id)

    def _show_resolved(self, result: Resolved) -> None:
        if result.session_id:
            self.open_session(result.session_id)
        self.toast.say(result.text)

    def _place(self) -> str:
        return self.chat.session_id or self.side_pages.key_of(self.pages.currentWidget()) or ""

    def _go_to(self, waiting: WaitingItem) -> None:
        self.side_panel.set_wide(False)
        if waiting.session_id:
            self.open_session(waiting.session_id)
            self._focus_composer()
        else:
            getattr(self.commands, waiting.page).trigger()

    def _archive(self) -> None:
        def done(undo: Callable[[], None]) -> None:
            if not was_archived:
                self.toast.say(self.tr("The session is archived."), (self.tr("Undo"), undo))

        if meta := self.chat.meta:
            was_archived = self.editor.is_archived(meta.id)
            self.editor.toggle_archived(meta, done)

    def _connect_screens(self) -> None:
        commands = self.commands
        self.sessions.loaded.connect(self._show_first_page)
        self.sessions.session_changed.connect(self._session_changed)
        self.sessions.session_removed.connect(self._session_removed)
        self.files.session_made.connect(self.open_session)
        self.chat.review_requested.connect(self.changes.show_turn)
        self.chat.review_requested.connect(lambda: self.side_panel.open("changes"))
        self.changes.comments_sent.connect(lambda: self.side_panel.set_wide(False))
        self.changes.comments_sent.connect(self.chat.transcript.scroll_to_end)
        self.side_panel.changed.connect(self._memory.save_soon)
        self.chat.writer.history.neighbours = self.sessions.latest_beside
        self.bell.waiting_chosen.connect(self._go_to)
        self.status.waiting_chosen.connect(self._go_to)
        self.setup.imported.connect(self._open_if_listed)
        self.sessions.archive_changed.connect(self.chat.state_changed)
        self.bell.session_requested.connect(self._open_if_listed)
        self.notifier.clicked.connect(self._open_if_listed)
        self.side_pages.page_requested.connect(self.show_page)
        self.side_pages.connect_requested.connect(self.setup.connect_account)
        self.side_pages.appearance_chosen.connect(lambda it: commands.appearances[it].trigger())
        self.bin.restored.connect(self.open_session)
        self.bin.restored.connect(self.toast.hide)
        self.chat.queue.removed.connect(self.toast.say)
        self.sessions.completed.connect(self.trouble.check)
        self.sessions.completed.connect(self.backup_bar.look)
        self.backup_bar.keys_requested.connect(self.side_pages.show_providers)
        self.sessions.completed.connect(self.indexer.catch_up)
        self.sessions.completed.connect(lambda: self._show_session(self.chat.session_id))
        self.trouble.resolved.connect(self._show_resolved)
        self.trouble_bar.open_button.clicked.connect(
            lambda: self.side_pages.show_finding(self.trouble_bar.finding)
        )
        self.chat.banner.details_button.clicked.connect(
            lambda: self.side_pages.show_finding(self.chat.banner.finding)
        )
        self.side_pages.session_requested.connect(self.open_session)
        self.side_pages.hit_chosen.connect(self._open_hit)
        self.branches.session_picked.connect(self.open_session)
        self.chat.session_requested.connect(self.open_session)
        self.chat.header.branches_button.clicked.connect(commands.show_branches.trigger)
        self.chat.header.changes_button.clicked.connect(commands.show_changes.trigger)
        self.chat.header.goal_button.clicked.connect(commands.show_goal.trigger)
        self.chat.header.team_button.clicked.connect(commands.show_team.trigger)
        if not self._context.root.is_read_only:
            self.sessions.completed.connect(self._context.driver.keep_time)
            self.sessions.completed.connect(Follower(self._context, self).start)
        self.tray.show_requested.connect(self.bring_to_front)
        self.tray.quit_requested.connect(self.bring_to_front)  # It may have a question.
        self.tray.quit_requested.connect(self.close)
        for signal in (self.runs.running_changed, self.runs.team_changed):
            signal.connect(self._mark_running)
        self.sessions.completed.connect(self._mark_all_running)
        self.models.changed.connect(self._show_default_model)
        self.sidebar.session_picked.connect(self.open_session)
        self.sidebar.session_confirmed.connect(self._focus_composer)
        self.sidebar.new_session_requested.connect(self.open_folder)
        self.sidebar.session_menu_requested.connect(commands.session_menu.popup)
        self.sidebar.new_button.clicked.connect(commands.new_session.trigger)
        self.welcome.folder_picked.connect(self.open_folder)
        self.welcome.offers.taken.connect(self._ask_for_first_folder)
        for offers in (self.welcome.offers, self.chat.placeholder.offers):
            offers.connect_requested.connect(self.setup.connect_account)
        self.chat.connect_requested.connect(commands.connect_model.trigger)
        self.chat.agents_requested.connect(commands.agents.trigger)
        for button in (self.sidebar.open_folder_button, self.welcome.folder_button):
            button.clicked.connect(commands.open_folder.trigger)
        for button in (self.sidebar.new_button, self.sidebar.open_folder_button):
            button.setEnabled(not self._context.root.is_read_only)
        self.welcome.connect_button.clicked.connect(commands.connect_model.trigger)
        self.welcome.import_button.clicked.connect(commands.import_history.trigger)
        self._columns.dragged.connect(self._memory.save_soon)

    def _connect_commands(self) -> None:
        commands = self.commands
        for action, handler in (
            (commands.new_session, self._new_session),
            (commands.open_folder, self._choose_folder),
            (commands.connect_model, self.setup.connect_model),
            (commands.import_history, self.setup.import_history),
            (commands.archive, self._archive),
            (commands.quit, self.close),
            (commands.recently_deleted, self.bin.show_recent),
            (commands.notifications, self.bell.open_list),
            (commands.rename, self._rename),
            (commands.show_branches, lambda: self.side_panel.toggle("branches")),
            (commands.show_changes, lambda: self.side_panel.toggle("changes")),
            (commands.show_goal, lambda: self.side_panel.toggle("goal")),
            (commands.show_team, lambda: self.side_panel.toggle("team")),
            (commands.focus_composer, self._focus_composer),
            (commands.filter_sessions, self._focus_filter),
            (commands.previous_session, lambda: self.sidebar.step(-1)),
            (commands.next_session, lambda: self.sidebar.step(1)),
            (commands.palette, self._open_palette),
            (commands.zoom_in, text_zoom().zoom_in),
            (commands.zoom_out, text_zoom().zoom_out),
            (commands.actual_size, text_zoom().reset),
        ):
            action.triggered.connect(handler)
        for appearance, action in commands.appearances.items():
            action.setChecked(appearance == self._theme.appearance)
            action.triggered.connect(partial(self._set_appearance, appearance))

    def _show_session(self, session_id: str) -> None:
        meta, lineage = self.sessions.metas.get(session_id), self.sessions.lineage
        self.marks.note_open(session_id)
        self.chat.show_session(session_id, meta)
        self.chat.show_lineage(lineage)
        self.branches.show_family(lineage.family(session_id), session_id)
        self.changes.show_session(meta)
        self.goal.show_session(session_id)
        self.team.show_session(session_id)
        self.side_panel.set_available(bool(session_id))
        # Qt reads "[*]" in a title as its own placeholder, unless it is doubled.
        title = display.session_title(meta).replace("[*]", "[*][*]") if meta else ""
        self.setWindowTitle(f"{title} — {self._name}" if title else self._name)

    def _show_first_page(self) -> None:
        if self._folder_awaited or self.pages.currentIndex():
            return
        known = self._last_session in self.sessions.metas
        if session_id := (self._last_session if known else self.sessions.successor_of(None)):
            self.open_session(session_id)
            self._focus_composer()
            return
        self._show_welcome()

    def _show_welcome(self) -> None:
        self.show_page(self.welcome)
        self.welcome.folder_button.setFocus()
        workspaces = self._context.root.workspaces
        self._context.tasks.read(
            lambda: [entry.path for entry in workspaces.recent()],
            owner=self,
            done=self.welcome.show_recent,
        )

    def _start_in(self, meta: SessionMeta) -> None:
        self.open_session(meta.id)
        self._focus_composer()
        review_trust(self._context, self, meta.directory, lambda it: it.is_due_for(meta))

    def _fail_to_open_folder(self, error: Exception) -> None:
        self._folder_awaited = False
        if self.pages.currentIndex() == 0:
            self._show_first_page()
        self._context.tasks.report(error)

    def _session_changed(self, session_id: str) -> None:
        family = self.sessions.lineage.family(self.chat.session_id)
        if any(member.session_id == session_id for member in family):
            self._show_session(self.chat.session_id)

    def _session_removed(self, session_id: str) -> None:
        if session_id != self.chat.session_id:
            self._show_session(self.chat.session_id)
        elif successor := self.sessions.successor_of(self.chat.meta):
            self.open_session(successor)
        else:
            self._show_welcome()

    def _mark_all_running(self) -> None:
        """Runs may be older than the window, after a change of language."""
        driver = self._context.driver
        if driver.any_running or driver.has_team_at_work():
            for session_id in self.sessions.metas:
                if driver.is_running(session_id) or driver.has_team_at_work(session_id):
                    self._mark_running(session_id)

    def _mark_running(self, session_id: str) -> None:
        driver = self._context.driver
        is_busy = driver.is_running(session_id) or driver.has_team_at_work(session_id)
        self.sessions.set_running(session_id, is_busy)
        self.status.set_running(session_id, is_busy)

    def _show_default_model(self) -> None:
        self.welcome.show_model(self.models.default)

    def _ask_for_first_folder(self) -> None:
        if self.welcome.isVisible():  # An installation takes long enough for the user to move on.
            self._choose_folder()

    def _latest_directory(self) -> str | None:
        latest = self.sessions.metas.get(self._last_session or "")
        return latest.directory if latest else None

    def _new_session(self) -> None:
        if directory := self._latest_directory():
            self.open_folder(directory)
        else:
            self._choose_folder()

    def _choose_folder(self) -> None:
        near = (
            Path(display_path(self.chat.meta.directory)).parent if self.chat.meta else Path.home()
        )
        title = self.tr("Choose a project folder")
        choose_folder(self, title, near, lambda folder: self.open_folder(str(folder)))

    def _rename(self) -> None:
        self.commands.show_sidebar.setChecked(True)
        self.sidebar.start_renaming()

    def _focus_composer(self) -> None:
        self.chat.composer.setFocus()

    def _focus_filter(self) -> None:
        self.commands.show_sidebar.setChecked(True)
        self.sidebar.filter.setFocus()
        self.sidebar.filter.selectAll()

    def _set_appearance(self, appearance: Appearance, _checked: bool = False) -> None:
        self._theme.set_appearance(appearance)
        self._memory.save()

    def _open_palette(self) -> None:
        palette = Palette(self.commands, self.sessions, self)
        palette.session_picked.connect(self.open_session)
        palette.session_picked.connect(self._focus_composer)
        palette.open()

    def _remembered(self) -> dict[str, object]:
        return {
            "appearance": self._theme.appearance,
            "text_zoom": text_zoom().percent,
            "sidebar_width": self._columns.sidebar_width,
            "side_panel": self.side_panel.wanted,
            "last_session": self._last_session,
            "collapsed_workspaces": sorted(self.sidebar.collapsed),
        }
