"""Each of these is a habit of a real agent, in the form in which it sends it."""

import pytest

from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.store.sessions.endings import Outcome
from kxen_desktop.store.sessions.results import CallStatus
from kxen_desktop.tools.interface import Effect
from kxen_desktop.tools.todo import checklist_in
from tests.support.data import calls, texts
from tests.support.hosted_agent import ask, call, finish, later, progress, update
from tests.support.processes import wait_until


def work_between_turns(hosted, engine):
    (seat,) = engine.host._hosted().guests._seats.values()
    waiting = seat.guest.link.arrivals.qsize
    hosted.release()
    wait_until(waiting)


def test_a_file_that_was_read_is_named_and_shown_plainly(hosted, send, root, session, workspace):
    path = str(workspace / "a.md")
    hosted.script(
        call("a", f"Read file '{path}'", "read", locations=[{"path": path}]),
        finish("a", "````\n```\nx\n```\n````"),
        call("b"),
        finish("b", two_blocks := "```\nx\n```\nand\n```\ny\n```"),
    )
    send()
    read, other = calls(root, session)
    assert (read.input, read.output, other.output) == ("a.md", "```\nx\n```", two_blocks)


def test_a_plan_is_one_checklist_however_it_comes(hosted, send, root, session):
    step = {"content": "Build", "priority": "high", "status": "pending"}
    todos = [step | {"status": "completed"}, step | {"status": "cancelled"}]
    hosted.script(
        *[update("plan", entries=[step])] * 2,
        call("a", "todowrite", "other", rawInput={"todos": todos}),
        finish("a"),
    )
    send()
    shown = [[it.status for it in checklist_in(plan)] for plan in calls(root, session)]
    assert shown == [["pending"], ["completed"]]


@pytest.mark.parametrize(
    "asking",
    [
        ask("a", progress("a", rawInput={"to": "everyone"}), kind="other", rawInput={}),
        ask("a", kind="execute", rawInput={"server": "s", "tool": "t", "arguments": "everyone"}),
    ],
)
def test_a_question_shows_what_the_tool_is_given(hosted, send, answers, asking):
    hosted.script(call("a", "mail", "other"), asking, finish("a"))
    answers.append(Decision("allow"))
    send()
    (question,) = answers.asked
    assert (question.effect, "everyone" in question.diff) == (Effect.AGENT_CALL, True)


def test_what_it_says_while_it_asks_is_kept(hosted, send, root, session):
    hosted.script(ask("a", "Meanwhile", title="mail", rawInput={}))
    send()
    assert "Meanwhile" in "".join(texts(root, session))


def test_a_command_that_outlasts_its_turn_ends_in_the_next(hosted, send, engine, root, session):
    hosted.script(call("a", "make"), "It is running", later(finish("a", "built")))
    send()
    work_between_turns(hosted, engine)
    send()
    begun, ended = calls(root, session)
    assert (begun.status, begun.id != ended.id) == (CallStatus.UNKNOWN, True)
    assert (ended.name, ended.input, ended.output) == ("exec", "make", "built")


def test_an_afterthought_on_an_earlier_turns_call_is_no_new_call(hosted, send, root, session):
    hosted.script(call("a"), finish("a"))
    hosted.script(progress("a", _meta={"terminal_exit": {"exit_code": None}}), "OK")
    send()
    send()
    assert [it.status for it in calls(root, session)] == [CallStatus.OK]


def test_work_between_turns_makes_the_count_a_lower_bound(hosted, send, engine, root, session):
    hosted.script("Started", later("The job is done"))
    is_whole = []
    for turn in range(3):
        send()
        is_whole.append(root.sessions.last_message(session).stats.usage_complete)
        if not turn:
            work_between_turns(hosted, engine)
    assert is_whole == [True, False, True]


@pytest.mark.parametrize(
    ("name", "text", "is_bare"),
    [
        ("OpenCode", "/etc/hosts is what?", False),
        ("OpenCode", "/tmp is full", False),
        ("OpenCode", "/review it", True),
        ("any", "/cost", True),
    ],
)
def test_a_message_is_not_dropped_for_its_leading_slash(hosted, send, name, text, is_bare):
    hosted.behave(name=name)
    send(text)
    (sent,) = hosted.prompts
    assert (sent.endswith(text), sent.startswith("/")) == (True, is_bare)


@pytest.mark.parametrize(
    ("name", "outcome"), [("OpenCode", Outcome.COMPACTED), ("any", Outcome.FAILED)]
)
def test_a_command_that_it_has_but_does_not_list(hosted, send, name, outcome):
    hosted.behave(name=name, commands=["review"])
    send()
    assert send("/compact").outcome is outcome


def test_a_mode_that_is_named_in_a_message_is_no_part_of_the_reply(hosted, send, root, session):
    hosted.behave(name="gemini-cli")
    hosted.script("[MODE_UPDATE] plan", "OK")
    send()
    mode = root.places.of(session, "Guest").option("mode")
    assert (texts(root, session)[-1], mode.current) == ("OK", "plan")


@pytest.mark.parametrize(("own", "got"), [(None, "true"), ("false", "false")])
def test_gemini_is_told_of_the_trust_unless_the_user_says_otherwise(hosted, send, root, own, got):
    name = "GEMINI_CLI_TRUST_WORKSPACE"
    root.hosted_agents.add("Guest", f"{hosted.command} gemini", {name: own} if own else {})
    send()
    assert hosted.asked("start")[0]["env"][name] == got
