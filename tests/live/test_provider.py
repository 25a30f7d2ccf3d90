"""Real turns with a real provider. It runs only through `scripts/dev.py live`, and costs money."""

import os

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.events import ReplyGrew
from kxen_desktop.engine.models.connect import Connection
from kxen_desktop.store.sessions.endings import Outcome, split_ending
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.settings.credentials import KEY_VARIABLES
from tests.support.data import calls, spent, texts, write

# Read now: each test's environment has no keys and no proxy.
ENVIRONMENT = dict(os.environ)
ARGUMENTS = ENVIRONMENT.get("KXEN_TEST_LIVE", "").split()

pytestmark = [
    pytest.mark.skipif(not ARGUMENTS, reason="it needs a key: see `scripts/dev.py live`"),
    pytest.mark.timeout(900),
]


@pytest.fixture
def connections(engine, monkeypatch):
    for name, value in ENVIRONMENT.items():
        if name.lower().endswith("_proxy"):
            monkeypatch.setenv(name, value)
    provider, *models = ARGUMENTS
    key = ENVIRONMENT.get("KXEN_TEST_KEY", "")
    if provider in engine.models.builtin:
        usual = (ENVIRONMENT.get(name) for name, it in KEY_VARIABLES.items() if it == provider)
        key, region = key or next(usual, None) or "", ENVIRONMENT.get("KXEN_TEST_REGION")
        return [Connection(provider, it, key, region) for it in models]
    protocol, _, url = provider.partition("=")
    server = {"base_url": url, "protocol": protocol, "risk_accepted": True}
    return [Connection(None, it, key, **server) for it in models]


def test_the_connection(engine, connections):
    for connection in connections:
        assert engine.connector.test(connection, CancelToken()).shortcomings == []


def test_calls_a_nested_rule_a_stop_and_another_model(
    root, engine, session, workspace, connections
):
    def send(text, cancel=None):
        closing = engine.chat.send(session, Prompt(text), cancel or CancelToken()).execute()
        return split_ending(closing)[1]

    root.settings.trust.add(root.sessions.meta(session).directory)
    root.options.set(session, effort="medium", mode="plan")
    write(workspace / "web/AGENTS.md", "Quote what you read in lower case.")
    for name, word in (("web/a.txt", "walrus"), ("b.txt", "quince"), ("c.txt", "zither")):
        write(workspace / name, word)
    engine.connector.save(connections[0], {}, as_default=True)
    assert send("Read web/a.txt and b.txt at once, and tell me both words.").error == ""
    assert ("walrus" in (answer := texts(root, session)[-1].lower()), "quince" in answer) == (
        True,
    ) * 2
    assert (len(calls(root, session)) >= 2, spent(root)[2]) == (True, 0)

    cancel = CancelToken()
    unsubscribe = root.feed.subscribe(lambda it: isinstance(it, ReplyGrew) and cancel.cancel())
    assert send("Count to 500 in words.", cancel).outcome is Outcome.INTERRUPTED
    unsubscribe()

    engine.connector.save(connections[-1], {}, as_default=True)
    assert send("Never mind that. Read c.txt and tell me its word.").error == ""
    assert "zither" in texts(root, session)[-1].lower()
