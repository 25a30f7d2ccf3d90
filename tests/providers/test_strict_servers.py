"""The scripted server takes what each real provider takes, and refuses what it refuses."""

import json
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.support.model_server import FAMILIES, Call, Finish, Think

PATHS = {"openai": "chat/completions", "openai-responses": "responses", "anthropic": "messages"}
HEADERS = {"Authorization": "Bearer key", "anthropic-version": "2023-06-01"}
SCHEMA = {"type": "object", "properties": {}}
USER = {"role": "user", "content": "hello"}
GONE = object()


def fetch(server, path, body=None, headers=HEADERS):
    data = body and json.dumps(body).encode()
    request = Request(server.url.removesuffix("/v1") + path, data, headers)
    try:
        with build_opener(ProxyHandler({})).open(request) as answer:
            return answer.status, answer.read().decode()
    except HTTPError as error:
        with error:
            return error.code, error.read().decode()


def first_request(protocol, model):
    tool = {"name": "read", "parameters": {**SCHEMA}}
    if protocol == "anthropic":
        tools = [{"name": "read", "input_schema": {**SCHEMA}}]
        body = {"system": "Be brief", "messages": [{**USER}], "max_tokens": 4000}
    elif protocol == "openai":
        tools = [{"type": "function", "function": tool}]
        body = {"messages": [{"role": "system", "content": "Be brief"}, {**USER}]}
    else:
        tools = [{"type": "function", **tool}]
        body = {"instructions": "Be brief", "input": [{**USER}], "store": False}
    return body | {"model": model, "tools": tools, "stream": True}


def replay_responses(events, _):
    items = events[-1]["response"]["output"]
    calls = [it["call_id"] for it in items if "call_id" in it]
    return items + [{"type": "function_call_output", "call_id": it, "output": "x"} for it in calls]


def replay_anthropic(events, _):
    blocks = [it["content_block"] for it in events if "content_block" in it]
    for event in events:
        for key in event.get("delta", {}).keys() & {"text", "thinking", "signature"}:
            blocks[event["index"]][key] += event["delta"][key]
    calls = [it["id"] for it in blocks if "id" in it]
    results = [{"type": "tool_result", "tool_use_id": it, "content": "x"} for it in calls]
    return [{"role": "assistant", "content": blocks}, {"role": "user", "content": results}]


def replay_chat(events, family):
    deltas = [choice["delta"] for it in events for choice in it["choices"]]
    calls = [call for it in deltas for call in it.get("tool_calls", ()) if "id" in call]
    for call in calls:
        call.pop("index", None)
        call["function"]["arguments"] = "{}"
    reply = {"role": "assistant", "content": "Reading", "tool_calls": calls}
    if family in ("deepseek", "kimi"):
        reply["reasoning_content"] = ""
    if details := [detail for it in deltas for detail in it.get("reasoning_details", ())]:
        text = "".join(it.get("text", "") for it in details)
        reply["reasoning_details"] = [details[-1] | {"text": text}]
    return [reply, *({"role": "tool", "tool_call_id": it["id"], "content": "x"} for it in calls)]


REPLAYS = {
    "openai": replay_chat,
    "openai-responses": replay_responses,
    "anthropic": replay_anthropic,
}


def after_three_rounds(server, name):
    """A name is a family's, or "any" and a protocol's. The result is a path and a right body."""
    server.family = family = FAMILIES.get(name)
    protocol = family.protocol if family else name.removeprefix("any ")
    path, body = f"/v1/{PATHS[protocol]}", first_request(protocol, family.model if family else "m")
    for _ in range(3):
        server.script(Think("Let me see"), "Read", "ing", Call("read"), Call("read"), Finish())
        status, text = fetch(server, path, body)
        assert status == 200, text
        events = [json.loads(it[6:]) for it in text.splitlines() if it.startswith("data: {")]
        body["input" if "input" in body else "messages"] += REPLAYS[protocol](events, name)
    return path, body


def change(body, changes):
    for place, value in changes.items():
        *parents, last = (int(it) if it.isdigit() else it for it in place.split("."))
        target = body
        for parent in parents:
            target = target[parent]
        if value is GONE:
            del target[last]
        elif last == "+":
            target.append(value)
        else:
            target[last] = value
    return body


BOUND = "bound to a different conversation"
MARKED = {"type": "text", "text": "Be brief", "cache_control": {"type": "ephemeral"}}
BUDGET = {"model": "claude-haiku-4-5", "thinking": {"type": "enabled", "budget_tokens": 1024}}
SIGNATURE = "messages.2.tool_calls.0.extra_content"

RIGHT = [
    *((name, {}) for name in (*FAMILIES, *(f"any {it}" for it in PATHS))),
    ("anthropic", {"system": [MARKED]}),
    ("anthropic", {"messages.1.content.0": GONE}),
    ("anthropic", BUDGET | {"system": "Changed"}),
    ("anthropic", {"system": "Changed"} | {f"messages.{at}.content.0": GONE for at in (1, 3, 5)}),
    ("any anthropic", {"messages.1.content.0.signature": "foreign"}),
    ("openai", {"input.2.id": GONE, "input.1": GONE}),
    ("gemini", {f"{SIGNATURE}.google.thought_signature": "skip_thought_signature_validator"}),
    ("gemini", {SIGNATURE: GONE, "messages.+": USER}),
    ("mistral", {"messages.+": USER, "reasoning_effort": "high"}),
]
WRONG = [
    ("openai", {"store": GONE}, 400, "Store must be"),
    ("openai", {"input.1.encrypted_content": GONE}, 404, "not persisted"),
    ("openai", {"model": "gpt-5.6-terra"}, 400, "could not be verified"),
    ("openai", {"input.2": GONE}, 400, "required following item"),
    ("openai", {"input.1": GONE}, 400, "required 'reasoning' item"),
    ("openai", {"input.5": GONE}, 400, "No tool output"),
    ("openai", {"reasoning": {"effort": "none"}}, 400, "Supported values"),
    ("openai", {"tools": [{"name": f"t{it}"} for it in range(129)]}, 400, "too long"),
    ("openai", {"tools.0.parameters.oneOf": []}, 400, "top level"),
    ("any openai-responses", {"input.1.encrypted_content": "gAAAAA"}, 400, "not be verified"),
    ("any openai", {"tools.0.function.parameters.anyOf": []}, 400, "top level"),
    ("any openai", {"messages.3": GONE}, 400, "one result"),
    ("any anthropic", {"system": "Changed"}, 400, BOUND),
    ("anthropic", {"tools.0.description": "Changed"}, 400, BOUND),
    ("anthropic", {"messages.2.content.0.content": "Changed"}, 400, BOUND),
    ("anthropic", {"messages.3.content.0": GONE}, 400, BOUND),
    (
        "anthropic",
        {"messages.5.content.2.id": "a", "messages.6.content.0.tool_use_id": "a"},
        400,
        BOUND,
    ),
    ("anthropic", {"messages.1.content.0.thinking": "Changed"}, 400, "Invalid `signature`"),
    ("anthropic", {"tools.0.input_schema.allOf": []}, 400, "top level"),
    ("anthropic", {"system": [MARKED] * 5}, 400, "maximum of 4"),
    ("anthropic", {"thinking": BUDGET["thinking"]}, 400, "not supported"),
    ("anthropic", BUDGET | {"thinking": {"type": "adaptive"}}, 400, "not supported"),
    ("anthropic", BUDGET | {"output_config": {"effort": "low"}}, 400, "does not support"),
    ("anthropic", BUDGET | {"messages.1.content.0": GONE}, 400, "start with a thinking block"),
    ("openrouter", {"messages.0.content": "Changed"}, 400, BOUND),
    ("openrouter", {"messages.2.reasoning_details.0.text": ""}, 400, "Provider returned error"),
    ("deepseek", {"messages.2.reasoning_content": GONE}, 400, "passed back"),
    ("kimi", {"messages.2.reasoning_content": GONE}, 400, "passed back"),
    ("kimi", {"reasoning_effort": "medium"}, 400, "Supported values"),
    (
        "kimi-for-coding",
        {"thinking": BUDGET["thinking"], "messages.1.content.0": GONE},
        400,
        "missing",
    ),
    ("gemini", {SIGNATURE: GONE}, 400, "missing a thought_signature"),
    ("gemini", {f"{SIGNATURE}.google.thought_signature": "foreign"}, 400, "Corrupted"),
    ("gemini", {"reasoning_effort": "minimal"}, 400, "Supported values"),
    ("zhipu", {"reasoning_effort": "medium"}, 400, "Supported values"),
    ("mistral", {"reasoning_effort": "low"}, 400, "Supported values"),
    ("mistral", {"messages.2.reasoning_content": ""}, 422, "extra_forbidden"),
    ("mistral", {"messages.2.tool_calls.0.id": "call_1"}, 400, "length of 9"),
    ("mistral-self-hosted", {"messages.+": USER}, 400, "after role 'tool'"),
    ("groq", {"messages.2.reasoning_content": ""}, 400, "is unsupported"),
    ("groq", {"model": "qwen/qwen3.8-27b", "reasoning_effort": "high"}, 400, "Supported values"),
    ("xai", {"tools.0.function.parameters.anyOf": []}, 400, "root must be an object"),
    ("xai", {"reasoning_effort": "none"}, 400, "Supported values"),
    ("qwen", {"messages.2.tool_calls.0.function.arguments": "{"}, 400, "JSON format"),
    ("ollama", {"messages.2.tool_calls.0.function.arguments": "{"}, 400, "JSON format"),
    ("lm-studio", {"messages.1.content": "long " * 4000}, 400, "n_ctx: 4096"),
    ("lm-studio", {"tools.0.function.parameters.properties": GONE}, 400, "properties"),
]


@pytest.mark.parametrize(("name", "changes"), RIGHT)
def test_a_right_request_is_accepted(server, name, changes):
    path, body = after_three_rounds(server, name)
    assert (fetch(server, path, change(body, changes))[0], server.refusals) == (200, [])
    second = server.asked_by("Be brief")[1]
    assert (second.system, second.tool_names) == ("Be brief", ["read"])
    assert second.texts[:2] == [("user", "hello"), ("assistant", "Reading")]


@pytest.mark.parametrize(("name", "changes", "status", "complaint"), WRONG)
def test_a_wrong_request_is_refused(server, name, changes, status, complaint):
    path, body = after_three_rounds(server, name)
    answered, text = fetch(server, path, change(body, changes))
    assert (answered, len(server.refusals)) == (status, 1)
    assert complaint in text


@pytest.mark.parametrize(("name", "status"), [("openai", 400), ("kimi-for-coding", 403)])
def test_some_families_take_no_tools_over_chat_completions(server, name, status):
    server.family = name
    body = first_request("openai", server.family.model)
    assert fetch(server, "/v1/chat/completions", body)[0] == status


def test_anthropic_needs_its_headers(server):
    server.family, server.workspace = "anthropic", "wrkspc_1"
    body = first_request("anthropic", server.family.model)
    needed = {"x-api-key": "key", "anthropic-version": "1", "anthropic-workspace-id": "wrkspc_1"}
    attempts = [{key: it for key, it in needed.items() if key != left} for left in (*needed, None)]
    assert [fetch(server, "/v1/messages", body, it)[0] for it in attempts] == [401, 400, 400, 200]


def test_local_servers_tell_their_real_context(server):
    assert [fetch(server, it)[0] for it in ("/api/ps", "/api/v1/models")] == [404, 404]
    server.family = "ollama"
    assert json.loads(fetch(server, "/api/ps")[1]) == {"models": []}
    fetch(server, "/api/generate", {"model": "qwen3:8b"})
    assert json.loads(fetch(server, "/api/ps")[1])["models"][0]["context_length"] == 4096
    body = change(first_request("openai", "qwen3:8b"), {"messages.1.content": "long " * 4000})
    assert (fetch(server, "/v1/chat/completions", body)[0], len(server.silent_cuts)) == (200, 1)
    server.family, server.context = "lm-studio", 8192
    models = {it["key"]: it for it in json.loads(fetch(server, "/api/v1/models")[1])["models"]}
    assert models[server.family.model]["loaded_instances"][0]["config"]["context_length"] == 8192
