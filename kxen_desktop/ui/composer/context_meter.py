"""This meter shows how full the model's context is, and offers the way to make room."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QMenu, QSizePolicy

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.turn.context_size import ContextUse, context_use, with_tools
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.hosting.agents import agent_in
from kxen_desktop.store.sessions.events import HistoryChanged
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.theme.tokens import colours, small_font
from kxen_desktop.ui.widgets.buttons import Button

_RING = 13


class _AgentsUse(ContextUse):
    """A hosted agent reports this, and makes room by its own rules."""


class ContextMeter(Button):
    compact_requested = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__("", kind="quiet")
        self.setObjectName("meter")
        self.setFont(small_font())
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.use: ContextUse | None = None
        self._context = context
        self._session_id = ""
        self._read = CoalescedRead(context.tasks, self, self._prepare_read, self._show_use)
        self.clicked.connect(self._open_menu)
        context.changed.connect(self._follow)
        self.hide()

    def measure(self, session_id: str) -> None:
        if session_id != self._session_id:
            self._session_id = session_id
            self.hide()
        self._read.request()

    def minimumSizeHint(self) -> QSize:
        return QSize(_RING + 16, self.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.width() >= self.sizeHint().width():  # Where room is short, it is only the ring.
            super().paintEvent(event)
        if self.use is None:
            return
        ring = QRectF(8, (self.height() - _RING) / 2, _RING, _RING)
        style = Qt.PenStyle.SolidLine if self.use.limit else Qt.PenStyle.DotLine
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours().strong_border), 2, style))
            painter.drawEllipse(ring)
            if self.use.limit:
                near = self.use.tokens >= self.use.compacts_at
                painter.setPen(QPen(QColor(colours().warning if near else colours().accent), 2))
                painter.drawArc(
                    ring, 90 * 16, -round(360 * 16 * min(self.use.tokens / self.use.limit, 1))
                )

    def _follow(self, change: Change) -> None:
        if change == HistoryChanged(self._session_id):
            self._read.request()

    def _prepare_read(self) -> Callable[[], tuple[str, ContextUse | None]]:
        engine, session_id = self._context.engine, self._session_id

        def read() -> tuple[str, ContextUse | None]:
            try:
                if agent := agent_in(engine.root.sessions.meta(session_id).model):
                    place = engine.root.places.of(session_id, agent)
                    return session_id, _AgentsUse(place.context_used, place.context_size or None)
                use = context_use(engine.root.sessions, engine.models, session_id)
                has_tools = engine.root.options.in_force(session_id).mode != "chat"
                return session_id, with_tools(use) if has_tools else use
            except KxenError:  # The page says what is wrong.
                return session_id, None

        return read

    def _show_use(self, result: tuple[str, ContextUse | None]) -> None:
        session_id, use = result
        if session_id != self._session_id:
            return
        self.use = use
        self.setVisible(bool(use and use.tokens))
        if use is None:
            return
        if use.limit:
            share = max(round(100 * use.tokens / use.limit), 1)
            self.set_face(self.tr("{percent}% of context").format(percent=share))
        else:
            self.set_face(self.tr("≈ {count} in context").format(count=display.count(use.tokens)))
        self.setToolTip(display.tooltip("\n".join(self._explanation(use))))
        self.update()

    def _explanation(self, use: ContextUse) -> list[str]:
        limit = display.count(use.limit) if use.limit else self.tr("UNKNOWN")
        return [
            self.tr("About {count} tokens go with the next message.").format(
                count=display.count(use.tokens)
            ),
            self.tr("The model's limit is {limit}.").format(limit=limit),
            self.tr("From {count} on, older messages are summarised.").format(
                count=display.count(use.compacts_at)
            ),
        ][: 2 if isinstance(use, _AgentsUse) else None]

    def _open_menu(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for line in self._explanation(self.use) if self.use else []:
            menu.addAction(line).setEnabled(False)
        menu.addSeparator()
        menu.addAction(self.tr("Compact Now"), self.compact_requested.emit)
        menu.popup(self.mapToGlobal(QPoint(0, -menu.sizeHint().height() - 4)))
