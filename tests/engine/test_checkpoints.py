"""Checkpoints, rewinding and worktrees, with real git."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk import programs
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.events import TurnNote
from kxen_desktop.engine.workspace.files import Span
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.checkpoints import objects
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.errors import SessionBusy
from kxen_desktop.store.sessions.prompt import Prompt
from tests.support.data import calls, commit_all, connect, files_in, git, say, texts
from tests.support.model_server import Call, Finish
from tests.support.processes import KXENCTL, kxenctl, kxenctl_json, wait_until

posix = pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes, links and scripts")


@pytest.fixture
def notes(root):
    told = []
    root.feed.subscribe(lambda it: isinstance(it, TurnNote) and told.append(it.text))
    return told


def own_files(workspace):
    return {
        name: data
        for name, data in files_in(workspace).items()
        if not name.startswith((".git/", ".agents/"))
    }


def rewind(engine, session, message):
    return engine.files.rewind(session, message, engine.files.preview(session, message).files)


def test_kxen_finds_the_checkpoint(use, root, session, workspace, data_dir):
    (workspace / "a").write_text("before")
    use(Call("write", path="a", content="after"))
    repository = (
        data_dir
        / "shadow"
        / f"{hashlib.sha256(root.sessions.meta(session).directory.encode()).hexdigest()}.git"
    )
    assert (
        git(repository, "log", "--format=%an <%ae> %B").strip()
        == f"kxen <kxen@app> {next(root.sessions.messages(session)).id}"
    )
    assert git(repository, "show", "HEAD:a") == "before"


@posix
def test_no_repository_is_touched_or_run_and_bytes_come_back_exactly(
    engine, session, workspace, tmp_path, scratch_home, turn, shadow
):
    commit_all(tmp_path / "library")
    commit_all(workspace)
    git(workspace, "submodule", "add", "-q", tmp_path / "library", "module")
    git(workspace, "init", "-q", "nested")
    (workspace / "crlf.txt").write_bytes(b"a\r\nb\n$Id$")
    git(workspace, "add", "crlf.txt")
    (workspace / ".gitattributes").write_text("* text=auto eol=crlf ident filter=evil\n")
    touch = f"touch {tmp_path.as_posix()}/ran"
    evil = f'[core]\nautocrlf = true\nfsmonitor = {touch}\n[filter "evil"]\nclean = {touch}\n'
    for config in (
        workspace / ".git/config",
        workspace / ".git/modules/module/config",
        scratch_home / ".gitconfig",
    ):
        config.write_text((config.read_text() if config.exists() else "") + evil)
    before = files_in(workspace)

    prompt = turn()
    assert sorted(shadow.snapshot().not_covered) == ["module/", "nested/"]
    (workspace / "crlf.txt").write_text("changed")
    rewind(engine, session, prompt)
    assert (files_in(workspace), (tmp_path / "ran").exists()) == (before, False)


@posix
def test_a_rewind_previews_the_users_edits_keeps_a_branch_and_is_undone(
    engine, root, session, workspace, turn
):
    for name in ("edited", "removed", "becomes-folder", "script"):
        (workspace / name).write_text(name)
    (workspace / "script").chmod(0o755)
    (workspace / "link").symlink_to("edited")
    (workspace / ".gitignore").write_text("*.log\n")
    old, prompt = own_files(workspace), turn("first")
    (workspace / "edited").write_text("by the user")
    for name in ("removed", "becomes-folder", "link"):
        (workspace / name).unlink()
    (workspace / "script").chmod(0o644)
    (workspace / "becomes-folder").mkdir()
    (workspace / "becomes-folder/created").write_text("new")
    (workspace / "ignored.log").write_text("not ours to touch")
    other = root.sessions.create(root.sessions.meta(session).directory).id
    others_prompt = turn(session=other)
    turn("second")
    new, messages = own_files(workspace), list(root.sessions.messages(session))

    preview = engine.files.preview(session, prompt)
    assert {"edited", "becomes-folder/created"} < {it.path for it in preview.files.changes}
    journal = engine.files.rewind(session, prompt, preview.files)
    assert own_files(workspace) == old | {"ignored.log": b"not ours to touch"}
    assert ((workspace / "script").stat().st_mode & 0o777, (workspace / "link").is_symlink()) == (
        0o755,
        True,
    )
    assert (texts(root, session), len(texts(root, journal.log.branch_id))) == (["first"], 4)
    assert engine.files.preview(other, others_prompt).files is not None

    root.rewinds.undo(session)
    assert (own_files(workspace), list(root.sessions.messages(session))) == (new, messages)


def test_what_no_undo_point_holds_is_never_overwritten(engine, session, workspace, turn):
    (workspace / "a").write_text("old")
    prompt = turn()
    (workspace / "a").unlink()
    (workspace / "a/node_modules").mkdir(parents=True)
    (workspace / "a/node_modules/b").write_text("saved nowhere")
    assert rewind(engine, session, prompt).left_alone == ["a"]
    assert (workspace / "a/node_modules/b").read_text() == "saved nowhere"


def test_a_rewind_is_refused_during_a_turn_or_after_a_further_change(
    engine, root, session, workspace, turn
):
    prompt = turn()
    (workspace / "a").write_text("seen")
    files = engine.files.preview(session, prompt).files
    with (
        root.checkpoints.turn_in(root.sessions.meta(session).directory),
        pytest.raises(SessionBusy),
    ):
        engine.files.rewind(session, prompt, files)
    (workspace / "b").write_text("not seen")
    with pytest.raises(Invalid, match="since you looked"):
        engine.files.rewind(session, prompt, files)
    assert (len(own_files(workspace)), len(texts(root, session))) == (2, 2)


def test_changes_by_turn_and_session_and_reverting_one_file(engine, session, workspace, turn):
    turn()
    (workspace / "a").write_text("first turn\n")
    turn()
    (workspace / "b").write_text("second turn\n")
    changes = engine.files.changes(session, Span.SESSION)
    assert [it.path for it in engine.files.changes(session, Span.TURN).changes] == ["b"]
    assert changes.patch("a") == "@@ -0,0 +1 @@\n+first turn\n"
    engine.files.rewind(session, None, changes, ["a"])
    assert list(own_files(workspace)) == ["b"]


def test_a_branch_rewinds_by_its_parents_checkpoints(engine, root, session, workspace, turn):
    turn()
    (workspace / "a").write_text("new")
    branch = engine.chat.branch(session, root.sessions.last_message(session).id).id
    rewind(engine, branch, next(root.sessions.messages(branch)).id)
    assert own_files(workspace) == {}


def test_old_checkpoints_are_pruned(shadow):
    for number in range(6):
        shadow.checkpoint(f"msg_{number}", 3, CancelToken())
    assert list(shadow.labels()) == ["msg_3", "msg_4", "msg_5"]


@pytest.mark.usefixtures("shadow")
def test_a_pruned_history_is_sound_and_what_another_program_adds_is_seen(shadow):
    for number in range(7):
        shadow.checkpoint(f"消息_{number}", 5, CancelToken())
    git(shadow.path, "fsck", "--strict")
    assert git(shadow.path, "log", "--format=%an <%ae> %s").splitlines() == [
        f"kxen <kxen@app> 消息_{number}" for number in range(6, 1, -1)
    ]
    shadow.checkpoint("ours", 5, CancelToken())
    theirs = shadow.git.line("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "theirs")
    shadow.git("update-ref", "HEAD", theirs)
    assert list(shadow.labels())[-2:] == ["ours", "theirs"]


def test_many_files_come_back_each_synced_and_their_folders_after_them(
    engine, root, session, workspace, turn, monkeypatch
):
    monkeypatch.setattr(objects, "_BATCH_BYTES", 300)
    wanted = {f"{it % 20}/{it}": b"%d\n" % it * (it % 7) for it in range(90)}
    for name, data in wanted.items():
        (workspace / name).parent.mkdir(exist_ok=True)
        (workspace / name).write_bytes(data)
    prompt, steps = turn(), []
    for name in wanted:
        (workspace / name).write_text("changed")
    (workspace / "added").write_text("added")

    def watch(call):
        real = getattr(root.fs, call)
        monkeypatch.setattr(root.fs, call, lambda *it: (real(*it), steps.append((call, *it))))

    for call in ("sync_file", "rename", "sync_folder", "unlink"):
        watch(call)
    rewind(engine, session, prompt)
    assert own_files(workspace) == wanted
    renames = [it for it in steps if it[0] == "rename" and it[2].is_relative_to(workspace)]
    assert len(renames) == len(wanted)
    for step in renames:
        assert ("sync_file", step[1]) in steps[: steps.index(step)]
        assert ("sync_folder", step[2].parent) in steps[steps.index(step) :]
    assert ("sync_folder", workspace) in steps[steps.index(("unlink", workspace / "added")) :]


def test_a_huge_workspace_with_the_root_inside_it_still_chats(workspace, server):
    with (workspace / "huge").open("wb") as huge:
        huge.truncate(2**30)
    with DataRoot(Layout(workspace / "da[t]a")) as root:
        told, engine = [], Engine(root)
        root.feed.subscribe(lambda it: isinstance(it, TurnNote) and told.append(it.text))
        connect(root, server.url)
        session = engine.chat.new_session(workspace)
        engine.chat.send(session.id, Prompt("one"), CancelToken()).execute()
        assert git(root.checkpoints.of(session.directory).path, "ls-tree", "-r", "HEAD") == ""
        for number in range(100_000):
            if number % 1000 == 0:
                (folder := workspace / str(number)).mkdir()
            (folder / str(number)).touch()
        engine.chat.send(session.id, Prompt("two"), CancelToken()).execute()
        assert texts(root, session.id) == ["one", "OK", "two", "OK"]
    assert (told[0].endswith(": huge"), "more than 50,000" in told[1]) == (True, True)


def test_without_git_chat_works_and_says_what_is_off(use, notes, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert use(Call("write", path="a", content="1")) == "wrote 1 bytes"
    assert "git is not installed" in notes[0]


def test_git_is_kept_from_the_users_settings_as_it_documents(root, workspace, monkeypatch):
    monkeypatch.setattr(os, "devnull", "nul")  # Which Git for Windows may refuse to read.
    shadow = root.checkpoints.of(str(workspace))
    assert shadow.git.environment["GIT_CONFIG_GLOBAL"] == "/dev/null"


@pytest.fixture
def mac(tmp_path, monkeypatch):
    """A PATH with Apple's stand-in for git, which notes that it ran, and `xcode-select`."""
    (folder := tmp_path / "bin").mkdir()
    scripts = {
        "git": f': > "{folder}/ran"; exec "{shutil.which("git")}" "$@"',
        "xcode-select": '[ -n "$DEVELOPER_DIR" ] && echo "$DEVELOPER_DIR" || exit 2',
    }
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    monkeypatch.setattr(programs, "_APPLES_GIT", folder / "git", raising=False)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.delenv("DEVELOPER_DIR", raising=False)
    return folder


@posix
@pytest.mark.parametrize("tools", ["", "/removed/by/an/upgrade"])
def test_apples_stand_in_is_not_taken_for_git(mac, use, notes, monkeypatch, tools):
    monkeypatch.setenv("DEVELOPER_DIR", tools)
    assert use(Call("write", path="a", content="1")) == "wrote 1 bytes"
    assert not (mac / "ran").exists()
    assert "git is not installed" in notes[0]


@posix
def test_git_is_found_behind_the_stand_in_or_once_the_tools_are_there(mac, tmp_path, monkeypatch):
    (real := tmp_path / "tools/usr/bin").mkdir(parents=True)
    shutil.copy(mac / "git", real)
    assert programs.find_git() is None
    monkeypatch.setenv("PATH", f"{mac}:{real}")
    assert programs.find_git() == str(real / "git")
    monkeypatch.setenv("DEVELOPER_DIR", str(tmp_path / "tools"))
    assert programs.find_git() == str(mac / "git")


def test_kxenctl_rewind_needs_yes_to_discard_files(root, session, workspace, turn):
    prompt = turn()
    (workspace / "a").write_text("new")
    root.close()
    assert "--yes" in kxenctl("session", "rewind", session, "--to", prompt, status=1).stderr
    assert kxenctl_json("session", "rewind", session, "--to", prompt, "--yes")["truncated_to"] == 1
    assert own_files(workspace) == {}
    kxenctl("session", "rewind", session, "--undo")
    assert own_files(workspace) == {"a": b"new"}


def test_a_kill_during_a_checkpoint_spoils_no_later_one(root, session, server, workspace, shadow):
    connect(root, server.url)
    commit_all(workspace)
    before = files_in(workspace / ".git")
    for number in range(3000):
        (workspace / str(number)).write_text(str(number))
    root.close()
    process = subprocess.Popen([*KXENCTL, "session", "send", session, "--text", "one"])
    wait_until((shadow.path / "desktop-index.lock").exists)
    for each in [*psutil.Process(process.pid).children(), process]:
        each.kill()
    process.wait()
    assert kxenctl("session", "send", session, "--text", "two").stderr == ""
    assert (
        len(git(shadow.path, "ls-tree", "HEAD").splitlines()),
        files_in(workspace / ".git"),
    ) == (3000, before)


@pytest.mark.parametrize("moment", ["refs/desktop", "rewind.json", "files"])
def test_a_kill_during_a_rewind_ends_in_the_old_state_or_the_new(
    root, session, workspace, turn, shadow, restart, moment
):
    for number in range(60):
        (workspace / str(number)).write_text("old")
    prompt = turn()
    for number in range(60):
        (workspace / str(number)).write_text("new")
    root.close()
    process = subprocess.Popen([*KXENCTL, "session", "rewind", session, "--to", prompt, "--yes"])
    signs = {
        "refs/desktop": (shadow.path / moment).exists,
        "rewind.json": (root.sessions.paths(session).desktop / moment).exists,
        "files": lambda: (workspace / "2").read_text() == "old",
    }
    wait_until(signs[moment])
    process.kill()
    process.wait()
    root = restart()
    state = (
        set(own_files(workspace).values()),
        len(texts(root, session)),
        len(root.sessions.catalog().sessions),
    )
    assert state == ({b"old"}, 1, 2) or (moment == "refs/desktop" and state == ({b"new"}, 2, 1))
    assert root.findings() == []


def test_a_worktree_is_a_workspace_whose_work_comes_back(
    engine, root, session, server, workspace, trash, answers
):
    connect(root, server.url)
    (workspace / "a").write_text("one\n")
    commit_all(workspace)
    apart = engine.files.start_in_worktree(session)
    server.script(
        Call("edit", path="a", old_string="one", new_string="two"),
        Call("glob", pattern="*"),
        Call("read", path="../../../../a"),
        Finish(),
    )
    engine.chat.send(apart.id, Prompt("go"), CancelToken()).execute()
    assert [it.output[:6] for it in calls(root, apart.id)] == ["1 edit", "a", "ERROR:"]
    assert [
        it.path
        for span in (Span.WORKTREE, Span.TURN)
        for it in engine.files.changes(apart.id, span).changes
    ] == ["a", "a"]

    (workspace / "a").write_text("mine\n")
    with pytest.raises(Invalid, match="No file was touched"):
        engine.files.bring_back(apart.id)
    (workspace / "a").write_text("one\n")
    assert (engine.files.bring_back(apart.id), (workspace / "a").read_text()) == (1, "two\n")

    patch = engine.files.remove_worktree(apart.id)
    git(workspace, "apply", "--reverse", patch)
    assert ((workspace / "a").read_text(), len(list(trash.iterdir()))) == ("one\n", 1)
    assert (
        len(git(workspace, "worktree", "list").splitlines()),
        "kxen/" in git(workspace, "branch"),
    ) == (1, True)


def test_a_rewind_spares_what_its_checkpoint_left_out(engine, session, workspace, turn):
    (workspace / ".gitignore").write_bytes(b".env\ndata/\n")
    (workspace / "data").mkdir()
    for name, size in ((".env", 1), ("data/db", 1), ("huge", 21 * 2**20)):
        (workspace / name).write_bytes(b"x" * size)
    prompt = turn()
    for name in (".gitignore", "huge", "new"):
        (workspace / name).write_bytes(b"y")
    assert ".env, data/db, huge" in engine.files.preview(session, prompt).files.note
    rewind(engine, session, prompt)
    assert sorted(own_files(workspace)) == [".env", ".gitignore", "data/db", "huge"]


def test_ignoring_and_tracking_mean_what_they_do_to_git(
    engine, session, workspace, turn, scratch_home
):
    (workspace / "tracked.json").write_text("old")
    commit_all(workspace)
    (workspace / ".gitignore").write_text("*.json\n")
    (workspace / ".git/info/exclude").write_text("local\n")
    (scratch_home / "ignored").write_text("global\n")
    (scratch_home / ".gitconfig").write_text("[core]\nexcludesFile = ~/ignored\n")
    prompt = turn()
    for name in ("tracked.json", "other.json", "local", "global"):
        (workspace / name).write_text("new")
    changes = engine.files.preview(session, prompt).files.changes
    assert [it.path for it in changes] == ["tracked.json"]


@posix
def test_a_private_file_comes_back_private(engine, session, workspace, turn):
    (workspace / "secret").touch(0o600)
    prompt = turn()
    (workspace / "secret").unlink()
    rewind(engine, session, prompt)
    assert (workspace / "secret").stat().st_mode & 0o777 == 0o600


def test_each_of_several_reverts_can_be_undone(engine, root, session, workspace, turn, shadow):
    turn()
    for name in "abc":
        (workspace / name).write_text(name)
    for name in "abc":
        engine.files.rewind(session, None, engine.files.changes(session, Span.TURN), name)
    shadow.git("prune", "--expire=now")
    root.rewinds.undo(session, root.rewinds.points(session)[-1].turn)
    assert own_files(workspace) == {"a": b"a"}


def test_a_retry_takes_the_files_as_they_are_then(engine, root, session, server, workspace, turn):
    connect(root, server.url)
    prompt = turn()
    engine.files.rewind(session, prompt, None)
    (workspace / "mine").write_text("by hand")
    engine.chat.retry(session, CancelToken()).execute()
    assert engine.files.preview(session, prompt).files.changes == []


def test_a_worktree_comes_back_twice_despite_a_nested_repository(engine, session, workspace, trash):
    (workspace / "a").write_text("one")
    commit_all(workspace)
    apart = engine.files.start_in_worktree(session)
    git(apart.directory, "init", "-q", "nested")
    for name in "ab":
        Path(apart.directory, name).write_text("two")
        assert engine.files.bring_back(apart.id) == 1
    assert [(workspace / name).read_text() for name in "ab"] == ["two", "two"]
    patch = engine.files.remove_worktree(apart.id)
    assert patch.with_suffix(".skipped.txt").read_text().startswith("nested/\t")


def test_what_kxens_git_converted_or_left_out_is_not_rewound(
    root, engine, session, shadow, workspace
):
    def kxens_git(*arguments):
        converting = "-c", "core.autocrlf=true", "-c", "filter.big.clean=echo pointer"
        git(workspace, *converting, f"--git-dir={shadow.path}", "--work-tree=.", *arguments)

    (workspace / ".gitattributes").write_bytes(b"*.dat filter=big\n")
    (workspace / ".gitignore").write_bytes(b"*.cfg\n.agents\n")
    theirs = {"a.dat": b"whole", "a.bat": b"a\r\n", "a.cfg": b"mine"}
    for name, content in (theirs | {"plain": b"before"}).items():
        (workspace / name).write_bytes(content)
    commit_all(workspace)
    git(workspace, "add", "--force", "a.cfg")
    shadow.snapshot()
    prompt = say(root, session, "prompt").id
    kxens_git("add", "-A")
    kxens_git("commit", "-m", prompt)
    assert git(workspace, f"--git-dir={shadow.path}", "show", "HEAD:a.dat").strip() == "pointer"

    (workspace / "plain").write_bytes(b"after")
    difference = engine.files.preview(session, prompt).files
    assert "a.bat, a.cfg, a.dat" in difference.note
    engine.files.rewind(session, prompt, difference)
    assert (theirs | {"plain": b"before"}).items() <= files_in(workspace).items()
