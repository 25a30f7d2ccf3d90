"""Windows starts and ends a confined command. Wine shows that too, though it enforces nothing."""

import os
import re
import subprocess
import sys

import pytest

from kxen_desktop.tools.sandbox.availability import (
    Availability,
    first_that_works,
    mechanisms_of_this_system,
)
from tests.support.data import write
from tests.support.processes import TREE, UNDER_WINE, is_running, wait_until

if sys.platform != "win32":
    pytest.skip("It needs Windows", allow_module_level=True)

from kxen_desktop.tools.sandbox.integrity_labels import IntegrityLabels

really_windows = pytest.mark.skipif(UNDER_WINE, reason="Wine has no labels or restricted tokens")
PYTHON = f'"{sys.executable}"'
# Its child has no mark in its environment, and its parent is gone, so only the job knows it.
ORPHANING = "import os" + TREE.removesuffix("time.sleep(99)\n").replace(
    "start_new_session=True", "env={'SystemRoot': os.environ['SystemRoot']}, stdout=sys.stdout"
)


@pytest.fixture
def run(context, call, answers, monkeypatch):
    """Run a command with the mechanism, whatever the trial would say of it."""
    if UNDER_WINE:
        monkeypatch.setattr("kxen_desktop.tools.sandbox.low_integrity.can_be_labelled", bool)
    context.commands.launcher.availability.made = Availability(*mechanisms_of_this_system())

    def confined(command, **more):
        said = call("exec", command=command, **more)
        assert answers.asked[-1].sandbox.label == "Low integrity (writes only)"
        return said

    return confined


def test_it_counts_on_windows_and_not_under_wine():
    found = first_that_works(mechanisms_of_this_system())
    assert (found.mechanism is None, "forbidden write" in found.trouble) == (UNDER_WINE,) * 2, found


def test_output_status_folder_and_environment_arrive(run, workspace, monkeypatch):
    monkeypatch.setenv("GREETING", "你好")
    code = "import os, sys; print(os.environ['GREETING'], os.getcwd(), os.environ['TEMP'])"
    write(workspace / "a b/show.py", f"{code}; sys.stderr.write('oops'); sys.exit(7)")
    said = run(f"{PYTHON} show.py", path="a b")
    assert said.startswith(f"exit 7\n你好 {workspace.resolve() / 'a b'} "), said
    assert said.endswith("\\tmp\noops"), said
    assert run("echo one\necho two").split() == ["exit", "0", "one", "two"]


def test_stopping_ends_the_whole_job(run, context, workspace):
    write(workspace / "tree.py", ORPHANING)
    run(f'{PYTHON} tree.py & {PYTHON} -c "import time; time.sleep(99)"', background=True)
    (command,) = context.commands.in_background(context.session_id)
    wait_until(lambda: command.output().strip() and is_running(command.output()))
    command.stop()
    wait_until(lambda: not is_running(command.output()), 5)


def test_a_child_that_hides_its_mark_ends_with_the_command(run, workspace):
    write(workspace / "tree.py", ORPHANING)
    status, name = run(f"{PYTHON} tree.py").splitlines()[:2]
    assert status == "exit 0"
    wait_until(lambda: not is_running(name), 5)


def test_a_locked_file_is_held_only_while_the_command_runs(run, workspace):
    write(workspace / ".envrc", "mine")
    said = run(f"""{PYTHON} -c "import os; os.remove('.envrc')" """)
    assert (said[:6], "The sandbox may be why" in said) == ("exit 1", True), said
    assert (workspace / ".envrc").rename(workspace / "moved").read_text() == "mine"


@pytest.mark.usefixtures("run")
def test_a_language_server_has_pipes_both_ways(context, workspace):
    confinement = context.commands.launcher.plan_for_server(context.workspace)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    echo = [sys.executable, "-c", "import sys; print(input(), end=''); sys.stderr.write('b')"]
    process = confinement.start(echo, dict(os.environ), cwd=workspace, **pipes)
    assert (process.communicate(b"a\n", timeout=60), process.returncode) == ((b"a", b"b"), 0)
    with pytest.raises(FileNotFoundError):
        confinement.start(["no-such-program"], {}, cwd=workspace, **pipes)


@really_windows
def test_the_token_is_low_and_has_no_privilege(run):
    said = run(r"%SystemRoot%\System32\whoami.exe /groups /priv")
    assert "S-1-16-4096" in said
    assert re.findall(r"Se\w+Privilege", said) == ["SeChangeNotifyPrivilege"]


@really_windows
def test_no_label_is_left_behind(run, workspace):
    write(workspace / "old/a", "")
    assert run(r"echo x > old\a && mkdir new && echo x > new\b.exe") == "exit 0\n"
    paths = map(str, (workspace, *workspace.rglob("*")))
    assert list(filter(IntegrityLabels().is_open, paths)) == []


@really_windows
def test_a_junction_or_hard_link_opens_nothing_outside(run, workspace, scratch_home):
    write(notes := scratch_home / "notes", "mine")
    write(other := scratch_home / "other", "mine")
    (workspace / "linked").hardlink_to(notes)
    subprocess.run(f'mklink /j "{workspace / "out"}" "{scratch_home}"', shell=True, check=True)
    run(r"echo x > linked & echo x > out\other")
    assert (notes.read_text(), other.read_text()) == ("mine", "mine")


def test_the_home_folder_or_a_huge_tree_is_not_labelled(run, call, answers, workspace, monkeypatch):
    call("exec", command="echo a", needs_folder="~")
    assert "whole home folder" in answers.asked[-1].sandbox.missing
    monkeypatch.setattr("kxen_desktop.tools.sandbox.low_integrity._MOST_FILES", 1)
    write(workspace / "a", "")
    call("exec", command="echo a")
    assert "does not label more than" in answers.asked[-1].sandbox.missing
