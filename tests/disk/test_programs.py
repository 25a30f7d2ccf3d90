import os
import sys

import pytest

from kxen_desktop.disk.programs import adopt_login_path

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="a POSIX login shell")


def test_the_login_shells_path_is_adopted_despite_a_chatty_profile(scratch_home, monkeypatch):
    (scratch_home / ".profile").write_text('printf "Welcome"; sleep 3 &\nexport PATH="/my tools"\n')
    monkeypatch.setenv("SHELL", "/bin/sh")
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    adopt_login_path()
    assert os.environ["PATH"] == "/my tools:/usr/bin:/bin"


def test_without_a_shell_the_usual_folders_are_added(monkeypatch):
    monkeypatch.setenv("SHELL", "/missing")
    monkeypatch.setenv("PATH", "/usr/bin")
    adopt_login_path()
    assert os.environ["PATH"] == "/opt/homebrew/bin:/usr/local/bin:/usr/bin"
