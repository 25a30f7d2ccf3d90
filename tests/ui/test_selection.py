"""The mouse selects across blocks and messages. Events go to the window, as a real mouse's do."""

from unittest import mock

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QDesktopServices, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from kxen_desktop.store.sessions.records import ToolCallPart, new_message
from kxen_desktop.ui.transcript.rich_text import RichText
from tests.support.data import say
from tests.support.model_server import Finish, Hold

LEFT, KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier


def texts(app):
    rows = app.chat.transcript.visible_widgets()
    return [it for row in rows for block in row.blocks for it in block.findChildren(RichText)]


def at(app, word, *, after=False):
    """Return the point in the window before a word, or after it."""
    (text,) = [it for it in texts(app) if word in it.toPlainText()]
    found = text.document().find(word)
    cursor = QTextCursor(found)
    cursor.setPosition(found.selectionEnd() if after else found.selectionStart())
    return text.viewport().mapTo(app.window, text.cursorRect(cursor).center() + QPoint(1, 0))


def mouse(app, action, point, keys=KEYS.NoModifier):
    action(app.window.windowHandle(), LEFT, keys, point)


def drag(app, start, end, *, release=True):
    mouse(app, QTest.mousePress, start)
    for point in ((start + end) / 2, end):
        QTest.mouseMove(app.window.windowHandle(), point)
    if release:
        mouse(app, QTest.mouseRelease, end)


def copied(app):
    QApplication.clipboard().setText("nothing")
    app.press(app.window.focusWidget(), Qt.Key.Key_C, KEYS.ControlModifier)
    app.settle()
    return QApplication.clipboard().text()


def highlighted(app):
    return [it.textCursor().selectedText() for it in texts(app) if it.textCursor().hasSelection()]


def test_a_drag_crosses_messages_code_lists_tables_and_maths(root, session, launch):
    say(root, session, "Please explain  this")
    code = "def f():\n\n\treturn 1"
    reply = f"With $x^2$:\n\n```python\n{code}\n```\n\n3. one\n   - two\n\n|a|b|\n|-|-|\n||4|\n\n"
    say(root, session, reply + "Finally done", "assistant")
    app = launch()
    expected = f"explain  this\n\nWith $x^2$:\n\n{code}\n\n3. one\n  - two\n\na\tb\n\t4\n\nFinally"
    ends = at(app, "explain"), at(app, "Finally", after=True)
    for start, end in (ends, ends[::-1]):
        drag(app, start, end)
        assert len(highlighted(app)) == 6
        assert copied(app) == expected

    QApplication.clipboard().setText("nothing")
    point = QPoint(5, 5)
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, app.window.mapToGlobal(end))
    QApplication.sendEvent(app.row(0), event)
    menu = app.top_level(QMenu)
    (action,) = [it for it in menu.actions() if it.text() == "Copy selection"]
    action.trigger()
    menu.close()
    app.settle()
    assert QApplication.clipboard().text() == expected

    mouse(app, QTest.mouseClick, at(app, "return"))
    assert highlighted(app) == []


def test_one_block_still_has_drags_double_clicks_and_links(root, session, launch):
    say(root, session, "alpha beta gamma [the link](https://a.example)", "assistant")
    app = launch()
    with mock.patch.object(QDesktopServices, "openUrl") as opened:
        drag(app, at(app, "beta"), at(app, "link"))
        assert copied(app) == "beta gamma the "
        mouse(app, QTest.mouseDClick, at(app, "pha"))
        assert copied(app) == "alpha"
        assert not opened.called
        mouse(app, QTest.mouseClick, at(app, "ink"))
        assert opened.call_count == 1


def test_dragging_past_the_edge_scrolls_and_the_selection_outlives_its_rows(root, session, launch):
    for number in range(60):
        say(root, session, f"message {number}.", "assistant")
    app = launch()
    view = app.chat.transcript
    above = view.mapTo(app.window, QPoint(30, -200))
    drag(app, at(app, "message 59.", after=True), above, release=False)
    app.wait(lambda: view.selection.span.start == (0, 0, 0))
    mouse(app, QTest.mouseRelease, above)
    assert copied(app) == "\n\n".join(f"message {number}." for number in range(60))
    view.scroll_to_end()
    app.settle()
    assert highlighted(app) == [it.toPlainText() for it in texts(app)]


def test_shift_click_takes_in_rows_that_were_never_read(root, session, launch):
    for number in range(500):
        say(root, session, f"message {number}.", "assistant")
    app = launch()
    mouse(app, QTest.mouseClick, at(app, "message 499.", after=True))
    app.chat.transcript.scroll_to_row(0)
    app.settle()
    mouse(app, QTest.mouseClick, at(app, "message 1."), KEYS.ShiftModifier)
    assert copied(app) == "\n\n".join(f"message {number}." for number in range(1, 500))


def test_a_diagram_gives_its_source_and_a_call_only_what_it_shows(root, session, launch):
    say(root, session, "Begin")
    call = ToolCallPart(name="other", input="", output="hidden output")
    root.sessions.append(new_message(session, "assistant", [call]))
    say(root, session, "```mermaid\ngraph LR\nA --> B\n```\n\nStop", "assistant")
    app = launch()
    drag(app, at(app, "Begin"), at(app, "Stop", after=True))
    assert app.row(2).blocks[0].canvas.is_selected
    assert copied(app) == "Begin\n\ngraph LR\nA --> B\n\nStop"
    app.click(app.row(1).blocks[0].header)
    drag(app, at(app, "Begin"), at(app, "Stop", after=True))
    assert "hidden output" in copied(app)


def test_a_selection_stays_while_the_reply_grows(app, server):
    hold = Hold()
    server.script("first words", hold, " and the rest", Finish())
    app.send("question")
    app.wait_for_text("first words")
    drag(app, at(app, "question"), at(app, "first", after=True))
    hold.release()
    app.settle()
    assert highlighted(app) == ["question", "first"]
    assert copied(app) == "question\n\nfirst"
