"""A user reads what the agent changed, corrects it and commits it, all in the window."""

import time

import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QMenu, QMessageBox

from kxen_desktop.store.checkpoints.git import Git, GitFailed
from kxen_desktop.ui.branches.compare import CompareDialog
from kxen_desktop.ui.changes.commit_dialog import CommitDialog
from kxen_desktop.ui.changes.rewind_dialog import RewindDialog
from kxen_desktop.ui.diff.bars import CommentBar, HunkBar
from kxen_desktop.ui.diff.dialog import SheetDialog
from kxen_desktop.ui.diff.sheet import LineRow
from kxen_desktop.ui.tools.rule_dialog import RuleDialog
from kxen_desktop.ui.transcript.block_widgets import FoldWidget, ShortcutWidget
from kxen_desktop.ui.transcript.markdown import markdown_blocks
from kxen_desktop.ui.transcript.rich_text import RichText
from kxen_desktop.ui.widgets.text_input import ComboBox
from tests.support.data import commit_all, connect, git, needs_git, texts, write
from tests.support.model_server import Call, Finish

CODE = "".join(f"value_{it} = {it}\n" for it in range(1, 41))


@pytest.fixture
def project(root, session, workspace):
    needs_git()
    write(workspace / "src/core.py", CODE)
    write(workspace / "notes.md", "Notes\n")
    commit_all(workspace)
    for key, value in (("user.name", "Test"), ("user.email", "test@example.invalid")):
        git(workspace, "config", key, value)
    root.options.set(session, mode="accept")
    return workspace / "src/core.py"


@pytest.fixture
def app(project, app):
    return app


def change(old, new):
    return Call("edit", path="src/core.py", old_string=f" = {old}\n", new_string=f" = {new}\n")


def work(app, server, *calls, reply="Done"):
    for call in (Call("read", path="src/core.py"), *calls):
        server.script(call, Finish())
    server.script(reply, Finish())
    app.turn("Change it")


def lines_of(app, kind):
    widgets = app.chat.transcript.visible_widgets()
    return [it for row in widgets for it in row.blocks if isinstance(it, kind)]


def said(lines):
    return [" ".join(it.header.accessibleName().split()) for it in lines]


def hunks(view):
    return [it for _, it in sorted(view.bars.items()) if isinstance(it, HunkBar)]


def comment(app, view, on, text):
    (at,) = [
        at for at, it in enumerate(view.rows) if isinstance(it, LineRow) and it.line.text == on
    ]
    view.pick(at)
    app.qtbot.mouseClick(
        view.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(8, view.tops[at] + 4)
    )
    app.type(view.editor.edit, text)
    app.press(view.editor.edit, Qt.Key.Key_Return)
    app.settle()


def review(app):
    app.click(lines_of(app, ShortcutWidget)[-1].header)
    app.settle()
    return app.window.changes


def test_ask_read_revert_comment_fix_and_commit(app, server, stored, session, workspace, project):
    write(workspace / "notes.md", "Mine\n")
    git(workspace, "add", "notes.md")
    work(app, server, change(2, 200), change(30, 3000))
    assert said(lines_of(app, ShortcutWidget))[-1] == "1 file changed core.py +2 −2"

    panel = review(app)
    app.click(hunks(panel.diff)[0].revert_button)
    app.settle()
    assert project.read_text() == CODE.replace("= 30\n", "= 3000\n")
    assert len(hunks(panel.diff)) == 1

    comment(app, panel.diff, "value_30 = 3000", "Make it 300")
    server.script(Call("read", path="src/core.py"), change(3000, 300), Finish())
    server.script("Fixed", Finish())
    app.click(panel.send_button)
    app.settle()
    assert any(
        "src/core.py:30\n> value_30 = 3000\nMake it 300" in it for it in texts(stored, session)
    )
    assert panel.send_button.isHidden()

    server.script("Raise a value", Finish())
    app.click(panel.commit_button)
    dialog = app.top_level(CommitDialog)
    app.settle()
    assert dialog.message.text() == "Raise a value"
    app.click(dialog.submit_button)
    app.settle()
    repository = Git(workspace)
    assert repository.line("log", "-1", "--format=%s") == "Raise a value"
    assert repository("show", "HEAD:src/core.py").decode() == CODE.replace("= 30\n", "= 300\n")
    assert repository.line("status", "--short", "-uno") == "M  notes.md"


def test_what_is_kept_and_commented_outlasts_a_restart(app, server, launch):
    work(app, server, change(2, 200), change(30, 3000))
    view = review(app).diff
    app.click(hunks(view)[0].keep_button)
    app.settle()
    app.click(app.window.changes.browser.split_button)
    comment(app, view, "value_30 = 3000", "<b>Why?</b>")
    app.quit()
    view = launch().window.changes.diff
    assert [it.keep_button.accessibleName() for it in hunks(view)] == ["Kept", "Keep"]
    assert "value_2 = 200" not in [it.line.text for it in view.rows if isinstance(it, LineRow)]
    assert [view.rows[at].text for at, it in view.bars.items() if isinstance(it, CommentBar)] == [
        "<b>Why?</b>"
    ]


def test_an_earlier_turn_opens_the_review_at_its_own_file(app, server):
    work(app, server, change(2, 200))
    server.script(Call("write", path="a.txt", content="x"), Finish())
    server.script("Done", Finish())
    app.turn("Add a file")
    app.settle()
    (earlier,) = [it for it in lines_of(app, ShortcutWidget) if "core.py" in said([it])[0]]
    app.click(earlier.header)
    app.settle()
    assert app.window.changes.browser.path == "src/core.py"


def test_a_rewind_ticks_only_this_sessions_files(app, server, workspace, project):
    work(app, server, change(2, 200))
    time.sleep(0.02)
    write(workspace / "notes.md", "Mine\n")
    app.click(app.row(0).footer.rewind_button)
    dialog = app.top_level(RewindDialog)
    app.settle()
    assert dialog.browser.ticked_paths == ["src/core.py"]
    assert dialog.browser.list.rows.item(0).accessibleDescription() == "changed by you"
    app.click(dialog.rewind_button)
    app.settle()
    assert (project.read_text(), (workspace / "notes.md").read_text()) == (CODE, "Mine\n")


@pytest.mark.parametrize("answer", ["Put Them Back", "Keep Them"])
def test_regenerate_offers_to_put_the_files_back(app, server, project, answer):
    work(app, server, change(2, 200), reply="First")
    server.script("Second", Finish(50, 5))
    app.click(app.last_row().footer.regenerate_button)
    app.answer(answer)
    app.settle()
    assert (project.read_text() == CODE) == (answer == "Put Them Back")

    app.window.commands.show_branches.trigger()
    app.click(app.window.branches.compare_button)
    one, other = app.top_level(CompareDialog).columns
    app.settle()
    assert [it.reply.rows.entries[-1].text for it in (one, other)] == ["First", "Second"]
    assert [it.changed.text() for it in (one, other)] == ["1 file changed", "0 files changed"]
    assert other.cost.text().startswith("55 tokens")


def test_a_run_of_calls_folds_and_each_says_its_outcome(app, server):
    calls = (
        Call("grep", pattern="value_1"),
        change(2, 200),
        change(99, 1),
        Call("glob", pattern="*.md"),
    )
    work(app, server, *calls)
    run, _ = lines_of(app, ShortcutWidget)
    assert said([run]) == ["5 tool calls edit ×2, read ×1, grep ×1, glob ×1 1 failed"]
    assert lines_of(app, FoldWidget) == []
    app.click(run.header)
    app.settle()
    folds = lines_of(app, FoldWidget)
    assert said(folds) == [
        "read src/core.py 40 lines",
        "grep value_1 11 matches",
        "edit src/core.py +1 −1",
        "edit src/core.py Failed",
        "glob *.md 1 file",
    ]
    assert [it.body.isVisible() for it in folds] == [False, False, False, True, False]
    app.click(folds[0].header)
    assert folds[0].body.toPlainText().startswith(" 1  value_1 = 1")


def test_find_opens_the_run_that_holds_a_match(app, server):
    work(app, server, change(2, 200), change(3, 31337))
    app.window.commands.find_here.trigger()
    app.type(app.chat.find_bar.query, "31337")
    app.wait_for_text("31337")


def test_a_decision_shows_on_its_call_and_a_rule_can_be_edited(app, server, stored, session):
    app.chat.writer.mode.choose("ask")
    for command in ("git status --short", "git log -1"):
        server.script(Call("exec", command=command), Finish())
    app.send("Look")
    card = app.chat.approval
    app.wait(lambda: card.pending and card.always_button.isEnabled())
    app.click(card.always_button)
    app.top_level(QMenu).actions()[-1].trigger()
    dialog = app.top_level(RuleDialog)
    dialog.prefix.setText("make")
    assert not dialog.submit_button.isEnabled()
    dialog.prefix.setText("git")
    dialog.submit_button.click()
    app.settle()
    first, second = said(lines_of(app, FoldWidget))
    assert ("Allowed" in first, "Allowed by a rule" in second) == (True, True)
    assert "Allowed:" not in app.shown()


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("See src/core.py:120.", 1),
        ("See `core.py` and [it](src/core.py#L3)", 2),
        ("`os.path` and/or v1.2 e.g. https://example.invalid/a.py:3", 0),
        ("在src/core.py:3中", 1),
    ],
)
def test_what_counts_as_a_file(text, links):
    assert markdown_blocks(text)[0].html.count("kxen-file:") == links


def test_a_link_opens_the_viewer_or_the_editor_at_its_line(app, server, project, monkeypatch):
    def click(name, line):
        app.last_row().findChild(RichText).anchorClicked.emit(QUrl(f"kxen-file:{name}:{line}"))
        app.settle()

    work(app, server, reply="It is in core.py:33")
    click("core.py", 33)
    view = app.top_level(SheetDialog).view
    assert 32 in view.tops
    app.press(view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QGuiApplication.clipboard().text() == "value_33 = 33"
    click("..%2Fsecret.txt", 1)
    assert "outside the workspace" in app.window.toast.label.text()
    opened = []
    monkeypatch.setattr(
        QDesktopServices, "openUrl", lambda it: opened.append(it.toString()) or True
    )
    app.context.tasks.save(lambda: app.context.edits.settings.change_preferences(editor="zed"))
    app.settle()
    click("src%2Fcore.py", 7)
    assert opened == [f"zed://file{project.resolve().as_uri().removeprefix('file://')}:7"]


def test_beside_the_review_an_approvals_reply_keeps_room_to_type(root, server, session, launch):
    connect(root, server.url)
    root.options.set(session, mode="ask")
    app = launch()
    app.window.resize(900, 650)
    server.script(Call("write", path="a.txt", content="x"), Finish())
    app.send("Go")
    app.wait(lambda: app.chat.approval.pending)
    app.window.commands.show_changes.trigger()
    app.qtbot.wait(50)
    note = app.chat.approval.note
    assert note.width() > note.fontMetrics().horizontalAdvance(note.placeholderText())


def test_a_long_choice_ends_in_an_ellipsis(qtbot):
    qtbot.addWidget(box := ComboBox("Branch"))
    box.addItems(["Short", "A long name " * 9])
    box.resize(200, 32)
    assert box.shown_text() == "Short"
    box.setCurrentIndex(1)
    assert (box.shown_text()[:6], box.shown_text()[-1]) == ("A long", "…")


def open_panel(app):
    app.click(app.chat.header.changes_button)
    app.settle()
    return app.window.changes


def listed(panel):
    return [it.path for it in panel.browser.difference.changes]


def test_a_project_note_appears_in_the_open_panel(app, server):
    work(app, server, change(1, 100))
    panel = open_panel(app)
    app.type(app.edit, "# Use uv")
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):  # The second offer is the project's.
        app.press(app.edit, key)
    app.settle()
    assert listed(panel) == [".agents/notes/use-uv.md", "src/core.py"]


def test_a_diff_that_cannot_be_read_says_so_and_is_tried_again(app, server, monkeypatch):
    def fail(*_):
        raise GitFailed("git diff-tree failed: fatal: unable to read " + "0123456789" * 4)

    work(app, server, change(1, 100))
    with monkeypatch.context() as patched:
        patched.setattr(Git, "patch", fail)
        browser = open_panel(app).browser
    assert (browser.notice.isVisible(), browser.diff.sheet.patch.hunks) == (True, [])
    assert "unable to read" in browser.notice.detail.text()
    app.click(browser.again_button)
    app.settle()
    assert (browser.notice.isVisible(), len(browser.diff.sheet.patch.hunks)) == (False, 1)


@pytest.fixture
def worktree_panel(app, server):
    app.window.commands.new_worktree.trigger()
    app.settle()
    app.chat.writer.mode.choose("accept")
    work(app, server, change(1, 100))
    return open_panel(app)


def test_what_is_brought_back_leaves_the_panel(app, worktree_panel):
    app.click(worktree_panel.bring_back_button)
    app.answer("Bring Back")
    app.settle()
    assert listed(worktree_panel) == []


def test_a_conflict_in_bringing_back_is_explained(app, worktree_panel, project):
    write(project, CODE.replace(" = 1\n", " = 5\n"))
    app.click(worktree_panel.bring_back_button)
    app.answer("Bring Back")
    app.settle()
    box = app.top_level(QMessageBox)
    assert (box.text(), "src/core.py" in box.informativeText()) == ("Not brought back", True)
