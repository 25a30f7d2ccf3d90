import tomllib

import pytest

from kxen_desktop.engine.core import Engine
from kxen_desktop.store.base.records import ModelRef
from tests.support.data import KEY, files_in
from tests.support.model_server import obey_the_test
from tests.support.processes import kxenctl, kxenctl_json

LAB = ModelRef(provider="custom:lab", model="m")


def add(url, *more, protocol="openai", key=KEY, **options):
    words = ["provider", "add", "lab", "--protocol", protocol, "--base-url", url, "--model", "m"]
    return kxenctl(*words, *more, stdin=f"{key}\r\n".encode(), **options)


def test_a_provider_is_added_used_and_tested(server, protocol, workspace, data_dir, stored):
    add(server.url, "--use", "--context-window", "32000", protocol=protocol)
    assert server.requests == []
    config = tomllib.loads((data_dir / "config.toml").read_text())
    assert config["custom_providers"]["lab"]["protocol"] in ("openai", "anthropic")  # For kxen.
    assert {it["provider"] for it in config["roles"].values()} == {"custom:lab"}
    assert config["roles"].keys() >= {"chat", "planning", "execution", "review", "compaction"}
    assert [name for name, it in files_in(data_dir).items() if KEY.encode() in it] == ["auth.json"]
    assert Engine(stored).models.context_limit(LAB) == 32_000

    session = kxenctl_json("session", "new", "--workspace", workspace)["id"]
    assert kxenctl("session", "send", session, "--text", "Hi").stdout.strip() == "OK"
    assert (server.chats[0].protocol, server.chats[0].headers["authorization"]) == (
        protocol,
        f"Bearer {KEY}",
    )
    assert "did not call a tool" in kxenctl("provider", "test", status=1).stderr
    obey_the_test(server)
    assert kxenctl_json("provider", "test")["shortcomings"] == []


def test_adding_it_again_changes_its_protocol_and_keeps_its_key(server, stored):
    add(server.url, "--context-window", "9000", protocol="openai-responses")
    add(server.url, key="")
    models = Engine(stored).models
    endpoint = models.endpoint(LAB)
    assert (endpoint.protocol, endpoint.key, models.context_limit(LAB)) == ("openai", KEY, 9000)
    assert stored.settings.config().roles == {}


@pytest.mark.parametrize(
    ("url", "more", "key", "status", "cause"),
    [
        ("ftp://a.example", [], KEY, 1, "https://"),
        ("https://a.example", [], "two\nlines", 1, "several lines"),
        ("https://a.example", ["--context-window", "0"], KEY, 2, "number of tokens"),
    ],
)
def test_a_mistake_is_named_and_saves_nothing(data_dir, url, more, key, status, cause):
    assert cause in add(url, *more, key=key, status=status).stderr
    assert not {"config.toml", "auth.json"} & files_in(data_dir).keys()
