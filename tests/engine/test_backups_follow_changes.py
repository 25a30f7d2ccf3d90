"""A program that stays open skips the files that nobody touched, and never one that changed."""

import ctypes
import errno
import itertools
import os
import random
import shlex
import shutil
import subprocess
import sys
import time
from datetime import date, timedelta
from types import SimpleNamespace

import pytest

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.watch import Watch
from kxen_desktop.store.backups.touched import TouchedFiles
from tests.support.backups import flip, restored
from tests.support.data import files_in, say, texts, write

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="It looks at every file there")

# It takes a backup, and then quits after a message and after what another program might do.
_WORKING_DAY = """
import os, sys
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.ui.application import run_application
from tests.support.backups import flip
from tests.support.data import say

def act(window, context):
    def work(root=context.root):
        root.backups.create()
        say(root, sys.argv[1], "later")
        flip(root.sessions.paths(sys.argv[2]).log, b"before")

    context.tasks.after_saves(work, owner=window, done=lambda _: window.close())

sys.exit(run_application(Layout.locate(os.environ), None, on_open=act))
"""


@pytest.fixture
def log(root, session):
    """Return the log of a session that is in a first backup."""
    say(root, session, "before")
    root.backups.follow_changes()
    root.backups.create()
    return root.sessions.paths(session).log


@pytest.fixture
def is_whole(root, tmp_path):
    """Call it to back up as the window does unasked, and to learn whether nothing is missing."""
    numbers = itertools.count()

    def check(folder=None):
        backup = root.backups.create(folder, only_if_changed=True) or root.backups.all(folder)[0]
        restored(root, backup, into := tmp_path / f"restored-{next(numbers)}")
        return files_in(into / "sessions") == files_in(root.sessions.folder)

    return check


@pytest.fixture
def unheard(log, tmp_path, root):
    """Call it to change the log through another name, which the system does not report."""
    if sys.platform != "linux":
        pytest.skip("Only Linux is known not to report this")
    os.link(log, other := tmp_path / "other-name")
    root.backups.create()
    return lambda: flip(other, b"before")


def test_a_file_that_nobody_touched_is_left_alone_until_the_next_day(
    unheard, is_whole, monkeypatch
):
    unheard()
    assert not is_whole()
    tomorrow = SimpleNamespace(today=lambda: date.today() + timedelta(days=1))
    monkeypatch.setattr("kxen_desktop.store.backups.touched.date", tomorrow)
    assert is_whole()


def test_a_backup_that_is_asked_for_looks_at_every_file(root, unheard, is_whole):
    unheard()
    root.backups.create()
    assert is_whole()


def test_the_system_tells_in_time_which_files_were_touched(fs, tmp_path):
    for name in "ab":
        write(tmp_path / name, "before")
    touched = TouchedFiles(fs, tmp_path)
    assert touched.take(None) is None
    touched.count_from("first")
    write(tmp_path / "b", "after")
    assert touched.take("first") == {"b"}
    touched.stop()


def test_any_mix_of_our_changes_and_other_programs_is_backed_up(root, log, workspace, is_whole):
    chance, folder = random.Random(7), root.sessions.folder
    own = [root.sessions.create(str(workspace)).id]

    def foreign():
        return folder / chance.choice(["a.txt", "b.txt", "c.txt", "deep/a.txt", "deep/er/b.txt"])

    changes = [
        lambda: own.append(root.sessions.create(str(workspace)).id),
        lambda: say(root, chance.choice(own), "Hello"),
        lambda: write(foreign(), str(chance.random())),
        lambda: write(foreign(), "x").replace(write(foreign(), "y")),
        lambda: write(workspace / "in", str(chance.random())).replace(write(foreign(), "")),
        lambda: write(foreign(), "x").replace(workspace / "out"),
        lambda: foreign().unlink(missing_ok=True),
        lambda: shutil.rmtree(folder / "deep", ignore_errors=True),
    ]
    for _ in range(25):
        for change in chance.choices(changes, k=chance.randrange(4)):
            change()
        assert is_whole()


def test_the_backup_at_quitting_has_the_days_changes(root, session, workspace, stored, tmp_path):
    say(root, other := root.sessions.create(str(workspace)).id, "before")
    root.close()
    subprocess.run([sys.executable, "-c", _WORKING_DAY, session, other], check=True, timeout=90)
    again = restored(stored, stored.backups.all()[0], tmp_path / "new")
    assert (texts(again, session), texts(again, other)) == (["later"], ["cefore"])


def test_our_own_writes_count_even_if_the_system_leaves_them_out(
    root, session, log, is_whole, monkeypatch
):
    hear = Watch.on_any_event
    monkeypatch.setattr(
        Watch, "on_any_event", lambda it, event: session in event.src_path or hear(it, event)
    )
    say(root, session, "after")
    assert is_whole()


def test_a_watch_that_fell_silent_is_not_trusted(log, is_whole, monkeypatch):
    monkeypatch.setattr(Watch, "on_any_event", lambda *_: None)
    flip(log, b"before")
    assert is_whole()


@pytest.mark.skipif(sys.platform != "linux", reason="It fills inotify's queue")
def test_a_change_whose_event_the_system_dropped_is_backed_up(log, is_whole, monkeypatch):
    monkeypatch.setattr("kxen_desktop.store.backups.touched._LONGEST_ECHO_SECONDS", 30)
    flood = """if True:
        import pathlib, sys
        log = pathlib.Path(sys.argv[1])
        most = int(pathlib.Path("/proc/sys/fs/inotify/max_queued_events").read_text())
        for number in range(most + 5000):
            log.with_name(f"noise-{number % 2}").touch()
        log.write_bytes(log.read_bytes().replace(b"before", b"behind"))
    """
    command = shlex.join([sys.executable, "-c", flood, str(log)])
    assert ctypes.PyDLL(None).system(command.encode()) == 0  # No thread of ours runs meanwhile.
    time.sleep(1)  # The queue empties, so that the probe is heard.
    assert is_whole()


@pytest.mark.skipif(sys.platform == "win32", reason="A watched folder cannot be moved there")
def test_a_sessions_folder_that_was_swapped_is_looked_at_anew(log, is_whole, tmp_path):
    flip(shutil.copytree(log.parent, copy := tmp_path / "copy") / log.name, b"before")
    log.parent.rename(tmp_path / "old")
    copy.rename(log.parent)
    assert is_whole()
    flip(log, b"cefore")
    assert is_whole()


def test_a_backup_that_was_cancelled_forgets_no_change(root, log, is_whole):
    flip(log, b"before")
    (cancel := CancelToken()).cancel()
    with pytest.raises(Cancelled):
        root.backups.create(cancel=cancel)
    assert is_whole()


def test_a_file_that_could_not_be_read_is_tried_again(root, log, is_whole, fs):
    flip(log, b"before")
    fs.fail("open", log.name)
    assert root.backups.create().summary.unread
    fs.mend()
    assert is_whole()


def test_a_backup_into_another_folder_takes_no_change_from_this_one(log, is_whole, tmp_path):
    assert is_whole(tmp_path / "disk")
    flip(log, b"before")
    assert is_whole()
    assert is_whole(tmp_path / "disk")


def test_a_full_disk_under_the_root_does_not_stop_a_backup(log, is_whole, fs):
    flip(log, b"before")

    def refuse_in_root():
        if fs.calls[-1][1].parent == log.parent:
            raise OSError(errno.ENOSPC, "No space")

    fs.before("create", ".tmp", refuse_in_root)
    assert is_whole()


def test_the_probe_that_a_crash_left_is_in_no_backup_and_goes_at_the_next_start(
    root, log, fs, restart, tmp_path
):
    fs.fail("unlink", ".tmp")
    backup = root.backups.create()
    fs.mend()
    assert len([*log.parent.glob(".*.tmp")]) == 1
    restored(root, backup, tmp_path / "new")
    restart()
    assert [*log.parent.glob(".*.tmp"), *tmp_path.glob("new/sessions/.*.tmp")] == []
