"""A backup or a mounted disk can be browsed, and nothing in it changes."""

import errno
import sys

import pytest

from kxen_desktop.cli.main import main
from kxen_desktop.store.base.errors import RootReadOnly
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from tests.support.data import made_read_only

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="a folder has no read-only mode")


def test_each_reading_command_says_what_it_says_of_a_writable_root(kxen_data, workspace, capfd):
    session = next(iter(DataRoot(Layout(kxen_data)).sessions.catalog().sessions)).id
    commands = [
        *(f"{it} list" for it in ("session", "recovery", "trust", "bot", "goal", "schedule")),
        *(f"{it} {session}" for it in ("session show", "session export", "recovery inspect")),
        *("search e", "usage", "bot runs", f"team show {session}"),
    ]

    def answers():
        return [(main(it.split()), capfd.readouterr()) for it in commands]

    with made_read_only(kxen_data):
        read_only = answers()
        assert (main(["doctor"]), capfd.readouterr().err) == (0, "")
        assert main(["session", "delete", session]) == 1
        assert "is read-only" in capfd.readouterr().err
    assert read_only == answers()


@pytest.mark.parametrize("number", [errno.EROFS, errno.EACCES])
def test_a_disk_that_tells_only_when_it_is_written_to_is_read_only_too(kxen_data, fs, number):
    fs.fail("lock", "instance.lock", number)
    with pytest.raises(RootReadOnly):
        DataRoot(Layout(kxen_data), fs).claim()
