"""A day's turns against a server that refuses what each real provider refuses."""

import json
from dataclasses import replace

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.models.connect import Connection
from kxen_desktop.providers.builtin import BUILTIN_PROVIDERS
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.store.sessions.endings import Outcome
from tests.support.data import KEY, calls, connect, spent, texts, write
from tests.support.model_server import FAMILIES, Call, Finish, Hold, Refuse, Think, obey_the_test
from tests.support.requests import rewrites

every_family = pytest.mark.parametrize("name", FAMILIES)


@pytest.fixture
def engine(root, server):
    """Every built-in provider is the test server."""
    moved = [replace(it, regions=dict.fromkeys(it.regions, server.url)) for it in BUILTIN_PROVIDERS]
    made = Engine(root, moved)
    yield made
    made.close()


@pytest.fixture
def connection(server):
    def of(name, model=None):
        server.family = family = FAMILIES[name]
        key = KEY * family.needs_key
        return Connection(family.provider, model or family.model, key, base_url=server.url)

    return of


@pytest.fixture
def choose(engine, server, connection):
    server.context = 100_000
    return lambda *which: engine.connector.save(connection(*which), {}, as_default=True)


@pytest.fixture
def project(root, session, workspace):
    root.settings.trust.add(root.sessions.meta(session).directory)
    write(workspace / "web/AGENTS.md", "NESTED RULE")
    write(workspace / "web/a.py", "first")
    write(workspace / "b.py", "second")


def script_a_turn(server):
    reads = Call("read", path="web/a.py"), Call("read", path="b.py")
    server.script(Think("Two "), Think("files."), "Reading both.", *reads, Finish())
    server.script(Think("One more."), Call("glob", pattern="*.py"), Finish())
    server.script(Think("Enough."), "Done.", Finish())


@every_family
@pytest.mark.parametrize("effort", [None, "medium"])
@pytest.mark.usefixtures("project")
def test_thinking_parallel_calls_a_nested_rule_a_stop_and_another_model(
    name, effort, root, engine, session, server, choose, send, send_and_stop
):
    root.options.default.set(effort=effort)
    root.preferences.set(retries=0)
    choose(name)
    script_a_turn(server)
    assert send().outcome is Outcome.COMPLETE
    assert ["first" in it.output for it in calls(root, session)] == [True, False, False]
    assert texts(root, session)[1:] == ["Reading both.", "", "Done."]
    assert [str(it.body).count("NESTED RULE") for it in server.chats] == [0, 1, 1]
    replayed = str(server.chats[1].body)
    assert ("extra_content" if name == "gemini" else "Two files.") in replayed
    assert "skip_thought_signature_validator" not in replayed

    server.script(Think("Again."), Call("read", path="b.py"), Finish())
    server.script(Think("Hm"), "Half", hold := Hold())
    assert send_and_stop(hold.reached).outcome is Outcome.INTERRUPTED
    server.script(Think("Go on."), Call("read", path="b.py"), Finish())
    server.script(Refuse(500))
    assert send("go on").outcome is Outcome.FAILED
    assert rewrites(server.chats) == []

    # Amid a run of calls that the first model signed.
    choose(name, FAMILIES[name].other_model)
    script_a_turn(server)
    engine.chat.retry(session, CancelToken()).execute()
    choose(name)
    script_a_turn(server)
    assert send().outcome is Outcome.COMPLETE
    assert (server.refusals, server.silent_cuts, len(server.chats)) == ([], [], 13)
    assert rewrites(server.chats[7:10]) == rewrites(server.chats[10:]) == []


@pytest.mark.usefixtures("project")
def test_one_conversation_goes_through_every_family(root, engine, session, server, choose, send):
    root.preferences.set(retries=0)
    choose("groq")
    server.script(Call("read", path="b.py"), Finish())
    server.script(Refuse(500))
    send()
    for name in [*FAMILIES, *reversed(FAMILIES)]:
        choose(name)
        server.script(Think(f"As {name}."), Call("read", path="web/a.py"), Finish())
        server.script(Refuse(500))
        engine.chat.retry(session, CancelToken()).execute()
    assert (server.refusals, len(calls(root, session))) == ([], 1 + 2 * len(FAMILIES))


@every_family
@pytest.mark.parametrize("effort", ["low", "high"])
def test_each_model_is_sent_an_effort_that_it_takes(name, effort, root, server, choose, send):
    root.options.default.set(effort=effort)
    for model in (FAMILIES[name].model, FAMILIES[name].other_model):
        choose(name, model)
        assert send().error == ""


@every_family
def test_a_connection_test_is_a_turn(name, engine, root, server, connection):
    server.context = 100_000
    obey_the_test(server)
    assert engine.connector.test(connection(name), CancelToken()).shortcomings == []
    assert (server.refusals, rewrites(server.chats), spent(root)) == ([], [], (20, 10, 0))
    assert "read" in server.chats[0].tool_names


@pytest.mark.parametrize(
    ("scripts", "lack"),
    [
        ([["The word is banana.", Finish()]], "did not call a tool"),
        ([[Refuse(400, "m does not support tools")]], "cannot use tools"),
        ([[Call("read", path="word.txt"), Finish()], ["banana", Finish()]], "did not use"),
    ],
)
def test_a_connection_test_reports_a_model_that_cannot_use_tools(
    engine, server, connection, scripts, lack
):
    for steps in scripts:
        server.script(*steps)
    (found,) = engine.connector.test(connection("groq"), CancelToken()).shortcomings
    assert (lack in found.what, "Chat only" in found.remedy) == (True, True)


def test_a_local_model_gets_room_to_think_but_not_to_ramble(engine, server, connection):
    server.script("On and on", Finish(at_limit=True))
    server.script(Think("On and on"), Finish(at_limit=True))
    obey_the_test(server)
    verdicts = [engine.connector.test(connection("groq"), CancelToken()) for _ in range(2)]
    assert [len(it.shortcomings) for it in verdicts] == [1, 0]
    assert [it.body["max_tokens"] for it in server.chats] == [160, 160, 4096, 4096]


@pytest.mark.parametrize("context", [2_048, 4_096])
@pytest.mark.parametrize(
    ("name", "remedy"), [("ollama", "OLLAMA_CONTEXT_LENGTH"), ("lm-studio", "Context Length")]
)
def test_a_connection_test_reports_the_real_context(
    engine, server, connection, name, remedy, context
):
    server.context = context
    obey_the_test(server)
    (found,) = engine.connector.test(connection(name), CancelToken()).shortcomings
    assert (f"{context:,} tokens" in found.what, remedy in found.remedy) == (True, True)
    assert server.silent_cuts == []


@pytest.mark.parametrize("is_builtin", [True, False])
def test_ollama_is_never_sent_what_it_would_cut(
    root, engine, session, server, choose, is_builtin, send
):
    choose("ollama") if is_builtin else connect(root, server.url)
    server.family, server.context = "ollama", 4_096
    error = send("word " * 2_000).error
    assert error.startswith(Problem.CONTEXT_TOO_SMALL.value)
    assert ("4,096" in error, "OLLAMA_CONTEXT_LENGTH" in error) == (True, True)
    assert (server.chats, spent(root)) == ([], (0, 0, 0))
    server.context = 64_000
    assert texts(root, engine.chat.retry(session, CancelToken()).execute().session_id)[-1] == "OK"
    model = engine.models.for_role("chat", root.sessions.meta(session))
    assert (engine.models.context_limit(model), len(server.chats)) == (64_000, 1)


def test_openai_is_asked_over_responses_and_stores_nothing(server, choose, send, answers):
    choose("openai")
    server.script(Think("Hm."), Call("glob", pattern="*"), Finish())
    send()
    second = server.chats[1]
    (reasoning,) = (it for it in second.body["input"] if it["type"] == "reasoning")
    assert (second.route, second.body["store"]) == ("/v1/responses", False)
    assert reasoning["encrypted_content"]
    assert {it["strict"] for it in second.body["tools"]} == {False}


def test_what_a_test_learns_holds_for_the_first_message(root, engine, server, connection, send):
    root.options.default.set(effort="high")
    server.script(
        Refuse(400, "Your organization must be verified to generate reasoning summaries.")
    )
    obey_the_test(server)
    tested = engine.connector.test(connection("openai"), CancelToken())
    engine.connector.save(connection("openai"), tested.listed, as_default=True)
    assert (tested.shortcomings, send().answered) == ([], True)
    assert server.chats[-1].body["reasoning"] == {"effort": "high"}


def test_ollamas_own_count_is_believed_over_an_estimate(server, choose, send):
    choose("ollama")
    server.context = 32_768
    for count in range(1, 7):
        server.script("好", Finish(2_000 + 3_250 * count))
        assert send("字" * 5_000).answered


def test_a_model_that_needs_responses_says_so(engine, server, connection):
    typed = replace(connection("openai"), builtin=None)
    with pytest.raises(ModelError) as raised:
        engine.connector.test(typed, CancelToken())
    assert raised.value.problem is Problem.NEEDS_RESPONSES


def test_claudes_blocks_go_back_in_their_order_under_their_ids(root, session, server, choose, send):
    choose("anthropic")
    steps = Think("a"), "b", Call("grep", pattern="x", path="."), Think("c"), "d"
    server.script(*steps, Call("glob", pattern="*"), Finish())
    assert send().answered
    blocks = server.chats[1].body["messages"][1]["content"]
    assert [it["type"] for it in blocks] == ["thinking", "text", "tool_use"] * 2
    assert [it["id"] for it in blocks[2::3]] == [it.id for it in calls(root, session)]
    assert list(blocks[2]["input"]) == ["pattern", "path"]
    assert server.chats[0].thinking == {"type": "adaptive", "display": "summarized"}


def test_a_key_for_several_workspaces_names_its_own(engine, server, connection, choose, send):
    server.workspace = "wrkspc_1"
    choose("anthropic")
    assert send().error.startswith(Problem.NEEDS_WORKSPACE.value)
    named = replace(connection("anthropic"), key="", workspace=" wrkspc_1 ")
    engine.connector.save(named, {}, as_default=True)
    assert send().answered


def test_claude_behind_openrouter_is_cached_and_its_errors_are_its_own(server, choose, send):
    choose("openrouter")
    server.script(Refuse(400, "prompt is too long: 300000 tokens > 200000 maximum"))
    error = send().error
    assert (error.startswith(Problem.TOO_LONG.value), "300000 tokens" in error) == (True, True)
    assert json.dumps(server.chats[0].body).count("cache_control") == 2


def test_lm_studios_reasoning_is_split_off_and_its_arguments_unwrapped(
    root, session, server, choose, send
):
    choose("lm-studio")
    server.script(Think("Let me see."), "Looking.", Call("glob", pattern="*"), Finish())
    send()
    round_ = list(root.sessions.messages(session))[1]
    assert [it.text.strip() for it in round_.parts[:2]] == ["Let me see.", "Looking."]
    assert (round_.parts[2].args, round_.parts[2].status) == ({"pattern": "*"}, "ok")
