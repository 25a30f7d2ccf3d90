from PySide6.QtCore import Qt

from tests.support.model_server import Call, Finish, Hold, Refuse


def test_a_message_steers_the_turn_and_alt_enter_queues_it(app, server):
    server.script(Call("glob", pattern="a"), Finish())
    server.script(hold := Hold(), Call("glob", pattern="b"), Finish())
    app.send("task")
    app.wait(hold.reached.is_set)
    app.type(app.edit, "afterwards")
    app.press(app.edit, Qt.Key.Key_Return, Qt.KeyboardModifier.AltModifier)
    app.wait(lambda: not app.edit.text())
    app.send("look at the other file")
    app.wait(lambda: len(app.chat.queue.rows) == 2)
    expected = "Some go at the next step, the rest when the reply ends"
    app.wait(lambda: app.chat.queue.state.text() == expected)
    hold.release()
    app.wait(lambda: len(server.chats) == 4)
    app.settle()
    assert [it.texts[-1][1] for it in server.chats[2:]] == ["look at the other file", "afterwards"]


def test_a_retry_counts_down_and_can_be_hurried_or_stopped(app, root, server):
    app.context.tasks.save(lambda: app.context.root.preferences.set(retries=10))
    for _ in range(2):
        server.script(Refuse(529, "Overloaded", {"Retry-After": "100"}))
    app.send("task")
    strip = app.chat.retrying
    for number, button in enumerate((strip.now_button, strip.stop_button), 1):
        app.wait(lambda n=number: strip.isVisible() and f"({n} of 10)" in strip.headline.text())
        assert strip.headline.text().startswith("Retrying in ")
        app.click(button)
    app.wait(lambda: app.chat.can_retry)
    assert (len(server.chats), strip.isVisible()) == (2, False)


def test_a_question_is_answered_by_a_choice_or_in_words(app, server):
    ask = Call("ask_user", question="Which database?", choices=["SQLite", "Postgres"])
    server.script(ask, ask, Finish())
    app.send("task")
    card = app.chat.question
    app.wait(card.isVisible)
    first = card.pending
    app.click(card.choices[1])
    app.wait(lambda: card.pending not in (None, first))
    app.type(card.own, "Neither")
    app.press(card.own, Qt.Key.Key_Return)
    app.wait(lambda: len(server.chats) == 2)
    app.settle()
    assert server.chats[1].texts[-2:] == [("tool", "Postgres"), ("tool", "Neither")]


def test_a_plan_is_approved_and_run(app, server, workspace):
    app.chat.writer.mode.choose("plan")
    app.settle()
    assert not app.chat.plan.isVisible()
    server.script("1. Write a.txt", Finish())
    server.script(Call("write", path="a.txt", content="x"), Finish())
    app.turn("plan it")
    app.wait(app.chat.plan.isVisible)
    app.click(app.chat.plan.approve_button)
    app.wait((workspace / "a.txt").exists)
    app.settle()
    assert (app.chat.writer.mode.mode, app.chat.plan.isVisible()) == ("accept", False)
