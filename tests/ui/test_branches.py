import json

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QAbstractItemModelTester
from PySide6.QtWidgets import QApplication, QMenu

from kxen_desktop.store.sessions.fork import fork
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE
from tests.support.data import LABELS, read_json, say, spent, texts
from tests.support.model_server import Call, Finish


def graph(app):
    rows = app.window.branches.rows
    return [rows.index(row, 0).data(ASIDE_ROLE) for row in range(rows.rowCount())]


def test_spend_100_fork_spend_50_is_150(app, server, stored, session):
    server.script("answer", Finish(90, 10))
    app.turn("question")
    app.click(app.last_row().footer.branch_button)
    app.settle()
    assert (len(server.chats), app.chat.header.spent.text()) == (1, "")
    server.script("more", Finish(45, 5))
    app.turn("go on")
    assert sum(spent(stored)) == 150
    assert app.listed() == {"project": ["question", " go on"]}
    assert texts(stored, session) == ["question", "answer"]


def test_edit_and_resend_then_page_between_the_versions(app, server, stored, session):
    tester = QAbstractItemModelTester(app.window.sidebar.matches)
    app.turn("first try")
    app.click(app.row(0).footer.edit_button)
    dialog = app.top_level(EditDialog)
    assert dialog.text() == "first try"
    dialog.edit.setPlainText("second try")
    app.press(dialog.edit, Qt.Key.Key_Return)
    app.settle()
    branch = app.chat.meta
    assert (branch.fork_kind, branch.fork_point.position) == ("edit", "before")
    assert server.chats[-1].texts == [("user", "second try")]
    assert app.row(0).footer.position.text() == "2 of 2"
    app.click(app.row(0).footer.previous_button)
    app.settle()
    assert (app.chat.session_id, app.row(0).footer.position.text()) == (session, "1 of 2")
    assert "first try" in app.shown()
    del tester


def test_regenerate_twice_gives_three_replies_and_a_double_click_pays_once(app, server, stored):
    app.window.resize(1180, 760)
    app.turn("question")
    for reply in ("two", "three"):
        server.script(reply, Finish())
        button = app.last_row().footer.regenerate_button
        button.click()
        button.click()
        app.settle()
    assert (len(server.chats), texts(stored, app.chat.session_id)) == (3, ["question", "three"])
    assert app.last_row().footer.position.text() == "3 of 3"
    assert app.chat.header.branches_button.text().strip() == "Branch 3 of 3"


def test_a_reply_that_begins_with_an_approval_keeps_its_pager(app, server, session):
    def pagers():
        rows = app.chat.transcript.visible_widgets()
        return [it.footer for it in rows if it.footer.pager.isVisible()]

    server.script(Call("write", path="a.txt", content="x"), Finish())
    app.send("question")
    app.wait(lambda: app.chat.approval.pending)
    app.click(app.chat.approval.deny_button)
    app.settle()
    app.click(app.last_row().footer.regenerate_button)
    app.settle()
    app.click(pagers()[0].previous_button)
    app.settle()
    assert (app.chat.session_id, [it.position.text() for it in pagers()]) == (session, ["1 of 2"])
    app.click(pagers()[0].next_button)
    app.wait(lambda: app.chat.session_id != session)


def test_a_step_of_a_turn_is_branched_from_its_menu(kxen_data, launch, stored):
    app = launch()
    app.pick(LABELS["all_part_types"])
    app.chat.transcript.scroll_to_row(0)
    app.settle()
    step = next(it for it in app.chat.transcript.visible_widgets() if not it.footer.isVisible())
    event = QContextMenuEvent(
        QContextMenuEvent.Reason.Mouse, QPoint(5, 5), step.mapToGlobal(QPoint(5, 5))
    )
    copied = step.row + 1
    QApplication.sendEvent(step, event)
    menu = app.top_level(QMenu)
    next(it for it in menu.actions() if it.text() == "Branch from here").trigger()
    menu.close()
    app.settle()
    assert app.chat.meta.message_revision == copied


def test_the_panel_draws_kxens_family_and_follows_mouse_and_keys(
    kxen_data, launch, qtmodeltester, qtbot
):
    app = launch()
    app.pick(LABELS["branch_edit_level2"])
    app.click(app.chat.header.branches_button)
    panel = app.window.branches
    assert [edge.split()[0] for edge in graph(app)] == [
        "Original",
        "Branched",
        "Edited",
        "Regenerated",
    ]
    qtmodeltester.check(panel.rows)
    app.press(panel.list, Qt.Key.Key_Down)
    assert app.chat.session_id == LABELS["branch_rerun_level3"]
    top = panel.list.visualRect(panel.rows.index(0, 0)).center()
    qtbot.mouseClick(panel.list.viewport(), Qt.MouseButton.LeftButton, pos=top)
    assert app.chat.session_id == LABELS["family_root"]
    app.pick(LABELS["orphan_branch"])
    assert graph(app)[0] == "Deleted or unreadable"
    app.quit()
    assert launch().window.branches.isVisible()


def test_a_legacy_branch_and_a_loop_both_display(root, session, launch):
    branch = fork(root.sessions, session, say(root, session, "top").id)
    for own, parent in ((session, branch.id), (branch.id, session)):
        path = root.sessions.paths(own).meta
        path.write_text(json.dumps(read_json(path) | {"parent_id": parent, "fork_point": None}))
    app = launch()
    app.window.commands.show_branches.trigger()
    assert graph(app) == ["Its ancestry forms a loop", "Branched at an unknown point"]
    assert app.listed() == {"project": ["top", " Branch: top"]}
