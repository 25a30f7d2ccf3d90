"""Set KXEN_TEST_SCREENSHOTS to a folder to get a picture of each screen."""

import os
import re

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QAccessible, QFont
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QScrollArea,
    QTabBar,
    QTextEdit,
    QWidget,
)

from kxen_desktop.ui.composer.composer import Composer
from kxen_desktop.ui.language import install_language, resolve
from kxen_desktop.ui.widgets.labels import ElidedLabel
from kxen_desktop.ui.widgets.message_bar import MessageBar
from kxen_desktop.ui.widgets.text_input import ComboBox, SearchEdit
from tests.support.tour import furnish, tour

SCREENSHOTS = os.environ.get("KXEN_TEST_SCREENSHOTS")
SMALL = 900, 600
ENGLISH = re.compile(r"\b[A-Za-z][a-z]+ [a-z]{2,}\b|^[A-Z][a-z]{2,}…?$")
KEYS_AND_NAMES = {"Enter", "Esc", "Return", "Ollama", "Anthropic", "Codex"}


@pytest.fixture
def points(qapp, theme, request):
    before = qapp.font()
    font = QFont(before)
    font.setPointSizeF(request.param)
    qapp.setFont(font)
    yield request.param
    qapp.setFont(before)
    install_language("en")


def faults_of(top, language):
    if top.width() > SMALL[0] or top.height() > SMALL[1]:
        yield f"it needs {top.width()}×{top.height()}"
    for widget in filter(QWidget.isVisible, top.findChildren(QWidget)):
        texts = [widget.accessibleName()]
        texts += [widget.text()] if isinstance(widget, QLabel | QAbstractButton) else []
        texts += [widget.currentText()] if isinstance(widget, QComboBox) else []
        for text in set(texts) - KEYS_AND_NAMES if language != "en" else ():
            if ENGLISH.search(text.partition("JSON")[0]):  # A parser's own words stay English.
                yield f"English: {text}"
        if widget.window() is top:
            for fault in faults_of_widget(widget):
                yield f"{type(widget).__name__} {texts} {fault}"


def faults_of_widget(widget):
    takes_tab = widget.focusPolicy() & Qt.FocusPolicy.TabFocus
    name = QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)
    if takes_tab and not (name or widget.focusProxy()):
        yield "has no name"
    is_qts_own = widget.metaObject().className().startswith("Q") and not name
    if isinstance(widget, QAbstractButton | QComboBox | QTabBar) and not (takes_tab or is_qts_own):
        yield "cannot be reached by Tab"
    is_one_line = isinstance(widget, QLabel) and not widget.wordWrap()
    if (is_one_line or isinstance(widget, QAbstractButton)) and not isinstance(widget, ElidedLabel):
        room, needed = widget.size(), widget.sizeHint()
        if not is_qts_own and (room.width() < needed.width() or room.height() < needed.height()):
            yield f"is clipped to {room.toTuple()} of {needed.toTuple()}"
    if isinstance(widget, QLabel) and widget.text() and overlaps_its_neighbour(widget):
        yield "overlaps its neighbour"
    if isinstance(widget, QTabBar) and widget.width() < widget.sizeHint().width():
        yield from ["hides a tab"] * (widget.font().pointSize() <= 10)  # Larger ones may scroll.
    if isinstance(widget, ComboBox) and not (widget.edit or os.sep in widget.currentText()):
        yield from ["cuts its choice short"] * (widget.shown_text() != widget.currentText())
    if isinstance(widget, QScrollArea) and widget.horizontalScrollBar().maximum():
        yield "scrolls sideways"
    if is_field(widget) and not has_visible_label(widget):
        yield "has no visible label"


def overlaps_its_neighbour(label):
    """A layout with too little room lets a widget of fixed height run into the next."""
    layout = label.parentWidget().layout()
    if not isinstance(layout, QBoxLayout) or layout.indexOf(label) < 0:
        return False
    others = (layout.itemAt(at).widget() for at in range(layout.count()))
    shown = [it for it in others if it and it is not label and it.isVisible()]
    return any(it.geometry().intersects(label.geometry()) for it in shown)


def is_field(widget):
    """A search box has its magnifier instead, and a chat's message box its Send button."""
    if isinstance(widget, SearchEdit) or isinstance(widget.parent(), Composer | MessageBar):
        return False
    if isinstance(widget, QCheckBox | QRadioButton):
        return not widget.text()
    if isinstance(widget, QLineEdit | QPlainTextEdit | QTextEdit):
        is_part = isinstance(widget.parent(), QComboBox | QAbstractSpinBox)
        return not (widget.isReadOnly() or is_part)
    return isinstance(widget, QComboBox | QAbstractSpinBox)


def has_visible_label(field):
    """A label is tied to the field or says its name, and stands on its line or just above it."""
    top, line = field.window(), field.fontMetrics().lineSpacing()

    def place(widget):
        return QRect(widget.mapTo(top, QPoint()), widget.size())

    near = place(field).adjusted(-top.width(), -4 * line, 0, 0)
    return any(
        it.isVisible()
        and it.window() is top
        and it.text()
        and (it.buddy() in (field, field.parent()) or it.text() == field.accessibleName())
        and place(it).intersects(near)
        for it in top.findChildren(QLabel)
    )


@pytest.mark.parametrize(
    ("language", "points", "appearance"),
    [("en", 10, "light"), ("zh_CN", 10, "dark"), ("en", 14, "dark"), ("zh_CN", 14, "light")],
    indirect=["points"],
)
def test_every_screen_fits_has_names_and_is_translated(
    root, server, workspace, launch, language, points, appearance
):
    sessions = furnish(root, server, workspace)
    root.preferences.set(language=language, appearance=appearance)
    app = launch()
    app.window.resize(*SMALL)
    faults = []
    for name, top in tour(app, server, *sessions):
        app.qtbot.wait(30)
        faults += [f"{name}: {fault}" for fault in faults_of(top, language)]
        if SCREENSHOTS:
            top.grab().save(f"{SCREENSHOTS}/{language}-{points}-{name}.png")
    assert not faults, "\n".join(faults)


def test_the_system_chooses_the_language_unless_the_user_has():
    assert resolve("system", ["de-DE", "zh-Hans-CN", "en-US"]) == "zh_CN"
    assert resolve("system", ["en-GB", "zh-CN"]) == resolve("system", ["fr"]) == "en"
    assert resolve("en", ["zh-CN"]) == "en"
