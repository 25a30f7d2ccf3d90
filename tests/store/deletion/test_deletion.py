import errno
import shutil

import pytest

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.sessions.fork import fork
from tests.support.data import (
    BLOCKED,
    EXPECTED,
    LABELS,
    MODEL,
    SAMPLE_FINDINGS,
    SAMPLES,
    copy_sample,
    files_in,
    make_link,
    read_json,
    say,
    spent,
    texts,
)

SAMPLE = LABELS["deleted_parent"]


def comparable(data_dir):
    """The JSON lists and maps that a restore adds to may come back in another order."""
    files = files_in(data_dir)
    files.pop("desktop/deleted-usage.json", None)
    files.pop("notifications.json")
    files.pop("consolidate.json")
    files["usage.json"] = read_json(data_dir / "usage.json")
    files["schedule.json"] = sorted(read_json(data_dir / "schedule.json"), key=lambda it: it["id"])
    return {name: data for name, data in files.items() if not name.startswith("consolidation-")}


def test_a_bundle_that_kxen_made_is_imported_at_start_up(kxen_data, root, restart):
    copy_sample("deleted", root.deletions.folder)
    root = restart()
    expected = EXPECTED["deleted_bundles_after_restore"][SAMPLE]
    assert root.sessions.cursor(SAMPLE) == expected["cursor"]
    assert root.sessions.meta(SAMPLE).title == expected["title"]
    assert [it.text for it in root.queues.read(SAMPLE).items] == ["顺便补一个并发测试"]
    assert root.usage.ledger.entry(SAMPLE).input == 20663
    assert SAMPLE in [job.session_id for job in root.schedules.read()]
    assert (kxen_data / "goals/goal_429410ae90814ea6a923b2c3d3628578.json").exists()
    assert (kxen_data / "teams" / SAMPLE / "tasks.json").exists()
    assert list(root.deletions.folder.iterdir()) == []
    assert [it.subject for it in root.findings()] == SAMPLE_FINDINGS


@pytest.mark.parametrize(
    "label", ["team_and_goals", "queue", "all_part_types", "compacted_chinese", "legacy"]
)
def test_through_the_real_trash_and_back(kxen_data, root, trash, label):
    root.knowledge.consolidation.settle(BLOCKED)  # As deleting it would.
    session, before = LABELS[label], comparable(kxen_data)
    root.deletions.delete(session)
    assert [it.name for it in trash.iterdir()] == [f"{session}.kxen-session"]
    left = [
        name
        for name, data in files_in(kxen_data).items()
        if session in name or session.encode() in data
    ]
    assert [name for name in left if not name.startswith(("desktop/", "sessions/ses_"))] == []
    assert [it.session_id for it in root.deletions.in_trash()] == [session]

    root.deletions.restore(session)
    after = comparable(kxen_data)
    assert (after, list(trash.iterdir())) == (before, [])
    assert {it.subject for it in root.findings()} == {*SAMPLE_FINDINGS} - {session}


def test_spending_stays_visible_and_counts_once(root, session, trash):
    root.usage.settle(
        root.usage.report(root.usage.start(root.usage.prepare(session, MODEL)), 100, 7)
    )
    root.usage.start(root.usage.prepare(session, MODEL))
    root.deletions.delete(session)
    gone = root.deleted_spending.totals()
    assert (spent(root), (gone.input, gone.output, gone.unmetered_calls)) == (
        (0, 0, 0),
        (100, 7, 1),
    )
    root.deletions.restore(session)
    assert (spent(root), root.deleted_spending.totals().sessions) == ((100, 7, 1), 0)


def test_branches_outlive_their_parent_and_nothing_expires(
    root, session, trash, restart, monkeypatch
):
    branch = fork(root.sessions, session, say(root, session, "first").id)
    root.deletions.delete(session)
    say(root, branch.id, "second")
    monkeypatch.setattr("time.time_ns", lambda: 4 * 10**18)
    root = restart()
    root.deletions.restore(session)
    assert (texts(root, session), texts(root, branch.id)) == (["first"], ["first", "second"])
    assert root.sessions.meta(branch.id).parent_id == session


def test_with_no_trash_the_session_stays(root, session, fs):
    say(root, session, "kept")
    before = files_in(root.layout.root)
    fs.fail("trash", ".kxen-session", errno.EACCES)
    with pytest.raises(KxenError, match="The session is kept"):
        root.deletions.delete(session)
    assert files_in(root.layout.root) == before
    say(root, session, "and works")


def test_a_conflict_changes_nothing_and_is_a_finding(root, session, trash, restart, tmp_path):
    say(root, session, "first")
    root.deletions.delete(session)
    copy = shutil.copytree(trash / f"{session}.kxen-session", tmp_path / "copy")
    root.deletions.restore(session)
    say(root, session, "second")
    shutil.copytree(copy, root.deletions.folder / f"{session}.kxen-session")
    before = files_in(root.layout.root)
    root = restart()
    assert files_in(root.layout.root) == before
    assert [it.kind for it in root.findings()] == ["conflict"]


def test_a_damaged_session_goes_and_comes_back_as_it_is(root, session, trash):
    paths = root.sessions.paths(session)
    for path in (paths.meta, paths.log, paths.queue):
        path.write_bytes(b"{ broken")
    root.deletions.delete(session)
    root.deletions.restore(session)
    assert {path.read_bytes() for path in (paths.meta, paths.log, paths.queue)} == {b"{ broken"}


@pytest.mark.parametrize("fault", ["no manifest", "link", "unknown file", "newer"])
def test_a_bundle_that_cannot_be_restored_whole_is_refused(root, tmp_path, fault):
    bundle = copy_sample("deleted", tmp_path / "picked") / f"{SAMPLE}.kxen-session"
    manifest = bundle / "manifest.json"
    if fault == "no manifest":
        manifest.unlink()
    elif fault == "link":
        make_link(bundle / "team" / "link", tmp_path)
    elif fault == "unknown file":
        (bundle / "future.json").write_text("{}")
    else:
        manifest.write_bytes(manifest.read_bytes().replace(b'"version": 1', b'"version": 2'))
    with pytest.raises(KxenError, match="cannot be read"):
        root.deletions.restore_from(bundle)
    assert files_in(root.layout.root) == {}


@pytest.mark.parametrize("maker", ["kxen", "ours"])
def test_a_bundle_that_is_half_copied_back_waits_for_the_rest(root, session, trash, maker):
    if maker == "ours":
        say(root, session, "first")
        root.deletions.delete(session)
        shutil.move(trash / f"{session}.kxen-session", root.deletions.folder)
    else:
        session = SAMPLE
        copy_sample("deleted", root.deletions.folder)
    log = root.deletions.folder / f"{session}.kxen-session/session/messages.jsonl"
    whole = log.read_bytes()
    log.write_bytes(whole[:100])
    root.deletions.recover()
    (finding,) = root.findings()
    assert "restore" in [it.name for it in finding.remedies]
    log.write_bytes(whole)
    root.deletions.recover()
    assert (root.sessions.paths(session).log.read_bytes(), root.findings()) == (whole, [])


def test_importing_a_bundle_again_rolls_nothing_back(root):
    copy_sample("deleted", root.deletions.folder)
    root.deletions.recover()
    root.queues.drop(SAMPLE, root.queues.read(SAMPLE).items[0].id)
    root.usage.settle(root.usage.report(root.usage.start(root.usage.prepare(SAMPLE, MODEL)), 1, 1))
    before = files_in(root.layout.root)
    root.deletions.restore_from(SAMPLES / "deleted" / f"{SAMPLE}.kxen-session")
    assert files_in(root.layout.root) == before
