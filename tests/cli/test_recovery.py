import json
import random
import subprocess

import pytest

from kxen_desktop.log.writer import keeping_log
from tests.support.data import KEY, connect, copy_sample, files_in, say
from tests.support.processes import KXENCTL, kxenctl, kxenctl_json

SESSION = "ses_a0c463c6a466499fb5a85b3193104c69"


def test_from_a_torn_tail_to_a_healthy_session(data_dir):
    before = files_in(copy_sample("damaged/torn-tail", data_dir))
    assert (
        kxenctl_json("recovery", "inspect", SESSION)["session"]["messages"]["status"]
        == "repairable_tail"
    )
    (finding,) = kxenctl_json("recovery", "list")
    assert (finding["subject"], finding["actions"]) == (SESSION, ["repair"])
    assert "needs a repair" in kxenctl("recovery", "clear", SESSION, status=1).stderr
    assert "not safe" in kxenctl("recovery", "resolve", finding["id"], "trash", status=1).stderr
    assert files_in(data_dir) == before
    report = kxenctl_json("recovery", "repair", SESSION)["session"]
    assert (report["messages"]["status"], report["evidence_path"][-4:]) == ("healthy", ".bak")
    assert [it["kind"] for it in kxenctl_json("recovery", "list")] == ["backup"]
    assert "no session" in kxenctl("recovery", "inspect", "ses_none", status=1).stderr


def test_corruption_exits_0_on_inspect_and_is_salvaged(data_dir):
    copy_sample("damaged/corrupt-middle-line", data_dir)
    assert "message 2 cannot be read" in kxenctl("recovery", "inspect", SESSION).stdout
    assert "nothing was changed" in kxenctl("recovery", "repair", SESSION, status=1).stderr
    made = kxenctl_json("recovery", "salvage", SESSION)
    assert len(kxenctl_json("session", "show", made["id"])["messages"]) == 4


def test_an_unreadable_attempt_is_acknowledged_as_one_unknown(data_dir):
    (data_dir / "usage-attempts").mkdir(parents=True)
    (data_dir / "usage-attempts" / "meter_a.json").touch()
    (finding,) = kxenctl_json("recovery", "list")
    kxenctl("recovery", "resolve", finding["id"], "acknowledge")
    kxenctl("recovery", "resolve", finding["id"], "acknowledge", status=1)
    assert kxenctl_json("usage")["unmetered_calls"] == 1
    assert list((data_dir / "usage-attempts").iterdir()) == []


def test_the_diagnostics_hold_no_secret_and_no_message_text(root, session):
    connect(root, "http://localhost:1/v1")
    say(root, session, "CONFIDENTIAL words")
    log, keys = root.sessions.paths(session).log, root.settings.credentials.path
    log.write_bytes(log.read_bytes() + log.read_bytes()[:-20])
    keys.write_bytes(keys.read_bytes()[:-3])
    with pytest.raises(ValueError, match="CONFIDENTIAL"), keeping_log("test", debug=True):
        raise ValueError("CONFIDENTIAL words")
    report = kxenctl("doctor").stdout
    assert all(it in report for it in (session, "auth.json", "ValueError"))
    assert not any(it in report for it in ("CONFIDENTIAL", KEY))


def test_every_id_that_was_printed_survives_kill_9(root, session, tmp_path):
    root.close()
    lines = [
        {"id": f"m{n}", "role": "user", "parts": [{"type": "text", "text": "x" * 5000}]}
        for n in range(2000)
    ]
    (tmp_path / "input").write_text("\n".join(map(json.dumps, lines)))
    chance, wanted = random.Random(1), 0
    for _ in range(4):
        with (tmp_path / "input").open() as source:
            command = [*KXENCTL, "session", "append", session]
            process = subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE, text=True)
        wanted += chance.randint(1, 60)
        printed = [process.stdout.readline().strip() for _ in range(wanted)]
        process.kill()
        printed += process.communicate()[0].split()
        root.recovery.repair(session)
        stored = [message.id for message in root.sessions.messages(session)]
        assert stored[: len(printed)] == printed
        assert stored == [line["id"] for line in lines[: len(stored)]]
