import json
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.store.goals.records import GoalBudget, GoalContract
from kxen_desktop.store.workflows.journal import call_key, digest
from kxen_desktop.store.workflows.store import Progress
from tests.support.data import calls, connect, decisions, spent, write
from tests.support.model_server import Call, Finish, Hold, Refuse
from tests.support.processes import KXENCTL, kxenctl, kxenctl_json, wait_until

FAN = """
export const meta = {name: "Review", phases: [{title: "Read"}, {title: "Sum up"}]};
phase("Read");
const seen = await parallel(["<a>", "<b>"].map(it => () => agent("review", it)));
phase("Sum up");
log("read", seen.length);
return seen;
"""


@pytest.fixture
def run(engine, root, server, session):
    connect(root, server.url)

    def start(script, run_id="nightly"):
        progress = Progress(run_id=run_id, name="", script=script)
        return engine.workflows().run_alone(session, progress, CancelToken())[0]

    return start


def test_keys_are_those_of_kxen():
    name = digest("ses_1", "nightly")
    assert name == "fd985de0b03542371b81a94f27b68b2278ac421ad459a13395d392be3ac18939"
    assert call_key(name, "return 1", "review", "check a.py", "", 0).startswith("a01a1a3df00b9ce6")


def test_calls_run_side_by_side_and_a_second_run_pays_for_none(run, root, server, session):
    server.script(hold := Hold(), "A", Finish(), to="<a>")
    server.script("B", Finish(), to="<b>")
    server.on_request = lambda it: hold.release() if "<b>" in str(it.body) else None
    assert run(FAN) == run(FAN) == "## result 1\n\nA\n\n## result 2\n\nB"
    assert (len(server.chats), spent(root), root.findings()) == (2, (20, 10, 0), [])
    lines = root.workflows().journal(session, "nightly").path.read_text().splitlines()
    assert list(json.loads(lines[-1])) == ["key", "occurrence", "phase", "result", "schema", "ts"]
    run(FAN, "another")
    assert len(server.chats) == 4


@pytest.mark.parametrize(("first", "then"), [("\n", "\r\n"), ("\r\n", "\n")])
def test_a_script_saved_with_other_line_ends_pays_for_nothing_twice(run, server, first, then):
    script = "const a = await agent(`one\ntwo`);\nreturn a"
    assert run(script.replace("\n", first)) == run((script + "\n").replace("\n", then)) == "OK"
    assert len(server.chats) == 1
    run(script + ";")
    assert len(server.chats) == 2


def test_equal_calls_are_told_apart_by_their_order(run, server):
    for text in "AB":
        server.script(text, Finish())
    script = "return await agent('x') + await agent('x')"
    assert run(script) == run(script) == "AB"


def test_tools_ask_as_ever_and_a_denied_one_is_asked_again(run, answers, workspace, root, session):
    script = "return await tool('write', {path: 'a', content: 'é'}).catch(it => it.message)"
    answers.append(Decision("deny", "Not now"))
    assert run(script) == "The user denied this. Not now"
    run(script)
    (workspace / "a").unlink()
    run(script)
    assert (decisions(root, session), (workspace / "a").exists()) == (["deny", "allow"], False)


def test_the_mode_holds_and_no_script_starts_another(run, root, session):
    root.options.set(session, mode="plan")
    script = (
        "return await tool('%s', {command: 'echo', script: 'return 1'}).catch(it => it.message)"
    )
    assert "mode does not allow" in run(script % "exec")
    assert "no such tool" in run(script % "workflow")


def test_a_failure_is_repeated_only_if_it_did_no_work(run, server, root):
    script = "return (await parallel([() => agent('<a>'), () => agent('<b>')])).map(it => it.error)"
    server.script(Refuse(500, "broke"), to="<a>")
    server.script(Refuse(401, "no key"), to="<b>")
    assert "no key" in run(script)
    again = run(script)
    assert ("broke" in again, "no key" in again) == (True, False)
    assert (len(server.asked_by("<a>")), len(server.asked_by("<b>")), root.findings()) == (1, 2, [])


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("while (true) {}", "time limit of 2 s"),
        ("for (;;) { log('x'); await 0 }", "time limit of 2 s"),
        ("const a = []; for (;;) a.push('x'.repeat(1e5) + a.length)", "memory limit of 16 MB"),
        ("const a = []; for (;;) a.push({a: [a.length]})", "memory limit of 16 MB"),
        ("const f = () => f() + 1; return f()", "stack"),
        ("await new Promise(() => {})", "can never happen"),
        ("for (;;) tool('none')", "without end"),
        ("const a = 1;\nreturn a.b.c", r"TypeError.*\(line 2\)"),
        ("\n\nreturn (", "SyntaxError"),
        ("1 + 1", "returned nothing"),
        ("return await import('os')", "could not load module"),
        ("return await parallel([1])", "array of functions"),
    ],
)
def test_a_bad_script_is_stopped_with_its_cause(run, root, script, words):
    seconds = 2 if "time limit" in words else 60
    root.settings.set_values(("sandbox",), workflow_timeout_seconds=seconds, memory_limit_mb=16)
    with pytest.raises(KxenError, match=words):
        run(script)
    assert not [it for it in psutil.Process().children() if "javascript" in str(it.cmdline())]


def test_a_script_has_no_way_out_but_its_primitives(run):
    names = ("std", "os", "require", "fetch", "process", "send")
    assert run(f"return [{', '.join(f'typeof {it}' for it in names)}].join('')") == "undefined" * 6
    assert run("return `${CONSTRAINTS.max_agents} ${Object.isFrozen(CONSTRAINTS)}`") == "32 true"


def test_the_calls_of_a_run_are_limited(run, server):
    jobs = "Array.from({length: 34}, (_, it) => () => agent('' + it))"
    assert run(f"return (await parallel({jobs})).filter(it => it.__failed).length") == "2"
    assert len(server.chats) == 32


def test_the_model_gets_the_result_with_phases_and_calls(use):
    output = use(
        Call("workflow", script="phase('Look'); return {a: await tool('glob', {pattern: '*'})}")
    )
    assert output.startswith("## a\n")
    assert output.endswith("done\nPhase: Look\n- tool glob *: done")


def test_cancelling_leaves_the_open_call_unknown(root, server, session, send_and_stop):
    connect(root, server.url)
    server.script(hold := Hold(), to="<a>")
    server.script(Call("workflow", script="return await agent('<a>')"), Finish())
    send_and_stop(hold.reached)
    assert calls(root, session)[0].result.was_stopped
    assert [(it.kind, it.evidence.excerpt) for it in root.findings()] == [("unknown", "<a>")]


def test_a_killed_run_resumes_and_repeats_nothing_unasked(root, server, session, tmp_path):
    connect(root, server.url)
    root.close()
    script = "const a = await agent('<a>'); return a + await agent('<b>')"
    file = write(tmp_path / "a.js", "\ufeff" + script)
    command = "workflow", "run", file, "--session", session, "--run-id", "r"
    server.script("A", Finish(), to="<a>")
    server.script(hold := Hold(), to="<b>")
    with subprocess.Popen([*KXENCTL, *map(str, command)]) as process:
        assert hold.reached.wait(60)
        assert kxenctl_json("recovery", "list") == [], "it is only running"
        process.kill()
    assert "UNKNOWN" in kxenctl(*command, status=1).stderr
    (finding,) = kxenctl_json("recovery", "list")
    assert (finding["actions"], len(server.chats)) == (["acknowledge", "allow-again"], 2)
    kxenctl("recovery", "resolve", finding["id"], "allow-again")
    assert kxenctl_json(*command)["result"] == "AOK"
    assert (kxenctl_json("recovery", "list"), len(server.chats)) == ([], 3)


def test_an_endless_script_ends_with_its_parent(root, session, tmp_path, workspace):
    root.close()
    file = write(tmp_path / "a.js", "await tool('write', {path: 'a', content: ''}); for (;;) {}")
    command = "workflow", "run", str(file), "--session", session, "--run-id", "r", "--yes"
    with subprocess.Popen([*KXENCTL, *command]) as process:
        wait_until(lambda: len(root.workflows().journal(session, "r").read()) == 1)
        wait_until(lambda: not root.workflows().journal(session, "r").unfinished())
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()

    def has_ended(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert children
    wait_until(lambda: all(map(has_ended, children)), 10)


def test_a_damaged_journal_is_a_finding_and_pays_for_nothing(run, root, server, session):
    write(root.workflows().journal(session, "nightly").path, "{}\n")
    with pytest.raises(KxenError, match="line 1"):
        run(FAN)
    assert ([it.kind for it in root.findings()], server.chats) == (["damaged"], [])


def test_answers_are_replayed_in_the_order_in_which_they_came(run, root, server, session):
    journal = root.workflows().journal(session, "nightly")
    server.script(hold := Hold(), "A", Finish(), to="<a>")
    server.script("B", Finish(), to="<b>")
    root.feed.subscribe(
        lambda _: any(it.result for it in journal.read().values()) and hold.release()
    )
    script = """const came = [];
        await parallel(["<a>", "<b>"].map(it => async () => came.push(await agent(it))));
        return await agent(came.join("")) + came.join("")"""
    assert (run(script), run(script), len(server.chats)) == ("OKBA", "OKBA", 3)


def test_the_same_script_sent_again_resumes_an_unfinished_run(use, server, root):
    server.script("Half", to="<b>")  # The stream ends with no word of finishing.
    server.script("A", Finish(), to="<a>")
    call = Call("workflow", script="return await agent('<a>') + await agent('<b>')")
    assert ("broke off" in use(call), "UNKNOWN" in use(call)) == (True, True)
    assert (len(server.asked_by("<a>")), len(server.asked_by("<b>"))) == (1, 1)
    assert [it.kind for it in root.findings()] == ["unknown"]


def test_agents_stop_at_the_budget_of_the_goal(run, root, server, session):
    contract = GoalContract(objective="a", completion_criteria="b", budget=GoalBudget(tokens=10))
    root.goals.resume(root.goals.create(session, contract).id)
    with pytest.raises(KxenError, match="budget"):
        run("return await agent('a') + await agent('b')")
    assert len(server.chats) == 1


def test_its_clock_stands_while_an_approval_waits(run, root, answers):
    root.settings.set_values(("sandbox",), workflow_timeout_seconds=3)
    answers.append(lambda: time.sleep(3.5) or Decision("allow"))
    assert "late" in run("return await tool('exec', {command: 'echo late'})")


def test_the_manuals_example_pays_only_for_files(run, server, workspace):
    manual = (Path(__file__).parents[2] / "docs/teams.md").read_text("utf-8")
    script = manual.partition("```js\n")[2].partition("```")[0]
    run(script)
    assert server.chats == []
    write(workspace / "a.py", "")
    run(script, "another")
    assert (len(server.asked_by("Review a.py")), len(server.chats)) == (1, 2)


@pytest.mark.parametrize(
    "script",
    [
        "await agent('a'); return await agent(`b ${1}`, {role: 'reviewer'})",
        'await agent("a"); return await agent("reviewer", "b")',
        "const role = 'reviewer'; await parallel([() => agent(role, 'a')]); return agent('b')",
    ],
)
def test_an_unknown_role_is_refused_before_anything_is_paid(run, root, server, script):
    with pytest.raises(KxenError, match=r"no role “reviewer”.* review,"):
        run(script)
    assert (server.chats, root.findings()) == ([], [])


def test_a_role_of_the_users_or_one_that_is_only_quoted_is_no_mistake(run, root):
    root.settings.set_values(("roles", "cheap"), **dict(root.settings.config().roles["chat"].ref))
    script = """// agent('x', 'y')
        const people = [{role: 'user'}];
        return await agent("Explain agent('x', {role: 'y'})", {role: 'cheap'})"""
    assert run(script) == "OK"
