import json

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.models.tokens import estimate_tokens
from kxen_desktop.engine.turn.context_size import ContextUse, context_use, with_tools
from kxen_desktop.store.sessions.endings import Outcome
from tests.support.data import MODEL, connect, spent, texts
from tests.support.model_server import Finish, Refuse

pytestmark = pytest.mark.usefixtures("connected")


def test_compact_is_metered_and_keeps_the_history(root, session, server, send):
    send("first")
    server.script("the gist", Finish(30, 4))
    assert send("/compact").outcome is Outcome.COMPACTED
    send("second")
    assert server.chats[-1].texts == [("user", "[earlier summary]\nthe gist\n\nsecond")]
    assert texts(root, session) == ["first", "OK", "(conversation compacted)", "second", "OK"]
    assert spent(root) == (50, 14, 0)


def test_near_the_limit_older_messages_are_summarised_first(engine, root, session, server, send):
    root.settings.remember_limits(MODEL.provider, {MODEL.model: 1000})
    server.script("long", Finish(790, 20))
    send("first")
    assert context_use(root.sessions, engine.models, session).tokens == 810
    server.script("the gist", Finish(100, 5))
    send("second")
    assert "second" not in server.chats[1].texts[0][1]
    ((_, sent),) = server.chats[2].texts
    assert sent.startswith("[earlier summary]\nthe gist\n\n")
    assert sent.endswith("<user_message>\nfirst\n</user_message>\n\nsecond")
    assert spent(root) == (900, 30, 0)
    send("third")
    assert len(server.chats) == 4


@pytest.mark.parametrize(
    ("end", "total"), [([], (10, 5, 1)), ([Finish(at_limit=True)], (20, 10, 0))]
)
def test_a_summary_that_was_cut_short_is_not_used(root, session, server, send, end, total):
    send("first")
    server.script("half a gi", *end)
    with pytest.raises(KxenError, match=r"cut short|stopped in the middle"):
        send("/compact")
    assert (root.sessions.compaction(session), spent(root)) == (None, total)


def test_the_limit_is_learned_from_a_refusal(engine, server, send):
    server.script(Refuse(400, "This model's maximum context length is 4096 tokens."))
    assert "/compact" in send().error
    assert engine.models.context_limit(MODEL) == 4096


def test_a_branch_does_not_pay_for_its_parents_summary_again(engine, root, session, server, send):
    root.settings.remember_limits(MODEL.provider, {MODEL.model: 1000})
    send("long " * 700)
    server.script("the gist", Finish())
    send("/compact")
    for text in ("second", "third"):
        send(text)
    branch = engine.chat.branch_to_regenerate(session, root.sessions.last_message(session).id)
    before = list(server.chats)
    engine.chat.retry(branch.id, CancelToken()).execute()
    assert [it.texts for it in server.chats[len(before) :]] == [before[-1].texts]


def test_the_estimate_for_the_tools_is_near_what_is_sent(root, server, send):
    connect(root, server.url)
    send("a")
    sent = estimate_tokens(json.dumps(server.chats[0].body, ensure_ascii=False))
    assert with_tools(ContextUse(1, None)).tokens == pytest.approx(sent, rel=0.2)
