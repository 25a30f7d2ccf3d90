"""What Windows opens to a command is planned in the same way on every system."""

import sys
from pathlib import Path

import pytest

from kxen_desktop.tools.sandbox.openings import Openings, settle
from kxen_desktop.tools.sandbox.policy import SandboxPolicy
from tests.support.data import write

FILES = (
    *("src/a.py", "src/tool.EXE", ".env", ".git/config", ".git/index", ".git/hooks/a"),
    *("node_modules/a/index.js", "node_modules/.cache/b"),
)
USUALLY_OPEN = {
    ".",
    "src",
    "src/a.py",
    "node_modules",
    "node_modules/.cache",
    "node_modules/.cache/b",
}


class RememberedLabels:
    def __init__(self, top):
        self.top, self.low, self.closed = top, set(), []

    def open(self, path):
        self.low.add(self._name(path))

    def close(self, path):
        self.low.remove(self._name(path))
        self.closed.append(self._name(path))

    def is_open(self, path):
        return self._name(path) in self.low

    def _name(self, path):
        return Path(path).relative_to(self.top).as_posix()


@pytest.fixture
def labels(workspace):
    for name in FILES:
        write(workspace / name, "")
    return RememberedLabels(workspace)


@pytest.fixture
def openings(workspace, tmp_path):
    def planned(more=None):
        locked = [it for it in (".git", ".git/config", ".git/hooks") if it != more]
        return Openings(
            SandboxPolicy(
                workspace,
                tmp_path / "own/tmp",
                [tmp_path / "own/cache", *([workspace / more] if more else [])],
                read_only=[workspace / it for it in locked],
                hidden=[workspace / ".env", tmp_path],
            )
        )

    return planned


def test_git_secrets_programs_and_packages_stay_closed(workspace, openings, labels):
    usual = openings()
    settle(usual.roots, [usual], labels)
    assert labels.low == USUALLY_OPEN
    assert {Path(it).relative_to(workspace).as_posix() for it in usual} == USUALLY_OPEN
    assert ([it.name for it in usual.own], usual.roots) == (["tmp", "cache"], [workspace])


def test_only_what_an_open_folder_holds_is_held_in_place(openings):
    assert [it.name for it in openings().to_hold] == [".git", ".env"]
    assert [it.name for it in openings(".git").to_hold] == ["config", "hooks", ".env"]


def test_the_end_closes_what_the_command_made_too_and_each_folder_last(workspace, openings, labels):
    settle([workspace], [openings()], labels)
    for name in ("src/made.exe", "node_modules/new"):
        write(workspace / name, "")
        labels.low.add(name)
    settle([workspace], [], labels)
    assert (labels.low, labels.closed[-1]) == (set(), ".")
    assert labels.closed.index("src") > labels.closed.index("src/made.exe")


@pytest.mark.parametrize(
    ("folder", "opened"),
    [
        (".git", {".git", ".git/index"}),
        ("node_modules", {"node_modules/a", "node_modules/a/index.js"}),
    ],
)
def test_one_more_folder_is_open_only_while_some_command_needs_it(openings, labels, folder, opened):
    server, wider = openings(), openings(folder)
    settle(wider.roots, [server, wider], labels)
    assert labels.low == USUALLY_OPEN | opened
    settle(wider.roots, [server], labels)
    # The server may itself have installed a package, so that waits for its end.
    assert labels.low == USUALLY_OPEN | (set() if folder == ".git" else opened)
    settle(server.roots, [], labels)
    assert labels.low == set()


def test_the_next_command_closes_what_a_crash_left_open(workspace, openings, labels):
    settle([workspace], [openings(".git")], labels)
    settle([workspace], [openings()], labels)
    assert labels.low == USUALLY_OPEN


@pytest.mark.skipif(sys.platform == "win32", reason="A junction has a test of its own")
def test_a_link_is_not_followed(workspace, openings, labels, scratch_home):
    write(scratch_home / "notes", "")
    (workspace / "out").symlink_to(scratch_home)
    settle([workspace], [openings()], labels)
    assert labels.low == USUALLY_OPEN | {"out"}
