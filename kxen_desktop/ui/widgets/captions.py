"""This module gives a field a label that stays in sight while the field holds text."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from kxen_desktop.ui.theme.tokens import small_font
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column, row


def captioned(field: QWidget, name: str = "") -> QWidget:
    """Return `field` below its name, which is the accessible one unless another is given."""
    holder = QWidget()
    column(_caption(field, name), (field, 1), on=holder, gap=4)
    holder.setSizePolicy(QSizePolicy.Policy.Preferred, field.sizePolicy().verticalPolicy())
    return holder


def captioned_beside(field: QWidget, name: str = "") -> QWidget:
    """Return `field` after its name, for a bar that is one line high."""
    holder = QWidget()
    row(_caption(field, name), (field, 1), on=holder, gap=8)
    return holder


def _caption(field: QWidget, name: str) -> Label:
    label = Label(name or field.accessibleName(), font=small_font())
    label.setBuddy(field)
    return label
