import json

import pytest

from kxen_desktop.engine.events import TurnNote
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.bots.definition import FailurePolicy, PathGrant
from tests.support.agent import DEFINITION, launch
from tests.support.bots import granting, published
from tests.support.data import connect, write_project_config
from tests.support.processes import kxenctl

ROLE = '[roles.chat]\nprovider = "custom:lab"\nmodel = "m"\n'
PRICES = "input_usd_per_million = 1.0\noutput_usd_per_million = 1.0\n"


@pytest.fixture
def configure(root, server):
    def write(text="", url=server.url, role=ROLE):
        endpoint = f'[custom_providers.lab]\nbase_url = "{url}"\nmodels = ["m"]\n'
        root.settings.config_file.path.write_text(f"{text}\n{role}{endpoint}")

    return write


@pytest.fixture
def notes(root):
    said = []
    root.feed.subscribe(lambda it: said.append(it.text) if isinstance(it, TurnNote) else None)
    return said


@pytest.mark.parametrize("in_project", [False, True])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"[limits.providers.lab]\n{PRICES}daily_cost_budget_usd = 5.0", '"custom:lab"'),
        ('[limits.providers."custom:Lab"]\ndaily_cost_budget_usd = 5', '"custom:lab"'),
        ("[limits.providers.custom.lab]\ndaily_cost_budget_usd = 5", '"custom:lab"'),
        ('[limits.provider."custom:lab"]\ndaily_cost_budget_usd = 5', "limits.provider."),
        ('[limits.providers."custom:lab"]\ndaily_budget = 5', "daily_cost_budget_usd"),
        ('[limits.providers."custom:lab"]\ndaily_token_budget = 5', "[limits] daily_token"),
        ("[Limits]\ndaily_token_budget = 5", "Limits"),
        ("daily_token_budget = 5", "daily_token_budget"),
        ("[limits]\ndaily_tokens_budget = 5", "[limits] daily_token_budget"),
        ("[limits]\ndailyTokenBudget = 5", "[limits] daily_token_budget"),
        ("[limits]\ndaily_cost_budget_usd = 5", "[limits.providers."),
        ("[limits]\nmax_cost = 5", "limits.max_cost"),
        ('[limits]\ndaily_token_budget = "5k"', "line 2, limits.daily_token_budget"),
    ],
)
def test_a_budget_that_is_not_in_force_is_named_and_nothing_is_spent(
    root, server, send, session, workspace, configure, in_project, text, cause
):
    configure("" if in_project else text)
    if in_project:
        write_project_config(workspace, text)
        root.settings.trust.add(root.sessions.meta(session).directory)
    assert (cause in send().error, server.requests) == (True, [])


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[limits.providers.together]\ndaily_cost_budget_usd = 5", "limits.providers.together"),
        ("[limits.providers.lab]\nrpm = 5", 'did you mean "custom:lab"?'),
        ('send_when_runing = "queue"', "did you mean send_when_running?"),
        ("[voice]\nengine = 'apple'", "no effect here: voice."),
        ("[sandbox]\ndynamic_tool_timeout_seconds = 1", "sandbox.dynamic_tool_timeout_seconds"),
        ('[roles.Review]\nprovider = "custom:lab"\nmodel = "m"', "did you mean review?"),
        ('[roles.review]\nprovider = "lab"\nmodel = "m"', "did you mean custom:lab?"),
        ("[limits]\nglobal_concurrent = 5_000_000_000", "kxen will not start"),
        (
            '[custom_providers.b]\nbase_url = "https://b.example"\nmodels = ["m"]\n'
            'capabilities = ["text"]',
            "b.capabilities",
        ),
    ],
)
def test_another_mistake_is_named_once_and_the_turn_goes_on(send, configure, notes, text, named):
    configure(text)
    assert (send().answered, send().answered) == (True, True)
    (note,) = notes
    assert named in note


def test_a_sound_file_gets_no_note_and_another_provider_s_mistake_stops_nothing(
    send, configure, notes
):
    configure('[roles.fast]\nprovider = "xai"\nmodel = "m"\n[limits.providers.xai]\nbudget = 1')
    assert send().answered
    assert notes == ["In config.toml, these have no effect here: limits.providers.xai.budget."]


def test_a_mistake_that_leaves_no_model_is_named(send, configure, notes):
    configure(role=ROLE.replace("roles", "role"))
    assert not send().answered
    assert "role (did you mean roles?)" in notes[0]


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        ("desktop/preferences.json", '{"stall_timeout_seconds": "9"}', "stall_timeout_seconds"),
        ("desktop/network.json", '{"proxy_uri": "a"}', "did you mean proxy_url?"),
        ("trusted.json", '["a",]', "trusted.json"),
        ("auth.json", '{"lab": {"type": "api", "key": "sk-0123456789"}}', "custom:lab"),
        ("../project/.agents/kxen/config.toml", "[limits]", "until you trust"),
    ],
)
def test_the_other_settings_files_are_reviewed_too(
    root, send, configure, notes, name, content, named
):
    configure()
    root.storage.save((root.layout / name).resolve(), content.encode())
    send()
    assert named in "".join(notes)


@pytest.mark.parametrize(
    ("address", "wire"),
    [
        (" {} ", "openai"),
        ("{}/chat/completions", "openai"),
        ("{}/chat/completions/ ", "openai"),
        ("{}/responses", "openai-responses"),
        ("{}/messages", "anthropic"),
    ],
)
def test_a_pasted_address_works(server, send, configure, address, wire):
    configure(url=address.format(server.url))
    assert (send().answered, server.chats[0].protocol) == (True, wire)


def test_both_programs_name_mistakes_on_their_error_output(
    root, session, configure, workspace, tmp_path
):
    configure("[Limits]\ndaily_token_budget = 5\n[tray]")
    root.close()
    (definition := tmp_path / "agent.yaml").write_text(DEFINITION)
    agent = launch("--task", "a", "--agent", definition, "--workspace", workspace)
    sent = kxenctl("session", "send", session, "--text", "a", status=1)
    for errors in (agent.communicate(timeout=100)[1].decode(), sent.stderr):
        assert "budget Limits.daily_token_budget" in errors
        assert errors.count("tray") == 1


def test_an_agent_s_settings_without_effect_are_named(configure, workspace, tmp_path):
    configure()
    text = DEFINITION.replace("[read]", "[read], optional: [lsp, exec]")
    (definition := tmp_path / "agent.yaml").write_text(text + "  execution: {maxPureRetries: 3}\n")
    policy = {
        "allowCodeOrchestration": True,
        "allowDynamicTools": True,
        "deniedCapabilities": ["writ"],
    }
    (tmp_path / "policy").write_text(json.dumps(policy))
    agent = launch(
        "--task",
        "a",
        "--agent",
        definition,
        "--policy",
        tmp_path / "policy",
        "--workspace",
        workspace,
    )
    errors = agent.communicate(timeout=100)[1].decode()
    for name in ("lsp", "exec", "maxPureRetries", *policy, "did you mean write?"):
        assert name in errors
    assert agent.returncode == 0
    assert b"lsp" in launch("agent", "validate", definition).communicate(timeout=100)[1]


def test_a_bot_s_settings_without_effect_are_named(root, engine, server, workspace):
    connect(root, server.url)
    resources = granting(engine.bots(), workspace)
    resources.workspaces[0].paths.append(PathGrant(relative_path="bin", access="execute"))
    bot = published(
        engine.bots(),
        capabilities=["read", "tool_search", "websearch"],
        resources=resources,
        failure=FailurePolicy(max_pure_retries=4),
    )
    root.close()
    errors = kxenctl("bot", "run", bot, "--text", "a").stderr
    assert "no effect here: tool_search, execute (bin), max_pure_retries." in errors


@pytest.mark.parametrize("key", ["global_concurrent", "daily_token_budget", "rpm", "concurrent"])
def test_a_limit_that_kxen_cannot_read_is_not_written(root, engine, key):
    engine.edits.settings.set_limit(key, 2**32 - 1, "xai")
    with pytest.raises(Invalid, match="at most 4,294,967,295"):
        engine.edits.settings.set_limit(key, 2**32, "xai")
    assert "4294967295" in root.settings.config_file.path.read_text()


def test_such_a_limit_from_an_earlier_release_is_read_and_bars_no_other_change(root, engine):
    root.settings.config_file.path.write_text("[limits]\nglobal_concurrent = 5000000000\n")
    engine.edits.settings.set_limit("rpm", 1, "xai")
    assert root.settings.config().limits.global_concurrent == 5_000_000_000


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a =\u00a01", "NO-BREAK SPACE"),
        ("a = “b”", "LEFT DOUBLE QUOTATION MARK"),
        ("[limits]\ra = 1", "CR alone"),
    ],
)
def test_a_character_that_looks_right_is_named(root, send, text, cause):
    root.settings.config_file.path.write_bytes(text.encode())
    assert cause in send().error
