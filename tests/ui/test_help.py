import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QMessageBox

from kxen_desktop.log.files import log_path
from kxen_desktop.ui.errors import reporting_uncaught_errors
from tests.support.data import KEY

STARTERS = {
    "slot": lambda app, fault: QTimer.singleShot(0, app.window, fault),
    "thread": lambda app, fault: threading.Thread(target=fault).start(),
    "task": lambda app, fault: app.context.tasks.read(fault),
}


@pytest.mark.parametrize("place", STARTERS)
def test_an_unexpected_error_is_shown_and_logged_without_the_key(app, place):
    def fault():
        raise ZeroDivisionError(f"with {KEY}")

    with reporting_uncaught_errors(app.context.tasks):
        STARTERS[place](app, fault)
        box = app.top_level(QMessageBox)
    assert str(log_path()) in box.informativeText()
    assert "ZeroDivisionError: with [key hidden]" in box.detailedText()
    logged = log_path().read_text("utf-8")
    assert (logged.count("ZeroDivisionError"), "in fault" in logged) == (1, True)
    assert KEY not in logged + box.detailedText()
    log_path().unlink()


def test_help_copies_the_diagnostics_and_opens_the_log_folder(app, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    app.window.commands.open_log_folder.trigger()
    assert [it.toLocalFile() for it in opened] == [log_path().parent.as_posix()]
    app.window.commands.copy_diagnostics.trigger()
    app.answer("OK")
    assert QGuiApplication.clipboard().text().startswith("# Kxen Desktop diagnostics")
