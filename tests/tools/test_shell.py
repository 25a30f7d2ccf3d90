import sys

import pytest

from tests.support.data import commit_all, needs_git
from tests.support.processes import TREE, is_running, wait_until


@pytest.fixture
def python(call, workspace):
    def run(code, **options):
        (workspace / "script.py").write_text(code)
        return call("exec", command=f'"{sys.executable}" script.py', **options)

    return run


def test_a_command_runs_in_the_workspace_and_gives_its_status(python, workspace, answers):
    assert python("open('made', 'w'); print('said'); exit(3)").split() == ["exit", "3", "said"]
    assert (workspace / "made").exists()
    assert [it.subject for it in answers.asked] == [f'"{sys.executable}" script.py']


def test_a_command_has_a_time_limit(python):
    assert "stopped after 0.3 seconds" in python("import time; time.sleep(99)", timeout_ms=300)


def test_a_background_command_is_listed_read_and_killed(call, python, context):
    task = python(TREE, background=True).split()[1]
    wait_until(context.commands.in_background(context.session_id)[0].output)
    listed, output, killed = (
        call("task", action=it, task_id=task) for it in ("list", "output", "kill")
    )
    assert (listed.split()[:2], killed.split()[0]) == ([f"{task}:", "running:"], "stopped")
    wait_until(lambda: not is_running(output.split()[1]), 5)


def test_the_user_is_not_asked_about_what_cmd_cannot_run(refusal, answers, monkeypatch):
    monkeypatch.setattr("kxen_desktop.tools.shell.shell_name", lambda: "cmd.exe")
    assert "Nothing was run" in refusal("exec", command='echo "a\nb"')
    assert answers.asked == []


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX sleep")
def test_no_command_waits_for_an_editor(call, workspace, monkeypatch):
    needs_git()
    (workspace / "a").write_text("a")
    commit_all(workspace)
    for name in ("EDITOR", "VISUAL", "GIT_EDITOR"):
        monkeypatch.setenv(name, "sleep 99;")
    amend = "git -c user.name=a -c user.email=a@example.com commit --amend"
    said = call("exec", command=amend, timeout_ms=30_000, needs_folder=".git")
    assert said.startswith("exit 0")


def test_long_output_can_be_paged_through_and_searched(call, python, refusal):
    said = python("for it in range(1, 50_001): print('line', it)")
    assert ("line 25000\n" in said, "All of it is kept" in said) == (False, True)
    name = said.split('"')[-2]
    assert call("read", path=name, offset=25_000, limit=1).split()[1:3] == ["line", "25000"]
    assert call("grep", path=name, pattern="e 31234$") == f"{name}:31234: line 31234"
    assert "no longer kept" in refusal("read", path="output:other")
