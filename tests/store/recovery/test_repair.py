import errno
import json
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.errors import NotSaved, SaveUnconfirmed
from kxen_desktop.store.base.errors import Blocked, Invalid
from kxen_desktop.store.recovery.repair import NotProvable
from kxen_desktop.store.sessions.errors import SessionBusy
from kxen_desktop.store.sessions.prompt import Prompt
from tests.support.crash_fs import CrashFS
from tests.support.data import say, text_message, texts
from tests.support.protocols import take, troubles
from tests.support.sweep import started


@pytest.fixture
def log(root, session):
    say(root, session, "first")
    return root.sessions.paths(session).log


def add(path, data):
    with path.open("ab") as file:
        file.write(data)


def block_an_append(root, session, fs, call="sync_file", ending=".jsonl"):
    fs.fail(call, ending)
    with pytest.raises(SaveUnconfirmed):
        say(root, session, "second")
    fs.mend()


@pytest.mark.parametrize("recover", ["repair", "clear"])
@pytest.mark.parametrize(
    "fault",
    [
        ("append", ".jsonl"),
        ("sync_file", ".jsonl"),
        ("rename", ".json"),
        ("sync_folder", "sessions"),
    ],
)
def test_a_blocked_append_exists_once_afterwards(root, session, log, fs, fault, recover):
    block_an_append(root, session, fs, *fault)
    report = root.recovery.inspect(session).as_json()["session"]
    assert report["blocked"]
    assert report["append_message_id"].startswith("msg_")
    inode = log.stat().st_ino
    assert getattr(root.recovery, recover)(session).is_sound
    assert log.stat().st_ino != inode, "the bytes are written afresh"
    say(root, session, "third")
    assert texts(root, session) == ["first", "second", "third"]
    assert root.sessions.meta(session).message_revision == 3


def test_a_tail_that_is_not_the_blocked_line_fails_closed(root, session, log, fs):
    block_an_append(root, session, fs, "append")
    add(log, b'{"id":"from elsewhere')
    with pytest.raises(NotProvable):
        root.recovery.repair(session)


def test_a_blocked_rewrite_gets_the_meta_that_it_meant(root, session, log, fs):
    say(root, session, "second")
    fs.fail("sync_folder", "sessions")
    with pytest.raises(SaveUnconfirmed):
        root.sessions.rewrite(session, [text_message(session, "only")])
    fs.mend()
    root.recovery.clear(session)
    assert (texts(root, session), root.sessions.meta(session).message_revision) == (["only"], 3)


@pytest.mark.parametrize("fault", [("rename", ".jsonl"), ("sync_folder", "sessions")])
def test_a_failed_repair_keeps_the_file_the_backup_and_the_block(root, session, log, fs, fault):
    block_an_append(root, session, fs)
    before = log.read_bytes()
    for folder in (".recovery", ".run-locks"):
        (log.parent / folder).mkdir()
    fs.fail(*fault)
    with pytest.raises((NotSaved, SaveUnconfirmed)):
        root.recovery.repair(session)
    fs.mend()
    (backup,) = (log.parent / ".recovery").iterdir()
    assert log.read_bytes() == backup.read_bytes() == before
    if sys.platform != "win32":
        assert [it.stat().st_mode & 0o777 for it in (backup.parent, backup)] == [0o700, 0o600]
    with pytest.raises(Blocked):
        say(root, session, "refused")


def test_clear_is_no_way_past_damage_and_repair_waits_for_a_run(root, session, log):
    add(log, b'{"id"')
    with pytest.raises(NotProvable, match="needs a repair"):
        root.recovery.clear(session)
    with root.sessions.idle(session), pytest.raises(SessionBusy):
        root.recovery.repair(session)
    assert log.read_bytes().endswith(b'{"id"')


@pytest.mark.parametrize(
    "edit",
    [
        lambda data: data + data[:-1].replace(b'"text":"', b'"text":"other '),
        lambda data: (data * 2).replace(b"\n", b"\r"),
    ],
)
def test_a_cut_never_takes_a_whole_message(root, session, log, edit):
    log.write_bytes(edit(log.read_bytes()))
    assert root.recovery.inspect(session).log.status == "corrupt"


@pytest.mark.parametrize("tampered", [False, True])
def test_a_blocked_queue_is_cleared_only_if_it_is_as_expected(root, session, fs, tampered):
    fs.fail("sync_folder", "sessions")
    with pytest.raises(SaveUnconfirmed):
        root.queues.enqueue(session, Prompt("waiting"))
    fs.mend()
    if tampered:
        root.sessions.paths(session).queue.write_text('{"queued": [{"text": "other"}]}')
        with pytest.raises(NotProvable):
            root.recovery.repair(session)
    else:
        assert root.recovery.repair(session).as_json()["queue"]["cleared"]
        root.queues.enqueue(session, Prompt("more"))
        assert [it.text for it in root.queues.read(session).items] == ["waiting", "more"]


def test_two_records_spliced_in_line_50_are_corrupt_there_and_both_salvaged(root, session):
    root.sessions.rewrite(session, [text_message(session, str(number)) for number in range(101)])
    log = root.sessions.paths(session).log
    lines = log.read_bytes().splitlines(keepends=True)
    log.write_bytes(b"".join([*lines[:49], lines[49][:-1], *lines[50:]]))
    assert root.recovery.inspect(session).log.as_json()["line"] == 50
    assert texts(root, root.recovery.salvage(session).id) == [str(number) for number in range(101)]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: json.dumps(json.loads(text), indent=2).encode(),
    ],
    ids=["Notepad", "formatter"],
)
def test_a_log_that_an_editor_saved_is_salvaged_with_no_gap(root, session, log, save):
    log.write_bytes(save(log.read_text()))
    assert texts(root, root.recovery.salvage(session).id) == ["first"]


def test_a_log_whose_meta_is_lost_is_found_and_salvaged(root, session, log, restart):
    root.sessions.paths(session).meta.unlink()
    root = restart()
    take(root, "salvage")
    (made,) = root.sessions.catalog().sessions
    assert (texts(root, made.id), log.exists()) == (["first"], True)


def test_only_checking_everything_finds_damage_in_the_middle(root, session, log, restart):
    log.write_bytes(b"broken\n" + log.read_bytes())
    root, cancel = restart(), CancelToken()
    assert troubles(root) == []
    with pytest.raises(Cancelled):
        root.check_everything(cancel, lambda *_: cancel.cancel())
    root.check_everything(CancelToken(), lambda *_: None)
    (finding,) = root.findings()
    assert (finding.evidence.line, finding.evidence.excerpt) == (1, "broken")


def test_a_blocked_file_is_repaired_by_writing_it_afresh(root, fs):
    root.preferences.set(sidebar_width=1)
    fs.fail("sync_folder", "desktop", errno.EIO)
    with pytest.raises(SaveUnconfirmed):
        root.preferences.set(sidebar_width=2)
    with pytest.raises(SaveUnconfirmed):
        take(root, "repair")
    fs.mend()
    take(root, "repair")
    root.preferences.set(appearance="dark")
    assert (root.preferences.read().sidebar_width, root.findings()) == (2, [])


@pytest.mark.parametrize(
    ("name", "actions"),
    [
        *(
            (name, ["set-aside"])
            for name in ("config.toml", "auth.json", "workspaces.json", "schedule.json")
        ),
        *((name, ["rebuild"]) for name in ("usage.json", "usage-trend.json")),
        ("consolidate.json", ["set-aside"]),
        ("custom-provider.transaction.json", ["set-aside", "retry"]),
        ("usage-attempts/meter_a.json", ["acknowledge"]),
    ],
)
def test_what_is_offered_for_a_damaged_file(root, data_dir, name, actions):
    (data_dir / name).parent.mkdir(exist_ok=True)
    (data_dir / name).write_text("{ broken")
    (finding,) = troubles(root)
    assert (finding.subject, [it.name for it in finding.remedies]) == (name, actions)


def test_a_file_that_was_mended_meanwhile_is_not_set_aside(root):
    root.workspaces.path.write_text("[")
    (finding,) = root.findings()
    root.workspaces.path.write_text("[]")
    with pytest.raises(Invalid, match="can be read now"):
        finding.remedies[0].run()


EDITS = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 60),
        st.binary(max_size=8) | st.sampled_from([b"\n", b"\\ud800", b"1e999", b"[" * 2000]),
    ),
    max_size=4,
)


@given(EDITS, st.floats(0.5, 1.5))
def test_no_mutation_makes_inspect_or_salvage_raise_or_lose_a_whole_line(edits, kept):
    root = started(CrashFS())
    session = root.sessions.create("/p").id
    said = [f"消息 {number}" for number in range(5)]
    for text in said:
        say(root, session, text)
    log = root.sessions.paths(session).log
    data = root.fs.read(log)
    lines = data.splitlines()
    for where, removed, inserted in edits:
        at = int(where * len(data))
        data = data[:at] + inserted + data[at + removed :]
    data = data[: int(kept * len(data))]
    root.fs.unlink(log)
    root.fs.create(log, data)

    intact = [text for text, line in zip(said, lines, strict=True) if line in data.split(b"\n")]
    report = root.recovery.inspect(session)
    salvaged = []
    with suppress(Invalid):  # Nothing was readable.
        salvaged = texts(root, root.recovery.salvage(session).id)
    assert [text for text in salvaged if text in intact] == intact
    assert root.fs.read(log) == data
    if report.repairable:
        root.recovery.repair(session)
        assert set(intact) <= set(texts(root, session))


def test_a_whole_message_whose_line_feed_became_a_zero_is_kept(root, session, log):
    log.write_bytes(log.read_bytes()[:-1] + bytes(3))
    root.recovery.repair(session)
    assert texts(root, session) == ["first"]


def test_a_repair_removes_no_more_than_was_shown(root, session, log):
    add(log, b"torn")
    (finding,) = troubles(root)
    log.write_bytes(log.read_bytes()[:20])
    with pytest.raises(NotProvable, match="changed since"):
        finding.remedies[0].run()


def test_an_emptied_log_is_a_finding(root, session, log):
    log.write_bytes(b"")
    assert [it.headline for it in troubles(root)] == ["This session's messages are missing"]
