"""Nothing is paid for in a session whose folder is gone, and nothing typed is lost."""

import shutil
import threading

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.events import TurnNote
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.sessions.prompt import Prompt
from tests.support.data import connect, say, texts


@pytest.fixture(autouse=True)
def gone(root, server, session, workspace):
    connect(root, server.url)
    say(root, session, "earlier")
    shutil.rmtree(workspace)
    yield
    assert not server.chats


@pytest.mark.parametrize("text", ["question", "/compact"])
def test_a_message_is_refused(root, session, send, text):
    with pytest.raises(Invalid, match=r"project no longer exists.*Moved Workspaces"):
        send(text)
    assert texts(root, session) == ["earlier"]


def test_a_retry_is_refused_until_the_folder_is_back(engine, session, workspace):
    with pytest.raises(Invalid, match="no longer exists"):
        engine.chat.retry(session, CancelToken())
    workspace.mkdir()
    engine.chat.retry(session, CancelToken()).lock.release()


def test_a_waiting_message_stays_in_the_queue(root, engine, session):
    engine.outbox.add(session, Prompt("later"), "queue")
    with pytest.raises(Invalid, match="no longer exists"):
        engine.outbox.deliver_next(session, CancelToken())
    assert [it.text for it in root.queues.read(session).queued] == ["later"]


def test_a_teammate_stops_and_says_why(root, engine, session):
    told = threading.Event()
    root.feed.subscribe(
        lambda it: isinstance(it, TurnNote) and "no longer exists" in it.text and told.set()
    )
    engine.crew().spawn(session, "ana", "execution", "Work")
    assert told.wait(10)
