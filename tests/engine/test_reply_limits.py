import gzip
import json
from contextlib import closing

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.core import Engine
from kxen_desktop.providers import limits
from kxen_desktop.providers.client import ModelClient, list_models
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.request import EmbeddingRequest, Endpoint
from kxen_desktop.store.sessions.journal import MOST_REPLY_CHARACTERS
from tests.support.data import MODEL, calls, connect, say, spent, texts
from tests.support.model_server import Call, Endless, Finish, Page, Raw, Refuse, Think
from tests.support.protocols import take

LUMP = "x" * 100_000
BOMB = Page(gzip.compress(b" " * 40_000_000, 1), {"Content-Encoding": "gzip"})


def delta(**fields):
    return {"choices": [{"delta": fields}]}


def journals(root, session):
    return list(root.sessions.paths(session).desktop.glob("reply-*"))


@pytest.mark.usefixtures("connected")
def test_a_reply_is_cut_at_its_limit_and_leaves_nothing(root, server, session, send, restart):
    server.script(Think("ab"), *[LUMP] * 45, Finish())
    assert send().error == f"{Problem.TOO_LARGE.value}\nThe limit is 4,000,000 characters."
    assert texts(root, session)[1].count("x" * 2) * 2 == MOST_REPLY_CHARACTERS - 2
    assert (journals(root, session), restart().findings(), spent(root)[2]) == ([], [], 1)


@pytest.mark.parametrize(
    ("payload", "limit"),
    [
        (delta(reasoning_content=LUMP), "4,000,000 characters"),
        (delta(tool_calls=[{"index": 0, "function": {"arguments": LUMP}}]), "4,000,000 characters"),
        (delta(tool_calls=[{"function": {"name": "read", "arguments": "{}"}}]), "200 tool calls"),
        (delta(reasoning_details=[{"data": LUMP}]), "32 MB"),
        (LUMP.encode(), "32 MB"),
        (f": {LUMP}\n\n".encode(), "32 MB"),
        (b"\n" * 100_000, "2,000,000 lines"),
        (delta(), "1,000 pieces"),
    ],
    ids=["reasoning", "arguments", "calls", "signed", "line", "comments", "blank", "pieces"],
)
def test_a_stream_that_never_ends_is_cut_off(
    root, server, session, send, monkeypatch, payload, limit
):
    monkeypatch.setattr(limits, "MOST_EVENTS", 1000)
    connect(root, server.url)
    server.script("So far", Endless(payload))
    assert send().error.endswith(f"The limit is {limit}.")
    assert texts(root, session)[1].startswith("So far")
    assert (calls(root, session), journals(root, session)) == ([], [])


@pytest.mark.parametrize(
    ("wire", "payload", "cause"),
    [
        ("openai", b": ping\n\n", "keep-alive"),
        ("openai", {"choices": [], "usage": {"prompt_tokens": 5}}, "keep-alive"),
        ("openai", delta(tool_calls=[{"index": 0}]), "keep-alive"),
        ("openai-responses", {"type": "response.in_progress"}, "keep-alive"),
        ("anthropic", {"type": "ping"}, "keep-alive"),
    ],
)
def test_events_that_add_nothing_do_not_keep_a_call_alive(root, server, send, wire, payload, cause):
    root.preferences.set(stall_timeout_seconds=0.5)
    connect(root, server.url, wire)
    server.script(Endless(payload, pause=0.01))
    assert cause in send().error


def test_a_reply_that_trickles_for_ever_is_cut_off(root, server, send, monkeypatch):
    monkeypatch.setattr("kxen_desktop.providers.transport._WHOLE_ANSWER_FACTOR", 0.002)
    connect(root, server.url)
    server.script(Endless(delta(content="a"), pause=0.01))
    assert send().error.endswith("minutes.")


def test_arguments_in_many_pieces_are_whole_below_the_limit(use, workspace):
    arguments = Call("write", path="a.txt", content="ab" * 20_000).arguments
    pieces = [{"name": "write"}, *({"arguments": it} for it in arguments)]
    events = (delta(tool_calls=[{"index": 0, "id": "c", "function": it}]) for it in pieces)
    use(Raw("".join(f"data: {json.dumps(it)}\n\n" for it in events).encode()))
    assert (workspace / "a.txt").read_text() == "ab" * 20_000


@pytest.mark.parametrize("step", [Refuse(500, LUMP * 50), Raw({"error": {"message": LUMP * 50}})])
def test_only_the_start_of_an_error_is_kept(root, server, send, step):
    connect(root, server.url)
    server.script(step)
    assert len(send().error) < 1000


@pytest.mark.parametrize(
    ("page", "limit"), [(BOMB, "32 MB"), ({"data": [{"id": "a"}] * 10_001}, "10,000 models")]
)
def test_a_list_of_models_has_a_limit(server, page, limit):
    server.pages["/v1/models"] = page
    with pytest.raises(ModelError, match=limit):
        list_models(Endpoint("custom:a", "openai", server.url), CancelToken())


def test_the_catalogue_has_a_limit(root, server):
    server.pages["/v1/api.json"] = BOMB
    with pytest.raises(KxenError, match="32 MB"):
        Engine(root, catalog_url=f"{server.url}/api.json").refresh_catalog()


@pytest.mark.parametrize("pieces", [1, 400])
def test_a_huge_journal_is_a_finding_and_its_start_can_be_kept(root, session, restart, pieces):
    say(root, session, "question")
    journal = root.replies.begin(session, MODEL)
    for _ in range(pieces):
        journal.add(text="x" * (40_000_000 // pieces))
    root = restart()
    (finding,) = root.findings()
    assert "40 MB" in finding.reason
    assert (texts(root, session), [it.name for it in finding.remedies]) == (
        ["question"],
        ["salvage", "trash"],
    )
    take(root, "salvage")
    (branch,) = {it.id for it in root.sessions.catalog().sessions} - {session}
    assert texts(root, branch)[1].count("xx") * 2 == MOST_REPLY_CHARACTERS
    (backup,) = restart().findings()
    assert not backup.needs_attention
    assert backup.evidence.path.stat().st_size > 40_000_000


def test_embeddings_have_a_limit(server, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 1000)
    request = EmbeddingRequest("m", f"{server.url}/embeddings", ["a"] * 100)
    client = ModelClient(Endpoint("a", "openai", server.url), CancelToken(), 60)
    with closing(client), pytest.raises(ModelError, match="cut off"):
        list(client.stream(request))
