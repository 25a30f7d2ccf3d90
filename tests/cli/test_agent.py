import json
import shutil
import sys

import pytest

from kxen_desktop.cli.agent.arguments import parse
from kxen_desktop.store.agent.definition import Policy, hash_of
from kxen_desktop.store.base.json_write import pretty
from tests.support.agent import DEFINITION, agent, launch, lines_of
from tests.support.data import (
    EXPECTED,
    KEY,
    SAMPLES,
    commit_all,
    connect,
    files_in,
    git,
    needs_git,
    read_json,
    write,
)
from tests.support.mcp_server import stdio
from tests.support.model_server import Call, Finish, Hold, Raw
from tests.support.processes import kxenctl, kxenctl_json

((SAMPLE, ABOUT),) = EXPECTED["agent_sessions"].items()
BUNDLE = SAMPLES / "export" / f"{SAMPLE}.agent-bundle.json"
APPEND = Call("exec", command="echo once>> effects.txt")


@pytest.fixture
def task(root, server, workspace, tmp_path, data_dir):
    """The arguments of a new run. The app has the root open, with no key stored."""
    connect(root, server.url)
    (data_dir / "auth.json").unlink()

    def arguments(capabilities="[read]", more=""):
        write(path := tmp_path / "agent.yaml", DEFINITION.replace("[read]", capabilities) + more)
        return "--agent", path, "--workspace", workspace, "--task", "- look"

    return arguments


def ledger(data_dir):
    entries = read_json(data_dir / "agent/usage-attempts.usage.json").values()
    assert not files_in(data_dir / "agent/usage-attempts")
    return [sum(it[key] for it in entries) for key in ("input", "output", "unmetered_calls")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_hashes_are_kxens_and_qt_is_not_imported(tmp_path, encoding):
    (tmp_path / "a.yaml").write_text(DEFINITION, encoding, newline="\r\n")
    without_qt = "import sys; sys.modules['PySide6'] = None"
    (line,) = lines_of(launch("agent", "validate", tmp_path / "a.yaml", before=without_qt))
    assert line["definitionHash"].startswith("sha256:c08476710236bd80")
    assert hash_of(Policy()).startswith("sha256:050140bbdf18b9b3")


def test_a_run_beside_the_app_and_its_next(task, server, workspace, data_dir):
    write(workspace / "a.py", "x = 1")
    arguments, before = task("[read], optional: [lsp, exec]"), files_in(data_dir)
    server.script(Call("read", path="a.py"), Call("write", path="b", content="c"), Finish())
    server.script("Looks fine", Finish())
    lines = agent("run", *arguments)
    assert [it.get("event", it).get("kind", it["type"]) for it in lines] == [
        *("session_created", "run_started", *["tool_call", "tool_result"] * 2),
        *("text", "done", "run_finished"),
    ]
    result = lines[-1]["result"]
    session, run = result["sessionId"], result["runId"]
    assert (result["status"], result["finalText"], result["turns"]) == (
        "completed",
        "Looks fine",
        2,
    )
    assert [it["function"]["name"] for it in server.chats[0].body["tools"]] == ["read"]
    operations = agent("run", "show", session, run)[0]["tools"]["operations"]
    assert [(it["phase"], it["isError"]) for it in operations] == [
        ("settled", False),
        ("settled", True),
    ]
    changed = {
        it.partition("/")[0] for it, data in files_in(data_dir).items() if before.get(it) != data
    }
    assert changed - {"usage-trend.json.lock"} == {"agent", "usage-trend.json"}

    again = "--resume", session, "--workspace", workspace
    assert agent(*again, status=1)[-1]["message"].startswith("NO_PENDING_WORK")
    assert "policy" in agent(*again, "--task", "more", "--allow-shell", status=1)[-1]["message"]
    assert agent(*again, "--task", "more")[-1]["result"]["finalText"] == "OK"
    assert (len(agent("session", "show", session)[0]["runs"]), ledger(data_dir)) == (2, [30, 15, 0])


@pytest.mark.parametrize(
    ("capabilities", "more", "cause"),
    [
        ("[lsp]", "", "lsp is not offered"),
        ("[exec]", "", "does not allow exec"),
        ("[read]", "  colour: no\n", "spec.colour: is not allowed"),
        ("[read]", "  objective: 12:30\n", "a key comes twice"),
        ("[read", "", "not valid YAML"),
        ("[read]", "  output: {format: json, requiredFields: [a]}\n", "not one JSON object"),
        ("[read]", "  execution: {maxWallClockMs: 1}\n", "time limit"),
    ],
)
def test_a_failure_is_the_last_line(task, capabilities, more, cause):
    last = agent(*task(capabilities, more), status=1)[-1]
    assert (last["type"], cause in last["message"]) == ("error", True), last


@pytest.mark.parametrize(
    ("words", "command", "task"),
    [
        ("--allow-mcp --format=text --state-dir here session list", "session list", None),
        ("--state-dir here run --task run", "", ["run"]),
        ("--task run --state-dir here", "", ["run"]),
    ],
)
def test_options_may_stand_before_the_command(words, command, task):
    given = parse(words.split())
    assert (given.command, given.state_dir.name) == (command, "here")
    assert getattr(given, "task", None) == task


def test_wrong_arguments_exit_2_but_two_tasks_1(task):
    assert agent("--resume", "a", *task(), status=2) == agent("session", "show", status=2) == []
    assert "only one" in agent(*task(), "--stdin", status=1)[0]["message"]


def test_an_agent_is_drafted_and_bounded_by_the_policy(task, server, tmp_path, data_dir):
    write(policy := tmp_path / "policy.json", '{"maxTurns": 1}')
    server.script(f"Here:\n```yaml\n{DEFINITION}```", Finish())
    server.script(Call("read", path="a"), Finish())
    lines = agent(*task()[2:], "--policy", policy, status=1)
    assert (lines[-2]["result"]["status"], ledger(data_dir)) == ("failed", [20, 10, 0])
    (session,) = agent("session", "list")[0]["sessions"]
    assert session["agent"]["definition"]["spec"]["execution"]["maxTurns"] == 1


def test_a_shell_gets_no_secret_and_is_audited(task, server, tmp_path, data_dir, monkeypatch):
    write(auth := tmp_path / "auth.json", json.dumps({"custom:test": {"type": "api", "key": KEY}}))
    auth.chmod(0o600)
    for name in ("MY_TOKEN", "KEPT_SECRET", "KUBECONFIG"):
        monkeypatch.setenv(name, f"value-of-{name}")
    arguments = *task("[exec]"), "--allow-shell", "--auth-file", auth, "--pass-env", "KEPT_SECRET"
    assert "--consume-auth-file" in agent(*arguments, status=1)[0]["message"]
    server.script(
        Call("exec", command=(show := "set" if sys.platform == "win32" else "env")), Finish()
    )
    output = agent(*arguments, "--consume-auth-file")[3]["event"]["output"]
    assert (output.count("value-of-"), "value-of-KEPT_SECRET" in output) == (1, True)
    assert f"HOME={data_dir / 'agent' / 'tool-home'}" in output
    assert (KEY in str(server.chats[0].headers), auth.exists()) == (True, False)
    assert not any(KEY.encode() in it for it in files_in(data_dir).values())
    (log,) = data_dir.glob("agent/**/shell-audit.jsonl")
    assert read_json(log)["commandHash"] == hash_of(show)


def test_only_the_named_mcp_server_starts(root, task, server, data_dir):
    root.mcp.add({"a": stdio(), "b": stdio()})
    server.script(Call("mcp__a__add", a=1, b=2), Finish())
    patient = "import kxen_desktop.engine.workspace.mcp_servers as it; it.WAIT_SECONDS = 90"
    lines = lines_of(launch(*task("[mcp__a__add]"), "--allow-mcp", before=patient))
    assert lines[3]["event"]["output"] == "3"
    assert read_json(data_dir / "agent/mcp-launch-audit.jsonl")["category"] == "mcp_stdio_launch"


def test_of_two_processes_one_wins_and_a_live_attempt_is_left_alone(
    task, server, workspace, data_dir
):
    session = agent(*task())[0]["session_id"]
    server.script(hold := Hold(), "won", Finish())
    racers = [launch("--resume", session, "--workspace", workspace, "--task", it) for it in "ab"]
    assert hold.reached.wait(60)
    for other in [launch(*task()) for _ in range(2)]:
        lines_of(other)
    assert len(files_in(data_dir / "agent/usage-attempts")) == 1
    hold.release()
    assert sorted(lines_of(it, None)[-1]["type"] for it in racers) == ["error", "run_finished"]
    assert ledger(data_dir) == [40, 20, 0]


def test_a_call_that_is_killed_is_unknown_until_it_is_resolved(task, server, workspace, data_dir):
    dies = (
        "import os, kxen_desktop.engine.agent.journal as it\n"
        "it.OperationJournal.finished = lambda *_: os._exit(9)"
    )
    call = {"id": "call_1", "function": {"name": APPEND.name, "arguments": APPEND.arguments}}
    for _ in range(2):  # The resumed model asks for it again, under the same id.
        server.script(Raw({"choices": [{"delta": {"tool_calls": [call]}}]}), Finish())
    started = lines_of(launch(*task("[exec]"), "--allow-shell", before=dies), 9)[1]
    names = started["session_id"], started["run_id"]
    (finding,) = kxenctl_json("recovery", "list")
    again = "--resume", names[0], "--workspace", workspace, "--allow-shell"
    assert agent(*again, status=1)[1]["operation_ids"] == [finding["subject"]]
    assert len(server.chats) == 1
    agent("run", "resolve", *names, finding["subject"], "--output", "It was appended")
    assert agent(*again)[-1]["result"]["status"] == "completed"
    assert "It was appended" in str(server.chats[1].body)
    assert (workspace / "effects.txt").read_text().split() == ["once"]
    assert (kxenctl_json("recovery", "list"), ledger(data_dir)) == ([], [30, 15, 0])


def test_kxens_session_loads_and_exports_as_kxen_does(kxen_data, stored, tmp_path):
    (line,) = agent("session", "show", SAMPLE)
    assert line["dcp"]["agent"]["definitionHash"] == ABOUT["definition_hash"]
    assert {it["runId"]: it["status"] for it in line["runs"]} == {
        key: it["status"] for key, it in ABOUT["runs"].items()
    }
    agent("session", "export", SAMPLE, "--output", tmp_path / "out.json")
    assert read_json(tmp_path / "out.json") == read_json(BUNDLE)
    path = kxen_data / f"agent/sessions/{SAMPLE}/dcp/session.json"
    assert pretty(stored.agent_runs.store.session(SAMPLE)) == path.read_bytes()
    (finding,) = stored.agent_runs.findings()
    kxenctl("recovery", "resolve", finding.id, "acknowledge")
    assert stored.agent_runs.findings() == []
    path.write_bytes(path.read_bytes().replace(b"Search before", b"Guess before"))
    assert "definitionHash" in stored.agent_runs.findings()[0].evidence.cause
    assert agent("session", "list")[0]["sessions"] == []


def test_a_bundle_is_verified_and_imported_once(workspace, tmp_path):
    (forged := tmp_path / "b.json").write_bytes(
        BUNDLE.read_bytes().replace(b"Search b", b"Guess b")
    )
    here = "--workspace", workspace, "--state-dir", tmp_path / "state"
    assert "definitionHash" in agent("session", "import", forged, *here, status=1)[0]["message"]
    assert agent("session", "import", BUNDLE, *here)[0]["session"]["sessionId"] == SAMPLE
    assert "already" in agent("session", "import", BUNDLE, *here, status=1)[0]["message"]
    assert agent("--resume", SAMPLE, *here, status=1)[1]["type"] == "run_input_required"


def test_a_session_is_bound_to_its_repository_and_branch(task, workspace, tmp_path):
    needs_git()
    write(workspace / "a", "a")
    commit_all(workspace)
    git(workspace, "remote", "add", "origin", "https://me:secret@example.test/a.git")
    started = agent(*task())[1]
    session, at = started["session_id"], f"{started['run_id']}_final"
    branch = agent("session", "fork", session, "--at", at, "--worktree", "try")[0]["session"]
    assert (branch["runIds"], branch["workspace"]["git"]["branch"]) == ([], "kxen/try")
    assert branch["workspace"]["identity"] == hash_of(hash_of("https://example.test/a.git"))

    moved = shutil.copytree(workspace, tmp_path / "moved")
    again = "--resume", session, "--task", "more", "--workspace"
    for folder, cause in ((tmp_path, "another workspace"), (moved, "--rebind-workspace")):
        assert cause in agent(*again, folder, status=1)[0]["message"]
    agent(*again, moved, "--rebind-workspace")
    git(moved, "checkout", "-b", "other")
    assert "branch" in agent(*again, moved, status=1)[0]["message"]


def test_a_kill_in_the_last_turn_uses_up_none(task, server, workspace, data_dir):
    server.script(hold := Hold())
    process = launch(*task(more="  execution: {maxTurns: 1}\n"))
    assert hold.reached.wait(60)
    process.kill()
    session = lines_of(process, None)[0]["session_id"]
    result = agent("--resume", session, "--workspace", workspace)[-1]["result"]
    assert (result["turns"], ledger(data_dir)) == (1, [10, 5, 1])
