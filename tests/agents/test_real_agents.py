"""The real agents themselves, against the scripted model on loopback.

They run through `scripts/dev.py agents`, which installs the versions in `package.json`.
"""

# ruff: noqa: F811
# The fixtures come from other folders.

import json
import os
import shutil
import subprocess
import threading
from pathlib import Path

import psutil
import pytest

from kxen_desktop.engine.events import CallsChanged
from kxen_desktop.engine.hosting.known import known_agents
from kxen_desktop.engine.reports.usage import usage_report
from kxen_desktop.store.sessions.results import CallStatus
from kxen_desktop.ui.changes.rewind_dialog import RewindDialog
from tests.engine.conftest import answers, send, send_and_stop  # noqa: F401
from tests.support.data import calls, commit_all, texts, write
from tests.support.gemini_server import gemini_server
from tests.support.mcp_server import stdio
from tests.support.model_server import Call, Finish, Hold, handler
from tests.support.processes import KXENCTL, kxenctl, kxenctl_json, wait_until
from tests.ui.conftest import app_fs, app_log, launch, theme  # noqa: F401

INSTALLED = os.environ.get("KXEN_TEST_AGENTS")
KEPT_VARIABLES = "PATH", "HOME", "XDG_", "KXEN_", "PYTEST_", "PYTHON", "QT_", "DISPLAY", "LANG"
SHELLS = {"Claude Code": "Bash", "Codex": "exec_command", "opencode": "bash"}
HISTORIES = {
    "Claude Code": ".claude/projects",
    "Codex": ".codex/sessions",
    "opencode": "share/opencode",
}

pytestmark = [
    pytest.mark.skipif(not INSTALLED, reason="it needs the agents: see `scripts/dev.py agents`"),
    pytest.mark.timeout(300),
]


class RealAgent:
    def __init__(self, name, server, home):
        self.name, self._server = name, server
        self.known = next(it for it in known_agents() if it.name == name)
        self.variables = self._point_at(server.url, home)
        scripted = server.next_script
        server.next_script = lambda body: (
            scripted(body) if self._is_work(body) else ("A title", Finish(0, 0))
        )

    @property
    def requests(self):
        return [json.dumps(it.body) for it in self._server.chats if self._is_work(it.body)]

    def runs(self, command):
        arguments = (
            {"cmd": command}
            if self.name == "Codex"
            else {"command": command, "description": "Edit"}
        )
        self._server.script(Call(SHELLS[self.name], **arguments), Finish())

    def _is_work(self, body):
        """Agents also ask for titles and the like, with no tools."""
        return f'"{SHELLS[self.name]}"' in json.dumps(body.get("tools", []))

    def _point_at(self, url, home):
        if self.name == "Codex":
            provider = f'name = "lab"\nbase_url = "{url}"\nwire_api = "responses"\n'
            write(
                home / ".codex/config.toml",
                f'model = "m"\nmodel_provider = "lab"\n[model_providers.lab]\n{provider}',
            )
            return {}
        if self.name == "opencode":
            model = {"cost": {"input": 4, "output": 20, "cache_read": 0.2}}  # As Claude's.
            model["limit"] = {"context": 100_000, "output": 4_000}
            lab = {"npm": "@ai-sdk/openai-compatible", "models": {"m": model}}
            lab["options"] = {"baseURL": url, "apiKey": "made-up"}
            settings = {"provider": {"lab": lab}, "model": "lab/m", "autoupdate": False}
            write(
                home / ".config/opencode/opencode.json",
                json.dumps(settings | {"permission": "ask"}),
            )
            return dict.fromkeys(
                ("OPENCODE_DISABLE_MODELS_FETCH", "OPENCODE_DISABLE_DEFAULT_PLUGINS"), "1"
            )
        return {
            "ANTHROPIC_BASE_URL": url.removesuffix("/v1"),
            "ANTHROPIC_API_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }


@pytest.fixture
def offline(server, workspace, monkeypatch):
    monkeypatch.setenv(
        "PATH", f"{Path(INSTALLED, 'node_modules/.bin')}{os.pathsep}{os.environ['PATH']}"
    )
    for name in [it for it in os.environ if not it.startswith(KEPT_VARIABLES)]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(
        handler, "_fault_in", lambda *_: None
    )  # The requests are not ours to judge.
    # Whatever else an agent asks for goes to this server too, which refuses it.
    for name in ("https_proxy", "HTTPS_PROXY"):
        monkeypatch.setenv(name, server.url.removesuffix("/v1"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    write(workspace / "a.txt", "old\n")
    commit_all(workspace)


@pytest.fixture(params=SHELLS)
def real(request, offline, server, scratch_home):
    return RealAgent(request.param, server, scratch_home)


def check_usage(stored, real):
    """Two whole turns, of three calls in all, and one that was killed."""
    (spent,) = [
        it.spent for it in usage_report(stored).cells if it.provider == f"agent:{real.name}"
    ]
    calls, unknown = (2, 3) if real.name == "opencode" else (3, 1)
    assert (spent.input, spent.unknown_calls) == (calls * 10, unknown)
    assert bool(spent.dollars) == (real.name != "Codex")


def test_from_kxenctl(real, server, workspace, stored):
    variables = [word for pair in real.variables.items() for word in ("--env", "=".join(pair))]
    kxenctl("agent", "add", real.name, "--command", real.known.installed_command(), *variables)
    kxenctl("trust", "add", workspace)
    session = kxenctl_json("session", "new", "--workspace", workspace, "--agent", real.name)["id"]
    send = "session", "send", session, "--yes", "--text"

    real.runs("echo new > a.txt")
    server.script("Edited", Finish())
    assert "Edited" in kxenctl(*send, "First question").stdout
    assert (workspace / "a.txt").read_text() == "new\n"

    server.script("Shown before the kill\n\n", Hold())
    with subprocess.Popen(
        [*KXENCTL, *send, "Second question"], stdout=subprocess.PIPE, text=True
    ) as running:
        assert any("Shown before" in line for line in running.stdout)
        running.kill()
    kxenctl("recovery", "start")
    assert "Shown before the kill" in kxenctl("session", "export", session).stdout

    assert "no longer has" not in kxenctl(*send, "Third question").stderr
    assert all(it in real.requests[-1] for it in ("First question", "Shown before the kill"))
    assert len(real.requests) == 4

    first = kxenctl_json("session", "show", session)["messages"][0]["id"]
    kxenctl("session", "rewind", session, "--to", first, "--yes")
    assert (workspace / "a.txt").read_text() == "old\n"
    check_usage(stored, real)
    kxenctl(*send, "Fourth question")
    assert ("First question" in real.requests[-1], "Third question" in real.requests[-1]) == (
        True,
        False,
    )


@pytest.fixture
def chosen(real, root, engine, session):
    root.hosted_agents.add(real.name, real.known.installed_command(), real.variables)
    root.settings.trust.add(root.sessions.meta(session).directory)
    engine.edits.hosting.choose_agent(session, real.name)
    if real.name == "Claude Code":  # In its usual mode, it asks about little.
        engine.edits.hosting.choose_option(session, real.name, "mode", "default")


def test_from_the_window(real, chosen, server, session, workspace, stored, launch):
    app = launch()
    assert app.chat.writer.agent_options.place.option("mode")

    real.runs("echo new > a.txt")
    server.script("Edited", Finish())
    app.send("First question")
    if real.name != "Codex":  # It works in its own sandbox, unasked.
        app.wait(
            lambda: app.chat.approval.isVisible() and app.chat.approval.allow_button.isEnabled()
        )
        app.click(app.chat.approval.allow_button)
    app.wait_for_text("Edited")
    app.settle()
    assert (workspace / "a.txt").read_text() == "new\n"

    server.script("Shown before the kill", Hold())
    app.send("Second question")
    app.wait_for_text("Shown before the kill")
    app.crash()
    app = launch()
    app.wait_for_text("Shown before the kill")
    app.turn("Third question")
    assert ("First question" in real.requests[-1], "no longer has" in app.shown()) == (True, False)

    app.chat.rewind_requested.emit(session, next(stored.sessions.messages(session)).id)
    dialog = app.top_level(RewindDialog)
    app.settle()
    app.click(dialog.rewind_button)
    app.settle()
    assert (workspace / "a.txt").read_text() == "old\n"
    check_usage(stored, real)


def test_each_token_and_dollar_is_counted_once_over_a_restart(
    real, chosen, server, send, engine, root
):
    for turn in range(3):
        if turn == 2:
            engine.host.end_all()
        server.script("Done", Finish(1000 * 2**turn, 100, cached=600))
        assert send().answered
    (spent,) = [it.spent for it in usage_report(root).cells]
    assert (spent.input, spent.output, spent.cached) == (7000, 300, 1800)
    dollars = (5200 * 4 + 1800 * 0.2 + 300 * 20) / 1e6
    assert spent.dollars == (None if real.name == "Codex" else pytest.approx(dollars))


def test_stop_leaves_no_command_running(real, chosen, send, send_and_stop, root, session, answers):
    def sleepers():
        return [it for it in psutil.process_iter(["cmdline"]) if it.info["cmdline"] == sleep]

    def watch():
        wait_until(lambda: shown and sleepers())
        is_running.set()

    sleep, is_running = ["sleep", f"120.{os.getpid()}"], threading.Event()
    shown = []
    root.feed.subscribe(lambda it: shown.append(it) if isinstance(it, CallsChanged) else None)
    real.runs(f"echo started; {' '.join(sleep)}")
    threading.Thread(target=watch, daemon=True).start()
    send_and_stop(is_running)
    wait_until(lambda: not sleepers())
    assert (calls(root, session)[0].status, send().answered) == (CallStatus.UNKNOWN, True)


def test_it_carries_on_without_its_own_history(
    real, chosen, send, engine, root, session, scratch_home
):
    send("First question")
    engine.host.end_all()
    shutil.rmtree(scratch_home / HISTORIES[real.name])
    assert send("/etc/hosts is a path").answered
    assert all(it in real.requests[-1] for it in ("First question", "is a path"))
    assert any("no longer has its own copy" in it for it in texts(root, session))


def test_gemini_edits_and_carries_on(offline, send, engine, root, session, workspace, scratch_home):
    quiet = {"privacy": {"usageStatisticsEnabled": False}}
    write(scratch_home / ".gemini/settings.json", json.dumps(quiet))
    root.mcp.add({"calc": stdio()})
    root.settings.trust.add(root.sessions.meta(session).directory)
    with gemini_server() as model:
        variables = {"GEMINI_API_KEY": "made-up", "GOOGLE_GEMINI_BASE_URL": model.url}
        root.hosted_agents.add("Gemini", "gemini --acp", variables)
        engine.edits.hosting.choose_agent(session, "Gemini")
        engine.edits.hosting.choose_option(session, "Gemini", "mode", "autoEdit")
        model.calls("write_file", file_path=str(workspace / "a.txt"), content="new\n")
        send("First question")
        engine.host.end_all()
        send("Second question")
    assert (workspace / "a.txt").read_text() == "new\n"
    assert calls(root, session)[0].output.endswith("-old\n+new")
    assert list(filter(None, texts(root, session))) == [
        "First question",
        "OK",
        "Second question",
        "OK",
    ]
    assert all(it in model.turns[-1] for it in ("First question", "calc"))
    totals = root.usage.totals()
    assert (totals.input, totals.output, totals.usage_complete) == (300, 30, False)
