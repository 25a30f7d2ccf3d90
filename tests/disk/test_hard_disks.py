"""Disks that are full, or cannot lock or sync."""

import errno
import os
import stat
import subprocess
import sys

import pytest

from kxen_desktop.disk.errors import KxenError, NotSaved
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.errors import SessionBusy
from kxen_desktop.store.settings.credentials import ApiKey
from tests.support.data import MODEL, connect, files_in, say, texts

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX calls and mounts")


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=256k", "tmpfs", disk], capture_output=True
    ).returncode:
        pytest.skip("mounting a small disk needs root on Linux")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    with pytest.raises(OSError, match="No space"):
        (disk / "filler").write_bytes(bytes(2**20))


def test_a_really_full_disk(small_disk):
    with DataRoot(Layout(small_disk / "root")) as root:
        connect(root, "http://localhost:1/v1")
        session = root.sessions.create("/p").id
        say(root, session, "first")
        before = files_in(root.layout.root)
        fill(small_disk)
        with pytest.raises(NotSaved, match="Free some disk space"):
            root.settings.set_role("review", MODEL)
        with pytest.raises(NotSaved, match="Free some disk space"):
            root.settings.set_api_key("xai", None, ApiKey(key="another"))
        assert files_in(root.layout.root) == before

        long = "x" * 10_000  # Part of it still fits in the log's last page.
        with pytest.raises(KxenError, match="No space"):
            say(root, session, long)
        assert root.recovery.inspect(session).log.status == "repairable_tail"
        with pytest.raises(NotSaved):
            root.recovery.repair(session)
        (small_disk / "filler").unlink()
        root.recovery.repair(session)
        assert texts(root, session) == ["first", long]


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP])
def test_without_locks_or_folder_syncs_there_is_a_warning_and_work_goes_on(
    data_dir, monkeypatch, number
):
    def flock(*_):
        raise OSError(number, os.strerror(number))

    def fsync(descriptor, real=os.fsync):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")
        real(descriptor)

    monkeypatch.setattr("fcntl.flock", flock)
    monkeypatch.setattr("os.fsync", fsync)
    with DataRoot(Layout(data_dir)) as root:
        session = root.sessions.create("/p").id
        say(root, session, "saved")
        assert texts(root, session) == ["saved"]
        assert "locking" in root.findings()[0].headline
        assert "syncing" in root.findings()[1].headline or sys.platform == "darwin"
        with root.sessions.idle(session), pytest.raises(SessionBusy):
            root.sessions.hold_for_run(session)
