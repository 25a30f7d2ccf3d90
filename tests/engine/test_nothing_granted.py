"""The model grants itself nothing, and secrets reach the provider only with the user's yes."""

import json
import sys

import pytest

from kxen_desktop.engine.events import TurnNote
from kxen_desktop.engine.sessions.attachments import NeedsApproval
from kxen_desktop.engine.turn.approvals import Decision, PendingApproval
from kxen_desktop.store.sessions.records import PathItem
from tests.support.data import commit_all, git, needs_git, write
from tests.support.model_server import Call

posix = pytest.mark.skipif(sys.platform == "win32", reason="POSIX links and shell")
NO = Decision("deny")


@pytest.fixture
def accepting(root, session):
    root.options.set(session, mode="accept")
    root.settings.trust.add(root.sessions.meta(session).directory)


def printing(workspace, expression):
    write(workspace / "script.py", f"import os; print({expression})")
    return Call("exec", command=f'"{sys.executable}" script.py')


@posix
@pytest.mark.usefixtures("accepting")
def test_the_projects_private_folder_is_off_limits_through_any_link(use, workspace, answers):
    (workspace / ".agents").rename(workspace / "shared")
    (workspace / ".agents").symlink_to("shared")
    (workspace / "shared/kxen").mkdir(exist_ok=True)
    (workspace / "shared/kxen/config.toml").symlink_to(workspace / "innocent.toml")
    write(workspace / "a.txt", "old")
    names = ".agents/kxen/approval-rules.json", "shared/kxen/approval-rules.json", "innocent.toml"
    *refused, edited = use(
        *(Call("write", path=it, content="[]") for it in names),
        Call("edit", path="a.txt", old_string="old", new_string="new"),
    )
    assert ["off limits" in it for it in refused] == [True] * 3
    assert (edited[:6], (workspace / "a.txt").read_text(), answers.asked) == ("1 edit", "new", [])


@pytest.mark.usefixtures("accepting")
def test_a_rule_is_kept_outside_the_workspace(use, root, session, workspace, answers):
    root.options.set(session, mode="ask")
    answers.append(Decision("allow", "", "workspace", "echo"))
    use(Call("exec", command="echo a"), Call("exec", command="echo b"))
    assert (len(answers.asked), list(workspace.rglob("approval-rules.json"))) == (1, [])
    assert [it.prefix for rules in root.approval_rules.all().values() for it in rules] == ["echo"]


@posix
@pytest.mark.usefixtures("accepting")
def test_a_write_that_makes_code_run_later_is_always_asked_about(use, root, workspace, answers):
    needs_git()
    write(workspace / "guard.sh", "")
    commit_all(workspace)
    git(workspace, "config", "core.hooksPath", "tools/hooks")
    git(workspace, "config", "include.path", "../team.cfg")
    (workspace / "tools/hooks").mkdir(parents=True)
    (workspace / "tools/hooks/pre-push").symlink_to("../../check.sh")
    (workspace / ".envrc").symlink_to("env.sh")
    root.settings.set_values(("hooks",), pre_tool_use=[{"command": "sh ./guard.sh"}])
    risky = (
        ".mcp.json tools/hooks/pre-commit check.sh env.sh web/.ENVRC team.cfg guard.sh "
        ".claude/settings.json .codex/config.toml .vscode/tasks.json .github/workflows/a.yml"
    )
    risky = risky.split()
    answers += [NO] * len(risky)
    use(*(Call("write", path=it, content="x") for it in (*risky, "tools/build.py", "README.md")))
    assert [it.subject for it in answers.asked if it.caution] == [f"write {it}" for it in risky]
    assert len(answers.asked) == len(risky)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".env", "A=hunter22"),
        ("web/.env.local", "A=hunter22"),
        (".netrc", "password hunter22"),
        ("deploy/id_ed25519", "hunter22"),
        ("deploy/host", "-----BEGIN OPENSSH PRIVATE KEY-----\nhunter22"),
        ("gcp.json", '{"private_key": "-----BEGIN PRIVATE KEY-----hunter22"}'),
    ],
)
@pytest.mark.usefixtures("accepting")
def test_a_secret_file_is_sent_only_once_approved(
    use, engine, session, server, workspace, answers, name, text
):
    write(workspace / name, text + "\nb")
    answers += [NO, NO]
    use(
        Call("read", path=name),
        Call("grep", pattern="hunt", path=name),
        Call("grep", pattern="hunt"),
        Call("edit", path=name, old_string="\nb", new_string="\nc"),
    )
    assert (len(answers.asked), "hunter22" in json.dumps(server.chats[-1].body)) == (2, False)
    with pytest.raises(NeedsApproval):
        engine.attachments.reference(str(workspace), workspace / name)
    queued = engine.attachments.context_for_kxen(session, [PathItem(type="file", path=name)])
    assert "hunter22" not in queued
    assert "hunter22" in use(Call("read", path=name))


def test_an_example_is_no_secret_and_no_rule_covers_a_real_one(use, workspace, answers):
    write(workspace / ".env.example", "A=")
    write(workspace / ".env", "A=b")
    answers.append(Decision("allow", "", "session", "echo"))
    use(
        Call("read", path=".env.example"),
        *(Call("exec", command=f"echo {it}") for it in ("a", "b", ".env")),
    )
    assert [it.subject for it in answers.asked] == ["echo a", "echo .env"]


def test_no_secret_of_the_environment_reaches_a_command_unless_it_is_named(
    use, root, workspace, monkeypatch
):
    hidden = {
        "TOGETHER_API_KEY": "a",
        "AWS_SECRET_ACCESS_KEY": "b",
        "GH_TOKEN": "c",
        "PGPASSWORD": "d",
        "DATABASE_URL": "postgres://me:hunter22@db/app",
        "ODD_NAME": "ghp_" + "x" * 30,
    }
    kept = dict.fromkeys(
        ("SSH_AUTH_SOCK", "GIT_AUTHOR_NAME", "MAX_TOKENS", "KEYBOARD", "NPM_TOKEN"), "e"
    )
    for name, value in (hidden | kept).items():
        monkeypatch.setenv(name, value)
    root.settings.set_values((), pass_env=["NPM_TOKEN"])
    names = use(printing(workspace, "*os.environ")).split()
    assert [it for it in hidden | kept if it in names] == list(kept)


def test_a_secret_is_hidden_however_a_command_came_by_it(use, workspace, monkeypatch):
    monkeypatch.setenv("TOGETHER_API_KEY", "together-0123456789")
    monkeypatch.setenv("FTP_PROXY", "")
    monkeypatch.setenv("PIP_INDEX_URL", "https://me:hunter22@127.0.0.1/simple")
    said = use(printing(workspace, "'together-0123456789', os.environ['PIP_INDEX_URL']"))
    assert said.split("\n")[1] == "[key hidden] https://me:[key hidden]@127.0.0.1/simple"


def test_an_approval_has_no_time_limit(engine, root, session, use):
    waited: list[PendingApproval] = []
    engine.approvals.approver = lambda pending, cancel: waited.append(pending) or NO
    use(Call("exec", command="echo a"))
    assert [it.seconds for it in waited] == [None]


@posix
class TestHooks:
    BLOCK = 'case "$KXEN_PAYLOAD" in *forbidden*) echo "not $KXEN_TOOL" >&2; exit 2;; esac'

    def test_a_hook_blocks_a_call_before_anyone_is_asked(self, use, root, workspace, answers):
        root.settings.set_values(
            ("hooks",),
            pre_tool_use=[{"matcher": "^exec$", "command": self.BLOCK}],
            post_tool_use=[{"command": "echo $KXEN_EVENT $KXEN_TOOL >> after"}],
        )
        blocked, _, _ = use(
            Call("exec", command="touch forbidden"),
            Call("exec", command="touch fine"),
            Call("glob", pattern="forbidden"),
        )
        assert blocked == "ERROR: A hook of the user's blocked this: exit 2. not exec"
        assert ([it.subject for it in answers.asked], (workspace / "forbidden").exists()) == (
            ["touch fine"],
            False,
        )
        assert (workspace / "after").read_text() == "post_tool_use exec\npost_tool_use glob\n"

    def test_one_that_cannot_answer_blocks_too(self, use, root, monkeypatch):
        monkeypatch.setattr("kxen_desktop.engine.turn.hooks._SECONDS", 0.1)
        for command, cause in (("sleep 99", "before it answered"), ("./missing", "exit 127")):
            root.settings.set_values(("hooks",), pre_tool_use=[{"command": command}])
            assert cause in use(Call("exec", command="echo a"))

    def test_a_projects_hooks_follow_the_users_or_are_said_not_to_run(self, use, root, workspace):
        notes = []
        root.feed.subscribe(lambda it: isinstance(it, TurnNote) and notes.append(it.text))
        root.settings.set_values(("hooks",), pre_tool_use=[{"command": "echo user >> ran"}])
        write(
            workspace / ".agents/kxen/config.toml",
            '[[hooks.pre_tool_use]]\ncommand = "echo project >> ran"',
        )
        use(Call("glob", pattern="*"))
        root.settings.trust.add(root.workspaces.canonical(workspace))
        use(Call("glob", pattern="*"))
        assert (workspace / "ran").read_text().split() == ["user", "user", "project"]
        assert ["until you trust" in it for it in notes if "config.toml" in it] == [True]
