"""A knowledge or MCP file gives what its writer meant, or the turn names the cause."""

import json
import stat
import sys

import pytest

from kxen_desktop.engine.events import TurnNote
from kxen_desktop.store.mcp.servers import pasted_servers
from tests.support.data import connect, files_in, write
from tests.support.model_server import Call, Finish

posix = pytest.mark.skipif(sys.platform == "win32", reason="POSIX links and modes")


@pytest.fixture
def turn(root, session, server, send):
    """Run a turn in a trusted workspace. Return what was sent last, and the notes."""
    connect(root, server.url)
    root.settings.trust.add(root.sessions.meta(session).directory)

    def run(*first):
        notes = []
        root.feed.subscribe(lambda it: isinstance(it, TurnNote) and notes.append(it.text))
        for steps in filter(None, (first, ("done",))):
            server.script(*steps, Finish())
        assert send().answered
        return json.dumps(server.chats[-1].body), "\n".join(notes)

    return run


@posix
def test_a_linked_rule_file_is_sent_once(turn, workspace):
    write(workspace / "CLAUDE.md", "Use tabs.")
    write(workspace / "docs/style.md", "Be brief.")
    (workspace / "AGENTS.md").symlink_to("CLAUDE.md")
    (workspace / "GEMINI.md").symlink_to("docs/style.md")
    sent, notes = turn()
    assert (sent.count("Use tabs."), sent.count("Be brief."), notes) == (1, 1, "")


@posix
@pytest.mark.parametrize(
    ("target", "cause"),
    [("../outside.md", "out of the workspace"), (".env", "something private"), ("no", "nowhere")],
)
def test_a_link_that_is_not_followed_is_named(turn, workspace, target, cause):
    write(workspace / "../outside.md", "hunter22")
    write(workspace / ".env", "hunter22")
    (workspace / "AGENTS.md").symlink_to(target)
    sent, notes = turn()
    assert ("hunter22" in sent, "AGENTS.md is not sent" in notes, cause in notes) == (
        False,
        True,
        True,
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"One.\n" + "Two.\r\n".encode("utf-16-le"), "PowerShell"),
        ("a\n안녕".encode("euc-kr"), "line 2 is not UTF-8"),
    ],
)
def test_a_rule_file_that_cannot_be_read_is_named(turn, workspace, data, cause):
    (workspace / "AGENTS.md").write_bytes(data)
    assert cause in turn()[1]


@pytest.mark.parametrize(
    ("text", "is_sent", "cause"),
    [
        ("---\nenabled: off\n---\n", False, ""),
        ("---\rEnabled: No\r---\r", False, ""),
        ("\n---\ndisabled: true\n---\n", False, ""),
        ("---\nenabled: flase\n---\n", False, "enabled should be true or false"),
        ("---\nenabled: false\n", False, "three hyphens"),
        ("---\nglobs: [*.py, *.ts]\n---\n", True, ""),
        ("---\nglobs: [*.ts, '*.py']\n---\n", True, ""),
        ("---\npaths: ['*.py']\n---\n", False, ""),
    ],
)
def test_front_matter(turn, workspace, text, is_sent, cause):
    (workspace / ".agents/rules").mkdir(parents=True)
    (workspace / ".agents/rules/a.md").write_bytes(f"{text}Use tabs.".encode())
    write(workspace / "b.ts", "x")
    sent, notes = turn(Call("read", path="b.ts"))
    assert ("Use tabs." in sent, cause in notes, bool(notes)) == (is_sent, True, bool(cause))


@pytest.mark.parametrize("name", ["mcp.json", ".mcp.json"])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"servers": {"a": {"command": "x"}}}', 'under "servers" is not started'),
        ('{"a": {"command": "x"}}', 'under "a" is not started'),
        ('{"mcpServers": {\n// mine\n}}', "line 2"),
        ('{"mcpServers": {"a": {"command": "x"},}}', "trailing comma"),
        ('{"mcpServers": {"a": {"command": "x", "args": ["${input:key}"]}}}', "${input:key}"),
        ('{"mcpServers": {"a": {"command": "x", "env": {"K": "${NOT_SET}"}}}}', "${NOT_SET}"),
        ('{"mcpServers": {"a": {"command": "x", "envFile": ".env"}}}', "envFile has no effect"),
        ('{"mcpServers": {"a": {"command": "x", "enabled": false}}}', ""),
    ],
)
def test_an_mcp_file_that_starts_nothing_says_why(
    turn, engine, data_dir, workspace, name, text, cause
):
    write((workspace if name[0] == "." else data_dir) / name, text)
    notes = turn()[1]
    assert (cause in notes, bool(notes), engine.mcp.any_started) == (True, bool(cause), False)


def test_the_workspace_is_filled_in(root, data_dir, workspace):
    write(
        data_dir / "mcp.json",
        '{"mcpServers": {"a": {"command": "x", "args": ["${workspaceFolder}/d"]}}}',
    )
    assert root.mcp.servers(str(workspace))[0].spec.args == [f"{workspace}/d"]


@pytest.mark.parametrize(
    "fields",
    [
        {"command": "x", "args": ["-y", "pkg", "--api-key", "hunter22"]},
        {"command": "x", "args": ["--token=hunter22"]},
        {"command": "x", "args": ["run", "-e", "GITHUB_PAT=hunter22"]},
        {"command": "x", "args": ["--header", "Authorization: Bearer hunter22"]},
        {"command": "x", "args": ["--config", '{"apiKey":"hunter22"}']},
        {"command": "x", "args": ["postgres://me:hunter22@127.0.0.1/db"]},
        {"url": "https://127.0.0.1/mcp?apiKey=hunter22&mode=a"},
        {"url": "https://127.0.0.1/s/hunter22hunter22hunter22/mcp"},
    ],
)
def test_a_pasted_key_is_kept_with_the_secrets(root, data_dir, fields):
    root.mcp.add(pasted_servers(json.dumps({"a": fields})))
    holders = [name for name, data in files_in(data_dir).items() if b"hunter22" in data]
    assert holders == ["desktop/mcp-secrets.json"]
    (server,) = root.mcp.servers("")
    assert server.spec.model_dump(include=set(fields)) == fields
    assert "hunter22" not in root.mcp.redact(server, json.dumps(fields))


@posix
def test_files_with_secrets_are_made_private(root, data_dir):
    write(path := data_dir / "mcp-oauth.json", "{}")
    path.chmod(0o644)
    root.recover()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
