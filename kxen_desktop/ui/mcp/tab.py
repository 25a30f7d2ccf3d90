"""This tab lists the MCP servers of the user and of one workspace."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices, QShowEvent
from PySide6.QtWidgets import QCheckBox

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.workspace.mcp_servers import command_line
from kxen_desktop.store.base.text import with_visible_controls
from kxen_desktop.store.mcp.servers import Server
from kxen_desktop.tools.mcp.status import ServersChanged, ServerState
from kxen_desktop.ui import display
from kxen_desktop.ui.auto_refresh import AutoRefresh
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.mcp.add import server_form
from kxen_desktop.ui.mcp.details import ServerDialog
from kxen_desktop.ui.mcp.view import ServerView
from kxen_desktop.ui.sessions.model import SessionListModel
from kxen_desktop.ui.sessions.workspace_field import WorkspaceField
from kxen_desktop.ui.settings.snapshot import SettingsSnapshot
from kxen_desktop.ui.settings.tab import Tab
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.captions import captioned_beside
from kxen_desktop.ui.widgets.cards import Card, CardRow, titled
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.layouts import column
from kxen_desktop.ui.widgets.notice import Notice


class McpTab(Tab):
    _browser_needed = Signal(str)

    def __init__(
        self,
        context: AppContext,
        sessions: SessionListModel,
        latest_directory: Callable[[], str | None],
    ) -> None:
        super().__init__(context)
        self.views: list[ServerView] = []
        self._servers = context.engine.mcp
        self._latest_directory = latest_directory
        self._shown: object = None
        self._signing_in: dict[str, CancelToken] = {}
        self.workspace = WorkspaceField(sessions, self.tr("Personal only"))
        self.add_button = Button(self.tr("Add…"), "plus", "primary")
        self.card, self.notice, self.remote = Card(), Notice(), QCheckBox()
        self.remote.setAccessibleName(self.tr("Servers at an address"))
        remote = CardRow(
            self.remote.accessibleName(),
            self.tr("Experimental. What the model gives their tools leaves this computer."),
            self.remote,
        )
        note = self.tr(
            "They give the model more tools. A project's own, in .mcp.json, "
            "count once it is trusted."
        )
        column(
            titled(
                self.tr("MCP servers"),
                note,
                self.notice,
                self.card,
                tools=(captioned_beside(self.workspace), self.add_button),
            ),
            Card(remote),
            on=self,
        )
        self._read = AutoRefresh(context, self, ServersChanged, self._prepare_read, self._show)
        self.workspace.committed.connect(self._read.request)
        self.add_button.clicked.connect(
            lambda: server_form(context, self._start_added, self).open()
        )
        self.remote.clicked.connect(
            lambda it: self.save(
                partial(self.edits.configure_feature, "experimental", remote_mcp=it)
            )
        )
        self._browser_needed.connect(lambda url: QDesktopServices.openUrl(QUrl(url)))

    def show_snapshot(self, snapshot: SettingsSnapshot) -> None:
        self.remote.setChecked(
            snapshot.config is not None and snapshot.config.experimental.remote_mcp
        )
        self._read.request()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.workspace.refill(self._latest_directory())

    @property
    def _directory(self) -> str:
        return self.workspace.directory or str(Path.home())

    def _prepare_read(self) -> Callable[[], tuple[list[ServerView], str]]:
        engine, settings, directory = self.context.engine, self.context.root.mcp, self._directory

        def read() -> tuple[list[ServerView], str]:
            views: list[ServerView] = []
            try:
                views = [ServerView.of(engine, it) for it in settings.servers(directory)]
                settings.shared.read()
                settings.project_file(directory, strictly=True)
            except (KxenError, OSError) as error:
                return views, str(error)
            return views, ""

        return read

    def _show(self, result: tuple[list[ServerView], str]) -> None:
        self.views, trouble = result
        self.notice.show_text("warning", trouble)
        self.notice.setVisible(bool(trouble))
        if (
            shown := [
                (it.server, it.state, it.server.name in self._signing_in) for it in self.views
            ]
        ) != self._shown:
            self._shown = shown
            none = CardRow(
                self.tr("No server yet"), self.tr("Paste the JSON that a server's README gives.")
            )
            self.card.set_rows([self._row(it) for it in self.views] or [none])

    def _row(self, view: ServerView) -> CardRow:
        server, state = view.server, view.status.state
        details, text = Button(self.tr("Details…")), view.state
        details.clicked.connect(lambda: self._show_details(view))
        action: Callable[[], object]
        if signing_in := self._signing_in.get(server.name):
            label, action, text = (
                self.tr("Cancel"),
                signing_in.cancel,
                self.tr("Waiting for your browser…"),
            )
        elif not view.may_start:
            label, action = self.tr("Approve…"), partial(self._approve, server)
        elif state is ServerState.NEEDS_SIGN_IN:
            label, action = self.tr("Sign In…"), partial(self._sign_in, server)
        else:
            label = self.tr("Start") if state is ServerState.OFF else self.tr("Restart")
            action = partial(self.context.tasks.run, partial(self._servers.start, server))
        button = Button(label)
        button.clicked.connect(lambda: action())
        name = f"{display.one_line(server.name)}  ·  {display.scope_name(server.scope)}"
        made = CardRow(
            name, f"{text}\n{view.where}".strip(), *[button] * (not server.problem), details
        )
        made.hint.set_tone("danger" if view.is_in_trouble else "muted")
        return made

    def _show_details(self, view: ServerView) -> None:
        dialog = ServerDialog(self.context, view, self.window())
        dialog.edit_button.clicked.connect(lambda: self._edit(view.server))
        dialog.edit_button.clicked.connect(dialog.reject)
        dialog.open()

    def _edit(self, server: Server) -> None:
        self.context.tasks.read(
            partial(self.context.edits.mcp.begin_edit, server),
            owner=self,
            done=lambda it: server_form(self.context, self._start_added, self, it).open(),
        )

    def _start_added(self, names: list[str]) -> None:
        settings, directory = self.context.root.mcp, self._directory

        def start() -> None:
            for server in settings.servers(directory):
                if server.name in names:
                    self._servers.start(server)

        self.context.tasks.run(start)

    def _approve(self, server: Server) -> None:
        warning = self.tr("It runs with your rights, in no sandbox.")
        confirm(
            self,
            self.tr("Start this project's MCP server {name}?").format(name=server.name),
            f"{with_visible_controls(command_line(server))}\n\n{warning}",
            self.tr("Allow it until its command changes"),
            lambda: self.context.tasks.run(partial(self._servers.set_approved, server, True)),
        )

    def _sign_in(self, server: Server) -> None:
        def end(result: object) -> None:
            del self._signing_in[server.name]
            self._read.request()
            if isinstance(result, KxenError):
                self.failed.emit(str(result))

        cancel = self._signing_in[server.name] = CancelToken()
        self.context.closing.connect(lambda: cancel.cancel())
        work = partial(self._servers.sign_in, server, self._browser_needed.emit, cancel)
        self.context.tasks.run(work, owner=self, done=end, failed=end)
        self._read.request()
