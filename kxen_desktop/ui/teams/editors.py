"""This module lets the user add a teammate or a task."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.teams import board
from kxen_desktop.store.teams.records import OBSERVER
from kxen_desktop.ui import display
from kxen_desktop.ui.chat.models import ConnectedModels
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import letters
from kxen_desktop.ui.widgets.captions import captioned
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from kxen_desktop.ui.widgets.fields import ChoiceField
from kxen_desktop.ui.widgets.layouts import Stretch, row
from kxen_desktop.ui.widgets.text_input import LineEdit

translate = display.translate


def add_teammate(
    context: AppContext, session_id: str, models: ConnectedModels, parent: QWidget
) -> None:
    name = LineEdit(translate("Team", "Name"))
    name.setMinimumWidth(letters(16))
    roles = [*display.working_roles(), (translate("Team", "Observer"), OBSERVER)]
    role = ChoiceField(translate("Team", "Role"), roles, 20)
    connected = [(it.model, it) for it in (models.menu.models if models.menu else [])]
    usual = translate("Team", "The role's model"), None
    model = ChoiceField(translate("Team", "Model"), [usual, *connected], 25)
    plan = QCheckBox(translate("Team", "It may only read until its plan is approved"))

    def submit(dialog: EditDialog) -> None:
        crew, chosen = context.engine.crew(), model.value
        crew.heard_from_user(session_id)
        spawn = partial(
            crew.spawn,
            session_id,
            name.text().strip(),
            str(role.value),
            dialog.text(),
            plan=plan.isChecked(),
            model=chosen if isinstance(chosen, ModelRef) else None,
        )
        context.tasks.save(spawn, owner=dialog, done=lambda _: dialog.accept(), failed=dialog.fail)

    dialog = EditDialog(
        parent.window(),
        translate("Team", "Add a teammate"),
        translate("Team", "It starts at once, and this session pays for its calls."),
        "",
        translate("Team", "Start"),
        submit,
        row((captioned(name), 1), captioned(role), captioned(model), gap=8),
        plan,
        name=translate("Team", "What it is to do"),
    )
    name.setPlaceholderText(translate("Team", "Such as: tester"))
    example = translate("Team", "For example: Write tests for the parser, and report what fails.")
    dialog.edit.setPlaceholderText(example)
    dialog.open()
    name.setFocus()


def add_task(context: AppContext, session_id: str, tasks: board.Board, parent: QWidget) -> None:
    earlier = [
        (f"{it.id}. {display.one_line(it.title, 60)}", it.id)
        for it in tasks
        if it.status in board.OPEN
    ]
    label = translate("Team", "Waits for")
    after = ChoiceField(label, [(translate("Team", "Nothing"), None), *earlier], 44)

    def submit(dialog: EditDialog) -> None:
        crew, needs = context.engine.crew(), [after.value] if isinstance(after.value, int) else []
        crew.heard_from_user(session_id)
        created = partial(board.created, title=well_formed(dialog.text()), depends_on=needs)
        add = partial(crew.change_tasks, session_id, created)
        context.tasks.save(add, owner=dialog, done=lambda _: dialog.accept(), failed=dialog.fail)

    dialog = EditDialog(
        parent.window(),
        translate("Team", "Add a task"),
        translate("Team", "A free teammate takes the next task."),
        "",
        translate("Team", "Add"),
        submit,
        row(captioned(after), Stretch),
        name=translate("Team", "Task"),
    )
    dialog.edit.setPlaceholderText(translate("Team", "For example: Update the README."))
    dialog.open()
    dialog.edit.setFocus()
