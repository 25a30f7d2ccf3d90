"""The mirror follows another program's history, and its copy outlasts the source."""

import queue
import shutil
from contextlib import closing

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.importing import records
from kxen_desktop.engine.importing.following import Following
from kxen_desktop.engine.importing.mirror import Mirror
from kxen_desktop.engine.reports.usage import usage_report
from tests.support.data import calls, files_in, say, texts
from tests.support.foreign import Claude, Codex
from tests.support.opencode_db import TOKENS, Opencode
from tests.support.processes import UNDER_WINE, kxenctl, kxenctl_json


@pytest.fixture
def source(tmp_path):
    return tmp_path / "theirs"


@pytest.fixture
def mirror(root):
    made = Mirror(root)
    yield made
    made.close()


@pytest.fixture
def sync(engine, mirror, source):
    def run(tool="claude-code", **options):
        engine.edits.mirrors.follow(tool, source, **options)
        report = mirror.sync(CancelToken())
        assert not report.trouble
        return report

    return run


@pytest.fixture
def opencode(source):
    made = Opencode(source)
    made.session("a")
    made.user("a", "One")
    yield made
    made.database.close()


def test_a_session_that_is_written_grown_and_deleted_is_whole_here(scratch_home):
    talk, path = Claude().user("One").reply("First"), scratch_home / ".claude/projects/shop/a.jsonl"
    talk.save(path)
    followed = [{"source": "claude-code", "path": str(scratch_home / ".claude")}]
    assert (
        kxenctl_json("mirror", "add", "claude-code") == kxenctl_json("mirror", "list") == followed
    )
    (session,) = kxenctl_json("mirror", "sync")["new"]
    talk.user("Two").reply("Second").save(path)
    assert kxenctl_json("mirror", "sync") == {
        "new": [],
        "grown": [session],
        "input": 200,
        "output": 10,
    }
    shutil.rmtree(scratch_home / ".claude")
    assert kxenctl_json("mirror", "sync") == {"new": [], "grown": [], "input": 200, "output": 10}
    assert kxenctl_json("mirror", "remove", "claude-code") == []
    assert len(kxenctl_json("session", "show", session)["messages"]) == 4
    assert kxenctl_json("search", "second")[0]["session_id"] == session
    assert "does not exist" in kxenctl("mirror", "add", "codex", "nowhere", status=1).stderr


@pytest.mark.parametrize("tool", ["claude-code", "codex"])
def test_growing_by_any_steps_gives_what_one_reading_gives(root, sync, mirror, source, tool):
    if tool == "codex":
        talk = Codex().turn("one").user("two").item("function_call", call_id="c", name="ls")
        talk.item("function_call_output", call_id="c", output="a").reply("TWO").count()
    else:
        talk = Claude().user("one").reply("ONE").user("two").reply("", "r").call("c", "r")
        talk.result("c", "a").reply("TWO")
    source.mkdir()
    data = talk.data()
    for end in sorted(
        {*range(0, len(data), 97), *(at + 1 for at, it in enumerate(data) if it == 10)}
    ):
        (source / "a.jsonl").write_bytes(data[:end])
        sync(tool)
    (session,) = root.sessions.catalog().sessions
    assert [it for it in texts(root, session.id) if it] == ["one", "ONE", "two", "TWO"]
    assert [it.output for it in calls(root, session.id)] == ["a"]
    assert mirror.totals() == ((200, 10) if tool == "codex" else (300, 15))


def test_only_what_is_new_is_read_and_written(root, sync, source, monkeypatch):
    talk = Claude()
    for number in range(100):
        talk.user(f"Question {number}").reply("Answer")
    talk.save(source / "a.jsonl")
    Claude("b").user("Other").save(source / "b.jsonl")
    log = root.sessions.paths(sync().new[0]).log
    lines, parse, inode = [], records._records_in, log.stat().st_ino
    monkeypatch.setattr(records, "_records_in", lambda it: lines.append(it) or parse(it))
    assert (sync().grown, lines) == ([], [])
    talk.user("More").save(source / "a.jsonl")
    assert (len(sync().grown), log.stat().st_ino) == (1, inode)
    assert not [it for it in lines if "Question 50" in it or "Other" in it]


@pytest.mark.parametrize("kept", [slice(0), slice(2), slice(2, None)])
def test_our_copy_stays_when_the_source_is_cut(root, sync, source, mirror, kept):
    talk = Claude().user("One").reply("First").user("Two").reply("Second")
    talk.save(source / "a.jsonl")
    (session,) = sync().new
    talk.records = talk.records[kept]
    talk.save(source / "a.jsonl")
    sync()
    assert (texts(root, session), mirror.totals()) == (["One", "First", "Two", "Second"], (200, 10))


def test_a_rewritten_reply_becomes_a_branch(root, sync, source):
    Claude().user("One").reply("First").save(source / "a.jsonl")
    (session,) = sync().new
    Claude().user("One").reply("Other").user("Two").save(source / "a.jsonl")
    (branch,) = sync().new
    assert (texts(root, session), texts(root, branch)) == (
        ["One", "First"],
        ["One", "Other", "Two"],
    )


def test_what_was_said_here_stays_when_the_source_grows(root, sync, source):
    talk = Claude().user("One").reply("First")
    talk.save(source / "a.jsonl")
    (session,) = sync().new
    say(root, session, "Here")
    talk.user("There").save(source / "a.jsonl")
    (branch,) = sync().new
    talk.reply("Second").save(source / "a.jsonl")
    assert (sync().grown, texts(root, session)[-1]) == ([branch], "Here")


def test_a_session_that_was_deleted_here_stays_deleted(root, sync, source, mirror, trash):
    talk = Claude().user("One").reply("First")
    talk.save(source / "a.jsonl")
    root.deletions.delete(sync().new[0])
    talk.user("Two").reply("Second").save(source / "a.jsonl")
    assert (sync().new, root.sessions.catalog().sessions, mirror.totals()) == ([], [], (200, 10))


def test_a_fork_of_a_deleted_session_is_a_new_one(root, sync, source, trash):
    Claude("a").user("One", "u").reply("First", uuid="r").save(source / "a.jsonl")
    root.deletions.delete(sync().new[0])
    fork = Claude("b").user("One", "u").reply("First", uuid="r")
    fork.save(source / "b.jsonl")
    assert sync().new == []
    fork.user("New work").save(source / "b.jsonl")
    (session,) = sync().new
    fork.reply("Done").save(source / "b.jsonl")
    assert (sync().grown, texts(root, session)[2:]) == ([session], ["New work", "Done"])
    root.deletions.delete(session)
    fork.user("More").save(source / "b.jsonl")
    assert (sync().new, root.sessions.catalog().sessions) == ([], [])


def test_what_is_hosted_or_left_out_is_not_copied(root, sync, source, mirror):
    root.places.note_hosted("a")
    Claude("a").user("One").reply("First").save(source / "a.jsonl")
    Claude("a").user("Task", "s", isSidechain=True).reply("Done", "r", isSidechain=True).save(
        source / "a/subagents/s.jsonl"
    )
    Claude("b", "/work/private").user("One").reply("First").save(source / "b.jsonl")
    assert (sync(left_out=["/work/private"]).new, mirror.totals()) == ([], (0, 0))


def test_usage_has_it_by_source_model_and_project(root, sync, source):
    Claude().user("One").reply("First").save(source / "a.jsonl")
    (session,) = sync().new
    (share,) = usage_report(root).imported_shares
    facts = share.source, share.model.model, share.directory, share.scope, share.spent.tokens
    assert facts == ("Claude Code", "claude-test", "/work/shop", session, 105)


def test_opencodes_session_grows_while_it_is_written(root, sync, mirror, opencode):
    running = {"type": "tool", "tool": "bash", "callID": "c"}
    running["state"] = {"status": "running", "input": {"command": "ls"}}
    half = {"type": "text", "text": "Fir", "time": {"start": 1}}
    reply = opencode.reply("a", half, is_done=False)
    (session,) = sync("opencode").new
    whole = {"type": "text", "text": "First"}
    opencode.message("a", {"role": "assistant"}, whole, running, again=reply)
    assert sync("opencode").grown == [session]
    running["state"] |= {"status": "completed", "output": "a.txt"}
    opencode.message("a", {"role": "assistant", "tokens": TOKENS}, whole, running, again=reply)
    opencode.reply("a", "In short", summary=True)
    opencode.user("a", "Two")
    opencode.reply("a", error={"name": "MessageAbortedError"})
    opencode.database.execute("UPDATE session SET title = 'Named'")
    assert (sync("opencode").grown, root.sessions.meta(session).title) == ([session], "Named")
    assert [it for it in texts(root, session) if it][:3] == ["One", "First", "Two"]
    assert [it.output for it in calls(root, session)] == ["a.txt"]
    assert (root.sessions.compaction(session).summary, mirror.totals()) == ("In short", (300, 21))


def test_opencodes_forks_and_sub_agents_count_once(root, sync, mirror, opencode):
    opencode.reply("a", "First")
    opencode.fork("a", "b")
    opencode.session("c", "Look", parent="a")
    opencode.user("c", "Task")
    opencode.reply("c", "Done")
    first, _, helper = sync("opencode").new
    assert (root.sessions.meta(helper).parent_id, mirror.totals()) == (first, (200, 14))


def test_opencodes_folder_is_not_changed(sync, source, opencode):
    opencode.database.close()
    before = files_in(source)
    assert (len(sync("opencode").new), files_in(source)) == (1, before)


def test_a_database_that_is_damaged_is_named(source):
    source.mkdir()
    (source / "opencode.db").write_text("no database " * 100)
    kxenctl("mirror", "add", "opencode", source)
    assert "opencode's database" in kxenctl("mirror", "sync", status=1).stderr


@pytest.mark.skipif(UNDER_WINE, reason="Wine keeps a deleted folder while it is watched")
def test_a_folder_that_comes_later_is_noticed_without_a_look_at_everything(root, engine, source):
    source.mkdir()
    engine.edits.mirrors.follow("claude-code", home := source / "not/yet/.claude")
    touched = queue.SimpleQueue()
    with closing(Following(root, touched.put)) as following:
        following.catch_up(CancelToken(), None)
        (source / "unrelated").write_text("")
        (source / "not").mkdir()
        assert touched.get(timeout=5) == source / "not"
        following.catch_up(CancelToken(), [source / "not"])
        for count, name in enumerate("ab", 1):  # The second time, it has been there and gone.
            Claude(name).user(name).save(home / f"projects/shop/{name}.jsonl")
            while len(root.sessions.catalog().sessions) < count:
                following.catch_up(CancelToken(), [touched.get(timeout=5)])
            shutil.rmtree(home)
            following.catch_up(CancelToken(), [touched.get(timeout=5)])
