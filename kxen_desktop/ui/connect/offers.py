"""This card offers what the computer already has. Each line says what a click on it does."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.engine.first_run import FirstRun, FoundAgent, FoundOnComputer
from kxen_desktop.engine.models.key_consent import Source
from kxen_desktop.engine.models.local_servers import UsualServer
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.usage.imports import TOOL_NAMES, Tool
from kxen_desktop.ui.auto_refresh import AutoRefresh
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.cards import Act, ActionCard, Line
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.page import heading

_Work = Callable[[CancelToken], ModelRef | None]


class FoundOffers(QWidget):
    taken = Signal(object)  # With the model or agent that now answers new sessions.
    connect_requested = Signal(str, str)  # With a provider and an account.

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context, self._first_run = context, FirstRun(context.engine)
        self._found = FoundOnComputer([], [], [], {})
        self._busy: tuple[str, CancelToken] | None = None  # The offer that is being taken.
        self.card, self.status, self._body = ActionCard(), Notice(), QWidget()
        note = self.tr("None of these is read or contacted until you choose it.")
        column(
            heading(self.tr("Found on this computer")),
            Label(note, "muted", wrap=True),
            self.card,
            self.status,
            on=self._body,
            gap=8,
            margins=(0, 14, 0, 12),
        )
        column(self._body, on=self)
        self._body.hide()
        look = self._first_run.look
        AutoRefresh(context, self, DocumentChanged, lambda: look, self._show)
        context.closing.connect(self._cancel)

    def _show(self, found: FoundOnComputer) -> None:
        self._found = found
        lines = [
            *map(self._agent, found.agents),
            *map(self._server, found.servers),
            *map(self._key, found.keys),
            *(self._history(*it) for it in found.histories.items()),
        ]
        self.card.show_lines(lines)
        self._body.setVisible(bool(lines))

    def _agent(self, found: FoundAgent) -> Line:
        name, work = found.agent.name, partial(self._first_run.use_agent, found)
        if found.command:
            return self._offer(name, self.tr("Work with it here, on its own sign-in."), work)
        hint = self.tr("Work with it here, on its own sign-in. First npm installs {package}.")
        return self._offer(name, hint.format(package=found.agent.package), work)

    def _server(self, server: UsualServer) -> Line:
        hint = self.tr("Work with a model that it has downloaded.")
        return self._offer(server.name, hint, partial(self._first_run.use_server, server))

    def _key(self, key: Source) -> Line:
        provider = self._context.engine.models.provider_name(key.provider)
        name = self.tr("{provider} API key").format(provider=provider)
        hint = self.tr("A copy of {place} is saved, and is sent to {provider} only.")
        hint = hint.format(place=key.place, provider=provider)
        ask = partial(self.connect_requested.emit, key.provider)
        if not self._first_run.can_choose_for(key):
            return Line(name, hint, [Act(self.tr("Set Up…"), partial(ask, ""))])
        work = partial(self._first_run.use_key, key)
        return self._offer(name, hint, work, otherwise=partial(ask, key.account))

    def _history(self, tool: Tool, path: Path) -> Line:
        follow = partial(self._context.edits.mirrors.follow, tool, path)
        hint = self.tr("The sessions in {path} are copied, now and as they grow.")
        return Line(
            self.tr("History of {tool}").format(tool=TOOL_NAMES[tool]),
            hint.format(path=path),
            [Act(self.tr("Follow"), partial(self._context.tasks.save, follow))],
        )

    def _offer(
        self, name: str, hint: str, work: _Work, otherwise: Callable[[], object] = lambda: None
    ) -> Line:
        if self._busy and self._busy[0] == name:
            return Line(name, self.tr("Setting up…"), [Act(self.tr("Cancel"), self._cancel)])
        return Line(name, hint, [Act(self.tr("Use"), partial(self._take, name, work, otherwise))])

    def _take(self, name: str, work: _Work, otherwise: Callable[[], object]) -> None:
        def end(result: object) -> None:
            if self._busy is not busy:
                return
            self._busy = None
            self._show(self._found)
            if isinstance(result, ModelRef):
                self.taken.emit(result)
            elif result is None:
                otherwise()
            elif not isinstance(result, Cancelled):
                headline, _, detail = str(result).partition("\n")
                self.status.show_text("danger", headline, detail)

        self._cancel()
        busy = self._busy = name, CancelToken()
        self.status.hide()
        self._show(self._found)
        self._context.tasks.run(partial(work, busy[1]), owner=self, done=end, failed=end)

    def _cancel(self) -> None:
        if self._busy:
            self._busy[1].cancel()
