"""This module lets the user make or change a schedule."""

from functools import partial

from PySide6.QtWidgets import QWidget

from kxen_desktop.store.schedules.store import Job
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.schedules.when import WhenFields
from kxen_desktop.ui.theme.tokens import letters
from kxen_desktop.ui.widgets.captions import captioned
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from kxen_desktop.ui.widgets.fields import ChoiceField

translate = display.translate

_MOST_SESSIONS = 100


class ScheduleEditor(EditDialog):
    def __init__(
        self, context: AppContext, sessions: list[SessionMeta], job: Job | None, parent: QWidget
    ) -> None:
        """The first of `sessions` is the one to suggest."""
        self._context, self._job = context, job
        named = [
            (f"{display.session_title(it)}  ·  {display_name(it.directory)}", it.id)
            for it in sessions[:_MOST_SESSIONS]
        ]
        self.session = ChoiceField(translate("Schedule", "Session"), named)
        self.session.setMaximumWidth(letters(200))
        self.when = WhenFields(job.cron if job else "0 9 * * *", once=bool(job and job.once))
        super().__init__(
            parent,
            translate("Schedule", "Edit the schedule")
            if job
            else translate("Schedule", "New schedule"),
            translate("Schedule", "The text is sent to the session as a message of yours."),
            job.prompt if job else "",
            translate("Schedule", "Save"),
            lambda _: self._save(),
            captioned(self.session),
            self.when,
            is_document=True,
        )
        example = translate("Schedule", "For example: Run the tests, and tell me what fails.")
        self.edit.setPlaceholderText(example)
        self.resize(640, 500)
        self.edit.setFocus()

    def _save(self) -> None:
        save = partial(
            self._context.edits.unattended.save_schedule,
            str(self.session.value),
            self.when.expression.text(),
            self.text(),
            once=self.when.once.isChecked(),
            job_id=self._job.id if self._job else None,
        )
        self._context.tasks.save(save, owner=self, done=lambda _: self.accept(), failed=self.fail)
