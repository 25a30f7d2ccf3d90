"""How servers really report usage and reasoning."""

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.providers.client import ModelClient
from kxen_desktop.providers.errors import ModelError
from kxen_desktop.providers.events import Finished, ReasoningDelta, TextDelta, UsageReport
from kxen_desktop.providers.request import Endpoint, FinishedCall, Request, Turn
from tests.support.model_server import Finish, Raw

HELLO = [Turn("user", "hello")]
COUNTS = {"prompt_tokens": 9, "completion_tokens": 2}


def events(server, protocol, *steps, turns=HELLO, **endpoint):
    server.script(*steps)
    client = ModelClient(Endpoint("custom:x", protocol, server.url, **endpoint), CancelToken())
    return list(client.stream(Request("m", "", turns), stall_seconds=30))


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
        UsageReport(100, 1, final=False),
        UsageReport(100, 30, final=True),
        Finished(),
    ]
    assert server.chats[0].path == "/v1/messages"


def test_tool_calls_are_replayed_with_their_results(server):
    turns = [
        *HELLO,
        Turn("assistant", calls=[FinishedCall("c1", "read", {"path": "a"}, "text")]),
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
