import json
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.reports.usage import usage_csv, usage_report
from kxen_desktop.store.search.query import SearchQuery
from tests.support.data import files_in, say, spent, texts
from tests.support.foreign import REAL, Claude, Codex, run_import
from tests.support.processes import kxenctl, kxenctl_json

needs_real = pytest.mark.skipif(not REAL.is_dir(), reason="the real transcripts are not here")


def conversation(name="a"):
    return Claude(name).user("one 世界").reply("ONE").user("two").reply("TWO")


@needs_real
@pytest.mark.parametrize(
    ("pattern", "sessions", "tokens_in", "tokens_out"),
    [
        ("claude-code/1af7fc5e*", 1, 93 + 12698 + 103219, 953),
        ("claude-code/5c0375b4*", 3, 129 + 47747 + 324259, 3629),
        ("claude-code/7f2abd2d*", 1, 74 + 5158 + 93553, 844),
        ("claude-code/agent-0c4c3cf8*", 0, 487, 130),
        ("claude-code/73fea258*", 1, 28 + 12427 + 57831, 1383),
        ("codex/rollout-2025-12-09*", 1, 26740, 408),
        ("codex/rollout-2026-08-31*", 1, 58474, 469),
    ],
)
def test_real_transcripts_give_their_totals_once(
    root, tmp_path, pattern, sessions, tokens_in, tokens_out
):
    (path,) = REAL.glob(pattern)
    report = run_import(root, path.parent.name, path)
    assert (len(report.sessions), report.input, report.output) == (sessions, tokens_in, tokens_out)
    assert not report.skipped
    for again in (path, shutil.copy(path, tmp_path / "copy.jsonl")):
        report = run_import(root, path.parent.name, again)
        assert (report.sessions, report.extended, report.input, report.output) == ([], [], 0, 0)


@needs_real
@pytest.mark.parametrize("tool", ["claude-code", "codex"])
def test_every_kind_of_record_gives_sound_sessions(root, tool):
    before = files_in(REAL / tool)
    report = run_import(root, tool, REAL / tool)
    assert len(report.sessions) >= 5
    assert all(texts(root, it) for it in report.sessions)
    assert (root.findings(), files_in(REAL / tool)) == ([], before)


@pytest.mark.parametrize(
    "saved",
    [
        lambda it: b"\xef\xbb\xbf" + it.replace(b"\n", b"\r\n\r\n").rstrip(),
        lambda it: it.decode().encode("utf-16"),
        lambda it: it.replace(b"\n", b"", 1),
        lambda it: it.replace(b"\n", b"\n" + bytes(500)),
    ],
    ids=["bom-crlf", "utf-16", "joined", "nul"],
)
def test_a_file_that_lacks_nothing_imports_whole(root, tmp_path, saved):
    (tmp_path / "a.jsonl").write_bytes(saved(conversation().data()))
    report = run_import(root, "claude-code", tmp_path / "a.jsonl")
    assert (texts(root, *report.sessions), report.skipped) == (
        ["one 世界", "ONE", "two", "TWO"],
        [],
    )


def test_cut_records_are_named_and_the_rest_is_kept(root, tmp_path):
    one, answer, two, last = conversation().data().splitlines(keepends=True)
    (tmp_path / "a.jsonl").write_bytes(one + answer[:-30] + two + b"[" * 9999 + b"\n" + last[:40])
    report = run_import(root, "claude-code", tmp_path / "a.jsonl")
    assert texts(root, *report.sessions) == ["one 世界", "two"]
    assert [(it.lines, it.reason[-7:]) for it in report.skipped] == [(3, "2, 3, 4")]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=3,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.data())
def test_a_value_of_any_type_anywhere_breaks_nothing(root, tmp_path, data):
    claude = Claude().user("go").call("ls").result("ls", [{"type": "text", "text": "a"}])
    codex = Codex().turn("go").item("function_call", name="a", call_id="1", arguments="{}")
    tool, log = data.draw(st.sampled_from([("claude-code", claude), ("codex", codex)]))
    holder = log.records[data.draw(st.integers(0, len(log.records) - 1))]
    while True:
        key = data.draw(
            st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder)))
        )
        if not isinstance(holder[key], dict | list) or data.draw(st.booleans()):
            break
        holder = holder[key]
    holder[key] = data.draw(JSON)
    report = run_import(root, tool, log.save(tmp_path / f"{len(list(tmp_path.iterdir()))}.jsonl"))
    assert not report.skipped
    assert all(texts(root, it) for it in report.sessions)


def test_what_was_written_here_is_kept_and_new_messages_branch_off(root, tmp_path):
    log, path = conversation(), tmp_path / "a.jsonl"
    (session,) = run_import(root, "claude-code", log.save(path)).sessions
    say(root, session, "mine")
    (branch,) = run_import(root, "claude-code", log.user("three").save(path)).sessions
    assert run_import(root, "claude-code", log.reply("THREE").save(path)).extended == [branch]
    assert (texts(root, session)[4:], texts(root, branch)[4:]) == (["mine"], ["three", "THREE"])
    root.search.refresh(CancelToken())
    assert len(root.search.find(SearchQuery("TWO"))) == 2


def test_a_deleted_session_comes_back_only_with_something_new(root, tmp_path, trash):
    log = conversation()
    (session,) = run_import(root, "claude-code", log.save(tmp_path / "a.jsonl")).sessions
    root.deletions.delete(session)
    assert run_import(root, "claude-code", log.save(tmp_path / "b.jsonl")).sessions == []
    (again,) = run_import(
        root, "claude-code", log.user("three").save(tmp_path / "b.jsonl")
    ).sessions
    assert (again != session, len(texts(root, again))) == (True, 5)


def test_tokens_are_charted_as_imported_and_stay_out_of_the_ledger(root, tmp_path):
    run_import(root, "claude-code", conversation().save(tmp_path / "a.jsonl"))
    report = usage_report(root)
    (cell,) = report.cells
    assert (cell.imported_from, cell.model, cell.spent.input, cell.spent.cached) == (
        "Claude Code",
        "claude-test",
        200,
        120,
    )
    assert usage_csv(report.cells).rstrip().endswith(",Claude Code,")
    assert (report.total.tokens, spent(root)) == (0, (0, 0, 0))
    assert not (root.layout / "usage.json").exists()


def test_a_cancel_keeps_whole_sessions_and_the_next_import_does_the_rest(root, tmp_path):
    for name in "abc":
        conversation(name).save(tmp_path / "in" / f"{name}.jsonl")
    cancel = CancelToken()
    first = run_import(
        root,
        "claude-code",
        tmp_path / "in",
        cancel,
        progress=lambda it: it > 0.5 and cancel.cancel(),
    )
    rest = run_import(root, "claude-code", tmp_path / "in")
    assert (first.was_cancelled, len(first.sessions), len(rest.sessions)) == (True, 1, 2)
    assert first.input + rest.input == 600


def test_the_command(tmp_path):
    folder = conversation().save(tmp_path / "in" / "a.jsonl").parent
    other = Codex().turn("hi").save(folder / "other.jsonl")
    result = kxenctl_json("import", "claude-code", folder)
    assert (len(result["sessions"]), result["skipped"], result["input"], result["output"]) == (
        1,
        1,
        200,
        10,
    )
    assert [it["session_id"] for it in kxenctl_json("search", "世界")][-1:] == result["sessions"]
    assert (
        "not a transcript of Claude Code"
        in kxenctl("import", "claude-code", other, status=1).stderr
    )
    assert "does not exist" in kxenctl("import", "codex", tmp_path / "no", status=1).stderr
    assert "New sessions: 1." in kxenctl("import", "codex", other).stdout
    assert json.loads(kxenctl("usage", "--json").stdout)["input"] == 0
