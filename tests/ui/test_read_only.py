"""The window opens a data folder that cannot be written, and changes nothing in it."""

import sys

import pytest
from PySide6.QtWidgets import QApplication, QTabBar

from kxen_desktop.cancel import CancelToken
from kxen_desktop.ui.recovery.read_only_bar import ReadOnlyBar
from tests.support.data import connect, copy_sample, made_read_only, needs_git, say

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="a folder has no read-only mode")


def test_a_read_only_root_can_be_browsed_and_searched(root, server, session, data_dir, launch):
    needs_git()
    copy_sample("kxen-root", data_dir)
    connect(root, server.url)
    prompt = say(root, session, "in the backup")
    shadow = root.checkpoints.of(root.sessions.meta(session).directory)
    shadow.checkpoint(prompt.id, 0, CancelToken())
    with made_read_only(data_dir):
        app = launch()
        commands = app.window.commands
        assert app.window.findChild(ReadOnlyBar).isVisible()
        for panel in ("show_changes", "show_goal", "show_team"):
            getattr(commands, panel).trigger()
            for each in (*app.window.sessions.metas, session):
                app.window.open_session(each)
                app.settle()
        app.wait_for_text("in the backup")
        assert not any([app.edit.isEnabled(), app.chat.can_retry, commands.delete.isEnabled()])
        assert commands.export.isEnabled()

        search = app.open_page("search")
        app.type(search.query, "in the backup")
        app.wait(lambda: search.hits)
        for name in ("usage", "recovery", "agent_runs", "schedules", "knowledge", "bots"):
            app.open_page(name)
        tabs = app.open_page("settings").findChild(QTabBar)
        for position in range(tabs.count()):
            tabs.setCurrentIndex(position)
            app.settle()
        assert QApplication.activeModalWidget() is None
        assert not app.window.toast.isVisible()
        app.quit()
    assert (app.exit_status, server.chats) == (0, [])
