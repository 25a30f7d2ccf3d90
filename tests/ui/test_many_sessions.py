"""With many sessions, each can be told apart, and what waits can be found."""

import pytest
from PySide6.QtCore import Qt

from kxen_desktop.ui.notifications.bell import NotificationList
from kxen_desktop.ui.transcript.controls import MessageAction
from tests.support.data import connect, say
from tests.support.model_server import Call, Finish, Hold

TASK = "Add a progress bar to the command that downloads files"


@pytest.fixture
def other(root, server, session):
    connect(root, server.url)
    root.options.set(session, mode="ask")
    other = root.sessions.create(root.sessions.meta(session).directory).id
    say(root, other, "Other")
    say(root, session, "Main")
    return other


def test_a_session_is_named_after_its_whole_first_line_and_branches_differ(app, session):
    app.turn(TASK + "\nUse the one that we have.")
    for _ in range(2):
        app.pick(session)
        app.chat.transcript.acted.emit(1, MessageAction.REGENERATE)
        app.settle()
    app.chat.transcript.acted.emit(1, MessageAction.BRANCH)
    app.settle()
    app.turn("Try a spinner")
    model = app.chat.writer.model.model
    (titles,) = app.listed().values()
    assert sorted(it.strip() for it in titles) == [
        TASK,
        f"Take 2, {model}: {TASK}",
        f"Take 3, {model}: {TASK}",
        "Try a spinner",
    ]


def test_a_title_that_the_user_gave_stays(app, session):
    app.window.editor.rename(session, title := "Fix the bug in parser.py today")
    app.settle()
    app.turn(TASK)
    assert app.window.sessions.title_of(session) == title


def test_an_archived_session_leaves_the_list_until_it_is_used_again(other, launch, session):
    app = launch()
    app.window.commands.archive.trigger()
    app.settle()
    assert list(app.listed().values()) == [["Other"], ["Main"]]
    app.click(app.window.toast.action_button)
    app.settle()
    assert list(app.listed().values()) == [["Main", "Other"]]
    app.window.commands.archive.trigger()
    app.pick(other)
    app.quit()

    app = launch()
    assert app.listed()["Archived"] == ["Main"]
    assert not app.window.sidebar.tree.isExpanded(app.list_index(session).parent())
    app.enter(app.window.sidebar.filter, "mai")
    assert app.window.commands.archive.text() == "Unarc&hive"
    app.turn("Go on")
    app.window.sidebar.filter.clear()
    assert list(app.listed().values()) == [["Main", "Other"]]


def test_branches_leave_the_archive_with_their_session(app, session):
    app.turn("Main")
    app.chat.transcript.acted.emit(1, MessageAction.BRANCH)
    app.settle()
    app.pick(session)
    app.window.commands.archive.trigger()
    app.wait(lambda: len(app.window.sessions.archived) == 2)
    app.turn("Go on")
    app.wait(lambda: not app.window.sessions.archived)


def test_the_bell_lists_what_waits_and_one_key_goes_there(other, launch, server, session):
    app = launch()
    server.script(Call("write", path="a.txt", content="a"), Finish())
    app.send("Write it")
    app.wait(lambda: app.chat.approval.pending)
    app.pick(other)
    app.click(app.window.bell)
    popup = app.top_level(NotificationList)
    assert [popup.waiting_rows.item(0).text(), popup.waiting_rows.rowCount()] == ["Main", 1]
    popup.close()
    app.window.activateWindow()
    app.wait(app.window.isActiveWindow)
    app.press(app.edit, Qt.Key.Key_J, Qt.KeyboardModifier.ControlModifier)
    app.wait(lambda: app.chat.session_id == session and app.chat.approval.pending)
    app.wait(app.chat.approval.allow_button.isEnabled)
    app.window.commands.allow.trigger()
    app.settle()
    assert not app.window.status.waiting_button.isVisible()


def test_a_reply_that_ended_elsewhere_waits_until_it_is_seen(other, launch, server, session):
    app = launch()
    server.script("Soon", hold := Hold(), Finish())
    app.send("Go")
    app.wait_for_text("Soon")
    app.pick(other)
    hold.release()
    app.settle()
    assert [(it.title, it.reason) for it in app.window.marks.waiting] == [("Main", "Finished")]
    app.click(app.window.status.waiting_button)
    assert (app.chat.session_id, app.window.marks.waiting) == (session, [])


def test_a_toast_covers_nothing_moves_nothing_and_stays_behind(other, launch):
    app = launch()
    window, pages = app.window, app.window.pages
    before = pages.size()
    window.commands.archive.trigger()
    app.settle()
    top = window.toast.mapTo(window, window.toast.rect().topLeft())
    assert window.toast.isVisible()
    assert (pages.size(), top.y() >= pages.mapTo(window, pages.rect().bottomLeft()).y()) == (
        before,
        True,
    )
    app.pick(other)
    assert not window.toast.isVisible()
