"""Making or changing a schedule."""

import re
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from kxen_desktop.store.errors import Invalid
from kxen_desktop.store.ids import now_ms
from kxen_desktop.store.schedules.cron import Cron
from kxen_desktop.store.schedules.store import Job
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui import words
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.schedules.wording import in_words
from kxen_desktop.ui.theme.tokens import code_font, letters, small_font
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from kxen_desktop.ui.widgets.fields import ChoiceField
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import row
from kxen_desktop.ui.widgets.text_input import LineEdit

translate = words.translate

_MOST_SESSIONS = 100


class ScheduleEditor(EditDialog):
    def __init__(
        self, context: AppContext, sessions: list[SessionMeta], job: Job | None, parent: QWidget
    ) -> None:
        """The first of `sessions` is the one to suggest."""
        self._context, self._job = context, job
        self._presets = [  # M and H stand for the time.
            (translate("Schedule", "Every day"), "M H * * *"),
            (translate("Schedule", "On weekdays"), "M H * * MON-FRI"),
            (translate("Schedule", "Every Monday"), "M H * * MON"),
            (translate("Schedule", "Every month"), "M H 1 * *"),
            (translate("Schedule", "Every hour"), "0 * * * *"),
            (translate("Schedule", "Custom"), ""),
        ]
        named = [
            (f"{words.session_title(it)}  ·  {display_name(it.directory)}", it.id)
            for it in sessions[:_MOST_SESSIONS]
        ]
        self.session = ChoiceField(translate("Schedule", "Session"), named)
        self.session.setMaximumWidth(letters(200))
        self.preset = ChoiceField(translate("Schedule", "When"), self._presets, 20)
        self.time = LineEdit(translate("Schedule", "Time of day"), "09:00")
        self.time.setFixedWidth(letters(10))
        self.expression = LineEdit(translate("Schedule", "Cron expression"), "0 9 * * MON")
        self.expression.setFont(code_font())
        self.once = QCheckBox(translate("Schedule", "Only once"))
        self.preview = Label("", "muted", small_font(), wrap=True)
        super().__init__(
            parent,
            translate("Schedule", "Edit the schedule")
            if job
            else translate("Schedule", "New schedule"),
            translate("Schedule", "The text is sent to the session as a message of yours."),
            job.prompt if job else "",
            translate("Schedule", "Save"),
            lambda _: self._save(),
            self.session,
            row(self.preset, self.time, (self.expression, 1), self.once, gap=8),
            self.preview,
            is_document=True,
        )
        self.resize(640, 440)
        self.time.setText("09:00")
        self.once.setChecked(bool(job and job.once))
        self.expression.setText(job.cron if job else "0 9 * * *")
        self._follow_expression()
        self.preset.committed.connect(self._follow_preset)
        self.time.textEdited.connect(self._follow_preset)
        self.expression.textEdited.connect(self._follow_expression)
        self.once.toggled.connect(self._show_preview)
        self.edit.setFocus()

    def _follow_preset(self) -> None:
        if pattern := str(self.preset.value):
            typed = re.fullmatch(r"(\d\d?)(?:[:.：](\d\d))?", self.time.text().strip())
            time = f"{int(typed[2] or 0)} {int(typed[1])}" if typed else "M H"
            self.expression.setText(pattern.replace("M H", time))
        self._show_preview()

    def _follow_expression(self) -> None:
        text = " ".join(self.expression.text().upper().split())
        if (timed := re.match(r"(\d\d?) (\d\d?)(?= )", text)) and text.count(" ") == 4:
            self.time.setText(f"{int(timed[2]):02}:{int(timed[1]):02}")
            text = f"M H{text[timed.end() :]}"
        self.preset.show_choice(text if any(text == it for _, it in self._presets) else "")
        self._show_preview()

    def _show_preview(self) -> None:
        self.time.setEnabled(str(self.preset.value).startswith("M H"))
        try:
            cron = Cron(self.expression.text())
        except Invalid as error:
            self.preview.setText(str(error))
            self.preview.set_tone("danger")
            return
        times = cron.upcoming(now_ms(), 1 if self.once.isChecked() else 3)
        following = translate("Schedule", "Next: {times}").format(
            times="  ·  ".join(map(words.day_and_time, times))
        )
        never = translate("Schedule", "That time never comes again.")
        self.preview.setText(f"{in_words(cron)}\n{following if times else never}")
        self.preview.set_tone("muted" if times else "danger")

    def _save(self) -> None:
        save = partial(
            self._context.root.schedules.save,
            str(self.session.value),
            self.expression.text(),
            self.text(),
            once=self.once.isChecked(),
            job_id=self._job.id if self._job else None,
        )
        self._context.tasks.save(save, owner=self, done=lambda _: self.accept(), failed=self.fail)
