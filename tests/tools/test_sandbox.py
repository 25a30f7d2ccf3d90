"""Real commands meet each rule of the sandbox, under every mechanism that works here."""

import base64
import os
import shlex
import shutil
import socket
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from kxen_desktop.disk.children import children
from kxen_desktop.tools.processes import MARK
from kxen_desktop.tools.sandbox.availability import first_that_works, mechanisms_of_this_system
from kxen_desktop.tools.sandbox.launcher import Widening
from kxen_desktop.tools.sandbox.places import own_folder
from kxen_desktop.tools.sandbox.policy import SandboxPolicy, WritesOnlyMechanism
from kxen_desktop.tools.sandbox.seatbelt import seatbelt_arguments
from kxen_desktop.tools.shell import EXEC
from kxen_desktop.tools.workspace import Workspace
from tests.support.data import KEY, commit_all, connect, git, needs_git, write
from tests.support.model_server import Page

MECHANISMS = {it.name: it for it in mechanisms_of_this_system()}
IN_CMD = sys.platform == "win32"
PYTHON = f'"{sys.executable}"' if IN_CMD else shlex.quote(sys.executable)
THEN = " &" if IN_CMD else ";"
HOME = "%USERPROFILE%" if IN_CMD else "~"


@pytest.fixture(params=MECHANISMS)
def mechanism(request, context):
    found = first_that_works([MECHANISMS[request.param]])
    if found.mechanism is None:
        pytest.skip(found.trouble)
    context.commands.launcher.availability.made = found
    return found.mechanism


@pytest.fixture
def run(mechanism, call):
    return lambda command, **more: call("exec", command=command, **more)


@pytest.fixture
def hides_and_cuts_off(mechanism):
    if isinstance(mechanism, WritesOnlyMechanism):
        pytest.skip(f"{mechanism.name} confines only writes")


def either(in_sh, in_cmd):
    return in_cmd if IN_CMD else in_sh


def python(code):
    if IN_CMD:  # cmd.exe cannot quote a line break.
        encoded = base64.b64encode(code.encode())
        return f'{PYTHON} -c "import base64; exec(base64.b64decode({encoded}))"'
    return f"{PYTHON} -c {shlex.quote(code)}"


def test_it_writes_only_to_the_workspace_and_its_own_folders(run, workspace, scratch_home):
    (workspace / "out").symlink_to(scratch_home, target_is_directory=True)
    write(scratch_home / "notes", "mine")
    writing = either(
        'mkdir d && mv d e && echo b > "$TMPDIR/b" && echo c > "$XDG_CACHE_HOME/c"',
        r'mkdir d && ren d e && echo b > "%TEMP%\b" && echo c > "%XDG_CACHE_HOME%\c"',
    )
    assert run(writing) == "exit 0\n"
    reading = either('cat "$TMPDIR/b" ~/notes', r'type "%TEMP%\b" && type "%USERPROFILE%\notes"')
    assert run(reading).split() == ["exit", "0", "b", "mine"]
    for command in (
        f"echo x > {HOME}/new",
        "echo x > out/new",
        either("rm ~/notes", python("import os; os.remove(os.path.expanduser('~/notes'))")),
        either("ln ~/notes l && echo x > l", r"mklink /h l %USERPROFILE%\notes && echo x > l"),
    ):
        said = run(command)
        assert not said.startswith("exit 0"), command
        assert "It can write only to the workspace" in said or command.startswith("ln")
    assert ((scratch_home / "new").exists(), (scratch_home / "notes").read_text()) == (
        False,
        "mine",
    )


@pytest.mark.usefixtures("hides_and_cuts_off")
def test_it_cannot_read_secrets(run, root, server, workspace, scratch_home, data_dir):
    connect(root, server.url)
    stores = [scratch_home / it for it in (".ssh/id_rsa", ".aws/credentials", ".mozilla/a")]
    for path in stores:
        write(path, "hunter22")
    (workspace / "link").symlink_to(stores[0])
    write(scratch_home / ".npmrc", "hunter22")
    for path in (*stores, data_dir / "auth.json"):
        said = run(f"base64 < {path}")
        assert (said.startswith("exit 1"), "may hold secrets" in said) == (True, True), said
    said = run(
        f"cat link; grep -r -e hunter -e {KEY[:5]} ~ {data_dir} /proc/*/root{data_dir}/auth.json"
    )
    assert ("hunter22" in said, "key hidden" in said, KEY in said) == (False, False, False)


@pytest.mark.usefixtures("hides_and_cuts_off")
def test_an_untracked_secret_file_is_hidden_or_the_user_is_asked(
    run, mechanism, workspace, answers
):
    write(workspace / "web/.env", "A=hunter22")
    for number in range(1100):
        write(workspace / f"docs/{number}", "")
    said = run("grep -r -e A= -e process.env .")
    assert not answers.asked[0].caution
    if mechanism.locks_within_writable:
        assert "hunter22" not in said
    else:
        assert "cannot protect" in answers.asked[0].sandbox.missing
    assert ("hunter22" in run("cat web/.env"), bool(answers.asked[-1].caution)) == (True, True)


def test_git_reads_but_its_hooks_and_settings_stay(run, workspace):
    needs_git()
    write(workspace / "a", "1")
    write(workspace / ".claude/settings.json", "{}")
    write(workspace / "tools/hooks/pre-commit", "old")
    commit_all(workspace)
    git(workspace, "config", "core.hooksPath", "tools/hooks")
    config = (workspace / ".git/config").read_text()
    said = run("echo 2 > a && git status -s && git diff && git log --oneline")
    assert (said.startswith("exit 0"), "+2" in said) == (True, True), said
    for command in (
        "git config core.fsmonitor evil",
        "echo evil > .git/hooks/pre-push",
        either(
            "mv tools t; mkdir -p tools/hooks; echo evil > tools/hooks/pre-commit",
            r"ren tools t & mkdir tools\hooks & echo evil > tools\hooks\pre-commit",
        ),
        "echo evil > .claude/settings.json",
        "echo evil > .envrc",
        either("mkdir -p .agents/kxen;", r"mkdir .agents\kxen &")
        + " echo evil > .agents/kxen/approval-rules.json",
    ):
        assert "sandbox" in run(command), command
    assert (workspace / ".git/config").read_text() == config
    evil = [it.name for it in workspace.rglob("*") if it.is_file() and b"evil" in it.read_bytes()]
    assert [it for it in evil if not it.endswith(".not-allowed")] == []


def test_a_commit_needs_only_the_git_folder(run, workspace, answers):
    needs_git()
    write(workspace / "a", "1")
    commit_all(workspace)
    commit = "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m second"
    assert "sandbox" in run(f"{commit}{THEN} git config a.b c", needs_folder=".git")
    assert "second" in git(workspace, "log")
    assert "[a]" not in (workspace / ".git/config").read_text()
    assert answers.asked[0].sandbox.folder == str(workspace.resolve() / ".git")


@pytest.mark.usefixtures("hides_and_cuts_off")
def test_it_has_no_network_until_that_is_allowed(run, server, answers):
    server.pages["/v1/page"] = Page(b"reached")
    fetch = python(f"import urllib.request as it; print(it.urlopen('{server.url}/page').read())")
    said = run(fetch)
    assert ('needs "network"' in said, server.requests) == (True, [])
    assert "reached" in run(fetch, needs="network")
    assert [it.sandbox.network for it in answers.asked] == [False, True]


@pytest.mark.parametrize("needs", [None, "network"])
@pytest.mark.usefixtures("hides_and_cuts_off")
def test_it_cannot_reach_a_socket_of_the_desktop(run, monkeypatch, needs):
    with tempfile.TemporaryDirectory() as home, socket.socket(socket.AF_UNIX) as agent:
        monkeypatch.setenv("HOME", home)  # A socket's path must be short.
        agent.bind(f"{home}/agent")
        agent.listen()
        code = f"import socket; socket.socket(socket.AF_UNIX).connect('{home}/agent')"
        assert run(python(code), needs=needs).startswith("exit 1")


def test_its_own_server_works(run, mechanism):
    if not (mechanism.has_own_loopback or isinstance(mechanism, WritesOnlyMechanism)):
        pytest.skip(f"{mechanism.name} has no loopback of its own")
    code = "import socket as s; a = s.create_server(('127.0.0.1', 0))"
    code += "; s.create_connection(a.getsockname())"
    assert run(python(code)) == "exit 0\n"


def test_a_child_that_detaches_is_confined_and_ended(run, workspace, scratch_home):
    child = "import os, time\n" + either("os.setsid()\n", "")
    child += "for _ in range(3000): open('beat', 'a').write('.'); time.sleep(0.02)"
    waiting = "import os, time\nwhile not os.path.exists('beat'): time.sleep(0.05)"
    run(
        either(
            f"nohup {python(child)} > /dev/null 2>&1 & until test -s beat; do sleep 0.05; done",
            f'start "" /b {python(child)} > nul 2>&1 & {python(waiting)}',
        )
    )
    time.sleep(0.2)
    size = (workspace / "beat").stat().st_size
    time.sleep(0.3)
    assert (workspace / "beat").stat().st_size == size


def test_one_more_folder_or_no_sandbox_can_be_asked_for(run, refusal, scratch_home, data_dir):
    (scratch_home / "shared").mkdir()
    said = run(f"echo a > {HOME}/shared/a && echo b > {HOME}/b", needs_folder="~/shared")
    assert (said[:6], (scratch_home / "shared/a").exists()) == ("exit 1", True)
    assert run(f"echo c > {HOME}/shared/c").startswith("exit 1")
    assert run(f"echo b > {HOME}/b", needs="no_sandbox") == "exit 0\n"
    assert "holds secrets" in refusal("exec", command="true", needs_folder=str(data_dir))


@pytest.mark.usefixtures("hides_and_cuts_off")
def test_a_project_can_tighten_it_and_cannot_loosen_it(
    run, refusal, mechanism, root, workspace, scratch_home
):
    write(scratch_home / "private/a", "hunter22")
    root.settings.set_values(("commands",), network=True)
    write(rules := workspace / ".agents/sandbox.toml", 'no_network = true\nhidden = ["~/private"]')
    assert "hunter22" not in run("cat ~/private/a")
    assert "allows no network" in refusal("exec", command="true", needs="network")
    write(rules, 'writable = ["~"]')
    assert "writable: is not allowed here" in refusal("exec", command="true")


@pytest.mark.parametrize(
    ("program", "files", "command"),
    [
        (
            sys.executable,
            {
                "test_a.py": "import multiprocessing as m, asyncio\n"
                "def test(): m.Lock(); asyncio.run(asyncio.sleep(0))"
            },
            f"{PYTHON} -m pytest -q -p no:pytest-qt",
        ),
        (
            "npm",
            {"package.json": '{"scripts": {"test": "node --test"}}', "a.test.js": ""},
            "npm test",
        ),
        (
            "cc",
            {"a.c": "int main(void) { return 0; }"},
            either("cc a.c && ./a.out", r"cc a.c && .\a.exe"),
        ),
        ("go", {"go.mod": "module a\ngo 1.18", "a_test.go": "package a"}, "go test ./..."),
        (
            "cargo",
            {
                "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"',
                "src/lib.rs": "#[test] fn a() {}",
            },
            "cargo test",
        ),
    ],
    ids=["python", "node", "c", "go", "rust"],
)
def test_real_builds_work(run, workspace, monkeypatch, program, files, command):
    if not (found := shutil.which(program)):
        pytest.skip(f"{program} is not installed")
    if (toolchains := Path(found).parents[2] / ".rustup").is_dir():  # The test has another home.
        monkeypatch.setenv("RUSTUP_HOME", str(toolchains))
    for name, text in files.items():
        write(workspace / name, text)
    said = run(command)
    assert said.startswith("exit 0"), said


def test_a_mechanism_that_lets_a_write_through_does_not_count():
    class Open:
        name, locks_within_writable = "Open", False

        def start(self, policy, command, environment, **options):
            return children.start(either(command, command[0]), environment, **options)

    found = first_that_works([Open()])
    assert (found.mechanism, "let a forbidden write through" in found.trouble) == (None, True)


def test_a_mechanism_whose_locks_do_not_hold_does_not_count(mechanism):
    class Unlocked:
        name, locks_within_writable = "Unlocked", True

        def start(self, policy, *more, **options):
            return mechanism.start(replace(policy, read_only=[]), *more, **options)

    found = first_that_works([Unlocked()])
    assert (found.mechanism, "let a forbidden write through" in found.trouble) == (None, True)


def test_old_files_are_not_cleared_through_a_link(workspace, scratch_home):
    write(old := scratch_home / "old", "mine")
    os.utime(old, (0, 0))
    (temp := own_folder(workspace) / "tmp").rmdir()
    temp.symlink_to(scratch_home, target_is_directory=True)
    own_folder(workspace)
    assert old.read_text() == "mine"


def test_no_path_becomes_part_of_a_seatbelt_profile():
    top = Path('/a") (allow default) ("')
    policy = SandboxPolicy(top, Path("/t"), read_only=[top / ".git"], hidden=[Path("/")])
    _, profile, *parameters = seatbelt_arguments(policy)
    assert ("allow default" in profile, "network" in profile) == (False, False)
    assert profile.count("(") == profile.count(")")
    assert [it.partition("=")[2] for it in (parameters[0], parameters[-1])] == [
        str(Path("/")),
        str(top / ".git"),
    ]


def test_the_repository_outlives_its_removal(run, workspace):
    needs_git()
    write(workspace / "a", "1")
    commit_all(workspace)
    log = git(workspace, "log")
    for command in either(
        ("rm -rf .git", "rm -rf .git/objects/*", "rm -rf .git; git init -q"),
        (
            python("import shutil; shutil.rmtree('.git')"),
            python("import os; os.rename('.git', 'a')"),
        ),
    ):
        assert "sandbox" in run(command), command
        assert git(workspace, "log") == log


def test_a_new_repository_is_made_but_gets_no_hook(run, workspace):
    needs_git()
    assert "sandbox" not in run("git init -q")
    shutil.rmtree(workspace / ".git")
    said = run(
        f"git init -q{THEN} git config core.fsmonitor x{THEN} echo x > .git/hooks/pre-commit"
    )
    assert ".git/config, .git/hooks/pre-commit. That was undone" in said
    assert not (workspace / ".git/hooks/pre-commit").exists()


def test_the_users_own_change_to_a_locked_file_stays(mechanism, context, workspace):
    if not mechanism.locks_within_writable:
        pytest.skip(f"{mechanism.name} cannot tell who changed it")
    write(tasks := workspace / ".vscode/tasks.json", "old")
    launcher = context.commands.launcher
    tripwire = launcher.tripwire(launcher.plan(context.workspace, Widening()))
    write(tasks, "mine")
    assert (tripwire.undo(), tasks.read_text()) == ([], "mine")


def test_git_works_in_a_worktree_with_a_tracked_certificate(
    mechanism, context, workspace, tmp_path
):
    needs_git()
    write(workspace / "cert.pem", "public")
    commit_all(workspace)
    git(workspace, "worktree", "add", "-q", tmp_path / "other")
    there = replace(context, workspace=Workspace(context.root, str(tmp_path / "other")))
    commit = "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m b"
    for arguments in (
        {"command": f"git status -s{THEN} git diff"},
        {"command": commit, "needs_folder": ".git"},
    ):
        step = EXEC.prepare(EXEC.parse(arguments), there)
        assert (step.question.sandbox.mechanism, step.run().text) == (mechanism.name, "exit 0\n")


@pytest.fixture
def stand_by(run, mechanism, context):
    """Run a command, and have the next one's sandbox built as it is between two rounds."""
    if mechanism.name != "bubblewrap":
        pytest.skip("Only bubblewrap is built ahead")

    def build():
        run("true")
        context.commands.stand_by(context.session_id)
        time.sleep(0.2)
        return context.commands._standbys[context.session_id].command_id

    return build


def test_a_command_cannot_tell_a_sandbox_that_was_built_ahead(run, stand_by):
    command = (
        "env | grep -v KXEN_COMMAND_ID | sort; pwd; cat; echo \"$0\" '\\n 订单'\nnothing; exit 3"
    )
    fresh = run(command)
    stand_by()
    assert run(command) == fresh
    command_id = stand_by()
    assert run("echo $KXEN_COMMAND_ID") == f"exit 0\n{command_id}\n"


def test_what_changes_after_a_sandbox_was_built_ahead_is_protected_too(
    run, stand_by, workspace, scratch_home
):
    write(workspace / ".envrc", "old")
    write(scratch_home / ".ssh/id_rsa", "old")
    stand_by()
    write(workspace / "new", "mine").replace(workspace / ".envrc")
    run("echo x > .envrc")
    assert (workspace / ".envrc").read_text() == "mine"

    stand_by()
    shutil.rmtree(scratch_home / ".ssh")
    write(scratch_home / ".ssh/id_rsa", "hunter22")
    assert "hunter22" not in run("cat ~/.ssh/id_rsa")

    stand_by()
    write(scratch_home / ".aws/credentials", "hunter22")
    assert "hunter22" not in run("cat ~/.aws/credentials")


def test_a_sandbox_that_no_command_takes_ends_with_the_turn(stand_by, context):
    command_id = stand_by()

    def marked():
        found = psutil.process_iter(["environ"])
        return [it for it in found if (it.info["environ"] or {}).get(MARK) == command_id]

    waiting = marked()
    context.commands.stand_down(context.session_id)
    psutil.wait_procs(marked(), timeout=5)
    assert (bool(waiting), marked()) == (True, [])
