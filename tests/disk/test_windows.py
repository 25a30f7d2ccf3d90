"""What Windows does differently. Most of these hold everywhere, so they run everywhere."""

import sys
import threading
from unittest import mock

import pytest

from kxen_desktop.disk.durable import make_folders, replace_file
from kxen_desktop.disk.local import LocalFileSystem
from kxen_desktop.disk.paths import is_reserved_on_windows
from kxen_desktop.disk.trees import remove_tree
from tests.support.processes import UNDER_WINE, kxenctl

fs = LocalFileSystem()


def test_a_long_path_works_and_keeps_every_byte(tmp_path):
    folder = tmp_path.joinpath(*["文件夹" * 12] * 9)
    make_folders(fs, folder)
    for data in (b"old", b"a\nb\r\n\x1a"):
        replace_file(fs, folder / "a", data)
    fs.append(folder / "a", b"\n")
    assert (fs.names(folder), fs.read(folder / "a")) == (["a"], b"a\nb\r\n\x1a\n")
    remove_tree(fs, tmp_path / ("文件夹" * 12))


def test_a_reader_stops_neither_an_append_nor_a_move(tmp_path):
    fs.create(tmp_path / "log", b"old")
    with fs.open(tmp_path / "log") as reader:
        fs.append(tmp_path / "log", b"er")
        fs.rename(tmp_path / "log", tmp_path / "moved")
        assert reader.read() == b"older"


def test_a_file_that_another_program_has_open_is_replaced_once_it_lets_go(tmp_path):
    fs.create(tmp_path / "log", b"old")
    threading.Timer(0.05, (tmp_path / "log").open("rb").close).start()
    replace_file(fs, tmp_path / "log", b"new")
    assert fs.read(tmp_path / "log") == b"new"


@pytest.mark.skipif(UNDER_WINE, reason="Wine 8 has no POSIX renames")
def test_our_own_reader_does_not_stop_a_replacement(tmp_path):
    fs.create(tmp_path / "log", b"old")
    with fs.open(tmp_path / "log") as reader:
        replace_file(fs, tmp_path / "log", b"new")
        assert (reader.read(), fs.read(tmp_path / "log")) == (b"old", b"new")


def test_a_read_only_file_can_be_removed(tmp_path):
    fs.create(tmp_path / "object", b"", 0o444)
    fs.unlink(tmp_path / "object")
    assert fs.stamp(tmp_path / "object") is None


def test_keys_are_private_and_are_made_so_again(root, restart):
    path = root.settings.credentials.path
    fs.create(path, b"{}", 0o644)
    if not fs.others_can_read(path):
        pytest.skip("the scratch folder keeps every file private")
    root = restart()
    assert ([it.kind for it in root.findings()], fs.others_can_read(path)) == (["exposed"], False)
    replace_file(fs, path, b"{}")
    assert not fs.others_can_read(path)


def test_reserved_names():
    reserved = ["nul", "CON.txt", "com1 .tar.gz", "a.txt:stream", "dot.", "space ", "what?"]
    plain = ["null", "console.txt", "com10", ".env", "..", "总计.py"]
    assert [it for it in reserved + plain if is_reserved_on_windows(it)] == reserved


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows spells one folder in many ways")
def test_one_folder_has_one_stored_name(root, workspace):
    spellings = (str(workspace).upper(), workspace.as_posix() + "/", f"\\\\?\\{workspace}")
    assert {root.workspaces.canonical(type(workspace)(it)) for it in spellings} == {
        f"\\\\?\\{workspace}"
    }


def test_output_is_utf8_whatever_the_code_page(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    (tmp_path / "项目").mkdir()
    output = kxenctl("session", "new", "--workspace", tmp_path / "项目", "--json").stdout
    assert ("项目" in output, "\r" in output) == (True, False)


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows erases what it cannot recycle")
def test_a_drive_without_a_recycle_bin_keeps_its_file(tmp_path, monkeypatch):
    from kxen_desktop.disk import windows

    fs.create(tmp_path / "a", b"")
    assert windows.has_recycle_bin(tmp_path / "a")
    monkeypatch.setattr(windows._kernel, "GetDriveTypeW", lambda _: 4)  # A network drive.
    with pytest.raises(OSError, match="Recycle Bin"):
        fs.trash(tmp_path / "a")
    assert fs.stamp(tmp_path / "a")


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows recycles through COM")
def test_a_shell_that_fails_is_an_os_error_and_the_file_stays(tmp_path):
    import pywintypes

    fs.create(tmp_path / "a", b"")
    failure = pywintypes.com_error(-2147221164, "Class not registered", None, None)
    with (
        mock.patch("pythoncom.CoCreateInstance", side_effect=failure),
        pytest.raises(OSError, match="not registered"),
    ):
        fs.trash(tmp_path / "a")
    assert fs.stamp(tmp_path / "a")
