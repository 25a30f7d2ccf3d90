"""Reads from one reply run together, and everything else keeps its order."""

import json
import sys
import threading

import pytest

from kxen_desktop.engine.events import CallsChanged
from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.store.sessions.endings import Outcome
from kxen_desktop.store.sessions.records import calls_in
from kxen_desktop.store.sessions.results import CallStatus
from kxen_desktop.tools import reading, toolbox
from kxen_desktop.tools.interface import Arguments, Step, Tool
from tests.support.data import calls, connect, decisions, write
from tests.support.model_server import Call, Finish


class Numbered(Arguments):
    number: int


@pytest.fixture
def look(monkeypatch):
    """Add the tool `look`, which only reads, and runs the given function."""

    def add(run):
        def prepare(given, context):
            return Step(lambda: run(given.number, context) or str(given.number))

        tool = Tool("look", "Look.", Numbered, prepare, only_reads=True)
        monkeypatch.setattr(toolbox, "TOOLS", (*toolbox.TOOLS, tool))
        return lambda count: [Call("look", number=it) for it in range(count)]

    return add


def meeting(count):
    barrier = threading.Barrier(count, timeout=30)

    def meet(*_):
        barrier.wait()

    return meet


def test_results_keep_the_replys_order_whichever_ends_first(use, look, root, server):
    shown, has_ended = [], [threading.Event() for _ in range(4)]
    has_ended[3].set()

    def follow(change):
        if isinstance(change, CallsChanged):
            shown.append([bool(it.started_at and not it.finished_at) for it in change.calls])
            for call, event in zip(change.calls, has_ended, strict=False):
                if call.finished_at:
                    event.set()

    def run(number, _):
        assert has_ended[number + 1].wait(30)

    root.feed.subscribe(follow)
    assert use(*look(run)(3)) == ["0", "1", "2"]
    assert [True] * 3 in shown
    assert server.chats[1].texts[-3:] == [("tool", it) for it in "012"]


def test_at_most_eight_run_at_once(use, look, root):
    meet, running = meeting(8), []
    root.feed.subscribe(
        lambda it: (
            isinstance(it, CallsChanged)
            and running.append(sum(bool(c.started_at and not c.finished_at) for c in it.calls))
        )
    )
    assert use(*look(meet)(16)) == [str(it) for it in range(16)]
    assert max(running) == 8


def test_a_write_waits_for_the_reads_before_it_and_is_seen_by_those_after(
    use, workspace, monkeypatch
):
    write(workspace / "a.txt", "old\nsecond\n")
    meet, read_bytes = meeting(2), reading.read_bytes
    monkeypatch.setattr(reading, "read_bytes", lambda *given: meet() or read_bytes(*given))
    first, _, _, *after = use(
        Call("read", path="a.txt", limit=1),
        Call("read", path="a.txt", offset=2),  # `write` needs both halves to have been noted.
        Call("write", path="a.txt", content="new"),
        Call("read", path="a.txt"),
        Call("grep", pattern="new"),
        Call("read", path="a.txt"),
    )
    assert ("old" in first, [it.endswith("new") for it in after]) == (True, [True] * 3)


def test_fetches_are_approved_in_turn_and_then_run_together(
    use, root, session, answers, monkeypatch
):
    meet = meeting(2)
    monkeypatch.setattr(toolbox, "fetch_text", lambda url, *_: meet() or url)
    answers += [Decision("allow"), Decision("deny")]
    urls = [f"http://127.0.0.1:{it}/" for it in (1, 2, 3)]
    said = use(*(Call("webfetch", url=it) for it in urls))
    assert [it.where for it in answers.asked] == urls
    assert (said[::2], "denied" in said[1]) == (urls[::2], True)
    assert decisions(root, session) == ["allow", "deny", "allow"]


@pytest.mark.skipif(sys.platform == "win32", reason="a POSIX shell")
def test_hooks_run_for_each_call(use, look, root, workspace):
    hook = [{"command": 'echo "$KXEN_PAYLOAD" >> $KXEN_EVENT'}]
    root.settings.set_values(("hooks",), pre_tool_use=hook, post_tool_use=hook)
    use(*look(meeting(3))(3))
    for event in ("pre_tool_use", "post_tool_use"):
        lines = (workspace / event).read_text().splitlines()
        assert sorted(json.loads(it)["arguments"]["number"] for it in lines) == [0, 1, 2]


def test_stop_ends_them_all_and_starts_no_more(look, root, server, session, send_and_stop):
    connect(root, server.url)
    barrier = threading.Barrier(8, (all_run := threading.Event()).set, 30)

    def run(_, context):
        barrier.wait()
        context.cancel.sleep(600)

    server.script(*look(run)(10), Finish())
    assert send_and_stop(all_run).outcome is Outcome.INTERRUPTED
    statuses = [it.status for it in calls(root, session)]
    assert statuses == [CallStatus.UNKNOWN] * 8 + [CallStatus.NOT_RUN] * 2


def test_an_unexpected_error_in_one_leaves_each_with_a_result(
    look, root, server, session, send, restart
):
    connect(root, server.url)
    meet = meeting(2)
    server.script(*look(lambda number, _: meet() or str(1 // number))(2), Finish())
    with pytest.raises(ZeroDivisionError):
        send()
    statuses = [it.status for it in calls(restart(), session)]
    assert statuses == [CallStatus.UNKNOWN, CallStatus.OK]


def test_a_teammates_reads_run_together(use, look, root, server, session):
    server.script(*look(meeting(3))(3), Finish(), to="You are ana")
    use(Call("team", action="spawn", name="ana", text="Work"), Call("team", action="wait"))
    history = root.teams().of(session).history("ana").read()
    assert [it.output for each in history for it in calls_in(each)] == ["0", "1", "2"]
