"""At the first run, the user chooses a folder and connects a model, in either order."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QFrame, QWidget

from kxen_desktop.disk.paths import display_path
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.ui.connect.offers import FoundOffers
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.icons import app_icon
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import ElidedLabel, IconLabel, Label
from kxen_desktop.ui.widgets.layouts import column, empty, row
from kxen_desktop.ui.widgets.page import scrolling

_RECENT_SHOWN = 4


class _Step(QFrame):
    def __init__(self, icon: str, title: str, detail: str, button: Button) -> None:
        super().__init__()
        self.setObjectName("card")
        self.icon = IconLabel(icon, "accent", 20)
        self.detail = Label(detail, "muted", small_font(), wrap=True)
        texts = column(Label(title, font=font(1, QFont.Weight.DemiBold)), self.detail, gap=3)
        row(self.icon, (texts, 1), button, on=self, gap=16, margins=18)


class WelcomePage(QWidget):
    folder_picked = Signal(str)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        logo = Label()
        logo.setPixmap(app_icon().pixmap(64, 64))
        title = Label(self.tr("Welcome to Kxen Desktop"), font=font(1.8, QFont.Weight.DemiBold))
        promise = self.tr(
            "Work with AI models on your own projects. What it shows as saved stays saved."
        )
        tagline = Label(promise, "muted", wrap=True)
        for label in (logo, title, tagline):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)

        self.folder_button = Button(self.tr("Choose…"), kind="primary")
        self.connect_button = Button(self.tr("Connect…"))
        self.import_button = Button(self.tr("Import…"))
        buttons = self.folder_button, self.connect_button, self.import_button
        widest = max(button.sizeHint().width() for button in buttons)
        for button in buttons:
            button.setMinimumWidth(widest + 12)
        folder_step = _Step(
            "folder-open",
            self.tr("Choose a project folder"),
            self.tr("Sessions are grouped by the folder they belong to."),
            self.folder_button,
        )
        self.model_step = _Step(
            "plug",
            self.tr("Connect a model"),
            self.tr("With an API key, or one that runs on this computer."),
            self.connect_button,
        )
        import_step = _Step(
            "import",
            self.tr("Bring your history"),
            self.tr("From Claude Code, Codex or opencode, if you have used them."),
            self.import_button,
        )
        self.offers = FoundOffers(context)
        self._recent = column(gap=0)
        steps = folder_step, self.model_step, import_step
        content = column(logo, title, tagline, 6, self.offers, *steps, 6, self._recent)
        column(scrolling(content, 560, midway=True), on=self)

    def show_model(self, model: ModelRef | None) -> None:
        if model:
            self.model_step.icon.set_icon("circle-check", "success")
            self.model_step.detail.setText(
                self.tr("New sessions use {model}.").format(model=model.model)
            )

    def show_recent(self, directories: list[str]) -> None:
        empty(self._recent)
        if directories:
            heading = ElidedLabel(self.tr("Recent folders"), "muted", small_font())
            heading.setContentsMargins(10, 0, 0, 4)
            self._recent.addWidget(heading)
        for directory in directories[:_RECENT_SHOWN]:
            path = self.fontMetrics().elidedText(
                display_path(directory), Qt.TextElideMode.ElideMiddle, 440
            )
            button = Button(path, "folder", "row")
            button.clicked.connect(lambda _=False, it=directory: self.folder_picked.emit(it))
            self._recent.addWidget(button)
