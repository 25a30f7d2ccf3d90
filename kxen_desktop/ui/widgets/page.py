"""This module builds the frame that every page beside the chat shares."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QWidget

from kxen_desktop.ui.theme.tokens import HEADER_HEIGHT, PAGE_MARGIN, READING_WIDTH, font
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Item, Stretch, centred, column, row, rule


def heading(text: str) -> Label:
    return Label(text, font=font(1.05, QFont.Weight.DemiBold))


def scrolling(content: QLayout, width: int = READING_WIDTH, *, midway: bool = False) -> QScrollArea:
    holder = QWidget()
    column(*[Stretch] * midway, centred(content, width), Stretch, on=holder, margins=(0, 20, 0, 24))
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    area.setWidget(holder)
    return area


def lay_out_page(page: QWidget, title: str, tools: list[Item], body: QWidget) -> Label:
    """Return the label of the title."""
    page.setAccessibleName(title)
    bar = QWidget()
    bar.setMinimumHeight(HEADER_HEIGHT)
    name = Label(title, font=font(1.05, QFont.Weight.DemiBold))
    row(name, Stretch, *tools, on=bar, gap=8, margins=(PAGE_MARGIN, 4, PAGE_MARGIN, 4))
    column(bar, rule(), (body, 1), on=page, gap=0)
    return name
