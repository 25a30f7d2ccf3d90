"""This module handles the whole process's event loop, signals and uncaught errors."""

import logging
import os
import signal
import socket
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QSocketNotifier, qVersion
from PySide6.QtWidgets import QApplication

from kxen_desktop import __version__
from kxen_desktop.disk.console import stop_signals
from kxen_desktop.disk.programs import adopt_login_path
from kxen_desktop.engine.core import Engine
from kxen_desktop.log.masking import MASK
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.secrets import secrets_of
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.errors import reporting_uncaught_errors
from kxen_desktop.ui.theme.appearance import Theme
from kxen_desktop.ui.theme.icons import app_icon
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
    context = AppContext(Engine(DataRoot(layout)))
    _log.info("Qt %s on %s, with the data in %s", qVersion(), app.platformName(), layout.root)
    MASK.saved = partial(secrets_of, context.root)
    launcher = Launcher(context, theme, workspace, demo=demo)
    launcher.finished.connect(app.exit)
    launcher.opened.connect(lambda: launcher.window and on_open(launcher.window, context))
    _SignalWatch(app, launcher.quit)
    if sys.platform == "darwin" and "TERM" not in os.environ:
        context.tasks.run(adopt_login_path)
    launcher.start()
    try:
        with reporting_uncaught_errors(context.tasks):
            return app.exec()
    finally:
        if launcher.window:
            context.driver.stop_all()  # The system can end the loop without a close.
        context.close()


class _SignalWatch(QObject):
    """Python handles signals only while it runs, so a socket wakes it from Qt's loop."""

    def __init__(self, app: QApplication, on_signal: Callable[[], None]) -> None:
        super().__init__(app)
        self._on_signal = on_signal
        self._reader, self._writer = socket.socketpair()
        self._writer.setblocking(False)
        signal.set_wakeup_fd(self._writer.fileno())
        for number in stop_signals():
            signal.signal(number, lambda *_: None)
        notifier = QSocketNotifier(self._reader.fileno(), QSocketNotifier.Type.Read, self)
        notifier.activated.connect(self._wake)

    def _wake(self) -> None:
        self._reader.recv(64)
        self._on_signal()
