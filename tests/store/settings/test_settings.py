import json
import os
import sys
import tomllib

import pytest

from kxen_desktop.disk.errors import NotSaved
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.settings.config import CustomProvider
from kxen_desktop.store.settings.endpoints import check_endpoint
from tests.support.data import KEY, MODEL, connect, files_in, read_json

LAB = CustomProvider(base_url="https://llm.example.com/v1", models=["small-1"])
BY_HAND = """\
# My settings
approval_timeout_seconds = 60  # plenty
future = { when = 1979-05-27T07:32:00Z }

[roles.chat]
provider = "xai"  # work
model = "grok"
account = "work"
fallback = "review"
"""


@pytest.fixture
def config(root):
    return root.settings.config_file.path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_edit_keeps_comments_unknown_keys_and_line_ends(root, config, encoding, line_end):
    config.write_bytes(BY_HAND.replace("\n", line_end).encode(encoding))
    root.settings.save_custom_provider("lab", LAB, KEY)
    root.settings.set_role("chat", ModelRef(provider="custom:lab", model="small-1"))
    text = config.read_bytes().decode()
    assert text.startswith("# My settings" + line_end)
    assert text.count("\n") == text.count(line_end)
    assert "# plenty" in text
    assert "# work" in text
    assert tomllib.loads(text)["roles"]["chat"] == {
        "provider": "custom:lab",
        "model": "small-1",
        "fallback": "review",
    }
    assert tomllib.loads(text)["future"]["when"].year == 1979


@pytest.mark.parametrize(
    "text",
    [
        'roles = { review = { provider = "a", model = "b" } }',
        'roles.review.provider = "a"\nroles.review.model = "b"',
        '[roles.review]\nprovider = "a"\nmodel = "b"\n[web]\n[roles.x]\nprovider="c"\nmodel="d"',
    ],
)
def test_tables_can_be_written_in_any_toml_style(root, config, text):
    config.write_text(text)
    root.settings.set_role("chat", MODEL)
    roles = root.settings.config().roles
    assert (roles["chat"].ref, roles["review"].model) == (MODEL, "b")


def test_adding_a_model_keeps_the_comments_in_the_list(root, config):
    head = f'[custom_providers.lab]\nbase_url = "{LAB.base_url}"\n'
    config.write_text(head + 'models = [\n  "small-1",  # cheap\n]\n')
    root.settings.save_custom_provider(
        "lab", LAB.model_copy(update={"models": ["small-1", "b"]}), None
    )
    assert "# cheap" in config.read_text()
    assert root.settings.config().custom_providers["lab"].models == ["small-1", "b"]


def test_what_is_removed_leaves_its_comments(root, config):
    config.write_text(BY_HAND.replace("account =", "# paid by the team\naccount ="))
    root.settings.set_role("chat", MODEL)
    assert '# paid by the team\nfallback = "review"' in config.read_text()


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_linked_config_stays_a_link(root, config, tmp_path):
    (tmp_path / "dotfiles.toml").write_text("")
    config.symlink_to(tmp_path / "dotfiles.toml")
    root.settings.set_role("chat", MODEL)
    assert config.is_symlink()
    assert "test-model" in (tmp_path / "dotfiles.toml").read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[roles.chat]\nprovider = "xa', "line 2"),
        ('[roles.chat]\nprovider = "xai"', "roles.chat.model: is missing"),
        (
            '[custom_providers.lab]\nbase_url = "http://192.168.1.2"\nmodels = ["a"]',
            "local network",
        ),
    ],
)
def test_a_mistake_is_named_and_never_overwritten(root, config, text, cause):
    config.write_text(text)
    with pytest.raises(Damaged, match=cause):
        root.settings.set_role("chat", MODEL)
    assert config.read_text() == text


def test_a_value_that_kxen_would_reject_is_not_written(root, config):
    with pytest.raises(Invalid, match="spaces"):
        root.settings.set_role("chat", ModelRef(provider="xai", model="two words"))
    assert not config.exists()


def test_the_key_is_in_auth_json_alone(root, data_dir):
    connect(root, "http://localhost:1/v1")
    assert [name for name, data in files_in(data_dir).items() if KEY.encode() in data] == [
        "auth.json"
    ]
    assert read_json(data_dir / "auth.json") == {"custom:test": {"type": "api", "key": KEY}}
    assert KEY not in repr(root.settings.accounts())


@pytest.mark.parametrize("entry", [{"type": "api", "key": [KEY]}, {"type": KEY}, KEY])
def test_a_damaged_auth_file_does_not_leak_into_its_error(root, data_dir, entry):
    (data_dir / "auth.json").write_text(json.dumps({"xai": entry}))
    (finding,) = root.findings()
    assert "xai" in finding.evidence.cause
    assert KEY not in finding.reason


def test_a_provider_whose_key_cannot_be_saved_is_not_half_added(root, fs, config, data_dir):
    config.write_text(BY_HAND)
    before = files_in(data_dir)
    fs.fail("rename", "auth.json")
    with pytest.raises(NotSaved):
        root.settings.save_custom_provider("lab", LAB, KEY)
    assert files_in(data_dir) == before


@pytest.mark.parametrize("phase", ["prepared", "committed"])
def test_a_journal_that_kxen_left_is_finished(config, restart, data_dir, phase):
    config.write_text('[custom_providers.lab]\nbase_url = "https://a.example"\nmodels = ["m"]\n')
    new, old = {"type": "api", "key": "new"}, {"type": "api", "key": "old"}
    (data_dir / "auth.json").write_text(json.dumps({"custom:lab": new, "custom:lab2": new}))
    journal = data_dir / "custom-provider.transaction.json"
    original = {"original_config": {"web": {"port": 1}}, "original_auth": [["custom:lab:x", old]]}
    journal.write_text(json.dumps({"phase": phase, "provider": "custom:lab", **original}))
    restart()
    table, accounts = tomllib.loads(config.read_text()), read_json(data_dir / "auth.json")
    assert not journal.exists()
    if phase == "prepared":
        assert (table, accounts) == (
            {"web": {"port": 1}},
            {"custom:lab2": new, "custom:lab:x": old},
        )
    else:
        assert ("custom_providers" in table, accounts["custom:lab"]) == (True, new)


def test_an_unreadable_journal_closes_the_settings(restart, data_dir):
    (data_dir / "custom-provider.transaction.json").write_text("{")
    root = restart()
    assert root.findings()[0].subject == "custom-provider.transaction.json"
    for action in (root.settings.accounts, lambda: root.settings.set_role("chat", MODEL)):
        with pytest.raises(Damaged):
            action()


@pytest.mark.parametrize(
    "url",
    ["https://a.example/v1", "http://localhost:1", "http://127.0.0.9/v1", "http://[::1]:8/v1"],
)
def test_endpoints_that_kxen_accepts(url):
    assert check_endpoint(url) == url


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("http://a.example", "https"),
        ("ftp://a.example", "must start"),
        ("https://u:p@a.example", "user name"),
        ("https://a.example?x=1", "query"),
        ("https://a.example:port", "not a valid"),
        ("https://192.168.1.300", "not a valid"),
        ("https://192。168。1。5.", "local network"),
        *(
            (f"https://{host}", "local network")
            for host in (
                "10.0.0.1",
                "100.64.0.1",
                "0.0.0.0",
                "[fd00::1]",
                "[::ffff:10.0.0.1]",
                "10.1",
            )
        ),
    ],
)
def test_endpoints_that_kxen_refuses(url, cause):
    with pytest.raises(ValueError, match=cause):
        check_endpoint(url)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("# mine\n[limits]\n\nglobal_concurrent = 'many'\n", "line 4, limits.global_concurrent"),
        ("[roles.chat]\nprovider = 'a'\n[web]\n", "line 1, roles.chat.model: is missing"),
        (
            "a = [\n1,\n]\nroles.x = {provider='a', model='b', fallback='y'}",
            "line 4, roles.x.fallback",
        ),
        ("[roles.chat]\r\nprovider = 'a'\r\nmodel = 'b", "line 3"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_mistake_is_kept_and_named_by_file_line_and_key(root, restart, text, named, encoding):
    path = root.settings.config_file.path
    path.write_bytes(text.encode(encoding))
    root = restart()
    (finding,) = root.findings()
    assert (finding.subject, named in finding.evidence.cause) == ("config.toml", True)
    with pytest.raises(Damaged):
        root.settings.set_values(("limits",), daily_token_budget=1)
    assert path.read_bytes() == text.encode(encoding)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[limits] # why\nglobal_concurrent = 2\n",
        "limits.global_concurrent = 2\n[web]\n",
        "[limits.providers.b]\nrpm = 1\n",
        "limits = {global_concurrent = 2}\n",
    ],
)
def test_limits_are_set_in_any_layout(root, text):
    root.settings.config_file.path.write_text(f"# mine\n{text}")
    root.settings.set_values(("limits", "providers", "custom:a"), rpm=5)
    root.settings.set_values(("limits",), daily_token_budget=9)
    root.settings.set_values((), send_when_running="interrupt")
    config = root.settings.config()
    assert (
        config.limits.of("custom:a").rpm,
        config.limits.daily_token_budget,
        config.send_when_running,
    ) == (5, 9, "interrupt")
    root.settings.set_values(("limits", "providers", "custom:a"), rpm=None)
    assert root.settings.config().limits.of("custom:a").rpm is None
    assert root.settings.config_file.path.read_text().count("#") == 1 + text.count("#")


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes")
def test_keys_that_others_could_read_are_made_private_with_a_warning(root, restart):
    path = root.settings.credentials.path
    path.write_text("{}")
    path.chmod(0o644)
    (finding,) = restart().findings()
    assert (path.stat().st_mode & 0o777, finding.headline) == (
        0o600,
        "Other users could read your API keys",
    )


@pytest.mark.parametrize("url", ["http://[::1]8080/v1", "https://xn--a.example/v1"])
def test_an_address_that_kxen_cannot_parse_is_refused(url):
    with pytest.raises(ValueError, match="not a valid address"):
        CustomProvider(base_url=url, models=["m"])


def test_a_new_key_keeps_the_rest_of_its_entry_and_a_model_may_have_a_space(root, data_dir):
    entry = {"type": "api", "key": "old", "theirs": 1}
    (data_dir / "auth.json").write_text(json.dumps({"custom:lab": entry}))
    provider = CustomProvider(base_url="http://127.0.0.1:1/v1", models=["My Model"])
    root.settings.save_custom_provider("lab", provider, "new")
    assert (
        read_json(data_dir / "auth.json")["custom:lab"].items() >= (entry | {"key": "new"}).items()
    )
