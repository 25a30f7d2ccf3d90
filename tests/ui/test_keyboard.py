"""The daily things can be done without leaving the Composer."""

import pytest
from PySide6.QtCore import Qt

from kxen_desktop.ui.changes.rewind_dialog import RewindDialog
from kxen_desktop.ui.composer.model_picker import ModelPicker
from kxen_desktop.ui.palette.shortcuts import ShortcutsDialog
from tests.support.data import connect, say, texts, write

Key = Qt.Key


def test_shift_tab_steps_through_the_modes_however_quickly(app, stored, session):
    app.turn("/mode plan")
    assert app.chat.writer.mode.mode == "plan"
    for _ in range(2):
        app.press(app.edit, Key.Key_Tab, Qt.KeyboardModifier.ShiftModifier)
    app.settle()
    assert (stored.options.in_force(session).mode, app.edit.hasFocus()) == ("accept", True)


def test_up_brings_back_earlier_prompts_of_the_session_and_then_of_the_workspace(
    root, server, session, launch
):
    connect(root, server.url)
    say(root, root.sessions.create(root.sessions.meta(session).directory).id, "elsewhere")
    for text, role in (("first", "user"), ("reply", "assistant"), ("two\nlines", "user")):
        say(root, session, text, role)
    app, seen = launch(), []
    for key in [Key.Key_Up] * 5 + [Key.Key_Down] * 3:
        app.press(app.edit, key)
        app.settle()
        seen.append(app.edit.text())
    assert seen == [
        *["two\nlines"] * 2,
        *("first", "elsewhere", "elsewhere", "first", "two\nlines", ""),
    ]


def test_up_never_replaces_what_the_user_has_written(app):
    app.turn("sent")
    app.press(app.edit, Key.Key_Up)
    app.settle()
    app.type(app.edit, " again")
    for key in (Key.Key_Up, Key.Key_Down):
        app.press(app.edit, key)
        app.settle()
    assert app.edit.text() == "sent again"


@pytest.mark.parametrize(
    ("typed", "kind"),
    [("/model", ModelPicker), ("/rew", RewindDialog), ("/help", ShortcutsDialog)],
)
def test_a_command_of_the_window_is_run_and_not_sent(app, server, typed, kind):
    app.turn("hello")
    app.turn(typed)
    app.top_level(kind).close()
    assert (app.edit.text(), len(server.chats)) == ("", 1)


def test_new_and_export(app, session, tmp_path):
    app.turn("hello")
    app.turn("/export")
    app.choose_file(tmp_path / "out.md")
    assert "hello" in (tmp_path / "out.md").read_text()
    app.turn("/new")
    assert app.chat.session_id != session
    app.pick(session)
    assert app.edit.text() == ""


@pytest.mark.parametrize(
    ("typed", "said"),
    [("/modle x", "There is no command /modle"), ("/new thing", "/new takes no words")],
)
def test_an_unknown_command_stays_in_the_composer(app, server, stored, session, typed, said):
    app.turn(typed)
    assert said in app.chat.notice.headline.text()
    assert (app.edit.text(), server.chats, texts(stored, session)) == (typed, [], [])


@pytest.mark.parametrize("typed", ["/usr/bin/env fails", " /tmp is full", "/ is full"])
def test_a_path_is_no_command(app, stored, session, typed):
    app.turn(typed)
    assert texts(stored, session) == [typed, "OK"]


def test_a_command_of_the_users_comes_before_the_windows(app, server, stored):
    write(stored.layout.personal / "commands/help.md", "---\ntype: command\n---\nExplain it all.")
    app.turn("/help me")
    assert "Explain it all." in str(server.chats[-1])
