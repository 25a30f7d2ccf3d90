"""The text of a conversation can be made larger and smaller."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from kxen_desktop.ui.theme.zoom import text_zoom
from tests.support.data import say

CONTROL = Qt.KeyboardModifier.ControlModifier


def sizes(app):
    fonts = [it.text.font() for it in app.last_row().blocks] + [app.edit.font()]
    return [it.pointSizeF() for it in fonts]


def turn_wheel(view, eighths):
    point, phase = QPoint(50, 50), Qt.ScrollPhase.NoScrollPhase
    turn, button = QPoint(0, eighths), Qt.MouseButton.NoButton
    event = QWheelEvent(point, point, QPoint(), turn, button, CONTROL, phase, False)
    QApplication.sendEvent(view.viewport(), event)


def test_the_keys_zoom_and_the_next_start_remembers(root, session, launch):
    say(root, session, "Prose\n\n```\ncode\n```", "assistant")
    app = launch()
    usual, height = sizes(app), app.last_row().height()
    for key in (Qt.Key.Key_Equal, Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
        app.press(app.edit, key, CONTROL)
    app.settle()
    assert sizes(app) == pytest.approx([it * 1.25 for it in usual])
    assert app.last_row().height() > height
    app.quit()
    text_zoom().reset()

    app = launch()
    assert sizes(app) == pytest.approx([it * 1.25 for it in usual])
    app.press(app.edit, Qt.Key.Key_0, CONTROL)
    app.settle()
    assert sizes(app) == pytest.approx(usual)


def test_the_wheel_zooms_by_notches_within_limits_and_keeps_the_place(root, session, launch):
    for number in range(60):
        say(root, session, f"message {number}", "assistant")
    app = launch()
    view = app.chat.transcript
    view.scroll_to_row(20)
    app.settle()
    top = view.visible_widgets()[0].row
    for expected in (100, 100, 110):
        turn_wheel(view, 40)
        assert text_zoom().percent == expected
    for eighths, limit in ((120, 250), (-120, 70)):
        for _ in range(12):
            turn_wheel(view, eighths)
            app.settle()
        assert text_zoom().percent == limit
        assert abs(view.visible_widgets()[0].row - top) <= 1
