"""This module keeps the connected models current for every screen that names one."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.models.choice import ModelMenu
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.hosting.agents import as_model
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead

_Choices = tuple[ModelMenu, list[ModelRef], ModelRef | None]


class ConnectedModels(QObject):
    changed = Signal()

    def __init__(self, context: AppContext, parent: QObject) -> None:
        super().__init__(parent)
        self.menu: ModelMenu | None = None  # None until it has been read.
        self._directory: str | None = None
        self.agents: list[ModelRef] = []  # Each stands in a model's place.
        self.default_agent: ModelRef | None = None
        self._watched = {*context.root.settings.paths, context.root.hosted_agents.listed.path}
        self._read = CoalescedRead(
            context.tasks, self, lambda: partial(_read, context.engine, self._directory), self._take
        )
        context.changed.connect(self._follow)
        self.refresh()

    @property
    def all(self) -> list[ModelRef]:
        return [*self.agents, *(self.menu.models if self.menu else ())]

    @property
    def default(self) -> ModelRef | None:
        return self.default_agent or (self.menu.default if self.menu else None)

    def set_workspace(self, directory: str | None) -> None:
        """Set the workspace. One that is trusted may have a default model of its own."""
        if directory != self._directory:
            self._directory = directory
            self.refresh()

    def refresh(self) -> None:
        self._read.request()

    def _follow(self, change: Change) -> None:
        if isinstance(change, DocumentChanged) and change.path in self._watched:
            self.refresh()

    def _take(self, found: _Choices) -> None:
        if found != (self.menu, self.agents, self.default_agent):
            self.menu, self.agents, self.default_agent = found
            self.changed.emit()


def _read(engine: Engine, directory: str | None) -> _Choices:
    hosted = engine.root.hosted_agents
    agents, default = list(map(as_model, hosted.listed.read_or_empty().agents)), hosted.default
    return engine.models.menu(directory), agents, as_model(default) if default else None
