"""What was sent stays as it was sent. Where it cannot, the request is still valid."""

import re
from datetime import date
from unittest import mock

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.sessions.built_in import SessionLog
from kxen_desktop.engine.turn import prompt
from kxen_desktop.engine.turn.in_memory import newest_that_fit
from kxen_desktop.providers.errors import Problem
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.results import InlineImage
from tests.support.data import MODEL, PNG, text_message, write
from tests.support.model_server import Call, Drop, Finish, Refuse, Think
from tests.support.requests import rewrites

pytestmark = pytest.mark.usefixtures("connected")


@pytest.fixture
def turn(root, session, server, send):
    """A turn with reasoning and a call, of a model that binds its reasoning to the request."""
    root.sessions.set_model(session, ModelRef(provider=MODEL.provider, model="claude-opus-5-6"))

    def run(text="question"):
        server.script(Think("PONDER"), Call("glob", pattern="*"), Finish())
        server.script(Think("PONDER"), "Done.", Finish())
        assert send(text).error == ""
        return str(server.chats[-1].body)

    return run


@pytest.fixture
def personal(scratch_home):
    return scratch_home / ".agents"


@pytest.fixture
def retry(engine, session):
    return lambda: split_ending(engine.chat.retry(session, CancelToken()).execute())[1]


def test_midnight_new_instructions_and_other_notes_are_appended(
    root, session, server, personal, turn, monkeypatch
):
    class Tomorrow(date):
        @classmethod
        def today(cls):
            return cls(2099, 1, 2)

    write(personal / "notes/soup.md", "Salt the soup")
    write(personal / "notes/car.md", "Wash the car")
    write(personal / "rules/tone.md", "Be terse")
    root.options.set(session, instructions="Use Rust.")
    turn("soup")
    monkeypatch.setattr(prompt, "date", Tomorrow)
    root.options.set(session, instructions="")
    write(personal / "rules/tone.md", "Be playful")
    turn("car")
    sent = turn("soup and car")
    assert (rewrites(server.chats), sent.count("PONDER")) == ([], 5)
    for once in ("Salt the soup", "Wash the car", "2099-01-02", "Be playful", "no longer applies"):
        assert sent.count(once) == 1, once


def test_a_note_that_changes_back_is_told_again_and_no_other_model_gets_the_old(
    root, session, personal, turn
):
    for style in ("TABS", "SPACES", "TABS"):
        write(personal / "notes/style.md", f"---\ndescription: question\n---\n{style}")
        sent = turn()
    assert re.findall("TABS|SPACES", sent) == ["TABS", "SPACES", "TABS"]
    root.sessions.set_model(session, MODEL)
    assert re.findall("TABS|SPACES", turn()) == ["TABS"]


def test_a_restart_and_a_branch_send_the_same_start(restart, session, server, personal, turn):
    write(personal / "commands/fix.md", "Mend $ARGUMENTS")
    turn("/fix a.py")
    engine = Engine(restart())
    branch = engine.chat.branch(session, engine.root.sessions.last_message(session).id)
    engine.chat.send(branch.id, Prompt("next"), CancelToken()).execute()
    assert (rewrites(server.chats), str(server.chats[-1].body).count("PONDER")) == ([], 2)


def test_a_reply_that_a_crash_cut_off_keeps_what_its_request_added(
    restart, session, server, personal, send
):
    write(personal / "notes/soup.md", "Salt the soup")
    server.script("Half", Drop())
    with mock.patch.object(SessionLog, "close", side_effect=SystemExit), pytest.raises(SystemExit):
        send("soup")
    Engine(restart()).chat.send(session, Prompt("go on"), CancelToken()).execute()
    assert (server.chats[1].texts[1], rewrites(server.chats)) == (("assistant", "Half"), [])


@pytest.mark.parametrize("change", ["compaction", "tools", "rule", "note"])
def test_a_start_that_must_change_changes_once(root, session, server, personal, turn, send, change):
    entries = {
        "rule": write(personal / "rules/a.md", "WITHDRAWN rule"),
        "note": write(personal / "notes/b.md", "WITHDRAWN note on the question"),
    }
    write(personal / "notes/other.md", "Unrelated")
    turn()
    if change == "compaction":
        send("/compact")
    elif change == "tools":
        root.options.set(session, mode="plan")
    else:
        entries[change].unlink()
    first = len(server.chats)
    turn()
    sent = turn()
    assert (server.refusals, rewrites(server.chats[first:])) == ([], [])
    assert (f"WITHDRAWN {change}" in sent, sent.count("PONDER") >= 3) == (False, True)


def test_reasoning_that_the_provider_disowns_is_left_out_from_then_on(server, turn, send, retry):
    turn()
    server.script(Refuse(400, "messages.1.content.0: Invalid `signature` in `thinking` block"))
    assert send().error.startswith(Problem.STALE_REASONING.value)
    assert retry().answered
    assert turn().count("PONDER") == 1
    assert rewrites(server.chats[3:]) == []


@pytest.mark.parametrize("cause", ["Image input is not enabled for this model", "Bad request"])
def test_an_image_stays_until_a_server_refuses_it(engine, session, server, send, retry, cause):
    with_image = Prompt("", images=[InlineImage(media_type="image/png", data=PNG)])
    engine.chat.send(session, with_image, CancelToken()).execute()
    send("and its colour?")
    server.script(Refuse(400, cause))
    send("and its size?")
    assert retry().answered
    assert [PNG in str(it.body) for it in server.chats] == [True, True, True, False]
    assert "cannot see it" in str(server.chats[-1].body)


def test_reasoning_settings_that_are_refused_are_left_out_from_then_on(root, server, send, retry):
    root.options.default.set(effort="high")
    server.script(Refuse(400, '"test-model" does not support thinking'))
    assert send().error.startswith(Problem.NO_REASONING_OPTIONS.value)
    assert retry().answered
    assert [bool(it.effort or it.thinking) for it in server.chats] == [True, False]


def test_a_side_history_that_is_too_long_is_cut_seldom():
    messages = [text_message("ses_a", "1234") for _ in range(100)]  # Ten bytes with its role.
    kept = [len(list(newest_that_fit(messages[:it], 120).messages)) for it in range(1, 101)]
    assert max(kept) == 30
    assert sorted({count - it for count, it in enumerate(kept, 1)}) == list(range(0, 71, 10))
