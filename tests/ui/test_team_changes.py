"""A teammate's edit gets one "files changed" line, after the work, and that line opens it."""

import pytest

from kxen_desktop.ui.transcript.block_widgets import ShortcutWidget
from kxen_desktop.ui.transcript.entries import Shortcut
from tests.support.data import needs_git
from tests.support.model_server import Call, Finish, Hold

ANA = "You are ana"
SPAWN = Call("team", action="spawn", name="ana", text="Work")


@pytest.fixture
def session(root, session):
    needs_git()
    root.options.set(session, mode="accept")
    return session


def writes(name):
    return Call("write", path=name, content="text"), Finish()


def cards(app):
    """The text of each row that has the line, with the files that it names."""
    rows = app.chat.messages
    entries = [rows.entry(it) for it in range(rows.rowCount())]
    return [
        (entry.text, it.summary)
        for entry in entries
        for it in entry.blocks
        if isinstance(it, Shortcut) and it.path
    ]


def opened(app):
    """The session's own files in the panel that the last line opens."""
    app.click(app.chat.transcript.findChildren(ShortcutWidget)[-1].header)
    app.settle()
    return app.window.changes.browser.difference.own_paths


def test_an_edit_after_the_leads_reply_goes_under_the_report(app, server):
    server.script(hold := Hold(), *writes("a"), to=ANA)
    server.script("Written", Finish(), to=ANA)
    server.script(SPAWN, Finish())
    server.script("Ana is on it", Finish())
    app.send("Form a team")
    app.wait_for_text("Ana is on it")
    app.wait(lambda: not app.chat.is_running)
    hold.release()
    app.settle()
    assert (cards(app), opened(app)) == ([("Written", "a")], ["a"])


def test_an_edit_before_another_turn_of_the_lead_is_not_lost(app, server):
    server.script(*writes("a"), to=ANA)
    server.script(hold := Hold(), "Written", Finish(), to=ANA)
    server.script(SPAWN, Finish())
    app.send("Form a team")
    app.wait(lambda: hold.reached.is_set() and not app.chat.is_running)
    server.script("Not yet", Finish())
    app.send("Is it done?")
    app.wait_for_text("Not yet")
    app.wait(lambda: not app.chat.is_running)
    hold.release()
    app.settle()
    assert (cards(app), opened(app)) == ([("Written", "a")], ["a"])


def test_an_edit_before_the_first_message_has_its_line(app, server, session):
    server.script(*writes("a"), to=ANA)
    server.script("Written", Finish(), to=ANA)
    crew = app.context.engine.crew
    app.context.tasks.save(lambda: crew().spawn(session, "ana", "execution", "Work"))
    app.settle()
    assert (cards(app), opened(app)) == ([("Written", "a")], ["a"])


def test_a_later_edit_leaves_the_leads_line_alone(app, server, session):
    server.script(*writes("mine"))
    server.script("Done", Finish())
    app.turn("Write it")
    server.script(*writes("a"), to=ANA)
    server.script("Written", Finish(), to=ANA)
    crew = app.context.engine.crew
    app.context.tasks.save(lambda: crew().spawn(session, "ana", "execution", "Work"))
    app.settle()
    assert cards(app) == [("Done", "mine"), ("Written", "a")]
