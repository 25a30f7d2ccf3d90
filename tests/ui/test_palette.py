from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel

from kxen_desktop.ui.palette.entries import actions_in
from kxen_desktop.ui.palette.popup import Palette
from kxen_desktop.ui.palette.shortcuts import ShortcutsDialog
from tests.support.data import say


def ask(app, query):
    app.press(app.window, Qt.Key.Key_K, Qt.KeyboardModifier.ControlModifier)
    palette = app.top_level(Palette)
    app.type(palette.query, query)
    return palette, [palette.rows.item(row).text() for row in range(palette.rows.rowCount())]


def test_a_session_is_found_by_its_words_in_any_order(root, session, launch, qtmodeltester):
    other = root.sessions.create(root.sessions.meta(session).directory).id
    say(root, other, "Fix the <b>cart</b> 折扣")
    say(root, session, "Newer")
    app = launch()
    palette, found = ask(app, "折扣 CART")
    assert found == ["Fix the <b>cart</b> 折扣"]
    qtmodeltester.check(palette.rows)
    app.press(palette.query, Qt.Key.Key_Return)
    assert app.chat.session_id == other


def test_only_commands_that_can_run_are_offered_and_arrows_choose(app, theme):
    palette, found = ask(app, "stop")
    app.press(palette.query, Qt.Key.Key_Return)
    assert (found, palette.isVisible()) == ([], True)
    palette.query.setText("appearance")
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Return):
        app.press(palette.query, key)
    assert theme.appearance == "dark"


def test_every_action_is_in_the_palette_and_every_shortcut_is_listed_once(app):
    commands = app.window.commands
    offered = [action for menu in commands.menus for _, action in actions_in(menu)]
    assert {it for it in commands.findChildren(QAction) if it.isVisible()} == set(offered)
    commands.shortcuts.trigger()
    listed = [it.text() for it in app.top_level(ShortcutsDialog).findChildren(QLabel, "key")]
    assert len(set(listed)) == len(listed) > sum(len(it.shortcuts()) for it in offered)
