"""Which model gets the text, and connecting one."""

from dataclasses import replace

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.models.connect import Connection
from kxen_desktop.providers.builtin import BUILTIN_PROVIDERS
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.settings.credentials import ApiKey
from tests.support.data import EXPECTED, KEY, MODEL, connect, read_json, spent, texts
from tests.support.model_server import Refuse


@pytest.fixture
def engine(root, server):
    """Every built-in provider is the test server."""
    return Engine(
        root,
        [replace(it, regions=dict.fromkeys(it.regions, server.url)) for it in BUILTIN_PROVIDERS],
    )


def test_with_no_model_the_message_is_saved_and_goes_nowhere(root, server, session, send):
    root.settings.set_api_key("xai", None, ApiKey(key=KEY))  # kxen would default to this one.
    assert send("kept").error == Problem.NO_MODEL.value
    assert (texts(root, session)[0], server.requests) == ("kept", [])


def test_an_unset_role_uses_the_sessions_model(root, engine, server, session):
    connect(root, server.url)
    own, reviewer = (ModelRef(provider="ollama", model=name) for name in ("own", "reviewer"))
    assert engine.models.for_role("review", root.sessions.meta(session)) == MODEL
    meta = root.sessions.set_model(session, own)
    assert engine.models.for_role("chat", meta) == engine.models.for_role("review", meta) == own
    root.settings.set_role("review", reviewer)
    assert engine.models.for_role("review", meta) == reviewer


def test_accounts_and_regions_are_chosen_as_kxen_chooses(kxen_data, root):
    models = Engine(root).models
    assert (
        models.endpoint(ModelRef(provider="kimi", model="m")).base_url
        == "https://api.moonshot.cn/v1"
    )
    root.settings.set_api_key("kimi", None, ApiKey(key="bare", region="intl"))
    endpoint = models.endpoint(ModelRef(provider="kimi", model="m"))
    assert (endpoint.key, endpoint.base_url) == ("bare", "https://api.moonshot.ai/v1")
    assert models.endpoint(ModelRef(provider="ollama", model="m")).key is None


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"provider": "openai"}, "subscription"),
        ({"provider": "anthropic", "account": "absent"}, "absent"),
        ({"provider": "groq"}, "No key is saved for Groq"),
        ({"provider": "custom:gone"}, "not set up"),
    ],
)
def test_a_model_that_cannot_be_used_says_why(kxen_data, engine, fields, cause):
    with pytest.raises(ModelError, match=cause):
        engine.models.endpoint(ModelRef(model="m", **fields))


@pytest.mark.parametrize("session", EXPECTED["sessions"])
def test_every_kxen_session_can_be_continued(kxen_data, root, server, session, send, protocol):
    connect(root, server.url, protocol)
    root.sessions.set_model(session, MODEL)
    assert send("go on").error == ""
    assert server.chats[0].texts[-1][1].endswith("go on")
    compacted = EXPECTED["sessions"][session]["compacted_upto"] is not None
    assert server.chats[0].texts[0][1].startswith("[earlier summary]\n") == compacted


def test_a_keyless_server_is_connected_from_a_pasted_address(root, engine, server, session, send):
    pasted = server.url.removeprefix("http://") + "/chat/completions/ "
    connection = Connection(None, name="my lab", base_url=pasted)
    tested = engine.connector.test(connection, CancelToken())
    model = engine.connector.save(
        replace(connection, model=tested.model), tested.listed, as_default=True
    )
    assert model == ModelRef(provider="custom:my-lab", model="test-model")
    assert root.usage.ledger.entry("system_provider_verify").input == 10
    assert send().error == ""
    assert not [request for request in server.requests if "authorization" in request.headers]


def test_a_wrong_key_is_found_without_a_paid_call(root, engine, server):
    server.list_refusal = Refuse(401)
    with pytest.raises(ModelError, match="did not accept"):
        engine.connector.test(Connection("groq", model="m", key=KEY), CancelToken())
    assert (server.chats, spent(root)) == ([], (0, 0, 0))


def test_a_server_with_no_model_list_can_still_be_tested(engine, server):
    server.list_refusal = Refuse(404)
    assert (
        engine.connector.test(Connection("anthropic", model="m", key=KEY), CancelToken()).model
        == "m"
    )


def test_a_key_is_saved_beside_a_kxen_login_not_over_it(kxen_data, engine, server):
    login = read_json(kxen_data / "auth.json")["openai"]
    model = engine.connector.save(
        Connection("openai", model="m", key=f" {KEY}\n"), {"n": None}, as_default=False
    )
    assert read_json(kxen_data / "auth.json")["openai"] == login
    assert engine.models.endpoint(model).key == KEY
    assert [it.model for it in engine.models.menu().models] == ["m", "n"]
    assert server.requests == []


def test_a_saved_key_is_not_sent_to_a_new_address(root, engine, server):
    connect(root, "https://llm.example.com/v1")
    moved = Connection(None, name="test", base_url=server.url, changes_saved=True)
    with pytest.raises(Invalid, match="another address"):
        engine.connector.list_models(moved, CancelToken())
    root.settings.set_api_key("custom:test", "work", ApiKey(key=KEY))
    with pytest.raises(Invalid, match="another address"):
        engine.connector.save(replace(moved, model="m", key="new"), {}, as_default=False)
    assert server.requests == []


def test_a_new_endpoint_replaces_no_other(root, engine):
    def save(path, name=""):
        connection = Connection(
            None, "m", f"key {path}", name=name, base_url=f"https://a.example/{path}"
        )
        return engine.connector.save(connection, {}, as_default=False).provider

    assert [save("a"), save("b"), save("a")] == [
        "custom:a.example",
        "custom:a.example-2",
        "custom:a.example",
    ]
    with pytest.raises(Invalid, match="already called"):
        save("c", name="a.example")


def test_a_new_key_replaces_no_named_account(kxen_data, root, engine):
    engine.connector.save(Connection("kimi", model="m", key=KEY), {}, as_default=False)
    accounts = root.settings.accounts()
    assert (accounts["kimi"].key, accounts["kimi:team"].key) == (KEY, "test-key-not-real")


@pytest.mark.parametrize(
    ("connection", "cause"),
    [
        (Connection("xai", model="m"), "Enter your xAI API key"),
        (Connection("ollama"), "model's name"),
        (Connection(None, model="m"), "The address must start"),
        (Connection(None, model="m", base_url="http://192.168.1.9:11434"), "local network"),
        (Connection(None, model="m", base_url="https://a.example", name="a:b"), "colon"),
    ],
)
def test_a_form_mistake_is_named(engine, connection, cause):
    with pytest.raises(Invalid, match=cause):
        engine.connector.save(connection, {}, as_default=True)
