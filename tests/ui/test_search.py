from PySide6.QtCore import Qt

from kxen_desktop.store.sessions.records import ToolCallPart, new_message
from kxen_desktop.ui.transcript.rich_text import RichText
from tests.support.data import say, text_message


def marked(app):
    texts = (
        it for row in app.chat.transcript.visible_widgets() for it in row.findChildren(RichText)
    )
    return [
        mark.cursor.selectedText()
        for it in texts
        if it.isVisible()
        for mark in it.extraSelections()
    ]


def search(app, text):
    page = app.open_page("search")
    app.type(page.query, text)
    app.wait(lambda: app.window.indexer.is_current)
    app.settle()
    return page


def test_a_hit_opens_at_its_message_and_unfolds_it(root, session, workspace, launch):
    messages = [text_message(session, f"filler {n}") for n in range(400)]
    call = ToolCallPart(name="exec", input="make", output="错误：<b>世界</b>")
    messages[120] = new_message(session, "assistant", [call])
    root.sessions.rewrite(session, messages)
    say(root, root.sessions.create(str(workspace)).id, "later")
    app = launch()
    page = search(app, "世界")
    assert [it.message_id for it in page.hits] == [messages[120].id]
    app.press(page.query, Qt.Key.Key_Return)
    app.wait(lambda: marked(app) == ["世界"])
    app.settle()
    assert (app.chat.session_id, app.chat.find_bar.count.text()) == (session, "Message 1 of 1")


def test_filters_and_further_pages(root, session, launch):
    roles = ["user"] * 70 + ["assistant"] * 2
    root.sessions.rewrite(session, (text_message(session, "same", it) for it in roles))
    app = launch()
    page = search(app, "SAME")
    assert len(page.hits) == 50
    page.list.scrollToBottom()
    app.wait(lambda: len(page.hits) == 72)
    app.choose(page.role, "The model")
    assert len(page.hits) == 2
    app.choose(page.time, "Over a year ago")
    assert (page.hits, page.hint.text()) == ([], "Nothing matches.")


def test_it_follows_a_turn_and_a_deletion(app, trash):
    session = app.chat.session_id
    app.turn("fresh words")
    page = search(app, "fresh words")
    assert [it.role for it in page.hits] == [None, "user"]
    app.window.open_session(session)
    app.window.commands.delete.trigger()
    app.settle()
    assert search(app, "fresh words").hits == []


def test_find_steps_through_the_open_session(root, session, launch):
    root.sessions.rewrite(session, (text_message(session, f"line {n:03}") for n in range(300)))
    app = launch()
    bar = app.chat.find_bar
    app.window.commands.find_here.trigger()
    app.type(bar.query, "LINE 01")
    app.wait_for_text("line 019")
    assert bar.count.text() == "Message 10 of 10"
    app.press(bar.query, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    app.wait_for_text("line 010")
    assert (bar.count.text(), set(marked(app))) == ("Message 1 of 10", {"line 01"})
    app.press(bar.query, Qt.Key.Key_Escape)
    assert (bar.isVisible(), marked(app), app.edit.hasFocus()) == (False, [], True)
