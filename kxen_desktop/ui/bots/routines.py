"""This module shows a bot's routines."""

from functools import partial

from PySide6.QtCore import QTimeZone
from PySide6.QtWidgets import QCheckBox, QWidget

from kxen_desktop.engine.bots.briefing import by_contract
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.bots.routine import (
    AtTime,
    ByCron,
    Plan,
    Routine,
    Timetable,
    timetables,
    zone_named,
)
from kxen_desktop.store.bots.values import in_words as text_of
from kxen_desktop.store.schedules.cron import Cron
from kxen_desktop.ui import display
from kxen_desktop.ui.bots.desk import Desk
from kxen_desktop.ui.bots.tabs import CardTab
from kxen_desktop.ui.bots.wording import DOT
from kxen_desktop.ui.schedules.when import WhenFields
from kxen_desktop.ui.schedules.wording import in_words
from kxen_desktop.ui.theme.tokens import small_font
from kxen_desktop.ui.widgets.captions import captioned
from kxen_desktop.ui.widgets.cards import Act, Line
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column, row
from kxen_desktop.ui.widgets.text_input import LineEdit

translate = display.translate
_HOUR_MS, _WEEK_MS = 3_600_000, 7 * 24 * 3_600_000


class RoutinesTab(CardTab):
    def __init__(self, desk: Desk, bot_id: str) -> None:
        note = translate("Bots", "Routines run only while the app is open. Each run is paid for.")
        new = Act(translate("Bots", "New Routine…"), lambda: self._edit(None))
        super().__init__(desk, bot_id, translate("Bots", "No routines"), note, new)

    def read(self) -> list[Line]:
        waiting, routines = self.desk.bots.routines.unconfirmed(), self.desk.store.routines.all()
        own = [it for it in routines if it.plan.bot_id == self.bot_id and it.status != "trashed"]
        return [self._line(it, it.id in waiting) for it in own]

    def _line(self, routine: Routine, is_unconfirmed: bool) -> Line:
        bots, do = self.desk.bots, self.desk.do
        acts = [
            Act(self.tr("Resume"), partial(do, partial(bots.routines.resume, routine.id)), "play")
        ]
        if routine.status == "active":
            acts = [
                Act(
                    self.tr("Run it now"),
                    partial(do, partial(bots.start_routine, routine.id)),
                    "zap",
                ),
                Act(
                    self.tr("Pause"), partial(do, partial(bots.routines.pause, routine.id)), "pause"
                ),
            ]
        acts += [
            Act(self.tr("Edit"), partial(self._edit, routine), "pencil"),
            Act(self.tr("Remove"), partial(self._remove, routine), "trash"),
        ]
        outlook = self.tr("It is not due again.")
        if routine.status != "active":
            outlook = DOT.join((self.tr("Paused"), routine.reason or ""))
        elif is_unconfirmed:
            outlook = self.tr("Waits for your yes")
        elif routine.next_at_ms:
            is_local = routine.plan.schedule.timezone == _local_zone()
            due = (
                self.tr("Next: {times}") if is_local else self.tr("Next: {times} (your local time)")
            )
            outlook = due.format(times=display.day_and_time(routine.next_at_ms))
        lines = [_timing(routine.plan.schedule), outlook]
        for it in reversed(list(routine.occurrences.values())[-3:]):
            skipped = self.tr("Skipped") + (f"{DOT}{it.error}" if it.error else "")
            result = {"completed": self.tr("Done"), "skipped": skipped}.get(
                it.status, it.error or self.tr("Started")
            )
            lines.append(f"{display.day_and_time(it.scheduled_at_ms)}: {display.one_line(result)}")
        return Line(routine.plan.name, "\n".join(lines), acts * (routine.status != "blocked"))

    def _edit(self, routine: Routine | None) -> None:
        RoutineEditor(self.desk, self.bot_id, routine, self.window()).open()

    def _remove(self, routine: Routine) -> None:
        remove = partial(self.desk.do, partial(self.desk.bots.routines.remove, routine.id))
        confirm(self, self.tr("Remove this routine?"), routine.plan.name, self.tr("Remove"), remove)


def _local_zone() -> str:
    return bytes(QTimeZone.systemTimeZoneId().data()).decode() or "UTC"


def _timing(schedule: Timetable) -> str:
    if isinstance(schedule.expression, AtTime):
        return translate("Bots", "Once")
    try:
        return f"{in_words(Cron(schedule.expression.expression))}{DOT}{schedule.timezone}"
    except Invalid as error:
        return f"{schedule.expression.expression}{DOT}{error}"


class RoutineEditor(EditDialog):
    def __init__(self, desk: Desk, bot_id: str, routine: Routine | None, parent: QWidget) -> None:
        self._desk, self._bot_id, self._routine = desk, bot_id, routine
        plan = routine.plan if routine else None
        self.name = LineEdit(translate("Bots", "Name"))
        self.name.setText(plan.name if plan else "")
        self.zone = LineEdit(translate("Bots", "Time zone"))
        local = _local_zone()
        note = translate("Bots", "The next times are shown in your local time ({zone}).")
        self.zone_note = Label(note.format(zone=local), "muted", small_font(), wrap=True)
        self.zone.setText(plan.schedule.timezone if plan else local)
        when = plan.schedule.expression if plan else ByCron(expression="0 9 * * *")
        self.when = WhenFields(
            when.expression if isinstance(when, ByCron) else "0 9 * * *",
            once=isinstance(when, AtTime),
            zone=lambda: zone_named(self.zone.text().strip()),
        )
        self._timing_at_first = self._timing()
        self.catches_up = QCheckBox(translate("Bots", "Make up for a time that was missed, once"))
        self.catches_up.setChecked(not plan or _catches_up(plan.schedule))
        self.in_chat = QCheckBox(
            translate("Bots", "Run in the bot's chat, and see what was said there")
        )
        self.in_chat.setChecked(bool(plan and plan.target_conversation_id))
        super().__init__(
            parent,
            translate("Bots", "Edit the routine") if plan else translate("Bots", "New routine"),
            translate("Bots", "The text is the bot's input each time."),
            text_of(plan.input) if plan else "",
            translate("Bots", "Save"),
            lambda _: self._save(),
            row((captioned(self.name), 3), (captioned(self.zone), 2), gap=8),
            column(self.when, self.zone_note, gap=0),
            column(self.catches_up, self.in_chat, gap=4),
            is_document=True,
        )
        self.resize(680, 580)
        self.zone.textEdited.connect(self.when.show_preview)
        self.zone.textChanged.connect(self._show_zone_note)
        self._show_zone_note()
        self.name.setFocus()

    def _show_zone_note(self) -> None:
        self.zone_note.setVisible(self.zone.text().strip() != _local_zone())

    def _timing(self) -> tuple[str, bool, str]:
        return self.when.expression.text(), self.when.once.isChecked(), self.zone.text().strip()

    def _save(self) -> None:
        routine, bots, bot_id = self._routine, self._desk.bots, self._bot_id
        (cron, once, zone), name, text = (
            self._timing(),
            well_formed(self.name.text()).strip(),
            self.text(),
        )
        catches_up, in_chat = self.catches_up.isChecked(), self.in_chat.isChecked()
        is_retimed = self._timing() != self._timing_at_first

        def save() -> None:
            if not text:
                raise Invalid(translate("Bots", "The message is empty."))
            earlier = routine.plan.schedule if routine else None
            schedules = (
                [earlier]
                if earlier and not is_retimed
                else timetables(cron, zone, earlier, once=once)
            )
            if catches_up != _catches_up(schedules[0]):
                lateness = _WEEK_MS if catches_up else _HOUR_MS
                schedules = [
                    it.but(misfire="run_once", max_lateness_ms=lateness) for it in schedules
                ]
            target = routine.plan.target_conversation_id if routine and in_chat else None
            contract = bots.store.bots.get(bot_id).definition.input_contract
            values = {
                "name": name,
                "input": by_contract(contract, text, "bot_contract_input"),
                "context_mode": "continue_conversation" if in_chat else "isolated",
                "target_conversation_id": target
                or (bots.talks.own_of(bot_id) if in_chat else None),
            }
            before = (
                routine.plan
                if routine
                else Plan(bot_id=bot_id, name="", schedule=schedules[0], input=[])
            )
            bots.routines.save_each(
                before.but(**values), schedules, routine.id if routine else None
            )

        self._desk.submit(self, save)


def _catches_up(schedule: Timetable) -> bool:
    return schedule.misfire == "run_once" and schedule.max_lateness_ms > _HOUR_MS
