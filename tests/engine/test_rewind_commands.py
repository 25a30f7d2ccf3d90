"""Whatever a command changes unasked, a rewind puts back."""

import sys
import time

import pytest

from kxen_desktop.engine.workspace.files import Span
from kxen_desktop.store.checkpoints import uncovered
from kxen_desktop.store.checkpoints.command_watch import CommandWatch
from kxen_desktop.tools.sandbox.availability import first_that_works, mechanisms_of_this_system
from tests.support.data import commit_all, files_in, needs_git, write
from tests.support.model_server import Call
from tests.support.processes import wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Every command asks there")

HUGE = "x" * 21 * 2**20


@pytest.fixture(autouse=True)
def project(root, session, workspace):
    needs_git()
    write(workspace / ".gitignore", "*.db\nuploads/\nnode_modules/\n.venv/\n")
    for name in ("dev.db", "mine.db", "uploads/a", "uploads/deep/b"):
        write(workspace / name, "old")
    root.options.set(session, mode="auto")
    root.settings.trust.add(root.sessions.meta(session).directory)


@pytest.fixture
def can_lock():
    found = first_that_works(mechanisms_of_this_system())
    if not (found.mechanism and found.mechanism.locks_within_writable):
        pytest.skip("No mechanism here can lock a file")


def run(command, **more):
    return Call("exec", command=command, **more)


def test_ignored_files_that_a_command_changed_come_back(use, root, session, workspace, rewind):
    (workspace / "dev.db").chmod(0o600)
    before = files_in(workspace)
    use(run("echo new > dev.db; echo new > made.db"), run("rm -r uploads"))
    after = files_in(workspace)
    rewind()
    assert files_in(workspace) == before != after
    assert (workspace / "dev.db").stat().st_mode & 0o777 == 0o600
    root.rewinds.undo(session)
    assert files_in(workspace) == after


def test_the_users_own_changes_stay(use, engine, session, workspace, rewind):
    use(run("echo new > dev.db; echo new > uploads/made"))
    time.sleep(0.02)
    for name in ("mine.db", "uploads/a", "uploads/mine", "new.db"):
        write(workspace / name, "mine")
    use(run("true"))
    changes = engine.files.changes(session, Span.SESSION).changes
    assert [it.path for it in changes] == ["dev.db", "uploads/made"]
    rewind()
    mine = [name for name, it in files_in(workspace).items() if it == b"mine"]
    assert sorted(mine) == ["mine.db", "new.db", "uploads/a", "uploads/mine"]


def test_a_change_between_two_commands_is_the_users(root, shadow, turn, workspace, rewind):
    turn()
    watch = CommandWatch(shadow)
    watch.begin_command()()
    write(workspace / "mine.db", "mine")
    write(workspace / "dev.db", "mine")
    ended = watch.begin_command()
    write(workspace / "dev.db", "the command's")
    ended()
    watch.settle()
    rewind()
    assert [(workspace / it).read_text() for it in ("mine.db", "dev.db")] == ["mine", "mine"]


def test_a_command_that_a_crash_cut_off_is_taken_back(shadow, turn, workspace, rewind):
    turn()
    CommandWatch(shadow).begin_command()
    (workspace / "dev.db").unlink()
    turn()
    rewind()
    assert (workspace / "dev.db").read_text() == "old"


def test_a_background_commands_later_change_is_taken_back(use, workspace, rewind):
    use(run("until [ -e go ]; do sleep 0.02; done; rm dev.db", background=True))
    use(run("true"))
    write(workspace / "go", "")
    wait_until(lambda: not (workspace / "dev.db").exists())
    rewind()
    assert (workspace / "dev.db").read_text() == "old"


def test_files_of_a_nested_repository_come_back(use, workspace, rewind):
    write(workspace / "module/a", "old")
    commit_all(workspace / "module")
    write(workspace / "module/a", "not committed")
    use(run("rm module/a"))
    rewind()
    assert (workspace / "module/a").read_text() == "not committed"


def test_what_is_too_large_to_copy_is_locked(can_lock, use, workspace, answers, monkeypatch):
    monkeypatch.setattr(uncovered, "MOST_COPIED_FILES", 10)
    for number in range(11):
        write(workspace / f"uploads/{number}", "old")
    write(workspace / "data/big.db", HUGE)
    write(workspace / "video", HUGE)
    said = use(run("rm -rf uploads video; mv data moved"), run("echo > data/big.db"))
    assert "too large to keep a copy" in said[1]
    sizes = [(workspace / it).stat().st_size for it in ("uploads/0", "video", "data/big.db")]
    assert (sizes, answers.asked) == ([3, len(HUGE), len(HUGE)], [])

    assert use(run("echo > data/big.db", needs_folder="data")) == "exit 0\n"
    assert answers.asked[0].sandbox.beyond_rewind == "data/big.db"


def test_without_locks_a_command_beside_a_huge_file_asks(use, engine, workspace, answers):
    loose = [it for it in mechanisms_of_this_system() if not it.locks_within_writable]
    if not loose or (found := first_that_works(loose)).mechanism is None:
        pytest.skip("Landlock does not work here")
    engine.commands.launcher.availability.made = found
    write(workspace / "big.db", HUGE)
    use(run("true"))
    assert answers.asked[0].sandbox.beyond_rewind == "big.db"


def test_builds_still_replace_their_large_output(can_lock, use, workspace, answers):
    write(workspace / "program", "\x7fELF" + HUGE)
    write(workspace / "node_modules/a/huge", HUGE)
    write(workspace / ".venv/pyvenv.cfg", "")
    write(workspace / ".venv/huge", HUGE)
    assert (use(run("rm -r program node_modules .venv")), answers.asked) == ("exit 0\n", [])


def test_a_new_workflow_or_editor_setting_is_not_allowed(can_lock, use, workspace):
    made = ".github/workflows/ci.yml", ".vscode/settings.json"
    said = use(run(f"mkdir -p .github/workflows .vscode && touch {' '.join(made)}"))
    assert ("That was undone" in said, any((workspace / it).exists() for it in made)) == (
        True,
        False,
    )
