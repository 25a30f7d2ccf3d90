"""From the wire to a call that runs once, and back."""

import json
import os
import signal
import subprocess
import sys

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.core import Engine
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.results import CUT_OFF_CALL, NOT_RUN, CallStatus
from tests.support.data import MODEL, calls, connect, spent
from tests.support.model_server import Call, Drop, Finish, Raw, Refuse, Think
from tests.support.processes import KXENCTL, kxenctl, kxenctl_json, wait_until

A, B = '{"path": "a", "content": "1"}', '{"path": "b", "content": "2"}'
SIGNED = [
    {
        "type": "content_block_start",
        "index": 0,
        "content_block": {"type": "thinking", "thinking": ""},
    },
    {
        "type": "content_block_delta",
        "index": 0,
        "delta": {"type": "thinking_delta", "thinking": "hmm "},
    },
    {
        "type": "content_block_delta",
        "index": 0,
        "delta": {"type": "signature_delta", "signature": "SIG"},
    },
]


def piece(name=None, arguments=None, **fields):
    return Raw(
        {
            "choices": [
                {
                    "delta": {
                        "tool_calls": [
                            fields | {"function": {"name": name, "arguments": arguments}}
                        ]
                    }
                }
            ]
        }
    )


@pytest.mark.usefixtures("connected", "answers")
def test_a_round_is_stored_as_kxen_stores_it(root, session, server, send, workspace):
    server.script("Writing.", Call("write", path="a", content="1"), Call("nonesuch"), Finish())
    assert send().answered
    _, approval, round_, closing = root.sessions.messages(session)
    assert (approval.parts[0].command, round_.id[:4], round_.id[-3:], round_.stats) == (
        "write a",
        "run-",
        ":t1",
        None,
    )
    _, written, unknown = round_.parts
    assert (written.input, written.args, written.output) == (
        "a",
        {"content": "1", "path": "a"},
        "wrote 1 bytes",
    )
    assert unknown.status == "failed"
    assert (closing.stats.input_tokens, spent(root)) == (20, (20, 10, 0))
    own_files = {it.name for it in root.sessions.paths(session).desktop.iterdir()}
    assert own_files - {"changed.jsonl"} == {"files-read.json"}


@pytest.mark.usefixtures("use")
@pytest.mark.parametrize(
    "pieces",
    [
        [
            piece(None, A[:5], index=0, id="x"),
            piece("write", A[5:], index=0),
            piece("write", B, index=1),
        ],
        [
            piece("write", A, index=0, id=None),
            piece("write", "", index=1, id=None),
            piece(None, B, index=1, id=None),
        ],
        [piece("write", A[:5]), piece(None, A[5:]), piece("write", B)],
        [piece("write", A, index=0, id="x"), piece("write", B, index=0, id="y")],
        [
            piece("write", A[:5], index=0, id="x"),
            piece("write", B, index=1, id="y"),
            piece("write", A[5:], index=0, id="x"),
        ],
        [piece("write", json.loads(A), id="x"), piece("write", json.loads(B), id="y")],
        [piece("write", A, index=0, id="a")] * 2 + [piece("write", B, index=1, id="b")],
    ],
    ids=["late name", "null ids", "no index", "always 0", "interleaved", "objects", "repeated"],
)
def test_calls_are_assembled_and_run_once_each_even_after_stop(root, session, server, send, pieces):
    server.script(*pieces, Finish())
    assert send().answered
    assert [(it.input, it.output) for it in calls(root, session)] == [
        ("a", "wrote 1 bytes"),
        ("b", "wrote 1 bytes"),
    ]


@pytest.mark.usefixtures("use")
@pytest.mark.parametrize(
    "end",
    [[Finish()], [Finish(at_limit=True)], [], [Drop()]],
    ids=["stop", "limit", "closed", "dropped"],
)
def test_a_partial_call_never_runs(server, send, workspace, answers, end):
    server.script(piece("write", A[:-2], index=0), *end)
    send()
    assert (answers.asked, (workspace / "a").exists(), send().answered) == ([], False, True)


@pytest.mark.usefixtures("answers")
def test_signed_thinking_is_replayed_to_its_model_and_to_no_one_else(
    root, session, server, send, restart
):
    connect(root, server.url, "anthropic")
    server.script(*map(Raw, SIGNED), Call("glob", pattern="*"), Finish())
    server.script(Refuse(500))
    send()
    engine = Engine(restart())
    branch, switched = (
        engine.chat.branch(session, engine.root.sessions.last_message(session).id) for _ in "ab"
    )
    engine.root.sessions.set_model(switched.id, ModelRef(provider=MODEL.provider, model="other"))
    for each in (session, branch.id, switched.id):
        engine.chat.retry(each, CancelToken()).execute()
    engine.chat.send(session, Prompt("next"), CancelToken()).execute()
    thought = {"type": "thinking", "thinking": "hmm ", "signature": "SIG"}
    replayed = [it.body["messages"][1]["content"][0] == thought for it in server.chats[1:]]
    assert replayed == [True, True, True, False, True]
    assert "SIG" not in json.dumps(server.chats[4].body)


def test_reasoning_goes_back_with_its_calls_in_the_openai_format(use, server):
    use(Think("hmm"), Call("glob", pattern="*"))
    assert server.chats[1].body["messages"][2]["reasoning_content"] == "hmm"


def test_claude_is_asked_to_cache(root, session, server, send):
    connect(root, server.url, "anthropic")
    root.sessions.set_model(session, ModelRef(provider=MODEL.provider, model="claude-opus-5"))
    send()
    body = server.chats[0].body
    assert "cache_control" in body["system"][0].keys() & body["messages"][-1]["content"][-1].keys()


def test_a_model_with_no_tools_is_asked_without_them_from_then_on(use, server, send):
    use(Call("glob", pattern="*"))
    server.script(Refuse(400, "llama2 does not support tools"))
    assert "cannot use tools" in send().error
    assert (send().answered, "tools" in server.chats[-1].body) == (True, False)


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a terminal and POSIX shell")
@pytest.mark.parametrize("moment", ["running", "approval"])
def test_three_calls_and_a_kill(root, session, server, workspace, stored, moment):
    import pty

    connect(root, server.url)
    root.close()
    server.script(
        *(Call("exec", command=f"echo {it} >> ran; sleep {it % 2 * 2}") for it in (0, 1, 2)),
        Finish(),
    )
    ours, theirs = pty.openpty()
    os.write(ours, b"y\n" * (2 if moment == "running" else 1))
    process = subprocess.Popen(
        [*KXENCTL, "session", "send", session, "--text", "go"], stdin=theirs, stderr=subprocess.PIPE
    )
    for _ in range(2):
        while b"Allow this?" not in process.stderr.readline():
            assert process.poll() is None
    ran = ["0", "1"] if moment == "running" else ["0"]
    wait_until(lambda: (workspace / "ran").read_text().split() == ran)
    process.send_signal(signal.SIGKILL)
    process.communicate()

    findings = kxenctl_json("recovery", "list")
    kxenctl("session", "send", session, "--text", "carry on", "--yes")
    second = CUT_OFF_CALL if moment == "running" else NOT_RUN
    first, *others = (it.result for it in calls(stored, session))
    assert (first.text, first.status, others) == ("exit 0\n", CallStatus.OK, [second, NOT_RUN])
    assert ((workspace / "ran").read_text().split(), len(findings)) == (ran, len(ran) - 1)
    for finding in findings:
        assert kxenctl_json("recovery", "list") == findings
        kxenctl("recovery", "resolve", finding["id"], "acknowledge")
    assert kxenctl_json("recovery", "list") == []


def test_with_no_terminal_and_no_yes_a_call_is_denied(root, session, server, workspace):
    connect(root, server.url)
    root.close()
    for flags in ([], ["--yes"]):
        server.script(Call("write", path="a", content="1"), Finish())
        kxenctl("session", "send", session, "--text", "go", *flags)
        assert (workspace / "a").exists() == bool(flags)
