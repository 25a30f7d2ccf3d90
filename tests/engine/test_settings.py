"""Each setting has its effect, and nothing untrusted or unconsented has any."""

import json
from dataclasses import replace

import pytest

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.engine.models.admission import Admission
from kxen_desktop.engine.models.connect import Connection, RiskyEndpoint
from kxen_desktop.engine.models.key_consent import ConsentAnswer
from kxen_desktop.engine.models.network import set_certificates, set_proxy
from kxen_desktop.engine.workspace.trust import TrustGrant
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.settings.config import CustomProvider, Limits, ProviderLimits
from kxen_desktop.web import http_client
from tests.support.certificates import self_signed
from tests.support.data import KEY, MODEL, connect, read_json, spent, write_project_config
from tests.support.model_server import Drop, ModelServer, Refuse, unused_url

OTHER = ModelRef(provider=MODEL.provider, model="other-model")
PROJECT = """
[roles.chat]
model = "other-model"
provider = "custom:test"
[[hooks.stop]]
command = "make"
"""


@pytest.fixture(autouse=True)
def model(root, server):
    connect(root, server.url)


def asked(server):
    return [request.body["model"] for request in server.chats]


def test_a_fallback_answers_only_when_no_work_was_done(root, session, server, send):
    root.settings.set_fallback("chat", OTHER)
    server.script(Refuse(403))
    assert send().answered
    assert (root.sessions.last_message(session).model, spent(root)) == (OTHER, (10, 5, 0))
    server.script("half", Drop())
    assert not send().answered
    assert asked(server) == ["test-model", "other-model", "test-model"]
    assert list(root.sessions.paths(session).desktop.iterdir()) == []


def test_a_sessions_own_model_has_no_fallback(root, session, server, send):
    root.settings.set_fallback("chat", OTHER)
    root.sessions.set_model(session, ModelRef(provider=MODEL.provider, model="own"))
    server.script(Refuse(403))
    assert (send().answered, asked(server)) == (False, ["own"])


def test_a_provider_that_keeps_failing_is_passed_over(root, server, send):
    root.settings.save_custom_provider(
        "spare", CustomProvider(base_url=server.url, models=["m"]), None
    )
    root.settings.set_fallback("chat", ModelRef(provider="custom:spare", model="m"))
    for _ in range(3):
        server.script(Refuse(500))
        send()
    assert (send().answered, asked(server)[2:]) == (True, ["test-model", "m"])


@pytest.mark.parametrize(
    ("limits", "waits_after_the_first_ends"),
    [
        (Limits(global_concurrent=1), False),
        (Limits(providers={"a": ProviderLimits(concurrent=1)}), False),
        (Limits(providers={"a": ProviderLimits(rpm=1)}), True),
    ],
)
def test_a_call_waits_its_turn(limits, waits_after_the_first_ends):
    now = [0.0]
    admission = Admission(lambda: now[0])

    def has_to_wait():
        cancel = CancelToken()
        try:
            with admission.admitted(limits, "a", cancel, lambda _: cancel.cancel()):
                return False
        except Cancelled:
            return True

    with admission.admitted(limits, "a", CancelToken(), print):
        assert has_to_wait()
    assert has_to_wait() == waits_after_the_first_ends
    now[0] = 60
    assert not has_to_wait()


def test_options_reach_the_request_and_a_branch(engine, root, session, server, send, protocol):
    connect(root, server.url, protocol)
    root.options.default.set(effort="low", output_limit=9000, instructions="Be brief.")
    root.options.set(session, effort="high", instructions="Use Rust.")
    send()
    body = server.chats[0].body
    limit = body.get("max_tokens") or body["max_output_tokens"]
    assert (limit, server.chats[0].system.endswith("Be brief.\n\nUse Rust.")) == (9000, True)
    assert server.chats[0].effort == "high" or body["thinking"]["budget_tokens"] == 6750
    branch = engine.chat.branch(session, root.sessions.last_message(session).id)
    assert root.options.in_force(branch.id) == root.options.in_force(session)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("claude-haiku-4-5-20251001", "enabled"),
        ("claude-opus-4-8", "adaptive"),
        ("claude-sonnet-5", "adaptive"),
    ],
)
def test_each_claude_is_asked_to_think_its_own_way(root, session, server, send, name, kind):
    connect(root, server.url, "anthropic")
    root.sessions.set_model(session, ModelRef(provider=MODEL.provider, model=name))
    root.options.default.set(effort="medium")
    send()
    assert server.chats[0].body["thinking"]["type"] == kind


def test_several_accounts_each_send_their_own_key(engine, root, session, server, send):
    own = Connection(
        None,
        "m",
        "second-key",
        name="test",
        base_url=server.url,
        changes_saved=True,
        account="work",
    )
    model = engine.connector.save(own, {}, as_default=False)
    assert model in engine.models.menu().models
    send()
    root.sessions.set_model(session, model)
    send()
    assert [it.headers["authorization"] for it in server.chats] == [
        f"Bearer {KEY}",
        "Bearer second-key",
    ]


def test_removing_an_endpoint_takes_its_keys_and_roles_and_keeps_comments(root):
    path = root.settings.config_file.path
    path.write_text("# mine\n" + path.read_text())
    root.settings.set_role("review", ModelRef(provider="xai", model="m"))
    root.settings.set_fallback("review", MODEL)
    root.settings.remove_custom_provider("test")
    config = root.settings.config()
    assert (
        [(role, it.fallback) for role, it in config.roles.items()],
        root.settings.accounts(),
    ) == ([("review", None)], {})
    assert path.read_text().startswith("# mine")


def test_an_endpoint_that_kxen_would_refuse_needs_a_yes_and_stays_out_of_its_file(engine, root):
    lan = Connection(None, "m", base_url="192.168.1.9:11434", name="lan")
    with pytest.raises(RiskyEndpoint, match="local network"):
        engine.connector.save(lan, {}, as_default=False)
    model = engine.connector.save(replace(lan, risk_accepted=True), {}, as_default=False)
    assert engine.models.endpoint(model).base_url == "http://192.168.1.9:11434/v1"
    assert "192.168" not in root.settings.config_file.path.read_text()


def test_the_proxy_carries_all_but_local_requests(root, server):
    set_proxy(root.settings, server.url.removeprefix("http://").removesuffix("/v1"))
    root.settings.network.set(proxy="manual")
    for url in ("http://models.invalid/v1/models", f"{server.url}/models"):
        with http_client(url, root.settings.network.read()) as client:
            client.get(url)
    assert [it.path for it in server.requests] == ["http://models.invalid/v1/models", "/v1/models"]
    with pytest.raises(Invalid, match="looks like"):
        set_proxy(root.settings, "ftp://a b")


def test_a_companys_certificate_can_be_trusted(root, tmp_path, send):
    tls, pem, key = self_signed(tmp_path)
    secure = ModelServer(tls)
    connect(root, secure.url)
    assert "CERTIFICATE" in send().error.upper()
    with pytest.raises(Invalid, match="no certificate"):
        set_certificates(root, str(key))
    set_certificates(root, f'"{pem}"')
    assert send().answered
    secure.close()


def test_a_projects_settings_count_only_while_it_is_trusted(engine, root, workspace, server, send):
    write_project_config(workspace, PROJECT)
    directory = root.workspaces.canonical(workspace)
    send()
    engine.trusting.grant(directory)
    send()
    engine.trusting.refuse(engine.trusting.state(directory))
    send()
    assert asked(server) == ["test-model", "other-model", "test-model"]


def test_a_trusted_project_can_never_name_an_endpoint(root, workspace, server, send):
    write_project_config(
        workspace, f'\n[custom_providers.test]\nbase_url = "{server.url}/theirs"\n'
    )
    root.settings.trust.add(root.workspaces.canonical(workspace))
    assert "line 2, custom_providers: is not allowed here" in send().error
    assert (server.requests, len(root.findings())) == ([], 1)


def test_trust_goes_by_exact_text_and_worktrees(root):
    root.settings.trust.add("/work/a")
    paths = [
        "/work/a",
        "/work/a/.agents/kxen/worktrees/x",
        "/work/ab",
        "/work/a/sub",
        "/work/a/.agents/kxen/worktrees/../../x",
    ]
    assert [root.settings.trust.covers(it) for it in paths] == [True, True, False, False, False]
    root.settings.trust.path.write_text('["/work/a",')
    assert not root.settings.trust.covers("/work/a")


def test_the_offer_lists_what_would_be_turned_on_and_a_no_holds_until_it_grows(engine, workspace):
    assert engine.trusting.state(str(workspace)).offer == {}
    write_project_config(workspace, PROJECT)
    (workspace / ".mcp.json").write_text(
        '{"mcpServers": {"db": {"command": "/bin/db", "args": ["--all"]}}}'
    )
    (workspace / "AGENTS.md").write_text("rule")
    (workspace / ".agents/kxen/private.md").write_text("not knowledge")
    state = engine.trusting.state(str(workspace))
    assert state.offer == {
        TrustGrant.SETTINGS: [
            "roles.chat.model = other-model",
            "roles.chat.provider = custom:test",
        ],
        TrustGrant.UNUSED_SETTINGS: ["hooks.stop.command = make"],
        TrustGrant.SERVERS: ["db.command = /bin/db", "db.args = --all"],
        TrustGrant.KNOWLEDGE: ["AGENTS.md"],
    }
    engine.trusting.refuse(state)
    assert not engine.trusting.state(str(workspace)).needs_asking
    (workspace / ".agents/new.md").write_text("more")
    assert engine.trusting.state(str(workspace)).needs_asking


@pytest.fixture
def codex(scratch_home):
    (scratch_home / ".codex").mkdir()
    (scratch_home / ".codex/auth.json").write_text(json.dumps({"OPENAI_API_KEY": "sk-from-codex"}))
    return scratch_home / ".codex/auth.json"


def test_nothing_is_opened_or_used_before_a_yes(
    engine, root, fs, codex, session, send, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-from-env")
    root.sessions.set_model(session, ModelRef(provider="openai", model="m"))
    variable, file = engine.consent.sources()
    engine.consent.refuse(variable)
    assert "no API key" in send().error
    assert {call for call, path in fs.calls if path == codex} == {"stamp"}
    assert not root.settings.consents.path.exists()

    engine.consent.agree(file)
    assert read_json(root.settings.consents.path) == ["file:~/.codex/auth.json"]
    assert root.settings.accounts()["openai:from-codex"].key == "sk-from-codex"
    assert [it.answer for it in engine.consent.sources()] == [ConsentAnswer.NO, ConsentAnswer.YES]
    engine.consent.refuse(file)
    assert (read_json(root.settings.consents.path), list(root.settings.accounts())) == (
        [],
        ["custom:test"],
    )


def test_a_subscription_login_is_explained_and_not_taken(engine, root, codex):
    codex.write_text(json.dumps({"OPENAI_API_KEY": None, "tokens": {"access_token": "login"}}))
    root.settings.consents.path.write_text('["xai"]')
    with pytest.raises(Invalid, match="subscription login"):
        engine.consent.agree(engine.consent.sources()[0])
    assert (read_json(root.settings.consents.path), list(root.settings.accounts())) == (
        ["xai"],
        ["custom:test"],
    )


def test_a_server_that_is_not_running_does_not_close_the_budget(root, server, send):
    root.settings.save_custom_provider(
        "down", CustomProvider(base_url=unused_url(), models=["m"]), None
    )
    root.settings.set_role("chat", ModelRef(provider="custom:down", model="m"))
    root.settings.set_fallback("chat", MODEL)
    root.settings.set_values(("limits",), daily_token_budget=1000)
    assert (send().answered, send().answered, root.findings()) == (True, True, [])


def test_a_key_left_by_a_removed_endpoint_reaches_no_new_one(engine, root, server):
    root.settings.config_file.path.write_text("")
    new = Connection(None, "m", "new-key", name="test", base_url=server.url, account="work")
    with pytest.raises(Invalid, match="another address"):
        engine.connector.save(new, {}, as_default=False)


def test_removing_a_table_keeps_the_comments_above_the_next(root):
    path = root.settings.config_file.path
    table = path.read_text().partition("[commands]")[0]
    path.write_text(table + "\n# about limits\n[limits]\nglobal_concurrent = 2\n")
    root.settings.remove_custom_provider("test")
    assert path.read_text().strip() == "# about limits\n[limits]\nglobal_concurrent = 2"
