"""An import keeps the tokens, context, documents and sub-agents that its source holds."""

import base64
from pathlib import Path

import pytest

from kxen_desktop.store.sessions.prompt import Prompt
from tests.support.data import calls, texts
from tests.support.foreign import START, Claude, Codex, run_import

PDF = b"%PDF-1.4 the whole file"
PDF_DATA = base64.b64encode(PDF).decode()
DOCUMENT = {
    "type": "document",
    "title": "../Q3.pdf",
    "source": {"type": "base64", "data": PDF_DATA},
}


@pytest.fixture
def bring(root, tmp_path):
    def save_and_import(*transcripts):
        for number, transcript in enumerate(transcripts):
            transcript.save(tmp_path / f"in/{number}.jsonl")
        tool = "codex" if isinstance(transcripts[0], Codex) else "claude-code"
        return run_import(root, tool, tmp_path / "in")

    return save_and_import


def first_prompt(root, session):
    return Prompt.of(next(root.sessions.messages(session)))


def tokens(kind, tokens_in, tokens_out, **fields):
    return {"type": kind, "input_tokens": tokens_in, "output_tokens": tokens_out, **fields}


@pytest.mark.parametrize(
    "iterations",
    [
        [tokens("message", 100, 10), tokens("advisor_message", 9000, 700, model="other")],
        [tokens("compaction", 9000, 700, model="other"), tokens("message", 100, 10)],
        [tokens("message", 9000, 700, model="other"), tokens("fallback_message", 100, 10)],
    ],
)
def test_calls_that_the_usage_does_not_sum_up_are_counted_once(root, bring, iterations):
    log = Claude().user("go").reply("one", "r").reply("two", "r")
    for record in log.records[1:]:
        record["message"]["usage"] = tokens("", 100, 10, iterations=iterations)
    report = bring(log)
    assert (report.input, report.output, bring(log.user("more")).input) == (9100, 710, 0)
    spent = {it.model.model: it.input for it in root.imports.all()[0].spent}
    assert spent == {"claude-test": 100, "other": 9000}


def test_what_claude_code_gave_the_model_goes_with_the_prompt(root, bring):
    file = {"type": "text", "file": {"filePath": "a.py", "content": "limit = 10"}}
    log = Claude().user("<ide_selection>line 7</ide_selection>see @a.py")
    log.line("attachment", attachment={"type": "file", "filename": "a.py", "content": file})
    log.line("attachment", attachment={"type": "silent_turn_reminder", "text": "of the client"})
    log.call("skill").result("skill", "Launching").user("How to deploy", isMeta=True)
    log.reply({"type": "server_tool_use", "id": "s", "name": "advisor"}, "r")
    advice = {"type": "advisor_result", "text": "Use a queue", "encrypted_content": "opaque"}
    log.reply({"type": "advisor_tool_result", "tool_use_id": "s", "content": advice}, "r")
    (session,) = bring(log).sessions
    prompt = first_prompt(root, session)
    assert prompt.text == "see @a.py"
    said = ["line 7", "limit = 10", "How to deploy", "Use a queue", "of the client", "opaque"]
    assert [it for it in said if it in prompt.context] == said[:4]
    assert bring(log.reply("done", "r")).extended == [session]


def test_a_session_imported_without_its_context_is_known_again(root, bring, trash):
    log = Claude().user("go", uuid="prompt").reply("done")
    (session,) = bring(log).sessions
    log.line("attachment", after="prompt", attachment={"type": "nested_memory", "content": "rule"})
    assert bring(log).sessions == []
    root.deletions.delete(session)
    assert bring(log).sessions == []


@pytest.mark.parametrize(
    "log",
    [
        Claude().user([DOCUMENT]),
        Claude().user("read it").call("read").result("read", [DOCUMENT]),
        Codex()
        .item(
            "message",
            role="user",
            content=[{"text": "see"}, {"file_data": f"data:application/pdf;base64,{PDF_DATA}"}],
        )
        .event("user_message", message="see"),
    ],
)
def test_a_pdf_is_kept_in_the_sessions_folder(root, bring, log):
    (session,) = bring(log).sessions
    (source,) = first_prompt(root, session).sources
    path = Path(source.path)
    assert (path.parent, path.read_bytes()) == (root.sessions.paths(session).desktop, PDF)


@pytest.mark.parametrize("in_its_own_file", [False, True])
def test_a_sub_agents_steps_are_a_session_below_its_parent(root, bring, in_its_own_file):
    main, side = Claude().user("go").call("task"), {"isSidechain": True}
    helper = Claude(start=START + 5000) if in_its_own_file else main
    helper.user("Find the bug", "s1", None, **side).call("grep", "r", uuid="s2", **side)
    helper.result("grep", "a.py", uuid="s3", **side).reply("In a.py", "last", uuid="s4", **side)
    logs = dict.fromkeys([main.result("task", "In a.py", after="a1"), helper])
    report = bring(*logs)
    parent, child = report.sessions
    meta = root.sessions.meta(child)
    assert (meta.parent_id, meta.title, report.input) == (parent, "Sub-agent: Find the bug", 300)
    assert (texts(root, child)[-1], calls(root, child)[0].output) == ("In a.py", "a.py")
    assert (texts(root, parent), bring(*logs).sessions) == (["go", ""], [])


def test_codex_keeps_sub_agents_reports_and_cache_writes(root, bring):
    main = Codex().user("go").item("agent_message", author="b", content=[{"text": "Found it"}])
    main.item("message", role="user", content=[{"text": "<skill>How to deploy</skill>"}])
    usage = {"input_tokens": 90, "cache_write_input_tokens": 40, "output_tokens": 5}
    main.reply("done").add(type="token_usage_record", payload={"usage": usage})
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "a"}}}
    helper = Codex("b", start=START + 9000, source=source)
    helper.item("agent_message", content=[{"text": "Find it"}]).reply("Found it")
    parent, child = bring(main, helper).sessions
    assert (root.sessions.meta(child).parent_id, texts(root, child)) == (
        parent,
        ["Find it", "Found it"],
    )
    assert first_prompt(root, parent).context == "[b]\nFound it<skill>How to deploy</skill>"
    assert root.imports.all()[0].spent[0].cache_write == 40
