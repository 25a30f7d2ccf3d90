"""This module offers short ways to say how widgets are arranged."""

from itertools import pairwise
from typing import TypeVar

from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLayout, QVBoxLayout, QWidget

from kxen_desktop.ui.theme.tokens import GAP, PAGE_MARGIN, READING_WIDTH, letters

Box = TypeVar("Box", bound=QBoxLayout)
Margins = int | tuple[int, int, int, int]


class Stretch:
    """A Stretch is empty room that grows."""


# A number is fixed room, and a pair is a widget or layout with its share of the spare room.
Item = QWidget | QLayout | int | type[Stretch] | tuple[QWidget | QLayout, int]


def row(
    *items: Item, on: QWidget | None = None, gap: int = GAP, margins: Margins = 0
) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, on, gap, margins)


def column(
    *items: Item, on: QWidget | None = None, gap: int = GAP, margins: Margins = 0
) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, on, gap, margins)


def centred(content: QLayout, width: int = READING_WIDTH) -> QHBoxLayout:
    """Return a layout with `content` in the middle, no wider than `width`."""
    holder = QWidget()
    holder.setLayout(content)
    holder.setMaximumWidth(width)
    return row(Stretch, (holder, 1000), Stretch, gap=0, margins=(PAGE_MARGIN, 0, PAGE_MARGIN, 0))


def is_roomy(widget: QWidget) -> bool:
    """Say whether the window is tall enough.

    In one of fewer lines, what stands around the transcript gives way.
    """
    return widget.window().height() >= letters(96)


def is_tiny(widget: QWidget) -> bool:
    """Say whether the window has no line to spare beside an approval and the message box."""
    return widget.window().height() < letters(72)


def frame(name: str) -> QFrame:
    """Return a frame that the style sheet knows by `name`."""
    result = QFrame()
    result.setObjectName(name)
    return result


def rule() -> QFrame:
    line = frame("rule")
    line.setFixedHeight(1)
    return line


def _filled(
    box: Box, items: tuple[Item, ...], on: QWidget | None, gap: int, margins: Margins
) -> Box:
    if on is not None:
        on.setLayout(box)
    box.setSpacing(gap)
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for item in items:
        content, share = item if isinstance(item, tuple) else (item, 0)
        if isinstance(content, QWidget):
            box.addWidget(content, share)
        elif isinstance(content, QLayout):
            box.addLayout(content, share)
        elif isinstance(content, int):
            box.addSpacing(content)
        else:
            box.addStretch(1)
    return box


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def chain_tabs(*widgets: QWidget) -> None:
    """Set the tab order, since widgets that are made later would otherwise come last."""
    for before, after in pairwise(widgets):
        QWidget.setTabOrder(before, after)
