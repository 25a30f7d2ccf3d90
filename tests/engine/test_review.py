"""A review tells whose each change is, takes back a hunk, and commits only what was chosen."""

import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.workspace.files import Span
from kxen_desktop.engine.workspace.patches import changed_words, parse_patch, without_hunk
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.checkpoints.git import Git, GitFailed
from kxen_desktop.store.sessions.prompt import Prompt
from tests.support.data import commit_all, git, needs_git, spent, write
from tests.support.model_server import Call, Finish

LINES = "".join(f"line {it}\n" for it in range(1, 41))
on_posix = pytest.mark.skipif(sys.platform == "win32", reason="It needs a POSIX shell")


@pytest.fixture
def project(root, session, workspace):
    needs_git()
    for name in ("a.txt", "b.txt", "c.txt"):
        write(workspace / name, LINES)
    commit_all(workspace)
    for key, value in (("user.name", "Test"), ("user.email", "test@example.invalid")):
        git(workspace, "config", key, value)
    root.options.set(session, mode="accept")
    root.settings.trust.add(root.sessions.meta(session).directory)


def edits(name, *numbers):
    changes = [
        Call("edit", path=name, old_string=f"line {it}\n", new_string=f"new {it}\n")
        for it in numbers
    ]
    return [Call("read", path=name), *changes]


def by_hand(path, old, new):
    time.sleep(0.02)  # Files' clocks tick coarsely.
    write(path, path.read_text().replace(old, new))
    time.sleep(0.02)


def whose(engine, session, span=Span.SESSION):
    return {
        path: " ".join(
            ["ours"] * it.is_ours
            + ["other"] * len(it.others)
            + ["hand"] * it.is_by_hand
            + ["unknown"] * it.is_unknown
        )
        for path, it in engine.files.changes(session, span).authors.items()
    }


def commit(engine, session):
    files = engine.review.offer_commit(session).files
    return engine.review.commit(session, files, [it.path for it in files.changes], "Change it")


def changed_in(workspace, *arguments):
    lines = Git(workspace).line("diff", "-U0", *arguments).splitlines()
    return [it for it in lines if it.startswith("+") and not it.startswith("+++")]


@on_posix
def test_each_change_has_its_author(project, use, engine, root, session, workspace, server):
    use(*edits("a.txt", 1), Call("exec", command="echo x > made.txt; rm c.txt"), *edits("b.txt", 1))
    by_hand(workspace / "b.txt", "line 9\n", "mine\n")
    write(workspace / "mine.txt", "mine")
    other = root.sessions.create(root.sessions.meta(session).directory).id
    root.options.set(other, mode="accept")
    server.script(Call("write", path="theirs.txt", content="x"), Finish())
    engine.chat.send(other, Prompt("Go"), CancelToken()).execute()
    assert whose(engine, session) == {
        **dict.fromkeys(("a.txt", "made.txt", "c.txt"), "ours"),
        "b.txt": "ours hand",
        "mine.txt": "hand",
        "theirs.txt": "other",
    }
    (noted,) = root.authors.of(session)
    assert {it.path: (it.added, it.removed) for it in noted.files}["a.txt"] == (1, 1)


def test_an_edit_by_hand_during_a_turn_is_not_the_sessions(
    project, use, engine, root, session, workspace
):
    root.feed.subscribe(
        lambda _: (workspace / "a.txt").read_text() != LINES and write(workspace / "c.txt", "mine")
    )
    use(*edits("a.txt", 1))
    assert whose(engine, session) == {"a.txt": "ours", "c.txt": "hand"}


def test_without_its_note_a_turns_changes_are_unknown(project, use, engine, root, session):
    use(*edits("a.txt", 1))
    (root.sessions.paths(session).desktop / "changed.jsonl").unlink()
    assert whose(engine, session) == {"a.txt": "unknown"}


def test_a_branch_owns_what_was_done_for_its_prompts(project, use, engine, root, session):
    use(*edits("a.txt", 1))
    branch = engine.chat.branch(session, root.sessions.last_message(session).id)
    assert whose(engine, branch.id, Span.TURN) == {"a.txt": "ours"}


def test_a_hunk_is_reverted_and_that_is_undone(project, use, engine, root, session, workspace):
    use(*edits("a.txt", 2, 30))
    both, files = (workspace / "a.txt").read_text(), engine.files.changes(session, Span.TURN)
    first, second = parse_patch(files.patch("a.txt")).hunks
    engine.review.revert_hunk(session, files, "a.txt", first)
    assert (workspace / "a.txt").read_text() == LINES.replace("line 30\n", "new 30\n")
    assert whose(engine, session) == {"a.txt": "ours"}
    with pytest.raises(Invalid, match="since you looked"):
        engine.review.revert_hunk(session, files, "a.txt", second)
    root.rewinds.undo(session)
    assert (workspace / "a.txt").read_text() == both


TEXTS = st.lists(
    st.sampled_from([b"a\n", b"b\r\n", b"\xff\n", b"-- c\n", b"\n", b"\r", b"@@"]), max_size=40
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(TEXTS.map(b"".join), TEXTS.map(b"".join))
def test_taking_back_every_hunk_gives_the_earlier_bytes(tmp_path_factory, earlier, present):
    needs_git()
    folder = tmp_path_factory.mktemp("texts")
    write(folder / "a", earlier), write(folder / "b", present)
    patch = Git(folder)("diff", "--no-index", "-U1", "a", "b", fine=1).decode(errors="replace")
    for hunk in reversed(parse_patch(patch).hunks):
        present = without_hunk(earlier, present, hunk)
    assert present == earlier


def test_only_the_words_that_differ_are_marked():
    assert changed_words("return a + b", "return a - b") == ([(9, 10)], [(9, 10)])
    assert changed_words("one", "something else entirely") == ([], [])


def test_a_commit_leaves_the_users_own_work_alone(project, use, engine, session, workspace):
    by_hand(workspace / "a.txt", "line 10\n", "staged\n")
    by_hand(workspace / "b.txt", "line 10\n", "staged too\n")
    git(workspace, "add", "a.txt", "b.txt")
    by_hand(workspace / "a.txt", "line 20\n", "unstaged\n")
    for number in (1, 2):  # The second change touches the first, which is committed by then.
        use(*edits("a.txt", number), Call("write", path=f"deep/{number}.txt", content="made\n"))
        commit(engine, session)
        assert changed_in(workspace, "HEAD~", "HEAD") == [f"+new {number}", "+made"]
        assert changed_in(workspace, "--cached") == ["+staged", "+staged too"]
        assert changed_in(workspace) == ["+unstaged"]


def test_a_change_on_the_users_own_lines_is_refused(project, use, engine, session, workspace):
    by_hand(workspace / "a.txt", "line 2\n", "mine\n")
    use(*edits("a.txt", 1))
    with pytest.raises(Invalid, match="also has changes of your own"):
        commit(engine, session)
    assert Git(workspace).line("rev-list", "--count", "HEAD") == "1"


def test_a_workspace_inside_a_repository_with_crlf(use, engine, root, session, workspace):
    needs_git()
    top = workspace.parent
    write(top / ".gitignore", f"/*\n!/{workspace.name}\n")
    write(workspace / ".gitattributes", "*.txt eol=crlf\n")
    write(workspace / "a.txt", LINES.replace("\n", "\r\n").encode())
    write(workspace / "gone.md", "x")
    commit_all(top)
    for key, value in (("user.name", "Test"), ("user.email", "test@example.invalid")):
        git(top, "config", key, value)
    root.options.set(session, mode="accept")
    use(*edits("a.txt", 5))
    (workspace / "gone.md").unlink()
    commit(engine, session)
    assert (changed_in(top, "HEAD~", "HEAD"), Git(top).line("status", "-s")) == (["+new 5"], "")


@on_posix
@pytest.mark.parametrize("is_trusted", [True, False])
def test_hooks_run_only_in_a_trusted_workspace(
    project, use, engine, root, session, workspace, is_trusted
):
    use(*edits("a.txt", 1))
    write(hook := workspace / ".git/hooks/pre-commit", "#!/bin/sh\necho Lint failed; exit 1\n")
    hook.chmod(0o755)
    if is_trusted:
        with pytest.raises(GitFailed, match="Lint failed"):
            commit(engine, session)
        assert changed_in(workspace, "--cached") == []
    else:
        root.settings.trust.remove(root.sessions.meta(session).directory)
        assert commit(engine, session)


def test_a_drafted_message_is_counted_and_shows_no_secret(
    project, use, engine, root, session, workspace, server
):
    use(*edits("a.txt", 1))
    write(workspace / ".env", "PASSWORD=hunter2hunter2")
    before, files = spent(root), engine.review.offer_commit(session).files
    server.script("```\nRenumber a line\n```", Finish(70, 7))
    draft = engine.review.draft_message(session, files, ["a.txt", ".env"], CancelToken())
    assert (draft, spent(root)[0] - before[0]) == ("Renumber a line", 70)
    sent = str(server.requests[-1])
    assert ("+new 1" in sent, "hunter2" in sent) == (True, False)


def test_a_deleted_sessions_change_is_not_called_the_users(
    project, use, engine, root, session, server, trash
):
    use(*edits("a.txt", 1))
    other = root.sessions.create(root.sessions.meta(session).directory).id
    root.options.set(other, mode="accept")
    server.script(Call("write", path="theirs.txt", content="x"), Finish())
    engine.chat.send(other, Prompt("Go"), CancelToken()).execute()
    root.deletions.delete(other)
    files = engine.files.changes(session, Span.SESSION)
    doubted = [path for path, it in files.authors.items() if it.or_by_deleted]
    assert (doubted, files.own_paths) == (["theirs.txt"], ["a.txt"])
