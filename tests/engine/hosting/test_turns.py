"""What a hosted agent sends becomes an ordinary session."""

import sys
import threading

import psutil
import pytest

from kxen_desktop.disk.errors import NotSaved
from kxen_desktop.engine.events import CallOutput, CallsChanged, ReplyGrew
from kxen_desktop.engine.hosting import recorder, turn
from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.store.sessions.endings import Outcome, text_of
from kxen_desktop.store.sessions.journal import CutOffReply
from kxen_desktop.store.sessions.results import CallStatus
from kxen_desktop.tools.interface import Effect
from kxen_desktop.tools.todo import checklist_in
from tests.support.data import calls, decisions, files_in, needs_git, texts, write
from tests.support.hosted_agent import CRASH, HANG, HOLD, ask, call, finish, progress, shell, update
from tests.support.processes import wait_until


def printed(call_id, text):
    return progress(call_id, _meta={"terminal_output": {"terminal_id": "t", "data": text}})


def exited(call_id, code, status):
    return progress(call_id, status=status, _meta={"terminal_exit": {"exit_code": code}})


def diff(path, old, new):
    return [{"type": "diff", "path": str(path), "oldText": old, "newText": new}]


def when(root, is_it):
    moment = threading.Event()
    root.feed.subscribe(lambda change: moment.set() if is_it(change) else None)
    return moment


def test_a_turn_is_stored_as_rounds_and_a_reply(hosted, send, root, session, workspace):
    hosted.script(
        update("agent_thought_chunk", content={"type": "text", "text": "Hm"}),
        "Let me ",
        "look.",
        update("plan", entries=[{"content": "Look", "priority": "high", "status": "in_progress"}]),
        call("a", "Terminal"),
        progress("a", title="ls -l", rawInput={"command": "ls -l"}),
        printed("a", "\x1b[1mone\x1b[0m\n"),
        progress("a", status="completed"),
        call("b", "Edit", "edit", content=diff(workspace / "a.py", "x\n", "y\n")),
        finish("b", "Applied."),
        call("c", "Read", "read"),
        finish("c", "No such file", "failed"),
        update("a_kind_from_the_future"),
        "Done",
    )
    assert send("Work").outcome is Outcome.COMPLETE
    _, first, *_, closing = root.sessions.messages(session)
    assert [it.text for it in first.parts[:2]] == ["Hm", "Let me look."]
    plan, *others = calls(root, session)
    assert [it.content for it in checklist_in(plan)] == ["Look"]
    assert [(it.name, it.input, it.output) for it in others] == [
        ("exec", "ls -l", "one\n"),
        ("edit", "a.py", "Edited a.py\n@@ -1 +1 @@\n-x\n+y"),
        ("read", "Read", "ERROR: No such file"),
    ]
    assert (text_of(closing), closing.model.provider, closing.model.model) == (
        "Done",
        "agent:Guest",
        "small",
    )
    assert (hosted.prompts, root.findings()) == (["Work"], [])


def test_whatever_is_shown_is_on_disk_already(hosted, send, root, session):
    hosted.script(
        "One", call("a"), printed("a", "half"), "Two", call("b"), finish("a"), finish("b")
    )
    seen = []

    def look(change):
        if isinstance(change, ReplyGrew | CallOutput | CallsChanged):
            (path,) = root.sessions.paths(session).desktop.glob("reply-*")
            kept = CutOffReply.read(root.storage, path).message(session).model_dump_json()
            shown = change.calls[-1].id if isinstance(change, CallsChanged) else change.text
            seen.append((shown, shown in kept))

    root.feed.subscribe(look)
    assert send().answered
    assert {it for it, _ in seen} == {"One", "a", "half", "Two", "b"}
    assert all(is_kept for _, is_kept in seen)


def test_a_crash_names_its_cause_and_the_next_message_starts_it_again(hosted, send, root, session):
    root.hosted_agents.add("Guest", hosted.command, {"AGENT_TOKEN": "hunter22hunter22"})
    hosted.script("Working", call("a", "deploy"), printed("a", "50%"), CRASH)
    ending = send()
    assert ("the disk is on fire" in ending.error, "hunter22" in ending.error) == (True, False)
    (cut_off,) = calls(root, session)
    assert (cut_off.status, "50%" in cut_off.output) == (CallStatus.UNKNOWN, True)
    assert [it.kind for it in root.findings()] == ["unknown"]
    assert send("And now?").answered
    assert (len(hosted.asked("start")), len(hosted.asked("session/new"))) == (2, 1)
    assert all(it in hosted.prompts[1] for it in ("Working", "UNKNOWN", "And now?"))


def test_stop_cancels_and_keeps_the_agent(hosted, send, send_and_stop, root, session):
    hosted.script("Half", HOLD, "never")
    ending = send_and_stop(when(root, lambda it: isinstance(it, ReplyGrew)))
    assert (ending.outcome, text_of(root.sessions.last_message(session))) == (
        Outcome.INTERRUPTED,
        "Half",
    )
    assert (send().answered, len(hosted.asked("start"))) == (True, 1)


@pytest.mark.parametrize(("name", "starts"), [("codex-acp", 2), ("any", 2), ("OpenCode", 1)])
def test_stop_ends_an_agent_that_may_let_its_command_run_on(
    hosted, send, send_and_stop, root, name, starts
):
    hosted.behave(name=name)
    hosted.script(call("a"), HOLD)
    send_and_stop(when(root, lambda it: isinstance(it, CallsChanged)))
    assert psutil.pid_exists(hosted.asked("start")[0]["pid"]) == (starts == 1)
    assert (send().answered, len(hosted.asked("start"))) == (True, starts)


def test_a_command_that_stop_cut_off_did_not_succeed(hosted, send_and_stop, root, session):
    hosted.behave(on_cancel=[finish("a", "Cancelled by the user"), exited("b", 0, "completed")])
    hosted.script(call("a"), call("b"), HOLD)
    send_and_stop(when(root, lambda it: isinstance(it, CallsChanged) and len(it.calls) == 2))
    cut_off, ended = calls(root, session)
    assert (cut_off.status, ended.status) == (CallStatus.UNKNOWN, CallStatus.OK)
    assert "Cancelled by the user" in cut_off.output


@pytest.mark.parametrize(
    ("text", "code", "output"),
    [("no", 3, "ERROR: exit 3\nno"), ("Exit code 3", 1, "ERROR: Exit code 3")],
)
def test_a_failed_command_has_its_exit_status(hosted, send, root, session, text, code, output):
    hosted.script(call("a"), printed("a", text), exited("a", code, "failed"))
    send()
    assert calls(root, session)[0].output == output


def test_an_agent_that_will_not_stop_is_ended(hosted, send_and_stop, root, session, monkeypatch):
    monkeypatch.setattr(turn, "STOP_SECONDS", 0.1)
    hosted.script(call("a"), HANG)
    ending = send_and_stop(when(root, lambda it: isinstance(it, CallsChanged)))
    assert (ending.outcome, calls(root, session)[0].status) == (
        Outcome.INTERRUPTED,
        CallStatus.UNKNOWN,
    )
    wait_until(lambda: not psutil.pid_exists(hosted.asked("start")[0]["pid"]))


def test_a_reply_without_end_is_stopped(hosted, send, monkeypatch):
    monkeypatch.setattr(recorder, "MOST_REPLY_CHARACTERS", 100)
    hosted.script(*["x" * 30] * 10, HANG)
    assert "grew beyond" in send().error


def test_a_round_that_cannot_be_saved_ends_the_agent_and_comes_back(
    hosted, send, root, session, restart, monkeypatch
):
    append = root.sessions.append

    def refuse_replies(message):
        if message.role == "assistant":
            raise NotSaved(root.layout.root, OSError(28, "No space left on device"))
        return append(message)

    monkeypatch.setattr(root.sessions, "append", refuse_replies)
    hosted.script("Said", call("a"), finish("a"), "More", HANG)
    with pytest.raises(NotSaved):
        send()
    wait_until(lambda: not psutil.pid_exists(hosted.asked("start")[0]["pid"]))
    assert [it.output for it in calls(restart(), session)] == ["ok"]


@pytest.mark.parametrize(
    ("decision", "option", "status"),
    [
        (Decision("allow"), "allow_once", CallStatus.OK),
        (Decision("allow", prefix="Always allow ls"), "allow_always", CallStatus.OK),
        (Decision("deny"), "reject_once", CallStatus.DENIED),
        (Decision("cancel"), None, CallStatus.NOT_RUN),
    ],
)
def test_the_user_answers_for_the_agent_whatever_our_mode(
    hosted, send, root, session, answers, decision, option, status
):
    end = finish("a", status="completed" if decision.allows else "failed")
    hosted.script(call("a"), ask("a", rawInput={"command": "ls -a"}), end)
    answers.append(decision)
    send()
    (question,) = answers.asked
    assert (question.effect, question.subject, question.lasting) == (
        Effect.COMMAND,
        "ls -a",
        ("Always allow ls",),
    )
    assert hosted.asked("told")[0]["outcome"].get("optionId") == option
    assert (calls(root, session)[0].status, len(decisions(root, session))) == (status, 1)


def test_a_denials_note_is_the_next_message(hosted, send, root, session, workspace, answers):
    hosted.script(ask("a", title="Edit", kind="edit", content=diff(workspace / "a", "x", "y")))
    answers.append(Decision("deny", "Use z"))
    send()
    assert (answers.asked[0].subject, "+y" in answers.asked[0].diff) == ("edit a", True)
    assert [it.text for it in root.queues.read(session).items] == ["Use z"]


def test_with_nobody_there_the_answer_is_no(hosted, send, root, session):
    hosted.script(ask("a", title="Deploy", kind="other"))
    send()
    assert hosted.asked("told")[0]["outcome"]["optionId"] == "reject_once"
    assert not root.queues.read(session).items


def test_a_question_is_withdrawn_when_the_agent_dies(hosted, send, engine):
    def kill_and_wait(pending, cancel):
        psutil.Process(hosted.asked("start")[0]["pid"]).kill()
        return pending.wait(cancel)

    engine.approvals.approver = kill_and_wait
    hosted.script(ask("a", title="Deploy"))
    assert "ended unexpectedly" in send().error


def test_a_rewind_takes_back_whatever_it_did(hosted, send, root, session, workspace, rewind):
    needs_git()
    root.options.set(session, mode="chat")
    write(workspace / ".gitignore", "*.db\n")
    write(workspace / "dev.db", "old")
    before = files_in(workspace)
    hosted.script(shell("echo new > dev.db && echo new > a"), "Done")
    send()
    assert files_in(workspace) != before
    rewind()
    assert files_in(workspace) == before
    send()
    assert "has rewound files" in hosted.prompts[1]


def test_it_does_not_start_in_a_workspace_that_is_not_trusted(hosted, send, root, session):
    send()
    root.settings.trust.remove(root.sessions.meta(session).directory)
    wait_until(lambda: not psutil.pid_exists(hosted.asked("start")[0]["pid"]))
    assert "only in one that you trust" in send("Second").error
    assert (len(hosted.asked("start")), "Second" in texts(root, session)) == (1, True)


def test_it_does_not_start_for_an_imported_session_without_its_folder(
    hosted, send, root, workspace, monkeypatch
):
    monkeypatch.setattr(root.imports, "source_of", lambda _: "Codex")
    workspace.rename(workspace.with_name("moved"))
    assert "project no longer exists" in send().error
    assert (hosted.asked("start"), workspace.exists()) == ([], False)


def test_it_gets_its_own_variables_and_no_other_secret(hosted, send, root, monkeypatch):
    monkeypatch.setenv("STRIPE_SECRET", "hunter22hunter22")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "its-own")
    root.hosted_agents.add("Guest", f"A_TOKEN=given {hosted.command} claude-agent-acp", {"B": "1"})
    send()
    got = hosted.asked("start")[0]["env"]
    names = "STRIPE_SECRET", "ANTHROPIC_API_KEY", "A_TOKEN", "B"
    assert [got.get(it) for it in names] == [None, "its-own", "given", "1"]
    assert "given" not in root.hosted_agents.listed.path.read_text()


def test_it_is_given_the_users_servers_but_none_with_a_denied_tool(hosted, send, root, workspace):
    root.mcp.add({it: {"command": "notes", "args": [it], "env": {"A": "1"}} for it in "ab"})
    root.mcp.set_policy(root.mcp.servers(str(workspace))[1], "erase", "deny")
    send()
    assert hosted.asked("session/new")[0]["mcpServers"] == [
        {"name": "a", "command": "notes", "args": ["a"], "env": [{"name": "A", "value": "1"}]}
    ]


@pytest.mark.parametrize(
    ("command", "said"), [("no-such-agent", "was not found"), ("git --no-such", "unknown option")]
)
def test_a_command_that_is_no_agent_says_so(hosted, send, root, command, said):
    needs_git()
    root.hosted_agents.add("Guest", command, {})
    assert said in send().error
    assert root.usage.totals().usage_complete


def test_it_hears_that_a_request_was_taken_back(hosted, send, engine, root, session):
    send("Regretted")
    engine.files.rewind(session, next(iter(root.sessions.messages(session))).id, None)
    send("What next?")
    assert "with a rewind. It began “Regretted”" in hosted.prompts[1]


def test_an_edit_of_a_piece_has_the_files_line_numbers(
    hosted, send, root, session, workspace, answers
):
    write(path := workspace / "a.txt", "one\ntwo\nthree\n")
    edit = {"title": "Edit", "kind": "edit", "content": diff(path, "three", "3")}
    write(workspace / "edited.txt", "one\ntwo\n3\n")
    move = "move /y" if sys.platform == "win32" else "mv"
    hosted.script(ask("a", **edit), shell(f"{move} edited.txt a.txt"), finish("a"))
    answers.append(Decision("allow"))
    send()
    assert "@@ -3 +3 @@" in answers.asked[0].diff
    assert "@@ -3 +3 @@" in calls(root, session)[0].output


def test_a_stopped_turns_changes_are_noted_at_its_end(hosted, send_and_stop, root, session):
    needs_git()
    hosted.script(shell("echo new > a"), call("b"), HOLD)
    send_and_stop(when(root, lambda it: isinstance(it, CallsChanged)))
    (noted,) = root.authors.of(session)
    assert (noted.after_id, noted.is_closed) == (root.sessions.last_message(session).id, True)
    assert [it.path for it in noted.files] == ["a"]
