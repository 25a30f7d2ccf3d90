"""What makes a long turn cheap changes nothing that is sent or counted."""

from base64 import b64decode

import pytest

from kxen_desktop.engine.turn import loop
from kxen_desktop.engine.turn.request_context import RequestMaker
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.reader import History
from tests.support.data import MODEL, PNG, read_json, spent, write
from tests.support.model_server import Call, Drop, Finish, Think

pytestmark = pytest.mark.usefixtures("connected")


def rounds(server, count):
    for number in range(count):
        server.script(Think("Look."), Call("glob", pattern=f"{number}*"), Finish(100, 7))


def test_a_request_that_is_extended_is_the_one_that_would_be_made_anew(
    root, session, server, send, workspace, scratch_home, monkeypatch
):
    compared = []

    class Checked(RequestMaker):
        def context_for(self, history, *rest):
            messages = list(history.messages)
            again = [
                History(history.summary, iter(messages), history.user_words, history.trimmed_upto)
                for _ in range(2)
            ]
            extended = super().context_for(again[0], *rest)
            compared.append(extended == RequestMaker().context_for(again[1], *rest))
            return extended

    def change_the_rules(_):
        rule = scratch_home / ".agents/rules/tone.md"
        if (number := len(server.chats)) == 7:
            rule.unlink()
        elif number < 5:
            write(rule, f"Use {number} words")

    monkeypatch.setattr(loop, "RequestMaker", Checked)
    root.preferences.set(retries=1)
    root.sessions.set_model(session, MODEL.model_copy(update={"model": "claude-opus-5-6"}))
    write(workspace / "a.png", b64decode(PNG))
    server.on_request = change_the_rules
    rounds(server, 3)
    server.script(Call("read", path="a.png"), Finish())
    server.script("Half", Drop())
    rounds(server, 4)
    assert send().answered
    assert compared == [True] * 10


def test_the_ledger_is_written_once_for_a_turn_and_is_right_all_along(root, server, send, data_dir):
    seen = []

    def look(_):
        other = DataRoot(Layout(data_dir))
        seen.append((other.usage.totals().input, (data_dir / "usage.json").exists()))

    server.on_request = look
    rounds(server, 3)
    server.script("Done", Finish(100, 7))
    send()
    assert seen == [(100 * it, False) for it in range(4)]
    (entry,) = read_json(data_dir / "usage.json").values()
    assert (entry, root.usage.attempts()) == (
        {"input": 400, "output": 28, "unmetered_calls": 0},
        [],
    )


def test_a_budget_learns_of_each_call_at_once(root, server, send):
    root.settings.set_values(("limits",), daily_token_budget=200)
    rounds(server, 5)
    assert "used up" in send().error
    assert spent(root) == (200, 14, 0)
