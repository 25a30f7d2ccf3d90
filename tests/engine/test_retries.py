import email.utils
import threading
import time

import pytest

from kxen_desktop.engine.events import RetryChanged
from kxen_desktop.providers.errors import Problem
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.goals.records import GoalBudget, GoalContract
from kxen_desktop.store.sessions.endings import Outcome
from tests.support.data import MODEL, calls, connect, spent, texts
from tests.support.model_server import Call, Drop, Finish, Hold, Raw, Refuse, unused_url

OVERLOADED = Raw({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}})


@pytest.fixture(autouse=True)
def waits(root, server, protocol):
    """List each wait, and end it at once as Retry Now does."""
    connect(root, server.url, protocol, retries=10)
    seen = []

    def hurry(change):
        if isinstance(change, RetryChanged) and change.pending:
            seen.append(change.pending)
            change.pending.hurry.set()

    root.feed.subscribe(hurry)
    return seen


@pytest.mark.usefixtures("answers")
def test_a_turn_carries_on_through_every_passing_failure(root, session, server, send, workspace):
    root.preferences.set(stall_timeout_seconds=1)
    server.script(Call("exec", command="echo once>> marks"), Finish())
    for status in (408, 409, 429, 503, 529):
        server.script(Refuse(status))
    server.script("Half an ans", Drop())
    server.script("Half again", OVERLOADED)
    server.script(Call("exec", command="echo never>> marks"), Drop())
    server.script(Hold())
    server.script("The answer", Finish())
    assert send().outcome is Outcome.COMPLETE
    assert ((workspace / "marks").read_text().split(), len(calls(root, session))) == (["once"], 1)
    kept = [it.partition("|")[0] for it in texts(root, session)[-3:]]
    assert kept == ["Half an ans", "Half again", "The answer"]
    assert spent(root)[2] == 8  # All but the 429.
    send("next")
    assert [it.body for it in server.chats[2:-1]] == [server.chats[1].body] * 9
    assert "Half" not in str(server.chats[-1].body)


def test_it_tries_for_about_ten_minutes_and_then_the_fallback(root, server, send, waits):
    root.settings.set_role("spare", ModelRef(provider=MODEL.provider, model="other-model"))
    root.settings.set_values(("roles", "chat"), fallback="spare")
    for _ in range(11):
        server.script(Refuse(503))
    assert send().answered
    assert [it.body["model"] for it in server.chats] == [MODEL.model] * 11 + ["other-model"]
    assert [(it.number, it.of) for it in waits] == [(it, 10) for it in range(1, 11)]
    assert 480 <= sum(it.seconds for it in waits) <= 725


def test_the_providers_own_wait_is_obeyed(server, send, waits):
    date = email.utils.formatdate(time.time() + 200, usegmt=True)
    for headers in ({"Retry-After": "42"}, {"retry-after-ms": "9500"}, {"Retry-After": date}):
        server.script(Refuse(429, headers=headers))
    server.script(Refuse(429, headers={"Retry-After": "86400"}))
    assert send().error.startswith(Problem.RATE_LIMIT.value)
    assert [it.seconds for it in waits] == [42, 9.5, pytest.approx(170, abs=31)]


@pytest.mark.parametrize(
    "refusal",
    [Refuse(401), Refuse(403), Refuse(404), Refuse(400), Refuse(429, "insufficient_quota")],
    ids=lambda it: str(it.status),
)
def test_what_cannot_get_better_stops_at_once(server, send, waits, refusal):
    server.script(refusal)
    assert (send().outcome, waits) == (Outcome.FAILED, [])


def test_a_server_that_was_never_there_is_not_waited_for(root, send, protocol, waits):
    connect(root, unused_url(), protocol, retries=10)
    assert (send().error.startswith(Problem.NOT_RUNNING.value), waits) == (True, [])


def test_a_lost_connection_is_waited_for_and_costs_nothing(root, server, send, protocol, waits):
    def move(url):
        root.settings.set_values(("custom_providers", "test"), base_url=url)

    server.script(lambda _: move(unused_url()) or Call("glob", pattern="*"), Finish())
    root.feed.subscribe(
        lambda it: isinstance(it, RetryChanged) and len(waits) == 15 and move(server.url)
    )
    assert send().answered
    assert ([it.of for it in waits], spent(root)) == ([None] * 15, (20, 10, 0))


def test_stop_ends_the_wait(root, server, send_and_stop, waits):
    waiting = threading.Event()
    root.feed.subscribe(
        lambda it: (
            isinstance(it, RetryChanged)
            and it.pending
            and (it.pending.hurry.clear(), waiting.set())
        )
    )
    server.script(Refuse(429, headers={"Retry-After": "59"}))
    assert (send_and_stop(waiting).outcome, len(server.requests)) == (Outcome.INTERRUPTED, 1)


@pytest.mark.parametrize(("budget", "goes_on"), [(100_000, True), (20_000, False)])
def test_a_budget_takes_an_unknown_call_at_its_worst(root, server, send, budget, goes_on):
    root.settings.set_values(("limits",), daily_token_budget=budget)
    server.script("Half", Drop())
    ending = send()
    assert (ending.answered, "may be used up" in ending.error) == (goes_on, not goes_on)
    assert (spent(root)[2], root.findings()) == (1, [])


@pytest.mark.parametrize(("budget", "status"), [(100_000, "active"), (20_000, "budget_limited")])
def test_so_does_a_goal(root, engine, session, server, send, budget, status):
    terms = GoalContract(objective="a", completion_criteria="b", budget=GoalBudget(tokens=budget))
    engine.goals.resume(session, root.goals.create(session, terms).id)
    server.script("Half", Drop())
    send()
    assert root.goals.shown_in(session).status == status


def test_an_outage_does_not_use_up_a_budget(root, server, send):
    root.settings.set_values(("limits",), daily_token_budget=100_000)
    for _ in range(10):
        server.script(Refuse(503))
    assert send().answered
