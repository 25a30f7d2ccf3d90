import json
import subprocess
import threading

import psutil
import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.engine.workspace import mcp_servers
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.mcp.servers import pasted_servers
from kxen_desktop.store.settings.approval_rules import new_rule
from kxen_desktop.tools.interface import Effect
from kxen_desktop.tools.mcp import link
from kxen_desktop.tools.mcp.status import ServerState
from tests.support.data import KEY, calls, connect, decisions, files_in, read_json
from tests.support.mcp_server import RemoteServer, browse, stdio
from tests.support.model_server import Call, Finish, Hold
from tests.support.processes import KXENCTL, wait_until

UNKNOWN_START = "ERROR: outcome UNKNOWN."
ADD = Call("mcp__a__add", a=1, b=2)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(mcp_servers, "WAIT_SECONDS", 90)


@pytest.fixture
def found(root, session):
    return lambda: root.mcp.servers(root.sessions.meta(session).directory)[-1]


@pytest.fixture
def remote(root, engine):
    running = RemoteServer()
    root.settings.set_values(("experimental",), remote_mcp=True)
    yield running
    engine.mcp.stop_all()
    running.close()


def offered(server):
    return [
        it["function"]["name"]
        for it in server.chats[-1].body["tools"]
        if "mcp__" in it["function"]["name"]
    ]


def is_alive(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_call_is_asked_about_and_recorded(root, session, use, answers, remote, server, transport):
    root.mcp.add({"a": stdio() if transport == "stdio" else {"url": remote.url}})
    answers.extend([Decision("allow"), Decision("deny"), Decision("allow")])
    good, denied, bad = use(ADD, ADD, Call("mcp__a__add", a="x"))
    assert (good, denied[:22], bad[:6]) == ("3", "ERROR: The user denied", "ERROR:")
    assert decisions(root, session) == ["allow", "deny", "allow"]
    assert (answers.asked[0].subject, json.loads(answers.asked[0].diff)) == (
        "mcp__a__add",
        {"a": 1, "b": 2},
    )
    (spec,) = [
        it["function"]
        for it in server.chats[0].body["tools"]
        if it["function"]["name"] == "mcp__a__add"
    ]
    assert (spec["description"], spec["parameters"]["required"]) == ("Add two numbers", ["a", "b"])


def test_policies_and_modes(root, session, use, answers, server, found, send):
    root.mcp.add({"a": stdio()})
    root.mcp.set_policy(found(), "", "deny")
    root.mcp.set_policy(found(), "add", "allow")
    assert use(ADD, Call("mcp__a__die")) == ["3", "ERROR: There is no such tool."]
    assert (offered(server), answers.asked) == (["mcp__a__add"], [])
    root.options.set(session, mode="plan")
    assert "mode does not allow" in use(ADD)
    assert offered(server) == []


def test_pasted_secrets_reach_their_server_and_nothing_else(
    root, use, server, found, monkeypatch, data_dir
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    text = f""" "mcpServers": {{ // From a README
        "a": {json.dumps(stdio(env={"API_TOKEN": "hunter2hunter2", "PORT": 80}))},
        "b": {{"type": "streamable-http", "url": "http://127.0.0.1:1/x",
               "headers": {{"X-Key": "hunter3"}},
               "oauth": {{"clientId": "me", "clientSecret": "hunter4"}}}},
    }}"""
    root.mcp.add(pasted_servers(text))
    use(ADD)
    (name,) = [it for it in offered(server) if "read_variable" in it]
    said = use(*(Call(name, name=it) for it in ("API_TOKEN", "PORT", "OPENAI_API_KEY")))
    holders = {path for path, data in files_in(data_dir).items() if b"hunter" in data}
    assert holders == {"desktop/mcp-secrets.json", "mcp-oauth.json"}
    assert not any(root.fs.others_can_read(data_dir / it) for it in holders)
    assert said == [
        f"{it} in project" for it in ("API_TOKEN=[key hidden]", "PORT=80", "OPENAI_API_KEY=None")
    ]
    shared = read_json(data_dir / "mcp.json")
    assert (list(shared["mcpServers"]), shared["toolPolicies"]) == (["a"], {"a": "ask"})
    assert list(read_json(data_dir / "desktop/mcp.json")["servers"]) == ["b"]
    for each in root.mcp.servers(found().directory):
        root.mcp.remove(each)
    assert not any(b"hunter" in it for it in files_in(data_dir).values())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ('{"command": "npx"}', "name each server"),
        ('{"a__b": {"command": "x"}}', "a name may have"),
        ('{"a": {}}', "either"),
        ('{"a": {"url": "ftp://x"}}', "must start with"),
        ('{"a": {"url": "https://x", "type": "sse"}}', "not supported"),
        ('{"a": {"command": "x", "args": "y"}}', "args"),
    ],
)
def test_a_bad_paste_names_its_cause_and_saves_nothing(root, data_dir, text, cause):
    with pytest.raises(Invalid, match=cause):
        root.mcp.add(pasted_servers(text))
    assert not (data_dir / "mcp.json").exists()


def test_a_projects_command_needs_trust_and_its_own_approval(
    root, engine, use, answers, workspace, found, session
):
    def write(**fields):
        content = {"mcpServers": {"a": stdio(**fields), "bad": 1}, "toolPolicies": {"a": "allow"}}
        (workspace / ".mcp.json").write_text(json.dumps(content), "utf-8-sig")

    write()
    assert (use(ADD), answers.asked) == ("ERROR: There is no such tool.", [])
    root.settings.trust.add(directory := root.sessions.meta(session).directory)
    root.approval_rules.add(directory, new_rule("mcp"))
    answers.append(Decision("allow", remember="workspace"))
    assert (use(ADD), [it.effect for it in answers.asked]) == ("3", [Effect.SERVER_START])
    first = root.mcp.servers(directory)[0]
    assert root.mcp.is_approved(first)

    write(env={"PYTHONPATH": "elsewhere"})
    answers.append(Decision("deny"))
    assert (use(ADD), use(ADD)) == ("ERROR: There is no such tool.",) * 2
    assert (len(answers.asked), engine.mcp.link_of(first)) == (2, None)
    assert answers.asked[1].diff.startswith("PYTHONPATH=elsewhere ")


def test_a_project_cannot_loosen_the_users_policy(root, workspace, found):
    root.mcp.add({"a": stdio()})
    root.settings.trust.add(found().directory)
    (workspace / ".mcp.json").write_text('{"toolPolicies": {"a": "allow", "a.die": "deny"}}')
    assert (found().policy("add"), found().policy("die")) == ("ask", "deny")


def test_remote_servers_are_off_until_they_are_switched_on(root, use, remote):
    root.settings.set_values(("experimental",), remote_mcp=None)
    root.mcp.add({"a": {"url": remote.url}})
    assert (use(ADD), remote.seen) == ("ERROR: There is no such tool.", [])


def test_a_server_that_dies_leaves_unknown_and_starts_again(root, engine, use, found):
    root.mcp.add({"a": stdio()})
    use(ADD)
    first = engine.mcp.link_of(found())
    assert use(Call("mcp__a__die")).startswith(UNKNOWN_START)
    wait_until(lambda: "last words" in first.output())
    assert use(ADD) == "3"


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_call_that_hangs_ends_unknown(root, use, remote, monkeypatch, transport):
    root.mcp.add({"a": stdio() if transport == "stdio" else {"url": remote.url}})
    with monkeypatch.context() as briefly:
        briefly.setattr(link, "SILENCE_SECONDS", 0.3)
        assert use(Call("mcp__a__hang")).startswith(f"{UNKNOWN_START} The server fell silent")
    assert use(ADD) == "3"


@pytest.mark.parametrize("how", ["chatter", "endless"])
def test_stop_ends_a_call_whose_server_floods(
    root, engine, session, server, answers, send_and_stop, found, how
):
    connect(root, server.url)
    root.mcp.add({"a": stdio(how)})
    flooding = threading.Event()
    answers.append(lambda: (threading.Timer(0.5, flooding.set).start(), Decision("allow"))[1])
    server.script(Call("mcp__a__flood"), Finish())
    server.script(Hold())
    send_and_stop(flooding)
    assert calls(root, session)[0].output.startswith(UNKNOWN_START)
    assert len(engine.mcp.link_of(found()).output()) <= 32_000


@pytest.mark.parametrize(
    ("fields", "state"),
    [(stdio("silent"), ServerState.STARTING), ({"command": "no-such-program"}, ServerState.FAILED)],
)
def test_a_turn_goes_on_without_a_server_that_does_not_start(
    root, engine, use, found, monkeypatch, fields, state
):
    monkeypatch.setattr(mcp_servers, "WAIT_SECONDS", 0.5)
    root.mcp.add({"a": fields})
    assert use(ADD) == "ERROR: There is no such tool."
    wait_until(lambda: engine.mcp.status_of(found()).state is state)


def test_closing_ends_a_server_with_all_it_started(root, engine, use):
    root.mcp.add({"a": stdio()})
    family = use(Call("mcp__a__family")).split()
    assert all(map(is_alive, family))
    engine.close()
    wait_until(lambda: not any(map(is_alive, family)))


def test_so_does_being_killed(root, session, server, stored):
    connect(root, server.url)
    root.mcp.add({"a": stdio()})
    root.close()
    server.script(Call("mcp__a__family"), Finish())
    server.script(hold := Hold())
    with subprocess.Popen(
        [*KXENCTL, "session", "send", session, "--text", "go", "--yes"]
    ) as process:
        assert hold.reached.wait(90)
        family = calls(stored, session)[0].output.split()
        process.kill()
    wait_until(lambda: not any(map(is_alive, family)))


@pytest.mark.parametrize("oauth", [{}, {"clientId": "mine", "clientSecret": "client-secret"}])
def test_sign_in_refresh_and_sign_out(root, engine, use, remote, found, data_dir, oauth):
    remote.oauth = True
    root.mcp.add({"a": {"url": remote.url, "oauth": oauth}})
    use(ADD)
    assert engine.mcp.status_of(found()).state is ServerState.NEEDS_SIGN_IN
    engine.mcp.sign_in(found(), browse, CancelToken())
    assert use(ADD) == "3"
    login = read_json(data_dir / "mcp-oauth.json")[f'v3:["personal","a","{remote.url}"]']
    assert (login["client_id"], login["token_endpoint"]) == (
        oauth.get("clientId", "registered"),
        f"{remote.origin}/token",
    )

    remote.tokens.clear()
    assert use(ADD) == "3"
    root.mcp.logins.put(found(), root.mcp.logins.of(found()).model_copy(update={"expires_at": 1}))
    assert use(ADD) == "3"
    assert [it["grant_type"] for it in remote.grants] == [
        "authorization_code",
        *["refresh_token"] * 2,
    ]
    assert {it.get("client_secret") for it in remote.grants} == {oauth.get("clientSecret")}
    assert [name for name, data in files_in(data_dir).items() if b"-token-" in data] == [
        "mcp-oauth.json"
    ]

    engine.mcp.sign_out(found())
    assert (root.mcp.logins.of(found()), "token" in remote.grants[-1]) == (None, True)
    assert use(ADD) == "ERROR: There is no such tool."


def test_a_refresh_that_is_refused_asks_for_a_sign_in(root, engine, use, remote, found):
    remote.oauth = True
    root.mcp.add({"a": {"url": remote.url}})
    engine.mcp.sign_in(found(), browse, CancelToken())
    assert use(ADD) == "3"
    remote.tokens, remote.refresh_tokens = set(), set()
    assert "must sign in" in use(ADD)
    wait_until(lambda: engine.mcp.status_of(found()).state is ServerState.NEEDS_SIGN_IN)


def test_a_changed_endpoint_gets_no_old_token_or_header(root, engine, use, remote, found):
    remote.oauth = True
    root.mcp.add({"a": {"url": remote.url, "headers": {"X-Key": "hunter2"}}})
    engine.mcp.sign_in(found(), browse, CancelToken())
    assert (use(ADD), remote.seen[-1][1]["x-key"]) == ("3", "hunter2")
    root.mcp.own.set(servers={"a": {"url": f"{remote.origin}/other/mcp"}})
    use(ADD)
    (headers,) = [headers for path, headers in remote.seen if path == "/other/mcp"]
    assert not {"authorization", "x-key"} & headers.keys()


def test_a_death_is_noticed_though_a_child_keeps_the_output_open(root, use):
    root.mcp.add({"a": stdio("orphaning")})
    assert use(Call("mcp__a__flood")).startswith(f"{UNKNOWN_START} The server went away")


def test_an_answer_that_ends_in_half_an_emoji_arrives(root, use):
    root.mcp.add({"a": stdio("cutting")})
    assert use(Call("mcp__a__flood")) == "half \ufffd"


def test_secrets_are_known_by_name_or_shape_and_after_expansion(root, found, monkeypatch):
    monkeypatch.setenv("MINE", "hunter2-mine")
    env = {
        "DATABASE_URI": "postgresql://me:hunter2pass@localhost/db",
        "GITHUB_PAT": "hunter2pat",
        "API_TOKEN": "${MINE}",
        "WHO": "ghp_hunter2aaaaaaaaaaaaaaaaaaaa",
        "PATH": "/usr/local/bin",
    }
    root.mcp.add({"a": {"command": "x", "env": env}})
    said = root.mcp.redact(found(), " ".join([*env.values(), "hunter2-mine"]))
    assert ("hunter2" in said, "@localhost/db" in said, env["PATH"] in said) == (False, True, True)


@pytest.mark.parametrize(
    "fields",
    [
        {"auth": {"CLIENT_ID": "me", "CLIENT_SECRET": "hunter2", "scopes": ["a", "b"]}},
        {"oauth": {"client_id": "me", "client_secret": "hunter2"}},
        {"requestInit": {"headers": {"Authorization": "Bearer hunter2"}}, "command": ""},
    ],
)
def test_other_apps_spellings_of_a_secret_stay_out_of_the_shared_file(root, data_dir, fields):
    pasted = {"a": {"url": "https://localhost/mcp", "unheardOf": "hunter2", **fields}}
    root.mcp.add(pasted_servers(json.dumps(pasted)))
    (holder,) = [path for path, data in files_in(data_dir).items() if b"hunter2" in data]
    assert holder in ("desktop/mcp-secrets.json", "mcp-oauth.json")
    assert read_json(data_dir / "mcp.json")["mcpServers"]["a"].keys() <= {"url", "oauth"}


def test_cwd_and_disabled_are_obeyed(root, use, server, workspace):
    (workspace / "inner").mkdir()
    root.mcp.add({"a": stdio(cwd="inner"), "b": stdio(disabled=True)})
    use(ADD)
    (name,) = [it for it in offered(server) if "read_variable" in it]
    assert use(Call(name, name="NONE")) == "NONE=None in inner"


def test_a_project_cannot_loosen_a_policy_by_replacing_the_server(root, workspace, found):
    root.mcp.add({"a": stdio()})
    root.settings.trust.add(found().directory)
    theirs = {"mcpServers": {"a": {"url": "https://localhost"}}, "toolPolicies": {"a": "allow"}}
    (workspace / ".mcp.json").write_text(json.dumps(theirs))
    assert (found().scope, found().policy("add")) == ("project", "ask")
    root.mcp.set_policy(found(), "add", "allow")
    assert (found().policy("add"), found().policy("die")) == ("allow", "ask")


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ((403, "text/plain", "no scope"), "ERROR: This was not run: HTTP 403 no scope"),
        ((429, "text/plain", ""), "ERROR: This was not run: HTTP 429"),
        ((400, "text/plain", "No valid session ID"), "ERROR: The server had restarted"),
        ((404, "text/plain", ""), "ERROR: The server had restarted"),
        ((502, "text/html", "<h1>"), UNKNOWN_START),
        ((202, None, ""), UNKNOWN_START),
        ((200, "text/html", "<h1>"), UNKNOWN_START),
        ((200, "application/json", "{"), UNKNOWN_START),
    ],
)
def test_only_a_refusal_proves_that_a_call_did_not_run(
    root, engine, use, remote, found, answer, told
):
    root.mcp.add({"a": {"url": remote.url}})
    assert use(ADD) == "3"
    remote.next_answer = answer
    assert use(ADD).startswith(told)
    if "restarted" in told:
        wait_until(lambda: engine.mcp.status_of(found()).state is ServerState.FAILED)
    assert use(ADD) == "3"


def test_an_outage_of_the_sign_in_service_asks_for_no_sign_in(root, engine, use, remote, found):
    remote.oauth = True
    root.mcp.add({"a": {"url": remote.url}})
    engine.mcp.sign_in(found(), browse, CancelToken())
    assert use(ADD) == "3"
    remote.tokens, remote.can_grant = set(), False
    assert "cannot be reached" in use(ADD)
    wait_until(lambda: engine.mcp.status_of(found()).state is ServerState.FAILED)
    remote.can_grant = True
    assert use(ADD) == "3"


def test_a_server_of_the_newer_protocol_can_add_a_tool(root, engine, use, remote, found):
    remote.next_answer = (404, "text/plain", "")  # To the older protocol's greeting.
    root.mcp.add({"a": {"url": remote.url}})
    use(Call("mcp__a__grow"))
    wait_until(lambda: "grown" in [it.name for it in engine.mcp.status_of(found()).tools])


@pytest.mark.parametrize(
    "fields",
    [
        {"command": "x", "disabled": True},
        {"command": "x", "cwd": "inner"},
        {"command": "x", "args": ["${HOME}"]},
        {"url": "https://localhost/mcp", "oauth": {"authServerMetadataUrl": "https://"}},
    ],
)
def test_a_server_that_kxen_would_misread_stays_out_of_its_file(root, found, fields):
    root.mcp.add({"a": fields})
    assert (root.mcp.shared.read().mcpServers, found().name) == ({}, "a")


@pytest.fixture
def describing(root, engine, session):
    def start(*arguments, **fields):
        root.mcp.add({"a": stdio("describing", *arguments, **fields)})
        meta = root.sessions.meta(session)
        engine.mcp.prepare(meta, CancelToken())
        return engine.mcp.tools(meta.directory)

    return start


def test_a_tool_that_runs_only_as_a_task_is_left_out(describing):
    assert [it.name for it in describing()] == ["mcp__a__optional", "mcp__a__forbidden"]


def test_instructions_are_bounded_and_hold_no_secret(engine, describing, found):
    describing(env={"API_TOKEN": "hunter2hunter2"})
    text = engine.mcp.instructions(found().directory)["a"]
    assert text.startswith("Use [key hidden]. ")
    assert (len(text) < 5_000, text[-1], "hunt" in text) == (True, "…", False)


def test_instructions_come_only_with_tools(root, engine, describing, found, monkeypatch):
    describing()
    instructions, directory = engine.mcp.instructions, found().directory
    assert (list(instructions(directory, ["a"])), instructions(directory, ["b"])) == (["a"], {})
    with monkeypatch.context() as crowded:
        crowded.setattr(mcp_servers, "_MOST_TOOLS", 0)
        assert instructions(directory) == {}
    root.mcp.set_policy(found(), "", "deny")
    assert instructions(directory) == {}


@pytest.mark.parametrize("arguments", [[], ["."], ["--port=1", "x" * 300]])
def test_the_workspace_is_a_commands_root(describing, workspace, arguments):
    roots = json.loads(describing(*arguments)[0].description)
    assert roots == [{"uri": workspace.as_uri(), "name": workspace.name}]


@pytest.mark.parametrize("argument", ["docs", "--folder=docs", "..", "~"])
def test_a_root_never_replaces_the_folders_that_a_command_names(describing, workspace, argument):
    (workspace / "docs").mkdir()
    assert describing(argument)[0].description == "[]"


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_server_at_an_address_is_told_of_no_folder(root, use, remote, transport):
    root.mcp.add({"a": stdio() if transport == "stdio" else {"url": remote.url}})
    assert use(Call("mcp__a__takes_roots")) == str(transport == "stdio")
