"""This dialog makes a new rule, note, skill or command."""

from collections.abc import Callable
from functools import partial
from typing import cast

from PySide6.QtWidgets import QWidget

from kxen_desktop.store.knowledge.concepts import Concept, Scope
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import letters
from kxen_desktop.ui.widgets.captions import captioned
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from kxen_desktop.ui.widgets.fields import ChoiceField
from kxen_desktop.ui.widgets.layouts import row
from kxen_desktop.ui.widgets.text_input import LineEdit

translate = display.translate


def new_entry_dialog(
    context: AppContext, directory: str | None, made: Callable[[Concept], object], parent: QWidget
) -> EditDialog:
    kinds = [
        (translate("NewEntry", "Note"), "note"),
        (translate("NewEntry", "Rule"), "rule"),
        (translate("NewEntry", "Command"), "command"),
        (translate("NewEntry", "Skill"), "skill"),
        (translate("NewEntry", "Reference"), "reference"),
    ]
    scopes = [(display.scope_name(it), it) for it in ("project", "personal")[directory is None :]]
    kind = ChoiceField(translate("NewEntry", "Kind"), kinds, 17)
    scope = ChoiceField(translate("NewEntry", "Scope"), scopes, 17)
    name = LineEdit(translate("NewEntry", "Name"), translate("NewEntry", "Optional"))
    name.setMinimumWidth(letters(10))
    description = LineEdit(
        translate("NewEntry", "Description"), translate("NewEntry", "What it is about, in one line")
    )

    def submit(dialog: EditDialog) -> None:
        def done(concept: Concept) -> None:
            dialog.accept()
            made(concept)

        create = partial(
            context.edits.knowledge.add_entry,
            directory,
            cast("Scope", scope.value),
            str(kind.value),
            description.text(),
            dialog.text(),
            name=name.text().strip(),
        )
        context.tasks.save(create, owner=dialog, done=done, failed=dialog.fail)

    note = translate(
        "NewEntry",
        "A rule is always sent, and a note when it fits. A command or skill runs as /name, "
        "with $ARGUMENTS for what follows.",
    )
    fields = (
        row(captioned(kind), captioned(scope), (captioned(name), 1), gap=8),
        captioned(description),
    )
    title, action = translate("NewEntry", "New entry"), translate("NewEntry", "Create")
    dialog = EditDialog(parent.window(), title, note, "", action, submit, *fields, is_document=True)
    description.setFocus()
    return dialog
