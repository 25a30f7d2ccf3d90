import base64
import json
import subprocess
import sys

import psutil
import pytest
from acp import RequestError, schema

from kxen_desktop.cli.acp.content import image_block
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.editors import EditorSessions
from kxen_desktop.store.settings.approval_rules import new_rule
from tests.support.agent import MAIN, launch, lines_of
from tests.support.data import KEY, connect, files_in, needs_git, read_json, write
from tests.support.documents import pdf, picture
from tests.support.editor import Editor
from tests.support.mcp_library_server import with_library
from tests.support.mcp_server import stdio
from tests.support.model_server import Call, Finish, Hold, Refuse, Think
from tests.support.processes import kxenctl_json, wait_until

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it uses a POSIX shell or signal")


@pytest.fixture
def start(root, server):
    """Call it for an editor. The app has the root open all along."""
    connect(root, server.url)
    started = []

    def start_editor(**abilities):
        started.append(Editor(**abilities))
        return started[-1]

    yield start_editor
    for editor in started:
        editor.leave()


@pytest.fixture
def editor(start):
    return start()


def sent(server):
    return json.dumps(server.chats[-1].body, ensure_ascii=False)


def lent(name, fields, **variables):
    env = [schema.EnvVariable(name=key, value=it) for key, it in variables.items()]
    return schema.McpServerStdio(name=name, env=env, **fields)


def day_total(data_dir):
    (day,) = read_json(data_dir / "usage-trend.json")["days"].values()
    (share,) = day["by_provider"].values()
    return day["input"], day["output"], share.get("unmetered_calls", 0)


def test_plain_kxen_agent_does_not_import_the_sdk():
    (line,) = lines_of(launch("session", "list", before="import sys; sys.modules['acp'] = None"))
    assert line["sessions"] == []


@posix_only
def test_acp_refuses_an_input_that_no_editor_is_behind():
    command = [sys.executable, "-c", MAIN, "acp"]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=100)
    assert (result.returncode, result.stdout) == (1, b"")
    assert b"for an editor to start" in result.stderr


def test_an_editor_is_told_how_to_connect_a_model(root, server, workspace):
    editor = Editor()
    (method,) = editor.greeting.auth_methods
    for request in (
        lambda: editor.new(workspace),
        lambda: editor.call("authenticate", method_id=method.id),
    ):
        with pytest.raises(RequestError, match="kxenctl provider add") as refusal:
            request()
        assert refusal.value.code == -32000
    connect(root, server.url)
    editor.call("authenticate", method_id=method.id)
    assert editor.say(editor.new(workspace), "Hello") == "end_turn"
    assert editor.leave() == 0


def test_an_editors_turn_is_streamed_saved_and_counted(root, start, server, workspace, data_dir):
    root.settings.set_values(
        ("limits", "providers", "custom:test"),
        input_usd_per_million=1e3,
        output_usd_per_million=2e3,
    )
    write(workspace / "a.py", "x = 1\ny = 2\n")
    write(writing := data_dir / f".config.toml.{'a' * 32}.tmp", "the window is saving this")
    before, editor = files_in(data_dir), start()
    session = editor.new(workspace, "accept")
    plan = [{"content": "Change x", "status": "in_progress"}]
    server.script(
        Think("Hm."),
        "Looking. ",
        Call("todo", todos=plan),
        Call("read", path="a.py", offset=1),
        Call("edit", path="a.py", old_string="x = 1", new_string="x = 3"),
        Call("write", path="b.txt", content="new"),
        Call("read", path="missing"),
        Finish(),
    )
    server.script("Do", "ne", Finish())
    assert editor.say(session, "Change x") == "end_turn"
    assert (editor.text("agent_thought_chunk"), editor.text()) == ("Hm.", "Looking. Done")
    assert editor.updates("plan")[0]["entries"] == [plan[0] | {"priority": "medium"}]
    _, read, edit, made, missing = editor.calls()
    path = str(workspace / "a.py")
    assert (read["kind"], read["title"]) == ("read", "Read a.py")
    assert read["locations"] == [{"path": path, "line": 1}]
    assert edit["statuses"] == ["pending", "in_progress", "completed"]
    diff = {"type": "diff", "path": path, "oldText": "x = 1\ny = 2\n", "newText": "x = 3\ny = 2\n"}
    assert (edit["content"][0], made["content"][0]["newText"]) == (diff, "new")
    assert missing["status"] == "failed"
    assert editor.updates("session_info_update")[0]["title"] == "Change x"
    usage = editor.updates("usage_update")[-1]
    assert (usage["used"], usage["cumulativeUsage"]["totalTokens"]) == (15, 30)
    assert usage["cost"] == {"amount": pytest.approx(0.04), "currency": "USD"}
    assert editor.leave() == 0

    assert day_total(data_dir) == (20, 10, 0)
    changed = {name for name, it in files_in(data_dir).items() if before.get(name) != it}
    outside = {it for it in changed if not it.startswith(f"editors/{session}/")}
    assert outside <= {"usage-trend.json", "usage-trend.json.lock"}
    assert writing.exists()
    assert not any(KEY.encode() in it for it in files_in(data_dir / "editors").values())
    shown = kxenctl_json("--data-dir", data_dir / "editors" / session, "session", "show", session)
    assert len(shown["messages"]) == 3

    again = start()
    assert again.load(session, workspace).modes.current_mode_id == "accept"
    assert (again.text("user_message_chunk"), again.text()) == ("Change x", "Looking. Done")
    assert [it["content"] for it in again.calls()] == [it["content"] for it in editor.calls()]
    assert again.updates("plan") == editor.updates("plan")


def test_an_editor_allows_once_always_or_not_at_all(editor, server, workspace):
    session = editor.new(workspace)
    editor.answers += ["reject", "no such option", RequestError(1, "broken"), "allow", "always"]
    server.script(*(Call("write", path=it, content="text") for it in "abcdef"), Finish())
    assert editor.say(session, "Write") == "end_turn"
    assert [it for it in "abcdef" if (workspace / it).exists()] == ["d", "e", "f"]
    call, options = editor.questions[0]
    assert [it.kind for it in options] == ["allow_once", "allow_always", "reject_once"]
    assert (call.tool_call_id, call.content[0].new_text) == (
        editor.calls()[0]["toolCallId"],
        "text\n",
    )
    assert [it["status"] for it in editor.calls()] == ["failed"] * 3 + ["completed"] * 3
    assert (len(editor.questions), editor.updates("current_mode_update")[-1]["currentModeId"]) == (
        5,
        "accept",
    )


@posix_only
def test_an_editors_commands_are_confined_and_follow_the_users_rules(
    root, editor, server, workspace, data_dir
):
    root.approval_rules.add(str(workspace), new_rule("cat"))
    session = editor.new(workspace)
    editor.answers += ["always", "allow"]
    commands = f"cat {data_dir}/auth.json", "echo one", "echo one more", "echo early; sleep 2"
    server.script(*(Call("exec", command=it) for it in commands), Finish())
    editor.say(session, "Run")
    assert [call.title for call, _ in editor.questions] == ["echo one", "echo early; sleep 2"]
    assert "in the sandbox" in editor.questions[0][0].content[0].content.text
    assert [it.kind for it in editor.questions[1][1]] == ["allow_once", "reject_once"]
    assert "auth.json" in json.dumps(editor.calls()[0]["content"])
    assert "No such file" in json.dumps(editor.calls()[0]["content"])
    live = [it for it in editor.updates("tool_call_update") if "status" not in it]
    assert "early" in json.dumps(live)


def test_the_model_asks_an_editors_user(start, server, workspace):
    for editor, answer, meant in (
        (start(), "choice-2", "Blue"),
        (start(elicitation={"form": {}}), "Green, please", "Green, please"),
    ):
        editor.answers.append(answer)
        server.script(Call("ask_user", question="Which?", choices=["Red", "Blue"]), Finish())
        editor.say(editor.new(workspace), "Paint")
        assert server.chats[-1].body["messages"][-1]["content"] == meant


def test_an_editor_cancels_a_reply_and_a_question(editor, server, workspace):
    session = editor.new(workspace)
    server.script("Half", Hold())
    turn = editor.begin_prompt(session, "One")
    wait_until(lambda: editor.text() == "Half")
    assert editor.say(editor.new(workspace), "Another session goes on meanwhile") == "end_turn"
    editor.call("cancel", session_id=session)
    assert turn.result(60).stop_reason == "cancelled"
    assert editor.updates("usage_update", session=session)[-1]["cumulativeUsage"] is None

    server.script(*(Call("write", path=it, content="text") for it in "ab"), Finish())
    turn = editor.begin_prompt(session, "Two")
    wait_until(lambda: editor.questions)
    editor.answers.append(None)
    assert turn.result(60).stop_reason == "cancelled"
    assert [it["status"] for it in editor.calls()] == ["failed", "failed"]
    assert not (workspace / "a").exists()
    assert editor.say(session, "Three") == "end_turn"
    assert len(server.chats) == 4


def test_an_editor_is_told_how_each_turn_ended(editor, server, workspace):
    session = editor.new(workspace)
    server.script("Cut", Finish(at_limit=True))
    assert editor.say(session, "One") == "max_tokens"
    server.script(Finish(reason="content_filter"))
    assert editor.say(session, "Two") == "refusal"
    server.script(Refuse(500, "out of order"))
    with pytest.raises(RequestError, match="out of order"):
        editor.say(session, "Three")
    assert editor.say(session, "/retry") == "end_turn"
    assert "/retry" not in sent(server)
    with pytest.raises(RequestError, match="nothing to retry"):
        editor.say(session, "/retry")
    assert editor.say(session, "/compact") == "end_turn"
    assert "summarised for the model" in editor.text()


def test_an_editor_is_told_of_a_request_that_is_made_again(root, start, server, workspace):
    root.preferences.set(retries=1)
    editor = start(session={"notices": {}})
    server.script(Refuse(503, "busy", {"Retry-After": "0"}))
    assert editor.say(editor.new(workspace), "Hello") == "end_turn"
    assert editor.updates("notice")[0]["title"].startswith("Asking again")
    assert editor.text() == "OK"


def test_an_editor_chooses_the_model_and_the_mode(root, editor, server, workspace):
    root.options.default.set(mode="plan", instructions="Answer in rhyme")
    made = editor.call("new_session", cwd=str(workspace), mcp_servers=[])
    mode, model, effort = made.config_options
    assert (made.modes.current_mode_id, mode.current_value) == ("plan", "plan")
    (other,) = (it.value for it in model.options if it.name == "other-model")
    for option, value in ((model, other), (effort, "high"), (mode, "chat")):
        chosen = editor.call(
            "set_config_option", session_id=made.session_id, config_id=option.id, value=value
        )
    assert [it.current_value for it in chosen.config_options] == ["chat", other, "high"]
    with pytest.raises(RequestError, match="no mode called"):
        editor.call("set_session_mode", session_id=made.session_id, mode_id="anything")
    editor.say(made.session_id, "Hello")
    body = server.chats[-1].body
    assert (body["model"], body["reasoning_effort"], body.get("tools")) == (
        "other-model",
        "high",
        None,
    )
    assert "Answer in rhyme" in sent(server)


def test_what_an_editor_attaches_reaches_the_model(editor, server, workspace, data_dir):
    def link(path):
        return schema.ResourceContentBlock(name=path.name, uri=path.as_uri())

    def embedded(uri, **content):
        return schema.EmbeddedResourceContentBlock(resource={"uri": uri, **content})

    def encoded(data):
        return base64.b64encode(data).decode()

    write(linked := workspace / "my notes.txt", "From the disk")
    write(secret := workspace / ".env", "A=hush")
    session = editor.new(workspace)
    selection = embedded((workspace / "a.py").as_uri() + "#L1:2", text="Not saved yet")
    paper = embedded("file:///a.pdf", blob=encoded(pdf("On paper")))
    image = image_block(encoded(picture(kind="png")), "image/png")
    editor.say(session, "See ", link(linked), " and", selection, paper, image)
    for wanted in (
        "See @my notes.txt and @a.py",
        "From the disk",
        "Not saved yet",
        "On paper",
        "image/",
    ):
        assert wanted in sent(server)

    editor.answers += ["reject", "reject", "allow"]
    for block, cause in (
        (link(secret), "holds secrets"),
        (embedded(secret.as_uri(), text="A=1"), "holds secrets"),
        (link(data_dir / "auth.json"), "private data"),
        (link(workspace / "gone"), "no longer exists"),
        (image_block("no image", "image/png"), "cannot be attached"),
        (schema.AudioContentBlock(data="AAAA", mime_type="audio/wav"), "take none"),
        (" ", "is empty"),
    ):
        with pytest.raises(RequestError, match=cause):
            editor.say(session, block)
    assert len(server.chats) == 1
    editor.say(session, link(secret))
    assert "hush" in sent(server)


def test_an_editor_gets_a_projects_commands_only_once_it_is_trusted(
    root, editor, server, workspace
):
    write(workspace / ".agents/commands/greet.md", "---\ndescription: Greet\n---\nWave at $1.")
    write(workspace / ".mcp.json", json.dumps({"mcpServers": {"theirs": stdio()}}))

    def offered():
        updates = editor.updates("available_commands_update")
        return [it["name"] for update in updates[-1:] for it in update["availableCommands"]]

    session = editor.new(workspace)
    wait_until(offered)
    assert "result" in editor.received[1]  # The session's id came first.
    editor.say(session, "Hello")
    assert "not trusted" in editor.text()
    assert (offered(), editor.questions) == (["compact", "retry", "rewind"], [])
    root.settings.trust.add(root.workspaces.canonical(workspace))
    editor.answers.append("reject")
    editor.say(session, "/greet Ana")
    assert "Wave at Ana." in sent(server)
    assert "greet" in offered()
    assert editor.questions[0][0].title == "Start this project's MCP server theirs?"
    assert "mcp__theirs" not in sent(server)


def test_an_editors_mcp_servers_serve_its_session_and_end_with_it(
    editor, server, workspace, data_dir
):
    servers = lent("My tools!", stdio(), GREETING="from the editor"), lent("lib", with_library())
    session = editor.new(workspace, servers=servers)
    editor.answers += ["allow", "allow"]
    editor.say(session, "Hello")
    offered = [it["function"]["name"] for it in server.chats[-1].body["tools"]]
    (reader,) = (it for it in offered if it.startswith("mcp__My_tools__read_variable"))
    server.script(Call(reader, name="GREETING"), Call("mcp__My_tools__family"), Finish())
    editor.say(session, "Use them")
    assert "GREETING=from the editor in project" in sent(server)
    editor.say(session, "/lib:review a.py")
    assert "Review a.py for everything." in sent(server)
    editor.say(editor.new(workspace), "Hello")
    assert "mcp__" not in sent(server)
    children = psutil.Process(editor.process.pid).children(recursive=True)
    assert len(children) >= 3
    assert editor.leave() == 0
    wait_until(lambda: not any(map(is_alive, children)))
    assert not list(data_dir.rglob("mcp*.json"))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_an_editor_sees_a_sub_agents_steps_and_questions(editor, server, workspace):
    editor.answers.append("reject")
    steps = Call("glob", pattern="*.py"), Call("webfetch", url=f"{server.url}/page")
    server.script(*steps, Finish(), to="You are a sub-agent")
    server.script(Call("agent", prompt="Search", tools=["webfetch"]), Finish())
    editor.say(editor.new(workspace), "Delegate")
    assert "Glob *.py" in json.dumps(editor.updates("tool_call_update"))
    assert " asks: webfetch" in editor.questions[0][0].title
    assert [it["status"] for it in editor.calls()] == ["completed", "failed"]
    assert editor.text() == "OK"


def test_an_editor_rewinds_a_turn_and_undoes_that(editor, server, workspace):
    needs_git()
    session = editor.new(workspace, "auto")
    server.script(Call("write", path="a", content="text"), Finish())
    editor.say(session, "Write")
    editor.answers += ["reject", "allow"]
    for command, is_there in (("/rewind", True), ("/rewind", False), ("/rewind undo", True)):
        assert editor.say(session, command) == "end_turn"
        assert (workspace / "a").exists() == is_there
    for command in ("/rewind 2", "/rewind 0", "/rewind all"):
        with pytest.raises(RequestError, match="turns"):
            editor.say(session, command)
    assert len(server.chats) == 2


@pytest.mark.parametrize("how", ["kill", "close", pytest.param("terminate", marks=posix_only)])
def test_what_an_editor_showed_outlives_the_agent(start, server, workspace, data_dir, how):
    editor = start()
    session = editor.new(workspace)
    server.script(Think("Hm."), "All of ", "this was shown", Hold())
    editor.begin_prompt(session, "Tell me")
    wait_until(lambda: editor.text() == "All of this was shown")
    assert (editor.leave(how) == 0) == (how != "kill")
    again = start()
    wait_until(lambda: not files_in(data_dir / "editors" / session / "usage-attempts"))
    again.load(session, workspace)
    assert day_total(data_dir) == (0, 0, 1)
    assert again.text().split("\n\n")[:2] == [editor.text(), "> The reply was interrupted."]
    assert (again.text("agent_thought_chunk"), len(server.chats)) == ("Hm.", 1)
    assert again.say(session, "Go on") == "end_turn"
    assert "All of this was shown" in sent(server)


@posix_only
def test_an_editors_call_that_was_cut_off_is_unknown_and_not_repeated(start, server, workspace):
    editor, effects = start(), workspace / "effects"
    session = editor.new(workspace, "accept")
    server.script(Call("exec", command="echo once >> effects; sleep 99"), Finish())
    editor.begin_prompt(session, "Run")
    wait_until(effects.exists)
    children = psutil.Process(editor.process.pid).children(recursive=True)
    editor.leave("kill")
    wait_until(lambda: not any(map(is_alive, children)))
    again = start()
    again.load(session, workspace)
    (call,) = again.calls()
    assert (call["status"], "UNKNOWN" in json.dumps(call["content"])) == ("failed", True)
    again.say(session, "/retry")
    assert effects.read_text() == "once\n"


def test_two_editors_share_the_sessions_but_never_write_in_one(
    start, server, workspace, tmp_path, data_dir
):
    one, two = start(), start()
    (elsewhere := tmp_path / "elsewhere").mkdir()
    first, second, _unused = one.new(workspace), two.new(elsewhere), one.new(workspace)
    for turn in (one.begin_prompt(first, "First"), two.begin_prompt(second, "Second")):
        assert turn.result(60).stop_reason == "end_turn"
    assert day_total(data_dir) == (20, 10, 0)
    assert {it.title for it in two.call("list_sessions").sessions} == {"First", "Second"}
    (listed,) = two.call("list_sessions", cwd=str(workspace)).sessions
    assert (listed.session_id, listed.cwd) == (first, str(workspace))
    with pytest.raises(RequestError, match="open in another editor"):
        two.load(first, workspace)
    one.call("close_session", session_id=first)
    for session, folder, cause in (
        (first, elsewhere, "This session works in"),
        (first, "relative", "absolute"),
        (first, tmp_path / "gone", "does not exist"),
        ("ses_none", workspace, "no session"),
        ("../..", workspace, "no session"),
    ):
        with pytest.raises(RequestError, match=cause):
            two.load(session, folder)
    with pytest.raises(RequestError, match="no session"):
        one.say(first, "It is closed")
    two.call("resume_session", session_id=first, cwd=str(workspace))
    assert two.text(session=first) == ""
    two.say(first, "More")
    assert "First" in sent(server)
    assert len(list((data_dir / "editors").iterdir())) == 3


def test_an_editor_deletes_a_session_to_the_trash(editor, workspace, trash):
    editor.say(session := editor.new(workspace), "Hello")
    editor.call("delete_session", session_id=session)
    assert editor.call("list_sessions").sessions == []
    assert b"Hello" in (trash / session / "sessions" / f"{session}.jsonl").read_bytes()


def test_a_budget_holds_in_an_editor(root, editor, server, workspace):
    root.settings.set_values(("limits",), daily_token_budget=10)
    editor.say(editor.new(workspace), "Spend it")
    with pytest.raises(RequestError, match="used up"):
        editor.say(editor.new(workspace), "In another session")
    assert len(server.chats) == 1


def test_only_an_editors_old_and_empty_sessions_are_dropped(root, workspace):
    stored, ids = EditorSessions(root), {}
    for name in ("old", "open", "new", "used"):
        own, ids[name] = stored.create(workspace)
        paths = own.sessions.paths(ids[name])
        if name != "new":
            aged = own.sessions.meta(ids[name]).model_copy(update={"updated_at": 1})
            paths.meta.write_bytes(pretty(aged))
        if name == "used":
            paths.log.write_bytes(b'{"id":"torn')
        own.close()
    held = stored.open(ids["open"])
    stored.tidy_up()
    held.close()
    assert [name for name, it in ids.items() if not stored.folder_of(it).exists()] == ["old"]


def test_an_editor_that_goes_during_a_question_has_allowed_nothing(start, server, workspace):
    editor = start()
    session = editor.new(workspace)
    server.script(Call("write", path="a", content="text"), Finish())
    editor.begin_prompt(session, "Write")
    wait_until(lambda: editor.questions)
    assert editor.leave() == 0
    again = start()
    again.load(session, workspace)
    assert [it["status"] for it in again.calls()] == ["failed"]
    assert (len(server.chats), (workspace / "a").exists()) == (1, False)


def test_an_editors_teammates_stop_with_the_turn(editor, server, workspace, data_dir):
    session = editor.new(workspace, "accept")
    editor.answers.append("allow")
    server.script("Working", working := Hold(), to="You are ana")
    server.script(Call("team", action="spawn", name="ana", text="Work"), Finish())
    server.script(closing := Hold(), "Started", Finish())
    turn = editor.begin_prompt(session, "Form a team")
    assert working.reached.wait(60)
    closing.release()
    assert turn.result(60).stop_reason == "end_turn"
    assert editor.text() == "Started\n\n> The turn is over, so its teammates are stopped.\n\n"
    wait_until(lambda: not files_in(data_dir / "editors" / session / "usage-attempts"))
    assert day_total(data_dir) == (20, 10, 1)
