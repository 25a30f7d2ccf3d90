"""The model hears of what the user took back, once, and the user's own words stay as typed."""

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.workspace.files import Span
from kxen_desktop.store.sessions.prompt import Prompt
from tests.support.data import needs_git, write
from tests.support.model_server import Call

TAKEN_BACK, REVERTED = "took back their previous message", "reverted or restored"


@pytest.fixture
def request_id(use, root, session):
    """The message of a turn that wrote two files."""
    needs_git()
    root.options.set(session, mode="accept")
    use(*(Call("write", path=name, content="42") for name in ("a.txt", "b.txt")))
    return next(iter(root.sessions.messages(session))).id


@pytest.fixture(params=["sent", "queued"])
def hear(request, engine, root, session, server):
    def hear(text):
        if request.param == "sent":
            engine.chat.send(session, Prompt(text), CancelToken()).execute()
        else:
            engine.outbox.add(session, Prompt(text), "queue")
            engine.outbox.deliver_next(session, CancelToken()).execute()
        saved = next(it for it in root.sessions.backwards(session) if it.role == "user")
        assert Prompt.of(saved).text == text
        return str(server.requests[-1].body)

    return hear


def rewind(engine, session, message_id):
    engine.files.rewind(session, message_id, engine.files.preview(session, message_id).files)


def test_a_rewound_request_is_withdrawn_once(request_id, engine, session, hear):
    rewind(engine, session, request_id)
    for text in ("What next?", "And then?"):
        heard = hear(text)
        assert (heard.count(TAKEN_BACK), heard.count(REVERTED)) == (1, 0)


def test_it_stands_after_a_retry(request_id, engine, session, hear):
    rewind(engine, session, request_id)
    engine.chat.retry(session, CancelToken()).execute()
    assert TAKEN_BACK not in hear("What next?")


def test_it_stands_after_an_undo(request_id, engine, root, session, hear):
    rewind(engine, session, request_id)
    root.rewinds.undo(session)
    assert TAKEN_BACK not in hear("What next?")


def test_a_reverted_file_is_named_once(request_id, engine, session, hear):
    engine.files.rewind(session, None, engine.files.changes(session, Span.TURN), ["b.txt"])
    for text in ("What next?", "And then?"):
        heard = hear(text)
        assert (heard.count("unasked: b.txt]"), heard.count(REVERTED)) == (1, 1)


def test_a_damaged_journal_does_not_stop_the_message(request_id, root, session, hear):
    write(root.sessions.paths(session).desktop / "rewind.json", "{")
    assert "What next?" in hear("What next?")


def revert(engine, session, name):
    engine.files.rewind(session, None, engine.files.changes(session, Span.TURN), [name])


def test_a_revert_that_is_undone_is_no_news(request_id, engine, root, session, hear):
    revert(engine, session, "a.txt")
    revert(engine, session, "b.txt")
    root.rewinds.undo(session)
    assert "unasked: a.txt]" in hear("What next?")


def test_both_are_told_after_a_compaction_too(request_id, engine, root, session, hear):
    hear("Second request")
    second = next(it for it in root.sessions.backwards(session) if it.role == "user")
    engine.files.rewind(session, None, engine.files.changes(session, Span.SESSION), ["a.txt"])
    engine.files.rewind(session, second.id, None)
    engine.chat.send(session, Prompt("/compact"), CancelToken()).execute()
    heard = hear("What next?")
    assert ("It began “Second request”" in heard, "unasked: a.txt]" in heard) == (True, True)


def test_a_retry_hears_of_a_file_reverted_meanwhile(request_id, engine, root, session, server):
    root.sessions.rewrite(session, list(root.sessions.messages(session))[:-1])  # It broke off.
    revert(engine, session, "b.txt")
    engine.chat.retry(session, CancelToken()).execute()
    assert str(server.requests[-1].body).count("unasked: b.txt]") == 1


def test_a_message_queued_before_the_revert_hears_of_it_once(request_id, engine, session, server):
    engine.outbox.add(session, Prompt("What next?"), "queue")
    revert(engine, session, "b.txt")
    engine.outbox.deliver_next(session, CancelToken()).execute()
    assert str(server.requests[-1].body).count(REVERTED) == 1


def heard_in(engine, server, session_id):
    engine.chat.send(session_id, Prompt("What next?"), CancelToken()).execute()
    heard = str(server.requests[-1].body)
    return heard.count(TAKEN_BACK), heard.count(REVERTED)


@pytest.mark.parametrize("depth", [1, 2])
def test_a_branch_at_a_rewound_request_is_told(request_id, engine, root, session, server, depth):
    rewind(engine, session, request_id)
    for _ in range(depth):
        session = engine.chat.branch(session, root.sessions.last_message(session).id).id
    assert [heard_in(engine, server, session) for _ in range(2)] == [(1, 0)] * 2


def test_a_branch_at_a_request_that_stands_again_is_not(request_id, engine, root, session, server):
    rewind(engine, session, request_id)
    root.rewinds.undo(session)
    assert heard_in(engine, server, engine.chat.branch(session, request_id).id) == (0, 0)


def test_the_branch_with_the_dropped_messages_is_told(request_id, engine, root, session, server):
    rewind(engine, session, request_id)
    branch = root.rewinds.last(session).log.branch_id
    assert [heard_in(engine, server, branch) for _ in range(2)] == [(0, 1)] * 2
    assert "unasked: a.txt, b.txt]" in str(server.requests[-1].body)


def test_a_branch_hears_only_of_its_own_turns(request_id, engine, root, session, server, use):
    reply = root.sessions.last_message(session).id
    use(Call("write", path="c.txt", content="42"))
    second = next(it for it in root.sessions.backwards(session) if it.role == "user")
    rewind(engine, session, second.id)
    engine.files.rewind(session, None, engine.files.changes(session, Span.SESSION), ["b.txt"])
    assert heard_in(engine, server, engine.chat.branch(session, reply).id) == (0, 1)
    assert "unasked: b.txt]" in str(server.requests[-1].body)
