import os

import pytest

from kxen_desktop.disk.paths import display_path, extended_windows_path
from kxen_desktop.store.base.errors import Damaged, Invalid, RootInUse
from kxen_desktop.store.base.gitignore import PROJECT_RULE, with_rule
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.workspaces import display_name
from tests.support.data import connect, read_json, say

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and links")


def test_the_default_root_is_made_and_ignored(scratch_home):
    with DataRoot(Layout.locate({})):
        agents = scratch_home / ".agents"
        assert sorted(path.name for path in (agents / "kxen").iterdir()) == [
            "cache",
            "instance.lock",
        ]
        assert (agents / ".gitignore").read_bytes() == b"/kxen/\n"


def test_a_custom_root_never_touches_its_parent_or_the_home(tmp_path, scratch_home):
    parent = tmp_path / "elsewhere"
    with DataRoot(Layout.locate({"KXEN_DATA_DIR": str(parent / "kxen")})):
        assert [path.name for path in parent.iterdir()] == ["kxen"]
    assert not list(scratch_home.iterdir())


def test_the_flag_beats_the_variable_and_single_paths_can_move(tmp_path):
    environment = {"KXEN_DATA_DIR": "ignored", "KXEN_SESSIONS_DIR": str(tmp_path / "s")}
    layout = Layout.locate(environment, str(tmp_path / "flag"))
    assert (layout / "usage.json", layout / "sessions") == (
        tmp_path / "flag/usage.json",
        tmp_path / "s",
    )


def test_an_empty_data_dir_is_refused():
    with pytest.raises(Invalid, match="KXEN_DATA_DIR is empty"):
        Layout.locate({"KXEN_DATA_DIR": ""})


@posix
def test_modes_are_private_and_are_put_back_at_each_start(root, restart, session, data_dir):
    say(root, session, "hello")
    connect(root, "http://localhost:1/v1")
    data_dir.chmod(0o755)
    restart()
    for name in (".", "cache", "sessions"):
        assert (data_dir / name).stat().st_mode & 0o777 == 0o700
    for name in ("auth.json", f"sessions/{session}.json", f"sessions/{session}.jsonl"):
        assert (data_dir / name).stat().st_mode & 0o777 == 0o600


def test_a_root_has_one_writer(root, stored):
    with pytest.raises(RootInUse):
        stored.claim()
    root.close()
    stored.claim()
    stored.close()


@pytest.mark.parametrize(
    "name",
    [
        "schedule.json",
        "config.toml",
        "auth.json",
        "usage.json",
        "usage-trend.json",
        "workspaces.json",
        "desktop/preferences.json",
    ],
)
def test_one_bad_file_is_kept_and_reported_and_the_rest_works(restart, data_dir, workspace, name):
    path = data_dir / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b'{"half')
    root = restart()
    session = root.sessions.create(root.workspaces.open(workspace))
    say(root, session.id, "still works")
    assert [(finding.kind, finding.subject) for finding in root.findings()] == [("damaged", name)]
    assert path.read_bytes() == b'{"half'


def test_a_format_from_a_newer_release_is_never_rewritten(root):
    root.preferences.path.parent.mkdir()
    root.preferences.path.write_text('{"version": 2}')
    with pytest.raises(Damaged, match="version"):
        root.preferences.set(appearance="dark")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"", b"/.agents/kxen/\n"),
        (b"a", b"a\n/.agents/kxen/\n"),
        (b"a\r\nb", b"a\r\nb\r\n/.agents/kxen/\r\n"),
        (b"  .kxen/ \nb\n.agents/kxen/\n", b"/.agents/kxen/\nb\n"),
        (b"\xef\xbb\xbf/.agents/kxen/", b"\xef\xbb\xbf/.agents/kxen/"),
        (b"# \xb2\xe2\xca\xd4\n", b"# \xb2\xe2\xca\xd4\n/.agents/kxen/\n"),
    ],
)
def test_the_ignore_rule_is_added_once_and_nothing_else_changes(before, after):
    assert with_rule(before, PROJECT_RULE) == after
    assert with_rule(after, PROJECT_RULE) == after


def test_a_workspace_is_ignored_only_inside_a_repository(root, workspace):
    root.workspaces.open(workspace)
    assert (workspace / ".agents" / "kxen").is_dir()
    assert not (workspace / ".gitignore").exists()
    (workspace.parent / ".git").write_text("gitdir: elsewhere")
    root.workspaces.open(workspace)
    assert (workspace / ".gitignore").read_bytes() == b"/.agents/kxen/\n"


@posix
def test_an_ignore_file_keeps_its_mode_and_a_linked_one_is_left_alone(root, workspace, tmp_path):
    (workspace / ".git").mkdir()
    ignore = workspace / ".gitignore"
    ignore.write_text("a\n")
    ignore.chmod(0o664)
    root.workspaces.open(workspace)
    assert ignore.stat().st_mode & 0o777 == 0o664

    ignore.unlink()
    (tmp_path / "other").write_text("b\n")
    ignore.symlink_to(tmp_path / "other")
    root.workspaces.open(workspace)
    assert ignore.read_text() == "b\n"
    assert "symbolic link" in root.findings()[0].reason


@posix
def test_workspaces_are_canonical_newest_first_and_twenty_at_most(root, tmp_path):
    for number in range(22):
        (tmp_path / f"w{number}").mkdir()
        root.workspaces.open(tmp_path / f"w{number}")
    (tmp_path / "link").symlink_to(tmp_path / "w5")
    assert root.workspaces.open(tmp_path / "link") == str((tmp_path / "w5").resolve())
    names = [display_name(entry["path"]) for entry in read_json(root.workspaces.path)]
    assert names == ["w5"] + [f"w{number}" for number in range(21, 1, -1) if number != 5]


def test_a_missing_folder_is_named(root, tmp_path):
    with pytest.raises(Invalid, match="gone does not exist"):
        root.workspaces.open(tmp_path / "gone")
    assert not (tmp_path / "gone").exists()


@pytest.mark.parametrize("path", [r"C:\src\demo", r"\\server\share\demo"])
def test_windows_paths_are_stored_extended_and_shown_plain(path):
    stored = extended_windows_path(path)
    assert stored.startswith("\\\\?\\")
    assert (display_path(stored), display_name(stored)) == (path, "demo")
