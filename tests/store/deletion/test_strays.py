"""What belongs to a session outside its own folder goes to the trash with it, and comes back."""

import shutil

import pytest

from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.recovery.kept_copies import keep_copy, set_aside
from kxen_desktop.store.sessions.records import ToolCallPart, new_message
from kxen_desktop.store.workflows.journal import EntryDetail
from tests.support.data import files_in, write

SECRET = "only in this session"


@pytest.fixture
def before(root, session, data_dir):
    """The session gets one of each, and another session gets a journal."""
    call = ToolCallPart(name="workflow", input="", output=SECRET, args={"run_id": "kxen’s"})
    root.sessions.append(new_message(session, "assistant", [call]))
    root.workflows().journal(session, "kxen’s").finish("key", 0, SECRET)
    ours = root.workflows().journal(session, "ours")
    ours.start("key", 0, EntryDetail(session_id=session, title=SECRET))
    keep_copy(root.storage, ours.path)
    root.workflows().journal("ses_other", "ours").finish("key", 0, f'"session_id":"{session}"')
    root.fs.append(root.sessions.paths(session).log, b"{torn")
    root.recovery.repair(session)
    keep_copy(root.storage, write(data_dir / "teams" / session / "history/a.jsonl", SECRET))
    set_aside(root.storage, write(root.sessions.paths(session).desktop / "options.json", SECRET))
    root.notifications.add(SECRET, session)
    return holding_the_secret(data_dir)


def holding_the_secret(folder):
    return {name: it for name, it in files_in(folder).items() if SECRET.encode() in it}


def test_nothing_stays_behind_and_all_comes_back(before, root, session, data_dir, trash):
    root.deletions.delete(session)
    assert (holding_the_secret(data_dir), root.findings()) == ({}, [])
    assert root.workflows().journal("ses_other", "ours").read()
    root.deletions.restore(session)
    assert (len(before), holding_the_secret(data_dir)) == (9, before)


def test_all_is_put_back_if_the_trash_refuses(before, root, session, data_dir, fs):
    fs.fail("trash", "")
    with pytest.raises(Invalid):
        root.deletions.delete(session)
    assert holding_the_secret(data_dir) == before


def test_a_session_that_kxen_restored_gets_its_journals_at_the_next_start(
    before, root, session, restart, trash
):
    root.deletions.delete(session)
    (bundle,), paths = trash.iterdir(), root.sessions.paths(session)
    for name, live in (
        ("artifacts", paths.artifacts),
        ("messages.jsonl", paths.log),
        ("meta.json", paths.meta),
    ):
        shutil.move(bundle / "session" / name, live)
    assert restart().workflows().journal(session, "kxen’s").read()["key"].result == SECRET
