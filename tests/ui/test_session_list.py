import json

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QAbstractItemModelTester

from kxen_desktop.ui.composer.model_picker import ModelPicker
from kxen_desktop.ui.sessions.delegate import plus_area
from kxen_desktop.ui.sessions.model import MARK_ROLE
from kxen_desktop.ui.widgets.text_input import LineEdit
from tests.support.data import (
    BLOCKED,
    CUT_OFF_GOAL,
    EXPECTED,
    LABELS,
    files_in,
    read_json,
    say,
    text_message,
)
from tests.support.model_server import Drop, Finish, Hold


@pytest.fixture
def three(root, workspace):
    """Sessions a, b and c, of which c is the newest."""
    directory = root.workspaces.open(workspace)
    ids = {title: root.sessions.create(directory, created_at=0).id for title in "abc"}
    for when, (title, session) in enumerate(ids.items(), start=1):
        root.sessions.append(text_message(session, title), now=when * 1000)
    return ids


def test_a_kxen_user_sees_every_session_and_looking_changes_none(kxen_data, launch):
    before = files_in(kxen_data / "sessions")
    app = launch()
    listed = app.listed()
    assert set(listed) == {"shop", "订单服务", "Inventory App"}
    assert {"New session", "  Edit: Cart total is off…"} <= set().union(*listed.values())
    for session, expected in EXPECTED["sessions"].items():
        app.pick(session)
        app.settle()
        assert (app.chat.messages.rowCount(), app.chat.banner.isVisible()) == (
            expected["count"],
            session in (BLOCKED, EXPECTED["goals"][CUT_OFF_GOAL]["session_id"]),
        )
    app.pick(LABELS["all_part_types"])
    app.chat.transcript.scroll_to_row(0)
    app.wait_for_text("web/checkout.css")
    assert "file_content" not in app.shown()
    app.quit()
    assert files_in(kxen_data / "sessions") == before


def test_among_twenty_a_broken_meta_is_listed_as_damaged_and_the_rest_open(root, workspace, launch):
    sessions = [root.sessions.create(str(workspace)).id for _ in range(20)]
    for number, session in enumerate(sessions):
        say(root, session, f"message {number}")
    broken, stripped = (root.sessions.paths(session).meta for session in sessions[:2])
    broken.write_bytes(broken.read_bytes()[:40])
    required = ("id", "title", "directory", "created_at", "updated_at")
    stripped.write_text(json.dumps({name: read_json(stripped)[name] for name in required}))

    app = launch()
    assert {group: len(titles) for group, titles in app.listed().items()} == {
        "project": 19,
        "Damaged": 1,
    }
    for number, session in enumerate(sessions):
        app.pick(session)
        app.wait_for_text(f"message {number}")
        assert app.chat.banner.isVisible() == (number == 0)


def test_new_makes_a_session_and_an_untouched_one_is_used_again(three, launch):
    app = launch()
    for _ in range(2):
        app.click(app.window.sidebar.new_button)
        app.settle()
    assert app.listed() == {"project": ["New session", "c", "b", "a"]}
    app.type(app.edit, "a draft")
    tree = app.window.sidebar.tree
    plus = plus_area(tree.visualRect(tree.model().index(0, 0))).center()
    app.qtbot.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=plus)
    app.settle()
    assert (app.listed()["project"].count("New session"), app.edit.text()) == (2, "")


def test_rename_pin_and_reorder_are_saved(three, launch):
    app = launch()
    commands = app.window.commands
    app.pick(three["a"])
    commands.rename.trigger()
    editor = app.window.sidebar.tree.findChild(LineEdit)
    app.type(editor, "<b>renamed</b>")
    app.press(editor, Qt.Key.Key_Return)
    app.wait(lambda: app.chat.header.title.text() == "<b>renamed</b>")
    commands.pin.trigger()
    app.pick(three["c"])
    commands.move_down.trigger()
    app.settle()
    assert app.listed() == {"project": ["<b>renamed</b>", "b", "c"]}
    assert app.window.sidebar.tree.currentIndex() == app.list_index(three["c"])
    app.quit()
    assert launch().listed() == {"project": ["<b>renamed</b>", "b", "c"]}


def test_dropping_a_session_reorders_it(three, launch):
    app = launch()
    app.pick(three["a"])
    tree = app.window.sidebar.tree
    point = QPointF(tree.visualRect(app.list_index(three["c"])).topLeft()) + QPointF(40, 2)
    data, left = QMimeData(), Qt.MouseButton.LeftButton
    tree.dropEvent(
        QDropEvent(point, Qt.DropAction.MoveAction, data, left, Qt.KeyboardModifier.NoModifier)
    )
    app.settle()
    assert app.listed() == {"project": ["a", "c", "b"]}
    app.window.editor.sort_by_activity(app.chat.meta.directory)
    app.settle()
    assert app.listed() == {"project": ["c", "b", "a"]}


def test_the_filter_is_plain_text_and_leaves_the_open_session_alone(three, launch):
    app = launch()
    sidebar = app.window.sidebar
    for text, expected in (
        ("A", {"project": ["a"]}),
        (".*", {}),
        ("proj", {"project": ["c", "b", "a"]}),
    ):
        sidebar.filter.setText(text)
        assert (app.listed(), app.chat.session_id) == (expected, three["c"])
        assert sidebar.hint.isVisible() == (not expected)
    sidebar.filter.setText("b")
    app.press(sidebar.filter, Qt.Key.Key_Return)
    assert app.chat.session_id == three["b"]


def test_shortcuts_step_through_the_list(three, launch):
    app = launch()
    app.press(app.edit, Qt.Key.Key_PageDown, Qt.KeyboardModifier.ControlModifier)
    assert app.chat.session_id == three["b"]
    for _ in range(3):
        app.press(app.edit, Qt.Key.Key_PageUp, Qt.KeyboardModifier.ControlModifier)
    assert app.chat.session_id == three["c"]


def test_every_item_model_keeps_qts_contract_through_a_turn(
    three, app, server, qtmodeltester, session
):
    app.pick(session)
    app.window.commands.choose_model.trigger()
    picker = app.top_level(ModelPicker)
    models = [app.window.sessions, app.window.sidebar.matches, app.chat.messages]
    for model in (*models, picker.matches, picker.matches.sourceModel()):
        qtmodeltester.check(model)
    picker.close()
    # These stay attached, and a warning from one fails the test.
    for model in models:
        QAbstractItemModelTester(
            model, QAbstractItemModelTester.FailureReportingMode.Warning, model
        )
    server.script("one", hold := Hold(), " two", Finish())
    with app.qtbot.assertNotEmitted(app.window.sidebar.matches.modelReset):
        app.send("question")
        app.wait_for_text("one")
        hold.release()
        app.window.commands.pin.trigger()
        app.settle()
    for model in models:
        qtmodeltester.check(model, force_py=True)
    assert app.chat.messages.rowCount() == 2


def test_escape_in_the_filter_does_not_stop_the_reply(app, server):
    server.script("half", Hold())
    app.send("question")
    app.wait_for_text("half")
    app.window.commands.filter_sessions.trigger()
    app.type(app.window.sidebar.filter, "que")
    app.press(app.window.sidebar.filter, Qt.Key.Key_Escape)
    assert (app.window.sidebar.filter.text(), app.edit.hasFocus()) == ("", True)
    assert not app.window.runs.reply(app.chat.session_id).stopping


def test_a_reply_that_breaks_off_in_the_background_is_marked_until_seen(app, server, session):
    hold = Hold()
    server.script("half", hold, Drop())
    app.send("question")
    app.wait_for_text("half")
    app.window.commands.new_session.trigger()
    app.wait(lambda: app.chat.session_id != session)
    hold.release()
    app.wait(lambda: app.list_index(session).data(MARK_ROLE) == "circle-alert")
    app.pick(session)
    assert not app.list_index(session).data(MARK_ROLE)


def test_a_title_that_was_cut_from_the_first_message_says_so(root, session, launch):
    say(root, session, "The discount is not being applied")
    assert launch().chat.header.title.text() == "The discount is not being…"
