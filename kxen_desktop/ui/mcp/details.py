"""This module shows what each of one server's tools may do, and what the server has printed."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QDialog, QStackedWidget, QWidget

from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.text import with_visible_controls
from kxen_desktop.tools.mcp.status import ServersChanged
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.mcp.view import ServerView
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.theme.tokens import PAGE_MARGIN, font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Card, CardRow
from kxen_desktop.ui.widgets.code_view import CodeView
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.fields import ChoiceField, Segments
from kxen_desktop.ui.widgets.labels import ElidedLabel, Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row
from kxen_desktop.ui.widgets.page import scrolling

_MOST_ROWS = 150


class ServerDialog(QDialog):
    def __init__(self, context: AppContext, view: ServerView, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.policies: dict[str, ChoiceField] = {}  # By tool, and "" for all.
        self._context = context
        self._server = server = view.server
        self.setWindowTitle(display.one_line(server.name))
        self.state, self.tools = Label(tone="muted", wrap=True, selectable=True), Card()
        self.output = CodeView(self.tr("Error output"))
        self.output.setPlaceholderText(self.tr("It has printed nothing."))
        self.pages = Segments(self.tr("View"), self.tr("Tools"), self.output.accessibleName())
        stack, padded = QStackedWidget(), QWidget()
        column(self.output, on=padded, margins=(PAGE_MARGIN, 14, PAGE_MARGIN, 14))
        stack.addWidget(scrolling(column(self.tools)))
        stack.addWidget(padded)
        self.sign_out_button, close = Button(self.tr("Sign Out")), Button(self.tr("Close"))
        is_own = server.scope == "personal"
        self.edit_button = Button(self.tr("Edit…"))
        self.remove_button = Button(self.tr("Remove…") if is_own else self.tr("Revoke"))
        title = ElidedLabel(self.windowTitle(), font=font(1.3, QFont.Weight.DemiBold))
        column(
            column(
                row((title, 1), self.pages), self.state, margins=(PAGE_MARGIN, 20, PAGE_MARGIN, 0)
            ),
            (stack, 1),
            row(
                self.edit_button,
                self.remove_button,
                self.sign_out_button,
                Stretch,
                close,
                gap=8,
                margins=(PAGE_MARGIN, 8, PAGE_MARGIN, 18),
            ),
            on=self,
            gap=0,
        )
        self.edit_button.setVisible(is_own)  # A project's file is never written.
        self.resize(680, 540)
        self._show(view)

        self._read = CoalescedRead(context.tasks, self, lambda: self._view_now, self._show)
        run, servers = context.tasks.run, context.engine.mcp
        self.pages.currentChanged.connect(stack.setCurrentIndex)
        self.pages.currentChanged.connect(lambda: self._read.request())
        self.sign_out_button.clicked.connect(lambda: run(partial(servers.sign_out, server)))
        self.remove_button.clicked.connect(
            self._remove if is_own else lambda: run(partial(servers.set_approved, server, False))
        )
        close.clicked.connect(self.reject)
        context.changed.connect(self._follow)
        self.pages.setCurrentIndex(int(view.is_in_trouble and bool(view.output)))

    def _follow(self, change: Change) -> None:
        if isinstance(change, ServersChanged | DocumentChanged):
            self._read.request()

    def _view_now(self) -> ServerView | None:
        servers = self._context.root.mcp.servers(self._server.directory)
        now = next((it for it in servers if it == self._server), None)
        return ServerView.of(self._context.engine, now) if now else None

    def _show(self, view: ServerView | None) -> None:
        if view is None:
            self.reject()
            return
        self.state.setText(view.state)
        self.output.show_text(with_visible_controls(view.output.replace("\r\n", "\n")))
        self.sign_out_button.setVisible(view.is_signed_in)
        self.remove_button.setVisible(
            view.server.scope == "personal" or (view.server.needs_approval and view.may_start)
        )
        tools = {it.name: it.description for it in view.status.tools[:_MOST_ROWS] if it.name}
        if list(self.policies) != ["", *tools]:
            self.policies = {}
            hint = (
                self.tr("Unless a tool has its own setting.")
                if tools
                else self.tr("Start the server to see its tools.")
            )
            rows = [self._row("", self.tr("All its tools"), hint)]
            self.tools.set_rows(
                rows
                + [
                    self._row(name, display.one_line(name), display.one_line(it, 160))
                    for name, it in tools.items()
                ]
            )
        for tool, field in self.policies.items():
            field.show_choice(view.server.policy(tool))

    def _row(self, tool: str, name: str, hint: str) -> CardRow:
        choices = [(self.tr("Ask"), "ask"), (self.tr("Allow"), "allow"), (self.tr("Deny"), "deny")]
        field = self.policies[tool] = ChoiceField(name, choices, 14)
        write = partial(self._context.edits.mcp.choose_policy, self._server, tool)
        field.committed.connect(
            lambda it: self._context.tasks.save(
                partial(write, it), owner=self, done=lambda _: self._read.request()
            )
        )
        return CardRow(name, hint, field)

    def _remove(self) -> None:
        remove = partial(self._context.edits.mcp.remove_server, self._server)
        confirm(
            self,
            self.tr("Remove {name}?").format(name=self.windowTitle()),
            self.tr("It is stopped, and its secrets and sign-in are erased from this computer."),
            self.tr("Remove"),
            lambda: self._context.tasks.save(remove),
        )
