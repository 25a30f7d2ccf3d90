import errno
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from kxen_desktop.disk.durable import (
    append_to_file,
    make_folders,
    replace_file,
    sweep_temp_files,
    take_lock,
)
from kxen_desktop.disk.errors import LockBusy, NotSaved, SaveUnconfirmed
from kxen_desktop.disk.local import LocalFileSystem

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and flock")


@pytest.fixture
def target(tmp_path):
    path = tmp_path / "files" / "a.json"
    path.parent.mkdir()
    path.write_bytes(b"old")
    return path


@pytest.mark.parametrize(
    ("call", "ending"), [("create", ".tmp"), ("sync_file", ".tmp"), ("rename", "a.json")]
)
def test_a_replace_that_fails_before_its_rename_changes_nothing(fs, target, call, ending):
    fs.fail(call, ending, errno.ENOSPC)
    with pytest.raises(NotSaved, match="Free some disk space"):
        replace_file(fs, target, b"new")
    assert [(path.name, path.read_bytes()) for path in target.parent.iterdir()] == [
        ("a.json", b"old")
    ]


def test_a_replace_that_fails_after_its_rename_is_unconfirmed(fs, target):
    fs.fail("sync_folder", "files")
    with pytest.raises(SaveUnconfirmed):
        replace_file(fs, target, b"new")
    assert target.read_bytes() == b"new"


@pytest.mark.parametrize(
    ("number", "failure"), [(errno.EACCES, NotSaved), (errno.EIO, SaveUnconfirmed)]
)
def test_an_append_is_not_saved_only_if_the_file_never_opened(fs, target, number, failure):
    fs.fail("append", "a.json", number)
    with pytest.raises(failure):
        append_to_file(fs, target, b"more")


def test_line_feeds_are_written_as_they_are(fs, target):
    replace_file(fs, target, [b"a\n", b"b\r\n"])
    append_to_file(fs, target, b"c\n")
    assert target.read_bytes() == b"a\nb\r\nc\n"


@posix
def test_new_files_and_folders_are_private(fs, tmp_path):
    make_folders(fs, tmp_path / "a" / "b")
    replace_file(fs, tmp_path / "a" / "b" / "c", b"")
    modes = [(tmp_path / name).stat().st_mode & 0o777 for name in ("a", "a/b", "a/b/c")]
    assert modes == [0o700, 0o700, 0o600]


def test_a_file_in_a_folders_place_is_named(fs, target):
    with pytest.raises(NotSaved, match="is a file, not a folder"):
        make_folders(fs, target / "below")


def test_only_our_own_temp_files_are_swept(fs, target):
    ours = target.with_name(".a.json.0b5fa03a-047d-4563-9c09-1b865706f358.tmp")
    others = [target.with_name(name) for name in ("a.json.tmp", ".DS_Store", ".notes.tmp")]
    for path in (ours, *others):
        path.touch()
    sweep_temp_files(fs, target.parent)
    assert sorted(target.parent.iterdir()) == sorted([target, *others])


def test_a_lock_excludes_and_any_thread_can_release_it(fs, tmp_path):
    path = tmp_path / "x.lock"
    lock = take_lock(fs, path)
    with pytest.raises(LockBusy):
        take_lock(fs, path)
    releaser = threading.Thread(target=lock.release)
    releaser.start()
    releaser.join()
    take_lock(fs, path).release()
    assert path.read_bytes() == b""


@posix
def test_a_lock_excludes_the_flock_that_kxen_takes(fs, tmp_path):
    path = tmp_path / "x.lock"
    code = f"import fcntl; fcntl.flock(open({str(path)!r}, 'r+'), fcntl.LOCK_EX | fcntl.LOCK_NB)"
    lock = take_lock(fs, path)
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 1
    lock.release()
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_sharing_violation_is_tried_again(target, monkeypatch):
    real, refusals = Path.replace, [32, 32, 32]

    def replace(source, destination):
        if refusals:
            error = PermissionError(errno.EACCES, "in use")
            error.winerror = refusals.pop()
            raise error
        return real(source, destination)

    monkeypatch.setattr(Path, "replace", replace)
    replace_file(LocalFileSystem(), target, b"new")
    assert target.read_bytes() == b"new"


def test_a_sharing_violation_that_lasts_is_an_error_with_the_old_file_intact(target, monkeypatch):
    def replace(*_):
        error = PermissionError(errno.EACCES, "in use")
        error.winerror = 32
        raise error

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(NotSaved, match="in use"):
        replace_file(LocalFileSystem(), target, b"new")
    assert [path.read_bytes() for path in target.parent.iterdir()] == [b"old"]


def test_an_empty_data_home_means_the_usual_trash(trash, scratch_home, workspace, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", "")
    monkeypatch.chdir(workspace)
    (workspace / "a").touch()
    LocalFileSystem().trash(workspace / "a")
    assert (scratch_home / ".local/share/Trash/files/a").exists()
