from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QMessageBox

from kxen_desktop.store.sessions.endings import text_of
from kxen_desktop.ui.teams.member import MemberDialog
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE
from kxen_desktop.ui.widgets.text_input import LineEdit
from tests.support.data import spent, texts
from tests.support.model_server import Call, Finish, Hold

ANA, BO, CY = (f"You are {it}" for it in ("ana", "bo", "cy"))


def rows(model):
    return [(it.text(), it.data(ASIDE_ROLE)) for it in map(model.item, range(model.rowCount()))]


def open_panel(app):
    if not app.window.team.isVisible():
        app.window.commands.show_team.trigger()
    return app.window.team.view


def open_member(app, view, row):
    view.members.picked.emit(view.member_rows.index(row, 0))
    dialog = app.top_level(MemberDialog)
    app.wait(lambda: dialog.shown)
    return dialog


def test_a_team_of_three_from_the_start_through_a_crash_to_the_end(
    app, launch, server, session, stored, workspace
):
    def team(action, **more):
        return Call("team", action=action, **more)

    server.script(
        team("add_task", title="Lexer"),
        team("add_task", title="Review", depends_on=[1]),
        *(team("spawn", name=it, text="Work") for it in ("ana", "bo")),
        team("spawn", name="cy", text="Plan", role="review", plan_approval=True),
        Finish(),
    )
    server.script(team("claim"), team("send", name="bo", text="I have the lexer"), Finish(), to=ANA)
    server.script("Half way", at_work := Hold(), to=ANA)
    server.script(bo_starts := Hold(), "Ready", Finish(), to=BO)
    server.script(reading := Hold(), to=BO)
    server.script("My plan", Finish(), to=CY)
    view = open_panel(app)
    app.send("Form a team")
    app.wait(at_work.reached.is_set)
    bo_starts.release()
    app.wait(reading.reached.is_set)
    app.wait(lambda: sum("[teammate" in it for it in texts(stored, session)) == 2)
    app.wait(lambda: not app.chat.is_running and not app.window.team.snapshot.value.mail_for_lead)
    app.wait(
        lambda: (
            rows(view.member_rows) == [("ana", "Working"), ("bo", "Working"), ("cy", "Has a plan")]
        )
    )
    assert rows(view.task_rows) == [("1. Lexer", "ana"), ("2. Review", "After 1")]
    transcript = open_member(app, view, 0).transcript
    app.wait(lambda: [it.text for it in transcript.rows.entries][-1:] == ["Half way"])
    app.crash()

    asked, app = len(server.chats), launch()
    view = open_panel(app)
    app.settle()
    assert [it[1] for it in rows(view.member_rows)] == ["Stopped", "Stopped", "Has a plan"]
    assert (len(server.chats), spent(stored)[2]) == (asked, 2), "nothing resumes unasked"
    server.script(Call("write", path="a", content="b"), team("complete", task=1), Finish(), to=ANA)
    server.script(lexer_is_done := Hold(), "The lexer is done", Finish(), to=ANA)
    server.script("Noted", Finish(), to=BO)
    server.script(team("complete", task=2), Finish(), to=BO)
    app.click(view.resume_button)
    app.wait(lambda: app.chat.approval.pending and app.chat.approval.allow_button.isEnabled())
    app.wait(lambda: rows(view.member_rows)[1] == ("bo", "Idle"))
    assert app.chat.approval.headline.text() == "ana asks: Change a?"
    app.click(app.chat.approval.allow_button)
    app.wait(lambda: [it[1] for it in rows(view.task_rows)] == ["Done", "Done"])
    lexer_is_done.release()
    app.click(open_member(app, view, 2).approve_button)
    app.settle()

    stored_team = stored.teams().of(session)
    assert [it[1] for it in rows(view.member_rows)] == ["Idle"] * 3
    assert str(server.asked_by(BO)[-1].texts).count("I have the lexer") == 1
    assert "Half way" in map(text_of, stored_team.history("ana").read())
    assert texts(stored, session).count("[teammate ana] The lexer is done") == 1
    assert ((workspace / "a").read_text(), stored.findings()) == ("b", [])
    assert not any(stored_team.inbox(it).read().waiting for it in ("ana", "bo", "cy", "lead"))


def test_the_user_adds_messages_stops_and_removes_a_teammate(app, server, session, stored):
    view = open_panel(app)
    app.click(view.add_button)
    editor = app.top_level(EditDialog)
    app.type(editor.edit, "Watch the tests")
    app.click(editor.submit_button)
    app.wait(lambda: "name" in editor.notice.detail.text())
    app.type(editor.findChild(LineEdit), "ana")
    assert not editor.findChild(QCheckBox).isChecked()
    app.click(editor.submit_button)
    app.settle()
    assert texts(stored, session) == ["[teammate ana] OK", "OK"]

    app.type((member := open_member(app, view, 0)).bar.edit, "<b>And ")
    app.press(member.bar.edit, Qt.Key.Key_Escape)
    member = open_member(app, view, 0)
    server.script(hold := Hold(), to=ANA)
    app.type(member.bar.edit, "now?</b>")
    app.press(member.bar.edit, Qt.Key.Key_Return)
    app.wait(hold.reached.is_set)
    app.window.close()
    app.answer("Cancel")
    app.click(member.stop_button)
    app.settle()
    assert (rows(view.member_rows), member.bar.text()) == ([("ana", "Stopped")], "")
    app.click(member.resume_button)
    app.settle()
    asked, _, resumed = (text for _, text in server.asked_by(ANA)[-1].texts[-3:])
    assert ("[user] <b>And now?</b>" in asked, resumed.startswith("Carry on")) == (True, True)
    app.click(member.dismiss_button)
    app.answer("Remove")
    app.settle()
    assert member.focusWidget() is member.transcript, "Enter must not bring it back"
    assert rows(view.member_rows) == [("ana", "Left")]


def test_stop_ends_the_team_too_and_no_report_wakes_the_lead(app, server, session, stored):
    server.script(working := Hold(), to=ANA)
    server.script(Call("team", action="spawn", name="ana", text="Work"), Finish())
    server.script(leading := Hold())
    app.send("Go")
    app.wait(lambda: working.reached.is_set() and leading.reached.is_set())
    app.chat.stop()
    app.settle()
    assert (stored.teams().of(session).members[0].status, len(server.chats)) == ("blocked", 3)


SCRIPT = """
const meta = {phases: [{title: "Read"}, {title: "Sum up"}]};
phase("Read");
const parts = await parallel(["<a>", "<b>", "<c>"].map(it => () => agent(it)));
phase("Sum up");
return await agent("<sum> " + parts.join("").toLowerCase(), {label: "Summary"});
"""


def test_a_parallel_workflow_from_the_start_through_a_crash_to_the_end(
    app, launch, server, session, stored
):
    server.script(Call("workflow", name="Review", script=SCRIPT), Finish())
    server.script("A", Finish(), to="<a>")
    server.script(hold := Hold(), to="<b>")
    server.script("C", Finish(), to="<c>")
    server.script("All is well", Finish(), to="<sum> abc")
    app.send("Review it")
    card = app.chat.workflow.card
    app.wait(hold.reached.is_set)
    app.wait(lambda: [it[1] for it in rows(card.rows)] == ["Done", "Running", "Done"])
    assert (card.phases.text().split(), card.cancel_button.isVisible()) == (
        ["◐", "Read", "○", "Sum", "up"],
        True,
    )
    app.crash()

    app = launch()
    card = app.chat.workflow.card
    assert rows(card.rows) == [("<a>", "Done"), ("<b>", "UNKNOWN"), ("<c>", "Done")]
    assert "<b>" in [it.evidence.excerpt for it in app.window.trouble.pressing]
    assert len(server.chats) == 4
    server.script("B", Finish(), to="<b>")
    app.click(card.resume_button)
    app.answer("Run Them Again")
    app.settle()
    assert [len(server.asked_by(it)) for it in ("<a>", "<b>", "<c>", "<sum>")] == [1, 2, 1, 1]
    assert server.chats[-1].texts[-1][1].startswith("All is well")
    assert (texts(stored, session)[-1], card.isVisible()) == ("OK", False)
    assert "<b>" not in [it.evidence.excerpt for it in app.window.trouble.pressing]


def test_an_endless_script_is_cancelled_and_dismissed(app, server):
    server.script(Call("workflow", script="phase('Spin'); for (;;) {}"), Finish())
    app.send("Spin")
    card = app.chat.workflow.card
    app.wait(lambda: "Spin" in card.phases.text())
    app.click(card.cancel_button)
    app.settle()
    assert (card.state.text(), len(server.chats)) == ("Stopped", 1)
    app.click(card.dismiss_button)
    app.settle()
    assert not card.isVisible()


def test_quitting_names_all_that_it_would_stop(app, server):
    server.script(Call("team", action="spawn", name="ana", text="Work"), Finish())
    server.script("half", Hold())
    server.script(Hold(), to=ANA)
    app.send("Form a team")
    app.wait_for_text("half")
    app.wait(lambda: server.asked_by(ANA))
    app.window.close()
    said = app.top_level(QMessageBox).informativeText()
    assert "A reply is" in said
    assert "A team is" in said
    app.answer("Stop and Quit")
    app.wait(lambda: app.exit_status == 0)
