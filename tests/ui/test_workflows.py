import pytest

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
