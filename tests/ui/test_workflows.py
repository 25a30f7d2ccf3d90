import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from kxen_desktop.ui.transcript.block_widgets import FoldWidget
from kxen_desktop.ui.transcript.sub_agents import SubAgentDialog
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE
from tests.support.model_server import Call, Finish, Hold


@pytest.fixture
def card(app, server):
    """The card of a workflow that waits for its agent."""
    server.script(hold := Hold(), to="<a>")
    server.script(Call("workflow", name="Review", script="return await agent('<a>')"), Finish())
    app.send("Review it")
    app.wait(hold.reached.is_set)
    app.wait(app.chat.workflow.isVisible)
    return app.chat.workflow.card


@pytest.mark.parametrize("name", ["resume_button", "dismiss_button"])
def test_the_buttons_leave_the_focus_in_the_composer(app, card, name):
    for button in (card.cancel_button, getattr(card, name)):
        button.setFocus()
        app.click(button)
        if button is card.resume_button:
            app.answer("Run Them Again")
        app.settle()
        assert app.window.focusWidget() is app.edit


def test_a_call_that_was_cut_off_is_pointed_out_once(app, card):
    app.click(card.cancel_button)
    app.wait(app.chat.banner.isVisible)
    app.settle()
    assert not app.window.trouble_bar.isVisible()


def open_row(app, card, row):
    place = card.list.visualRect(card.rows.index(row, 0)).center()
    app.qtbot.mouseClick(card.list.viewport(), Qt.MouseButton.LeftButton, pos=place)
    return app.top_level(SubAgentDialog)


def wait_for_steps(app, dialog, *texts):
    app.wait(lambda: tuple(it.text for it in dialog.transcript.rows.entries) == texts)


def test_an_agents_row_opens_while_it_works_and_after_a_replay(app, server):
    server.script("Looks", hold := Hold(), " fine", Finish(), to="<a>")
    script = "await agent('<a>', {label: 'First'}); throw new Error('no')"
    server.script(Call("workflow", name="Review", script=script), Finish())
    app.send("Review it")
    app.wait(lambda: hold.reached.is_set() and app.chat.workflow.isVisible())
    card = app.chat.workflow.card
    app.wait(card.list.isVisible)
    dialog = open_row(app, card, 0)
    wait_for_steps(app, dialog, "<a>", "Looks")
    hold.release()
    app.settle()
    dialog.close()
    app.click(card.resume_button)
    app.settle()
    assert card.rows.item(0).data(ASIDE_ROLE) == "From the journal"
    dialog = open_row(app, card, 0)
    wait_for_steps(app, dialog, "<a>", "Looks fine")
    app.wait(lambda: dialog.title.text() == "First")
    assert "Only reads" not in dialog.about.text()


def test_the_agents_of_a_finished_workflow_open_from_its_line_in_a_branch_too(
    app, server, session, stored
):
    server.script("Fine", Finish(), to="<b>")
    script = "await agent('<a>', {label: 'R&D'}); return await agent('<b>')"
    server.script(Call("workflow", name="Review", script=script), Finish())
    app.turn("Review it")
    last = stored.sessions.last_message(session).id
    app.context.tasks.save(
        lambda: app.context.engine.chat.branch(session, last), done=(made := []).append
    )
    app.settle()
    app.pick(made[0].id)

    def lines():
        rows = app.chat.transcript.visible_widgets()
        return [it for row in rows for it in row.blocks if isinstance(it, FoldWidget)]

    app.wait(lines)
    (line,) = lines()
    app.click(line.side_button)
    menu = app.top_level(QMenu)
    assert [it.text() for it in menu.actions()] == ["R&&D", "<b>"]
    place = menu.actionGeometry(menu.actions()[1]).center()
    app.qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=place)
    wait_for_steps(app, app.top_level(SubAgentDialog), "<b>", "Fine")
