"""This module shows one entry, with what can be done to it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QCheckBox, QWidget

from kxen_desktop.store.base.text import with_visible_controls
from kxen_desktop.store.knowledge.concepts import Concept
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.knowledge.editor import EntryEditor
from kxen_desktop.ui.recovery.trouble import show_in_folder
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.code_view import CodeView
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.labels import ElidedLabel, Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row


class EntryView(QWidget):
    moved = Signal(str, str)  # To this scope, with this id.

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._edits = context.edits.knowledge
        self._concept: Concept
        self._directory: str | None = None
        self._is_in_force = False
        self.title = ElidedLabel(font=font(1.15, QFont.Weight.DemiBold))
        self.use = Label(tone="muted", font=small_font(), wrap=True)
        self.enabled = QCheckBox(self.tr("On"))
        self.text = CodeView(self.tr("Its text"))
        self.edit_button = Button(self.tr("Edit…"))
        self.move_button = Button("", "arrow-left-right", icon_only=True)
        reveal = Button(self.tr("Show in Folder"), "folder-open", icon_only=True)
        self.trash_button = Button(self.tr("Move to Trash"), "trash", icon_only=True)
        tools = row(self.edit_button, Stretch, self.move_button, reveal, self.trash_button, gap=6)
        column(
            row((self.title, 1), self.enabled),
            self.use,
            (self.text, 1),
            tools,
            on=self,
            gap=8,
            margins=(0, 4, 0, 0),
        )
        self.enabled.clicked.connect(self._switch)
        self.edit_button.clicked.connect(self._edit)
        self.move_button.clicked.connect(self._move)
        self.trash_button.clicked.connect(self._trash)
        reveal.clicked.connect(lambda: show_in_folder(self._concept.path))

    def show_concept(self, concept: Concept, directory: str | None, *, is_in_force: bool) -> None:
        self._is_in_force = is_in_force
        self._concept, self._directory = concept, directory
        self.title.setText(concept.id)
        self.use.setText(
            concept.problem or f"{display.scope_name(concept.scope)}  ·  {self._use_of(concept)}"
        )
        self.use.set_tone("danger" if concept.problem else "muted")
        self.enabled.setChecked(concept.enabled)
        self.enabled.setVisible(not concept.problem)
        self.text.show_text(with_visible_controls(concept.text.replace("\r\n", "\n")))
        is_personal = concept.scope == "personal"
        self.move_button.set_face(
            self.tr("Move to This Project") if is_personal else self.tr("Move to Personal"),
            "arrow-left-right",
        )
        self.move_button.setVisible(directory is not None and not concept.is_root_rule)

    def _use_of(self, concept: Concept) -> str:
        if not concept.enabled:
            return self.tr("Switched off, so it is not sent.")
        if not self._is_in_force:
            hidden = self.tr("Not sent here: the project has one with this id.")
            return (
                hidden
                if concept.scope == "personal"
                else self.tr("Not sent until you trust the project.")
            )
        if (
            concept.always
            or concept.type == "index"
            or (concept.type == "rule" and not concept.globs)
        ):
            return self.tr("Sent with every message.")
        if concept.type == "rule":
            return self.tr("Sent when such a file is in play: {globs}").format(
                globs=display.one_line(", ".join(concept.globs))
            )
        if concept.is_invocable:
            ways = [self.tr("Type /{name} to use it.").format(name=concept.name)] * concept.for_user
            return " ".join(ways + [self.tr("The model can load it.")] * concept.for_model)
        return (
            self.tr("Sent when it fits the message.")
            if concept.is_note
            else self.tr("The model can load it.")
        )

    def _switch(self, enabled: bool) -> None:
        self.enabled.setChecked(not enabled)  # Until it is saved.
        self._context.tasks.save(partial(self._edits.switch, self._concept, enabled))

    def _edit(self) -> None:
        EntryEditor(self._context, self._concept, self._directory, self.window()).open()

    def _move(self) -> None:
        concept = self._concept
        to = "project" if concept.scope == "personal" else "personal"
        effect = {
            "project": self.tr("It becomes a file of this project, and goes to whoever gets that."),
            "personal": self.tr("It leaves the project, and is used in all of yours."),
        }[to]
        work = partial(self._edits.move_to_other_scope, self._directory or "", concept)

        def start() -> None:
            self._context.tasks.run(
                work, owner=self, done=lambda _: self.moved.emit(to, concept.id)
            )

        confirm(
            self, self.tr("Move {name}?").format(name=concept.id), effect, self.tr("Move"), start
        )

    def _trash(self) -> None:
        concept = self._concept
        confirm(
            self,
            self.tr("Move {file} to the trash?").format(file=concept.id),
            str(concept.whole),
            self.tr("Move to Trash"),
            lambda: self._context.tasks.save(partial(self._edits.move_to_trash, concept)),
        )
