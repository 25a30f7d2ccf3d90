import json
from unittest import mock

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea, QSystemTrayIcon

from kxen_desktop.store.goals.records import GoalBudget, GoalContract
from kxen_desktop.store.schedules.cron import Cron
from kxen_desktop.ui.goals.editor import GoalEditor
from kxen_desktop.ui.schedules.editor import ScheduleEditor
from kxen_desktop.ui.schedules.wording import in_words
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from kxen_desktop.ui.widgets.labels import Label
from tests.support.data import SAMPLES, connect
from tests.support.model_server import Call, Finish, Hold


def set_goal(app, turns):
    app.window.commands.show_goal.trigger()
    app.click((view := app.window.goal.view).new_button)
    editor = app.top_level(GoalEditor)
    assert not editor.findChild(QScrollArea).verticalScrollBar().maximum()
    app.click(editor.submit_button)
    app.wait(lambda: "objective" in editor.notice.detail.text())
    app.type(editor.objective, "Fix login")
    app.type(editor.criteria.edit, "tests pass")
    editor.limits["turns"].setText(turns)
    app.click(editor.submit_button)
    return view


def test_a_goal_runs_to_its_budget_and_after_adjusting_to_its_verdict(app, server):
    view = set_goal(app, "1")
    app.wait(lambda: app.chat.header.goal_button.accessibleName() == "Out of budget")
    assert (view.gauges["turns"].figure.text(), len(server.chats)) == ("1 of 1", 1)
    server.script(Call("goal", action="complete", evidence="pytest printed: 12 passed"), Finish())
    server.script(json.dumps([{"index": 1, "pass": True, "reason": "12 passed"}]), Finish())
    app.click(view.go_on_button)
    app.click(app.top_level(GoalEditor).submit_button)
    app.wait(lambda: view.notice.headline.text() == "Reached")
    app.settle()
    assert "Met: 12 passed" in [it.text() for it in view.findChildren(Label) if it.isVisible()]
    assert (view.new_button.isVisible(), len(server.chats)) == (True, 4)


def test_pausing_stops_the_reply_and_cancelling_ends_the_goal(app, server, stored):
    server.script(hold := Hold())
    view = set_goal(app, "")
    app.wait(hold.reached.is_set)
    app.click(view.pause_button)
    app.settle()
    assert (stored.goals.all()[0].status, app.chat.is_running) == ("paused", False)
    app.click(view.cancel_button)
    app.answer("Cancel the Goal")
    app.settle()
    assert (stored.goals.all()[0].status, len(server.chats)) == ("canceled", 1)


def test_after_a_restart_a_goal_waits_for_resume(root, session, server, launch):
    connect(root, server.url)
    root.goals.resume(
        root.goals.create(session, GoalContract(objective="a", completion_criteria="b")).id
    )
    app = launch()
    app.turn("Just a question")
    assert (app.chat.header.goal_button.accessibleName(), len(server.chats)) == ("Waiting", 1)
    app.click(app.chat.header.goal_button)
    app.click(app.window.goal.view.resume_button)
    app.wait(lambda: app.window.goal.goal.value.status == "blocked")


def test_a_schedule_is_made_fires_and_is_removed(app, server, stored, monkeypatch):
    page = app.open_page("schedules")
    app.click(page.new_button)
    editor = app.top_level(ScheduleEditor)
    app.choose(editor.when.preset, "On weekdays")
    words, following = editor.when.preview.text().split("\n")
    assert (words, following.count("·")) == ("Monday – Friday at 09:00", 2)
    app.type(editor.edit, "List open issues")
    app.click(editor.submit_button)
    app.settle()
    (job,) = stored.schedules.read()
    assert job.cron == "0 9 * * MON-FRI"
    monkeypatch.setattr("kxen_desktop.engine.sessions.timers.now_ms", lambda: job.next_fire)
    for _ in range(2):
        app.context.driver.keep_time()
        app.settle()
    assert (len(server.chats), "Answered" in page.card.rows[0].hint.text()) == (1, True)
    app.click(page.card.rows[0].controls[0])
    app.wait_for_text("Scheduled: List open issues")
    app.open_page("schedules")
    app.click(page.card.rows[0].controls[1])
    app.settle()
    assert "Paused" in page.card.rows[0].hint.text()
    app.click(page.card.rows[0].controls[-1])
    app.answer("Remove")
    app.wait(lambda: not stored.schedules.read())


@pytest.mark.parametrize(
    ("expression", "said"),
    [
        ("*/15 * * * *", "Every 15 minutes"),
        ("5 7 * * 1,7", "Sunday, Saturday at 07:05"),
        ("0 0 13 * FRI", "At 00:00 on the 13th day of every month, only: Friday"),
    ],
)
def test_an_expression_in_words(theme, expression, said):
    assert in_words(Cron(expression)) == said


def test_schedules_from_elsewhere_wait_for_a_yes(root, session, server, launch):
    connect(root, server.url)
    root.schedules.save(session, "0 9 * * *", "Report", once=True)
    root.schedules.update(
        lambda jobs: [jobs[0].model_copy(update={"id": "cron_a", "next_fire": 1})]
    )
    app = launch()
    assert (app.window.side_pages.buttons["more"].count, server.chats) == (1, [])
    app.click(app.open_page("schedules").confirm_button)
    app.settle()
    assert (app.window.side_pages.buttons["more"].count, len(server.chats)) == (0, 1)


@pytest.mark.qt_log_ignore("systemTrayWindowChanged", extend=True)  # Offscreen has no tray.
def test_the_window_can_stay_in_the_tray(app, monkeypatch):
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda: True)
    app.open_page("schedules").tray.click()
    app.wait(lambda: app.window.tray.keeps_app_open)
    app.window.closeEvent(mock.Mock(spontaneous=lambda: True))  # As by the window's own button.
    app.wait(lambda: not app.window.isVisible())
    assert app.context.is_open
    app.window.tray.quit_requested.emit()
    app.wait(lambda: app.window.closer.finished)


def test_an_agents_journal_is_followed_resolved_and_a_bundle_opens(kxen_data, launch, stored):
    app = launch()
    page = app.open_page("agent_runs")
    journal = page.journal
    assert [it.aside for it in journal.steps] == ["Task", "", "Done", "Task", "UNKNOWN", ""]
    app.click(journal.resolve_button)
    dialog = app.top_level(EditDialog)
    app.type(dialog.edit, "The line is gone")
    app.click(dialog.submit_button)
    app.wait(lambda: "The line is gone" in journal.detail.toPlainText())
    assert stored.agent_runs.findings() == []
    app.click(page.open_button)
    app.choose_file(next(SAMPLES.glob("export/*.agent-bundle.json")))
    app.wait(lambda: len(page.shown) == 2)
    assert (journal.steps[4].aside, journal.resolve_button.isVisible()) == ("UNKNOWN", False)


def test_the_goal_editor_keeps_what_was_not_touched_and_asks_before_discarding(
    root, session, launch, stored
):
    budget = GoalBudget.model_validate({"wall_clock_ms": 90_500, "theirs": 3})
    root.goals.create(session, GoalContract(objective="a", completion_criteria="b", budget=budget))
    app = launch()
    app.window.commands.show_goal.trigger()
    app.settle()
    app.click(app.window.goal.view.adjust_button)
    editor = app.top_level(GoalEditor)
    assert not editor.has_unsaved_text
    app.type(editor.constraints, "No new files")
    assert editor.has_unsaved_text
    editor.activateWindow()
    app.wait(editor.isActiveWindow)
    QTest.keyClick(editor.criteria.edit, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    app.settle()
    terms = stored.goals.shown_in(session).contract
    assert (terms.constraints, terms.budget) == ("No new files", budget)
