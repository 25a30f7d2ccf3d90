"""This dialog restores everything, into an empty folder or in place of the present data folder."""

from pathlib import Path

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QCheckBox, QRadioButton, QWidget

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.engine.backups.restoring import (
    KEPT_KNOWLEDGE,
    PartlyDamaged,
    Restored,
    check_apart,
    free_name_beside,
    restore,
)
from kxen_desktop.store.backups.listing import Backup
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.ui import display
from kxen_desktop.ui.backups.wording import sessions_in_words
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import PAGE_MARGIN, Tone, font, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.captions import captioned_beside
from kxen_desktop.ui.widgets.dialogs import message_box
from kxen_desktop.ui.widgets.file_dialogs import choose_folder
from kxen_desktop.ui.widgets.form_dialog import FormDialog
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column, row
from kxen_desktop.ui.widgets.text_input import LineEdit

_INDENT, _NOTICE_GAP = 24, 12


class RestoreDialog(FormDialog):
    def __init__(
        self, context: AppContext, backup: Backup, parent: QWidget, *, in_place: bool
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Restore everything"))
        self._context, self._backup = context, backup
        self._cancel = CancelToken()
        self._skips_damaged = False

        self.here = QRadioButton(self.tr("Use it as my data"))
        self.elsewhere = QRadioButton(self.tr("Put it in an empty folder"))
        self.folder = LineEdit(self.tr("Folder"))
        self.choose_button = Button(self.tr("Choose…"))
        self.knowledge = QCheckBox(self.tr("Add the personal knowledge that is missing"))
        self.knowledge.setChecked(True)
        # A variable that moves part of the root would go on pointing at the old part.
        self.here.setEnabled(not (context.root.is_read_only or context.root.layout.moved))
        (self.here if in_place and self.here.isEnabled() else self.elsewhere).setChecked(True)
        about = self.tr("The backup of {time} has {sessions}. Nothing is overwritten.").format(
            time=display.date_and_time(backup.created_at),
            sessions=sessions_in_words(backup.summary.sessions if backup.summary else 0),
        )
        swap = self.tr(
            "The window opens again with it, and anything that is running is stopped. The present "
            "data folder is kept beside it, under another name."
        )
        keys = self.tr("Backups hold no keys or sign-ins, so you will enter those again.")
        form = column(
            Label(self.windowTitle(), font=font(1.3, QFont.Weight.DemiBold)),
            Label(about, "muted", wrap=True),
            6,
            self.here,
            row(_INDENT, (Label(swap, "muted", small_font(), wrap=True), 1), gap=0),
            self.elsewhere,
            row(_INDENT, (captioned_beside(self.folder), 1), 8, self.choose_button, gap=0),
            6,
            self.knowledge,
            Label(keys, "muted", small_font(), wrap=True),
            gap=8,
        )
        self._lay_out(form, self.tr("Restore"), 540)
        self._form_height = self.height()
        self._follow_choice()
        (self.here if self.here.isChecked() else self.folder).setFocus()
        self.elsewhere.toggled.connect(self._follow_choice)
        self.choose_button.clicked.connect(self._choose_folder)
        self.rejected.connect(self._cancel.cancel)

    def _follow_choice(self) -> None:
        for widget in (self.folder, self.choose_button):
            widget.setEnabled(self.elsewhere.isChecked())

    def _choose_folder(self) -> None:
        title = self.tr("Choose an empty folder")
        choose_folder(self, title, Path.home(), lambda it: self.folder.setText(str(it)))

    def _say(self, tone: Tone, headline: str, detail: str = "", icon: str = "") -> None:
        """Grow by the notice, which would otherwise cover the folder that it speaks of."""
        self.notice.show_text(tone, headline, detail, icon)
        room = self.notice.heightForWidth(self.width() - 2 * PAGE_MARGIN) + _NOTICE_GAP
        self.resize(self.width(), max(self.height(), self._form_height + room))

    def _submit(self) -> None:
        in_place, typed = self.here.isChecked(), self.folder.text().strip()
        folder = Path.home() / typed[2:] if typed[:2] in ("~/", "~\\") else Path(typed)
        if not (in_place or folder.is_absolute()):
            self.submit_button.setEnabled(True)
            self._say("danger", self.tr("Choose a folder, or type its whole path"))
            return
        root, backup, skips = self._context.root, self._backup, self._skips_damaged
        personal = root.layout.personal if self.knowledge.isChecked() else None
        step = root.backups.stepper(self._cancel)

        def work() -> Restored:
            into = free_name_beside(root.fs, root.layout.root, "restored") if in_place else folder
            check_apart(root, into)
            return restore(root.fs, backup, into, personal, step, skip_damaged=skips)

        self._say("muted", self.tr("Restoring…"), icon="archive-restore")
        self._context.tasks.run(
            work, owner=self, done=lambda it: self._end(it, in_place), failed=self.fail
        )

    def fail(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            return
        if isinstance(error, PartlyDamaged):
            self._skips_damaged = True
            self.submit_button.set_face(self.tr("Restore the Rest"))
        self.submit_button.setEnabled(True)
        self._say("danger", self.tr("Not restored"), well_formed(str(error)))

    def _end(self, restored: Restored, in_place: bool) -> None:
        context, lines = self._context, []
        if not in_place:
            lines.append(
                self.tr('Open it with:\nkxen-desktop --data-dir "{folder}"').format(
                    folder=restored.root
                )
            )
        if restored.knowledge_differing:
            differing = self.tr(
                "Some of your knowledge files differ from the backup's, and stay as they are. The "
                "backup's are in the restored folder, under {folder}."
            )
            lines.append(differing.format(folder=KEPT_KNOWLEDGE))
        self.accept()
        if not lines:
            context.replacement_ready.emit(restored.root)
            return
        box = message_box(
            self.parentWidget(), self.tr("The backup is restored"), well_formed("\n\n".join(lines))
        )
        if in_place:
            box.finished.connect(lambda: context.replacement_ready.emit(restored.root))
        box.open()
