import pytest
from PySide6.QtCore import Qt

from kxen_desktop.engine.turn.context_size import TOOLS_TOKENS
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from tests.support.data import texts
from tests.support.model_server import Call, Finish, Hold, Refuse


@pytest.fixture
def held(app, server):
    """A reply that is under way until it is released."""
    hold = Hold()
    server.script("half", hold, Finish())
    app.send("first")
    app.wait_for_text("half")
    return hold


def waiting(app):
    return [row.item.text for row in app.chat.queue.rows]


def enqueue(app, *messages):
    for text in messages:
        app.type(app.edit, text)
        app.press(app.edit, Qt.Key.Key_Return, Qt.KeyboardModifier.AltModifier)
        app.wait(lambda text=text: text in waiting(app) and not app.edit.text())


def test_a_small_window_counts_waiting_messages_beside_an_approval(app, server):
    app.window.resize(900, 650)
    server.script(Call("write", path="a.txt", content="x"), Finish())
    app.send("first")
    app.wait(lambda: app.chat.approval.pending)
    enqueue(app, "a", "b")
    queue = app.chat.queue
    assert (queue.headline.isVisible(), queue.headline.text()) == (True, "2 messages waiting")
    assert not queue.rows[0].isVisible()


def test_waiting_messages_are_edited_reordered_removed_then_sent(app, held, stored, session):
    enqueue(app, "a", "b", "c")
    app.click(app.chat.queue.rows[2].up_button)
    app.wait(lambda: waiting(app) == ["a", "c", "b"])
    app.click(app.chat.queue.rows[0].remove_button)
    app.wait(lambda: waiting(app) == ["c", "b"])
    app.click(app.chat.queue.rows[1].edit_button)
    dialog = app.top_level(EditDialog)
    app.type(dialog.edit, " again")
    app.press(dialog.edit, Qt.Key.Key_Return)
    app.wait(lambda: waiting(app) == ["c", "b again"])
    held.release()
    app.settle()
    assert texts(stored, session) == ["first", "half", "c", "OK", "b again", "OK"]
    assert not app.chat.queue.isVisible()


def test_with_interrupt_set_a_message_stops_the_reply_and_goes_first(app, held, stored, session):
    enqueue(app, "later")
    config = stored.settings.config_file.path
    config.write_text('send_when_running = "interrupt"\n' + config.read_text())
    app.turn("now")
    assert texts(stored, session) == ["first", "half|(已中断)", "now", "OK", "later", "OK"]


def test_after_stop_and_after_a_restart_the_queue_waits_for_resume(
    app, held, server, launch, stored, session
):
    enqueue(app, "next")
    app.click(app.chat.composer.stop_button)
    app.settle()
    assert app.chat.queue.resume_button.isVisible()
    app.quit()
    app = launch()
    assert (waiting(app), len(server.chats)) == (["next"], 1)
    app.click(app.chat.queue.resume_button)
    app.settle()
    assert texts(stored, session)[-2:] == ["next", "OK"]


def test_a_failure_does_not_run_through_the_queue(app, held, server):
    server.script(Refuse(500))
    enqueue(app, "a", "b")
    held.release()
    app.settle()
    assert (waiting(app), len(server.chats)) == (["b"], 2)


def test_compacting_shows_the_summary_and_keeps_every_message(app, server):
    server.script("answer", Finish(900, 100))
    app.turn("question")
    meter = app.chat.writer.meter
    assert meter.text() == "≈ 1,000 in context"
    server.script("the gist", Finish())
    app.type(app.edit, "/co")
    app.press(app.edit, Qt.Key.Key_Tab)
    app.press(app.edit, Qt.Key.Key_Return)
    app.settle()
    assert all(it in app.shown() for it in ("question", "answer", "Summary", "was compacted"))
    assert meter.use.tokens - TOOLS_TOKENS < 20
    assert app.edit.text() == ""


def test_a_message_is_not_sent_while_it_is_edited(app, held, server):
    enqueue(app, "wrong")
    app.click(app.chat.queue.rows[0].edit_button)
    dialog = app.top_level(EditDialog)
    held.release()
    app.settle()
    dialog.edit.setPlainText("right")
    app.press(dialog.edit, Qt.Key.Key_Return)
    app.settle()
    assert [it.texts[-1][1] for it in server.chats] == ["first", "right"]


def test_a_removal_can_be_undone(app, held):
    enqueue(app, "a", "b")
    app.click(app.chat.queue.rows[0].remove_button)
    app.wait(app.window.toast.action_button.isVisible)
    app.click(app.window.toast.action_button)
    app.wait(lambda: waiting(app) == ["a", "b"])
