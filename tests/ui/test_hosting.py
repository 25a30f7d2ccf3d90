"""Hosted agents in the real window."""

import os
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from kxen_desktop.ui.branches.ask_several import AskSeveralDialog
from kxen_desktop.ui.composer.model_picker import ModelPicker
from kxen_desktop.ui.hosting import sign_in
from kxen_desktop.ui.hosting.edit_dialog import AgentDialog
from kxen_desktop.ui.transcript.block_widgets import ShortcutWidget
from kxen_desktop.ui.transcript.controls import MessageAction
from kxen_desktop.ui.trust.dialog import TrustDialog
from tests.support.data import commit_all, connect, needs_git, write
from tests.support.hosted_agent import HOLD, ask, call, progress, shell, update


def pick(app, button, text):
    app.click(button)
    menu = app.top_level(QMenu)
    (action,) = [it for it in menu.actions() if it.text().partition("\t")[0] == text]
    action.trigger()
    menu.close()
    app.settle()


def row_of(tab, name):
    return next(it for it in tab.agents.rows if it.name.text() == name)


def test_from_adding_an_agent_to_its_reply(launch, session, guest, stored):
    app = launch()
    app.click(app.chat.placeholder.agents_button)
    app.settle()
    app.click(app.window.side_pages.settings.agents.add_button)
    dialog = app.top_level(AgentDialog)
    for field, text in (
        (dialog.name, "Guest"),
        (dialog.command, guest.command),
        (dialog.variables, "A_KEY='k1'"),
    ):
        app.type(field, text)
    app.click(dialog.submit_button)
    app.settle()

    app.pick(session)
    app.click(app.chat.composer.model_button)
    app.press(app.top_level(ModelPicker).filter, Qt.Key.Key_Return)
    app.settle()
    options = app.chat.writer.agent_options
    assert (guest.asked("start"), app.chat.writer.mode.isVisible()) == ([], False)
    app.click(options.mode_button)
    app.click(app.top_level(TrustDialog).trust_button)
    app.wait(lambda: options.mode_button.accessibleName() == "Default")
    pick(app, options.mode_button, "Plan")
    pick(app, options.model_button, "Large")
    assert [it.name for it in app.chat.writer.commands.offers("/rev")] == ["/review"]

    app.turn("Hello")
    app.wait_for_text("OK")
    assert [it["value"] for it in guest.asked("session/set_config_option")] == ["plan", "large"]
    assert ("large" in app.shown(), guest.asked("start")[0]["env"]["A_KEY"]) == (True, "k1")


def test_its_work_streams_asks_and_stops(hosted, launch):
    steps = [{"content": "Build it", "priority": "high", "status": "in_progress"}]
    hosted.script(
        update("plan", entries=steps),
        update("usage_update", used=500, size=1000),
        call("a", "make"),
        ask("a"),
        progress("a", _meta={"terminal_output": {"data": "compiling"}}),
        HOLD,
    )
    app = launch()
    app.send("Work")
    app.wait(app.chat.approval.isVisible)
    app.wait(app.chat.approval.always_button.isEnabled)
    app.click(app.chat.approval.always_button)
    menu = app.top_level(QMenu)
    menu.actions()[0].trigger()
    menu.close()
    app.wait_for_text("compiling")
    assert (app.chat.checklist.isVisible(), hosted.asked("told")[0]["outcome"]["optionId"]) == (
        True,
        "allow_always",
    )
    app.click(app.chat.composer.stop_button)
    app.settle()
    app.wait_for_text("UNKNOWN")
    assert app.chat.writer.meter.accessibleName() == "50% of context"


def test_a_stopped_turn_says_what_it_changed(hosted, launch):
    needs_git()
    hosted.script(shell("echo new > a.txt"), call("b", "make"), HOLD)
    app = launch()
    app.send("Work")
    app.wait_for_text("make")
    app.click(app.chat.composer.stop_button)
    app.wait(lambda: any(it.isVisible() for it in app.chat.findChildren(ShortcutWidget)))
    (line,) = [it for it in app.chat.findChildren(ShortcutWidget) if it.isVisible()]
    assert line.header.accessibleName().split()[:4] == ["1", "file", "changed", "a.txt"]


def test_during_its_turn_a_mode_counts_at_once_and_a_message_waits(hosted, launch):
    hosted.script("First", HOLD)
    app = launch()
    app.send("One")
    app.wait_for_text("First")
    options = app.chat.writer.agent_options
    options.choose(options.place.option("mode"), "plan")
    app.wait(lambda: hosted.asked("session/set_config_option"))
    app.send("Two")
    app.wait(app.chat.queue.isVisible)
    hosted.release()
    app.wait_for_text("OK")
    assert hosted.prompts == ["One", "Two"]


def test_one_question_goes_to_an_agent_and_a_model(hosted, root, server, workspace, launch, stored):
    needs_git()
    commit_all(workspace)
    connect(root, server.url)
    app = launch()
    app.turn("Fix it")
    app.chat.transcript.acted.emit(0, MessageAction.ASK_SEVERAL)
    dialog = app.top_level(AskSeveralDialog)
    for at in range(2):
        dialog.list.item(at).setCheckState(Qt.CheckState.Checked)
    app.click(dialog.submit_button)
    app.settle()
    assert (hosted.prompts, len(server.chats)) == (["Fix it"] * 2, 1)
    assert len({it.directory for it in stored.sessions.catalog().sessions}) == 3


def test_signing_in_is_the_agents_own(hosted, launch, monkeypatch):
    monkeypatch.setattr(sign_in, "run_in_terminal", lambda _: False)
    app = launch()
    app.window.commands.agents.trigger()
    app.settle()
    app.click(row_of(app.window.side_pages.settings.agents, "Guest").controls[0])
    dialog = app.top_level(sign_in.SignInDialog)
    app.settle()
    app.click(dialog.ways.rows[0].controls[0])
    app.settle()
    assert (dialog.notice.headline.text(), (hosted.folder / "signed-in").exists()) == (
        "You are signed in.",
        True,
    )
    app.click(dialog.ways.rows[1].controls[0])
    app.settle()
    assert dialog.notice.detail.text().endswith("guest login")
    dialog.reject()


@pytest.mark.skipif(sys.platform == "win32", reason="Its npm is a shell script")
def test_known_agents_are_found_or_installed(launch, tmp_path, stored, monkeypatch):
    npm = """#!/bin/sh
case "$*" in *gemini*) echo "E404 not found"; exit 1;; esac
/bin/mkdir -p node_modules/.bin && /bin/cp "$0" node_modules/.bin/claude-agent-acp"""
    for name, script in (("npm", npm), ("opencode", "")):
        write(tmp_path / "bin" / name, script).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    app = launch()
    app.window.commands.agents.trigger()
    app.settle()
    page = app.window.side_pages.settings
    for name, node, said in (
        ("opencode", 20, ""),
        ("Claude Code", 22, ""),
        ("Codex", 20, "Node.js 22"),
        ("Gemini CLI", 20, "E404"),
    ):
        write(tmp_path / "bin/node", f"#!/bin/sh\necho v{node}.1.0").chmod(0o755)
        app.click(row_of(page.agents, name).controls[0])
        app.settle()
        assert said in page.notice.detail.text()
    found, installed = stored.hosted_agents.all()
    assert (found.command, os.access(installed.command, os.X_OK)) == ("opencode acp", True)
