"""What is backed up comes back equal, whatever happened to the root or to the backups."""

import errno
import random
import re
import shutil
import subprocess
import sys
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.backups.browsing import bring_back, contents_of_backup
from kxen_desktop.engine.backups.moving import missing_workspaces, repoint
from kxen_desktop.engine.backups.restoring import KEPT_KNOWLEDGE, PartlyDamaged
from kxen_desktop.engine.backups.routine import back_up_if_due, backup_of_lost_root
from kxen_desktop.store.backups.archive import BackupDamaged
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.results import CallStatus
from tests.support.backups import days_ago, flip, restored
from tests.support.data import (
    calls,
    copy_sample,
    files_in,
    in_trend,
    make_link,
    pay,
    say,
    spent,
    texts,
    write,
)
from tests.support.model_server import Call
from tests.support.protocols import take


@pytest.fixture
def new(tmp_path):
    return tmp_path / "new"


def data_in(folder):
    left_out = re.compile(r"cache/|auth|mcp|models-catalog|desktop/backup-state|.*tool-home")
    return {name: it for name, it in files_in(folder).items() if not left_out.match(name)}


def test_kxens_whole_root_comes_back_byte_for_byte(data_dir, new):
    with DataRoot(Layout(copy_sample("kxen-root", data_dir))) as root:
        again = restored(root, root.backups.create(), new)
        assert data_in(new) == data_in(data_dir)
        with again:
            assert [it.subject for it in again.findings()] == [it.subject for it in root.findings()]


def test_one_message_costs_about_that_message(root, session, workspace, new):
    say(root, session, "x" * 2_000_000)
    for _ in range(100):
        root.sessions.create(str(workspace))
    first = root.backups.create()
    say(root, session, "one more")
    second = root.backups.create()
    assert second.path.stat().st_size < 8_000
    assert texts(restored(root, second, new), session) == texts(root, session)
    assert len(texts(restored(root, first, new.with_name("older")), session)) == 1


@pytest.mark.parametrize("size", [600_000, 11_000_000])
def test_a_log_that_was_changed_in_the_middle_and_grew_is_stored_anew(root, session, new, size):
    say(root, session, "before" + "." * size)
    root.backups.create()
    say(root, session, "grown")
    assert root.backups.create().path.stat().st_size < 8_000
    assert texts(restored(root, root.backups.all()[0], new / "a"), session)[1] == "grown"
    flip(root.sessions.paths(session).log, b"before")
    say(root, session, "more")
    assert texts(restored(root, root.backups.create(), new / "b"), session)[0].startswith("cefore")


def test_a_sessions_folders_are_followed_however_deep(root, session, workspace, new):
    folder = root.layout / "sessions" / session
    write(folder / "a/b/gone.txt", "gone")
    write(folder / "a/b/edited.txt", "before")
    root.backups.create()
    (folder / "a/b/gone.txt").unlink()
    write(folder / "a/b/edited.txt", "and after")
    write(folder / "a/b/c/new.txt", "new")
    write(folder / "a/half.tmp/left-out.txt", "temporary")
    (folder / "a/empty").mkdir()
    make_link(folder / "a/link", write(workspace / "outside/mine.txt", "not followed").parent)
    restored(root, root.backups.create(), new)
    again = new / "sessions" / session / "a"
    assert files_in(again) == {"b/edited.txt": b"and after", "b/c/new.txt": b"new"}
    assert (again / "empty").is_dir()


def test_a_log_that_is_linked_to_another_disk_is_backed_up(root, session, tmp_path, new):
    say(root, session, "Hello")
    log = root.sessions.paths(session).log
    make_link(log, log.rename(tmp_path / "moved.jsonl"))
    assert texts(restored(root, root.backups.create(), new), session) == ["Hello"]


def test_each_backup_counts_its_sessions(root, session, workspace, trash):
    others = [root.sessions.create(str(workspace)).id for _ in range(3)]
    assert root.backups.create().summary.sessions == 4
    say(root, session, "Hello")
    for other in others[:2]:
        root.deletions.delete(other)
    root.sessions.create(str(workspace))
    assert root.backups.create().summary.sessions == 3


def test_every_header_is_the_one_that_tarfile_writes(root):
    chance = random.Random(23)
    for length in range(1, 140):
        name = "".join(chance.choices("ab é中", k=length // 2)) + "x" * (length % 3) + "z"
        path = write(root.layout.root / "stray" / name, "." * chance.randrange(5000))
        path.chmod(chance.choice([0o600, 0o700]))
    data = (path := root.backups.create().path).read_bytes()
    with tarfile.open(path, encoding="utf-8") as archive:
        members = archive.getmembers()
    assert len(members) > 130
    for member in members:
        assert data[member.offset : member.offset_data] == member.tobuf(tarfile.GNU_FORMAT, "utf-8")


def live_a_year(root, session):
    """Take backups over 400 days of growing, rewritten and removed files. Return each's files."""
    states = {}
    for number, day in enumerate([*range(400, 20, -9), *range(20, -1, -1)]):
        with days_ago(day):
            say(root, session, f"day {day}")
            write(
                root.layout.root / f"stray/中文 {number % 5}.txt", "ab"[number % 2] * (number % 4)
            )
            (root.layout.root / f"stray/中文 {(number + 2) % 5}.txt").unlink(missing_ok=True)
            states[root.backups.create().id] = data_in(root.layout.root)
    return states


def test_thinning_keeps_days_weeks_and_months_and_each_still_restores(root, session, tmp_path):
    states, backups = live_a_year(root, session), root.backups.all()
    ages = [round((backups[0].created_at - it.created_at) / 86_400_000) for it in backups]
    assert ages[:7] == [*range(7)]
    assert 17 <= len(ages) <= 24
    assert 320 < ages[-1] < 370
    assert root.backups.verify(backups) == []
    for backup in backups:
        restored(root, backup, tmp_path / backup.id)
        assert data_in(tmp_path / backup.id) == states[backup.id]


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a POSIX shell")
def test_the_documented_script_opens_backups_without_the_app(root, session, new):
    live_a_year(root, session)
    page = (Path(__file__).parents[2] / "docs/backups.md").read_text("utf-8")
    script = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)[-1]
    new.mkdir()
    tars = sorted(it.path for it in root.backups.all())
    subprocess.run(["sh", "-ec", script, "sh", *tars], cwd=new, check=True)
    assert data_in(new / "root") == data_in(root.layout.root)


def test_the_backup_before_most_sessions_vanished_outlasts_thinning(root, session):
    with days_ago(60):
        root.backups.create()
        last_whole = root.backups.create()
        shutil.rmtree(root.sessions.folder)
        root.backups.create()
    for day in range(50, 0, -2):
        with days_ago(day):
            root.backups.create()
    assert last_whole.id in [it.id for it in root.backups.all()]


def test_a_root_that_starts_again_empty_is_offered_its_backups_and_thins_none(
    root, session, restart, workspace, tmp_path
):
    root.backups.choose_folder(tmp_path / "disk")
    with days_ago(500):
        good = root.backups.create()
    root.close()
    shutil.rmtree(root.layout.root)
    root = restart()
    back_up_if_due(root, CancelToken())
    assert [it.id for it in root.backups.all()] == [good.id] == [backup_of_lost_root(root).id]
    for day in range(450, 0, -30):
        with days_ago(day):
            assert root.backups.create().path.parent.parent == tmp_path / "disk"
    assert backup_of_lost_root(root).id == good.id


def test_roots_that_share_a_folder_do_not_mix_even_if_one_is_a_copy(root, session, tmp_path):
    root.backups.choose_folder(tmp_path / "disk")
    ours = root.backups.create()
    with DataRoot(Layout(shutil.copytree(root.layout.root, tmp_path / "copy/root"))) as other:
        other.backups.choose_folder(tmp_path / "disk")
        theirs = other.backups.create()
        assert (theirs.summary.parent, backup_of_lost_root(other)) == (None, None)
        assert [it.id for it in other.backups.all()] == [theirs.id]
    assert [it.id for it in root.backups.all()] == [ours.id]


def test_any_changed_byte_is_found(root, session):
    backup = root.backups.create()
    for at in range(0, backup.path.stat().st_size, 61):
        flip(backup.path, at)
        assert {it.id for it in root.backups.verify(root.backups.all())} == {backup.id}, at
        flip(backup.path, at)


def test_damage_is_named_is_not_restored_and_is_not_built_on(root, session, workspace, new):
    other = root.sessions.create(str(workspace)).id
    say(root, session, "x" * 40 + "needle")
    say(root, other, "fine")
    first, second = root.backups.create(), root.backups.create()
    flip(first.path, b"needle")
    log = f"root/sessions/{session}.jsonl"
    faults = {(it.id, it.path) for it in root.backups.verify(root.backups.all())}
    assert faults == {(first.id, str(first.path)), (first.id, log), (second.id, log)}
    with pytest.raises(PartlyDamaged, match=session):
        restored(root, second, new)
    assert not list(new.parent.glob("new*"))
    assert texts(restored(root, second, new, skip_damaged=True), other) == ["fine"]
    back_up_if_due(root, CancelToken())
    assert root.backups.verify([root.backups.create()]) == []


@pytest.mark.parametrize("harm", [Path.unlink, lambda it: it.write_bytes(it.read_bytes()[:-700])])
def test_a_lost_or_cut_parent_is_named_and_the_next_backup_is_whole(root, session, new, harm):
    first, second = root.backups.create(), root.backups.create()
    harm(first.path)
    assert second.id in [it.id for it in root.backups.verify(root.backups.all())]
    with pytest.raises(BackupDamaged, match=first.id):
        restored(root, second, new)
    assert restored(root, root.backups.create(), new).sessions.meta(session)


def test_a_full_disk_leaves_the_older_backups_and_nothing_else(root, session, fs):
    series = root.backups.create().path.parent
    before = files_in(series)
    say(root, session, "more")
    fs.fail("sync_file", ".tmp", errno.ENOSPC)
    with pytest.raises(KxenError, match="No space"):
        root.backups.create()
    assert files_in(series) == before


def test_a_file_that_cannot_be_read_keeps_its_last_state_and_is_named(root, session, fs, new):
    say(root, session, "first")
    root.backups.create()
    say(root, session, "second")
    fs.fail("open", f"{session}.jsonl")
    backup = root.backups.create()
    fs.mend()
    assert backup.summary.unread == [f"root/sessions/{session}.jsonl"]
    assert texts(restored(root, backup, new), session) == ["first"]


def test_a_restore_never_overwrites(root, session, new):
    personal = root.layout.personal
    for name in ("same", "edited", "gone"):
        write(personal / f"notes/{name}.md", name)
    backup = root.backups.create()
    write(personal / "notes/edited.md", "newer")
    (personal / "notes/gone.md").unlink()
    with pytest.raises(Invalid, match="never overwrites"):
        restored(root, backup, root.layout.root, personal)
    new.mkdir()
    restored(root, backup, new, personal)
    assert files_in(personal / "notes") == {
        "same.md": b"same",
        "edited.md": b"newer",
        "gone.md": b"gone",
    }
    assert files_in(new / KEPT_KNOWLEDGE) == {"notes/edited.md": b"edited"}


def test_what_variables_and_links_put_elsewhere_comes_back_in_its_usual_place(
    tmp_path, workspace, new
):
    layout = Layout(tmp_path / "a", moved={"sessions": tmp_path / "elsewhere"})
    write(tmp_path / "dotfiles/notes/a.md", "A note")
    layout.personal.mkdir()
    make_link(layout.personal / "notes", tmp_path / "dotfiles/notes")
    make_link(layout.personal / "notes/loop", tmp_path / "dotfiles")
    with DataRoot(layout) as root:
        make_link(layout / "config.toml", write(tmp_path / "dotfiles/kxen.toml", "# mine\n"))
        say(root, session := root.sessions.create(str(workspace)).id, "Hello")
        assert texts(restored(root, root.backups.create(), new, tmp_path / "b"), session) == [
            "Hello"
        ]
    assert (new / "config.toml").read_text() == "# mine\n"
    assert files_in(tmp_path / "b") == {"notes/a.md": b"A note"}


def test_backups_taken_amid_writes_are_each_one_instant(root, session, workspace, tmp_path):
    stop = threading.Event()

    def work():
        while not stop.is_set():
            say(root, made := root.sessions.create(str(workspace)).id, "Hello")
            say(root, session, made)
            pay(root, session)

    with ThreadPoolExecutor() as pool:
        working = pool.submit(work)
        try:
            backups = [root.backups.create() for _ in range(12)]
        finally:
            stop.set()
        working.result()
    for backup in backups:
        with restored(root, backup, tmp_path / backup.id) as again:
            again.check_everything(CancelToken(), lambda *_: None)
            named = texts(again, session)
            assert again.findings() == []
            assert all(texts(again, it) == ["Hello"] for it in named)
            assert spent(again) == in_trend(again)
            assert len(named) - 1 <= spent(again)[0] // 100 <= len(named)


def test_a_write_during_the_copy_is_caught_up_with(root, session, fs, new):
    say(root, session, "first")
    pay(root, session)
    once = iter([lambda: (say(root, session, "second"), pay(root, session))])
    fs.before("open", f"{session}.jsonl", lambda: next(once, lambda: None)())
    again = restored(root, root.backups.create(), new)
    assert (texts(again, session), spent(again)) == (["first", "second"], (200, 20, 0))


def test_a_call_that_was_running_is_unknown_but_no_finding(
    root, session, server, use, new, monkeypatch
):
    taken = []
    root.fs.before("rename", "a.txt", lambda: taken.append(root.backups.create()))
    use(Call("write", path="a.txt", content="a"))
    with restored(root, taken[0], new) as again:
        assert [it.status for it in calls(again, session)] == [CallStatus.UNKNOWN]
        assert again.findings() == []


def test_a_restored_root_runs_no_schedule_and_finishes_no_rewind(
    root, session, turn, rewind, workspace, new
):
    root.schedules.save(session, "0 9 * * *", "Go", once=False)
    write(workspace / "a.txt", "old")
    turn()
    write(workspace / "a.txt", "new")
    taken = []
    root.fs.before("rename", "a.txt", lambda: taken.append(root.backups.create()))
    rewind()
    root.fs.mend()
    write(workspace / "a.txt", "new")
    with restored(root, taken[0], new) as again:
        assert (len(again.schedules.unconfirmed()), again.findings()) == (1, [])
    assert (workspace / "a.txt").read_text() == "new"


def test_it_is_daily_and_only_after_a_change(root, session):
    def count_after_look(days):
        with days_ago(days):
            back_up_if_due(root, CancelToken())
        return len(root.backups.all())

    assert count_after_look(3) == 1
    say(root, session, "later that day")
    assert [count_after_look(it) for it in (3, 2, 1)] == [1, 2, 2]
    say(root, session, "more")
    root.backups.choose_automatic(False)
    assert count_after_look(0) == 2


def test_the_monthly_check_replaces_a_damaged_backup(root, session):
    with days_ago(40):
        back_up_if_due(root, CancelToken())
    flip(root.backups.all()[0].path, b"directory")
    back_up_if_due(root, CancelToken())
    assert root.backups.verify(root.backups.all()[:1]) == []


def test_a_missing_disk_is_quiet_then_louder_and_its_place_stays_empty(root, session, tmp_path):
    root.backups.choose_folder(disk := tmp_path / "disk")
    root.backups.create()
    disk.rename(tmp_path / "unplugged")
    disk.mkdir()
    headlines = []
    for day in (1, 3, 20):
        with days_ago(-day - 0.1):
            back_up_if_due(root, CancelToken())
            headlines.append([it.headline for it in root.findings()])
    assert headlines == [[], *([f"Nothing has been backed up for {it} days"] for it in (3, 20))]
    assert not list(disk.iterdir())
    with days_ago(-21):
        take(root, "use-usual")
        assert (root.findings(), len(root.backups.all())) == ([], 1)


def test_a_folder_inside_the_root_is_refused(root):
    with pytest.raises(Invalid, match="outside"):
        root.backups.choose_folder(root.layout.root / "backups")


def test_another_release_backs_up_before_it_recovers(root, session, restart):
    root.backups.create()
    say(root, session, "since")
    assert len(restart().backups.all()) == 1
    root.backups.plan.note(release="0.0.1")
    assert [it.summary.unknown for it in restart().backups.all()] == [None, []]
    assert len(restart().backups.all()) == 2


def delete_for_good(root, session):
    root.deletions.delete(session)
    shutil.rmtree(root.deletions.in_trash()[0].item.path)


def test_a_session_in_the_trash_returns_with_its_later_messages(root, session, trash):
    say(root, session, "first")
    backup = root.backups.create()
    say(root, session, "second")
    root.deletions.delete(session)
    assert bring_back(root, backup, session) == session
    assert (texts(root, session), root.findings()) == (["first", "second"], [])


def test_a_session_that_was_cut_and_deleted_returns_beside_a_copy(root, session, trash):
    say(root, session, "first")
    first = root.sessions.last_message(session)
    say(root, session, "second")
    backup = root.backups.create()
    root.sessions.rewrite(session, [first])
    root.deletions.delete(session)
    copy = bring_back(root, backup, session)
    assert (texts(root, session), texts(root, copy)) == (["first"], ["first", "second"])


@pytest.mark.parametrize("paid_before", [0, 1])
def test_what_was_spent_after_the_backup_still_counts(root, session, trash, paid_before):
    say(root, session, "Hello")
    for _ in range(paid_before):
        pay(root, session)
    backup = root.backups.create()
    pay(root, session)
    before = spent(root)
    delete_for_good(root, session)
    bring_back(root, backup, session)
    assert spent(root) == before == (100 * (paid_before + 1), 10 * (paid_before + 1), 0)


def test_a_session_that_is_gone_returns_with_all_of_its_own(root, session, trash):
    say(root, session, "Hello")
    pay(root, session)
    root.schedules.save(session, "0 9 * * *", "Go", once=False)
    root.drafts.save(session, "unsent")
    backup, before = root.backups.create(), files_in(root.sessions.folder)
    delete_for_good(root, session)
    assert contents_of_backup(root, backup).missing == {session}
    assert [bring_back(root, backup, session) for _ in range(2)] == [session] * 2
    assert files_in(root.sessions.folder) == before
    assert (spent(root), len(root.schedules.read()), root.findings()) == ((100, 10, 0), 1, [])


def test_a_session_that_has_moved_on_stays_and_gets_a_copy(root, session):
    say(root, session, "first")
    backup = root.backups.create()
    say(root, session, "second")
    copy = bring_back(root, backup, session)
    assert (texts(root, copy), texts(root, session)) == (["first"], ["first", "second"])


def test_a_session_beyond_repair_gets_its_last_good_copy_and_what_follows(root, session):
    log = root.sessions.paths(session).log
    for text in "abcde":
        say(root, session, text)
        if text == "b":
            root.backups.create()
    lines = log.read_bytes().splitlines(keepends=True)
    log.write_bytes(b"".join([b"mangled\n", *lines[1:3], b"mangled\n", lines[4]]))
    root.backups.create()  # The latest backup has the damage too.
    remedy = root.recovery.finding(session).remedies[0]
    joined = texts(root, remedy.run().session_id)
    assert (remedy.name, joined[:3], joined[4:]) == ("from-backup", [*"abc"], ["e"])
    assert "missing here: line 4" in joined[3]


@pytest.mark.parametrize("share", [0, 0.5], ids=["emptied", "cut short"])
def test_a_log_that_lost_its_end_gets_it_back_from_a_backup(root, session, share):
    for text in "abc":
        say(root, session, text)
    root.backups.create()
    whole = (log := root.sessions.paths(session).log).read_bytes()
    log.write_bytes(whole[: int(len(whole) * share)])
    root.backups.create()  # The latest backup has the damage too.
    finding = root.recovery.finding(session)
    (remedy,) = (it for it in finding.remedies if it.name == "from-backup")
    assert texts(root, remedy.run().session_id) == [*"abc"]
    assert "Your backups" in finding.safe


def test_a_backup_that_is_older_than_an_emptied_log_says_what_it_lacks(root, session):
    say(root, session, "a")
    root.backups.create()
    say(root, session, "b")
    root.sessions.paths(session).log.write_bytes(b"")
    first, note = texts(root, root.recovery.finding(session).remedies[0].run().session_id)
    assert (first, "may be missing" in note) == ("a", True)


def test_a_crash_in_an_append_is_no_reason_to_offer_a_backup(root, session):
    say(root, session, "a")
    root.backups.create()
    root.fs.append(root.sessions.paths(session).log, b'{"id":"msg_')
    assert [it.name for it in root.recovery.finding(session).remedies] == ["repair"]


@pytest.mark.parametrize("left", ["root/sessions/.deleted/x", "personal/notes/a.md"])
def test_an_emptied_root_does_not_become_the_latest_backup(root, session, left):
    good = root.backups.create()
    shutil.rmtree(root.layout.root)
    top, _, name = left.partition("/")
    write(getattr(root.layout, top) / name, "x")
    back_up_if_due(root, CancelToken())
    assert [it.id for it in root.backups.all()] == [good.id]


def test_a_moved_workspace_keeps_its_sessions_and_checkpoints(
    root, engine, session, turn, rewind, workspace
):
    write(workspace / "a.txt", "old")
    turn()
    write(workspace / "a.txt", "new")
    from_windows = root.sessions.create("\\\\?\\C:\\code\\app").id
    old, moved = root.sessions.meta(session).directory, workspace.with_name("moved")
    workspace.rename(moved)
    assert set(missing_workspaces(root)) == {old, "\\\\?\\C:\\code\\app"}
    (moved / "app").mkdir()
    assert (repoint(root, old, moved), repoint(root, "C:\\code", moved)) == (1, 1)
    assert root.sessions.meta(from_windows).directory == root.workspaces.canonical(moved / "app")
    assert missing_workspaces(root) == {}
    rewind()
    assert (moved / "a.txt").read_text() == "old"
