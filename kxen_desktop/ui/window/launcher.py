"""This module goes from a data root to an open window, with all the disk work on workers."""

import sys
import time
from pathlib import Path

import shiboken6
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.demo import fill_with_samples
from kxen_desktop.store.base.errors import RootInUse, RootReadOnly
from kxen_desktop.store.settings.preferences import Preferences
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.errors import ErrorReporter
from kxen_desktop.ui.language import install_language
from kxen_desktop.ui.theme.appearance import Theme
from kxen_desktop.ui.widgets.dialogs import message_box
from kxen_desktop.ui.window.language_switch import LanguageSwitch
from kxen_desktop.ui.window.main_window import MainWindow
from kxen_desktop.ui.window.single_instance import InstanceServer, hand_over, socket_name

DONE, FAILED, ROOT_IN_USE = 0, 1, 3
# A window that has just taken the lock needs a moment before it listens.
_HAND_OVER_TRIES, _HAND_OVER_PAUSE = 8, 0.2


class _HandedOver(KxenError):
    """This error means that the running window has the request.

    This process has nothing left to do.
    """


class Launcher(QObject):
    opened = Signal()
    finished = Signal(int)  # With the exit status.

    def __init__(
        self,
        context: AppContext,
        theme: Theme,
        workspace: Path | None = None,
        *,
        demo: bool = False,
    ) -> None:
        super().__init__(context)
        self.window: MainWindow | None = None
        self.refusal: QMessageBox | None = None
        self.errors = ErrorReporter(context)
        self._context = context
        self._theme = theme
        self._workspace = workspace
        self._demo = demo
        self._server = InstanceServer(self)
        self._server.summoned.connect(self._summoned)

    def start(self) -> None:
        read = self._context.root.preferences.read_or_empty
        self._context.tasks.save(read, owner=self, done=self._begin, failed=self._refuse)

    def quit(self) -> None:
        """Close without asking, but not before the accepted work is saved."""
        if self.window:
            self.window.closer.insist()
        else:
            self._finish(FAILED)

    def _begin(self, preferences: Preferences) -> None:
        """The language comes first, because recovery words its findings as it goes."""
        install_language(preferences.language)
        self._context.tasks.save(self._claim, owner=self, done=self._listen, failed=self._refuse)

    def _claim(self) -> str | None:
        root = self._context.root
        name = socket_name(root)
        for _ in range(_HAND_OVER_TRIES):
            try:
                root.claim()
            except RootReadOnly:
                root.open_read_only()
                return None  # Without the lock, any number of windows may show it.
            except RootInUse:
                if name and hand_over(name, self._workspace):
                    raise _HandedOver from None
                time.sleep(_HAND_OVER_PAUSE)
            else:
                return name
        raise RootInUse(root.layout.root)

    def _listen(self, name: str | None) -> None:
        if name:
            self._server.listen(name)
        self._context.tasks.save(self._recover, owner=self, done=self._open, failed=self._refuse)

    def _recover(self) -> Preferences:
        root = self._context.root
        if not root.is_read_only:
            root.recover_root()
        if self._demo:
            fill_with_samples(root)
        return root.preferences.read_or_empty()

    def _open(self, preferences: Preferences) -> None:
        if not self._context.root.is_read_only:
            self._context.tasks.save(self._context.root.recover_sessions)  # Ahead of every write.
        try:
            window = self._make_window(preferences)
        except Exception as error:
            self._refuse(error)  # Or the process would live on with no window.
            raise
        if self._workspace:
            window.open_folder(str(self._workspace))
        window.show()
        self.opened.emit()

    def _make_window(self, preferences: Preferences) -> MainWindow:
        name = self.tr("Kxen Desktop (demo)") if self._demo else "Kxen Desktop"
        if self._context.root.is_read_only:
            name = self.tr("Kxen Desktop (read-only)")
        window = MainWindow(self._context, self._theme, preferences, name)
        self.window = self.errors.window = window
        window.closed.connect(lambda: self._finish(DONE))
        switch = LanguageSwitch(self._context, window, preferences)
        switch.due.connect(self._reopen)
        window.destroyed.connect(switch.deleteLater)
        return window

    def _reopen(self, preferences: Preferences) -> None:
        """Replace the window within one event, so that no change of the feed falls between two."""
        old = self.window
        assert old is not None
        page = old.side_pages.key_of(old.pages.currentWidget())
        install_language(preferences.language)
        self._context.let_go_of_window()
        new = self._make_window(preferences)
        if page:
            getattr(new.commands, page).trigger()
        if page == "settings":
            new.side_pages.settings.show_tab_at(old.side_pages.settings.tab_position)
        new.commands.show_sidebar.setChecked(old.commands.show_sidebar.isChecked())
        new.setVisible(old.isVisible())
        old.hide()
        shiboken6.delete(old)  # Not later, or both would answer the feed.

    def _summoned(self, workspace: str) -> None:
        if self.window is None:
            self._workspace = Path(workspace) if workspace else self._workspace
            return
        if workspace:
            self.window.open_folder(workspace)
        self.window.bring_to_front()

    def _refuse(self, error: Exception) -> None:
        if isinstance(error, _HandedOver):
            self._finish(DONE)
            return
        print(f"kxen-desktop: {error}", file=sys.stderr, flush=True)
        in_use = isinstance(error, RootInUse)
        if in_use:
            title = self.tr("kxen is using your data")
            text = self.tr(
                "The kxen app, or a kxenctl command, has {folder} open, and only one program may "
                "write there at a time. Close it, then try again."
            ).format(folder=self._context.root.layout.root)
        else:
            title, text = self.tr("Kxen Desktop cannot start"), str(error)
        box = self.refusal = message_box(None, title, text)
        again = box.addButton(self.tr("Try Again"), QMessageBox.ButtonRole.AcceptRole)
        box.addButton(self.tr("Quit"), QMessageBox.ButtonRole.RejectRole)

        def answered() -> None:
            self.refusal = None
            if box.clickedButton() is again:
                self._context.tasks.save(self._context.root.close)
                self.start()
            else:
                self._finish(ROOT_IN_USE if in_use else FAILED)

        box.finished.connect(answered)
        box.show()

    def _finish(self, status: int) -> None:
        self._server.close()
        self.finished.emit(status)
