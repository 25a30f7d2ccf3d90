import json

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.sessions.earlier_prompts import earlier_prompts
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.goals.records import GoalBudget, GoalContract
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.prompt import Prompt
from tests.support.data import EXPECTED, MODEL, calls, connect, read_json, spent
from tests.support.model_server import Call, Drop, Finish, unused_url
from tests.support.processes import kxenctl, kxenctl_json

EVIDENCE = "ran pytest: 12 passed in 0.4s"
WORK = Call("glob", pattern="*")


def claim(evidence=EVIDENCE):
    return Call("goal", action="complete", evidence=evidence), Finish()


def verdict(passes):
    return json.dumps([{"index": 1, "pass": passes, "reason": "seen"}]), Finish()


@pytest.fixture
def start(root, engine, session, server):
    connect(root, server.url)

    def run(**budget):
        terms = GoalContract(
            objective="Fix login",
            completion_criteria="- [ ] tests pass",
            budget=GoalBudget(**budget),
        )
        goal = root.goals.create(session, terms)
        engine.goals.resume(session, goal.id)
        return goal.id

    return run


@pytest.fixture
def work(root, engine, session):
    """As the window does. Returns the goal once the session stops."""

    def run():
        while turn := engine.chat.pursue_goal(session, CancelToken()):
            if not split_ending(turn.execute())[1].answered:
                break
        return root.goals.shown_in(session)

    return run


def test_the_hashes_are_kxens():
    identity = GoalContract(objective="Fix login", completion_criteria="tests pass").identity(
        EVIDENCE
    )
    assert (identity.contract_sha256[:12], identity.evidence_sha256[:12]) == (
        "c12b198af34c",
        "6807b6d6d548",
    )


def test_it_works_on_until_the_grader_agrees(root, server, start, work, data_dir):
    goal_id = start()
    for steps in ((WORK, Finish()), ("Half way", Finish()), claim(), verdict(True)):
        server.script(*steps)
    goal = work()
    assert (goal.status, goal.turns_used, goal.verification_evidence) == ("complete", 2, EVIDENCE)
    assert (goal.tokens_used, spent(root)) == (4 * 15, (50, 25, 0))  # Not the summing up.
    assert "Fix login" in server.chats[0].body["messages"][0]["content"]
    assert "1. tests pass" in server.chats[3].texts[0][1]
    stored = read_json(data_dir / f"goals/{goal_id}.json")
    assert stored["completion_attempt"]["outcome"]["scores"] == [
        {"criterion": "tests pass", "pass": True, "reason": "seen"}
    ]
    assert stored["completion_attempt"]["usage"] == {"kind": "known", "input": 10, "output": 5}
    assert "metering_receipts" not in stored
    assert [list(it) for it in read_json(data_dir / "usage.json").values()] == [
        ["input", "output", "unmetered_calls"]
    ]


def test_the_same_evidence_is_never_paid_for_twice(root, session, server, start, work):
    goal_id = start(turns=2)
    other = "read the log, which shows no failure"
    for steps in (claim(), verdict(False), claim(), ("Not yet", Finish())):
        server.script(*steps)
    for steps in (claim(other), ("?", Finish()), claim("done"), claim()):
        server.script(*steps)
    assert work().status == "budget_limited"
    graded = [it for it in server.chats if "Evidence:" in it.texts[0][1]]
    refused, again, garbled, empty, earlier = (it.output for it in calls(root, session))
    assert (len(graded), again) == (2, refused)
    assert ("concrete" in empty, "tests pass: seen" in refused) == (True, True)
    assert ("one verdict" in garbled, "graded before" in earlier) == (True, True)
    assert root.goals.adjust(goal_id).completion_attempt is None


@pytest.mark.parametrize(("budget", "requests"), [({"tokens": 30}, 2), ({"turns": 1}, 4)])
def test_a_budget_stops_it_and_adjusting_goes_on(
    root, engine, session, server, start, work, budget, requests
):
    goal_id = start(**budget)
    for _ in range(3):
        server.script(WORK, Finish())
    goal = work()
    assert (goal.status, len(server.chats)) == ("budget_limited", requests)
    engine.goals.resume(session, goal_id)
    assert (work().status, len(server.chats)) == ("budget_limited", requests)
    root.goals.adjust(goal_id, goal.contract.model_copy(update={"budget": GoalBudget()}))
    engine.goals.resume(session, goal_id)
    assert (work().status, work().block_reason) == (
        "blocked",
        "The model used no tool, or none worked.",
    )


def test_time_counts_but_not_while_it_is_paused(root, start, work, server, monkeypatch):
    goal = root.goals.pause(start(wall_clock_ms=60_000))
    later = goal.paused_at + 3_600_000
    for module in ("store.goals.store", "engine.goals.pursuit"):
        monkeypatch.setattr(f"kxen_desktop.{module}.now_ms", lambda: later)
    assert root.goals.resume(goal.id).status == "active"
    later += 60_000
    assert (work().status, server.chats) == ("budget_limited", [])


def test_an_unknown_cost_can_use_up_a_token_budget_but_a_dead_server_does_not(
    root, server, start, work
):
    goal_id = start(tokens=10_000)
    connect(root, unused_url())
    assert (work().status, server.chats) == ("active", [])
    connect(root, server.url)
    server.script("half", Drop())
    assert (work().status, work().tokens_held_back > 10_000) == ("budget_limited", True)
    goal = root.goals.adjust(goal_id)
    assert (goal.status, goal.acknowledged_unmetered_calls) == ("active", 1)


def test_the_model_can_ask_for_the_user(server, start, work):
    start()
    server.script(Call("goal", action="blocked", reason="I need the password"), Finish())
    assert (work().status, work().block_reason) == ("blocked", "I need the password")


def test_a_goal_needs_terms_tools_and_a_free_session(root, session, start):
    with pytest.raises(Invalid, match="at least one"):
        root.goals.create(session, GoalContract(objective="a", completion_criteria=" \n"))
    root.options.set(session, mode="chat")
    with pytest.raises(Invalid, match="needs tools"):
        start()
    with pytest.raises(Invalid, match="already"):
        start()


def test_kxens_goals_end_as_kxen_leaves_them(kxen_data, stored):
    for goal in stored.goals.all():
        assert pretty(goal) == (kxen_data / f"goals/{goal.id}.json").read_bytes()
    (kxen_data / "goals/goal_bad.json").write_text("{")
    kxenctl("recovery", "start")
    found = {
        it["id"]: {
            "completion_phase": it.get("completion_attempt", {}).get("phase"),
            "unmetered_calls": it.get("unmetered_calls", 0),
            **{key: it[key] for key in ("session_id", "status", "tokens_used", "turns_used")},
        }
        for it in kxenctl_json("goal", "list")
    }
    assert found == EXPECTED["after_startup_reconcile"]["goals"]
    damaged, unknown = sorted(stored.goals.findings(), key=lambda it: it.kind)
    kxenctl("recovery", "resolve", unknown.id, "acknowledge")
    assert (stored.goals.get(unknown.subject).status, stored.goals.findings()) == (
        "active",
        [damaged],
    )


def test_once_it_is_blocked_the_model_gets_one_more_request(server, start, work):
    start()
    for number in range(3):
        server.script(*claim(f"{EVIDENCE}, {number} times"))
        server.script(*verdict(False))
    for _ in range(5):
        server.script(WORK, Finish())
    assert (work().status, len(server.chats)) == ("blocked", 7)
    assert "tools" not in server.chats[-1].body


def test_failing_tools_are_no_progress(server, start, work):
    start()
    for _ in range(5):
        server.script(Call("read", path="missing"), Finish())
        server.script("I cannot", Finish())
    assert (work().status, len(server.chats)) == ("blocked", 6)


def test_a_goal_that_waits_is_not_pursued_by_a_message(engine, session, server, start, send, work):
    start()
    engine.goals.hold(session)
    assert send("What time is it?").answered
    assert ("Fix login" in str(server.chats[0].body), work().turns_used) == (False, 0)


def test_a_pass_that_was_cut_off_is_not_paid_for_again(root, engine, session, server, start, work):
    goal_id = start()
    for steps in (claim(), verdict(True), ("Done", Finish()), claim(f"Again: {EVIDENCE}")):
        server.script(*steps)
    work()
    root.goals.change(goal_id, lambda it: it.but(status="active", verification_evidence=None))
    engine.goals.resume(session, goal_id)
    assert (work().status, len(server.chats)) == ("complete", 5)


def test_a_goal_that_is_set_aside_is_owed_nothing_and_is_listed(root, session, start):
    goal = start()
    attempt = root.usage.start(root.usage.prepare(session, MODEL, goal))
    (root.layout / "goals" / f"{goal}.json").write_text("{")
    root.usage.settle(root.usage.report(attempt, 5, 5))
    assert root.usage.ledger.entry(session).pending_goal_charges
    root.goals.findings()[0].remedies[0].run()
    assert not root.usage.ledger.entry(session).pending_goal_charges
    assert [it.kind for it in root.findings()] == ["backup"]


def test_the_grader_looks_for_itself_and_runs_only_the_goals_checks(
    root, engine, session, server, work, workspace, answers
):
    connect(root, server.url)
    (workspace / "result.txt").write_text("3 failed")
    terms = GoalContract(objective="Fix login", completion_criteria="`echo checked` passes")
    engine.goals.resume(session, root.goals.create(session, terms).id)
    looking = (
        Call("read", path="result.txt"),
        Call("exec", command="echo checked"),
        Call("exec", command="echo other"),
        Call("write", path="result.txt", content="fine"),
    )
    for steps in (claim(), (*looking, Finish()), verdict(True), ("Done", Finish())):
        server.script(*steps)
    goal = work()
    read, check, other, change = (text for _, text in server.chats[2].texts[-4:])
    assert ("3 failed" in read, check.split()) == (True, ["exit", "0", "checked"])
    assert ("Only these can be run" in other, "no such tool" in change) == (True, True)
    assert [(it.asker, it.subject) for it in answers.asked] == [("The grader", "echo checked")]
    assert (goal.status, spent(root)) == ("complete", (40, 20, 0))


def test_resume_grades_again_after_a_grading_that_failed(engine, session, server, start, work):
    goal_id = start()
    for steps in (claim(), ("?", Finish()), claim(), claim()):
        server.script(*steps)
    assert work().block_reason == "The grading failed. Resume grades again."
    engine.goals.resume(session, goal_id)
    for steps in (claim(), verdict(True)):
        server.script(*steps)
    assert work().status == "complete"


def test_a_retry_of_its_turn_stays_within_the_budget(root, engine, session, server, start, work):
    goal_id = start(tokens=30)
    for _ in range(2):
        server.script(WORK, Finish())
    goal = work()
    engine.goals.hold(session)
    with pytest.raises(Invalid, match="budget is used up"):
        engine.chat.retry(session, CancelToken())
    root.goals.adjust(goal_id, goal.contract.model_copy(update={"budget": GoalBudget()}))
    root.goals.pause(goal_id)
    engine.chat.retry(session, CancelToken()).execute()
    assert root.goals.get(goal_id).tokens_used > goal.tokens_used
    assert earlier_prompts(root.sessions, [session]) == []


@pytest.mark.parametrize("is_queued", [True, False])
def test_a_retry_of_a_message_that_the_budget_stopped_stays_within_it(
    root, engine, session, server, start, send, is_queued
):
    goal_id = start(tokens=10)
    server.script(WORK, Finish())
    if is_queued:
        engine.outbox.add(session, Prompt("mine"), "queue")
        engine.outbox.deliver_next(session, CancelToken()).execute()
    else:
        send("mine")
    engine.goals.hold(session)
    with pytest.raises(Invalid, match=r"budget is used up.*send a new message"):
        engine.chat.retry(session, CancelToken())
    terms = root.goals.get(goal_id).contract
    root.goals.adjust(goal_id, terms.model_copy(update={"budget": GoalBudget()}))
    engine.chat.retry(session, CancelToken()).execute()
    assert root.goals.get(goal_id).turns_used == 2
    assert earlier_prompts(root.sessions, [session]) == ["mine"]


def test_a_message_sent_after_the_goal_stopped_is_retried_as_chat(
    root, engine, session, server, start, work, send
):
    goal_id = start(tokens=10)
    server.script(WORK, Finish())
    used = work().tokens_used
    server.script("Half", Drop())
    assert not send().answered
    assert split_ending(engine.chat.retry(session, CancelToken()).execute())[1].answered
    assert root.goals.get(goal_id).tokens_used == used


def test_a_retry_does_not_answer_the_models_question(root, engine, session, server, start, work):
    goal_id = start()
    server.script(Call("goal", action="blocked", reason="May I drop the table?"), Finish())
    server.script("I need", Drop())
    work()
    with pytest.raises(Invalid, match="is blocked"):
        engine.chat.retry(session, CancelToken())
    assert root.goals.get(goal_id).block_reason == "May I drop the table?"
