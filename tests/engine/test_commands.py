"""A turn runs commands, and asks for the approvals that they need."""

import json
import sys
import threading

import pytest

from kxen_desktop.engine.events import CallOutput
from kxen_desktop.engine.turn.approvals import Decision, suggested_prefix, through
from kxen_desktop.store.sessions.endings import Outcome
from kxen_desktop.store.settings.approval_rules import covers
from kxen_desktop.tools.interface import Effect, Question
from tests.support.data import KEY, calls, decisions, read_json
from tests.support.model_server import Call, Finish, ModelServer, Page
from tests.support.processes import TREE, is_running, wait_until


@pytest.fixture
def python(workspace):
    def call(code, **options):
        (workspace / "script.py").write_text(code)
        return Call("exec", command=f'"{sys.executable}" script.py', **options)

    return call


@pytest.mark.parametrize(
    ("code", "start"),
    [
        ("raise SystemExit(3)", "exit 3\n"),
        ("print('x' * 50_000_000)", "exit 0 (truncated)\nxxx"),
        ("import sys; sys.stdout.buffer.write(b'ok\\x1b[31m\\x00\\xff\\xfe')", "exit 0\nok"),
    ],
    ids=["nothing", "50 MB", "not UTF-8"],
)
def test_output_is_bounded_and_valid_and_the_next_request_works(use, python, code, start):
    output = use(python(code))
    assert (output.startswith(start), len(output) < 30_000, "\0" in output) == (True, True, False)


def test_a_command_gets_no_provider_key(use, python, monkeypatch, root):
    for name, value in (("OPENAI_API_KEY", "sk-other"), ("MY_ALIAS", KEY), ("ORDINARY", "kept")):
        monkeypatch.setenv(name, value)
    code = (
        f"import os; print(dict(os.environ), open({str(root.settings.credentials.path)!r}).read())"
    )
    output = use(python(code, needs="no_sandbox"))  # The sandbox would hide the file.
    assert [it in output for it in ("sk-other", "MY_ALIAS", KEY, "kept")] == [
        False,
        False,
        False,
        True,
    ]


@pytest.mark.usefixtures("use")
def test_output_is_live_and_stop_ends_the_whole_tree(root, session, server, python, send_and_stop):
    seen, printed = [], threading.Event()
    root.feed.subscribe(
        lambda it: isinstance(it, CallOutput) and (seen.append(it.text), printed.set())
    )
    server.script(python(TREE), Call("exec", command="echo never"), Finish())
    assert send_and_stop(printed).outcome is Outcome.INTERRUPTED
    wait_until(lambda: not is_running(seen[0]), 5)
    stopped, never = calls(root, session)
    assert ("stopped by the user" in stopped.output, never.started_at) == (True, None)


@pytest.mark.parametrize(
    ("mode", "asked", "written"), [("plan", 0, False), ("ask", 2, True), ("accept", 1, True)]
)
def test_edits_follow_the_mode_and_an_unconfined_command_always_asks(
    use, root, session, workspace, server, answers, mode, asked, written
):
    root.options.set(session, mode=mode)
    use(Call("write", path="a", content="x"), Call("exec", command="echo hi", needs="no_sandbox"))
    offered = {tool["function"]["name"] for tool in server.chats[0].body["tools"]}
    assert (len(answers.asked), (workspace / "a").exists(), "exec" in offered) == (
        asked,
        written,
        written,
    )


def test_a_denial_reaches_the_model_with_its_note(use, root, session, server, answers):
    answers.append(Decision("deny", "Use make."))
    assert use(Call("exec", command="echo hi")) == "ERROR: The user denied this. Use make."
    assert server.chats[1].texts[-1] == ("tool", "ERROR: The user denied this. Use make.")
    assert decisions(root, session) == ["deny"]


@pytest.mark.usefixtures("use")
def test_an_unanswered_approval_is_no_yes(engine, root, session, server, send, workspace):
    engine.approvals.approver = through(root.feed)
    root.settings.set_values((), approval_timeout_seconds=1)
    server.script(Call("write", path="a", content="x"), Finish())
    assert "not answered in time" in send().error
    assert (decisions(root, session), (workspace / "a").exists(), len(server.chats)) == (
        ["timeout"],
        False,
        1,
    )


@pytest.mark.parametrize("scope", ["session", "workspace"])
def test_a_prefix_allows_only_plain_commands_that_begin_with_it(use, root, session, answers, scope):
    answers.append(Decision("allow", "", scope, "echo a"))
    use(*(Call("exec", command=it) for it in ("echo a", "echo a b", "echo ab", "echo a && echo b")))
    assert decisions(root, session) == ["allow", "rule_allow", "allow", "allow"]
    assert bool(root.approval_rules.all()) == (scope == "workspace")


def test_a_workspaces_own_rules_count_only_if_it_is_trusted(use, root, session, workspace):
    root.options.set(session, mode="ask")
    path = workspace / ".agents/kxen/approval-rules.json"
    path.write_text(
        json.dumps(
            [
                {
                    "id": "rule_a",
                    "prefix": "echo",
                    "scope": "workspace",
                    "created_at_ms": 1,
                    "max_uses": 1,
                }
            ]
        )
    )
    use(Call("exec", command="echo a"))
    root.settings.trust.add(root.sessions.meta(session).directory)
    use(Call("exec", command="echo a"), Call("exec", command="echo a"))
    assert (decisions(root, session), read_json(path)[0]["used"]) == (
        ["allow", "rule_allow", "allow"],
        1,
    )


@pytest.mark.parametrize(
    ("command", "prefix"),
    [
        ("git status -s", "git status"),
        ("git -c a=b log", "git -c a=b log"),
        ("pytest -q", "pytest"),
        ("npm run test -- x", "npm run test"),
        ("python -m pytest a.py", "python -m pytest"),
        ("bash -c ls", "bash -c ls"),
        ("rm -r build", "rm -r build"),
        ("ls | wc", None),
    ],
)
def test_the_suggested_prefix_is_no_wider_than_it_looks(command, prefix):
    assert suggested_prefix(Question(Effect.COMMAND, command, "")) == prefix
    assert prefix is None or covers(prefix, command)


def test_a_denied_redirect_is_not_followed(use, server, answers):
    other = ModelServer()
    server.pages["/v1/go"] = Page(headers={"Location": f"{other.url}/page"}, status=302)
    answers += [Decision("allow"), Decision("deny")]
    assert "denied" in use(Call("webfetch", url=f"{server.url}/go"))
    assert other.requests == []
    other.close()
