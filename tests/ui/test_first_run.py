"""The welcome page offers what the computer has, and reads none of it unasked."""

import errno
import shutil
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest
from PySide6.QtWidgets import QFileDialog

from kxen_desktop.ui.connect.dialog import ConnectDialog
from kxen_desktop.ui.trust.dialog import TrustDialog
from tests.support.data import texts
from tests.support.foreign import Claude

KEY = "sk-a-key-from-the-environment"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it makes programs by their mode")


def offered(offers):
    return {it.name.text(): it for it in offers.card.rows if it.isVisible()}


def take(app, name, offers=None):
    app.click(offered(offers or app.window.welcome.offers)[name].controls[0])
    app.settle()


def point_at(app, provider, server):
    builtin = app.context.engine.models.builtin
    builtin[provider] = replace(builtin[provider], regions={None: server.url})


def choose_folder(app, folder):
    chooser = app.top_level(QFileDialog)
    chooser.setDirectory(str(folder))
    chooser.accept()
    app.settle()


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Call it to put a script on the PATH."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder), prepend=":")

    def make(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return make


@pytest.fixture
def ollama(tmp_path):
    """A process of that name. The test's own server answers for it."""
    with subprocess.Popen([shutil.copy("/bin/sleep", tmp_path / "ollama"), "60"]) as process:
        yield
        process.kill()


@pytest.mark.parametrize(
    ("variable", "name", "listed", "chosen"),
    [
        (
            "ANTHROPIC_API_KEY",
            "Anthropic",
            ["claude-opus-5", "claude-sonnet-4-20250514", "claude-sonnet-4-5-20250929"],
            "claude-sonnet-4-5-20250929",
        ),
        ("OPENAI_API_KEY", "OpenAI", ["gpt-5.9", "gpt-5.10", "gpt-6-pro", "whisper-1"], "gpt-5.10"),
    ],
)
def test_a_key_gives_a_reply_in_two_clicks(
    launch, server, workspace, stored, monkeypatch, variable, name, listed, chosen
):
    monkeypatch.setenv(variable, KEY)
    server.models = listed
    app = launch()
    point_at(app, name.lower(), server)
    assert variable in offered(app.window.welcome.offers)[f"{name} API key"].hint.text()
    assert (server.requests, stored.settings.accounts()) == ([], {})

    take(app, f"{name} API key")
    choose_folder(app, workspace)
    app.turn("Hello")
    assert texts(stored, app.chat.session_id) == ["Hello", "OK"]
    assert app.chat.writer.model.model == chosen
    assert KEY in str(server.requests[-1].headers)


def test_a_key_with_no_everyday_model_leads_to_the_dialog(launch, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    app = launch()
    point_at(app, "openai", server)
    take(app, "OpenAI API key")
    assert app.top_level(ConnectDialog).form.provider_id() == "openai"


def test_a_key_that_belongs_to_a_region_is_not_read_by_the_first_click(launch, stored, monkeypatch):
    monkeypatch.setenv("MOONSHOT_API_KEY", KEY)
    app = launch()
    take(app, "Kimi API key")
    assert app.top_level(ConnectDialog).source_button.isVisible()
    assert stored.settings.accounts() == {}


@posix_only
def test_a_running_server_says_what_it_lacks_and_then_answers(
    ollama, session, launch, server, stored
):
    server.models = ["nomic-embed-text", "gpt-oss:120b-cloud"]
    app = launch()
    point_at(app, "ollama", server)
    offers = app.chat.placeholder.offers
    take(app, "Ollama", offers)
    assert offers.status.headline.text().startswith("Ollama has no model to chat with")

    server.models.append("qwen3:8b")
    take(app, "Ollama", offers)
    assert (app.chat.writer.model.model, offers.isVisible()) == ("qwen3:8b", False)
    app.turn("Hello")
    assert texts(stored, session) == ["Hello", "OK"]


@posix_only
def test_an_agent_gives_a_reply_in_three_clicks(launch, program, guest, workspace, stored):
    program("gemini", f"exec {guest.command}")
    guest.script("Hi")
    app = launch()
    assert guest.asked("initialize") == []
    take(app, "Gemini CLI")
    assert "Gemini CLI" in app.window.welcome.model_step.detail.text()
    choose_folder(app, workspace)
    app.click(app.top_level(TrustDialog).trust_button)
    app.turn("Hello")
    assert texts(stored, app.chat.session_id) == ["Hello", "Hi"]


@posix_only
def test_an_agent_whose_adapter_cannot_be_installed_says_why(launch, program, stored):
    program("codex", "exit 1")
    program("node", "echo v18.0.0")
    app = launch()
    take(app, "Codex")
    assert "needs Node.js 22" in app.window.welcome.offers.status.headline.text()
    assert stored.hosted_agents.all() == []


def test_a_process_without_a_name_hides_no_offer(launch, monkeypatch):
    def refuse(_):
        raise OSError(errno.EINVAL, "The parameter is incorrect")

    monkeypatch.setattr(psutil.Process, "name", refuse)
    monkeypatch.setenv("MOONSHOT_API_KEY", KEY)
    assert "Kimi API key" in offered(launch().window.welcome.offers)


def test_a_history_is_followed_after_one_click(launch, scratch_home):
    Claude().user("An old question").save(scratch_home / ".claude/projects/shop/a.jsonl")
    app = launch()
    assert app.listed() == {}
    take(app, "History of Claude Code")
    app.wait(lambda: "An old question" in str(app.listed()))
    assert "History of Claude Code" not in offered(app.window.welcome.offers)
