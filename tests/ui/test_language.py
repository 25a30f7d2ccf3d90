import errno

import pytest
from PySide6.QtWidgets import QApplication, QDialog

from kxen_desktop.ui.language import install_language
from kxen_desktop.ui.sessions.model import RUNNING_ROLE
from kxen_desktop.ui.window.main_window import MainWindow
from tests.support.data import say, texts, write
from tests.support.model_server import Call, Finish, Hold


@pytest.fixture(autouse=True)
def english_afterwards(qapp):
    yield
    install_language("en")


def ask_for(app, language):
    """Choose it as a user does. This waits for no turn."""
    app.window.commands.settings.trigger()
    page = app.window.side_pages.settings
    page.show_tab(page.general)
    app.wait(lambda: app.context.tasks.screens_are_idle)
    field = page.general.language
    field.setCurrentIndex(field.findText(language))
    field.activated.emit(field.currentIndex())


def change_to(app, language):
    before = app.window
    ask_for(app, language)
    app.wait(lambda: app.window is not before and app.window.sessions.is_complete)


def test_the_window_changes_at_once_and_keeps_its_place_and_draft(app, session, stored):
    app.window.resize(1000, 640)
    app.type(app.edit, "half a thought")
    app.open_page("knowledge")
    for language, title in (("简体中文", "设置"), ("English", "Settings")):
        change_to(app, language)
        page = app.window.pages.currentWidget()
        assert (page.accessibleName(), page.general.isVisible()) == (title, True)
    app.settle()
    windows = [it for it in QApplication.topLevelWidgets() if isinstance(it, MainWindow)]
    assert (windows, app.window.height()) == ([app.window], 640)
    app.pick(session)
    app.wait(lambda: app.edit.text() == "half a thought")
    app.turn("!")
    assert texts(stored, session)[-1] == "OK"


def test_a_reply_streams_on(app, server, session, stored):
    server.script("The first half", hold := Hold(), " and the second.", Finish())
    app.send("question")
    app.wait_for_text("The first half")
    change_to(app, "简体中文")
    assert app.list_index(session).data(RUNNING_ROLE)
    app.pick(session)
    app.wait_for_text("The first half")
    hold.release()
    app.settle()
    assert texts(stored, session) == ["question", "The first half and the second."]
    assert "and the second." in app.shown()


def test_an_approval_still_waits_and_can_be_given(app, server, session, workspace):
    server.script(Call("write", path="a.txt", content="new"), Finish())
    app.send("write it")
    app.wait(lambda: app.chat.approval.pending)
    change_to(app, "简体中文")
    assert [it.session_id for it in app.window.marks.waiting] == [session]
    app.pick(session)
    app.wait(app.chat.approval.allow_button.isEnabled)
    assert "允许" in app.chat.approval.allow_button.text()
    app.click(app.chat.approval.allow_button)
    app.settle()
    assert (workspace / "a.txt").read_text() == "new"


def test_it_waits_for_a_dialog_and_keeps_the_open_session(root, session, workspace, launch):
    say(root, session, "older")
    say(root, root.sessions.create(str(workspace)).id, "newer")
    app = launch()
    app.window.commands.shortcuts.trigger()
    dialog, before = app.top_level(QDialog), app.window
    ask_for(app, "简体中文")
    app.wait(lambda: "The language changes once" in before.toast.label.text())
    before.open_session(session)
    dialog.close()
    app.wait(lambda: app.window is not before and app.chat.session_id == session)
    app.wait_for_text("older")


def test_a_draft_that_cannot_be_saved_holds_the_change_back(app, app_fs):
    app_fs.fail("rename", "draft.json", errno.ENOSPC)
    app.type(app.edit, "only here")
    before = app.window
    app.wait(lambda: not app.chat.writer.drafts.all_saved)
    ask_for(app, "简体中文")
    app.wait(lambda: "The language changes once" in before.toast.label.text())
    assert app.window is before


def test_the_new_window_follows_other_programs(app, session, stored, workspace):
    change_to(app, "简体中文")
    page = app.open_page("knowledge")
    write(workspace / ".agents/rules/style.md", "Be brief.")
    app.wait(page.rows.rowCount)
    stored.sessions.rename(session, "Renamed outside")
    app.wait(lambda: app.window.sessions.title_of(session) == "Renamed outside")
