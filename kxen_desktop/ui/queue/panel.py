"""This panel shows the open session's waiting messages, above the Composer."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import field
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QFrame, QScrollArea, QWidget

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.queue import Queue, QueueChanged, QueueItem
from kxen_desktop.store.sessions.titles import as_said
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.display import tooltip
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.widgets.buttons import Button, RemoveButton
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from kxen_desktop.ui.widgets.labels import ElidedLabel, IconLabel, Label
from kxen_desktop.ui.widgets.layouts import chain_tabs, column, is_roomy, is_tiny, row
from kxen_desktop.ui.widgets.strip import Strip

_ROWS_IN_SIGHT = 4


@frozen
class _Waiting:
    session_id: str = ""
    queue: Queue = field(default_factory=Queue)


class QueueRow(QWidget):
    def __init__(self, item: QueueItem) -> None:
        super().__init__()
        self.item = item
        self.label = ElidedLabel(" ".join(as_said(item.text[:300]).split()) or self.tr("(no text)"))
        self.label.setToolTip(tooltip(item.text[:1000]))
        self.icon = IconLabel("clock", size=14)
        attached = len(item.context) + len(item.images)
        count = Label(
            self.tr("{count} attached").format(count=attached) if attached else "",
            "muted",
            small_font(),
        )
        self.up_button = Button(self.tr("Move up"), "chevron-up", "quiet", icon_only=True)
        self.down_button = Button(self.tr("Move down"), "chevron-down", "quiet", icon_only=True)
        self.edit_button = Button(self.tr("Edit"), "pencil", "quiet", icon_only=True)
        self.remove_button = RemoveButton(self.tr("Remove"))
        self.buttons = (self.up_button, self.down_button, self.edit_button, self.remove_button)
        row(
            self.icon,
            8,
            (self.label, 1),
            8,
            count,
            6,
            *self.buttons,
            on=self,
            gap=0,
            margins=(0, 1, 0, 1),
        )


class QueuePanel(Strip):
    removed = Signal(str, object)  # What to say, and the way back.

    def __init__(self, context: AppContext, runs: Runs) -> None:
        super().__init__()
        self.rows: list[QueueRow] = []
        self._context = context
        self._queues, self._edits = context.root.queues, context.edits.queue
        self._session_id = ""
        self._shown = _Waiting()

        self.headline = Label(font=font(0.95, QFont.Weight.Medium))
        self.state = ElidedLabel(tone="muted", font=font(0.95))
        self.resume_button = Button(self.tr("Resume"), "play", "primary")
        holder = QWidget()
        self._list = column(on=holder, gap=0)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        self._scroll.setWidget(holder)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        heading = row(self.headline, (self.state, 1), self.resume_button)
        column(heading, self._scroll, on=self, gap=4, margins=(12, 8, 8, 6))

        self._read = CoalescedRead(context.tasks, self, self._prepare_read, self._show)
        self.resume_button.clicked.connect(lambda: context.driver.resume_queue(self._session_id))
        context.changed.connect(self._follow)
        runs.running_changed.connect(self._show_state)

    def show_session(self, session_id: str) -> None:
        self._session_id = session_id
        self._show(_Waiting(session_id))
        if session_id:
            self._read.request()

    def give_way(self, gives_way: bool) -> None:
        """The heading stays if it can, or a message that was just sent would seem to be lost."""
        self._scroll.setVisible(not gives_way)
        super().give_way(gives_way and is_tiny(self))

    def _follow(self, change: Change) -> None:
        if change == QueueChanged(self._session_id):
            self._read.request()

    def _prepare_read(self) -> Callable[[], _Waiting]:
        session_id = self._session_id

        def read() -> _Waiting:
            with suppress(KxenError):  # The banner says what is wrong.
                return _Waiting(session_id, self._queues.read(session_id))
            return _Waiting(session_id)

        return read

    def _show(self, waiting: _Waiting) -> None:
        if waiting.session_id != self._session_id:
            return
        if waiting != self._shown:
            self._shown = waiting
            self._rebuild(waiting.queue)
        self._show_state()

    def _show_state(self) -> None:
        items = self._shown.queue.items
        released = self._context.engine.outbox.released(self._session_id)
        running = self._context.driver.is_running(self._session_id)
        claimed = self._shown.queue.in_flight if running else None
        held = [item for item in items if item.id not in released and item is not claimed]
        outbox = self._context.engine.outbox
        steering = [it for it in items if running and outbox.is_steering(it.id)]
        for each in self.rows:
            waits = "corner-down-right" if each.item in steering else "clock"
            each.icon.set_icon("pause" if each.item in held else waits, "muted")
        if len(items) == 1:
            self.headline.setText(self.tr("1 message waiting"))
        else:
            self.headline.setText(self.tr("{count} messages waiting").format(count=len(items)))
        state = self.tr("Paused until you resume") if held else self.tr("Sent when the reply ends")
        if steering and not held:
            state = self.tr("The model gets it at its next step")
            if len(steering) < len(items):
                state = self.tr("Some go at the next step, the rest when the reply ends")
        self.state.setText(state)
        self.resume_button.setVisible(bool(held))
        self.set_wanted(bool(items))

    def _rebuild(self, queue: Queue) -> None:
        focus = QApplication.focusWidget()
        focused = next(
            ((it.item.id, it.buttons.index(focus)) for it in self.rows if focus in it.buttons), None
        )
        old, self.rows = self.rows, [self._new_row(item, queue) for item in queue.items]
        for each in self.rows:
            self._list.addWidget(each)
            each.show()
            if focused and focused[0] == each.item.id:  # So a key can move it again.
                wanted = each.buttons[focused[1]]
                (wanted if wanted.isEnabled() else each).setFocus()
        for each in old:
            each.hide()
            each.deleteLater()
        chain_tabs(self.resume_button, *(button for each in self.rows for button in each.buttons))
        self.fit_window()

    def fit_window(self) -> None:
        height = self.rows[0].sizeHint().height() if self.rows else 0
        in_sight = _ROWS_IN_SIGHT if is_roomy(self) else 1.5
        self._scroll.setFixedHeight(int(height * min(len(self.rows), in_sight)))

    def _new_row(self, item: QueueItem, queue: Queue) -> QueueRow:
        each, session_id, save = QueueRow(item), self._session_id, self._context.tasks.save
        waiting = item is not queue.in_flight  # A claimed one may be in the conversation already.
        each.up_button.setEnabled(waiting and item is not queue.queued[0])
        each.down_button.setEnabled(waiting and item is not queue.queued[-1])
        each.edit_button.setEnabled(waiting)
        each.up_button.clicked.connect(
            lambda: save(partial(self._edits.move, session_id, item.id, -1))
        )
        each.down_button.clicked.connect(
            lambda: save(partial(self._edits.move, session_id, item.id, 1))
        )
        each.remove_button.clicked.connect(
            lambda: self._remove(session_id, item, queue.items.index(item))
        )
        each.edit_button.clicked.connect(lambda: self._edit(session_id, item))
        return each

    def _remove(self, session_id: str, item: QueueItem, place: int) -> None:
        save = self._context.tasks.save

        def offer_undo(put_back: Callable[[], None]) -> None:
            undo = self.tr("Undo"), partial(save, put_back)
            self.removed.emit(self.tr("A waiting message was removed."), undo)

        save(partial(self._edits.remove, session_id, item, place), owner=self, done=offer_undo)

    def _edit(self, session_id: str, item: QueueItem) -> None:
        def submit(dialog: EditDialog) -> None:
            self._context.tasks.save(
                partial(self._edits.reword, session_id, item.id, dialog.text()),
                owner=dialog,
                done=lambda _: dialog.accept(),
                failed=dialog.fail,
            )

        title, note = (
            self.tr("Edit a waiting message"),
            self.tr("It keeps its place and its attachments."),
        )
        dialog = EditDialog(self, title, note, item.text, self.tr("Save"), submit)
        self._context.driver.hold_queue(session_id, True)
        dialog.finished.connect(lambda: self._context.driver.hold_queue(session_id, False))
        dialog.open()
