"""What checkpoints cover and what a rewind leaves alone, ours or kxen's."""

import json
import shutil
import sys
import time

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.workspace.files import Span
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.checkpoints import scan
from kxen_desktop.store.root import DataRoot
from tests.support.data import commit_all, files_in, git, make_link, say, write
from tests.support.model_server import Call

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes, links and scripts")

HUGE = 21 * 2**20
KXENS_PATHS = "--", ".", *(f":(exclude){it}" for it in ("node_modules", "target", ".agents/kxen"))


@pytest.fixture
def kxen(shadow, workspace):
    """This does what kxen does with the shadow, as its format describes it."""

    class Kxen:
        def git(self, *arguments):
            return git(workspace, f"--git-dir={shadow.path}", "--work-tree=.", *arguments)

        def checkpoint(self, label):
            shadow.snapshot()
            self.git("add", "-A", *KXENS_PATHS)
            self.git("commit", "--allow-empty", "-m", label)

        def rewind(self, label):
            entries = (
                it.partition(" ") for it in self.git("log", "-z", "--format=%H %B").split("\0")
            )
            commit = next((it for it, _, message in entries if message.strip() == label), None)
            if commit:
                self.checkpoint("kxen-rewind-backup-1-1")
                self.git("reset", "--hard", commit)
                self.git("clean", "-fd", *KXENS_PATHS)
            return commit is not None

    return Kxen()


def held(shadow):
    return git(shadow.path, "ls-tree", "-r", "--name-only", "HEAD").split()


def test_in_a_subfolder_every_rule_of_the_repository_holds(
    tmp_path, workspace, scratch_home, turn, rewind
):
    write(workspace / "tracked.sqlite", "old")
    git(tmp_path, "init", "-q")
    git(workspace, "add", "tracked.sqlite")
    write(tmp_path / ".gitignore", "*.sqlite\nuploads/\n/project/anchored\n/kept\n")
    write(tmp_path / ".git/info/exclude", "project/excluded\n")
    write(scratch_home / ".config/git/ignore", "global\n")
    ignored = ["dev.sqlite", "anchored", "excluded", "global"]
    for name in (*ignored, "kept"):
        write(workspace / name, "old")
    turn()
    for name in (*ignored, "uploads/a.png", "kept", "tracked.sqlite"):
        write(workspace / name, "new")
    rewind()
    assert files_in(workspace) == dict.fromkeys([*ignored, "uploads/a.png"], b"new") | {
        "kept": b"old",
        "tracked.sqlite": b"old",
    }


def test_a_workspace_that_its_repository_ignores_is_still_covered(
    tmp_path, workspace, turn, rewind
):
    git(tmp_path, "init", "-q")
    write(tmp_path / ".gitignore", "*\n")
    write(workspace / "a", "old")
    turn()
    write(workspace / "a", "new")
    rewind()
    assert files_in(workspace) == {"a": b"old"}


def test_a_worktree_obeys_its_repositorys_exclude_file(root, engine, session, workspace):
    commit_all(workspace)
    write(workspace / ".git/info/exclude", "local\n")
    apart = root.checkpoints.of(engine.files.start_in_worktree(session).directory)
    for name in ("local", "a"):
        write(apart.workspace / name, "")
    apart.checkpoint("msg_1", 0, CancelToken())
    assert held(apart) == ["a"]


def test_the_agents_changes_to_ignored_files_are_taken_back(
    use, root, engine, session, workspace, rewind, trash
):
    write(workspace / ".gitignore", "*.toml\nbuild/\n")
    for name in ("local.toml", "gone.toml", "mine.toml"):
        write(workspace / name, "old").chmod(0o600)
    use(Call("read", path="local.toml"))
    use(
        Call("edit", path="local.toml", old_string="old", new_string="new"),
        Call("delete", path="gone.toml"),
        Call("write", path="build/deep/a", content="new"),
    )
    use(Call("edit", path="local.toml", old_string="new", new_string="newer"))
    write(workspace / "mine.toml", "by the user")
    changes = engine.files.changes(session, Span.SESSION).changes
    assert [it.path for it in changes] == ["build/deep/a", "gone.toml", "local.toml"]

    rewind()
    after = {it.name: it.read_text() for it in workspace.glob("*.toml")}
    assert after == {"local.toml": "old", "gone.toml": "old", "mine.toml": "by the user"}
    assert (workspace / "gone.toml").stat().st_mode & 0o777 == 0o600
    assert not (workspace / "build").exists()
    root.rewinds.undo(session)
    assert [(workspace / it).read_text() for it in ("local.toml", "build/deep/a")] == [
        "newer",
        "new",
    ]


def test_the_agents_edit_in_a_nested_repository_is_taken_back(use, workspace, rewind):
    write(workspace / "module/a", "old")
    write(workspace / "module/b", "old")
    commit_all(workspace / "module")
    use(Call("edit", path="module/a", old_string="old", new_string="new"))
    write(workspace / "module/b", "by the user")
    rewind()
    assert [(workspace / "module" / it).read_text() for it in "ab"] == ["old", "by the user"]


def test_a_workspace_that_the_turn_removed_comes_back(use, workspace, rewind):
    write(workspace / "src/a", "old")
    (workspace / "empty").mkdir()
    use(Call("exec", command='rm -r "$PWD"', needs="no_sandbox"))
    assert not workspace.exists()
    rewind()
    assert (files_in(workspace), (workspace / "empty").is_dir()) == ({"src/a": b"old"}, True)


def test_a_folder_or_a_mode_alone_is_a_change(engine, session, workspace, turn):
    write(workspace / "a", "same").chmod(0o644)
    turn()
    (workspace / "a").chmod(0o600)
    (workspace / "empty").mkdir()
    difference = engine.files.changes(session, Span.TURN)
    assert [it.path for it in difference.changes] == ["a", "empty/"]
    assert difference.patch("a") == "old mode 644\nnew mode 600\n"


def test_a_workspace_at_rest_is_not_read_again_and_yet_no_change_is_missed(
    tmp_path, workspace, shadow, monkeypatch
):
    git(tmp_path, "init", "-q")
    file = write(workspace / "src/a", "1")
    monkeypatch.setattr(scan, "_COARSEST_CLOCK_NS", 20 * 10**6)
    for change in (
        lambda: file.write_text("2"),
        lambda: file.chmod(0o600),
        lambda: write(workspace / "src/b", ""),
        lambda: write(tmp_path / ".gitignore", "b\n"),
        lambda: git(workspace, "add", "--force", "src/b"),
    ):
        time.sleep(0.03)
        before = shadow.snapshot()
        assert shadow.snapshot() is before
        change()
        assert shadow.snapshot().state.entries != before.state.entries


def test_packages_are_left_out_at_any_depth(workspace, shadow, turn):
    for name in ("web/node_modules/a/b.js", "node_modules/c.js", "target/d", "src/target/e"):
        write(workspace / name, "")
    turn()
    assert held(shadow) == ["src/target/e"]


def test_kxens_rewind_deletes_nothing_that_was_left_out(tmp_path, workspace, turn, kxen):
    git(tmp_path, "init", "-q")
    write(tmp_path / ".gitignore", "*.sqlite\n")
    left_out = {"hu[g]e": b"x" * HUGE, "web/node_modules/a": b"1", "dev.sqlite": b"2"}
    for name, content in (left_out | {"a": b"old", "node_modules/b": b"3"}).items():
        write(workspace / name, content)
    before, prompt = files_in(workspace), turn()
    write(workspace / "a", "new")
    assert kxen.rewind(prompt)
    assert files_in(workspace) == before


def test_kxen_is_not_shown_a_checkpoint_without_a_file_that_it_tracks(
    workspace, turn, kxen, rewind
):
    write(workspace / "huge", b"x" * HUGE)
    kxen.checkpoint("msg_kxens")
    prompt = turn()
    write(workspace / "a", "new")
    assert not kxen.rewind(prompt)
    rewind(prompt)
    assert list(files_in(workspace)) == ["huge"]


def test_an_earlier_releases_checkpoint_rewinds_by_todays_rules(
    root, session, tmp_path, workspace, shadow, kxen, rewind
):
    git(tmp_path, "init", "-q")
    write(tmp_path / ".gitignore", "*.sqlite\n")
    for name in ("dev.sqlite", "secret", "web/node_modules/a"):
        write(workspace / name, "old\r\n")
    kxen.checkpoint(say(root, session, "prompt").id)
    tree = kxen.git("rev-parse", "HEAD^{tree}").strip()
    notes = {
        "version": 1,
        "left_out": {tree: ["was-huge"]},
        "owner_only": ["secret"],
        "ours": [tree],
    }
    write(shadow.path / "desktop-notes.json", json.dumps(notes))
    (workspace / "secret").unlink()
    spared = ["dev.sqlite", "was-huge", "web/node_modules/a"]
    for name in (*spared, "new/a"):
        write(workspace / name, "new")
    rewind()
    assert files_in(workspace) == dict.fromkeys(spared, b"new") | {"secret": b"old\r\n"}
    assert (workspace / "secret").stat().st_mode & 0o777 == 0o600
    assert not (workspace / "new").exists()


@pytest.mark.parametrize(("link", "target"), [(".agents", ".claude"), (".agents/kxen", "../state")])
def test_a_linked_project_root_is_private_where_it_really_lies(root, workspace, link, target):
    commit_all(workspace)
    (workspace / link).parent.mkdir(exist_ok=True)
    (workspace / link).parent.joinpath(target).mkdir()
    make_link(workspace / link, target)
    shadow = root.checkpoints.of(root.workspaces.open(workspace))
    real = write(workspace / ".agents/kxen/approval-rules.json", "[]").resolve()
    is_private = root.private.predicate(workspace)
    assert (is_private(real), is_private(write(workspace / ".claude/a.md", ""))) == (True, False)
    assert "approval-rules" not in git(workspace, "status", "--porcelain", "-uall")
    (workspace / ".gitignore").unlink()
    shadow.checkpoint("msg_1", 0, CancelToken())
    assert [it for it in held(shadow) if it != ".agents"] == [".claude/a.md"]


def test_a_linked_project_root_further_down_is_private_too(root, workspace, shadow, turn):
    secret = write(workspace / "web/.claude/kxen/config.toml", "")
    write(workspace / "src/kxen/a.py", "")
    make_link(workspace / "web/.agents", ".claude")
    turn()
    assert root.private.predicate(workspace)(secret)
    assert held(shadow) == ["src/kxen/a.py", "web/.agents"]


def test_a_data_root_in_a_repository_stays_out_of_git(workspace, tmp_path):
    commit_all(workspace)
    (workspace / "data").mkdir()
    make_link(tmp_path / "link", workspace / "data")
    with DataRoot(Layout(tmp_path / "link")) as root:
        root.sessions.create(str(workspace))
    assert git(workspace, "status", "--porcelain") == ""


def test_checkpoints_are_offered_for_removal_once_no_session_can_use_them(
    root, session, shadow, turn, trash
):
    def offered():
        root.check()
        return root.findings()

    turn()
    directory = root.sessions.meta(session).directory
    root.deletions.delete(session)
    assert offered() == []
    shutil.rmtree(trash.parent)
    (finding,) = offered()
    assert (finding.evidence.path, finding.needs_attention) == (shadow.path, False)

    later = root.sessions.create(directory).id
    with pytest.raises(Invalid, match="kept"):
        finding.remedies[0].run()
    root.deletions.delete(later)
    shutil.rmtree(trash.parent)
    finding.remedies[0].run()
    assert (shadow.path.exists(), offered()) == (False, [])


@pytest.fixture
def ran(workspace, tmp_path):
    """The repository names a program wherever git takes one. Each leaves a file in this folder."""
    write(workspace / ".gitattributes", "a filter=one=1\nb filter=two\n")
    for name in "ab":
        write(workspace / name, "old\n")
    commit_all(workspace)
    (marks := tmp_path / "ran").mkdir()
    for hook in ("post-checkout", "reference-transaction", "post-index-change"):
        write(workspace / ".git/hooks" / hook, f"#!/bin/sh\ntouch {marks}/hook\n").chmod(0o755)
    later = write(workspace / ".git/later", f'[filter "two"]\nsmudge = "touch {marks}/two; cat"\n')
    with (workspace / ".git/config").open("a") as config:
        config.write(
            f'[core]\nfsmonitor = touch {marks}/monitor\n[filter "one=1"]\nrequired = true\n'
            f'smudge = "touch {marks}/one; cat"\nclean = "touch {marks}/one; cat"\n'
            f'[includeIf "onbranch:kxen/**"]\npath = {later}\n'
        )
    return marks


def test_a_worktree_runs_nothing_of_an_untrusted_repository(engine, session, workspace, ran, trash):
    apart = engine.files.start_in_worktree(session)
    folder = engine.root.checkpoints.of(apart.directory).workspace
    assert (folder / "b").read_text() == "old\n"
    write(folder / "a", "new\n")
    assert engine.files.bring_back(apart.id) == 1
    engine.files.remove_worktree(apart.id)
    assert ((workspace / "a").read_text(), list(ran.iterdir())) == ("new\n", [])


def test_a_trusted_repositorys_filters_run_in_its_worktree(root, engine, session, ran):
    root.settings.trust.add(root.sessions.meta(session).directory)
    engine.files.start_in_worktree(session)
    assert sorted(it.name for it in ran.iterdir()) == ["one", "two"]
