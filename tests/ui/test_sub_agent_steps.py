"""A sub-agent's steps open from its row."""

from kxen_desktop.ui.transcript.block_widgets import FoldWidget
from kxen_desktop.ui.transcript.sub_agents import SubAgentDialog
from tests.support.data import write
from tests.support.model_server import Call, Finish, Hold


def rows(app):
    folds = app.chat.transcript.findChildren(FoldWidget)
    shown = [it for it in folds if it.isVisible() and it.side_button]
    return sorted(shown, key=lambda it: it.mapToGlobal(it.rect().topLeft()).y())


def opened(app, at=0):
    app.wait(lambda: len(rows(app)) > at)
    app.click(rows(app)[at].side_button)
    return app.top_level(SubAgentDialog)


def said(dialog):
    return [it.text for it in dialog.transcript.rows.entries]


def test_several_run_and_their_steps_open_live_and_afterwards(app, server, workspace):
    write(workspace / "a.py", "x = 1")
    server.script("Looking", Call("read", path="a.py"), Finish(), to="Find x")
    server.script("It is", first := Hold(), " in a.py", Finish(), to="Find x")
    server.script(second := Hold(), "None", Finish(), to="Find the tests")
    server.script(
        Call("agent", name="Where x is set", prompt="Find x"),
        Call("agent", name="Tests of x", prompt="Find the tests"),
        Finish(),
    )
    app.send("task")
    app.wait(lambda: ["Running" in it.header.accessibleName() for it in rows(app)] == [True] * 2)
    dialog = opened(app)
    app.wait(lambda: said(dialog) == ["Find x", "Looking", "It is"])
    app.wait(lambda: dialog.about.text().startswith("Working"))
    first.release()
    app.wait(lambda: said(dialog) == ["Find x", "Looking", "It is in a.py"])
    app.wait(lambda: dialog.about.text().startswith("Finished"))
    dialog.close()
    second.release()
    app.wait(lambda: not app.chat.is_running)
    app.settle()
    later = opened(app, 1)
    app.wait(lambda: said(later) == ["Find the tests", "None"])
    app.wait(lambda: later.title.text() == "Tests of x")


def test_its_approval_is_asked_under_its_name_in_both_places(app, server):
    server.script(Call("write", path="a.txt", content="x"), Finish(), to="Make it")
    server.script(Call("agent", name="Maker", prompt="Make it", tools=["write"]), Finish())
    app.send("task")
    app.wait(app.chat.approval.isVisible)
    assert app.chat.approval.pending.question.asker == "Maker"
    dialog = opened(app)
    app.wait(lambda: dialog.approval.pending is app.chat.approval.pending)
    app.chat.stop()
    app.wait(lambda: dialog.about.text().startswith("Stopped"))
    app.settle()
    assert not dialog.approval.isVisible()
