"""A turn never runs out of room, is stopped only for a real loop, and can be steered."""

import json
from functools import partial

import pytest

from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.engine.turn.in_memory import newest_that_fit
from kxen_desktop.engine.workspace.files import Span
from kxen_desktop.store.sessions.endings import Outcome
from kxen_desktop.store.sessions.prompt import Prompt, is_steering
from kxen_desktop.tools.interface import Effect
from tests.support.data import MODEL, calls, connect, needs_git, say, text_message, write
from tests.support.model_server import Call, Finish, Refuse

TASK, CORRECTION = "Port the parser, and keep `tabs`.", "No, leave lexer.py alone!"
WINDOW = 16_000


def small_model(server, rounds, on_round=lambda number: None):
    """Play a model with a window of 16k, whose refusals name no number. List what it saw."""
    answered = []

    def next_script(body):
        tokens = len(json.dumps(body)) // 4
        if tokens > WINDOW:
            return (Refuse(400, "The input is too long."),)
        if "tools" not in body:
            return "The work so far.", Finish(tokens, 5)
        answered.append(json.dumps(body))
        on_round(number := len(answered))
        call = Call("read", path="big.txt", offset=number, limit=60)
        return call if number <= rounds else "Done", Finish(tokens, 20)

    server.next_script = next_script
    return answered


@pytest.fixture(autouse=True)
def big_file(root, server, workspace):
    connect(root, server.url)
    write(workspace / "big.txt", "".join(f"line {it} of the file\n" for it in range(1000)))


@pytest.mark.parametrize(("rounds", "is_known"), [(500, True), (120, False)])
@pytest.mark.timeout(400)
def test_a_long_turn_finishes_in_a_small_window_with_the_users_words(
    engine, root, session, server, send, rounds, is_known
):
    if is_known:
        root.settings.remember_limits(MODEL.provider, {MODEL.model: WINDOW})

    def correct(number):
        if number == 2:
            engine.outbox.add(session, Prompt(CORRECTION), "steer")

    answered = small_model(server, rounds, correct)
    assert send(TASK).outcome is Outcome.COMPLETE
    assert (len(calls(root, session)), root.queues.read(session).items) == (rounds, [])
    assert all(TASK in it for it in answered)
    assert [CORRECTION in it for it in answered] == [False] * 2 + [True] * (rounds - 1)
    assert root.sessions.compaction(session).user_words == [TASK, CORRECTION]
    assert (root.usage.totals().unmetered_calls == 0) == is_known


def test_old_results_are_trimmed_before_a_summary_is_paid_for(root, session, server, send):
    root.settings.remember_limits(MODEL.provider, {MODEL.model: WINDOW})
    answered = small_model(server, 30)
    send(TASK)
    assert ("left out for room" in answered[-1], len(server.chats)) == (True, 31)
    assert "line 88 of" in answered[-1]
    assert all(len(it.output) > 1500 for it in calls(root, session))


@pytest.mark.parametrize("text", ["go on", "/compact"])
def test_a_session_that_is_already_too_long_is_not_stuck(root, session, server, send, text):
    for number in range(30):
        say(root, session, f"question {number}")
        root.sessions.append(text_message(session, "word " * 1000, role="assistant"))
    small_model(server, 0)
    assert send(text).answered


def test_a_sliding_window_keeps_the_task():
    messages = [
        text_message("s", TASK),
        *(text_message("s", "x" * 99, role="assistant") for _ in range(99)),
    ]
    assert newest_that_fit(messages, 400).user_words == [TASK]


@pytest.mark.parametrize("circle", [["*.a"], ["*.a", "*.b"]])
def test_a_real_loop_is_asked_about(server, send, answers, circle):
    for pattern in circle * 20:
        server.script(Call("glob", pattern=pattern), Finish())
    answers += [Decision("allow"), Decision("deny")]
    assert "same calls" in send().error
    assert [it.effect for it in answers.asked] == [Effect.GO_ON] * 2
    assert len(server.chats) == 10 * len(circle)


def test_the_model_can_ask_a_question(use, answers):
    answers += [Decision("allow", "Postgres"), Decision("deny")]
    question = Call("ask_user", question="Which database?", choices=["SQLite", "Postgres"])
    answered, unanswered = use(question, question)
    assert (answered, "Nobody answered" in unanswered) == ("Postgres", True)
    assert answers.asked[0].choices == ("SQLite", "Postgres")


@pytest.mark.parametrize("is_known", [True, False])
def test_a_prompt_that_can_never_fit_holds_up_no_other(root, server, send, is_known):
    if is_known:
        root.settings.remember_limits(MODEL.provider, {MODEL.model: WINDOW})
    small_model(server, 0)
    assert not send("word " * 16_000).answered
    assert send("A short one").answered


def test_a_correction_hides_none_of_the_turns_changes(engine, session, server, send, answers):
    needs_git()
    correct = partial(engine.outbox.add, session, Prompt(CORRECTION), "steer")
    server.script(lambda _: correct() or Call("write", path="a", content="x"), Finish())
    server.script(Call("write", path="b", content="x"), Finish())
    send(TASK)
    assert [it.path for it in engine.files.changes(session, Span.TURN).changes] == ["a", "b"]
    (correction,) = filter(is_steering, engine.root.sessions.messages(session))
    assert [it.path for it in engine.files.preview(session, correction.id).files.changes] == ["b"]
