from functools import partial

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication

from kxen_desktop.engine.core import Engine
from kxen_desktop.log.files import logged_lines
from kxen_desktop.log.masking import MASK
from kxen_desktop.log.writer import keeping_log
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.secrets import secrets_of
from kxen_desktop.ui.application import configure
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.zoom import text_zoom
from kxen_desktop.ui.window.launcher import Launcher
from tests.support.data import connect
from tests.support.driver import Driver
from tests.support.faulty_fs import FaultyFS


@pytest.fixture(scope="session")
def theme(qapp):
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    return configure(qapp)


@pytest.fixture
def app_fs():
    """The window's disk. Every test fails if the GUI thread touched it."""
    fs = FaultyFS(forbid_main_thread=True)
    yield fs
    assert fs.main_thread_calls == []


@pytest.fixture
def app_log(stored, monkeypatch):
    """The window's log. Every test fails if it ends with an unexpected error in it."""
    monkeypatch.setattr(MASK, "saved", partial(secrets_of, stored))
    with keeping_log("kxen-desktop"):
        yield
    assert not (errors := logged_lines("ERROR")), "\n".join(errors)


@pytest.fixture
def launch(qtbot, theme, root, app_fs, app_log, data_dir):
    """Start the app on what the test has put into `root`. An unexpected error fails the test."""
    drivers = []

    # Notifications would reach the real desktop.
    root.preferences.set(system_notifications=False, language="en")

    def start(workspace=None, *, keep_lock=False, **options):
        if not keep_lock:
            root.close()
        context = AppContext(Engine(DataRoot(Layout(data_dir), app_fs)))
        driver = Driver(qtbot, context, Launcher(context, theme, workspace, **options))
        drivers.append(driver)
        driver.launcher.start()
        driver.settle()
        if driver.window:
            driver.window.activateWindow()
            driver.wait(driver.window.isActiveWindow)
            driver.settle()
        return driver

    yield start
    for driver in drivers:
        driver.quit()
    text_zoom().reset()
    for widget in QApplication.topLevelWidgets():
        if widget.parent() is None:
            widget.deleteLater()
    for driver in drivers:
        driver.context.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def app(root, server, session, launch):
    """The window on an empty session, with the test server connected."""
    connect(root, server.url)
    return launch()
