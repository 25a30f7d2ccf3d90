import json
import os
import subprocess

import pytest

from kxen_desktop import __version__
from tests.support.data import (
    EXPECTED,
    LABELS,
    SAMPLE_FINDINGS,
    connect,
    files_in,
    read_json,
    spent,
    texts,
)
from tests.support.model_server import Finish, Hold, Refuse
from tests.support.processes import KXENCTL, kxenctl, kxenctl_json


def line(text, **fields):
    return json.dumps(
        {"role": "user", "parts": [{"type": "text", "text": text}], **fields}, ensure_ascii=False
    )


@pytest.fixture
def session(root, session, server):
    """A session with a model, in a root that is free."""
    connect(root, server.url)
    root.close()
    return session


def test_version_and_wrong_arguments():
    assert __version__ in kxenctl("--version").stdout
    for arguments in ([], ["session"], ["session", "send", "ses_a"], ["nonsense"]):
        kxenctl(*arguments, status=2)


def test_reading_gives_what_is_stored_and_changes_nothing(kxen_data):
    before = files_in(kxen_data)
    assert kxenctl_json("session", "list") == [
        read_json(kxen_data / "sessions" / f"{session_id}.json")
        for session_id in EXPECTED["catalog_order"]
    ]
    session_id = LABELS["all_part_types"]
    shown = kxenctl_json("session", "show", session_id)
    lines = before[f"sessions/{session_id}.jsonl"].split(b"\n")[:-1]
    assert shown["messages"] == [json.loads(stored) for stored in lines]
    assert shown["cursor"] == EXPECTED["sessions"][session_id]["cursor"]
    assert kxenctl_json("usage") == EXPECTED["usage"]["totals"]
    assert "≥ 216,018" in kxenctl("usage").stdout
    assert "\0" not in kxenctl("session", "show", session_id).stdout
    assert "New session" in kxenctl("session", "list").stdout
    assert files_in(kxen_data) == before


def test_reading_does_not_make_a_root(data_dir):
    assert kxenctl_json("session", "list") == []
    assert "no session ses_a" in kxenctl("session", "show", "ses_a", status=1).stderr
    assert not data_dir.exists()


def test_while_the_root_is_in_use_only_reading_works(root, workspace):
    assert kxenctl_json("usage")["usage_complete"] is True
    assert "in use" in kxenctl("session", "new", "--workspace", workspace, status=3).stderr


def test_new_prints_the_stored_meta_and_honours_data_dir(tmp_path, workspace, data_dir):
    meta = kxenctl_json(
        "--data-dir", tmp_path / "other", "session", "new", "--workspace", workspace
    )
    assert meta == read_json(tmp_path / "other" / "sessions" / f"{meta['id']}.json")
    assert not data_dir.exists()


def test_recovery_start_settles_usage(kxen_data):
    findings = kxenctl_json("recovery", "start")["findings"]
    assert [it["subject"] for it in findings] == SAMPLE_FINDINGS
    assert kxenctl_json("usage") == EXPECTED["after_startup_reconcile"]["usage"]["totals"]


def test_a_damaged_session_is_named_and_hides_no_other(root, session, workspace):
    broken = root.sessions.create(str(workspace)).id
    root.sessions.paths(broken).meta.write_text("{")
    root.sessions.paths(session).log.write_text("garbage\n")
    listed = kxenctl("session", "list", "--json")
    assert ([meta["id"] for meta in json.loads(listed.stdout)], broken in listed.stderr) == (
        [session],
        True,
    )
    shown = kxenctl("session", "show", session, "--json", status=1)
    assert (shown.stdout, "line 1" in shown.stderr) == ("", True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_append_takes_lines_as_people_save_them_and_a_repeat_adds_nothing(
    stored, session, encoding
):
    lines = [line("一\u2028二", id="a:1"), "", line("three", id="b", created_at=5)]
    source = "\r\n".join(lines).encode(encoding)
    for _ in range(2):
        assert kxenctl("session", "append", session, stdin=source).stdout.split() == ["a:1", "b"]
    assert texts(stored, session) == ["一\u2028二", "three"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", "expected an object"),
        ('{"role": "robot", "parts": []}', "role"),
        ('{"role": "user", "parts": [{"type": "audio"}]}', "audio"),
        (line("different", id="good"), "different message"),
    ],
)
def test_append_stops_at_a_bad_line_and_names_it(stored, session, bad, cause):
    source = "\n".join([line("good", id="good"), bad, line("never")]).encode()
    result = kxenctl("session", "append", session, stdin=source, status=1)
    assert (result.stdout.split(), "line 2" in result.stderr, cause in result.stderr) == (
        ["good"],
        True,
        True,
    )
    assert texts(stored, session) == ["good"]


def test_every_id_that_append_printed_survives_a_kill(stored, session):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*KXENCTL, "session", "append", session], **pipes) as process:
        process.stdin.write(f"{line('x')}\n".encode() * 200)
        process.stdin.flush()
        printed = [process.stdout.readline().decode().strip() for _ in range(20)]
        process.kill()
    kxenctl("recovery", "start")
    assert [message.id for message in stored.sessions.messages(session)][:20] == printed


def test_send_prints_the_closing_message_and_fails_with_the_turn(stored, server, session):
    server.script("Hello", Finish())
    reply = kxenctl_json("session", "send", session, "--text", "Hi", "--yes")
    assert reply == kxenctl_json("session", "show", session)["messages"][-1]
    server.script(Refuse(401))
    failed = kxenctl("session", "send", session, "--text", "Again", "--json", status=1)
    assert "API key" in failed.stderr
    assert json.loads(failed.stdout)["id"] == stored.sessions.last_message(session).id


@pytest.mark.parametrize("how", ["kill", *(["terminate"] if os.name == "posix" else [])])
def test_a_turn_that_is_cut_off_comes_back_with_exactly_one_unknown(stored, server, session, how):
    server.script("half a reply", Hold())
    command = [*KXENCTL, "session", "send", session, "--text", "Hi"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout.read(12) == b"half a reply"
        getattr(process, how)()
        process.stdout.read()
    for _ in range(2):
        kxenctl("recovery", "start")
    assert (texts(stored, session), spent(stored)) == (["Hi", "half a reply|(已中断)"], (0, 0, 1))
    assert len(server.requests) == 1


def test_it_loads_neither_qt_nor_an_sdk(session):
    code = (
        "import sys; from kxen_desktop.cli.main import main; main(['usage']);"
        "sys.exit(bool({'PySide6', 'httpx2'} & set(sys.modules)))"
    )
    assert subprocess.run([KXENCTL[0], "-c", code], capture_output=True).returncode == 0
