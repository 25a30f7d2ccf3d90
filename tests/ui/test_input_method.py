"""Enter that confirms an input-method candidate submits nothing, in any text field."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit

from kxen_desktop.ui.composer.model_picker import ModelPicker
from kxen_desktop.ui.connect.dialog import ConnectDialog
from kxen_desktop.ui.widgets.text_input import LineEdit, MessageEdit
from tests.support.data import say, texts

ENTER = Qt.Key.Key_Return


def confirm_candidate(app, field):
    app.compose(field, "ni")
    app.press(field, ENTER)
    app.settle()


def test_the_composer(app, stored, session):
    app.type(app.edit, "say ")
    confirm_candidate(app, app.edit)
    assert texts(stored, session) == []
    app.send("你")
    app.settle()
    assert texts(stored, session)[0] == "say 你"


def test_renaming(app, stored, session):
    app.window.commands.rename.trigger()
    editor = app.window.sidebar.tree.findChild(LineEdit)
    app.type(editor, "名")
    confirm_candidate(app, editor)
    assert (editor.isVisible(), stored.sessions.meta(session).title) == (True, "新会话")


def test_the_session_filter(root, session, workspace, launch):
    say(root, root.sessions.create(str(workspace)).id, "newest")
    app = launch()
    app.pick(session)
    confirm_candidate(app, app.window.sidebar.filter)
    assert app.chat.session_id == session


def test_the_model_picker(app):
    app.click(app.chat.composer.model_button)
    picker = app.top_level(ModelPicker)
    confirm_candidate(app, picker.filter)
    assert picker.isVisible()


def test_the_connect_dialog(app):
    app.window.commands.connect_model.trigger()
    dialog = app.top_level(ConnectDialog)
    app.settle()
    assert dialog.save_button.isEnabled()
    for field in [*dialog.findChildren(QLineEdit), dialog.form.model]:
        confirm_candidate(app, field)
        assert dialog.isVisible(), field.accessibleName()


def test_every_text_field_is_one_of_the_guarded_ones(app):
    app.window.commands.connect_model.trigger()
    app.window.commands.choose_model.trigger()
    fields = [it for it in QApplication.allWidgets() if isinstance(it, QLineEdit | QPlainTextEdit)]
    fields = [it for it in fields if not it.isReadOnly()]
    assert len(fields) >= 7
    assert all(isinstance(it, LineEdit | MessageEdit) and it.accessibleName() for it in fields)
