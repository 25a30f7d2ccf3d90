"""How servers really report usage and reasoning."""

import json
from contextlib import closing

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.providers.client import ModelClient, list_models
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.events import Finished, ReasoningDelta, TextDelta, UsageReport
from kxen_desktop.providers.request import Endpoint, FinishedCall, Request, Turn
from tests.support.model_server import Drop, Finish, Hold, Page, Raw

HELLO = [Turn("user", "hello")]
COUNTS = {"prompt_tokens": 9, "completion_tokens": 2}


def events(server, protocol, *steps, turns=HELLO, **endpoint):
    server.script(*steps)
    target = Endpoint("custom:x", protocol, server.url, **endpoint)
    with closing(ModelClient(target, CancelToken(), stall_seconds=30)) as client:
        return list(client.stream(Request("m", "", turns)))


@pytest.mark.parametrize(
    ("chunk", "expected"),
    [
        ({"choices": [{"usage": COUNTS}]}, [UsageReport(9, 2, final=False)]),
        ({"x_groq": {"usage": COUNTS}}, [UsageReport(9, 2, final=True)]),
        ({"usage": COUNTS | {"total_tokens": 50}}, [UsageReport(9, 41, final=True)]),
        ({"usage": {"prompt_tokens": 0, "completion_tokens": 0}}, []),
        ({"usage": {"prompt_tokens": -4, "completion_tokens": "many"}, "choices": None}, []),
        ({"choices": [{"delta": {"reasoning": "hm", "content": None}}]}, [ReasoningDelta("hm")]),
        (
            {"choices": [{"delta": {"content": [{"thinking": [{"text": "hm"}]}]}}]},
            [ReasoningDelta("hm")],
        ),
    ],
)
def test_openai_dialects(server, chunk, expected):
    assert events(server, "openai", "a", Raw(chunk)) == [TextDelta("a"), *expected]


def test_anthropic_usage_is_cumulative_and_includes_the_cache(server):
    usage = {
        "input_tokens": 1,
        "cache_read_input_tokens": 90,
        "cache_creation_input_tokens": 9,
        "output_tokens": 1,
    }
    start = {"type": "message_start", "message": {"usage": usage}}
    end = {
        "type": "message_delta",
        "delta": {"stop_reason": "end_turn"},
        "usage": {"output_tokens": 30},
    }
    assert events(server, "anthropic", Raw(start), Raw(end)) == [
        UsageReport(100, 1, False, cache_read=90, cache_write=9),
        UsageReport(100, 30, True, cache_read=90, cache_write=9),
        Finished(),
    ]
    assert server.chats[0].path == "/v1/messages"


def test_tool_calls_are_replayed_with_their_results(server):
    turns = [
        *HELLO,
        Turn("assistant", calls=[FinishedCall("c1", "read", '{"path": "a"}', "text")]),
        *HELLO,
    ]
    events(server, "openai", Finish(), turns=turns)
    events(server, "anthropic", Finish(), turns=turns)
    openai, anthropic = (request.body["messages"] for request in server.chats)
    assert openai[1]["tool_calls"][0]["function"] == {"name": "read", "arguments": '{"path": "a"}'}
    assert openai[2] == {"role": "tool", "tool_call_id": "c1", "content": "text"}
    assert anthropic[1]["content"] == [
        {"type": "tool_use", "id": "c1", "name": "read", "input": {"path": "a"}}
    ]
    assert [block["type"] for block in anthropic[2]["content"]] == ["tool_result", "text"]


def test_query_parameters_are_sent(server, protocol):
    events(server, protocol, Finish(), query={"api-version": "1"})
    assert server.chats[0].path.endswith("?api-version=1")


def test_a_key_with_a_stray_character_is_refused_without_being_quoted(server, protocol):
    with pytest.raises(ModelError, match="character") as raised:
        events(server, protocol, key="sk-secret\u200b")
    assert "secret" not in str(raised.value)
    assert server.requests == []


def test_tokens_that_a_later_report_moves_to_the_cache_count_once(server):
    start = {"type": "message_start", "message": {"usage": {"input_tokens": 1000}}}
    moved = {"input_tokens": 0, "cache_read_input_tokens": 1000, "output_tokens": 3}
    end = {"type": "message_delta", "usage": moved}
    assert events(server, "anthropic", Raw(start), Raw(end))[-1] == UsageReport(1000, 3, True, 1000)


@pytest.mark.parametrize("afterwards", [Drop, Hold])
def test_a_finished_reply_is_whole_whatever_the_connection_does_next(server, protocol, afterwards):
    assert Finished() in events(server, protocol, "done", Finish(), afterwards())


def test_empty_events_and_broken_utf8_do_not_end_a_reply(server):
    broken = b'data: {"choices": [{"delta": {"content": "\xe4\xb8"}}]}\n\n'
    received = events(server, "openai", Raw(b"data:\n\n"), Raw(broken), "b")
    assert received == [TextDelta("\ufffd"), TextDelta("b")]
    assert events(server, "openai", Raw({"choices": []})) == []


def test_an_error_line_is_understood(server, protocol):
    with pytest.raises(ModelError) as raised:
        events(server, protocol, Raw(b'error: {"message": "exceeds the context size"}\n\n'))
    assert raised.value.problem is Problem.TOO_LONG


def test_unusable_network_settings_are_named_before_anything_is_sent(monkeypatch):
    endpoint = Endpoint("custom:x", "openai", "https://llm.example.com/v1")
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:1")
    ModelClient(endpoint, CancelToken(), 1).close()
    monkeypatch.setenv("ALL_PROXY", "gopher://user:password@127.0.0.1:1")
    with pytest.raises(ModelError, match="ALL_PROXY") as raised:
        ModelClient(endpoint, CancelToken(), 1)
    assert "password" not in str(raised.value)


@pytest.mark.parametrize(
    "filler", [b"event: ping\n\n", b"retry: 3000\n\n", b"id: 7\n\n", b"event: ping\ndata: up\n\n"]
)
def test_an_event_that_says_nothing_does_not_end_a_reply(server, protocol, filler):
    received = events(server, protocol, "a", Raw(filler), "b", Finish())
    assert [it.text for it in received if isinstance(it, TextDelta)] == ["a", "b"]


@pytest.mark.parametrize("end", ["\n\n", "\r\n\r\n", "\r\r", "\n", ""])
def test_an_event_needs_neither_a_name_nor_a_last_blank_line(server, end):
    delta = {"type": "content_block_delta", "delta": {"type": "text_delta", "text": "a"}}
    sent = f"\ufeffdata: {json.dumps(delta)}\n\ndata: {json.dumps(delta)}{end}".encode()
    pieces = (Raw(sent[at : at + 1]) for at in range(len(sent)))
    assert events(server, "anthropic", *pieces) == [TextDelta("a")] * 2


def test_half_a_last_event_is_left_out(server):
    assert events(server, "openai", "a", Raw(b'data: {"choi')) == [TextDelta("a")]


def test_headers_meant_for_other_programs_break_nothing(server, protocol, monkeypatch):
    monkeypatch.setenv(f"{protocol.upper()}_CUSTOM_HEADERS", "X-Team: 团队")
    assert Finished() in events(server, protocol, "a", Finish())
    assert "x-team" not in server.chats[0].headers


def test_a_list_of_models_may_call_itself_plain_text(server):
    server.pages["/v1/models"] = Page(
        b'{"data": [{"id": "m"}]}', headers={"Content-Type": "text/plain"}
    )
    assert list_models(Endpoint("custom:x", "openai", server.url), CancelToken()) == {"m": None}
