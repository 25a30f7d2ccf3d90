"""What a notification quotes stays text."""

import os
import sys

import pytest

from tests.support.data import write


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has notify-send")
def test_escape_codes_and_markup_stay_text(app, stored, tmp_path, monkeypatch):
    said = tmp_path / "said"
    script = f'#!/bin/sh\nprintf %s "$5" > {said}.new; mv {said}.new {said}\n'
    write(tmp_path / "bin/notify-send", script).chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    stored.preferences.set(system_notifications=True)
    app.window.notifier.notify("\x1b[2J <img src=a> \\074b\\076", "")
    app.wait(said.exists)
    assert said.read_text("utf-8") == "\ufffd[2J &lt;img src=a&gt; \\\\074b\\\\076"
    assert "\x1b" not in stored.notifications.read()[0].text
