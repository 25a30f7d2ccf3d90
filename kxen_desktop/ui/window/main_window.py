"""The window: it puts the screens together and decides which session is open."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, Qt, QTimer, QUrl, Signal, qVersion
from PySide6.QtGui import QCloseEvent, QDesktopServices, QMoveEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QWidget

from kxen_desktop import __version__
from kxen_desktop.store.preferences import Appearance, Preferences
from kxen_desktop.store.records import ModelRef
from kxen_desktop.store.sessions.records import UNTITLED, SessionMeta
from kxen_desktop.store.workspaces import display_path
from kxen_desktop.ui import words
from kxen_desktop.ui.chat.models import ConnectedModels
from kxen_desktop.ui.chat.page import ChatPage
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.connect.dialog import ConnectDialog
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.sessions.editor import SessionEditor
from kxen_desktop.ui.sessions.model import SessionListModel
from kxen_desktop.ui.sessions.sidebar import Sidebar
from kxen_desktop.ui.theme.appearance import Theme
from kxen_desktop.ui.widgets.dialogs import choose_folder, message_box
from kxen_desktop.ui.widgets.layouts import column
from kxen_desktop.ui.window.actions import Actions
from kxen_desktop.ui.window.closing import Closer
from kxen_desktop.ui.window.trouble_bar import TroubleBar
from kxen_desktop.ui.window.welcome import WelcomePage

_REMEMBER_DELAY_MS = 1000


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
        self._sidebar_width = preferences.sidebar_width
        self._folder_awaited = False
        self._remember = QTimer(self, singleShot=True, interval=_REMEMBER_DELAY_MS)
        theme.set_appearance(preferences.appearance)

        self.runs = Runs(context, self)
        self.models = ConnectedModels(context, self)
        self.sessions = SessionListModel(context, self)
        self.editor = SessionEditor(context, self.sessions)
        self.commands = Actions(self)
        self.sidebar = Sidebar(self.sessions, self.editor, preferences.collapsed_workspaces)
        self.trouble_bar = TroubleBar(context)
        self.welcome = WelcomePage()
        self.chat = ChatPage(context, self.runs, self.models)
        self.closer = Closer(self, context.tasks, self.runs, self.chat.drafts, self._save_state)

        self.pages = QStackedWidget()
        for page in (QWidget(), self.welcome, self.chat):  # Blank until the sessions are known.
            self.pages.addWidget(page)
        right = QWidget()
        column(self.trouble_bar, (self.pages, 1), on=right, gap=0)
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._splitter.addWidget(self.sidebar)
        self._splitter.addWidget(right)
        self._splitter.setStretchFactor(1, 1)
        self.setCentralWidget(self._splitter)
        self.setMinimumSize(720, 480)
        self.resize(1180, 780)
        self.restoreGeometry(QByteArray.fromBase64(preferences.window_geometry.encode()))
        self._splitter.setSizes([self._sidebar_width, self.width() - self._sidebar_width])

        self._connect_screens()
        self._connect_commands()
        self._update_commands()

    def open_session(self, session_id: str) -> None:
        self.chat.show_session(session_id, self.sessions.metas.get(session_id))
        self.pages.setCurrentWidget(self.chat)
        self.sidebar.select(session_id)
        self._last_session = session_id
        self._remember.start()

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
            and not self.runs.is_running(meta.id)
        ]
        self.chat.drafts.flush()
        self._context.tasks.save(
            partial(self._context.engine.chat.new_session, Path(display_path(folder)), untouched),
            owner=self,
            done=self._start_in,
            failed=self._fail_to_open_folder,
        )

    def bring_to_front(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.closer.finished:
            event.ignore()
            QTimer.singleShot(0, self.closer, self.closer.request)
            return
        self._remember.stop()
        self.closed.emit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            # The user may be back from mending a file.
            self.models.refresh()
            self.trouble_bar.refresh()
        super().changeEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._remember.start()

    def moveEvent(self, event: QMoveEvent) -> None:
        self._remember.start()

    def _connect_screens(self) -> None:
        commands = self.commands
        self.sessions.loaded.connect(self._show_first_page)
        self.sessions.meta_changed.connect(self._meta_changed)
        self.runs.running_changed.connect(self.sessions.set_running)
        self.models.changed.connect(self._show_default_model)
        self.sidebar.session_picked.connect(self.open_session)
        self.sidebar.session_confirmed.connect(self._focus_composer)
        self.sidebar.new_session_requested.connect(self.open_folder)
        self.sidebar.session_menu_requested.connect(commands.session_menu.popup)
        self.sidebar.new_button.clicked.connect(commands.new_session.trigger)
        self.welcome.folder_picked.connect(self.open_folder)
        self.chat.state_changed.connect(self._update_commands)
        self.chat.connect_requested.connect(commands.connect_model.trigger)
        for button in (self.sidebar.open_folder_button, self.welcome.folder_button):
            button.clicked.connect(commands.open_folder.trigger)
        for button in (self.sidebar.connect_button, self.welcome.connect_button):
            button.clicked.connect(commands.connect_model.trigger)
        self._splitter.splitterMoved.connect(self._note_sidebar_width)
        self._remember.timeout.connect(self._save_state)

    def _connect_commands(self) -> None:
        commands = self.commands
        for action, handler in (
            (commands.new_session, self._new_session),
            (commands.open_folder, self._choose_folder),
            (commands.connect_model, self._connect_model),
            (commands.quit, self.close),
            (commands.stop, self.chat.stop),
            (commands.retry, self.chat.retry),
            (commands.choose_model, self.chat.pick_model),
            (commands.rename, self._rename),
            (commands.pin, self._toggle_pin),
            (commands.move_up, lambda: self._move_session(-1)),
            (commands.move_down, lambda: self._move_session(1)),
            (commands.focus_composer, self._focus_composer),
            (commands.filter_sessions, self._focus_filter),
            (commands.previous_session, lambda: self.sidebar.step(-1)),
            (commands.next_session, lambda: self.sidebar.step(1)),
            (commands.show_data_folder, self._show_data_folder),
            (commands.about, self._show_about),
        ):
            action.triggered.connect(handler)
        commands.show_sidebar.toggled.connect(self.sidebar.setVisible)
        for appearance, action in commands.appearances.items():
            action.setChecked(appearance == self._theme.appearance)
            action.triggered.connect(partial(self._set_appearance, appearance))

    def _update_commands(self) -> None:
        commands, meta = self.commands, self.chat.meta
        commands.stop.setEnabled(self.chat.is_running)
        commands.retry.setEnabled(self.chat.can_retry)
        commands.focus_composer.setEnabled(bool(self.chat.session_id))
        for action in (
            commands.choose_model,
            commands.rename,
            commands.pin,
            commands.move_up,
            commands.move_down,
        ):
            action.setEnabled(meta is not None)
        commands.show_pinned(meta is not None and meta.pinned)
        # Qt reads "[*]" in a title as its own placeholder, unless it is doubled.
        title = words.session_title(meta).replace("[*]", "[*][*]") if meta else ""
        self.setWindowTitle(f"{title} — {self._name}" if title else self._name)

    def _show_first_page(self) -> None:
        if self._folder_awaited or self.chat.session_id:
            return
        metas = self.sessions.metas
        newest = max(metas, key=lambda session_id: metas[session_id].updated_at, default=None)
        if session_id := (self._last_session if self._last_session in metas else newest):
            self.open_session(session_id)
            self._focus_composer()
            return
        self.pages.setCurrentWidget(self.welcome)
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

    def _fail_to_open_folder(self, error: Exception) -> None:
        self._folder_awaited = False
        if self.pages.currentIndex() == 0:
            self._show_first_page()
        self._context.tasks.report(error)

    def _meta_changed(self, meta: SessionMeta) -> None:
        if meta.id == self.chat.session_id:
            self.chat.show_session(meta.id, meta)

    def _show_default_model(self) -> None:
        self.welcome.show_model(self.models.menu.default if self.models.menu else None)

    def _new_session(self) -> None:
        if self.chat.meta:
            self.open_folder(self.chat.meta.directory)
        else:
            self._choose_folder()

    def _choose_folder(self) -> None:
        near = (
            Path(display_path(self.chat.meta.directory)).parent if self.chat.meta else Path.home()
        )
        choose_folder(self, str(near), self.open_folder)

    def _connect_model(self) -> None:
        model, menu = self.chat.model, self.models.menu
        has_default = menu is not None and menu.default is not None
        dialog = ConnectDialog(self._context, model.provider if model else None, has_default, self)
        dialog.connected.connect(self._use_connected)
        dialog.open()

    def _use_connected(self, model: ModelRef) -> None:
        if self.chat.meta:
            self.chat.use_model(model)

    def _rename(self) -> None:
        self.commands.show_sidebar.setChecked(True)
        self.sidebar.start_renaming()

    def _toggle_pin(self) -> None:
        if self.chat.meta:
            self.editor.toggle_pin(self.chat.meta)

    def _move_session(self, step: int) -> None:
        if self.chat.meta:
            self.editor.move_by(self.chat.meta, step)

    def _focus_composer(self) -> None:
        self.chat.composer.setFocus()

    def _focus_filter(self) -> None:
        self.commands.show_sidebar.setChecked(True)
        self.sidebar.filter.setFocus()
        self.sidebar.filter.selectAll()

    def _set_appearance(self, appearance: Appearance, _checked: bool = False) -> None:
        self._theme.set_appearance(appearance)
        self._save_state()

    def _show_data_folder(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._context.root.layout.root))

    def _show_about(self) -> None:
        text = self.tr(
            "Your data is in {folder}.\n\nFree software under the MIT licence. Built with Qt {qt} "
            "and PySide6 (LGPL 3), with icons from Lucide (ISC)."
        ).format(folder=self._context.root.layout.root, qt=qVersion())
        message_box(self, f"Kxen Desktop {__version__}", text).open()

    def _note_sidebar_width(self) -> None:
        self._sidebar_width = self.sidebar.width()
        self._remember.start()

    def _save_state(self) -> None:
        self._remember.stop()
        save = partial(
            self._context.root.preferences.set,
            appearance=self._theme.appearance,
            window_geometry=bytes(self.saveGeometry().toBase64().data()).decode(),
            sidebar_width=self._sidebar_width,
            last_session=self._last_session,
            collapsed_workspaces=sorted(self.sidebar.collapsed),
        )
        # Not worth a dialog: a file that is damaged or blocked is a finding already.
        self._context.tasks.save(save, failed=lambda _: None)
