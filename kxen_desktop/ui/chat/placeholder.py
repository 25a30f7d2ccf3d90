"""This placeholder stands in for the transcript while that is loading or has no messages."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QWidget

from kxen_desktop.ui.connect.offers import FoundOffers
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import IconLabel, Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row
from kxen_desktop.ui.widgets.page import scrolling


class Placeholder(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._icon = IconLabel("message-square", "accent", 30)
        self.headline = Label(font=font(1.35, QFont.Weight.DemiBold), wrap=True)
        self.detail = Label(tone="muted", wrap=True)
        for label in (self.headline, self.detail):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.connect_button = Button(self.tr("Connect a model…"), "plug", "primary")
        self.agents_button = Button(self.tr("Use Claude Code or Codex…"), "bot")
        self.offers = FoundOffers(context)
        content = column(
            row(Stretch, self._icon, Stretch),
            4,
            self.headline,
            self.detail,
            6,
            self.offers,
            row(Stretch, self.connect_button, self.agents_button, Stretch, gap=8),
        )
        column(scrolling(content, 520, midway=True), on=self)

    def show_loading(self) -> None:
        self._show("", "", self.tr("Loading…"))

    def show_unreadable(self) -> None:
        self._show("file-x", self.tr("No messages can be shown"), "")

    def show_empty(self, folder: str, *, needs_model: bool) -> None:
        headline = self.tr("A new session in {folder}").format(folder=folder)
        if needs_model:
            detail = self.tr("Connect a model to get replies. What you write is saved either way.")
        else:
            detail = self.tr("Your message is saved to disk before it is sent.")
        self._show("message-square", headline, detail, needs_model=needs_model)

    def _show(self, icon: str, headline: str, detail: str, *, needs_model: bool = False) -> None:
        self._icon.setVisible(bool(icon))
        if icon:
            self._icon.set_icon(icon, "accent")
        self.headline.setText(headline)
        self.detail.setText(detail)
        for widget in (self.offers, self.connect_button, self.agents_button):
            widget.setVisible(needs_model)
