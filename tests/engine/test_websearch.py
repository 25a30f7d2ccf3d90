import json
import logging
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from kxen_desktop.cli.main import main
from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.tools.websearch import SEARCH_PROVIDERS, usable_engine
from tests.support.agent import DEFINITION, agent
from tests.support.bots import published
from tests.support.data import connect
from tests.support.documents import pdf
from tests.support.model_server import Call, Finish

KEY = "search-key-0123456789"
SEARCH = Call("websearch", query="重试 & backoff", count=1)
HIT = {"title": "A <strong>page</strong>", "url": "https://example.com/a"}


@pytest.fixture
def provider(monkeypatch):
    """This loopback server stands in for every provider, and notes each request."""
    state = SimpleNamespace(asked=[], status=200, body=b"{}")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            state.asked.append((f"{self.command} {self.path}", self.headers, body))
            self.send_response(state.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(state.body)

        do_POST = do_GET

        def log_message(self, *_):
            """The tests read `asked` instead."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.02,), daemon=True).start()
        state.url = f"http://127.0.0.1:{listener.server_port}"
        for name in ("brave", "tavily"):
            moved = replace(SEARCH_PROVIDERS[name], url=f"{state.url}/{name}")
            monkeypatch.setitem(SEARCH_PROVIDERS, name, moved)
        yield state
        listener.shutdown()


def is_offered(server):
    return any(it["function"]["name"] == "websearch" for it in server.chats[-1].body["tools"])


def test_it_is_offered_only_while_a_provider_is_set_up(root, engine, use, server, provider):
    edits = engine.edits.settings
    assert (use(SEARCH), is_offered(server)) == ("ERROR: There is no such tool.", False)
    edits.set_search_key("tavily", KEY)
    assert (use(SEARCH), is_offered(server)) == ("(no results)", True)
    for choice in ("off", "brave", "one-of-kxens"):
        edits.choose_search_engine(choice)
        assert usable_engine(root) is None
    edits.choose_search_engine("tavily")
    edits.set_search_key("tavily", "")
    assert usable_engine(root) is None


@pytest.mark.parametrize("name", ["searxng", "brave", "tavily"])
def test_each_provider_is_asked_in_its_own_way(engine, use, server, provider, caplog, name):
    caplog.set_level(logging.DEBUG)
    edits = engine.edits.settings
    edits.set_searxng_url(provider.url)
    edits.set_search_key(name, KEY)
    edits.choose_search_engine(name)
    hits = {
        "results": [HIT | {"description" if name == "brave" else "content": f"R&amp;D {KEY}"}] * 2
    }
    provider.body = json.dumps({"web": hits} if name == "brave" else hits).encode()
    assert use(SEARCH) == "1. A page\nhttps://example.com/a\nR&D [key hidden]"
    ((line, headers, body),) = provider.asked
    query = "q=%E9%87%8D%E8%AF%95+%26+backoff"
    assert (line, headers["x-subscription-token"], headers["authorization"]) == {
        "searxng": (f"GET /search?{query}&format=json", None, None),
        "brave": (f"GET /brave?{query}&count=1", KEY, None),
        "tavily": ("POST /tavily", None, f"Bearer {KEY}"),
    }[name]
    assert name != "tavily" or json.loads(body) == {"query": "重试 & backoff", "max_results": 1}
    assert KEY not in caplog.text + str([it.body for it in server.chats])


def test_nothing_is_sent_without_approval(engine, use, answers, provider):
    engine.edits.settings.set_searxng_url(provider.url)
    answers.append(Decision("deny"))
    assert use(SEARCH).startswith("ERROR: The user denied")
    (asked,) = answers.asked
    assert (asked.subject, asked.where) == (f"websearch {provider.url[7:]}", "重试 & backoff")
    assert provider.asked == []


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (401, b"", "check its key"),
        (429, b"", "quota"),
        (307, b"", "HTTP 307"),
        (200, b"<html>", "not a list of results"),
        (200, b'{"results": [1]}', "not a list of results"),
    ],
)
def test_a_failure_is_explained_and_not_repeated(engine, use, provider, status, body, said):
    engine.edits.settings.set_search_key("tavily", KEY)
    provider.status, provider.body = status, body
    assert said in use(SEARCH)
    assert len(provider.asked) == 1


@pytest.mark.parametrize("granted", [["websearch"], []])
def test_a_bot_searches_only_if_that_is_granted(root, engine, server, provider, granted):
    connect(root, server.url)
    engine.edits.settings.set_searxng_url(provider.url)
    bot = published(engine.bots(), capabilities=granted)
    root.close()
    server.script(SEARCH, Finish())
    assert main(["bot", "run", bot, "--text", "Look"]) == 0
    assert len(provider.asked) == len(granted)


def test_kxen_agent_searches_and_reads_a_pdf(root, engine, server, provider, workspace, tmp_path):
    connect(root, server.url)
    (workspace / "a.pdf").write_bytes(pdf("Sales rose"))
    (path := tmp_path / "agent.yaml").write_text(DEFINITION.replace("[read]", "[read, websearch]"))
    task = "--agent", path, "--workspace", workspace, "--task", "Look"
    agent(*task, status=1)
    assert server.chats == []
    engine.edits.settings.set_searxng_url(provider.url)
    server.script(SEARCH, Call("read", path="a.pdf"), Finish())
    agent(*task)
    outputs = [text for _, text in server.chats[1].texts[-2:]]
    assert outputs == ["(no results)", "--- page 1 of 1 ---\nSales rose"]


def test_an_address_that_would_stop_kxen_is_not_saved(root, engine):
    with pytest.raises(Invalid, match="https"):
        engine.edits.settings.set_searxng_url("http://search.example")
    assert root.settings.config().search.searxng_url == ""
