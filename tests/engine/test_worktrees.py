"""A worktree's work comes back whole, merged with the workspace's own, and its end is clean."""

from pathlib import Path

import pytest

from kxen_desktop.engine.workspace.files import Span
from kxen_desktop.store.base.errors import Invalid
from tests.support.data import commit_all, git, needs_git
from tests.support.mcp_server import stdio


@pytest.fixture
def apart(engine, session, workspace):
    needs_git()
    (workspace / "cart.py").write_bytes(b"def total():\n    return 1\n")
    (workspace / "logo").write_bytes(b"\0old")
    commit_all(workspace)
    return engine.files.start_in_worktree(session)


def put(folder, **files):
    for name, content in files.items():
        Path(folder, name.replace("_", ".")).write_bytes(content)


@pytest.mark.parametrize("is_committed", [True, False])
def test_changes_near_each_other_are_merged(engine, apart, workspace, is_committed):
    put(apart.directory, cart_py=b"def total():\n    return 2\n", same=b"alike", new=b"new")
    put(workspace, cart_py=b"import math\ndef total():\n    return 1\n", same=b"alike")
    if is_committed:
        commit_all(workspace)
    engine.files.bring_back(apart.id)
    assert (workspace / "cart.py").read_bytes() == b"import math\ndef total():\n    return 2\n"
    assert (workspace / "new").read_bytes() == b"new"
    assert not git(workspace, "diff", "--cached")
    assert engine.files.changes(apart.id, Span.WORKTREE).changes == []


def test_a_conflict_is_named_and_changes_nothing(engine, apart, workspace):
    put(apart.directory, cart_py=b"def total():\n    return 2\n", logo=b"\0a", new=b"new")
    put(workspace, cart_py=(mine := b"def total():\n    return 3\n"), logo=b"\0b")
    with pytest.raises(Invalid, match=r"(?s)places in:\ncart\.py, logo\n.*git merge kxen/\d"):
        engine.files.bring_back(apart.id)
    assert ((workspace / "cart.py").read_bytes(), (workspace / "new").exists()) == (mine, False)


def test_what_was_brought_back_and_discarded_is_offered_again(engine, apart, workspace):
    put(apart.directory, tax_py=b"rate = 1\n", cart_py=b"changed\n", kept=b"kept\n")
    engine.files.bring_back(apart.id)
    (workspace / "tax.py").unlink()
    git(workspace, "checkout", "cart.py")
    put(workspace, kept=b"kept, and edited\n")
    put(apart.directory, use_py=b"import tax\n")
    offered = [it.path for it in engine.files.changes(apart.id, Span.WORKTREE).changes]
    assert offered == ["cart.py", "tax.py", "use.py"]
    assert engine.files.bring_back(apart.id) == 3
    assert (workspace / "tax.py").read_bytes() == b"rate = 1\n"
    assert (workspace / "kept").read_bytes() == b"kept, and edited\n"


def test_removing_it_ends_its_servers_and_new_sessions_start_in_the_workspace(
    engine, root, session, apart, trash
):
    root.mcp.add({"a": stdio()})
    (server,) = root.mcp.servers(apart.directory)
    engine.mcp.start(server)
    assert engine.mcp.any_started
    engine.files.remove_worktree(apart.id)
    assert not engine.mcp.any_started
    made = engine.chat.new_session(Path(apart.directory))
    assert made.directory == root.sessions.meta(session).directory
