"""Without a library that Qt needs, the program says which package holds it."""

import ctypes
import sys

import pytest

from kxen_desktop.ui.main import main
from kxen_desktop.ui.system_libraries import what_to_install
from tests.support.data import write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Qt brings all it needs")


@pytest.fixture
def missing(monkeypatch, tmp_path):
    """The desktop runs X11 and has dnf. The test names the libraries that it lacks."""
    names = set()

    def load(name):
        if name in names:
            raise OSError(f"{name}: cannot open shared object file")

    monkeypatch.setattr(ctypes, "CDLL", load)
    write(tmp_path / "bin/dnf", "").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("DISPLAY", "unused")
    for name in ("QT_QPA_PLATFORM", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    return names


def test_the_start_ends_with_the_command_to_run(missing, capsys):
    missing |= {"libxcb-cursor.so.0", "libEGL.so.1"}
    assert main([]) == 1
    assert "sudo dnf install libglvnd-egl xcb-util-cursor\n" in capsys.readouterr().err


@pytest.mark.parametrize(
    "setting", [("WAYLAND_DISPLAY", "unused"), ("QT_QPA_PLATFORM", "offscreen")]
)
def test_x11s_libraries_are_not_asked_for_where_qt_can_do_without(missing, monkeypatch, setting):
    missing.add("libxcb-cursor.so.0")
    monkeypatch.setenv(*setting)
    assert what_to_install() == ""
