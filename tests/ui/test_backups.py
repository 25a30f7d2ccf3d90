"""The window lists, browses and restores backups."""

import errno
import shutil
import subprocess
import sys

from PySide6.QtWidgets import QDialog, QMessageBox, QScrollArea

from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.records import ApprovalPart, ToolCallPart, new_message
from kxen_desktop.ui.backups.clock import BackupClock
from kxen_desktop.ui.transcript.entries import Fold
from tests.support.backups import days_ago, flip
from tests.support.data import say, texts

# It accepts the offer in the first window, and reports on the second.
_RESTORING_USER = """
import os, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.ui.application import run_application

def act(window, context):
    bar, timer = window.backup_bar, QTimer(window, interval=20)

    def once_shown():
        if bar.isVisible():
            timer.stop()
            print(len(window.sessions.metas), bar.notice.headline.text()[:11], flush=True)
            if bar.restore_button.isVisible():
                bar.restore_button.click()
                QApplication.activeModalWidget().submit_button.click()
            else:
                window.close()

    timer.timeout.connect(once_shown)
    timer.start()

sys.exit(run_application(Layout.locate(os.environ), None, on_open=act))
"""


def test_a_lost_root_is_offered_and_the_window_opens_again_with_it(root, session, stored, data_dir):
    say(root, session, "Hello")
    root.backups.create()
    root.close()
    shutil.rmtree(data_dir)
    run = subprocess.run(
        [sys.executable, "-c", _RESTORING_USER], capture_output=True, text=True, timeout=90
    )
    assert (run.stdout.splitlines(), run.returncode) == (["0 This data f", "1 Restored fr"], 0), (
        run.stderr
    )
    assert texts(stored, session) == ["Hello"]
    assert len(list(data_dir.parent.glob("root.before-restore-*"))) == 1


def test_the_clock_backs_up_behind_the_window_and_the_list_follows(app, stored):
    section = app.open_page("recovery").backups
    assert not section.card.rows
    BackupClock(app.context, 0)
    app.wait(lambda: section.card.rows)
    app.click(section.now_button)
    app.wait(lambda: len(section.card.rows) == 2)
    app.settle()
    flip(stored.backups.all()[-1].path, b"directory")
    app.click(section.verify_button)
    app.wait(lambda: "partly damaged" in section.card.rows[0].hint.text())
    app.settle()
    assert "root/sessions/" in section.outcome.detail.text()


def test_browse_and_bring_back(root, session, workspace, launch, trash, qtmodeltester):
    say(root, session, "The lost one")
    say(root, root.sessions.create(str(workspace)).id, "Another")
    root.backups.create()
    root.deletions.delete(session)
    app = launch()
    app.click(app.open_page("recovery").backups.card.rows[0].controls[0])
    app.settle()
    dialog = app.top_level(QDialog)
    qtmodeltester.check(dialog.sessions)
    assert [it.title for it in dialog.sessions.metas] == ["The lost one", "Another"]
    assert dialog.transcript.rows.entry(0).text == "The lost one"
    app.type(dialog.filter, "lost")
    assert len(dialog.sessions.metas) == 1
    app.click(dialog.bring_button)
    app.wait_for_text("The lost one")
    assert app.chat.session_id == session


def test_a_session_that_is_damaged_in_the_backup_says_so_in_its_place(root, session, launch):
    say(root, session, "Title")
    say(root, session, "Flipped")
    flip(root.backups.create().path, b"Flipped")
    app = launch()
    app.click(app.open_page("recovery").backups.card.rows[0].controls[0])
    app.settle()
    assert "is damaged" in repr(app.top_level(QDialog).transcript.rows.entry(0))


def test_restoring_from_another_folder_refuses_a_full_one(
    root, session, launch, tmp_path, workspace
):
    root.backups.create(tmp_path / "disk")
    app = launch()
    section = app.open_page("recovery").backups
    app.click(section.folder_button)
    app.choose_file(tmp_path / "disk")
    app.wait(lambda: section.card.rows and section.card.rows[0].isVisible())
    app.click(section.card.rows[0].controls[1])
    dialog = app.top_level(QDialog)
    dialog.folder.setText(str(tmp_path))
    app.click(dialog.submit_button)
    app.wait(lambda: "never overwrites" in dialog.notice.detail.text())
    app.settle()
    assert not dialog.findChild(QScrollArea).verticalScrollBar().maximum()  # The field is in sight.
    dialog.folder.setText(str(tmp_path / "new"))
    app.click(dialog.submit_button)
    assert "--data-dir" in app.top_level(QMessageBox).informativeText()
    assert DataRoot(Layout(tmp_path / "new")).sessions.meta(session)


def test_after_a_restore_the_bar_leads_to_the_keys(root, session, launch):
    root.backups.plan.note(restored_from=1)
    app = launch()
    app.click(app.window.backup_bar.keys_button)
    assert app.window.side_pages.settings.providers.isVisible()


def test_after_a_restore_a_workspace_is_pointed_at_its_new_path(
    root, session, launch, workspace, stored
):
    root.backups.plan.note(restored_from=1)
    moved = workspace.rename(workspace.with_name("moved"))
    app = launch()
    bar = app.window.backup_bar
    app.click(bar.workspaces_button)
    app.settle()
    dialog = app.top_level(QDialog)
    app.click(dialog.card.rows[0].controls[0])
    app.choose_file(moved)
    app.wait(dialog.card.isHidden)
    assert stored.sessions.meta(session).directory == stored.workspaces.canonical(moved)
    dialog.reject()
    app.click(bar.dismiss_button)
    app.settle()
    assert not bar.isVisible()
    assert not stored.backups.plan.state().restored_from


def test_settings_choose_a_disk_whose_absence_grows_louder(root, session, launch, stored, tmp_path):
    app = launch()
    settings = app.open_page("settings")
    settings.show_tab(settings.storage)
    app.settle()
    (disk := tmp_path / "disk").mkdir()
    app.click((options := settings.storage.backups).choose_button)
    app.choose_file(disk)
    app.wait(lambda: options.where.hint.text() == str(disk))
    shutil.rmtree(disk)
    for days, is_loud in ((0, False), (-5, True)):
        with days_ago(days):
            BackupClock(app.context, 0)
            app.wait(lambda: "is not there" in options.daily.hint.text())
            app.wait(lambda is_loud=is_loud: app.window.trouble_bar.isVisible() == is_loud)
            app.settle()
    app.click(options.automatic)
    app.wait(lambda: not app.window.trouble_bar.isVisible())


def test_a_disk_that_left_after_the_days_backup_is_named(root, session, launch, tmp_path):
    root.backups.choose_folder(disk := tmp_path / "disk")
    root.backups.create()
    shutil.rmtree(disk)
    section = launch().open_page("recovery").backups
    assert section.trouble.isVisible()
    assert "is not there" in section.trouble.detail.text()


def test_this_computers_backups_do_not_pass_for_those_of_a_disk(root, session, launch, tmp_path):
    root.backups.create()
    root.backups.choose_folder(disk := tmp_path / "disk")
    root.backups.create()
    app = launch()
    section = app.open_page("recovery").backups
    assert ["this computer" in it.hint.text() for it in section.card.rows] == [False, True]
    shutil.rmtree(disk)
    app.open_page("usage")
    app.open_page("recovery")
    app.click(section.verify_button)
    app.settle()
    assert section.outcome.property("tone") == "warning"
    assert "is not there" in section.outcome.detail.text()


def test_a_disk_gets_its_backup_as_soon_as_it_is_chosen(app, stored, tmp_path):
    BackupClock(app.context, 600_000)
    disk = tmp_path / "disk"
    app.context.tasks.save(lambda: app.context.edits.backups.choose_folder(disk))
    app.settle()
    app.wait(lambda: stored.backups.all(disk))


def test_a_root_that_is_deleted_under_the_window_is_offered(root, session, launch, data_dir):
    root.backups.create()
    app = launch()
    for name in ("sessions", "desktop"):  # Windows would not let the locks go.
        shutil.rmtree(data_dir / name, ignore_errors=True)
    app.wait(app.window.backup_bar.isVisible)
    assert app.window.backup_bar.restore_button.isVisible()


def test_a_backup_that_missed_a_file_does_not_claim_everything(root, session, launch, app_fs):
    (root.layout / "mine.txt").write_text("x")
    app = launch()
    section = app.open_page("recovery").backups
    app_fs.fail("open", "mine.txt", errno.EACCES)
    app.click(section.now_button)
    app.settle()
    assert "could not be read" in section.outcome.headline.text()
    assert section.outcome.detail.text() == "root/mine.txt"


def test_a_decision_shows_on_its_call_in_a_backup_too(root, session, launch):
    allowed = ApprovalPart(command="write a.txt", reason="", decision="allow")
    written = ToolCallPart(name="write", input="a.txt", output="wrote 1 bytes")
    for part in (allowed, written, allowed):  # The last has no call after it.
        root.sessions.append(new_message(session, "assistant", [part]))
    root.backups.create()
    app = launch()
    app.click(app.open_page("recovery").backups.card.rows[0].controls[0])
    app.settle()
    rows = app.top_level(QDialog).transcript.rows
    (call,), (remark,) = (rows.entry(it).blocks for it in range(rows.rowCount()))
    assert (isinstance(call, Fold), "Allowed" in repr(call)) == (True, True)
    assert remark.text == "Allowed: write a.txt"
