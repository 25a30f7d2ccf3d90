"""Nothing goes on running, and nothing is reported as done, when a program is cut off."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.agent import DEFINITION, MAIN, agent
from tests.support.data import calls, connect, write
from tests.support.model_server import Call, Drop, Finish, ModelServer, Page
from tests.support.processes import KXENCTL, TREE, is_running, wait_until

posix = pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")


@pytest.fixture
def running(root, session, server, workspace):
    """Start kxenctl in a command whose child has left its group. Give the child's name too."""
    connect(root, server.url)
    root.close()
    write(workspace / "script.py", TREE)
    server.script(Call("exec", command=f'"{sys.executable}" script.py > pid'), Finish())
    process = subprocess.Popen(
        [*KXENCTL, "session", "send", session, "--text", "go", "--yes"], stdout=subprocess.DEVNULL
    )
    wait_until(lambda: (workspace / "pid").exists() and (workspace / "pid").read_text().strip())
    yield process, (workspace / "pid").read_text()
    process.kill()
    process.wait()


def test_a_command_ends_when_the_app_is_killed(running):
    process, child = running
    assert is_running(child)
    process.kill()
    wait_until(lambda: not is_running(child), 10)


@posix
def test_closing_the_terminal_is_a_stop(running, root, session):
    process, child = running
    process.send_signal(signal.SIGHUP)
    assert process.wait(30) == 1
    assert "stopped by the user" in calls(root, session)[0].output
    wait_until(lambda: not is_running(child), 10)


@pytest.fixture
def task(root, server, workspace, tmp_path):
    connect(root, server.url)
    write(path := tmp_path / "agent.yaml", DEFINITION.replace("[read]", "[read, webfetch]"))
    return "--agent", str(path), "--workspace", str(workspace), "--task", "look"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_an_agent_whose_output_is_lost_fails(task, server):
    server.script("done", Finish())
    with Path("/dev/full").open("wb") as full:
        result = subprocess.run(
            [sys.executable, "-c", MAIN, *task], stdout=full, stderr=subprocess.PIPE
        )
    assert (result.returncode, b"could not be written" in result.stderr) == (1, True)


def test_an_agent_is_refused_what_only_a_person_can_allow(task, server, workspace):
    other = ModelServer()
    write(workspace / ".env", "A=hunter22")
    server.pages["/v1/go"] = Page(headers={"Location": f"{other.url}/page"}, status=302)
    server.script(Call("webfetch", url=f"{server.url}/go"), Call("read", path=".env"), Finish())
    server.script("done", Finish())
    agent(*task)
    other.close()
    assert ["Nobody is there" in text for _, text in server.chats[1].texts[-2:]] == [True, True]
    assert other.requests == []


def test_an_agents_text_holds_only_the_reply_that_counts(task, root, server):
    root.preferences.set(retries=1)
    server.script('{"v": "rej', Drop())
    server.script('{"v": "ok"}', Finish())
    command = [sys.executable, "-c", MAIN, *task, "--format", "text"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == '{"v": "ok"}\n'
