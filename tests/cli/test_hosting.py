import subprocess

import psutil
import pytest

from tests.support.hosted_agent import HANG, ask, call, finish
from tests.support.processes import KXENCTL, kxenctl, kxenctl_json, wait_until


@pytest.fixture
def hosted_id(guest, workspace):
    added = kxenctl_json("agent", "add", "g", "--command", guest.command, "--env", "A_KEY=a=b")
    assert added == [{"name": "g", "command": guest.command}]
    kxenctl("trust", "add", workspace)
    made = "--workspace", workspace, "--agent", "g", "--option", "model=large"
    return kxenctl_json("session", "new", *made)["id"]


def test_a_turn_with_an_agent(guest, hosted_id):
    guest.script(call("a"), ask("a"), finish("a"), "Done")
    reply = kxenctl_json("session", "send", hosted_id, "--text", "Work", "--yes")
    assert (reply["parts"], reply["model"]["model"]) == (
        [{"type": "text", "text": "Done"}],
        "large",
    )
    (start,) = guest.asked("start")
    assert (start["env"]["A_KEY"], psutil.pid_exists(start["pid"])) == ("a=b", False)
    assert kxenctl_json("usage")["input"] == 100
    assert kxenctl_json("search", "done")[0]["session_id"] == hosted_id
    assert "Done" in kxenctl("session", "export", hosted_id).stdout
    assert kxenctl_json("agent", "remove", "g") == []
    assert (
        "no agent called g" in kxenctl("session", "send", hosted_id, "--text", "a", status=1).stderr
    )
    assert "model" not in kxenctl_json("session", "use", hosted_id)


def test_what_was_shown_survives_a_kill(guest, hosted_id):
    guest.script(call("a", "deploy"), "Shown\n", HANG)
    command = [*KXENCTL, "session", "send", hosted_id, "--text", "Work"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as running:
        assert running.stdout.readline() == "Shown\n"
        running.kill()
    wait_until(lambda: not psutil.pid_exists(guest.asked("start")[0]["pid"]))
    assert [it["kind"] for it in kxenctl_json("recovery", "start")["findings"]] == ["unknown"]
    cut_off, said = kxenctl_json("session", "show", hosted_id)["messages"][-1]["parts"]
    assert (cut_off["desktop"]["status"], said["text"]) == ("unknown", "Shown\n")
    assert (kxenctl_json("usage")["usage_complete"], len(guest.prompts)) == (False, 1)
    guest.forget_sessions()
    assert "no longer has" in kxenctl("session", "send", hosted_id, "--text", "On").stderr
    assert "Shown" in guest.prompts[1]


def test_a_wrong_choice_makes_no_session(workspace):
    new = "session", "new", "--workspace", workspace
    assert "no agent called x" in kxenctl(*new, "--agent", "x", status=1).stderr
    kxenctl("agent", "add", "x", "--command", "x", "--env", "A", status=2)
    assert kxenctl_json("session", "list") == []
