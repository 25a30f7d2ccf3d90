"""`kxen-agent` has sub-agents, which keep to its lock and are UNKNOWN after a kill."""

import threading
import time

import pytest

from kxen_desktop.store.agent.root import AgentRoot, agent_layout
from kxen_desktop.store.sessions.endings import text_of
from tests.support.agent import DEFINITION, agent, launch, lines_of
from tests.support.data import calls, connect, files_in, read_json, write
from tests.support.model_server import Call, Finish, Hold


@pytest.fixture
def task(root, server, workspace, tmp_path, data_dir):
    connect(root, server.url)
    (data_dir / "auth.json").unlink()  # With a key stored, it allows no commands.

    def arguments(capabilities):
        write(path := tmp_path / "agent.yaml", DEFINITION.replace("[read]", capabilities))
        return "--agent", path, "--workspace", workspace, "--task", "Delegate", "--allow-shell"

    return arguments


def results(lines):
    events = (it.get("event", {}) for it in lines)
    return [it["output"] for it in events if it.get("kind") == "tool_result"]


def test_sub_agents_keep_to_the_lock_and_are_billed_to_the_run(task, server, data_dir):
    server.script(Call("exec", command="echo a"), Finish(), to="Run it")
    server.script(
        Call("agent", prompt="Run it", tools=["exec"]),
        Call("agent", prompt="Write it", tools=["write"]),
        Call("agent", prompt="Think", role="planning"),
        Finish(),
    )
    ran, no_tool, no_role = results(agent(*task("[agent, read, exec]")))
    assert (ran, "cannot be given write" in no_tool) == ("OK", True)
    assert no_role.endswith("must be one of: execution.")
    tools = server.asked_by("Run it")[0].body["tools"]
    assert [it["function"]["name"] for it in tools] == ["read", "exec"]
    assert any(it.endswith("shell-audit.jsonl") for it in files_in(data_dir / "agent"))
    (entry,) = read_json(data_dir / "agent/usage-attempts.usage.json").values()
    assert entry["input"] == 40


def test_it_is_not_offered_unless_the_lock_names_it(task, server):
    server.script(Call("agent", prompt="Work"), Finish())
    assert results(agent(*task("[read]"))) == ["ERROR: There is no such tool."]


def test_results_are_told_in_the_replys_order(task, server, data_dir):
    def once_the_second_has_ended(_):
        (journal,), deadline = data_dir.rglob("tools.json"), time.monotonic() + 60
        while "outcome_known" not in journal.read_text():
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return "a"

    server.script(once_the_second_has_ended, Finish(), to="Task a")
    server.script("b", Finish(), to="Task b")
    server.script(*(Call("agent", prompt=f"Task {it}") for it in "ab"), Finish())
    assert results(agent(*task("[agent]"))) == ["a", "b"]


def test_a_kill_leaves_each_running_one_unknown_and_none_is_repeated(task, server, root, workspace):
    barrier = threading.Barrier(2, (both := threading.Event()).set, 60)
    for name in "ab":
        server.script("Looking", Call("read", path="none"), Finish(), to=f"Task {name}")
        server.script(lambda _: (barrier.wait(), "")[1], Hold(), to=f"Task {name}")
    server.script(*(Call("agent", prompt=f"Task {it}") for it in "ab"), Finish())
    process = launch(*task("[agent, read]"))
    assert both.wait(60)
    process.kill()
    started = lines_of(process, None)[1]
    session, run = started["session_id"], started["run_id"]

    again = "--resume", session, "--workspace", workspace, "--allow-shell"
    first, second = agent(*again, status=1)[1]["operation_ids"]
    for operation, output in ((second, "b"), (first, "a")):
        agent("run", "resolve", session, run, operation, "--output", output)
    assert agent(*again)[-1]["result"]["status"] == "completed"
    state = AgentRoot(agent_layout(root.layout, None, {}))
    assert ([it.output for it in calls(state, session)], len(server.chats)) == (["a", "b"], 6)
    files = list(state.sessions.paths(session).desktop.glob("sub-agent-*"))
    for path in files:
        steps = state.sub_agents.reader(session, path.stem.removeprefix("sub-agent-")).read()
        assert (text_of(steps.messages[1]), steps.closing) == ("Looking", None)
    assert len(files) == 2


def test_a_long_run_keeps_its_journal_small_and_leaves_it_whole(task, server, data_dir, workspace):
    sizes = []
    server.on_request = lambda _: sizes.extend(
        it.stat().st_size for it in data_dir.rglob("tools.json")
    )
    for number in range(20):
        write(workspace / f"{number}.txt", f"line {number}\n" * 400)
        server.script(Call("read", path=f"{number}.txt"), Finish())
    outputs = results(agent(*task("[read]")))
    (journal,) = data_dir.rglob("tools*.json*")
    stored = [(it["phase"], it["output"]) for it in read_json(journal)["operations"]]
    assert stored == [("settled", it) for it in outputs]
    assert max(sizes) < journal.stat().st_size / 4
