"""These buttons show a hosted agent's own mode and model in the Composer, in place of ours."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QMenu, QWidget

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.hosting.agents import agent_in
from kxen_desktop.store.hosting.places import MODE, MODEL, AgentOption, Place
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.trust.dialog import review_trust
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.layouts import row

_FOLLOWED = "hosted.json", "trusted.json"
_Read = tuple[str, Place, bool]  # The session, its place, and whether its workspace is trusted.


class AgentOptions(QWidget):
    changed = Signal()
    failed = Signal(str, object)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.place = Place()
        self._context = context
        self._meta: SessionMeta | None = None
        self._is_trusted = True
        self._prepared: set[tuple[str, str]] = set()
        self._starting: set[str] = set()
        self._cancel = CancelToken()
        self.mode_button, self.model_button = Button("", kind="quiet"), Button("", kind="quiet")
        row(self.mode_button, self.model_button, on=self, gap=2)
        self._read = CoalescedRead(context.tasks, self, self._prepare_read, self._take)
        self.mode_button.clicked.connect(self._open_modes)
        self.model_button.clicked.connect(self._open_others)
        context.changed.connect(self._follow)
        context.closing.connect(lambda: self._cancel.cancel())
        self.hide()

    @property
    def agent(self) -> str | None:
        return agent_in(self._meta.model) if self._meta else None

    def show_session(self, meta: SessionMeta | None) -> None:
        before, self._meta = (self._meta and self._meta.id, self.agent), meta
        if before != (meta and meta.id, self.agent):
            self.place, self._is_trusted = Place(), True
            self.setVisible(bool(self.agent))
            self._show()
            if self.agent:
                self._read.request()

    def choose(self, option: AgentOption, value: str) -> None:
        if self._meta and self.agent:
            edit = self._context.edits.hosting.choose_option
            work = partial(edit, self._meta.id, self.agent, option.id, value)
            self._context.tasks.save(work, owner=self, done=partial(self._start, self._meta.id))

    def _follow(self, change: Change) -> None:
        if self.agent and isinstance(change, DocumentChanged) and change.path.name in _FOLLOWED:
            self._read.request()

    def _prepare_read(self) -> Callable[[], _Read | None]:
        root, meta, agent = self._context.root, self._meta, self.agent

        def read() -> _Read | None:
            with suppress(KxenError):  # It is a finding, and a send names it.
                if meta and agent:
                    is_trusted = root.settings.trust.covers(meta.directory)
                    return meta.id, root.places.of(meta.id, agent), is_trusted
            return None

        return read

    def _take(self, found: _Read | None) -> None:
        if not (found and self._meta and (found[0], found[1].agent) == (self._meta.id, self.agent)):
            return
        session_id, self.place, self._is_trusted = found
        key = session_id, self.place.agent
        # To look at a session that has run starts nothing, since its options are saved.
        is_unmet = not (self.place.options or self.place.agent_session or key in self._prepared)
        if is_unmet and self._is_trusted and not self._context.root.is_read_only:
            self._prepared.add(key)
            self._start(session_id)
        self._show()

    def _start(self, session_id: str, _: object = None) -> None:
        def end(result: object) -> None:
            self._starting.discard(session_id)
            self._show()
            if isinstance(result, Exception) and not isinstance(result, Cancelled):
                self.failed.emit(session_id, result)

        if self._context.is_open:
            self._starting.add(session_id)
            work = partial(self._context.engine.host.prepare, session_id, self._cancel)
            self._context.tasks.run(work, owner=self, done=end, failed=end)

    def _chosen(self, option: AgentOption) -> AgentOption:
        return option.model_copy(
            update={"current": self.place.wanted.get(option.id, option.current)}
        )

    def _show(self) -> None:
        mode, model = (it and self._chosen(it) for it in map(self.place.option, (MODE, MODEL)))
        if not self._is_trusted:
            name = self.tr("Trust this workspace…")
        elif mode:
            name = mode.chosen.name
        else:
            is_starting = self._meta and self._meta.id in self._starting
            name = self.tr("Starting…") if is_starting else self.tr("Its own rules")
        self.mode_button.set_face(
            display.one_line(name, 26), "shield" if self._is_trusted else "shield-off"
        )
        about = mode.chosen.about if mode else ""
        self.mode_button.setToolTip(display.tooltip(f"{about}\n{self._whose_rules()}".strip()))
        self.model_button.setVisible(bool(self._others()))
        name = model.chosen.name if model else self.tr("Options")
        self.model_button.set_face(display.one_line(name, 24), "sliders-horizontal")
        self.changed.emit()

    def _whose_rules(self) -> str:
        return self.tr("{name}'s own sandbox and rules apply, not Kxen's.").format(name=self.agent)

    def _others(self) -> list[AgentOption]:
        """Return every option but the mode, with the model first."""
        others = [it for it in self.place.options if it is not self.place.option(MODE)]
        return sorted(others, key=lambda it: it.category != MODEL)

    def _open_modes(self) -> None:
        if self._meta and not self._is_trusted:
            review_trust(self._context, self.window(), self._meta.directory)
            return
        menu = QMenu(self)
        menu.addAction(f"\t{_plain(self._whose_rules())}").setEnabled(False)
        if mode := self.place.option(MODE):
            menu.addSeparator()
            self._fill(menu, mode)
        self._open(menu, self.mode_button)

    def _open_others(self) -> None:
        menu, (first, *rest) = QMenu(self), self._others()
        for option in rest:
            title = f"{option.name}: {self._chosen(option).chosen.name}"
            self._fill(menu.addMenu(_plain(title)), option)
        menu.addSeparator()
        self._fill(menu, first)
        self._open(menu, self.model_button)

    def _fill(self, menu: QMenu, option: AgentOption) -> None:
        current = self._chosen(option).current
        for choice in option.choices:
            text = f"{_plain(choice.name)}\t{_plain(choice.about)}"
            action = menu.addAction(text, partial(self.choose, option, choice.value))
            action.setCheckable(True)
            action.setChecked(choice.value == current)

    def _open(self, menu: QMenu, button: Button) -> None:
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(button.mapToGlobal(QPoint(0, -menu.sizeHint().height() - 4)))


def _plain(text: str) -> str:
    return display.one_line(text, 70).replace("&", "&&")
