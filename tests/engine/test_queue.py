import errno

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import NotSaved
from kxen_desktop.engine.core import Engine
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.sessions.prompt import Prompt
from tests.support.data import LABELS, connect, read_json, texts


@pytest.fixture(autouse=True)
def model(root, server):
    connect(root, server.url)


def drain(engine, session):
    while engine.outbox.released(session):
        if run := engine.outbox.deliver_next(session, CancelToken()):
            run.execute()


def test_a_replay_waits_for_resume_and_rereads_nothing(engine, session, workspace, server, restart):
    (workspace / "a.txt").write_text("as queued")
    attached = [engine.attachments.reference(str(workspace), workspace / "a.txt")]
    engine.outbox.add(session, engine.attachments.prompt(session, "look", attached), "queue")
    (item,) = read_json(engine.root.sessions.paths(session).queue)["queued"]
    assert set(item) == {"id", "created_at", "text", "context", "images"}  # kxen allows no others.
    (workspace / "a.txt").write_text("changed since")

    engine = Engine(restart())
    assert engine.outbox.deliver_next(session, CancelToken()) is None
    engine.outbox.resume(session)
    drain(engine, session)
    ((_, sent),) = server.chats[0].texts
    assert "as queued" in sent
    assert "changed since" not in sent
    assert next(engine.root.sessions.messages(session)).id == item["id"]
    assert not engine.root.sessions.paths(session).queue.exists()
    assert list(engine.root.sessions.paths(session).desktop.iterdir()) == []


def test_the_item_is_acknowledged_before_the_request_leaves(engine, session, server):
    seen = []
    server.on_request = lambda _: seen.append(engine.root.queues.read(session).items)
    engine.outbox.add(session, Prompt("once"), "queue")
    drain(engine, session)
    assert seen == [[]]


def test_an_item_that_was_not_saved_goes_back_to_the_head(engine, session, fs, server):
    for text in "ab":
        engine.outbox.add(session, Prompt(text), "queue")
    fs.fail("append", f"{session}.jsonl", errno.EACCES)
    with pytest.raises(NotSaved):
        drain(engine, session)
    queue = engine.root.queues.read(session)
    assert ([it.text for it in queue.queued], queue.in_flight, server.chats) == (
        ["a", "b"],
        None,
        [],
    )


def test_kxens_queue_is_delivered_in_order(kxen_data, root, server):
    connect(root, server.url)
    session, engine = LABELS["queue"], Engine(root)
    root.sessions.set_model(session, None)
    waiting = [it.id for it in root.queues.read(session).items]
    engine.outbox.resume(session)
    drain(engine, session)
    ids = [it.id for it in root.sessions.messages(session)]
    assert [it for it in ids if it in waiting] == waiting


def test_an_unreadable_queue_is_kept_and_takes_nothing(engine, session):
    path = engine.root.sessions.paths(session).queue
    path.write_text('{"queued": [], "future": 1}')
    with pytest.raises(Damaged, match="future"):
        engine.outbox.add(session, Prompt("a"), "queue")
    assert (path.read_text(), texts(engine.root, session)) == ('{"queued": [], "future": 1}', [])
