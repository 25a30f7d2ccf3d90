import errno
import threading

import pytest

from kxen_desktop.disk.durable import take_lock
from kxen_desktop.disk.errors import NotSaved, SaveUnconfirmed
from kxen_desktop.store.base.errors import Blocked, Damaged, Invalid
from kxen_desktop.store.sessions.errors import IdCollision, NoSuchSession, SessionBusy
from kxen_desktop.store.sessions.events import MessageAppended, MetaSaved
from kxen_desktop.store.sessions.log import encode_line
from kxen_desktop.store.sessions.records import UNTITLED, TextPart
from tests.support.data import MODEL, read_json, say, text_message, texts


def test_a_new_session_has_kxens_shape(root, session):
    meta = read_json(root.sessions.paths(session).meta)
    assert list(meta) == [
        *("id", "title", "directory", "parent_id", "created_at", "updated_at"),
        *("message_revision", "pinned", "sort_order"),
    ]
    assert (meta["title"], meta["message_revision"]) == (UNTITLED, 0)
    assert root.sessions.paths(session).log.read_bytes() == b""


def test_each_append_advances_the_revision_and_the_time(root, session):
    metas = [root.sessions.meta(session)]
    metas += [root.sessions.append(text_message(session, "a"), now=0) for _ in range(2)]
    assert [meta.message_revision for meta in metas] == [0, 1, 2]
    assert [meta.updated_at - metas[0].updated_at for meta in metas] == [0, 1, 2]


def test_the_first_user_text_gives_the_title_in_code_points(root, session):
    say(root, session, "not this", role="assistant")
    say(root, session, " 🛒" * 20)
    say(root, session, "nor this")
    assert root.sessions.meta(session).title == " 🛒" * 15


def test_edits_touch_neither_revision_nor_time(root, session):
    before = root.sessions.meta(session)
    root.sessions.rename(session, " Renamed ")
    root.sessions.set_pinned(session, True)
    root.sessions.set_sort_order(session, 3)
    after = root.sessions.set_model(session, MODEL)
    changes = {"title": "Renamed", "pinned": True, "sort_order": 3, "model": MODEL}
    assert root.sessions.meta(session) == after == before.model_copy(update=changes)


def test_a_rewrite_never_lowers_the_revision(root, session):
    first = say(root, session, "one")
    say(root, session, "two")
    root.sessions.rewrite(session, [first])
    assert (texts(root, session), root.sessions.revision(session)) == (["one"], 3)
    say(root, session, "three")
    assert root.sessions.revision(session) == 4


def test_a_rewrite_refuses_a_repeated_id(root, session):
    first = say(root, session, "one")
    with pytest.raises(Invalid, match="used twice"):
        root.sessions.rewrite(session, [first, first])
    assert texts(root, session) == ["one"]


def test_the_same_message_is_stored_once_and_a_different_one_is_refused(root, session):
    message = say(root, session, "once")
    before = root.sessions.meta(session)
    assert root.sessions.append(message) == before
    for change in ({"parts": [TextPart(text="twice")]}, {"created_at": 1}):
        with pytest.raises(IdCollision):
            root.sessions.append(message.model_copy(update=change))
    say(root, session, "not blocked")
    assert texts(root, session) == ["once", "not blocked"]


def test_appending_again_mends_a_meta_that_a_crash_left_behind(root, session):
    message = text_message(session, "only the line was written")
    root.sessions.paths(session).log.write_bytes(encode_line(message))
    assert (root.sessions.meta(session).message_revision, root.sessions.revision(session)) == (0, 1)
    meta = root.sessions.append(message)
    assert (meta.message_revision, meta.title) == (1, "only the line was written")


def test_a_verified_log_is_not_read_again_until_someone_else_changes_it(root, fs, session):
    log = root.sessions.paths(session).log
    say(root, session, "first")
    fs.calls.clear()
    for _ in range(5):
        say(root, session, "more")
    assert not [call for call, path in fs.calls if path == log and call in ("open", "read")]

    with log.open("ab") as file:
        file.write(b"not json\n")
    with pytest.raises(Damaged, match="line 7"):
        say(root, session, "refused")


def test_a_log_is_never_read_whole(root, fs, restart, session):
    for number in range(5):
        say(root, session, str(number))
    assert [row.parts[0].text for row in root.sessions.rows(session, 3, 99)] == ["3", "4"]
    root.sessions.cursor(session)
    assert ("read", root.sessions.paths(session).log) not in fs.calls


def test_a_failure_before_the_commit_blocks_nothing(root, fs, session):
    fs.fail("append", ".jsonl", errno.EACCES)
    with pytest.raises(NotSaved):
        say(root, session, "refused")
    fs.mend()
    say(root, session, "accepted")
    assert (texts(root, session), root.findings()) == (["accepted"], [])


@pytest.mark.parametrize(
    ("call", "ending"), [("sync_file", ".jsonl"), ("create", ".tmp"), ("sync_folder", "sessions")]
)
def test_a_failure_after_the_commit_blocks_that_session_until_a_restart(
    root, fs, restart, session, workspace, call, ending
):
    fs.fail(call, ending)
    with pytest.raises(SaveUnconfirmed):
        say(root, session, "unconfirmed")
    fs.mend()
    for mutation in (
        lambda: say(root, session, "refused"),
        lambda: root.sessions.rename(session, "refused"),
        lambda: root.sessions.hold_for_run(session),
    ):
        with pytest.raises(Blocked):
            mutation()
    assert [(it.kind, it.subject) for it in root.findings()] == [("blocked", session)]
    say(root, root.sessions.create(str(workspace)).id, "another session works")

    root = restart()
    say(root, session, "after")
    assert (texts(root, session), root.sessions.revision(session)) == (["unconfirmed", "after"], 2)


def test_kxens_locks_and_tombstones_are_honoured(root, fs, session):
    paths = root.sessions.paths(session)
    lock = take_lock(fs, paths.lock)
    with pytest.raises(SessionBusy):
        say(root, session, "locked")
    assert texts(root, session) == []  # Reading takes no lock.
    lock.release()

    run = root.sessions.hold_for_run(session)
    with pytest.raises(SessionBusy):
        root.sessions.hold_for_run(session)
    run.release()

    paths.tombstone.parent.mkdir()
    paths.tombstone.touch()
    with pytest.raises(SessionBusy, match="being deleted"):
        say(root, session, "deleted")


def test_an_id_cannot_leave_the_folder(root):
    with pytest.raises(Invalid, match="not a session id"):
        root.sessions.meta("../auth")
    with pytest.raises(NoSuchSession):
        root.sessions.meta("ses_absent")


def test_threads_share_a_session_and_the_feed_keeps_their_order(root, session):
    changes = []
    root.feed.subscribe(changes.append)

    def write():
        for _ in range(10):
            say(root, session, "x")
            assert root.sessions.trouble(session) is None

    threads = [threading.Thread(target=write) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [it.row for it in changes if isinstance(it, MessageAppended)] == list(range(40))
    assert [it.meta.message_revision for it in changes if isinstance(it, MetaSaved)] == list(
        range(1, 41)
    )
