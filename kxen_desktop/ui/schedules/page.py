"""This module builds the Schedules page."""

from dataclasses import field
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QSystemTrayIcon, QWidget

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.schedules.cron import Cron
from kxen_desktop.store.schedules.store import Job
from kxen_desktop.ui import display
from kxen_desktop.ui.auto_refresh import AutoRefresh
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.schedules.editor import ScheduleEditor
from kxen_desktop.ui.schedules.wording import in_words
from kxen_desktop.ui.sessions.model import SessionListModel
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Card, CardRow
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.layouts import column
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.page import lay_out_page, scrolling

_RESULTS_SHOWN = 3


@frozen
class _ScheduleListing:
    jobs: list[Job] = field(default_factory=list)
    unconfirmed: list[str] = field(default_factory=list)
    stays_in_tray: bool = False
    damage: str = ""


class SchedulesPage(QWidget):
    session_requested = Signal(str)

    def __init__(self, context: AppContext, sessions: SessionListModel) -> None:
        super().__init__()
        self._context, self._sessions = context, sessions
        self._schedules, self._preferences = context.root.schedules, context.root.preferences
        self._edits = context.edits.unattended
        self._shown: _ScheduleListing | None = None
        self.new_button = Button(self.tr("New…"), "plus", "primary")
        self.notice, self.confirm_button = Notice(), Button(self.tr("Let Them Run"))
        self.notice.add_buttons(self.confirm_button)
        self.card = Card(CardRow(self.tr("Loading…"), ""))
        self.tray = QCheckBox()
        self.tray.setAccessibleName(self.tr("Keep running in the tray when the window is closed"))
        self.tray.setEnabled(QSystemTrayIcon.isSystemTrayAvailable())
        hint = self.tr(
            "Schedules run only while the app is open. Times that are missed become one run. "
            "Approvals still apply."
        )
        if not self.tray.isEnabled():
            hint += " " + self.tr("This desktop has no tray.")
        tray = Card(CardRow(self.tray.accessibleName(), hint, self.tray))
        body = scrolling(column(self.notice, self.card, tray, gap=14))
        lay_out_page(self, self.tr("Schedules"), [self.new_button], body)
        self.setFocusProxy(self.new_button)

        save = context.tasks.save
        self._read = AutoRefresh(context, self, DocumentChanged, lambda: self._listing, self._show)
        self.new_button.clicked.connect(lambda: self._edit(None))
        self.confirm_button.clicked.connect(self._confirm)
        self.tray.clicked.connect(
            lambda it: save(partial(context.edits.settings.change_preferences, stays_in_tray=it))
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._shown = None  # Titles and the time have moved on.
        self.new_button.setEnabled(bool(self._sessions.metas))

    def _listing(self) -> _ScheduleListing:
        stays = self._preferences.read_or_empty().stays_in_tray
        try:
            waiting = [it.id for it in self._schedules.unconfirmed() if it.enabled]
            return _ScheduleListing(self._schedules.read(), waiting, stays)
        except Damaged as damage:
            return _ScheduleListing(stays_in_tray=stays, damage=str(damage))

    def _show(self, listing: _ScheduleListing) -> None:
        if listing == self._shown:
            return
        self._shown = listing
        self.tray.setChecked(listing.stays_in_tray)
        self.confirm_button.setVisible(bool(listing.unconfirmed))
        self.card.setVisible(not listing.damage)
        self.notice.hide()
        if listing.damage:
            self.notice.show_text("danger", self.tr("The schedules cannot be read"), listing.damage)
        elif listing.unconfirmed:
            self.notice.show_text(
                "warning",
                self.tr("Schedules that were made elsewhere wait for your yes"),
                self.tr("Each run is a paid call. Those that are overdue run at once."),
            )
        none = CardRow(
            self.tr("Nothing is scheduled"), self.tr("Have a session do something every morning.")
        )
        self.card.set_rows([self._row(it, listing) for it in listing.jobs] or [none])

    def _row(self, job: Job, listing: _ScheduleListing) -> CardRow:
        title = self._sessions.title_of(job.session_id)
        switch = self.tr("Pause") if job.enabled else self.tr("Resume")
        buttons = []
        for name, icon, act in (
            (self.tr("Open the session"), "message-square", self._open),
            (switch, "pause" if job.enabled else "play", self._switch),
            (self.tr("Edit"), "pencil", self._edit),
            (self.tr("Remove"), "trash", self._remove),
        ):
            buttons.append(Button(name, icon, "quiet", icon_only=True))
            buttons[-1].clicked.connect(lambda _=False, act=act: act(job))
        buttons[0].setEnabled(title is not None)
        lines = [
            "  ·  ".join([*self._timing(job), title or self.tr("Its session is gone")]),
            self._outlook(job, listing),
            *(
                f"{display.day_and_time(it.at)}: "
                + (
                    self.tr("Answered")
                    if it.ok
                    else display.one_line(it.error or self.tr("Failed"))
                )
                for it in job.history[:_RESULTS_SHOWN]
            ),
        ]
        return CardRow(display.one_line(job.prompt), "\n".join(lines), *buttons)

    def _timing(self, job: Job) -> list[str]:
        try:
            return [self.tr("Once") if job.once else in_words(Cron(job.cron))]
        except Invalid as error:
            return [job.cron, str(error)]

    def _outlook(self, job: Job, listing: _ScheduleListing) -> str:
        if not job.enabled:
            return self.tr("Paused")
        if job.id in listing.unconfirmed:
            return self.tr("Waits for your yes")
        try:
            later = [] if job.once else Cron(job.cron).upcoming(job.next_fire, 2)
        except (Invalid, ValueError, OverflowError, OSError):
            later = []
        times = "  ·  ".join(map(display.day_and_time, [job.next_fire, *later]))
        return self.tr("Next: {times}").format(times=times)

    def _open(self, job: Job) -> None:
        self.session_requested.emit(job.session_id)

    def _confirm(self) -> None:
        if self._shown:
            ids = [it.id for it in self._shown.jobs]
            self._context.tasks.save(partial(self._edits.confirm_schedules, ids))

    def _switch(self, job: Job) -> None:
        self._context.tasks.save(partial(self._edits.switch_schedule, job.id, not job.enabled))

    def _edit(self, job: Job | None) -> None:
        its_own = job.session_id if job else None
        metas = self._sessions.metas.values()
        if sessions := sorted(metas, key=lambda it: (it.id != its_own, -it.updated_at)):
            ScheduleEditor(self._context, sessions, job, self.window()).open()

    def _remove(self, job: Job) -> None:
        remove = partial(self._edits.remove_schedule, job.id)
        confirm(
            self,
            self.tr("Remove this schedule?"),
            display.one_line(job.prompt),
            self.tr("Remove"),
            lambda: self._context.tasks.save(remove),
        )
