"""The session driver, with no window. Its messages are answered by a second kind of responder."""

import subprocess
import sys
import threading
import time
from functools import partial

import pytest

from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.sessions import timers
from kxen_desktop.engine.sessions.driver import SessionDriver
from kxen_desktop.engine.sessions.driver_events import (
    BotsCounted,
    DriverEvent,
    SessionFailed,
    SessionRested,
    SessionWorking,
    TurnAbandoned,
    TurnClosed,
)
from kxen_desktop.engine.sessions.thread_executor import ThreadExecutor
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.goals.records import GoalContract
from kxen_desktop.store.sessions.endings import Ending, Outcome, reply_parts, text_of
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.records import new_message
from tests.support.bots import plan, published
from tests.support.data import connect, texts
from tests.support.model_server import Finish


class Echo:
    """An echo repeats a message. It waits for `gate` on "wait", and fails on "fail"."""

    def __init__(self, services):
        self.sessions = services.root.sessions
        self.asked = []
        self.gate = threading.Event()

    def answer(self, session_id, cancel):
        self.asked.append(text := text_of(self.sessions.last_message(session_id)))
        while "wait" in text and not (cancel.cancelled or self.gate.wait(0.01)):
            pass
        ending = Ending(Outcome.FAILED, "down") if "fail" in text else Ending()
        ending = Ending(Outcome.INTERRUPTED) if cancel.cancelled else ending
        reply = new_message(session_id, "assistant", reply_parts("", f"echo {text}", ending))
        self.sessions.append(reply)
        return reply


class Client:
    def __init__(self, root, goes_on=True, make_responder=Echo):
        self.engine = Engine(root, make_responder=make_responder)
        self.echo, self.executor, self.events = self.engine.responder, ThreadExecutor(), []
        self.driver = SessionDriver(self.engine, self.executor, lambda: goes_on)
        root.feed.subscribe(lambda it: isinstance(it, DriverEvent) and self.events.append(it))

    def wait(self, is_over):
        deadline = time.monotonic() + 30
        self.executor.run_until(lambda: is_over() or time.monotonic() > deadline)
        assert is_over(), f"The driver announced only {self.events}"

    def settle(self):
        self.wait(self.executor.is_idle)

    def say(self, session, *messages):
        """Returns once each is saved."""
        for text in messages:
            saved = threading.Event()
            self.driver.submit(session, partial(Prompt, text), saved.set)
            self.wait(saved.is_set)

    def heard(self, kind):
        return [it for it in self.events if isinstance(it, kind)]


@pytest.fixture
def open_client():
    clients = []

    def make(root, **options):
        clients.append(Client(root, **options))
        return clients[-1]

    yield make
    for it in clients:
        it.driver.stop_all()
        it.executor.close()
        it.engine.close()


@pytest.fixture
def client(open_client, root):
    return open_client(root)


def queued(root, session):
    return [it.text for it in root.queues.read(session).items]


def test_it_imports_no_qt_and_no_bots():
    unwanted = {"PySide6", "kxen_desktop.engine.bots", "kxen_desktop.engine.teams"}
    code = f"import sys, {SessionDriver.__module__}; sys.exit(bool({unwanted} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_built_in_responder_answers(open_client, root, session, server):
    connect(root, server.url)
    server.script("Hello", Finish())
    client = open_client(root, make_responder=None)
    client.say(session, "Hi")
    client.settle()
    assert [type(it) for it in client.events] == [SessionWorking, TurnClosed, SessionRested]
    assert text_of(client.heard(TurnClosed)[0].message) == "Hello"


def test_another_responder_works_through_the_queue_in_order(client, root, session):
    client.say(session, "wait", "two", "three")
    assert queued(root, session) == ["two", "three"]
    client.echo.gate.set()
    client.settle()
    assert texts(root, session) == ["wait", "echo wait", "two", "echo two", "three", "echo three"]
    assert client.heard(SessionRested) == [SessionRested(session, True, False)]


def test_the_clients_thread_never_touches_the_disk(client, session, fs):
    fs._forbid_main_thread = True
    client.driver.keep_time()
    client.say(session, "wait", "two")
    client.driver.stop(session)
    client.settle()
    client.driver.resume_queue(session)
    client.settle()
    assert (client.echo.asked, fs.main_thread_calls) == (["wait", "two"], [])


def test_stop_pauses_the_queue_of_its_own_session_only(client, root, session, workspace):
    other = client.engine.chat.new_session(workspace).id
    client.say(session, "wait", "two")
    client.say(other, "wait there")
    client.driver.stop(session)
    client.wait(lambda: client.heard(SessionRested))
    assert client.heard(SessionRested) == [SessionRested(session, False, True)]
    assert (queued(root, session), client.driver.is_running(other)) == (["two"], True)
    client.echo.gate.set()
    client.driver.resume_queue(session)
    client.settle()
    assert (texts(root, session)[-1], texts(root, other)[-1]) == ("echo two", "echo wait there")


def test_stop_covers_a_message_that_is_still_being_saved(client, root, session):
    client.say(session, "wait")
    client.driver.submit(session, partial(Prompt, "two"))
    client.driver.stop(session)
    client.settle()
    assert (client.echo.asked, queued(root, session)) == (["wait"], ["two"])


def test_a_failure_pauses_the_queue_and_retry_does_not_release_it(client, root, session):
    client.say(session, "wait and fail", "two")
    client.echo.gate.set()
    client.settle()
    assert client.heard(SessionRested) == [SessionRested(session, False, False)]
    client.driver.retry(session)
    client.settle()
    assert (len(client.echo.asked), queued(root, session)) == (2, ["two"])


def test_an_interrupting_message_goes_first(client, root, session):
    client.say(session, "wait", "later")
    root.settings.set_values((), send_when_running="interrupt")
    client.say(session, "now")
    client.settle()
    assert client.echo.asked == ["wait", "now", "later"]


def test_a_held_queue_waits_until_it_is_let_go(client, session):
    client.say(session, "wait", "two")
    client.driver.hold_queue(session, True)
    client.echo.gate.set()
    client.settle()
    assert client.echo.asked == ["wait"]
    client.driver.hold_queue(session, False)
    client.settle()
    assert client.echo.asked == ["wait", "two"]


def test_a_double_submit_is_one_message(client, session):
    for _ in range(2):
        client.driver.submit(session, partial(Prompt, "one"))
    client.settle()
    assert client.echo.asked == ["one"]


def test_a_refused_message_is_announced_and_blocks_no_other(client, session):
    client.driver.submit(session, partial(Prompt, ""), lambda: pytest.fail("It was not saved."))
    client.settle()
    kinds = [SessionWorking, TurnAbandoned, SessionRested, SessionFailed]
    assert [type(it) for it in client.events] == kinds
    assert isinstance(client.events[-1].error, Invalid)
    client.say(session, "one")


@pytest.mark.parametrize("objective", ["wait", "fail"])
def test_stop_or_a_failure_pauses_the_goal(client, root, session, objective):
    goal = root.goals.create(session, GoalContract(objective=objective, completion_criteria="a"))
    client.driver.pursue_goal(session, goal.id)
    client.wait(lambda: client.echo.asked)
    if objective == "wait":
        client.driver.stop(session)
    client.settle()
    assert (len(client.echo.asked), root.goals.get(goal.id).status) == (1, "paused")


def test_after_a_restart_everything_waits(open_client, root, session, restart):
    root.queues.enqueue(session, Prompt("from before"))
    goal = root.goals.create(session, GoalContract(objective="a", completion_criteria="b"))
    root.goals.resume(goal.id)
    client = open_client(root := restart())
    client.driver.keep_time()
    client.say(session, "one")
    client.settle()
    assert (client.echo.asked, queued(root, session)) == (["one"], ["from before"])


def test_a_client_that_may_not_go_on_gets_one_turn(open_client, root, session):
    client = open_client(root, goes_on=False)
    client.say(session, "wait", "two")
    client.echo.gate.set()
    client.settle()
    assert (client.echo.asked, queued(root, session)) == (["wait"], ["two"])


def test_the_timer_fires_a_schedule_when_its_time_comes(client, root, session, monkeypatch):
    monkeypatch.setattr(timers, "_TICK_SECONDS", 0.05)
    client.driver.keep_time()
    job_id = root.schedules.save(session, "0 9 * * *", "Report", once=False)
    client.settle()
    assert client.echo.asked == []
    due = root.schedules.read()[0].next_fire
    monkeypatch.setattr(timers, "now_ms", lambda: due)
    client.wait(lambda: client.heard(SessionRested))
    assert client.echo.asked == [f"[cron {job_id}] Report"]


def test_the_timer_fires_a_bots_routine(client, root, server, monkeypatch):
    connect(root, server.url)
    monkeypatch.setattr(timers, "_TICK_SECONDS", 0.05)
    client.driver.keep_time()
    bots = client.engine.bots()
    routine = bots.routines.save(plan(published(bots)))
    client.wait(lambda: client.heard(BotsCounted))
    assert bots.store.runs.all() == []
    due = bots.store.routines.get(routine).next_at_ms
    monkeypatch.setattr(timers, "now_ms", lambda: due)
    client.wait(lambda: [it.status for it in bots.store.runs.all()] == ["completed"])
