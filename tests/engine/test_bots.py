import json

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.bots.conversations import posting
from kxen_desktop.engine.bots.designing import say_to_builder
from kxen_desktop.engine.bots.journal import StreamJournal, _intent, _prepared
from kxen_desktop.engine.bots.queueing import queue, spec_of
from kxen_desktop.engine.bots.tools import OwnTools
from kxen_desktop.engine.core import Engine
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.bots.conversation import Post, Switched, TaskMoved
from kxen_desktop.store.bots.definition import JSON, BotContract, BotDefinition, Communication
from kxen_desktop.store.bots.memory import remember
from kxen_desktop.store.bots.run import RunStarted, Trigger
from kxen_desktop.store.bots.values import OWNER, RUNTIME, BotBudget, Ref, Text, in_words
from kxen_desktop.store.sessions.records import ToolCallPart
from kxen_desktop.store.sessions.results import CallResult
from kxen_desktop.tools.interface import Arguments, Step, Tool
from tests.support.bots import definition, granting, plan, published
from tests.support.data import MODEL, commit_all, connect, spent, write
from tests.support.mcp_server import stdio
from tests.support.model_server import Call, Finish, Hold, Raw, Refuse, Think
from tests.support.processes import kxenctl, kxenctl_json, wait_until
from tests.support.requests import rewrites

ANN, BOB = "You are “Ann”", "You are “Bob”"
DAY = 86_400_000
FILES = ["edit", "glob", "grep", "read", "write"]


@pytest.fixture
def bots(engine, root, server):
    connect(root, server.url)
    return engine.bots()


def rest(bots):
    def is_at_rest():
        with bots._guard:
            return not bots.is_at_work

    wait_until(is_at_rest)


def run(bots, bot_id, text="Go"):
    run_id = bots.start(bot_id, text)
    rest(bots)
    return bots.store.runs.get(run_id)


def approve(bots, waiting, approved=True):
    bots.decide(waiting.id, waiting.approval.approval_id, approved=approved)
    rest(bots)
    return bots.store.runs.get(waiting.id)


def outputs(done):
    return [it.result and it.result.output for it in done.operations.values()]


def offered(request):
    return {it["function"]["name"] for it in request.body["tools"]}


def restarted(engine, restart):
    engine.close()
    return Engine(restart()).bots()


def test_a_run_is_metered_and_journals_each_call(bots, root, server, workspace):
    write(workspace / "a", "text")
    bot = published(bots, capabilities=["read"], resources=granting(bots, workspace))
    server.script(Call("read", path="a"), Call("read", path="a"), Finish(100, 10))
    done = run(bots, bot)
    assert (done.status, in_words(done.result), spent(root)) == ("completed", "OK", (110, 15, 0))
    assert (done.usage.input_tokens, done.usage.turns, done.usage.tool_calls) == (110, 2, 2)
    assert ([it.phase for it in done.operations.values()], done.unknown_calls) == (
        ["settled"] * 2,
        0,
    )
    assert offered(server.chats[0]) == {"read", "git_log", "ask_owner"}


def test_a_bot_can_do_only_what_its_published_revision_grants(bots, root, server, workspace):
    for name in ("src/a", "private/b", "out/c", "src/.aws/private"):
        write(workspace / name, "needle")
    commit_all(workspace)
    resources = granting(bots, workspace, read="src", write="out")
    bot = published(bots, capabilities=FILES, resources=resources)
    bots.publishing.save_draft(
        bot, definition(capabilities=[*FILES, "delete"], resources=granting(bots, workspace))
    )
    root.options.default.set(mode="accept")
    server.script(
        Call("read", path="src/../private/b"),
        Call("write", path="src/new", content=""),
        Call("delete", path="out/c"),
        Call("exec", command="echo"),
        Call("grep", pattern="needle"),
        Call("git_log", since="1 week ago", with_diffs=True),
        Finish(),
    )
    *refused, found, log = outputs(run(bots, bot))
    assert [it.startswith("ERROR") for it in refused] == [True] * 4
    assert [("src/a" in it, "private" in it) for it in (found, log)] == [(True, False)] * 2


def test_an_approval_outlasts_a_restart_and_nothing_is_paid_twice(
    bots, engine, restart, server, workspace
):
    write(workspace / "a", "old")
    bot = published(bots, capabilities=FILES, resources=granting(bots, workspace))
    server.script(Call("read", path="a"), Call("write", path="a", content="new"), Finish())
    waiting = run(bots, bot)
    assert (waiting.status, "+new" in waiting.approval.summary) == ("approval_required", True)
    done = approve(restarted(engine, restart), waiting)
    assert (done.status, (workspace / "a").read_text(), len(server.chats)) == (
        "completed",
        "new",
        2,
    )
    assert done.usage.input_tokens == 20


def test_a_run_that_waited_for_approval_goes_on_with_its_reasoning(
    bots, root, engine, restart, server, workspace
):
    connect(root, server.url, "anthropic")
    root.settings.set_role("chat", MODEL.model_copy(update={"model": "claude-opus-5-6"}))
    bot = published(bots, capabilities=FILES, resources=granting(bots, workspace))
    server.script(Think("PONDER"), "Look.", Call("read", path="none"), Finish())
    server.script(Think("PONDER"), Call("write", path="a", content="new"), Finish())
    waiting = run(bots, bot)
    assert approve(restarted(engine, restart), waiting).status == "completed"
    assert (rewrites(server.chats), str(server.chats[-1].body).count("PONDER")) == ([], 2)


def test_a_result_that_only_reads_as_unknown_blocks_no_run(bots, server, monkeypatch):
    said = "ERROR: outcome UNKNOWN. It was in the file."
    quoting = Tool("quote", "Quote.", Arguments, lambda *_: Step(lambda: said))
    monkeypatch.setattr(OwnTools, "granted", lambda _: [quoting])
    server.script(Call("quote"), Finish())
    done = run(bots, published(bots))
    (operation,) = done.operations.values()
    assert (done.status, operation.result) == ("completed", CallResult(said))


def test_only_the_change_that_was_shown_is_made(bots, server, workspace):
    write(workspace / "a", "one")
    bot = published(bots, capabilities=FILES, resources=granting(bots, workspace))
    server.script(Call("edit", path="a", old_string="one", new_string="two"), Finish())
    waiting = run(bots, bot)
    write(workspace / "a", "one, and more")
    assert "has changed" in outputs(approve(bots, waiting))[0]


def test_denying_ends_the_run_and_each_policy_holds(bots, server, workspace):
    def with_policy(approval):
        return published(
            bots, capabilities=FILES, resources=granting(bots, workspace), approval=approval
        )

    server.script(Call("glob", pattern="*"), Finish())
    denied = approve(bots, run(bots, with_policy("always_manual")), False)
    assert (denied.status, outputs(denied), len(server.chats)) == ("rejected", [None], 1)
    run(bots, with_policy("deny_controlled_effects"))
    assert not {"write", "edit"} & offered(server.chats[-1])


def test_only_its_own_mcp_servers_are_offered_and_each_call_is_asked(bots, root, server, workspace):
    root.mcp.add({"a": stdio(), "b": stdio()})
    bot = published(bots, resources=granting(bots, workspace, connectors=["a"]))
    server.script(Call("mcp__a__add", a=1, b=2), Finish())
    assert outputs(approve(bots, run(bots, bot))) == ["3"]
    assert not [it for it in offered(server.chats[0]) if it.startswith("mcp__b")]


def test_a_question_waits_for_its_answer(bots, server):
    server.script(Call("ask_owner", question="Which branch?"), Finish())
    waiting = run(bots, published(bots))
    assert (waiting.status, waiting.question.prompt) == ("input_required", "Which branch?")
    bots.answer(waiting.id, waiting.question.request_id, "main")
    rest(bots)
    assert (server.chats[-1].texts[-1], len(server.chats)) == (("tool", "main"), 2)


def test_cancelling_stops_the_call(bots, server):
    server.script(hold := Hold())
    run_id = bots.start(published(bots), "Go")
    assert hold.reached.wait(60)
    bots.cancel(run_id)
    rest(bots)
    done = bots.store.runs.get(run_id)
    assert (done.status, done.unknown_calls) == ("canceled", 1)


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ({"max_turns": 2}, "2 turns"),
        ({"max_tokens": 20}, "20 tokens"),
        ({"max_tool_calls": 1}, "1 tool calls"),
        ({"max_wall_clock_ms": 1500}, "time limit"),
    ],
)
def test_a_run_fails_at_its_budget(bots, server, limit, words):
    for _ in range(2):
        server.script(Call("none"), Finish())
    server.script(Hold())
    done = run(bots, published(bots, budget=BotBudget(**limit)))
    assert (done.status, done.error_code, words in done.error_message) == (
        "failed",
        "budget_exceeded",
        True,
    )


def test_a_token_budget_takes_a_call_that_gave_no_count_at_its_worst(bots, server):
    no_count = Raw({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]})
    server.script(Call("todo", todos=[]), no_count)
    bot = published(
        bots, budget=BotBudget(max_tokens=999), capabilities=["todo"], approval="always_manual"
    )
    assert ("gave no count" in approve(bots, run(bots, bot)).error_message, len(server.chats)) == (
        True,
        1,
    )


def test_the_contracts_are_enforced(bots, server):
    contract = BotContract(description="a", content_type=JSON, required_fields=["risk"])
    bot = published(bots, input_contract=contract, output_contract=contract)
    with pytest.raises(Invalid, match="lacks risk"):
        bots.start(bot, "{}")
    assert run(bots, bot, '{"risk": 1}').error_code == "output_contract"
    server.script('```json\n{"risk": "low", "count": [1]}\n```', Finish())
    assert run(bots, bot, '{"risk": 1}').result[0].fields == {"count": "[1]", "risk": "low"}


def test_it_leaves_files_and_remembers(bots, server):
    bot = published(bots, capabilities=["bot_artifact", "bot_memory"])
    server.script(
        Call("bot_artifact", name="report.md", content="# 报告"),
        Call("bot_memory", action="add", text="Use tables"),
        Call("bot_memory", action="add", text="api_key=1"),
        Finish(),
    )
    done = run(bots, bot)
    assert [bots.store.artifacts.read(it).decode() for it in done.artifacts] == ["# 报告"]
    run(bots, bot)
    prompt = server.chats[-1].body["messages"][0]["content"]
    assert ("Use tables" in prompt, "api_key" in prompt) == (True, False)


@pytest.mark.parametrize(
    ("paths", "words"),
    [
        ({"write": "*.md"}, "is a pattern"),
        ({"read": "src/?.py"}, "is a pattern"),
        ({"write": None}, "May change"),
        ({"read": None, "write": None}, "May read"),
    ],
)
def test_no_test_is_paid_for_with_paths_that_cannot_work(bots, server, workspace, paths, words):
    tools = ["read"] if words == "May read" else FILES
    made = definition(capabilities=tools, resources=granting(bots, workspace, **paths))
    bots.publishing.save_draft("bot_a", made)
    with pytest.raises(Invalid, match=words):
        bots.start_test("bot_a", bots.store.bots.get("bot_a").draft.content_hash, "Try")
    assert (bots.store.runs.all(), server.chats) == ([], [])


def test_publishing_needs_a_grant_and_a_passed_test_of_this_very_draft(bots, server):
    publishing, met = bots.publishing, {"It names the risks": True}

    def draft(**values):
        publishing.save_draft("bot_a", definition(**values))
        return bots.store.bots.get("bot_a").draft.content_hash

    def test(its_hash):
        bots.start_test("bot_a", its_hash, "Try")
        rest(bots)

    first = draft()
    with pytest.raises(Invalid, match="not published"):
        bots.start("bot_a", "Go")
    with pytest.raises(Invalid, match="not been granted"):
        publishing.publish("bot_a", first, met)
    test(first)
    second = draft(capabilities=["webfetch"])
    for its_hash, words in ((first, "changed since"), (second, "not passed")):
        with pytest.raises(Invalid, match=words):
            publishing.publish("bot_a", its_hash, met)
    test(second)
    with pytest.raises(Invalid, match="not passed"):
        publishing.publish("bot_a", second, {})
    test(second)
    publishing.publish("bot_a", second, met)
    bot = bots.store.bots.get("bot_a")
    assert (bot.status, bot.draft, bot.revisions[0].content_hash) == ("active", None, second)


def test_the_builder_writes_the_draft_and_publishes_nothing(bots, engine, root, server):
    bots.publishing.save_draft("bot_a", BotDefinition(display_name="New"))
    say_to_builder(bots.publishing, "bot_a", "Review my commits")
    server.script(Call("draft", capabilities=["exec"]), Finish())
    server.script(Call("draft", display_name="Reviewer", capabilities=["read"]), Finish())
    server.script("Which folder?", Finish())
    bots.ask_builder("bot_a", CancelToken())
    bot, builder = bots.store.bots.get("bot_a"), bots.publishing.builder_of("bot_a")
    assert (bot.name, bot.definition.capabilities, bot.status) == ("Reviewer", ["read"], "draft")
    assert [it.text for it in builder.messages.values()] == ["Review my commits", "Which folder?"]
    assert (builder.draft.content_hash, spent(root)) == (bot.draft.content_hash, (30, 15, 0))


def test_a_routine_runs_once_for_each_time_and_skips_what_is_too_late(bots, server):
    routine = bots.routines.save(plan(published(bots)))
    due = bots.store.routines.get(routine).next_at_ms
    for now in (due - 1, due, due + 1, due + 3 * DAY + 5, due + 4 * DAY + DAY // 2):
        bots.tick(now)
        rest(bots)
    occurrences = bots.store.routines.get(routine).occurrences.values()
    assert [(it.status, it.missed_before) for it in occurrences] == [
        ("completed", 0),
        ("completed", 2),
        ("skipped", 0),
    ]
    assert len(server.chats) == 2


def test_a_routine_made_elsewhere_waits_for_one_yes(bots, server):
    routine = bots.routines.save(plan(published(bots)))
    bots.store.local.set(confirmed=[])
    due = bots.store.routines.get(routine).next_at_ms
    bots.tick(due)
    assert (bots.store.runs.all(), bots.routines.unconfirmed()) == ([], [routine])
    bots.confirm_routines([routine])
    bots.tick(due)
    rest(bots)
    assert len(server.chats) == 1


def test_failures_in_a_row_pause_the_routine_and_the_bot(bots, server):
    routine = bots.routines.save(plan(bot := published(bots)))
    for _ in range(3):
        server.script(Refuse(500))
        bots.start_routine(routine)
        rest(bots)
    assert (bots.store.routines.get(routine).status, bots.store.bots.get(bot).status) == (
        "paused",
        "paused",
    )
    assert len(server.chats) == 3


def test_putting_a_bot_away_cancels_its_runs_and_pauses_its_routines(bots, server):
    routine = bots.routines.save(plan(bot := published(bots)))
    server.script(Call("ask_owner", question="?"), Finish())
    waiting = run(bots, bot)
    bots.move(bot, "archived")
    assert bots.store.runs.get(waiting.id).status == "canceled"
    for _ in range(2):
        bots.revive(bot)
    assert (bots.store.bots.get(bot).status, bots.store.routines.get(routine).status) == (
        "active",
        "paused",
    )


def say(bots, talk, text):
    with bots.acting():
        bots.talks.say(talk, text)


def said(bots, talk):
    return [
        (it.kind, in_words(it.parts)) for it in bots.store.conversations.get(talk).messages.values()
    ]


def test_a_conversation_runs_its_messages_in_turn_and_a_restart_sends_none(
    bots, engine, restart, server
):
    talk = bots.talks.own_of(published(bots))
    server.script(hold := Hold())
    for text in ("One", "Two", "Three"):
        say(bots, talk, text)
    assert hold.reached.wait(60)
    bots = restarted(engine, restart)
    bots.tick(0)
    (waiting,) = bots.store.open_runs()
    assert (bots.waits_for_resume(waiting), len(server.chats)) == (True, 1)
    bots.resume(waiting.id)
    rest(bots)
    (second,) = bots.store.open_runs()
    assert (bots.waits_for_resume(second), len(server.chats)) == (True, 2)
    bots.resume(second.id)
    rest(bots)
    assert "[owner] One\n[bot Ann] OK\n\n[owner] Two" in server.chats[-1].texts[0][1]
    assert "Three" not in str(server.chats[-1].texts)
    assert [it[0] for it in said(bots, talk)] == ["instruction"] * 3 + ["notice"] * 2


def test_the_start_of_a_name_will_do_and_a_leading_name_that_fits_no_one_bot_is_refused(bots):
    ids = [published(bots, it) for it in ("Ann", "Release notes", "Review", "周报助手")]
    talk = bots.talks.start("bot_group", ids)
    for text, words in (
        ("@Re hi", "could mean Release notes, Review"),
        (" @Zed hi", "No bot here"),
        ("@Ann, @Annie hi", "“@Annie”"),
    ):
        with pytest.raises(Invalid, match=words):
            bots.talks.say(talk, text)
    for text in ("@Release hi", "@周报，你好", "Ask @rev and @Ann", "Is @cache safe?", "@Everyone"):
        bots.talks.say(talk, text)
    posts = bots.store.conversations.get(talk).messages.values()
    assert [set(it.mentions) for it in posts] == [
        {ids[1]},
        {ids[3]},
        {ids[0], ids[2]},
        *[set()] * 2,
    ]


def test_a_group_s_message_goes_to_those_named_or_else_the_moderator(bots, server):
    ids = [published(bots, it) for it in ("Ann", "Bob", "Bob Lee", "D", "E", "F", "G")]
    with pytest.raises(Invalid, match="2 to 6"):
        bots.talks.start("bot_group", ids)
    talk = bots.talks.start("bot_group", ids[:6])
    for text in ("Hello, sales@bob.example", "@bob lee, you?"):
        say(bots, talk, text)
        rest(bots)
    assert [it.spec.bot_id for it in bots.store.runs.all()] == [ids[0], ids[2]]
    bots.talks.regroup(talk, [ids[6], ids[1]])
    say(bots, talk, "@everyone")
    rest(bots)
    assert {it.spec.bot_id for it in bots.store.runs.all()[2:]} == {ids[6], ids[1]}
    assert "Hello" not in str(server.asked_by("You are “G”")[0].texts)


@pytest.mark.parametrize(("hops", "asks", "most_runs"), [(3, 1, 4), (None, 2, 33)])
def test_bots_cannot_talk_for_ever(bots, server, hops, asks, most_runs):
    able = {"capabilities": ["bot_message"], "budget": BotBudget(max_message_hops=hops)}
    talk = bots.talks.start("bot_group", [published(bots, it, **able) for it in ("Ann", "Bob")])
    for _ in range(60):
        for speaker, other in ((ANN, "Bob"), (BOB, "Ann")):
            server.script(
                *[Call("bot_message", to=other, text="And you?")] * asks, Finish(), to=speaker
            )
            server.script("Done", Finish(), to=speaker)
    say(bots, talk, "Talk")
    rest(bots)
    posts = bots.store.conversations.get(talk).messages.values()
    assert max(it.hop_count for it in posts if it.target_bot_id) <= (hops or 32)
    assert most_runs <= len(bots.store.runs.all()) <= 33
    assert not bots.store.open_runs()


def test_a_task_goes_to_a_peer_only_if_both_allow_it(bots, server):
    def peer_of(other):
        return Communication(allow_direct=True, allowed_peers=[other])

    published(bots, "Ann", "bot_a", capabilities=["bot_task"], communication=peer_of("bot_b"))
    published(bots, "Bob", "bot_b")
    task = Call("bot_task", to="Bob", title="Count", text="Count them", expected_output="A number")
    server.script(task, Finish(), to=ANN)
    assert "may not talk" in outputs(run(bots, "bot_a"))[0]
    published(bots, "Bob", "bot_b", communication=peer_of("bot_a"))
    server.script(task, Finish(), to=ANN)
    server.script("7", Finish(), to=BOB)
    run(bots, "bot_a")
    (talk,) = bots.store.conversations.all()
    assert said(bots, talk.id) == [("request", "Count them"), ("response", "7"), ("notice", "OK")]
    assert [(it.status, in_words(it.result)) for it in talk.tasks.values()] == [("completed", "7")]


def test_the_command_runs_a_bot_and_denies_unless_told_yes(bots, root, server, workspace):
    bot = published(bots, capabilities=FILES, resources=granting(bots, workspace))
    root.close()
    for _ in range(2):
        server.script(Call("write", path="a", content="b"), Finish())
    assert kxenctl_json("bot", "run", bot, "--text", "Go", status=1)["status"] == "rejected"
    done = kxenctl_json("bot", "run", bot, "--text", "Go", "--yes")
    assert (done["status"], done["result"]) == ("completed", [{"kind": "text", "text": "OK"}])
    assert (workspace / "a").read_text() == "b"
    assert "no bot_none" in kxenctl("bot", "run", "bot_none", "--text", "a", status=1).stderr


def damage(stream):
    stream.path.write_bytes(stream.path.read_bytes().replace(b'"first_seq":1,', b'"first_seq":7,'))


def test_a_run_that_kxen_left_in_mid_round_is_shown_what_it_has_done(bots, server):
    bot = bots.store.bots.get(published(bots))
    queue(
        bots.store,
        OWNER,
        spec_of("r", bot.id, bot.revisions[0], Trigger(kind="manual"), [Text(text="Go")]),
    )
    journal = StreamJournal(bots.store.runs["r"], None)
    call = ToolCallPart(name="bot_memory", input="", output="Kept", args={}, id="c")
    journal.write([RunStarted(), _prepared("r", _intent(call), set())])
    journal.recall(call)
    journal.finished(0, call)
    bots.resume("r")
    rest(bots)
    assert server.chats[0].texts[-1] == ("tool", "Kept")


def test_a_damaged_run_does_not_stop_its_routine(bots, server):
    routine = bots.routines.save(plan(published(bots)))
    server.script(Call("ask_owner", question="?"), Finish())
    bots.start_routine(routine)
    rest(bots)
    damage(*bots.store.runs)
    bots.tick(bots.store.routines.get(routine).next_at_ms)
    rest(bots)
    assert [it.status for it in bots.store.routines.get(routine).occurrences.values()] == [
        "failed",
        "completed",
    ]


def test_a_damaged_bot_holds_up_no_other_and_the_group_is_told(bots):
    ann, bob = (published(bots, it) for it in ("Ann", "Bob"))
    talk = bots.talks.start("bot_group", [ann, bob])
    damage(bots.store.bots[ann])
    say(bots, talk, "@everyone")
    rest(bots)
    assert [it[1][:27] for it in said(bots, talk)[1:]] == ["A message was not delivered", "OK"]


def test_the_run_of_a_bot_that_leaves_a_group_is_cancelled(bots, server):
    ids = [published(bots, it) for it in ("Ann", "Bob", "Cy")]
    server.script(hold := Hold())
    say(bots, talk := bots.talks.start("bot_group", ids), "Go")
    assert hold.reached.wait(60)
    with bots.acting():
        bots.talks.regroup(talk, ids[1:])
    rest(bots)
    assert [it.status for it in bots.store.runs.all()] == ["canceled"]


def test_a_task_that_is_handed_on_ends_with_the_real_answer(bots, server):
    ids = [published(bots, it, capabilities=["bot_task"]) for it in ("Ann", "Bob", "Cy")]
    for speaker, other in ((ANN, "Bob"), (BOB, "Cy")):
        task = Call("bot_task", to=other, title="Count", text="Count", expected_output="A number")
        server.script(task, Finish(), to=speaker)
        server.script("I have asked", Finish(), to=speaker)
    server.script("It is 7", Finish(), to=BOB)
    say(bots, talk := bots.talks.start("bot_group", ids), "How many?")
    rest(bots)
    assert (
        in_words(next(iter(bots.store.conversations.get(talk).tasks.values())).result) == "It is 7"
    )
    assert server.asked_by(ANN)[-1].texts[0][1].endswith("[bot Bob] It is 7")


def test_what_a_bot_learns_from_a_peer_reaches_the_chat_that_asked(bots, server):
    for name, own, other in (("Ann", "bot_a", "bot_b"), ("Bob", "bot_b", "bot_a")):
        peers = Communication(allow_direct=True, allowed_peers=[other])
        published(bots, name, own, capabilities=["bot_message"], communication=peers)
    server.script(Call("bot_message", to="Bob", text="?"), Finish(), to=ANN)
    server.script("Asked", Finish(), to=ANN)
    server.script("Bob says 7", Finish(), to=ANN)
    server.script(hold := Hold(), "7", Finish(), to=BOB)
    say(bots, talk := bots.talks.own_of("bot_a"), "How many?")
    wait_until(lambda: len(said(bots, talk)) == 2)
    hold.release()
    rest(bots)
    assert said(bots, talk)[-1] == ("notice", "Bob says 7")
    assert "How many?" in server.asked_by(ANN)[-1].texts[0][1]


def test_a_bot_cannot_change_what_its_owner_had_it_remember(bots, server):
    bot = published(bots, capabilities=["bot_memory"])
    item = remember(
        bots.store.memories[bot], OWNER, "constraint", "Never", Ref(kind="bot", id=bot), 9
    )
    server.script(Call("bot_memory", action="remove", item_id=item), Finish())
    assert "only your owner" in outputs(run(bots, bot))[0]


def test_a_routine_s_result_waits_for_a_paused_chat_and_an_archived_one_pauses_it(bots, server):
    talk = bots.talks.own_of(bot := published(bots))
    routine = bots.routines.save(
        plan(bot).but(context_mode="continue_conversation", target_conversation_id=talk)
    )
    server.script(hold := Hold(), "Result", Finish())
    bots.start_routine(routine)
    bots.talks.set_paused(talk, True)
    hold.release()
    rest(bots)
    for change in (lambda: bots.talks.set_paused(talk, False), lambda: bots.talks.archive(talk)):
        with bots.acting():
            change()
    assert (said(bots, talk)[-1], bots.store.routines.get(routine).status) == (
        ("notice", "Result"),
        "paused",
    )


def test_ended_runs_are_not_read_again_unless_they_change(bots, root, restart, monkeypatch):
    monkeypatch.setattr("kxen_desktop.store.bots.outlines._WORTH_SAVING", 1)
    done = run(bots, published(bots))
    assert root.findings() == []
    again, read = restart(), []
    real = again.fs.read
    monkeypatch.setattr(again.fs, "read", lambda it: read.append(it) or real(it))
    stream = again.bots().runs[done.id]
    assert (again.findings(), stream.path in read) == ([], False)
    damage(stream)
    assert [it.kind for it in again.findings()] == ["damaged"]


def test_a_task_that_kxen_left_waiting_ends_by_way_of_working(bots, server, workspace):
    ann = published(bots, "Ann", capabilities=["bot_task"])
    bob = published(bots, "Bob", capabilities=FILES, resources=granting(bots, workspace))
    task = Call("bot_task", to="Bob", title="T", text="x", expected_output="y")
    server.script(task, Finish(), to=ANN)
    server.script(Call("write", path="a", content="b"), Finish(), to=BOB)
    talk = bots.talks.start("bot_group", [ann, bob])
    with bots.acting():
        bots.talks.say(talk, "go")
    rest(bots)
    (waiting,), stream = bots.store.open_runs(), bots.store.conversations[talk]
    stream.append(RUNTIME, [TaskMoved(task_id=waiting.spec.task_id, status="approval_required")])
    approve(bots, waiting)
    events = [
        it["payload"]
        for line in stream.path.read_bytes().splitlines()
        for it in json.loads(line)["events"]
    ]
    moves = [it["status"] for it in events if it["type"] == "task_status_changed"]
    assert moves == ["working", "approval_required", "working", "completed"]


def test_reopening_revives_no_request_that_kxen_archived(bots):
    for name, own, peer in (("Ann", "bot_a", "bot_b"), ("Bob", "bot_b", "bot_a")):
        published(
            bots, name, own, communication=Communication(allow_direct=True, allowed_peers=[peer])
        )
    talk = bots.talks.start("bot_direct", ["bot_a", "bot_b"])
    post = Post(
        message_id="m",
        conversation_id=talk,
        actor=OWNER,
        kind="instruction",
        parts=[Text(text="old")],
    )
    bots.store.conversations[talk].append(
        OWNER, [*posting(post, ["bot_b"]), Switched(type="archived")]
    )
    with bots.acting():
        bots.talks.start("bot_direct", ["bot_a", "bot_b"])
    assert (bots.store.conversations.get(talk).status, bots.store.runs.all()) == ("active", [])


@pytest.mark.parametrize("zone", ["localtime", "right/UTC", "Mars/Base"])
def test_a_routine_takes_only_a_real_time_zone(bots, zone):
    with pytest.raises(Invalid, match="not a time zone"):
        bots.routines.save(plan(published(bots), zone=zone))
