"""This dialog says exactly what trusting a workspace turns on. The default answer is no."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QDialog, QFrame, QScrollArea, QWidget

from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.workspace.trust import TrustGrant, TrustState
from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import code_font, font, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, frame, row


def review_trust(
    context: AppContext,
    parent: QWidget,
    directory: str,
    wanted: Callable[[TrustState], bool] = lambda _: True,
) -> None:
    def show(state: TrustState) -> None:
        asking = any(it.isVisible() for it in parent.window().findChildren(TrustDialog))
        if parent.isEnabled() and not asking and wanted(state):
            TrustDialog(context, state, parent).open()

    context.tasks.read(partial(context.engine.trusting.state, directory), owner=parent, done=show)


class TrustDialog(QDialog):
    def __init__(self, context: AppContext, state: TrustState, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        title = self.tr("{name} is trusted") if state.trusted else self.tr("Trust {name}?")
        self.setWindowTitle(self.tr("Workspace trust"))
        self.trust_button = Button(self.tr("Keep Trusting") if state.trusted else self.tr("Trust"))
        self.refuse_button = Button(
            self.tr("Revoke") if state.trusted else self.tr("Don't Trust"),
            kind="plain" if state.trusted else "primary",
        )
        note = self.tr(
            "Trust a folder only if you trust whoever can change it: "
            "what they add later counts too. "
            "Without trust the built-in agent still works in it. With it, this is turned on:"
        )
        column(
            Label(
                title.format(name=display_name(state.directory)),
                font=font(1.3, QFont.Weight.DemiBold),
                wrap=True,
            ),
            Label(display_path(state.directory), "muted", small_font(), wrap=True),
            Label(note, wrap=True),
            (self._offer(state), 1),
            row(Stretch, self.trust_button, self.refuse_button, gap=8),
            on=self,
            gap=12,
            margins=22,
        )
        self.resize(600, 480 if state.offer else 320)
        (self.trust_button if state.trusted else self.refuse_button).setFocus()
        trusting, save = context.engine.trusting, context.tasks.save
        if not state.trusted:
            self.trust_button.clicked.connect(
                lambda: save(partial(trusting.grant, state.directory))
            )
        self.refuse_button.clicked.connect(lambda: save(partial(trusting.refuse, state)))
        for button in (self.trust_button, self.refuse_button):
            button.clicked.connect(self.accept)

    def _offer(self, state: TrustState) -> QFrame:
        headings = {
            TrustGrant.SETTINGS: self.tr("Settings that replace yours in this workspace"),
            TrustGrant.COMMANDS: self.tr("Commands that the model may run without asking"),
            TrustGrant.UNUSED_SETTINGS: self.tr(
                "Settings with no effect here, which kxen may act on"
            ),
            TrustGrant.SERVERS: self.tr("MCP servers. You are also asked before a command starts"),
            TrustGrant.KNOWLEDGE: self.tr("Instructions and notes that the model is given"),
            TrustGrant.UNREADABLE: self.tr("Files that cannot be used as they are"),
        }
        holder = QWidget()
        lists = column(on=holder, gap=4, margins=12)
        bold = font(1, QFont.Weight.DemiBold)
        always = self.tr(
            "Sessions start in Auto mode, which edits files and runs commands in the sandbox "
            "without asking. Other agents, such as Claude Code, may start here."
        )
        lists.addWidget(Label(self.tr("Fewer questions"), font=bold))
        lists.addWidget(Label(always, "muted", wrap=True))
        lists.addSpacing(8)
        for grant, heading in headings.items():
            if lines := state.offer.get(grant):
                lists.addWidget(Label(heading, font=bold, wrap=True))
                lists.addWidget(
                    Label("\n".join(lines), "muted", code_font(), wrap=True, selectable=True)
                )
                lists.addSpacing(8)
        lists.addStretch()
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QFrame.Shape.NoFrame)
        area.setAccessibleName(self.tr("What is turned on"))
        area.setWidget(holder)
        card = frame("card")
        column(area, on=card)
        return card
