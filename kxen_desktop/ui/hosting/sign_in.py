"""This dialog walks through an agent's own sign-in."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QDialog, QWidget

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.terminal import as_typed, run_in_terminal
from kxen_desktop.engine.hosting.host import load_protocol
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Act, ActionCard, Line
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row
from kxen_desktop.ui.widgets.notice import Notice

if TYPE_CHECKING:
    from kxen_desktop.engine.hosting.signing_in import SignInWay


class SignInDialog(QDialog):
    def __init__(self, context: AppContext, name: str, parent: QWidget) -> None:
        super().__init__(parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title := self.tr("Sign in to {name}").format(name=name))
        self._context, self._name, self._cancel = context, name, CancelToken()
        self.ways, self.notice, close = ActionCard(), Notice(), Button(self.tr("Close"))
        note = self.tr(
            "The agent keeps its own sign-in, and Kxen never reads it. If you already use the "
            "agent on this computer, you are signed in."
        )
        column(
            Label(title, font=font(1.2, QFont.Weight.DemiBold), wrap=True),
            Label(note, "muted", wrap=True),
            self.ways,
            self.notice,
            Stretch,
            row(Stretch, close),
            on=self,
            gap=12,
            margins=20,
        )
        self.resize(580, 420)
        self.ways.hide()
        self.notice.show_text("muted", self.tr("Starting {name}…").format(name=name))
        close.clicked.connect(self.reject)
        self.finished.connect(self._stop)
        context.closing.connect(self._stop)
        root, cancel = context.root, self._cancel

        def find_ways() -> "list[SignInWay]":
            load_protocol(root)
            from kxen_desktop.engine.hosting.signing_in import ways_to_sign_in

            return ways_to_sign_in(root, name, cancel)

        context.tasks.run(find_ways, owner=self, done=self._offer, failed=self._fail)

    def _offer(self, ways: "list[SignInWay]") -> None:
        lines = []
        for way in ways:
            action = self.tr("Open a Terminal") if way.command else self.tr("Continue")
            lines.append(Line(way.name, way.about, [Act(action, partial(self._begin, way))]))
        self.ways.show_lines(lines)
        self.ways.setVisible(bool(ways))
        self.notice.show_text("muted", self.tr("This agent offers no sign-in."))
        self.notice.setVisible(not ways)

    def _begin(self, way: "SignInWay") -> None:
        from kxen_desktop.engine.hosting.signing_in import sign_in

        self._stop()
        self._cancel, run = (
            CancelToken(),
            partial(self._context.tasks.run, owner=self, failed=self._fail),
        )
        if way.command:
            line = as_typed(way.command, way.variables)
            run(partial(run_in_terminal, line), done=partial(self._show_command, line))
            return
        waiting = self.tr("Waiting for {name}…").format(name=self._name)
        self.notice.show_text("muted", waiting, self.tr("It may open your browser."))
        work = partial(sign_in, self._context.root, self._name, way, self._cancel)
        run(work, done=lambda _: self.notice.show_text("success", self.tr("You are signed in.")))

    def _show_command(self, line: str, was_opened: bool) -> None:
        headline = self.tr("Finish in the terminal, and then close this.")
        if not was_opened:
            headline = self.tr("Run this in a terminal:")
        self.notice.show_text("muted", headline, line, "terminal")

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, Cancelled):
            self.notice.show_text(
                "danger", self.tr("Not signed in"), getattr(error, "said", str(error))
            )

    def _stop(self) -> None:
        self._cancel.cancel()
