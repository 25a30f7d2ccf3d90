"""A confined command runs unasked, and nothing else does."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from kxen_desktop.engine.reports.diagnostics import diagnostics
from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.tools.sandbox.availability import Availability
from kxen_desktop.tools.sandbox.policy import WritesOnlyMechanism
from tests.support.data import calls, commit_all, decisions, needs_git, write
from tests.support.model_server import Call

PYTHON = shlex.quote(sys.executable)


@pytest.fixture
def trusted(engine, root, session):
    if (status := engine.commands.launcher.status()).mechanism is None:
        pytest.skip(status.trouble)
    if isinstance(status.mechanism, WritesOnlyMechanism):
        pytest.skip(f"Under {status.mechanism.name} every command asks")
    needs_git()
    assert root.options.in_force(session).mode == "ask"
    root.settings.trust.add(root.sessions.meta(session).directory)


@pytest.mark.usefixtures("trusted")
def test_a_project_is_mended_and_tested_with_no_question(
    use, root, session, server, workspace, answers, data_dir
):
    write(workspace / "total.py", "def total(items):\n    return sum(items) + 1\n")
    write(
        workspace / "test_total.py",
        "from total import total\ndef test(): assert total([1, 2]) == 3",
    )
    commit_all(workspace)
    tests = Call("exec", command=f"{PYTHON} -B -m pytest -q -p no:pytest-qt")
    connecting = (
        f"import socket; socket.create_connection(('127.0.0.1', {server.url.split(':')[2][:-3]}))"
    )
    before, _, after, *refused = use(
        tests,
        Call("edit", path="total.py", old_string=" + 1", new_string=""),
        tests,
        Call("exec", command="echo x > ~/new"),
        Call("exec", command=f"cat {data_dir}/a?th.json"),
        Call("exec", command=f"{PYTHON} -c {shlex.quote(connecting)}"),
    )
    assert ("1 failed" in before, "1 passed" in after, answers.asked) == (True, True, [])
    assert [(it[:6], "The sandbox may be why" in it) for it in refused] == [("exit 1", True)] * 3
    assert calls(root, session)[0].result.sandbox in ("bubblewrap", "Landlock", "Seatbelt")


@pytest.mark.usefixtures("trusted")
def test_more_is_asked_for_and_remembered_for_exactly_that(use, root, session, answers):
    answers += [Decision("allow", remember="workspace"), Decision("deny"), Decision("deny")]
    online = Call("exec", command="echo a && echo b", needs="network")
    use(
        online,
        online,
        Call("exec", command="echo a && echo b c", needs="network"),
        Call("exec", command="echo a && echo b", needs="no_sandbox"),
    )
    assert decisions(root, session) == ["allow", "rule_allow", "deny", "deny"]
    assert calls(root, session)[1].result.sandbox.endswith(" + network")


@pytest.mark.usefixtures("trusted")
def test_auto_asks_when_there_is_no_checkpoint(use, answers, monkeypatch):
    monkeypatch.setattr("kxen_desktop.store.checkpoints.git.find_git", lambda: None)
    use(Call("exec", command="echo a"), Call("write", path="a", content="b"))
    assert len(answers.asked) == 2


@pytest.mark.usefixtures("trusted")
def test_a_rule_for_the_sandbox_does_not_hold_without_one(use, engine, root, session, answers):
    root.options.set(session, mode="ask")
    answers.append(Decision("allow", "", "workspace", "echo"))
    use(Call("exec", command="echo a"), Call("exec", command="echo b"))
    engine.commands.launcher.availability.made = Availability(None, "It is broken.")
    root.options.set(session, mode="accept")
    use(Call("exec", command="echo c"))
    assert [it.sandbox.missing for it in answers.asked] == ["", "It is broken."]
    assert calls(root, session)[-1].result.sandbox == "none"


def test_the_doctor_says_why_there_is_none(root):
    root.settings.set_values(("commands",), sandbox=False)
    assert "none, so every command asks. The sandbox is turned off" in diagnostics(root)


@pytest.mark.usefixtures("trusted")
def test_the_model_is_told_where_a_file_in_tmp_really_is(use, engine, workspace):
    if engine.commands.launcher.status().mechanism.name != "bubblewrap":
        pytest.skip("Only bubblewrap has a /tmp of its own")
    written, inside = use(
        Call("exec", command="echo report > /tmp/report.txt"),
        Call("exec", command=f"echo x > {workspace}/tmp.txt; echo a/tmp {{1..2}}"),
    )
    folder = re.search(r"/tmp is the folder (.+?), where", written)[1]
    assert (Path(folder, "report.txt").read_text(), "/tmp is" in inside) == ("report\n", False)
