"""A marker is planted wherever a key can be, and none may reach a backup."""

import json
import shutil
import tarfile
import zlib

import pytest

from kxen_desktop.engine.core import Engine
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.recovery.kept_copies import keep_aside, keep_copy
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.config import CustomProvider
from tests.support.backups import restored
from tests.support.data import git, make_link, write

CONFIG = """# My settings
# api_key = "PLANTED-in-a-comment"
api_key = "PLANTED-unknown"

[custom_providers.lab]
base_url = "https://lab.example/v1"
models = ["small"]
query_params = { api-version = "2024-10-21", key = "PLANTED-query" }

[[hooks.pre_tool_use]]
command = "notify --token PLANTED-hook -H 'Authorization: Bearer PLANTED-bearer'"
"""
BY_HAND = {
    "a": {"command": "a", "args": ["--api-key", "PLANTED-arg"], "env": {"ODD": "PLANTED-env"}},
    "b": {
        "url": "https://b.example/mcp?token=PLANTED-url",
        "headers": {"X-Odd": "PLANTED-header"},
        "oauth": {"clientId": "id", "clientSecret": "PLANTED-client"},
    },
    "plain": {"command": "plain", "env": {"TOKEN": "${HOME}"}},
}


def leaks(backup):
    found = []
    with tarfile.open(backup.path) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            data = archive.extractfile(member).read()
            if b"PLANTED" in (zlib.decompress(data) if "/objects/" in member.name else data):
                found.append(member.name)
    return found


def plant(root):
    folder, personal = root.layout.root, root.layout.personal
    write(folder / "config.toml", CONFIG)
    near = CustomProvider(
        base_url="http://192.168.1.2/v1", models=["m"], query_params={"key": "PLANTED-near"}
    )
    root.settings.save_custom_provider("near", near, "PLANTED-api-key-0123456789")
    root.settings.network.set(proxy="manual", proxy_url="http://me:PLANTED-proxy@proxy.example:80")
    write(
        folder / "mcp.json", json.dumps({"mcpServers": BY_HAND, "toolPolicies": {"a.key": "deny"}})
    )
    root.mcp.add(
        {
            "pasted": {
                "command": "c",
                "args": ["--token=PLANTED-inline"],
                "env": {"A": "PLANTED-pasted"},
            }
        }
    )
    login = {"access_token": "PLANTED-login", "client_id": "", "token_endpoint": ""}
    write(folder / "mcp-oauth.json", json.dumps({"v3:a": login}))
    root.hosted_agents.add("Guest", "guest acp", {"GUEST_KEY": "PLANTED-guest", "MODEL": "small"})
    write(
        folder / "desktop/approval-rules.json", '{"version": 1, "x": ["curl --token PLANTED-rule"]}'
    )
    write(folder / "custom-provider.transaction.json", '{"original_auth": "PLANTED-journal"}')
    holders = [it for it in folder.rglob("*") if it.is_file() and b"PLANTED" in it.read_bytes()]
    for path in holders:
        keep_aside(root.storage, path, path.read_bytes())
        keep_copy(root.storage, path)
        for name in (
            f"{path.name}.tmp",
            f"{path.name}~",
            f"{path.stem} (conflicted copy){path.suffix}",
        ):
            shutil.copy(path, path.with_name(name))
        for nested in (
            folder / "agent",
            folder / "editors/ses_a",
            personal / "kxen",
            personal / "other-root",
        ):
            write(nested / path.relative_to(folder), path.read_bytes())
            write(nested / "instance.lock", "")
    write(folder / "agent/tool-home/config/gh/hosts.yml", "oauth_token: PLANTED-tool")
    write(folder / "notes.txt", "My key is PLANTED-api-key-0123456789")
    write(personal / "skills/a/.env", "A=PLANTED-skill")
    write(personal / "mcp.json", json.dumps({"mcpServers": BY_HAND}))
    write(personal / "notes/auth.md", "How sign-in works")
    return holders


def test_no_key_is_in_a_backup_and_the_restored_app_asks_for_them(root, session, tmp_path):
    assert len(plant(root)) == 10
    backup = root.backups.create()
    assert leaks(backup) == []
    assert b"PLANTED" not in backup.path.read_bytes()
    with restored(root, backup, tmp_path / "new", tmp_path / "personal") as again:
        assert again.findings() == []
        assert again.settings.credentials.read() == {}
        guest = again.hosted_agents.named("Guest")
        assert (guest.missing, guest.env) == (("GUEST_KEY",), {"MODEL": "small"})
        servers = {it.name: it for it in again.mcp.servers("")}
        assert all("KEY_NOT_IN_BACKUP" in servers[it].problem for it in ("a", "b", "pasted"))
        assert (servers["plain"].problem, servers["a"].policy("key")) == ("", "deny")
        assert (
            again.settings.config().custom_providers["lab"].query_params["api-version"]
            == "2024-10-21"
        )
    assert (tmp_path / "new/config.toml").read_text().startswith("# My settings")
    assert (tmp_path / "personal/notes/auth.md").read_text() == "How sign-in works"


def test_nor_is_one_that_a_variable_or_a_link_has_put_elsewhere(tmp_path):
    folder = tmp_path / "a"
    layout = Layout(folder, moved={"auth.json": folder / "teams/mine"})
    write(folder / "teams/mine", '{"a": {"type": "api", "key": "PLANTED"}}')
    write(folder / "teams/mine.0123abcd.set-aside", "PLANTED")
    make_link(folder / "mcp-oauth.json", write(layout.personal / "logins.txt", "PLANTED"))
    make_link(layout.personal / "a.md", folder / "teams/mine")
    make_link(layout.personal / "b.md", write(tmp_path / ".ssh/config", "PLANTED"))
    write(folder / "config.toml", "broken = PLANTED")
    with DataRoot(layout) as root:
        assert leaks(root.backups.create()) == []


@pytest.mark.parametrize("is_packed", [False, True])
def test_checkpoints_come_back_without_their_secret_files(
    root, session, shadow, turn, workspace, tmp_path, is_packed
):
    secret = [".env", "deep/.aws/config", "id.txt", ".mcp.json"]
    for name in secret[:2]:
        write(workspace / name, f"A=PLANTED {name}")
    write(workspace / "id.txt", "-----BEGIN RSA PRIVATE KEY-----\nPLANTED")
    write(workspace / ".mcp.json", json.dumps({"mcpServers": BY_HAND}))
    write(workspace / "a.txt", "old")
    prompt = turn()
    if is_packed:
        git(shadow.path, "gc", "-q")
    first = root.backups.create()
    for name in (*secret, "a.txt"):
        write(
            workspace / name,
            "new"
            if name == "a.txt"
            else (workspace / name).read_text().replace("PLANTED", "PLANTED2"),
        )
    turn()
    second = root.backups.create()
    assert leaks(first) == leaks(second) == []
    with restored(root, second, tmp_path / "new") as again:
        engine = Engine(again)
        engine.files.rewind(session, None, engine.files.preview(session, prompt).files)
        engine.close()
        assert again.findings() == []
    assert (workspace / "a.txt").read_text() == "old"
    assert all("PLANTED2" in (workspace / it).read_text() for it in secret)


def test_checkpoints_are_backed_up_without_git(
    root, session, shadow, turn, workspace, tmp_path, monkeypatch
):
    write(workspace / "a.txt", "old")
    turn()
    with monkeypatch.context() as without_git:
        without_git.setattr("kxen_desktop.store.checkpoints.git.find_git", lambda: None)
        restored(root, root.backups.create(), tmp_path / "new")
    assert git(tmp_path / "new/shadow" / shadow.path.name, "show", "HEAD:a.txt") == "old"
