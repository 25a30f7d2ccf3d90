"""A sub-agent has a fresh context, no more rights than its caller, and steps that are kept."""

import threading

import pytest

from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.sessions.endings import Outcome, split_ending, text_of
from kxen_desktop.store.sessions.records import calls_in
from tests.support.data import MODEL, calls, connect, decisions, write
from tests.support.model_server import Call, Drop, Finish, Hold, Refuse


def steps_of(root, session, at=0):
    return root.sub_agents.reader(session, calls(root, session)[at].sub_agent_id).read()


def offered(request):
    return [it["function"]["name"] for it in request.body["tools"]]


@pytest.fixture
def delegated(use, server, workspace):
    write(workspace / "a.txt", "the word")
    server.script("Looking", Call("read", path="a.txt"), Finish(), to="Find it")
    server.script("It is in a.txt", Finish(), to="Find it")
    return use(Call("agent", name="finder", prompt="Find it"))


def test_it_reports_from_a_fresh_context_and_is_billed(delegated, root, session, server, stored):
    assert delegated == "It is in a.txt"
    first = server.asked_by("Find it")[0]
    assert (first.texts[-1], offered(first)) == (("user", "Find it"), ["read", "glob", "grep"])
    assert ("user", "question") not in first.texts
    assert "the word" not in str(server.chats[-1].body)
    steps = steps_of(stored, session)
    assert list(map(text_of, steps.messages)) == ["Find it", "Looking", "It is in a.txt"]
    assert calls_in(steps.messages[1])[0].output.endswith("the word")
    assert root.usage.ledger.read()[session].input == 40


def test_several_work_at_once(use, server):
    barrier = threading.Barrier(3, timeout=30)
    for name in "abc":
        server.script(lambda _, it=name: (barrier.wait(), it)[1], Finish(), to=f"Task {name}")
    assert use(*(Call("agent", prompt=f"Task {it}") for it in "abc")) == ["a", "b", "c"]


def test_one_that_may_write_keeps_its_place_and_asks_under_its_name(
    use, root, session, server, answers
):
    server.script(Call("write", path="a.txt", content="made"), Finish(), to="Make it")
    _, read = use(
        Call("agent", name="maker", prompt="Make it", tools=["write"]), Call("read", path="a.txt")
    )
    assert read.endswith("made")
    assert [(it.asker, it.subject) for it in answers.asked] == [("maker", "write a.txt")]
    kinds = [it.parts[0].type for it in steps_of(root, session).messages]
    assert (kinds, decisions(root, session)) == (["text", "approval", "tool_call", "text"], [])


def test_it_can_use_no_tool_that_it_was_not_given(use, root, session, server, workspace):
    server.script(
        Call("write", path="a.txt", content="x"), Call("agent", prompt="More"), Finish(), to="Try"
    )
    use(Call("agent", prompt="Try"))
    outputs = [it.output for it in calls_in(steps_of(root, session).messages[1])]
    assert (outputs, list(workspace.glob("a.txt"))) == (["ERROR: There is no such tool."] * 2, [])


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"tools": ["exec"]}, "mode does not allow"),
        *(({"tools": [it]}, "no such tool") for it in ("agent", "team", "workflow", "ask_user")),
        ({"role": "reserch"}, "must be one of: execution"),
    ],
)
def test_too_much_is_refused_before_anything_is_paid(use, root, session, server, more, cause):
    root.options.set(session, mode="plan")
    assert cause in use(Call("agent", prompt="Try", **more))
    assert (len(server.chats), calls(root, session)[0].sub_agent_id) == (2, "")


def test_its_role_chooses_its_model(use, root, server):
    for role in ("execution", "review"):
        root.settings.set_values(("roles", role), provider=MODEL.provider, model=f"for-{role}")
    use(Call("agent", prompt="Task a"), Call("agent", prompt="Task b", role="review"))
    models = [server.asked_by(f"Task {it}")[0].body["model"] for it in "ab"]
    assert models == ["for-execution", "for-review"]


def test_a_failure_tells_the_caller_what_was_changed(use, server):
    server.script(Call("write", path="a.txt", content="x"), Finish(), to="Make it")
    server.script(Refuse(401), to="Make it")
    said = use(Call("agent", prompt="Make it", tools=["write"]))
    assert said.startswith("ERROR: The sub-agent did not finish.")
    assert said.endswith("- write a.txt: ok")


def test_a_dropped_reply_is_kept_and_asked_for_again(use, root, session, server):
    root.preferences.set(retries=1)
    server.script("Half", Drop(), to="Find it")
    server.script("Whole", Finish(), to="Find it")
    assert use(Call("agent", prompt="Find it")) == "Whole"
    assert list(map(text_of, steps_of(root, session).messages)) == ["Find it", "Half", "Whole"]


def test_stop_ends_them_all(root, session, server, send_and_stop):
    connect(root, server.url)
    barrier = threading.Barrier(2, (both := threading.Event()).set, 30)
    for name in "ab":
        server.script(lambda _: (barrier.wait(), "So")[1], Hold(), to=f"Task {name}")
    server.script(*(Call("agent", prompt=f"Task {it}") for it in "ab"), Finish())
    assert send_and_stop(both).outcome is Outcome.INTERRUPTED
    assert ["It was stopped." in it.output for it in calls(root, session)] == [True, True]
    endings = [split_ending(steps_of(root, session, it).closing)[1].outcome for it in (0, 1)]
    assert (endings, len(server.chats)) == ([Outcome.INTERRUPTED] * 2, 3)


def test_an_approval_that_times_out_ends_the_whole_turn(root, server, send, answers):
    connect(root, server.url)
    answers.append(Decision("timeout"))
    server.script(Call("exec", command="echo a"), Finish(), to="Run it")
    server.script(Call("agent", prompt="Run it", tools=["exec"]), Finish())
    assert (send().answered, len(server.chats)) == (False, 2)


@pytest.mark.usefixtures("delegated")
def test_its_steps_go_into_a_branch_and_through_the_trash(engine, root, session, trash):
    prompt, *_, reply = root.sessions.messages(session)
    expected = [it.parts for it in steps_of(root, session).messages]
    early, late = (engine.chat.branch(session, it.id).id for it in (prompt, reply))
    assert not list(root.sessions.paths(early).desktop.glob("sub-agent-*"))
    root.deletions.delete(session)
    assert [it.parts for it in steps_of(root, late).messages] == expected
    assert len(list(trash.rglob("sub-agent-*"))) == 1
    root.deletions.restore(session)
    assert [it.parts for it in steps_of(root, session).messages] == expected


@pytest.mark.usefixtures("shadow", "delegated")
def test_its_steps_go_with_a_rewind_and_come_back(engine, root, session):
    prompt = next(root.sessions.messages(session)).id
    engine.files.rewind(session, prompt, engine.files.preview(session, prompt).files)
    (branch,) = {it.name for it in root.sessions.folder.glob("ses_*") if it.is_dir()} - {session}
    assert (calls(root, session), len(steps_of(root, branch).messages)) == ([], 3)
    root.rewinds.undo(session)
    assert len(steps_of(root, session).messages) == 3


@pytest.mark.usefixtures("delegated")
def test_damage_is_a_finding_and_hides_no_other_step(root, session, restart):
    path = root.sessions.paths(session).sub_agent(calls(root, session)[0].sub_agent_id)
    first, rest = path.read_bytes().split(b"\n", 1)
    path.write_bytes(first + b"\nrubbish\n" + rest)
    assert len(steps_of(root, session).messages) == 3
    assert [(it.kind, it.session_id) for it in root.findings()] == [("damaged", session)]

    path.write_bytes(b"rubbish\n" + rest)
    (root := restart()).check()
    assert [it.kind for it in root.findings()] == ["damaged"]
    with pytest.raises(Damaged):
        steps_of(root, session)
