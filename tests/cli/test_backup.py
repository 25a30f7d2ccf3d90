"""These tests cover `kxenctl backup`, and a root that comes back from the window's own backup."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from tests.support.backups import flip
from tests.support.data import copy_sample, files_in, pay, say, write
from tests.support.processes import kxenctl, kxenctl_json, wait_until


def everything(workspace):
    sessions = kxenctl_json("session", "list")
    stored = DataRoot(Layout.locate(os.environ))
    return {
        "sessions": sessions,
        "messages": [list(stored.sessions.messages(it["id"])) for it in sessions],
        "knowledge": kxenctl_json("knowledge", "list", "--workspace", workspace),
        "notes": files_in(stored.layout.personal / "notes"),
        "usage": kxenctl_json("usage"),
        "trend": stored.usage.trend.read(),
        "calls": files_in(stored.usage.calls.folder),
        "findings": kxenctl_json("recovery", "list"),
    }


def test_a_root_that_is_deleted_whole_comes_back_from_its_automatic_backup(
    scratch_home, workspace, monkeypatch
):
    monkeypatch.delenv("KXEN_DATA_DIR")
    folder = copy_sample("kxen-root", scratch_home / ".agents/kxen")
    write(scratch_home / ".agents/notes/折扣.md", "折扣在结账时计算。")
    with DataRoot(Layout(folder)) as root:
        say(root, session := root.sessions.create(str(workspace)).id, "Hello")
        pay(root, session, days_ago=3)
        root.preferences.set(system_notifications=False)
    assert kxenctl_json("backup", "list") == []
    window = subprocess.Popen([sys.executable, "-m", "kxen_desktop"])
    try:
        wait_until(root.backups.all)
    finally:
        window.kill()
        window.wait()
    before = everything(workspace)
    assert (len(before["sessions"]), len(before["knowledge"])) == (13, 1)

    shutil.rmtree(scratch_home / ".agents")
    (backup,) = kxenctl_json("backup", "list")
    kxenctl("backup", "restore", backup["id"], "--into", folder)
    assert everything(workspace) == before


def test_create_list_verify_and_restore_in_another_folder(root, session, tmp_path, data_dir):
    say(root, session, "x" * 40 + "needle")
    disk = "--from", tmp_path / "disk"
    kxenctl("backup", "create", status=3)
    root.close()
    ids = [kxenctl_json("backup", "create", "--to", disk[1])["id"] for _ in range(2)]
    listed = kxenctl_json("backup", "list", *disk)
    assert [it["id"] for it in listed] == ids[::-1]
    assert kxenctl_json("backup", "list") == []
    assert kxenctl_json("backup", "verify", *disk)["damaged"] == []
    assert [it["id"] for it in kxenctl_json("backup", "show", ids[0], *disk)] == [session]
    assert kxenctl_json("backup", "bring-back", ids[0], session, *disk)["id"] == session

    nowhere = "--data-dir", tmp_path / "nowhere"
    assert len(kxenctl_json(*nowhere, "backup", "list", *disk)) == 2
    kxenctl(*nowhere, "backup", "restore", ids[0], "--into", tmp_path / "new", *disk)
    assert not (tmp_path / "nowhere").exists()
    assert kxenctl_json("--data-dir", tmp_path / "new", "session", "list")[0]["id"] == session

    flip(Path(listed[1]["path"]), b"needle")
    assert session in str(kxenctl_json("backup", "verify", *disk, status=1)["damaged"])


def test_bad_input_is_named(root, session, tmp_path, data_dir):
    made = root.backups.create().id
    root.close()
    file = write(tmp_path / "file", "mine")
    for arguments, cause in (
        (("restore", "../x", "--into", tmp_path / "new"), "no backup ../x"),
        (("restore", made, "--into", file), "never overwrites"),
        (("restore", made, "--into", ""), "empty"),
        (("verify", "--from", tmp_path / "typo"), "does not exist"),
        (("create", "--to", file), "not a folder"),
        (("create", "--to", data_dir / "inside"), "outside"),
        (("bring-back", made, "ses_none"), "no session"),
        (("repoint", "/none", tmp_path), "No session"),
    ):
        assert cause in kxenctl("backup", *arguments, status=1).stderr


def test_asking_for_the_folder_changes_nothing_and_a_missing_disk_is_named(root, session, tmp_path):
    root.close()
    usual, disk = kxenctl_json("backup", "folder"), tmp_path / "disk"
    kxenctl_json("backup", "folder", disk)
    assert kxenctl_json("backup", "folder") == {"folder": str(disk)}
    assert kxenctl("backup", "list").stderr == ""
    shutil.rmtree(disk)
    assert "is not there" in kxenctl("backup", "list").stderr
    assert kxenctl_json("backup", "folder", "--usual") == usual


def test_a_restore_into_the_root_itself_is_refused(root, session, data_dir):
    backup = root.backups.create()
    inside = data_dir / "copy"
    result = kxenctl("backup", "restore", backup.id, "--into", inside, status=1)
    assert ("inside your data folder" in result.stderr, inside.exists()) == (True, False)


def test_damage_is_named_once_and_marked_in_the_list(root, session, data_dir):
    (data_dir / "cache").mkdir(exist_ok=True)
    flip(root.backups.create().path, b"directory")
    assert kxenctl("backup", "verify", status=1).stdout.count(f"{session}.json") == 1
    assert "partly damaged" in kxenctl("backup", "list").stdout
