"""An agent's own session stays in step with ours, or is made anew from it."""

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.hosting.agents import as_model
from kxen_desktop.store.sessions.endings import Outcome, text_of
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.results import InlineImage
from tests.support.data import commit_all, connect, say, texts
from tests.support.hosted_agent import CRASH, REFUSE, call, finish
from tests.support.model_server import Finish


def notices(root, session):
    return [text_of(it) for it in root.sessions.messages(session) if it.role == "system"]


def test_after_a_restart_its_own_session_is_resumed(hosted, send, engine, root, session):
    send("One")
    engine.host.end_all()
    send("Two")
    assert (hosted.prompts, len(hosted.asked("session/new"))) == (["One", "Two"], 1)
    assert texts(root, session) == ["One", "OK", "Two", "OK"]
    assert root.places.ever_hosted() == {hosted.asked("session/load")[0]["sessionId"]}


@pytest.mark.parametrize("can_load", [True, False])
def test_a_session_that_it_lost_is_made_from_our_copy(
    hosted, send, engine, root, session, can_load
):
    hosted.behave(can={"loadSession": can_load})
    hosted.script(call("a", "ls"), finish("a", "a.txt"), "Found it")
    send("One")
    engine.host.end_all()
    hosted.forget_sessions()
    send("Two")
    send("Three")
    assert all(it in hosted.prompts[1] for it in ("user: One", "a.txt", "Found it"))
    assert (hosted.prompts[1].endswith("Two"), hosted.prompts[2]) == (True, "Three")
    assert ["no longer has its own copy" in it for it in notices(root, session)] == [True]


@pytest.mark.parametrize(("before", "prompts"), [([], 3), (["Working"], 2)])
def test_a_session_that_it_misses_only_at_the_prompt_is_made_anew(
    hosted, send, root, session, before, prompts
):
    send("One")
    hosted.script(*before, {"refuse": "thread not found: 1"})
    assert (send("Two").answered, len(hosted.prompts)) == (not before, prompts)
    if not before:
        assert ("user: One" in hosted.prompts[2], root.usage.totals().usage_complete) == (
            True,
            True,
        )
        assert ["no longer has its own copy" in it for it in notices(root, session)] == [True]


@pytest.mark.parametrize(("before", "sessions"), [(CRASH, 2), (REFUSE, 1)])
def test_a_session_that_a_crash_spoiled_is_made_anew(hosted, send, before, sessions):
    for step in (before, REFUSE):
        hosted.script(step)
        assert not send().answered
    assert (send().answered, len(hosted.asked("session/new"))) == (True, sessions)


def test_it_does_not_remember_what_was_rewound(hosted, send, engine, root, session):
    send("One")
    kept = root.sessions.last_message(session).id
    send("Dropped")
    engine.files.rewind(session, kept, None)
    send("Two")
    first, _, after = hosted.asked("session/prompt")
    assert first["sessionId"] != after["sessionId"]
    assert ("One" in hosted.prompts[2], "Dropped" in hosted.prompts[2]) == (True, False)


def test_a_chat_goes_from_a_model_to_an_agent_and_back(hosted, send, engine, root, session, server):
    connect(root, server.url)
    hosted.script(call("a"), finish("a", "a.txt"), "By the agent")
    send("One")
    engine.edits.hosting.choose_agent(session, None)
    server.script("By the model", Finish())
    assert send("Two").answered
    assert all(it in str(server.chats[0].body) for it in ("a.txt", "By the agent"))
    engine.edits.hosting.choose_agent(session, "Guest")
    send("Three")
    assert ("By the model" in hosted.prompts[1], "By the agent" in hosted.prompts[1]) == (
        True,
        False,
    )


def test_one_question_goes_to_two_agents_in_worktrees(
    hosted, send, engine, root, session, workspace
):
    commit_all(workspace)
    root.hosted_agents.add("Other", hosted.command, {})
    send("Fix it")
    prompt = next(root.sessions.messages(session)).id
    for branch in engine.files.ask_apart(session, prompt, [as_model("Guest"), as_model("Other")]):
        assert (
            engine.chat.retry(branch.id, CancelToken()).execute().model.provider
            == branch.model.provider
        )
    assert hosted.prompts == ["Fix it"] * 3
    assert len({it["cwd"] for it in hosted.asked("session/new")}) == 3


def test_a_retry_after_signing_in_sends_the_prompt_itself(hosted, send, engine, root, session):
    hosted.behave(needs_sign_in=True)
    assert "Sign in" in send("One").error
    hosted.behave()
    engine.chat.retry(session, CancelToken()).execute()
    assert (hosted.prompts, root.usage.totals().usage_complete) == (["One"], True)


@pytest.mark.parametrize("is_old", [False, True])
def test_a_chosen_mode_outlasts_the_process(hosted, send, engine, root, session, is_old):
    hosted.behave(is_old=is_old)
    engine.host.prepare(session, CancelToken())
    place = root.places.of(session, "Guest")
    assert [it.name for it in place.option("mode").choices] == ["Default", "Plan"]
    assert [it.name for it in place.commands] == ["review", "compact"]
    engine.edits.hosting.choose_option(session, "Guest", "mode", "plan")
    send()
    engine.host.end_all()
    send()
    assert len(hosted.asked("session/set_mode" if is_old else "session/set_config_option")) == 2
    assert root.places.of(session, "Guest").option("mode").current == "plan"


def test_nothing_is_sent_in_a_mode_that_was_not_chosen(hosted, send, engine, session):
    engine.edits.hosting.choose_option(session, "Guest", "mode", "careful")
    assert ("has no mode “careful”" in send().error, hosted.prompts) == (True, [])


def test_its_commands_go_to_it_bare(hosted, send, engine, root, session):
    say(root, session, "Earlier")
    engine.host.prepare(session, CancelToken())
    send("/review now")
    assert send("/compact").outcome is Outcome.COMPACTED
    send("And?")
    assert (hosted.prompts[:2], "Earlier" in hosted.prompts[2]) == (
        ["/review now", "/compact"],
        True,
    )


def test_attachments_go_along(hosted, engine, session):
    prompt = Prompt(
        "Look", [], "<file>a</file>", [InlineImage(media_type="image/png", data="AAAA")]
    )
    engine.chat.send(session, prompt, CancelToken()).execute()
    blocks = hosted.asked("session/prompt")[0]["prompt"]
    assert [it.get("text") or it["data"] for it in blocks] == ["Look", "<file>a</file>", "AAAA"]


@pytest.mark.parametrize(
    ("name", "line", "said"),
    [
        ("", "a", "name has up to"),
        ("a", " ", "is empty"),
        ("a", "b 'c", "not closed"),
        ("a", "b --api-key hunter22", "seems to hold a key"),
    ],
)
def test_a_wrong_agent_is_refused(root, name, line, said):
    with pytest.raises(Invalid, match=said):
        root.hosted_agents.add(name, line, {})
    assert root.hosted_agents.all() == []
