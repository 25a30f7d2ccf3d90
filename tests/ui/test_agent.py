import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from kxen_desktop.store.sessions.records import ToolCallPart, new_message
from kxen_desktop.ui.changes.rewind_dialog import RewindDialog
from kxen_desktop.ui.changes.undo_dialog import UndoDialog
from kxen_desktop.ui.diff.sheet import LineRow
from kxen_desktop.ui.sessions.model import ASKING, MARK_ROLE
from kxen_desktop.ui.tools.activity import OutputDialog
from kxen_desktop.ui.transcript.controls import MessageAction
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from tests.support.data import MODEL, calls, commit_all, connect, decisions, git, say, texts
from tests.support.model_server import Call, Finish, Hold, Page

BUGGY = "def add(a, b):\n    return a - b\n"
TEST = f'"{sys.executable}" -B check.py'


def asked(app, text):
    card = app.chat.approval
    app.wait(
        lambda: (
            card.pending and text in card.content.toPlainText() and card.allow_button.isEnabled()
        )
    )
    return card


def allow(app, text):
    card = asked(app, text)
    pending = card.pending
    app.click(card.allow_button)
    app.wait(lambda: card.pending is not pending)


def open_changes(app):
    app.click(app.chat.header.changes_button)
    app.settle()
    return app.window.changes


def test_a_failing_test_is_fixed_through_approval_diff_and_rewind(
    app, server, stored, session, workspace, qtmodeltester
):
    (workspace / "calc.py").write_bytes(BUGGY.encode())
    (workspace / "check.py").write_text(
        "from calc import add\nassert add(1, 2) == 3\nprint('passed')\n"
    )
    (workspace / ".gitignore").write_text("/.agents/kxen/\n")
    commit_all(workspace)
    server.script(Call("exec", command=TEST), Call("read", path="calc.py"), Finish())
    server.script(
        Call("edit", path="calc.py", old_string="a - b", new_string="a + b"),
        Call("exec", command=TEST),
        Finish(),
    )
    server.script("Fixed.", Finish())
    app.send("Fix the test")
    assert str(workspace) in asked(app, TEST).where.text()
    assert app.edit.hasFocus()
    for shown in (TEST, "-    return a - b\n+    return a + b", TEST):
        allow(app, shown)
    app.settle()
    assert [it.output[:6] for it in calls(stored, session)[::3]] == ["exit 1", "exit 0"]

    changes = open_changes(app)
    lines = [it.line.text for it in changes.browser.diff.rows if isinstance(it, LineRow)]
    assert (changes.browser.path, "    return a + b" in lines) == ("calc.py", True)
    qtmodeltester.check(changes.browser.list.rows)

    (workspace / "notes.txt").write_text("the user's own")
    app.chat.transcript.scroll_to_row(0)
    app.click(app.row(0).footer.rewind_button)
    dialog = app.top_level(RewindDialog)
    app.settle()
    assert [it.path for it in dialog.browser.difference.changes] == ["calc.py", "notes.txt"]
    app.click(dialog.rewind_button)
    app.settle()
    assert git(workspace, "status", "--short").split() == ["??", "notes.txt"]
    assert texts(stored, session) == ["Fix the test"]
    assert app.listed() == {"project": ["Fix the test", " Branch: Fix the test"]}

    app.click(app.window.toast.action_button)
    app.settle()
    assert git(workspace, "status", "--short").split() == ["M", "calc.py", "??", "notes.txt"]
    app.chat.transcript.scroll_to_end()
    app.wait_for_text("Fixed.")

    changes.browser.list.setCurrentIndex(changes.browser.list.rows.index(0, 0))
    app.settle()
    app.click(changes.revert_button)
    app.settle()
    assert ((workspace / "calc.py").read_text(), (workspace / "notes.txt").exists()) == (
        BUGGY,
        True,
    )

    app.window.commands.undo_rewind.trigger()
    app.settle()
    dialog = app.top_level(UndoDialog)
    assert (dialog.rows.rowCount(), dialog.rows.item(0).text()) == (3, "Reverted calc.py")
    app.click(dialog.choose_button)
    app.settle()
    assert "a + b" in (workspace / "calc.py").read_text()


def test_deny_with_a_note_allow_by_prefix_and_hidden_characters(app, server, stored, session):
    commands = ("echo \u202eevil", "git --version", "git --version --build-options")
    server.script(*(Call("exec", command=it) for it in commands), Finish())
    app.send("go")
    card = asked(app, "echo ⟨U+202E⟩evil")
    app.type(card.note, "Not that.")
    app.press(card.note, Qt.Key.Key_Return)
    app.click(asked(app, "git").always_button)
    menu = app.top_level(QMenu)
    menu.actions()[1].trigger()
    menu.close()
    app.settle()
    assert decisions(stored, session) == ["deny", "allow", "rule_allow"]
    assert calls(stored, session)[0].output.endswith("Not that.")
    page = app.open_page("settings")
    page.show_tab(page.trust)
    app.wait(page.trust.rules.rows[0].isVisible)
    app.click(page.trust.rules.rows[0].controls[0])
    app.settle()
    assert stored.approval_rules.all() == {}


def test_a_question_in_the_background_is_announced_and_quitting_is_no_yes(
    app, server, stored, session, workspace
):
    hold = Hold()
    server.script(hold, Call("write", path="a", content="x"), Finish())
    app.send("go")
    app.wait(hold.reached.is_set)
    app.window.commands.usage.trigger()
    hold.release()
    app.wait(lambda: app.list_index(session).data(MARK_ROLE) == ASKING and app.window.bell.unread)
    app.quit()
    assert (decisions(stored, session), (workspace / "a").exists()) == (["cancel"], False)


def test_the_mode_the_checklist_and_live_output(app, server, workspace):
    app.chat.writer.mode.choose("accept")
    app.wait(lambda: app.chat.writer.mode.mode == "accept")
    code = "import time\nprint('halfway')\ntime.sleep(99)"
    todos = [
        {"content": "Write it", "status": "completed"},
        {"content": "Run it", "status": "in_progress"},
    ]
    server.script(Call("write", path="slow.py", content=code), Call("todo", todos=todos), Finish())
    server.script(Call("exec", command=f'"{sys.executable}" slow.py', needs="no_sandbox"), Finish())
    app.send("go")
    allow(app, "slow.py")
    app.wait_for_text("halfway")
    assert {"Run it", "1 of 2 done"} <= {it.text() for it in app.chat.checklist.findChildren(Label)}
    app.click(app.chat.composer.stop_button)
    app.wait_for_text("Interrupted")


def test_a_background_command_has_output_and_stop(app, server, workspace):
    (workspace / "serve.py").write_text("import time\nprint('listening')\ntime.sleep(99)")
    server.script(Call("exec", command=f'"{sys.executable}" serve.py', background=True), Finish())
    app.send("go")
    allow(app, "serve.py")
    app.settle()
    output, stop = [it for it in app.chat.background.findChildren(Button) if it.isVisible()]
    app.click(output)
    dialog = app.top_level(OutputDialog)
    app.wait(lambda: "listening" in dialog.view.toPlainText())
    dialog.reject()
    app.click(stop)
    app.settle()
    assert not app.context.engine.commands.any_running


def test_a_call_that_was_cut_off_is_in_the_banner_and_the_session_goes_on(
    root, server, session, launch
):
    connect(root, server.url)
    say(root, session, "deploy")
    call = ToolCallPart(name="exec", input="make deploy", output="")
    journal = root.replies.begin(session, MODEL)
    journal.prepared(new_message(session, "assistant", [call]))
    journal.started(0, call)
    app = launch()
    assert ("make deploy" in app.chat.banner.detail.text(), "UNKNOWN" in app.shown()) == (
        True,
        True,
    )
    app.turn("go on")
    assert (app.last_row().entry.text, len(app.window.trouble.pressing)) == ("OK", 1)
    app.click(app.chat.banner.remedies.buttons["acknowledge"])
    app.settle()
    assert not app.chat.banner.isVisible()


def test_a_page_is_attached_once(app, server):
    server.pages["/v1/doc?token=secret"] = Page(b"<p>The manual.</p>")
    app.type(app.edit, f"See @{server.url}/doc?token=secret")
    app.press(app.edit, Qt.Key.Key_Tab)
    app.settle()
    server.pages.clear()
    app.turn("")
    assert "The manual.\n</web_page>" in server.chats[0].texts[0][1]


def test_a_session_in_a_worktree_is_brought_back_and_removed(app, server, workspace, trash):
    commit_all(workspace)
    app.window.commands.new_worktree.trigger()
    app.settle()
    assert app.chat.header.folder.text().startswith("project › ")
    server.script(Call("write", path="a", content="apart"), Finish())
    app.send("go")
    allow(app, "apart")
    app.settle()
    changes = open_changes(app)
    assert (changes.browser.path, (workspace / "a").exists()) == ("a", False)
    app.click(changes.bring_back_button)
    app.answer("Bring Back")
    app.settle()
    app.click(changes.remove_button)
    app.answer("Remove")
    app.settle()
    app.answer("OK")
    assert ((workspace / "a").read_text(), "has been removed" in changes.note.text()) == (
        "apart",
        True,
    )
    asked_before = len(server.chats)
    app.turn("And more")
    assert (len(server.chats), app.edit.text()) == (asked_before, "And more")
    assert "has been removed" in app.chat.notice.detail.text()
    app.chat.transcript.acted.emit(app.last_row().row, MessageAction.WORKTREE)
    app.settle()
    app.turn("And more")
    assert len(server.chats) == asked_before + 1


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no sandbox")
def test_a_confined_command_runs_unasked_and_the_network_is_asked_for(app, server, workspace):
    app.chat.writer.mode.choose("auto")
    app.wait(lambda: app.chat.writer.mode.mode == "auto")
    server.script(Call("exec", command="echo built > out"), Finish())
    server.script(Call("exec", command="echo fetched > out", needs="network"), Finish())
    app.send("go")
    card = asked(app, "echo fetched")
    assert (workspace / "out").read_text() == "built\n"
    assert "network" in card.caution.text()
    app.wait_for_text("Sandbox")
    allow(app, "echo fetched")
    app.wait_for_text("OK")
    assert (workspace / "out").read_text() == "fetched\n"
