"""A write that the disk did not confirm is made to last before the next start adds to it."""

import pytest

from kxen_desktop.disk.errors import SaveUnconfirmed
from kxen_desktop.store.base.errors import Blocked
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.workflows.journal import EntryDetail
from tests.support.data import say, texts


@pytest.fixture
def log(root, session, fs):
    """The session was rewound once, so its revision cannot show that its last append failed."""
    root.sessions.rewrite(session, [say(root, session, "first")])
    fs.fail("sync_file", ".jsonl")
    with pytest.raises(SaveUnconfirmed):
        say(root, session, "in doubt")
    fs.mend()
    return root.sessions.paths(session).log


def test_the_next_start_writes_the_log_afresh(log, session, restart):
    inode, content = log.stat().st_ino, log.read_bytes()
    root = restart()
    assert (log.stat().st_ino != inode, log.read_bytes(), root.findings()) == (True, content, [])
    inode = log.stat().st_ino
    say(restart(), session, "more")
    assert log.stat().st_ino == inode


def test_it_stays_blocked_for_as_long_as_that_fails(log, root, session, fs, data_dir):
    root.close()
    fs.fail("sync_file", ".tmp")
    with DataRoot(Layout(data_dir), fs) as again:
        with pytest.raises(Blocked):
            say(again, session, "more")
        fs.mend()
        inode, (finding,) = log.stat().st_ino, again.findings()
        finding.remedies[0].run()
        say(again, session, "more")
        assert (log.stat().st_ino != inode, texts(again, session)[1:]) == (
            True,
            ["in doubt", "more"],
        )


def test_a_disk_that_took_no_mark_leaves_the_revision_to_tell(root, session, fs, restart):
    say(root, session, "first")
    fs.fail("sync_file", ".jsonl")
    fs.fail("create", ".unconfirmed")
    with pytest.raises(SaveUnconfirmed):
        say(root, session, "in doubt")
    log = root.sessions.paths(session).log
    inode = log.stat().st_ino
    say(restart(), session, "more")
    assert log.stat().st_ino != inode


def test_a_journal_in_doubt_is_written_afresh_before_it_is_relied_on(root, session, fs, restart):
    journal = root.workflows().journal(session, "run")
    journal.start("key", 0, EntryDetail())
    fs.fail("sync_file", ".jsonl")
    with pytest.raises(SaveUnconfirmed):
        journal.finish("key", 0, "paid for")
    inode, store = journal.path.stat().st_ino, restart().workflows()
    with store.running(journal := store.journal(session, "run")):
        assert (journal.path.stat().st_ino != inode, journal.read()["key"].result) == (
            True,
            "paid for",
        )


def test_a_last_record_written_twice_with_no_line_end_is_cut(root, session):
    say(root, session, "first")
    log = root.sessions.paths(session).log
    line = log.read_bytes()
    log.write_bytes(line + line.replace(b"first", b"other").rstrip())
    assert root.recovery.inspect(session).log.status == "corrupt"
    log.write_bytes(line + line.rstrip())
    assert root.recovery.inspect(session).log.as_json() == {
        "status": "repairable_tail",
        "records": 1,
        "preserve_final_record": False,
    }
    root.recovery.repair(session)
    assert log.read_bytes() == line
