import pytest

from kxen_desktop.store.sessions.lineage import Lineage
from kxen_desktop.store.sessions.results import CallStatus
from tests.support.data import PNG, calls, texts
from tests.support.foreign import START, Claude, run_import

IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PNG}}


@pytest.fixture
def bring(root, tmp_path):
    def save_and_import(transcript):
        return run_import(
            root, "claude-code", transcript.save(tmp_path / f"{transcript.name}.jsonl")
        )

    return save_and_import


def test_a_response_on_several_lines_is_one_message_and_one_call(root, bring, workspace):
    log = Claude(cwd=workspace).user([{"type": "text", "text": "Fix\nit"}, IMAGE])
    log.reply({"type": "thinking", "thinking": "Hm"}, "r1", 1).reply("Looking", "r1", 1)
    log.call("ls", "r1", output=40).result("ls", "no such file", failed=True).reply("Done")
    report = bring(log)
    (session,) = report.sessions
    meta, (prompt, work, answer) = root.sessions.meta(session), root.sessions.messages(session)
    assert (meta.title, meta.directory) == ("Fix it", root.workspaces.canonical(workspace))
    assert (meta.created_at, meta.updated_at) == (START + 1000, answer.created_at)
    assert prompt.parts[1].data == PNG
    assert [it.type for it in work.parts] == ["reasoning", "text", "tool_call"]
    call = work.parts[2]
    assert (call.input, call.args, call.output) == ("ls", {"command": "ls"}, "ERROR: no such file")
    assert (work.model.model, report.input, report.output) == ("claude-test", 200, 45)


def test_parallel_calls_hooks_and_side_chains_make_no_branch(root, bring):
    log = Claude().user("go").call("one", "r", uuid="1").call("two", "r", uuid="2")
    log.line("progress", after="1").result("two", [IMAGE], after="2").result("one", "1", after="1")
    log.user("Warmup", after=None, isSidechain=True).reply("Ready", isSidechain=True)
    report = bring(log.reply("done", after="2").line("attachment", after="2"))
    (session,) = report.sessions
    assert texts(root, session) == ["go", "", "done"]
    assert [it.output for it in calls(root, session)] == ["1", ""]
    assert list(root.sessions.messages(session))[1].parts[-1].data == PNG
    assert report.input == 300


def test_an_edit_is_a_branch_of_the_conversation_in_use(root, bring):
    log = Claude().user("one").reply("ONE", uuid="fork").user("two").reply("TWO")
    log.user("2", after="fork").reply("II")
    main, branch = bring(log).sessions
    assert (texts(root, main), texts(root, branch)[2:]) == (
        ["one", "ONE", "2", "II"],
        ["two", "TWO"],
    )
    metas = {it.id: it for it in root.sessions.catalog().sessions}
    assert (metas[branch].parent_id, metas[branch].fork_kind) == (main, "edit")
    assert Lineage(metas).alternatives(main)[2].session_ids == (main, branch)


def test_an_edit_of_the_first_prompt_is_a_branch_too(root, bring):
    main, branch = bring(
        Claude().user("one").reply("ONE").user("1", after=None).reply("I")
    ).sessions
    meta = root.sessions.meta(branch)
    assert (texts(root, main), meta.parent_id, meta.fork_point.shared_messages) == (
        ["1", "I"],
        main,
        0,
    )


def test_only_what_was_typed_is_the_users(root, bring):
    log = Claude().user("Caveat", isMeta=True).user("<command-name>/model</command-name>")
    log.user("<local-command-stdout>Set</local-command-stdout>")
    log.user("<command-name>/init</command-name><command-args>now</command-args>")
    log.user("Write a guide", isMeta=True).reply("Sure").user("[Request interrupted by user]")
    log.user(
        [{"type": "text", "text": it} for it in ("<ide_selection>x</ide_selection>", "<b>hi</b>")]
    )
    log.reply("Overloaded", isApiErrorMessage=True)
    (session,) = bring(log).sessions
    assert texts(root, session) == [
        "/init now",
        "Sure",
        "(已中断)",
        "<b>hi</b>",
        "(错误: Overloaded)",
    ]
    assert next(root.sessions.messages(session)).parts[1].text == "Write a guide"
    assert root.sessions.meta(session).title == "<b>hi</b>"


def test_compaction_and_a_missing_parent_keep_one_conversation(root, bring):
    log = Claude().user("one").reply("ONE", uuid="end")
    log.line("system", after=None, subtype="compact_boundary", logicalParentUuid="end")
    log.user("So far", isCompactSummary=True).user("two").reply("TWO", after="absent")
    log.add(type="summary", summary="Another session", leafUuid="elsewhere")
    (session,) = bring(log.add(type="summary", summary="Counting", leafUuid="end")).sessions
    history = root.sessions.history(session)
    assert (history.summary, len(list(history.messages))) == ("So far", 2)
    assert texts(root, session) == ["one", "ONE", "two", "TWO"]
    assert root.sessions.meta(session).title == "Counting"


def test_a_resumed_copy_is_a_branch_and_is_counted_once(root, bring):
    first = Claude().user("one").reply("ONE")
    (parent,) = bring(first).sessions
    resumed = Claude("b", start=first.at)
    resumed.records, resumed.last = list(first.records), first.last
    report = bring(resumed.user("two").reply("TWO").add(type="custom-title", customTitle="Later"))
    meta = root.sessions.meta(*report.sessions)
    assert (meta.parent_id, meta.title, report.input) == (parent, "Later", 100)
    assert texts(root, parent) == ["one", "ONE"]


def test_a_response_that_was_under_way_is_completed(root, bring, tmp_path):
    log = Claude().user("go").call("ls", "r", output=1)
    (session,), earlier = bring(log).sessions, log.data()
    assert calls(root, session)[0].status is CallStatus.UNKNOWN
    report = bring(log.call("pwd", "r", output=9).result("ls", "a").result("pwd", "/").reply("ok"))
    assert (report.sessions, report.extended, report.input, report.output) == (
        [],
        [session],
        100,
        13,
    )
    assert [it.output for it in calls(root, session)] == ["a", "/"]
    assert root.sessions.meta(session).updated_at == log.at
    (tmp_path / "old.jsonl").write_bytes(earlier)
    assert run_import(root, "claude-code", tmp_path / "old.jsonl").unchanged == 1
    assert len(calls(root, session)) == 2


def test_values_that_a_log_cannot_hold_lose_nothing_else(root, bring):
    deep = []
    for _ in range(200):
        deep = [deep]
    log = Claude(cwd="relative").user("half \ud83d").call("a", arguments={"x": deep})
    (session,) = bring(log.call("b", arguments={"x": float("nan")})).sessions
    assert (texts(root, session)[0], len(calls(root, session))) == ("half \ufffd", 2)
    assert root.sessions.meta(session).directory.endswith("UNKNOWN")


def test_a_summary_belongs_to_the_branch_that_was_compacted(root, bring):
    log = Claude().user("one").reply("ONE", uuid="end").user("<command-name>/model</command-name>")
    log.user("So far", isCompactSummary=True).user("two").reply("TWO")
    rewound, compacted = bring(log.user("2", after="end").reply("II")).sessions
    assert [root.sessions.history(it).summary for it in (rewound, compacted)] == [None, "So far"]


def test_titles_that_come_later_or_in_another_file(root, bring, tmp_path):
    log = Claude().user("<system-reminder>x</system-reminder>one").reply("ONE", uuid="end")
    (session,) = bring(log).sessions
    assert root.sessions.meta(session).title == "one"
    log.user("two").save(tmp_path / "in/a.jsonl")
    Claude("b").add(type="summary", summary="Counting", leafUuid="end").save(
        tmp_path / "in/b.jsonl"
    )
    run_import(root, "claude-code", tmp_path / "in")
    assert root.sessions.meta(session).title == "Counting"


def test_a_result_that_comes_after_a_queued_prompt(root, bring):
    queued = {"commandMode": "prompt", "prompt": "and this"}
    log = Claude().user("go").call("ls").line("attachment", attachment=queued)
    (session,) = bring(log).sessions
    assert bring(log.result("ls", "a")).extended == [session]
    assert (calls(root, session)[0].output, texts(root, session)[-1]) == ("a", "and this")
