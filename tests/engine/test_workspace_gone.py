"""Without its folder a session can only talk. In a removed worktree nothing is paid for."""

import shutil
import threading

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.events import TurnNote
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.sessions.prompt import Prompt
from tests.support.data import connect, say, texts


@pytest.fixture(autouse=True)
def earlier(root, server, session):
    connect(root, server.url)
    say(root, session, "earlier")


@pytest.fixture
def removed_worktree(root, server, session, workspace):
    root.sessions.set_directory(session, str(folder := workspace / ".agents/kxen/worktrees/fix"))
    yield folder
    assert not server.chats


@pytest.mark.parametrize("text", ["question", "/compact"])
def test_a_message_in_a_removed_worktree_is_refused(root, session, send, removed_worktree, text):
    with pytest.raises(Invalid, match="worktree fix has been removed"):
        send(text)
    assert texts(root, session) == ["earlier"]


def test_a_retry_is_refused_until_the_worktree_is_back(engine, session, removed_worktree):
    with pytest.raises(Invalid, match="has been removed"):
        engine.chat.retry(session, CancelToken())
    removed_worktree.mkdir(parents=True)
    engine.chat.retry(session, CancelToken()).lock.release()


def test_a_waiting_message_stays_in_the_queue(root, engine, session, removed_worktree):
    engine.outbox.add(session, Prompt("later"), "queue")
    with pytest.raises(Invalid, match="has been removed"):
        engine.outbox.deliver_next(session, CancelToken())
    assert [it.text for it in root.queues.read(session).queued] == ["later"]


def test_a_conversation_goes_on_without_its_folder_and_says_so(root, send, workspace):
    shutil.rmtree(workspace)
    notes = []
    root.feed.subscribe(lambda it: isinstance(it, TurnNote) and notes.append(it.text))
    assert send().answered
    (note,) = notes
    assert "project no longer exists" in note
    assert not workspace.exists()


def test_a_goal_pays_for_no_turn(engine, server, session, workspace):
    shutil.rmtree(workspace)
    with pytest.raises(Invalid, match=r"project no longer exists.*Moved Workspaces"):
        engine.chat.send(session, Prompt("Go on"), CancelToken(), "goal_1")
    assert not server.chats


def test_a_teammate_stops_and_says_why(root, engine, server, session, workspace):
    shutil.rmtree(workspace)
    told = threading.Event()
    root.feed.subscribe(
        lambda it: isinstance(it, TurnNote) and "no longer exists" in it.text and told.set()
    )
    engine.crew().spawn(session, "ana", "execution", "Work")
    assert told.wait(10)
    assert not server.chats
