"""This module handles the whole process's event loop, signals and uncaught errors."""

import logging
import os
import signal
import socket
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QSettings, QSocketNotifier, qVersion
from PySide6.QtWidgets import QApplication

from kxen_desktop import __version__
from kxen_desktop.disk.console import stop_signals
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.programs import adopt_login_path
from kxen_desktop.engine.backups.routine import back_up_on_leaving
from kxen_desktop.engine.core import Engine
from kxen_desktop.log.masking import MASK
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.secrets import secrets_of
from kxen_desktop.ui.backups.clock import BackupClock
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.display import translate
from kxen_desktop.ui.errors import reporting_uncaught_errors
from kxen_desktop.ui.theme.appearance import Theme
from kxen_desktop.ui.theme.icons import app_icon
from kxen_desktop.ui.widgets.dialogs import message_box
from kxen_desktop.ui.window.launcher import Launcher
from kxen_desktop.ui.window.main_window import MainWindow

# Each call from Qt into Python waits this long for a busy worker; the default is 5 ms.
_SWITCH_SECONDS = 0.0002

_log = logging.getLogger(__name__)


def configure(app: QApplication) -> Theme:
    app.setApplicationName("Kxen Desktop")
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("kxen-desktop")
    app.setWindowIcon(app_icon())
    app.setQuitOnLastWindowClosed(False)
    # Qt's own file dialog would save its state in the user's config folder, on the GUI thread.
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, os.devnull)
    return Theme(app)


def run_application(
    layout: Layout,
    workspace: Path | None,
    *,
    demo: bool = False,
    on_open: Callable[[MainWindow, AppContext], object] = lambda *_: None,
) -> int:
    sys.setswitchinterval(_SWITCH_SECONDS)
    app = QApplication(["kxen-desktop"])
    theme = configure(app)
    signals = _SignalWatch(app)
    while True:
        context = AppContext(Engine(DataRoot(layout)))
        _log.info("Qt %s on %s, with the data in %s", qVersion(), app.platformName(), layout.root)
        launcher = Launcher(context, theme, workspace, demo=demo)
        launcher.opened.connect(partial(_opened, launcher, context, on_open, not demo))
        signals.on_signal = launcher.quit
        status, replacement = _run_window(app, context, launcher)
        if replacement is None:
            return status
        _use_instead(replacement, context.root)
        for old in filter(None, (launcher.window, context)):
            old.deleteLater()
        app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        workspace = None


def _opened(
    launcher: Launcher,
    context: AppContext,
    on_open: Callable[[MainWindow, AppContext], object],
    backs_up: bool,
) -> None:
    if backs_up:
        BackupClock(context)
        context.edits.backups.follow_changes()
        context.on_close(partial(back_up_on_leaving, context.root))
    if launcher.window:
        on_open(launcher.window, context)


def _run_window(
    app: QApplication, context: AppContext, launcher: Launcher
) -> tuple[int, Path | None]:
    """Return the exit status, and the restored folder that the user chose to go on with."""
    replacements: list[Path] = []
    MASK.saved = partial(secrets_of, context.root)
    launcher.finished.connect(app.exit)
    context.replacement_ready.connect(lambda it: replacements.append(it))
    context.replacement_ready.connect(launcher.quit)
    if sys.platform == "darwin" and "TERM" not in os.environ:
        context.tasks.run(adopt_login_path)
    launcher.start()
    try:
        with reporting_uncaught_errors(context.tasks):
            return app.exec(), next(iter(replacements), None)
    finally:
        if launcher.window:
            context.driver.stop_all()  # The system can end the loop without a close.
        context.close()


def _use_instead(restored: Path, root: DataRoot) -> None:
    from kxen_desktop.engine.backups.restoring import put_in_place  # Late, for a quick start.

    try:
        put_in_place(root.fs, restored, root.layout.root)
    except KxenError as error:
        title = translate("Application", "The restored data could not take this folder's place")
        kept = translate("Application", "It is whole, in {folder}.").format(folder=restored)
        message_box(None, title, f"{error}\n\n{kept}").exec()


class _SignalWatch(QObject):
    """Python handles signals only while it runs, so a socket wakes it from Qt's loop."""

    def __init__(self, app: QApplication) -> None:
        super().__init__(app)
        self.on_signal: Callable[[], None] = app.quit
        self._reader, self._writer = socket.socketpair()
        self._writer.setblocking(False)
        signal.set_wakeup_fd(self._writer.fileno())
        for number in stop_signals():
            signal.signal(number, lambda *_: None)
        notifier = QSocketNotifier(self._reader.fileno(), QSocketNotifier.Type.Read, self)
        notifier.activated.connect(self._wake)

    def _wake(self) -> None:
        self._reader.recv(64)
        self.on_signal()
