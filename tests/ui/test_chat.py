import errno
import threading

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from kxen_desktop.ui.composer.model_picker import ModelPicker
from kxen_desktop.ui.sessions.model import RUNNING_ROLE
from tests.support.data import connect, say, spent, texts
from tests.support.model_server import Finish, Hold, Refuse, Think

ENTER = Qt.Key.Key_Return


def test_a_conversation_streams_and_is_there_after_a_restart(
    root, server, session, launch, protocol
):
    connect(root, server.url, protocol)
    server.script(Think("Pondering"), "Hello, ", hold := Hold(), "**world**", Finish(1200, 34))
    app = launch()
    assert (QApplication.focusWidget(), server.requests) == (app.edit, [])
    app.send("Hi there")
    app.wait_for_text("Hello,")
    assert (app.edit.text(), app.chat.composer.stop_button.isVisible()) == ("", True)
    hold.release()
    app.settle()
    assert app.chat.header.spent.text() == "1,234 tokens"
    app.quit()

    app = launch()
    for expected in (
        "Hi there",
        "Hello, world",
        "Pondering",
        "test-model",
        "1,200 tokens in, 34 out",
    ):
        assert expected in app.shown()
    assert app.window.windowTitle() == "Hi there — Kxen Desktop"


def test_shift_enter_breaks_the_line_and_blank_text_is_not_sent(app, stored, session):
    app.send("  ")
    app.type(app.edit, "one\u00a0a")
    app.press(app.edit, ENTER, Qt.KeyboardModifier.ShiftModifier)
    app.send("two")
    app.settle()
    assert texts(stored, session) == ["  one\u00a0a\ntwo", "OK"]


def test_text_leaves_the_box_only_once_it_is_saved(app, app_fs, server, stored, session):
    reached, release = threading.Event(), threading.Event()
    app_fs.before("sync_file", f"{session}.jsonl", lambda: (reached.set(), release.wait(30)))
    app.send("precious")
    app.wait(reached.is_set)
    app.press(app.edit, ENTER)
    app.type(app.edit, "typed meanwhile")
    assert (app.edit.text(), server.requests) == ("precioustyped meanwhile", [])
    release.set()
    app.settle()
    assert (app.edit.text(), texts(stored, session)) == ("typed meanwhile", ["precious", "OK"])


def test_text_that_cannot_be_saved_stays_in_the_box(app, app_fs, server, stored, session):
    app_fs.fail("append", f"{session}.jsonl", errno.EACCES)
    app.send("precious")
    app.settle()
    assert (app.edit.text(), server.requests) == ("precious", [])
    assert "Permission denied" in app.chat.notice.detail.text()
    app_fs.mend()
    app.press(app.edit, ENTER)
    app.settle()
    assert (texts(stored, session), app.chat.notice.isVisible()) == (["precious", "OK"], False)


def test_an_unconfirmed_save_blocks_sending_and_keeps_the_text(app, app_fs, server, session):
    app_fs.fail("sync_file", f"{session}.jsonl")
    app.send("precious")
    app.settle()
    assert (app.edit.text(), server.requests) == ("precious", [])
    assert "did not confirm" in app.chat.banner.headline.text()
    assert not app.chat.composer.send_button.isEnabled()


def test_stop_keeps_the_text_and_retry_asks_again(app, server, stored, session):
    server.script("half", Hold())
    app.send("question")
    app.wait_for_text("half")
    app.click(app.chat.composer.stop_button)
    app.settle()
    assert "Interrupted" in app.shown()
    assert "已中断" not in app.shown()
    assert app.chat.header.spent.text() == "1 UNKNOWN call"
    app.click(app.last_row().retry_button)
    app.settle()
    assert (texts(stored, session), spent(stored)) == (
        ["question", "half|(已中断)", "OK"],
        (10, 5, 1),
    )
    assert not app.window.commands.retry.isEnabled()


def test_escape_stops(app, server):
    server.script(hold := Hold())
    app.send("question")
    app.wait(hold.reached.is_set)
    app.wait_for_text("Waiting for test-model")
    app.press(app.edit, Qt.Key.Key_Escape)
    app.wait_for_text("Interrupted")


def test_a_wrong_key_offers_to_connect_again(app, server):
    server.script(Refuse(401))
    app.send("question")
    app.wait_for_text("did not accept the API key")
    app.settle()
    assert app.last_row().connect_button.isVisible()


def test_several_sessions_run_at_once_and_are_marked(root, server, workspace, launch, stored):
    connect(root, server.url)
    sessions = [root.sessions.create(str(workspace)).id for _ in range(5)]
    holds = [Hold() for _ in sessions]
    app = launch()
    for number, (session, hold) in enumerate(zip(sessions, holds, strict=True)):
        server.script(f"reply {number}", hold, Finish())
        app.pick(session)
        app.send(f"question {number}")
        app.wait(hold.reached.is_set)
    assert all(app.list_index(session).data(RUNNING_ROLE) for session in sessions)
    app.pick(sessions[0])
    app.wait_for_text("reply 0")
    for hold in holds:
        hold.release()
    app.settle()
    assert not any(app.list_index(session).data(RUNNING_ROLE) for session in sessions)
    assert [texts(stored, it) for it in sessions] == [
        [f"question {n}", f"reply {n}"] for n in range(5)
    ]
    assert spent(stored) == (50, 25, 0)


def test_each_session_keeps_its_draft_across_a_restart(root, session, workspace, launch, stored):
    other = root.sessions.create(str(workspace)).id
    app = launch()
    app.pick(session)
    app.type(app.edit, "first draft")
    app.wait(lambda: stored.drafts.load(session) == "first draft")  # Unasked, as before a kill.
    app.pick(other)
    assert app.edit.text() == ""
    app.type(app.edit, "second draft")
    app.quit()
    app = launch()
    assert (app.chat.session_id, app.edit.text()) == (other, "second draft")
    app.pick(session)
    app.wait(lambda: app.edit.text() == "first draft")


def test_the_picker_sets_the_sessions_model(app, server, stored, session):
    app.click(app.chat.composer.model_button)
    picker = app.top_level(ModelPicker)
    app.type(picker.filter, "OTHER")
    app.press(picker.filter, ENTER)
    app.settle()
    app.send("question")
    app.settle()
    assert (
        server.chats[0].body["model"] == stored.sessions.meta(session).model.model == "other-model"
    )
    assert stored.settings.config().roles["chat"].model == "test-model"

    app.click(app.chat.composer.model_button)
    app.click(app.top_level(ModelPicker).default_button)
    app.settle()
    assert stored.settings.config().roles["chat"].model == "other-model"


def test_a_prompt_that_a_crash_left_unanswered_waits_for_retry(root, server, session, launch):
    connect(root, server.url)
    say(root, session, "unanswered")
    app = launch()
    assert server.requests == []
    app.click(app.last_row().retry_button)
    app.wait_for_text("OK")


def test_a_long_title_is_cut_before_the_spending_is(app):
    app.window.resize(900, 600)
    app.turn("A question that is far too long to fit into the header of so narrow a window")
    app.qtbot.wait(30)
    header = app.chat.header
    assert header.title.width() < header.title.sizeHint().width()
    assert header.spent.width() == header.spent.sizeHint().width() > 0
