"""The tutorial works as written: its commands are run, and its clicks are made in the window."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractButton, QMenu

from kxen_desktop import __version__
from kxen_desktop.ui.changes.commit_dialog import CommitDialog
from kxen_desktop.ui.changes.rewind_dialog import RewindDialog
from kxen_desktop.ui.connect.dialog import ConnectDialog
from kxen_desktop.ui.diff.sheet import LineRow
from kxen_desktop.ui.transcript.block_widgets import ShortcutWidget
from tests.support.data import KEY, needs_git, texts, write
from tests.support.model_server import Call, Finish, obey_the_test

CHECKOUT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It needs a POSIX shell")


class Reader:
    """Takes the tutorial's commands, messages and button names in the order of the page."""

    def __init__(self):
        page = (CHECKOUT / "docs/tutorial.md").read_text("utf-8")
        found = re.findall(r"```(\w+)\n(.*?)\n```|\*\*(.+?)\*\*", page, re.DOTALL)
        self.steps = [(kind or "label", block or " ".join(it.split())) for kind, block, it in found]
        self.app = None

    def take(self, kind):
        found, text = self.steps.pop(0)
        assert found == kind, text
        return text

    def only_mentions(self, label):
        assert self.take("label") == label

    def run(self, folder, then=""):
        command = ["sh", "-ec", f"{self.take('sh')}\n{then}"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def menu_entry(self):
        title, name = self.take("label").split(" → ")
        menus = self.app.window.menuBar().findChildren(QMenu)
        (menu,) = [it for it in menus if it.title().replace("&", "") == title]
        (action,) = [it for it in menu.actions() if it.text().replace("&", "") == name]
        return action

    def choose(self):
        action = self.menu_entry()
        assert action.isEnabled()
        action.trigger()
        self.app.settle()

    def press(self, within):
        name = self.take("label")

        def found():
            buttons = within.findChildren(QAbstractButton)
            named = [it for it in buttons if name in (it.text(), it.accessibleName())]
            return [it for it in named if it.isVisible() and it.isEnabled()]

        self.app.wait(found)
        self.app.click(found()[0])

    def allow(self, subject):
        card = self.app.chat.approval
        self.app.wait(lambda: card.pending and subject in card.content.toPlainText())
        self.press(card)


def script(server, *steps):
    for step in steps:
        server.script(step, Finish())


def edit(old, new):
    return Call("edit", path="greet.py", old_string=old, new_string=new)


def test_the_first_step_installs_the_commands():
    stamp = CHECKOUT / ".venv/installed.sha256"
    inputs = ("requirements.lock", "pyproject.toml", "kxen_desktop/__init__.py")
    changed = max((CHECKOUT / it).stat().st_mtime for it in inputs)
    if Path(sys.prefix) != stamp.parent or not stamp.exists() or stamp.stat().st_mtime < changed:
        pytest.skip("it might build .venv anew, which needs the network")
    printed = Reader().run(CHECKOUT, then="command -v kxen-desktop; command -v kxenctl")
    version, *commands = printed.splitlines()
    assert __version__ in version
    assert [Path(it).parent for it in commands] == [Path(sys.prefix) / "bin"] * 2


def connect_a_model(reader, app, server):
    reader.only_mentions("Use")
    reader.choose()
    dialog = app.top_level(ConnectDialog)
    dialog.form.provider.setCurrentText("Another server…")
    app.type(dialog.form.address, server.url)
    app.type(dialog.form.key, KEY)
    dialog.form.model.setCurrentText("test-model")
    obey_the_test(server)
    reader.press(dialog)
    app.settle()
    assert dialog.status.headline.text().startswith("Connected. ")
    reader.press(dialog)
    app.settle()


def comment_on_the_new_line(reader, app):
    (*_, changed) = [it for it in app.last_row().blocks if isinstance(it, ShortcutWidget)]
    assert "1 file changed" in changed.header.accessibleName()
    app.click(changed.header)
    app.settle()
    view = app.window.changes.diff
    lines = {at: it.line.text for at, it in enumerate(view.rows) if isinstance(it, LineRow)}
    (at,) = [at for at, text in lines.items() if "Hello" in text]
    number = QPoint(8, view.tops[at] + 4)
    app.qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=number)
    app.type(view.editor.edit, reader.take("text"))
    app.press(view.editor.edit, Qt.Key.Key_Return)
    app.settle()


@pytest.mark.usefixtures("trash")
def test_the_other_steps_work_as_written(launch, server, stored, scratch_home, monkeypatch):
    needs_git()
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    write(scratch_home / ".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
    project, reader = scratch_home / "kxen-tutorial", Reader()
    reader.take("sh")  # The test above runs it.
    assert Path(reader.run(CHECKOUT, then="pwd").splitlines()[-1]) == project

    assert reader.take("sh") == "kxen-desktop &"
    app = reader.app = launch()
    connect_a_model(reader, app, server)
    reader.choose()
    app.choose_file(project)

    read, run = Call("read", path="greet.py"), Call("exec", command="python3 greet.py")
    script(server, read, edit("Helo", "Hello"), run, "It prints Hello, world.")
    app.send(reader.take("text"))
    reader.allow("Hello")
    reader.allow("python3 greet.py")
    app.settle()
    assert "Hello, world" in str(server.requests[-1].body)

    comment_on_the_new_line(reader, app)
    script(server, edit("+ name", '+ name + "!"'), "Done.")
    reader.press(app.window.changes)
    reader.allow('"!"')
    app.settle()

    script(server, "Fix the greeting")
    reader.press(app.window.changes)
    reader.press(app.top_level(CommitDialog))
    app.settle()
    fix, first, output = reader.run(project).splitlines()
    assert (fix.endswith("Fix the greeting"), first.endswith("Add a greeting")) == (True, True)
    assert output == "Hello, world!"

    script(server, read, Call("write", path="greet.py", content="print(42)\n"), "Done.")
    app.send(reader.take("text"))
    reader.allow("print(42)")
    app.settle()
    assert (project / "greet.py").read_text() == "print(42)\n"
    reader.choose()
    reader.press(app.top_level(RewindDialog))
    app.settle()
    assert reader.run(project) == "Hello, world!\n"
    assert reader.menu_entry().isEnabled()

    session = app.chat.session_id
    messages = texts(stored, session)
    reader.choose()
    assert not stored.sessions.paths(session).log.exists()
    reader.press(app.window.toast)
    app.settle()
    assert (app.chat.session_id, texts(stored, session)) == (session, messages)
    assert reader.menu_entry().isEnabled()

    reader.choose()
    app.quit()
    printed = reader.run(project)
    assert re.search(rf"^{session} .*exclamation mark", printed, re.MULTILINE)
    assert re.search(r" 2 sessions ", printed)  # The rewind kept what it dropped as a branch.
    assert reader.steps == []
