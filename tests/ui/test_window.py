import errno
import subprocess
from dataclasses import asdict

import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from kxen_desktop import __version__
from kxen_desktop.ui.connect.dialog import ConnectDialog
from kxen_desktop.ui.theme.tokens import DARK, LIGHT, colours, letters
from kxen_desktop.ui.widgets.buttons import Button
from tests.support.data import KEY, connect, spent, texts
from tests.support.model_server import Hold, obey_the_test, unused_url
from tests.support.processes import DESKTOP, wait_until


def fill_in(app, url):
    dialog = app.top_level(ConnectDialog)
    app.settle()
    dialog.form.provider.setCurrentText("Another server…")
    app.type(dialog.form.address, url)
    return dialog


def test_the_first_run_from_a_folder_to_a_reply(launch, server, workspace, stored):
    app = launch()
    welcome = app.window.welcome
    app.click(welcome.connect_button)
    dialog = fill_in(app, server.url)
    app.type(dialog.form.key, KEY)
    assert server.requests == []
    app.click(dialog.test_button)
    app.settle()
    assert "did not call a tool" in dialog.status.detail.text()
    obey_the_test(server)
    app.click(dialog.test_button)
    app.settle()
    assert dialog.status.headline.text().startswith("Connected. test-model called a tool")
    app.click(dialog.save_button)
    app.settle()
    assert "test-model" in welcome.model_step.detail.text()

    app.click(welcome.folder_button)
    chooser = app.top_level(QFileDialog)
    chooser.setDirectory(str(workspace))
    chooser.accept()
    app.settle()
    app.send("Hello")
    app.settle()
    assert texts(stored, app.chat.session_id) == ["Hello", "OK"]
    assert (spent(stored), stored.usage.totals().sessions) == ((40, 20, 0), 1)


def test_a_failed_connection_test_says_what_to_do_and_saves_nothing(launch, stored):
    app = launch()
    app.click(app.window.welcome.connect_button)
    dialog = fill_in(app, unused_url())
    app.click(dialog.test_button)
    app.settle()
    assert "not running" in dialog.status.headline.text()
    assert not stored.settings.config_file.path.exists()


def test_with_no_model_a_message_is_saved_and_can_be_answered_later(
    launch, server, workspace, stored
):
    app = launch(workspace)
    assert (QApplication.focusWidget(), QApplication.activeModalWidget()) == (app.edit, None)
    app.send("Hello")
    app.settle()
    app.click(app.last_row().connect_button)
    dialog = fill_in(app, server.url)
    app.click(dialog.form.list_button)
    app.settle()
    app.click(dialog.save_button)
    app.settle()
    app.click(app.last_row().retry_button)
    app.settle()
    assert server.chats[0].texts == [("user", "Hello")]
    assert texts(stored, app.chat.session_id)[-1] == "OK"


def test_the_theme_and_the_geometry_are_remembered(app, launch):
    app.window.commands.appearances["dark"].trigger()
    assert app.window.grab().toImage().pixelColor(600, 150).name() == DARK.page
    size = max(app.window.minimumSizeHint().width() + 10, 740), 520  # Fonts differ in width.
    app.window.resize(*size)
    app.quit()
    app = launch()
    assert (app.window.size().toTuple(), colours()) == (size, DARK)
    app.window.commands.appearances["light"].trigger()
    assert app.window.grab().toImage().pixelColor(600, 150).name() == LIGHT.page


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
def test_text_has_enough_contrast(theme):
    def luminance(name):
        channels = QColor(asdict(theme)[name]).getRgbF()[:3]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    grounds = (
        "page",
        "sidebar",
        "surface",
        "raised",
        "selected",
        "accent_wash",
        "danger_wash",
        "warning_wash",
    )
    pairs = [(ink, ground) for ink in ("text", "muted") for ground in grounds]
    inks = ("accent", "danger", "warning", "success", "keyword", "string", "number", "function")
    pairs += [(ink, ground) for ink in inks for ground in ("page", "surface")]
    for pair in [*pairs, ("on_accent", "accent_fill"), ("on_accent", "accent_hover")]:
        darker, lighter = sorted(map(luminance, pair))
        assert lighter / darker >= 4.5, pair


def test_the_demo_opens_with_sound_data_and_named_buttons(launch, stored):
    app = launch(demo=True)
    assert "demo" in app.window.windowTitle()
    sessions = stored.sessions.catalog().sessions
    assert len(sessions) == 7
    for meta in sessions:
        app.pick(meta.id)
        assert (app.chat.messages.trouble, bool(app.shown())) == (None, True)
    assert (stored.findings(), spent(stored)[2]) == ([], 1)
    assert all(it.accessibleName() for it in app.window.findChildren(Button) if it.isVisible())


def test_a_second_start_hands_its_folder_to_the_first_window(app, tmp_path):
    (folder := tmp_path / "second").mkdir()
    with subprocess.Popen([*DESKTOP, str(folder)]) as second:
        app.wait(lambda: second.poll() is not None)
    app.settle()
    assert (second.returncode, app.chat.header.folder.text()) == (0, "second")


def test_if_kxen_holds_the_lock_it_says_so_and_can_try_again(root, launch):
    app = launch(keep_lock=True)
    assert (app.window, app.top_level(QMessageBox).text()) == (None, "kxen is using your data")
    root.close()
    app.answer("Try Again")
    app.wait(lambda: app.window)


def test_quitting_at_the_lock_exits_3(launch):
    app = launch(keep_lock=True)
    app.answer("Quit")
    assert app.exit_status == 3


def test_a_damaged_file_is_shown_and_the_window_still_works(root, launch, workspace):
    root.settings.config_file.path.write_text("[roles")
    app = launch(workspace)
    assert "config.toml" in app.window.trouble_bar.notice.headline.text()
    app.send("saved all the same")
    app.wait_for_text("config.toml cannot be read")


def test_closing_during_a_reply_asks_then_saves_what_there_is(app, server, stored, session):
    server.script("half", Hold())
    app.send("question")
    app.wait_for_text("half")
    app.window.close()
    app.answer("Cancel")
    assert app.chat.is_running
    app.window.close()
    app.answer("Stop and Quit")
    app.wait(lambda: app.exit_status == 0)
    assert (texts(stored, session), spent(stored)) == (["question", "half|(已中断)"], (0, 0, 1))


def test_closing_warns_of_a_draft_that_cannot_be_saved(app, app_fs):
    app_fs.fail("rename", "draft.json", errno.ENOSPC)
    app.type(app.edit, "unsaved")
    app.window.close()
    assert "draft" in app.top_level(QMessageBox).text()
    assert app.exit_status is None
    app.answer("Quit Anyway")
    assert app.exit_status == 0


def test_the_guard_notices_a_store_touched_from_the_gui_thread(app, app_fs):
    app.context.root.sessions.catalog()
    assert app_fs.main_thread_calls
    app_fs.main_thread_calls.clear()


# Types a message into the real program, in a process of its own that the test can kill.
TYPIST = """
import sys
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from kxen_desktop.ui.main import main
from kxen_desktop.ui.window.main_window import MainWindow

def type_and_send(edit):
    QTest.keyClicks(edit, "precious")
    QTest.keyClick(edit, Qt.Key.Key_Return)

def open_session(window, session_id, original=MainWindow.open_session):
    original(window, session_id)
    QTimer.singleShot(0, lambda: type_and_send(window.chat.composer.edit))

MainWindow.open_session = open_session
sys.exit(main([]))
"""


@pytest.mark.parametrize("streamed", ["", "half a reply"])
def test_a_kill_after_send_loses_nothing_and_repeats_nothing(
    root, server, session, launch, stored, streamed
):
    connect(root, server.url)
    root.close()
    server.script(*filter(None, [streamed]), hold := Hold())
    journals = root.sessions.paths(session).desktop
    with subprocess.Popen([DESKTOP[0], "-c", TYPIST]) as process:
        try:
            assert hold.reached.wait(60)
            wait_until(
                lambda: any(
                    streamed in path.read_text("utf-8") for path in journals.glob("reply-*")
                )
            )
        finally:
            process.kill()
    launch().quit()
    app = launch()
    assert all(
        text in app.shown() for text in ("precious", streamed, "Interrupted", "tokens UNKNOWN")
    )
    assert (app.edit.text(), spent(stored), len(server.requests)) == ("", (0, 0, 1), 1)


def test_the_command_line(tmp_path):
    def run(*arguments):
        return subprocess.run([*DESKTOP, *arguments], capture_output=True, text=True)

    assert run("--version").stdout == f"kxen-desktop {__version__}\n"
    missing = run(str(tmp_path / "gone"))
    assert (missing.returncode, "gone is not a folder" in missing.stderr) == (2, True)


def test_in_a_narrow_window_the_sidebar_gives_way_to_a_panel_and_comes_back(app):
    window, commands = app.window, app.window.commands
    window.resize(letters(120), 600)
    for action, shown in (
        (commands.show_changes, (False, True)),
        (commands.show_changes, (True, False)),
        (commands.show_branches, (False, True)),
        (commands.show_sidebar, (True, False)),
    ):
        action.trigger()
        app.settle()
        assert (window.sidebar.isVisible(), window.side_panel.isVisible()) == shown
    assert window.width() == letters(120)


def test_a_small_window_gives_its_room_to_the_sessions_and_the_title(app):
    window = app.window
    window.resize(900, 600)
    window.commands.show_team.trigger()
    app.settle()  # In a tall font the links are icons even before the panel has opened.
    app.wait(lambda: window.side_pages.buttons["usage"].property("iconOnly"))
    assert (
        app.chat.header.folder.isVisible(),
        window.side_pages.buttons["usage"].accessibleName(),
    ) == (False, "Usage")
