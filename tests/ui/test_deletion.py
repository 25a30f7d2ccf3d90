"""Deleting, restoring and exporting, and what other programs do meanwhile."""

import errno
import shutil
import sys
import threading

import pytest
from PySide6.QtTest import QAbstractItemModelTester
from PySide6.QtWidgets import QApplication

from kxen_desktop.store.sessions.export import export_markdown
from kxen_desktop.store.sessions.fork import fork
from kxen_desktop.ui.deletion.dialog import RecentlyDeletedDialog
from tests.support.data import LABELS, SAMPLES, connect, copy_sample, say, texts
from tests.support.model_server import Hold

SAMPLE = LABELS["deleted_parent"]


def delete(app):
    app.window.commands.delete.trigger()
    app.settle()


def test_delete_then_undo_brings_back_the_draft_too(app, trash, session):
    app.turn("question")
    app.type(app.edit, "unsent")
    delete(app)
    assert (app.listed(), app.window.welcome.isVisible()) == ({}, True)
    app.click(app.window.toast.action_button)
    app.settle()
    assert (app.chat.session_id, app.edit.text()) == (session, "unsent")
    assert "question" in app.shown()


def test_branches_survive_their_parent_and_rejoin_it(root, session, trash, launch, qtmodeltester):
    fork(root.sessions, session, say(root, session, "top").id)
    app = launch()
    tester = QAbstractItemModelTester(app.window.sidebar.matches)
    app.pick(session)
    delete(app)
    assert app.listed() == {"project": ["Branch: top"]}
    app.window.commands.recently_deleted.trigger()
    dialog = app.top_level(RecentlyDeletedDialog)
    app.settle()
    qtmodeltester.check(dialog.rows)
    app.click(dialog.choose_button)
    app.settle()
    assert app.listed() == {"project": ["top", " Branch: top"]}
    assert app.window.sidebar.tree.currentIndex() == app.list_index(session)
    del tester


def test_deleting_a_running_session_stops_it_and_keeps_what_came(
    app, server, trash, stored, session
):
    server.script("half", Hold())
    app.send("question")
    app.wait_for_text("half")
    app.window.commands.delete.trigger()
    app.answer("Stop and Delete")
    app.settle()
    assert stored.deleted_spending.totals().unmetered_calls == 1
    app.click(app.window.toast.action_button)
    app.settle()
    assert texts(stored, session) == ["question", "half|(已中断)"]


def test_a_trash_that_refuses_loses_nothing(app, app_fs, server, stored, session):
    app.turn("question")
    app_fs.fail("trash", ".kxen-session", errno.EACCES)
    delete(app)
    app.answer("OK")
    app.settle()
    app.turn("more")
    assert texts(stored, session) == ["question", "OK", "more", "OK"]


def test_a_session_stays_open_if_the_watcher_looks_amid_a_refused_deletion(app, app_fs, session):
    app.turn("question")
    look = threading.Thread(target=app.context.root.deletions.notice_changes, args=(session,))

    def refuse(path):
        look.start()
        look.join(0.3)
        raise OSError(errno.EACCES, "no", str(path))

    app_fs.trash = refuse
    delete(app)
    app.answer("OK")
    look.join()
    app.settle()
    assert app.chat.session_id == session


def test_restore_from_a_folder(app):
    app.window.commands.recently_deleted.trigger()
    app.click(app.top_level(RecentlyDeletedDialog).bundle_button)
    app.choose_file(SAMPLES / "deleted" / f"{SAMPLE}.kxen-session")
    assert (app.chat.session_id, app.chat.messages.rowCount()) == (SAMPLE, 4)


def test_a_folder_that_differs_from_its_session_opens_as_a_new_one(app, stored):
    copy_sample("deleted", stored.deletions.folder)
    app.wait(lambda: "订单服务" in app.listed())
    app.pick(SAMPLE)
    before = texts(stored, SAMPLE)
    app.turn("moved on")
    app.window.commands.recently_deleted.trigger()
    app.click(app.top_level(RecentlyDeletedDialog).bundle_button)
    app.choose_file(SAMPLES / "deleted" / f"{SAMPLE}.kxen-session")
    app.answer("Open as a New Session")
    app.wait(lambda: app.chat.session_id != SAMPLE)
    assert texts(stored, app.chat.session_id) == before
    assert texts(stored, SAMPLE) == [*before, "moved on", "OK"]


def test_a_bundle_put_back_shows_at_once_and_a_conflict_is_shown(app, stored):
    copy_sample("deleted", stored.deletions.folder)
    app.wait(lambda: "订单服务" in app.listed())
    app.pick(SAMPLE)
    app.turn("moved on")
    copy_sample("deleted", stored.deletions.folder)
    app.wait(lambda: "differs from its copy" in app.window.trouble_bar.notice.detail.text())
    assert texts(stored, SAMPLE)[-2:] == ["moved on", "OK"]


def test_what_another_program_writes_shows_without_a_restart(app, stored, session, workspace):
    app.turn("mine")
    say(stored, session, "theirs")
    app.wait_for_text("theirs")
    say(stored, stored.sessions.create(stored.workspaces.canonical(workspace)).id, "another")
    app.wait(lambda: app.listed() == {"project": ["another", "mine"]})


@pytest.mark.skipif(sys.platform == "win32", reason="it cannot rename a folder that is watched")
def test_a_backup_put_in_place_shows_without_a_restart(app, stored, session, workspace, tmp_path):
    app.turn("mine")
    backup = shutil.copytree(stored.sessions.folder, tmp_path / "backup")
    say(stored, session, "theirs")
    app.wait_for_text("theirs")
    say(stored, stored.sessions.create(stored.workspaces.canonical(workspace)).id, "another")
    app.wait(lambda: app.listed() == {"project": ["another", "mine"]})
    stored.sessions.folder.rename(tmp_path / "replaced")
    backup.rename(stored.sessions.folder)
    app.wait(lambda: app.listed() == {"project": ["mine"]} and "theirs" not in app.shown())


def test_our_own_writes_cause_no_reload(app, qtbot, stored, workspace):
    with qtbot.assertNotEmitted(app.chat.messages.modelReset):
        app.turn("mine")
        say(
            stored,
            stored.sessions.create(stored.workspaces.canonical(workspace)).id,
            "noticed after it",
        )
        app.wait(lambda: "noticed after it" in app.listed()["project"])
        app.settle()


def test_a_watcher_that_cannot_start_is_no_failure(root, session, server, launch, monkeypatch):
    def refuse(_):
        raise OSError(errno.EMFILE, "inotify instance limit reached")

    monkeypatch.setattr("watchdog.observers.api.BaseObserver.start", refuse)
    connect(root, server.url)
    app = launch()
    app.turn("question")
    assert app.last_row().entry.text == "OK"


def test_export_to_a_file_and_to_the_clipboard(kxen_data, stored, launch, tmp_path):
    app = launch()
    app.pick(LABELS["branch_edit_level2"])
    expected = "".join(export_markdown(stored.sessions, app.chat.session_id)).encode()
    assert expected.startswith(b"# Edit: ")
    app.window.commands.copy_markdown.trigger()
    app.settle()
    assert QApplication.clipboard().text().encode() == expected
    app.window.commands.export.trigger()
    app.choose_file(tmp_path / "out")
    assert (tmp_path / "out.md").read_bytes() == expected


def test_a_key_that_is_held_does_not_repeat_a_command(app):
    assert not app.window.commands.delete.autoRepeat()
