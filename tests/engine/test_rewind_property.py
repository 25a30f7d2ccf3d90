"""A rewind takes back all that the turn did and nothing else, and Undo takes back the rewind."""

import os
import shutil
import stat
import sys
from itertools import count

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from kxen_desktop.cancel import CancelToken
from tests.support.data import git, say

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes and links")

NAMES = st.sampled_from(["a", "b.log", "d", "d/a", "d/b.log", "d/e", "d/e/a", "up", "up/a", "é :*"])
RULES = st.lists(st.sampled_from(["*.log", "up/", "/a", "e/", "a"]), max_size=2).map("\n".join)
STEPS = st.lists(
    st.one_of(
        st.tuples(st.sampled_from(["write", "tool"]), NAMES, st.sampled_from(["", "1", "2\r\n"])),
        st.tuples(st.sampled_from(["folder", "remove", "link"]), NAMES, st.just("d")),
        st.tuples(st.just("mode"), NAMES, st.sampled_from([0o700, 0o755, 0o775, 0o640])),
        st.tuples(st.just("write"), st.sampled_from([".gitignore", "d/.gitignore"]), RULES),
    ),
    min_size=3,
    max_size=9,
)
_numbers = count()


def picture(workspace):
    """Return each path's kind, permissions and content. A folder's name ends in a slash."""
    found = {}
    for folder, folders, files in os.walk(workspace):
        for path in (workspace / folder / it for it in (*folders, *files)):
            name, mode = path.relative_to(workspace).as_posix(), path.lstat().st_mode
            if stat.S_ISLNK(mode):
                found[name] = path.readlink()
            elif stat.S_ISDIR(mode):
                found[name + "/"] = mode
            else:
                found[name] = mode, path.read_bytes()
    return found


def parents(name):
    parts = name.rstrip("/").split("/")
    return ["/".join(parts[:end]) + "/" for end in range(1, len(parts))]


def ignored_by(outer, before):
    """Return a test that does not ask git, as the code under test does."""

    def is_ignored(name):
        for path in (*parents(name), name):
            rules = [(outer, f"web/{path}")]
            for folder in ("", *parents(path)):
                if content := before.get(folder + ".gitignore"):
                    rules.append((content[1].decode(), path.removeprefix(folder)))
            if any(GitIgnoreSpec.from_lines(it.split()).match_file(at) for it, at in rules):
                return True
        return False

    return is_ignored


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def perform(workspace, steps, before_tool=lambda name: None):
    for action, name, value in steps:
        path = workspace / name
        if any((workspace / it).is_symlink() or (workspace / it).is_file() for it in parents(name)):
            continue
        if action == "mode":
            if path.exists() and not path.is_symlink():
                path.chmod(value | 0o700 * path.is_dir())
        elif action == "remove":
            remove(path)
        elif action != "tool" or not (path.is_dir() or path.is_symlink()):
            if action == "tool":
                before_tool(name)
            remove(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            if action == "folder":
                path.mkdir()
            elif action == "link":
                path.symlink_to(value)
            else:
                path.write_bytes(value.encode())


@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(outer=RULES, start=STEPS, work=STEPS)
@example(
    "",
    [("write", "b.log", "1")],
    [("write", ".gitignore", "*.log"), ("write", "b.log", "2"), ("write", "d/b.log", "")],
)
@example(
    "", [("write", ".gitignore", "up/"), ("write", "up/a", "1")], [("remove", ".gitignore", "")]
)
@example("up/", [("folder", "d/e", "")], [("link", "d", "d"), ("tool", "up/a", "1")])
def test_a_rewind_takes_back_all_that_the_turn_did_and_nothing_else(
    root, engine, tmp_path, outer, start, work
):
    (workspace := tmp_path / str(next(_numbers)) / "web").mkdir(parents=True)
    git(workspace.parent, "init", "-q", "--template=")
    (workspace.parent / ".gitignore").write_text(outer)
    perform(workspace, start)
    session = root.sessions.create(str(workspace)).id
    prompt = say(root, session, "prompt").id
    root.checkpoints.of(str(workspace)).checkpoint(prompt, 0, CancelToken())
    before, touched = picture(workspace), {}

    def before_tool(name):
        root.checkpoints.keep_before_change(str(workspace), name)
        for it in (name, *parents(name)):
            touched.setdefault(it, picture(workspace).get(it))

    perform(workspace, work, before_tool)
    after, is_ignored = picture(workspace), ignored_by(outer, before)
    journal = engine.files.rewind(session, None, engine.files.preview(session, prompt).files)

    # What is ignored stays, but for what a file tool did. The rest is as it was.
    expected = {name: it for name, it in before.items() if not is_ignored(name)}
    staying = {name: it for name, it in after.items() if is_ignored(name) and name not in touched}
    for name in list(staying):
        staying |= {it: after[it] for it in parents(name)}
    expected |= {name: it for name, it in touched.items() if it and is_ignored(name)}
    for name in expected.copy():
        expected |= {it: touched[it] for it in parents(name) if it not in expected}
    rewound = picture(workspace)
    for name in staying:  # An ignored file keeps its place, and the user is told what gave way.
        rival = name.removesuffix("/") if name.endswith("/") else name + "/"
        for lost in [it for it in expected if it == rival or rival in parents(it)]:
            assert lost in journal.left_alone
            del expected[lost]
    assert rewound == staying | expected

    if journal.files:
        root.rewinds.undo(session)
    assert picture(workspace) == after
