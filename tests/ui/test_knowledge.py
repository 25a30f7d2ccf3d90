import json
import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QMessageBox

from kxen_desktop.ui.knowledge.options import OptionsDialog
from kxen_desktop.ui.knowledge.sent import SentDialog
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from tests.support.data import files_in, texts, write
from tests.support.model_server import Drop, Finish
from tests.support.processes import UNDER_WINE

NOTES = json.dumps([{"description": "Use uv", "content": "Never pip."}])


@pytest.fixture
def personal(scratch_home):
    return scratch_home / ".agents"


def ids(page):
    return [(it.scope, it.id) for it in page.shown]


def test_an_entry_is_made_edited_switched_off_moved_and_trashed(app, workspace, personal, trash):
    page = app.open_page("knowledge")
    app.click(page.new_button)
    dialog = app.top_level(EditDialog)
    app.choose(dialog.findChildren(QComboBox)[0], "Rule")
    app.type(dialog.edit, "Be brief")
    app.click(dialog.submit_button)
    app.wait(lambda: "description" in dialog.notice.detail.text())
    app.type(dialog.findChildren(QLineEdit)[-1], "Tone")
    app.click(dialog.submit_button)
    app.settle()
    assert (ids(page), page.untrusted.isVisible()) == ([("project", "rules/tone")], True)

    app.click(page.entry.edit_button)
    dialog = app.top_level(EditDialog)
    app.type(dialog.edit, "Always.")
    app.press(dialog, Qt.Key.Key_Escape)
    app.answer("Cancel")
    app.click(dialog.submit_button)
    app.settle()
    page.entry.enabled.click()
    app.settle()
    app.click(page.entry.move_button)
    app.answer("Move")
    app.settle()
    assert (ids(page), page.entry.enabled.isChecked()) == ([("personal", "rules/tone")], False)
    assert (
        (personal / "rules/tone.md")
        .read_text()
        .endswith("enabled: false\n---\n\nBe brief\nAlways.")
    )
    app.click(page.entry.trash_button)
    app.answer("Move to Trash")
    app.settle()
    assert (ids(page), list(files_in(trash))) == ([], ["tone.md"])


def test_the_page_follows_outside_edits_and_overwrites_none(app, workspace, personal):
    page = app.open_page("knowledge")
    write(workspace / "AGENTS.md", "first")
    note = write(personal / "notes/deep/a.md", "世界")
    app.wait(lambda: len(page.shown) == 2)
    app.type(page.query, "世界")
    assert ids(page) == [("personal", "notes/deep/a")]
    app.click(page.entry.edit_button)
    dialog = app.top_level(EditDialog)
    write(note, "世界, from an editor")
    app.wait(lambda: "editor" in page.entry.text.toPlainText())
    app.click(dialog.submit_button)
    app.answer("Cancel")
    assert ("editor" in note.read_text("utf-8"), dialog.edit.text()) == (True, "世界")


@pytest.fixture
def clash(app, personal):
    """A note that was changed outside, and the dialog in which Save has just been pressed."""
    note = write(personal / "notes/a.md", "first")
    app.click(app.open_page("knowledge").entry.edit_button)
    dialog = app.top_level(EditDialog)
    app.type(dialog.edit, " mine")
    write(note, "theirs")
    app.click(dialog.submit_button)
    return note, dialog


def test_overwriting_replaces_only_the_text_that_was_asked_about(app, clash):
    note, _ = clash
    assert app.top_level(QMessageBox).detailedText() == "theirs"
    write(note, "theirs again")
    app.answer("Overwrite")
    app.settle()
    assert app.top_level(QMessageBox).detailedText() == note.read_text() == "theirs again"
    app.answer("Overwrite")
    app.settle()
    assert note.read_text() == "first mine"


def test_reloading_can_be_undone_and_lets_the_next_save_through(app, clash):
    note, dialog = clash
    app.answer("Reload")
    assert (dialog.edit.text(), dialog.has_unsaved_text) == ("theirs", False)
    dialog.edit.undo()
    assert (dialog.edit.text(), dialog.has_unsaved_text) == ("first mine", True)
    dialog.edit.redo()
    app.type(dialog.edit, " too")
    app.click(dialog.submit_button)
    app.settle()
    assert note.read_text() == "theirs too"


@pytest.fixture
def deleted(app, clash):
    """The same, but the note and its folder are gone, and the app asks about that."""
    note, _ = clash
    app.top_level(QMessageBox)
    shutil.rmtree(note.parent)
    app.answer("Overwrite")
    app.settle()
    assert "was deleted" in app.top_level(QMessageBox).text()
    return clash


def test_an_entry_that_was_deleted_is_saved_again_if_the_user_says_so(app, deleted):
    note, dialog = deleted
    app.answer("Cancel")
    assert (dialog.edit.text(), note.exists()) == ("first mine", False)
    app.click(dialog.submit_button)
    app.answer("Save Again")
    app.settle()
    assert note.read_text() == "first mine"


def test_saving_again_does_not_overwrite_a_file_that_came_back(app, deleted):
    note, _ = deleted
    write(note, "back")
    app.answer("Save Again")
    app.settle()
    assert app.top_level(QMessageBox).detailedText() == note.read_text() == "back"
    app.answer("Reload")


@pytest.mark.skipif(UNDER_WINE, reason="Wine keeps a deleted folder while it is watched")
def test_saving_again_does_not_bring_back_a_workspace(app, workspace):
    write(workspace / "AGENTS.md", "first")
    app.click(app.open_page("knowledge").entry.edit_button)
    dialog = app.top_level(EditDialog)
    shutil.rmtree(workspace)
    app.click(dialog.submit_button)
    app.answer("Save Again")
    app.wait(lambda: "does not exist.\nCopy your text" in dialog.notice.detail.text())
    assert (dialog.edit.text(), workspace.exists()) == ("first", False)


def test_a_hash_saves_a_note_that_a_later_turn_shows_as_sent(app, server, personal, stored):
    app.send("# Deploys happen on Fridays")
    app.settle()
    assert (app.edit.text(), server.chats, list(files_in(personal))) == (
        "",
        [],
        ["notes/deploys-happen-on-fridays.md"],
    )
    app.type(app.edit, "# When do we deploy?")
    app.press(app.edit, Qt.Key.Key_Escape)
    app.press(app.edit, Qt.Key.Key_Return)
    app.settle()
    assert texts(stored, app.chat.session_id)[0] == "# When do we deploy?"
    app.click(app.row(0).footer.knowledge_button)
    dialog = app.top_level(SentDialog)
    app.settle()
    assert "on Fridays" in dialog.text.toPlainText()
    assert dialog.text.toPlainText() in server.chats[0].texts[-1][1]


def test_a_slash_offers_what_is_trusted(app, server, personal, workspace):
    write(personal / "commands/review.md", "Review $ARGUMENTS closely")
    write(workspace / ".agents/commands/revert.md", "Theirs")
    mentions = app.chat.writer.mentions
    app.type(app.edit, "/rev")
    app.settle()
    assert [mentions.matches.item(row).text() for row in range(mentions.matches.rowCount())] == [
        "/review"
    ]
    app.press(app.edit, Qt.Key.Key_Return)
    app.turn("a.py")
    assert "Review a.py closely" in server.chats[0].texts[-1][1]
    app.turn("/usr/bin")
    assert server.chats[1].texts[-1][1] == "/usr/bin"


def test_a_suggested_file_is_attached_by_a_click(app, workspace, server):
    write(workspace / "src/cart.py", "TOTAL = 1")
    app.type(app.edit, "Why is the cart wrong?")
    bar = app.chat.writer.suggestions
    app.wait(lambda: bar.buttons)
    app.click(bar.buttons["src/cart.py"])
    app.settle()
    assert (bar.isVisible(), len(app.chat.composer.chips.chips), server.requests) == (False, 1, [])


def test_semantic_suggestions_wait_for_a_yes(app, stored):
    app.click(app.open_page("knowledge").options_button)
    dialog = app.top_level(OptionsDialog)
    app.settle()
    assert not dialog.semantic.isEnabled()
    app.choose(dialog.provider, "Ollama")
    app.enter(dialog.address, "http://192.168.1.9")
    assert "local network" in dialog.notice.detail.text()
    app.enter(dialog.address, "http://127.0.0.1:9")
    for answer in ("Cancel", "Turn On"):
        assert not stored.settings.config().composer_suggestions.semantic
        dialog.semantic.click()
        assert "unsent draft goes to 127.0.0.1:9" in app.top_level(QMessageBox).informativeText()
        app.answer(answer)
        app.settle()
    assert stored.settings.config().composer_suggestions.semantic
    app.enter(dialog.address, "http://127.0.0.1:19")
    assert not stored.settings.config().composer_suggestions.semantic


def test_delete_and_keep_what_was_learned(app, server, personal, trash, stored):
    app.turn("Use uv")
    server.script(NOTES, Finish())
    app.window.commands.distil_and_delete.trigger()
    app.settle()
    assert (list(files_in(personal)), stored.sessions.catalog().sessions) == (
        ["notes/use-uv.md"],
        [],
    )


def test_a_lost_result_keeps_the_session_and_waits_in_its_banner(app, server, stored):
    app.turn("Use uv")
    server.script("[", Drop())
    app.window.commands.distil_and_delete.trigger()
    app.answer("OK")
    app.settle()
    assert "UNKNOWN" in app.chat.banner.headline.text()
    app.window.trouble.apply(app.chat.banner.finding, app.chat.banner.finding.remedies[0])
    app.settle()
    assert (app.chat.banner.isVisible(), len(stored.sessions.catalog().sessions)) == (False, 1)


def test_the_timer_distils_only_after_opting_in(app, server, personal, stored):
    app.turn("Use uv")
    server.script(NOTES, Finish())
    for opted_in in (False, True):
        stored.settings.set_values(("experimental",), automatic_knowledge_distillation=opted_in)
        app.window.learning.timer.timeout.emit()
        app.settle()
        assert len(files_in(personal)) == opted_in
