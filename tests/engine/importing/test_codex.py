import json

import pytest

from kxen_desktop.engine.importing.records import zstd
from tests.support.data import PNG, calls, texts
from tests.support.foreign import START, Codex, run_import
from tests.support.processes import kxenctl_json

IMAGE = {"type": "input_image", "image_url": f"data:image/png;base64,{PNG}"}
LATER = START + 10**6


@pytest.fixture
def bring(root, scratch_home):
    def save_and_import(**transcripts):
        for name, transcript in transcripts.items():
            transcript.save(scratch_home / f".codex/sessions/2025/10/09/rollout-{name}.jsonl")
        return run_import(root, "codex", scratch_home / ".codex")

    return save_and_import


def test_text_that_is_stored_twice_comes_once_and_injected_text_never(root, bring):
    log = Codex().item("message", role="user", content=[{"text": "Injected"}])
    log.item("message", role="user", content=[IMAGE, {"text": "see"}]).event(
        "user_message", message="see"
    )
    log.item("reasoning", summary=[{"text": "Hm"}], encrypted_content="x")
    log.item("function_call", name="shell", call_id="1", arguments='{"command": ["ls", "-l"]}')
    log.item("custom_tool_call", name="apply_patch", call_id="2", input="*** Begin")
    wrapped = json.dumps({"output": "denied", "metadata": {"exit_code": 2}})
    log.item("function_call_output", call_id="1", output=wrapped)
    log.item("custom_tool_call_output", call_id="2", output=[{"text": "ok"}]).count()
    report = bring(a=log.reply("seen").count().user("see").event("turn_aborted"))
    (session,) = report.sessions
    prompt, work, *_ = root.sessions.messages(session)
    assert texts(root, session) == ["see", "", "seen", "see", "(已中断)"]
    assert (prompt.parts[1].data, work.parts[0].text, work.model.model) == (PNG, "Hm", "gpt-test")
    found = [(it.input, it.output) for it in calls(root, session)]
    assert found == [("ls -l", "Exit code: 2\ndenied"), ("*** Begin", "ok")]
    assert (report.input, report.output) == (200, 10)


@pytest.mark.parametrize("is_told_twice", [False, True])
def test_a_turn_that_failed_says_why(root, bring, is_told_twice):
    log = Codex().turn("one").event("task_complete", error=None).user("two")
    if is_told_twice:
        log.event("error", message="Too many")
    (session,) = bring(a=log.event("task_complete", error={"message": "Too many"})).sessions
    *said, ending = texts(root, session)
    assert (said, "Too many" in ending) == (["one", "ONE", "two"], True)


def test_a_total_that_restarts_and_a_call_reported_both_ways(bring):
    log = Codex().turn("one").count(300)
    log.total = [0, 0]
    usage = {"input_tokens": 900, "output_tokens": 5}
    log.user("two").add(type="token_usage_record", payload={"response_id": "r", "usage": usage})
    report = bring(a=log.count(900).count(900))
    assert (report.input, report.output) == (2200, 20)


def test_turns_that_were_rolled_back_stay_as_a_branch(root, bring):
    log = Codex().turn("one").turn("two").turn("three").event("thread_rolled_back", num_turns=2)
    main, branch = bring(a=log).sessions
    assert (texts(root, main), len(texts(root, branch))) == (["one", "ONE"], 6)
    assert bring(a=log.turn("two")).extended == [main]
    assert texts(root, main) == ["one", "ONE", "two", "TWO"]


@pytest.mark.parametrize("by_reference", [False, True])
def test_a_fork_shares_its_parents_start_and_tokens(root, bring, by_reference):
    parent = Codex().turn("one")
    base = {"thread_id": "a", "end_ordinal_exclusive": len(parent.records)}
    fork = Codex("b", start=LATER, forked_from_id="a", history_base=base if by_reference else None)
    if not by_reference:
        fork.add(type="session_meta", payload={"id": "a"}).turn("one")
    fork.total = list(parent.total)
    for ordinal, record in enumerate(parent.turn("two").records):
        record["ordinal"] = ordinal
    report = bring(b=fork.turn("2"), a=parent)
    first, second = report.sessions
    assert (texts(root, second), report.input) == (["one", "ONE", "2", "2"], 300)
    assert root.sessions.meta(second).parent_id == first
    assert next(root.sessions.messages(second)).created_at < LATER


def test_threads_that_begin_alike_are_not_one_family(root, bring):
    report = bring(a=Codex().turn("hi"), b=Codex("b").turn("hi"))
    assert [root.sessions.meta(it).parent_id for it in report.sessions] == [None, None]
    assert report.input == 200


def test_a_sub_agent_is_counted_without_its_copied_history(bring):
    helper = Codex("b", source={"subagent": "review"}).turn("copied")
    helper.records[0]["payload"]["subagent_history_start_ordinal"] = len(helper.records)
    for ordinal, record in enumerate(helper.turn("own").records):
        record["ordinal"] = ordinal
    report = bring(b=helper)
    assert (len(report.sub_agents), report.input) == (1, 100)


def test_the_earliest_files_have_no_envelope_and_no_events(root, tmp_path):
    said = (
        ("user", "<environment_context><cwd>/work/old</cwd>"),
        ("user", "hi"),
        ("assistant", "HI"),
    )
    records = [{"id": "a", "timestamp": "2025-05-01T10:00:00Z"}]
    records += [{"type": "message", "role": role, "content": [{"text": it}]} for role, it in said]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    (session,) = run_import(root, "codex", tmp_path / "a.jsonl").sessions
    assert (texts(root, session), root.sessions.meta(session).directory) == (
        ["hi", "HI"],
        "/work/old",
    )


def test_names_archives_and_compression(root, bring, scratch_home):
    home, log = scratch_home / ".codex", Codex().turn("one")
    (home / "archived_sessions").mkdir(parents=True)
    (home / "session_index.jsonl").write_text('{"id": "a", "thread_name": "Named"}\n')
    (home / "archived_sessions/a.jsonl.zst").write_bytes(zstd.compress(log.data()))
    (home / "archived_sessions/b.jsonl.zst").write_bytes(b"not compressed")
    (session,) = bring().sessions
    assert root.sessions.meta(session).title == "Named"
    again = bring(a=log)
    assert (again.sessions, again.input, again.unchanged) == ([], 0, 2)


def test_a_prompt_whose_event_is_damaged_is_kept(root, tmp_path):
    data = Codex().turn("one").turn("two").data().replace(b'"message": "two"}}', b"")
    (tmp_path / "a.jsonl").write_bytes(data)
    (session,) = run_import(root, "codex", tmp_path / "a.jsonl").sessions
    assert texts(root, session) == ["one", "ONE", "two", "TWO"]


def test_a_fork_that_is_imported_alone_finds_its_start(tmp_path):
    Codex().turn("one").save(tmp_path / "in/a.jsonl")
    fork = Codex("b", start=LATER, history_base={"thread_id": "a", "end_ordinal_exclusive": 99})
    result = kxenctl_json("import", "codex", fork.turn("two").save(tmp_path / "in/b.jsonl"))
    shown = kxenctl_json("session", "show", *result["sessions"])
    assert (len(shown["messages"]), result["skipped"]) == (4, 0)
