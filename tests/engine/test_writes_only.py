"""A sandbox that confines only writes, as on Windows, always asks and says what it leaves open."""

import sys

import pytest

from kxen_desktop.cli.agent.main import main as kxen_agent
from kxen_desktop.disk.children import children
from kxen_desktop.engine.reports.diagnostics import diagnostics
from kxen_desktop.engine.reports.sandbox import sandbox_report
from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.store.settings.approval_rules import new_rule
from kxen_desktop.tools.sandbox.availability import Availability
from kxen_desktop.tools.sandbox.wording import sandbox_in_words
from kxen_desktop.tools.workspace import Workspace
from tests.support.agent import DEFINITION
from tests.support.data import calls, decisions, write
from tests.support.model_server import Call, Finish

LEFT_OPEN = "It can read all your files, secrets included, and reach the network."


class WritesOnly:
    name, locks_within_writable, has_own_loopback = "Test", True, False
    in_the_way = ""

    def obstacle(self, policy):
        return self.in_the_way

    def start(self, policy, command, environment, **options):
        line = command[0] if options.get("shell") else command
        return children.start(line, environment, **options)


@pytest.fixture(autouse=True)
def mechanism(use, root, session, monkeypatch):
    found = Availability(WritesOnly())
    monkeypatch.setattr("kxen_desktop.tools.sandbox.launcher.first_that_works", lambda _: found)
    root.settings.set_values(("commands",), sandbox=True)
    root.options.set(session, mode="accept")
    return found.mechanism


def test_it_asks_and_the_card_and_the_record_say_why(use, root, session, answers):
    use(Call("exec", command="echo a"))
    assert LEFT_OPEN in sandbox_in_words(answers.asked[0].sandbox)
    assert calls(root, session)[0].result.sandbox == "Test (writes only)"


def test_a_rule_for_it_does_not_hold_where_it_cannot_work(use, root, session, answers, mechanism):
    answers.append(Decision("allow", "", "workspace", "echo"))
    use(Call("exec", command="echo a"), Call("exec", command="echo b"))
    assert decisions(root, session) == ["allow", "rule_allow"]
    mechanism.in_the_way = "It is a share."
    use(Call("exec", command="echo c"))
    assert [it.sandbox.missing for it in answers.asked] == ["", "It is a share."]


def test_a_rule_for_a_whole_sandbox_does_not_hold_for_it():
    rules = [new_rule("echo", it) for it in ("bubblewrap", "none")]
    assert [it.allows("echo a", "Test (writes only)") for it in rules] == [False, True]


def test_settings_and_the_doctor_claim_no_more(engine, root, workspace):
    rows = dict(sandbox_report(root, engine.commands.launcher, str(workspace)))
    assert (LEFT_OPEN in rows["Confined by Test"], "Cannot read" in rows) == (True, False)
    assert (
        f"Test, so every command asks. The sandbox limits only where a command writes. {LEFT_OPEN}"
        in diagnostics(root)
    )


def test_a_language_server_cannot_write_to_the_workspace(engine, root, workspace):
    plan = engine.commands.launcher.plan_for_server(Workspace(root, str(workspace)))
    assert not plan.policy.is_writable(workspace.resolve())


def test_an_unattended_run_gets_no_command(
    server, workspace, tmp_path, data_dir, monkeypatch, capsys
):
    auth = (data_dir / "auth.json").rename(tmp_path / "auth.json")
    write(path := tmp_path / "agent.yaml", DEFINITION.replace("[read]", "[exec]"))
    server.script(Call("exec", command="echo a > made"), Finish())
    arguments = "--agent", path, "--workspace", workspace, "--task", "Work", "--allow-shell"
    arguments += "--auth-file", auth, "--consume-auth-file"
    monkeypatch.setattr(sys, "argv", ["kxen-agent", *map(str, arguments)])
    kxen_agent()
    assert "confines only writes" in capsys.readouterr().out
    assert not (workspace / "made").exists()
