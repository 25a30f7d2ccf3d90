"""A turn over each protocol, against a server on loopback."""

import errno
import threading

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import NotSaved
from kxen_desktop.engine.events import ReplyGrew
from kxen_desktop.providers.errors import Problem
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.sessions.endings import Outcome
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.records import ImagePart, new_message
from tests.support.data import KEY, MODEL, PNG, connect, files_in, spent, texts
from tests.support.model_server import Drop, Finish, Hold, Raw, Refuse, Think, unused_url

pytestmark = pytest.mark.usefixtures("connected")

AT_ONCE = {"Retry-After": "0"}


def announced(root, kind):
    seen = threading.Event()
    root.feed.subscribe(lambda change: isinstance(change, kind) and seen.set())
    return seen


def test_a_reply_is_stored_with_its_reasoning_model_and_usage(root, server, session, send):
    server.script(Think("Let me "), Think("see."), "Hello ", "世界", Finish(120, 8))
    assert send("Hi").outcome is Outcome.COMPLETE
    reply = root.sessions.last_message(session)
    assert [(part.type, part.text) for part in reply.parts] == [
        ("reasoning", "Let me see."),
        ("text", "Hello 世界"),
    ]
    assert reply.model == MODEL
    assert (reply.stats.input_tokens, reply.stats.output_tokens, reply.stats.usage_complete) == (
        120,
        8,
        True,
    )
    assert spent(root) == (120, 8, 0)
    assert not list(root.sessions.paths(session).desktop.iterdir())

    send("More")
    assert server.chats[1].texts == [("user", "Hi"), ("assistant", "Hello 世界"), ("user", "More")]
    assert server.chats[1].headers["authorization"] == f"Bearer {KEY}"


def test_the_prompt_and_the_attempt_are_on_disk_before_the_request_leaves(
    stored, server, session, send
):
    seen = []
    server.on_request = lambda _: seen.append(
        (texts(stored, session), [it.phase for it in stored.usage.attempts()])
    )
    send("precious")
    assert seen == [(["precious"], ["started"])]


def test_nothing_is_sent_if_the_attempt_cannot_be_recorded(root, fs, server, send):
    fs.fail("mkdir", "usage-attempts", errno.ENOSPC)
    assert "Free some disk space" in send().error
    assert (server.requests, spent(root)) == ([], (0, 0, 0))


def test_a_split_emoji_is_rejoined_and_a_stray_half_replaced(root, server, session, send):
    server.script("a\ud83d", "\ude00b", "\ud83d", "c\ude00", "\ud83d", Finish())
    send()
    assert texts(root, session)[1] == "a😀b\ufffdc\ufffd\ufffd"
    assert send("next").outcome is Outcome.COMPLETE
    assert server.chats[1].texts[1] == ("assistant", "a😀b\ufffdc\ufffd\ufffd")


def test_after_a_stop_before_the_first_token_the_next_request_is_valid(
    root, server, session, send, send_and_stop
):
    server.script(hold := Hold())
    assert send_and_stop(hold.reached, "first").outcome is Outcome.INTERRUPTED
    assert send("second").outcome is Outcome.COMPLETE
    assert [text for _, text in server.chats[1].texts] == [
        "first",
        "[The reply broke off.]",
        "second",
    ]
    assert texts(root, session) == ["first", "(已中断)", "second", "OK"]


def test_an_image_with_no_text_is_there_for_a_later_question(root, engine, server, session, send):
    root.sessions.append(
        new_message(session, "user", [ImagePart(media_type="image/png", data=PNG)])
    )
    engine.chat.retry(session, CancelToken()).execute()
    assert send("and now?").outcome is Outcome.COMPLETE
    assert [PNG in str(request.body) for request in server.chats] == [True, True]
    assert texts(root, session) == ["", "OK", "and now?", "OK"]


def test_a_stream_that_closes_without_a_reason_is_kept_and_marked(
    root, server, session, send, protocol
):
    counted = (30, 2, 0)
    if protocol == "openai-responses":  # Its usage comes only with its reason.
        nothing = usage = {"type": "response.in_progress"}
        counted = (0, 0, 1)
    elif protocol == "openai":
        nothing, usage = (
            {"choices": []},
            {"choices": [], "usage": {"prompt_tokens": 30, "completion_tokens": 2}},
        )
    else:
        nothing = {"type": "content_block_stop"}
        usage = {"type": "message_delta", "usage": {"input_tokens": 30, "output_tokens": 2}}
    server.script(Raw(nothing), "so far", Raw(nothing), Raw(usage))
    assert send().outcome is Outcome.POSSIBLY_INCOMPLETE
    assert texts(root, session)[1] == "so far|(possibly incomplete)"
    assert (spent(root), len(server.chats)) == (counted, 1)


def test_a_stop_before_usage_is_exactly_one_unknown(root, restart, server, session, send_and_stop):
    server.script("partial", Hold())
    send_and_stop(announced(root, ReplyGrew))
    restart()
    root = restart()
    assert (spent(root), texts(root, session)[1]) == ((0, 0, 1), "partial|(已中断)")


def test_a_dropped_connection_is_exactly_one_unknown_and_is_not_retried(
    restart, server, session, send
):
    server.script("partial", Drop())
    assert send().error.startswith(Problem.DROPPED.value)
    restart()
    root = restart()
    assert (spent(root), len(server.chats)) == ((0, 0, 1), 1)
    assert texts(root, session)[1].startswith("partial|(错误: ")


def test_a_stop_before_the_request_costs_nothing(root, engine, server, session):
    cancel = CancelToken()
    run = engine.chat.send(session, Prompt("question"), cancel)
    cancel.cancel()
    assert run.execute().stats is None
    assert (server.requests, spent(root)) == ([], (0, 0, 0))


@pytest.mark.parametrize(
    ("refusal", "problem", "unknown"),
    [
        (Refuse(401, f"Incorrect API key provided: {KEY}"), Problem.WRONG_KEY, 0),
        (Refuse(400, "API key not valid. Please pass a valid API key."), Problem.WRONG_KEY, 1),
        (Refuse(403), Problem.FORBIDDEN, 0),
        (Refuse(429, "insufficient_quota", AT_ONCE), Problem.NO_CREDIT, 0),
        (Refuse(429, headers={"Retry-After": "3600"}), Problem.RATE_LIMIT, 0),
        (Refuse(400, "prompt is too long: 250000 tokens > 200000 maximum"), Problem.TOO_LONG, 1),
        (
            Refuse(400, "request (18010 tokens) exceeds the available context size"),
            Problem.TOO_LONG,
            1,
        ),
        (Refuse(400, "field 429 has a rate limit"), Problem.REJECTED, 1),
        (Refuse(404, "no such model"), Problem.NOT_FOUND, 1),
        (Refuse(503, headers=AT_ONCE), Problem.SERVER, 1),
        (Refuse(307, headers={"Location": "/elsewhere"}), Problem.NOT_A_MODEL, 1),
        (Refuse(200, "not a stream"), Problem.NOT_A_MODEL, 1),
    ],
    ids=lambda value: getattr(value, "name", None),
)
def test_an_error_says_what_to_do_and_is_not_retried(
    root, server, send, data_dir, refusal, problem, unknown
):
    server.script(refusal)
    assert send().error.startswith(problem.value)
    assert (len(server.requests), spent(root)) == (1, (0, 0, unknown))
    assert [name for name, data in files_in(data_dir).items() if KEY.encode() in data] == [
        "auth.json"
    ]


def test_a_server_that_is_not_running_is_named(root, send, protocol):
    connect(root, url := unused_url(), protocol)
    advice, detail = send().error.split("\n")
    assert advice == Problem.NOT_RUNNING.value
    assert detail.partition(": ")[0] in url


def test_an_error_inside_a_stream_keeps_the_text_and_is_not_retried(root, server, session, send):
    server.script("begun", Raw({"type": "error", "error": {"message": "rate limit exceeded"}}))
    assert "rate limit exceeded" in send().error
    assert (texts(root, session)[1].partition("|")[0], len(server.requests)) == ("begun", 1)


@pytest.mark.parametrize("before", [[], ["partial"]])
def test_a_stalled_stream_times_out(root, server, send, before):
    root.preferences.set(stall_timeout_seconds=0.3)
    server.script(*before, Hold())
    assert send().error.startswith(Problem.STALLED.value)
    assert (spent(root), len(server.requests)) == ((0, 0, 1), 1)


def test_keep_alive_pings_do_not_hold_a_turn_for_ever(root, server, send):
    root.preferences.set(stall_timeout_seconds=0.3)
    server.script(*[Raw(b": ping\n\n"), Hold(seconds=0.05)] * 200, Finish())
    assert send().error.startswith(Problem.STALLED.value)


def test_garbage_an_empty_reply_and_the_output_limit_are_told_apart(server, send):
    server.script(Raw(b"event: message_delta\ndata: {not json\n\n"))
    server.script(Finish())
    server.script("long", Finish(at_limit=True))
    assert send().error.startswith(Problem.NOT_A_MODEL.value)
    assert send().error == Problem.EMPTY.value
    assert send().outcome is Outcome.OUTPUT_LIMIT


def test_retry_asks_again_without_the_broken_reply_and_keeps_it(
    root, engine, server, session, send
):
    server.script("broken", Drop())
    send()
    engine.chat.retry(session, CancelToken()).execute()
    with pytest.raises(Invalid, match="nothing to retry"):
        engine.chat.retry(session, CancelToken())
    send("next")
    assert server.chats[1].texts == [("user", "question")]
    assert server.chats[2].texts == [("user", "question"), ("assistant", "OK"), ("user", "next")]
    assert texts(root, session)[1].startswith("broken")


def test_a_reply_that_could_not_be_saved_goes_in_before_the_next_prompt(
    root, fs, server, session, send
):
    server.on_request = lambda _: fs.fail("append", f"{session}.jsonl", errno.EACCES)
    with pytest.raises(NotSaved):
        send()
    server.on_request = lambda _: None
    fs.mend()
    send("next")
    assert texts(root, session) == ["question", "OK", "next", "OK"]


def test_the_environment_adds_no_header_key_or_proxy(server, send, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "ambient")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Secret: ambient")
    monkeypatch.setenv("HTTP_PROXY", unused_url())
    assert send().outcome is Outcome.COMPLETE
    assert "ambient" not in str(server.chats[0].headers)
