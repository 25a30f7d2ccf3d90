"""This form edits a bot's draft. What it has no field for stays as it is."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLayout, QStackedWidget, QWidget

from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.bots.grants import check_paths
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import is_id, new_id
from kxen_desktop.store.base.json_read import validate_record
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.bots.definition import (
    JSON,
    BotContract,
    BotDefinition,
    PathGrant,
    WorkspaceGrant,
    workspace_id,
)
from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui import display
from kxen_desktop.ui.bots.desk import Desk
from kxen_desktop.ui.bots.wording import approval_names, limit_names, tool_names
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.fields import ChoiceField, NoteField, NumberField, Segments
from kxen_desktop.ui.widgets.file_dialogs import choose_folder
from kxen_desktop.ui.widgets.form_dialog import FormDialog
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Item, Stretch, column, row, rule
from kxen_desktop.ui.widgets.page import scrolling
from kxen_desktop.ui.widgets.text_input import LineEdit

_MINUTE_MS = 60_000
_PERMISSIONS_TAB = 1
_READING = ["glob", "grep", "read"]


@frozen
class Choices:
    folders: list[str]
    servers: list[str]
    peers: dict[str, str]  # Names by id.


def edit_bot(
    desk: Desk, bot_id: str | None, parent: QWidget, then: Callable[[str], object]
) -> None:
    its_id, store, root = bot_id or new_id("bot"), desk.store, desk.context.root

    def read() -> tuple[BotDefinition, Choices]:
        new = BotDefinition(display_name="", capabilities=["bot_artifact", *_READING])
        definition = store.bots.get(its_id).definition if bot_id else new
        own = [store.folder_of(it.workspace_id) for it in definition.resources.workspaces]
        folders = list(
            dict.fromkeys([*filter(None, own), *(it.path for it in root.workspaces.recent())])
        )
        servers = [it.name for each in folders[:1] for it in root.mcp.servers(each)]
        others = [it for it in store.bots.all() if it.id != its_id and it.status != "trashed"]
        return definition, Choices(
            folders, list(filter(is_id, servers)), {it.id: it.name for it in others}
        )

    def show(found: tuple[BotDefinition, Choices]) -> None:
        editor = BotEditor(desk, its_id, *found, parent.window())
        editor.accepted.connect(lambda: then(its_id))
        editor.open()

    desk.tasks.read(read, owner=parent, done=show)


class BotEditor(FormDialog):
    def __init__(
        self, desk: Desk, bot_id: str, before: BotDefinition, choices: Choices, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Edit the bot") if before.display_name else self.tr("New bot"))
        self._desk, self._id, self._before, self._choices = desk, bot_id, before, choices
        self.tabs = Segments(
            self.windowTitle(), self.tr("Job"), self.tr("Permissions"), self.tr("Limits")
        )
        stack = QStackedWidget()
        for form in (self._job_form(), self._permissions_form(), self._limits_form()):
            stack.addWidget(scrolling(form))
        title = Label(self.windowTitle(), font=font(1.2, QFont.Weight.DemiBold))
        column(
            row(title, Stretch, self.tabs, margins=(20, 14, 20, 10)),
            rule(),
            (stack, 1),
            rule(),
            self._foot(self.tr("Save the Draft"), margins=(20, 10, 20, 12)),
            on=self,
            gap=0,
        )
        self.resize(740, min(660, parent.height()))
        self._at_first = self._definition()
        self.tabs.currentChanged.connect(stack.setCurrentIndex)
        self.name.setFocus()

    def _is_changed(self) -> bool:
        try:
            return self._definition() != self._at_first
        except Invalid:
            return True

    def _job_form(self) -> QLayout:
        before = self._before
        self.name = _line(self.tr("Name"), before.display_name, self.tr("Morning review"))
        self.objective = _line(
            self.tr("What it is for"), before.objective, self.tr("Review yesterday's commits")
        )
        self.instructions = NoteField(self.tr("Instructions"), self.tr("How to go about it"))
        self.instructions.show_text(before.instructions)
        self.output = _line(
            self.tr("What it hands back"),
            before.output_contract.description,
            self.tr("A short list of risks"),
        )
        self.criteria = NoteField(
            self.tr("It has done well if"), self.tr("One criterion on each line")
        )
        self.criteria.show_text("\n".join(before.success_criteria))
        fields = self.name, self.objective, self.instructions, self.output, self.criteria
        return column(*map(_named, fields), gap=12)

    def _permissions_form(self) -> QLayout:
        before, choices = self._before, self._choices
        grant = next(iter(before.resources.workspaces), None)
        self.folder = ChoiceField(self.tr("Folder"), width=40)
        self._folders = {workspace_id(it): it for it in choices.folders}
        self._offer_folders(
            grant.workspace_id
            if grant
            else None
            if before.display_name
            else next(iter(self._folders), None)
        )
        browse = Button(self.tr("Choose a folder…"), "folder-open", icon_only=True)
        browse.clicked.connect(
            lambda: choose_folder(self, browse.accessibleName(), Path.home(), self._add_folder)
        )
        paths = grant.paths if grant else [PathGrant(relative_path=".", access="read")]
        self.paths = {
            access: _line(
                name,
                ", ".join(it.relative_path for it in paths if it.access == access),
                self.tr("Nothing"),
            )
            for access, name in (("read", self.tr("May read")), ("write", self.tr("May change")))
        }
        hint = self.tr("Paths in the folder, separated by commas. A dot means the whole folder.")
        self.tools = _boxes(tool_names(), before.capabilities)
        servers = dict.fromkeys([*before.resources.connectors, *choices.servers])
        self.servers = _boxes({it: f"MCP: {it}" for it in servers}, before.resources.connectors)
        self.approval = ChoiceField(
            self.tr("Asks you"), [(name, it) for it, name in approval_names().items()], 40
        )
        self.approval.show_choice(before.approval)
        talk = before.communication
        self.groups = QCheckBox(self.tr("May join groups"))
        self.groups.setChecked(talk.allow_groups)
        direct = self.tr("May talk to {bot} directly")
        peers = {
            it: direct.format(bot=display.one_line(name, 24)) for it, name in choices.peers.items()
        }
        self.peers = _boxes(peers, talk.allowed_peers * talk.allow_direct)
        return column(
            _named(self.folder, row(self.folder, browse, Stretch, gap=6)),
            column(
                row(*map(_named, self.paths.values()), gap=12),
                Label(hint, "muted", small_font(), wrap=True),
                gap=4,
            ),
            _grid([*self.tools.values(), *self.servers.values()]),
            _named(self.approval),
            column(self.groups, *self.peers.values(), gap=6),
            gap=16,
        )

    def _limits_form(self) -> QLayout:
        before = self._before
        roles = display.working_roles()
        roles += [(before.mrm_role, before.mrm_role)] * all(
            it != before.mrm_role for _, it in roles
        )
        self.role = ChoiceField(self.tr("The role that picks its model"), roles)
        self.role.show_choice(before.mrm_role)
        self.limits = {
            key: NumberField(name, self.tr("No limit"), least=1)
            for key, name in limit_names().items()
        }
        self.limits["max_turns"].setPlaceholderText(str(before.context.max_run_turns))
        for key, field in self.limits.items():
            most = getattr(before.budget, key)
            field.show_number(
                most and (-(-most // _MINUTE_MS) if key == "max_wall_clock_ms" else most)
            )
        self._limits_at_first = {key: it.text() for key, it in self.limits.items()}
        self.remembers = QCheckBox(self.tr("Is given its memory in each run"))
        self.remembers.setChecked(before.memory.enabled)
        contract = before.output_contract
        self.json = QCheckBox(self.tr("Must hand back a JSON object"))
        self.json.setChecked(contract.content_type == JSON)
        self.keys = _line(
            self.tr("Its keys, separated by commas"), ", ".join(contract.required_fields), ""
        )
        self.keys.setEnabled(self.json.isChecked())
        self.json.toggled.connect(self.keys.setEnabled)
        note = Label(
            self.tr("A run that reaches one of these limits fails."),
            "muted",
            small_font(),
            wrap=True,
        )
        limits = column(_grid([_named(it) for it in self.limits.values()]), note, gap=4)
        return column(
            _named(self.role), limits, self.remembers, self.json, _named(self.keys), gap=16
        )

    def _offer_folders(self, chosen: str | None) -> None:
        offers: list[tuple[str, object]] = [(self.tr("None"), None)]
        offers += [
            (f"{display_name(it)}  ·  {display_path(it)}", key) for key, it in self._folders.items()
        ]
        offers += [(self.tr("One that is not known here"), chosen)] * (
            chosen not in (None, *self._folders)
        )
        self.folder.offer(offers)
        self.folder.show_choice(chosen)

    def _add_folder(self, folder: Path) -> None:
        def add(directory: str) -> None:
            self._folders[workspace_id(directory)] = directory
            self._offer_folders(workspace_id(directory))

        self._desk.tasks.save(partial(self._desk.edits.add_folder, folder), owner=self, done=add)

    def _definition(self) -> BotDefinition:
        before = self._before
        limits = {
            key: (most := it.number())
            and int(most) * (_MINUTE_MS if key == "max_wall_clock_ms" else 1)
            for key, it in self.limits.items()
            if it.text() != self._limits_at_first[key]
        }
        was_json, is_json = before.output_contract.content_type == JSON, self.json.isChecked()
        output = {
            "description": _text(self.output),
            "content_type": JSON
            if is_json
            else "text/plain"
            if was_json
            else before.output_contract.content_type,
            "required_fields": _items(self.keys) * is_json,
        }
        talk = before.communication
        peers = sorted(_ticked(self.peers, talk.allowed_peers * talk.allow_direct))
        criteria = well_formed(self.criteria.edit.text()).split("\n")
        values = {
            "display_name": _text(self.name),
            "objective": _text(self.objective),
            "instructions": well_formed(self.instructions.edit.text()).strip(),
            "success_criteria": [it.strip() for it in criteria if it.strip()],
            "output_contract": validate_record(BotContract, output),
            "mrm_role": self.role.value,
            "capabilities": _ticked(self.tools, before.capabilities),
            "resources": before.resources.but(
                workspaces=self._grants(), connectors=sorted(_ticked(self.servers, []))
            ),
            "approval": self.approval.value,
            "budget": before.budget.but(**limits),
            "context": before.context.but(
                max_run_turns=limits.get("max_turns") or before.context.max_run_turns
            ),
            "memory": before.memory.but(enabled=self.remembers.isChecked()),
            "communication": talk.but(
                allow_groups=self.groups.isChecked(), allow_direct=bool(peers), allowed_peers=peers
            ),
        }
        return validate_record(BotDefinition, dict(before) | values)

    def _grants(self) -> list[WorkspaceGrant]:
        if not isinstance(chosen := self.folder.value, str):
            return []
        paths = [
            validate_record(PathGrant, {"relative_path": it.replace("\\", "/"), "access": access})
            for access, field in self.paths.items()
            for it in _items(field)
        ]
        kept = [
            it
            for each in self._before.resources.workspaces
            for it in each.paths
            if it.access == "execute"
        ]
        return [WorkspaceGrant(workspace_id=chosen, paths=paths + kept)]

    def _submit(self) -> None:
        try:
            definition, folder = self._definition(), self._folders.get(str(self.folder.value))
        except Invalid as error:
            self.fail(error)
            return
        try:
            check_paths(definition)
        except Invalid as error:
            self.tabs.setCurrentIndex(_PERMISSIONS_TAB)
            self.fail(error)
            return
        save = partial(self._desk.edits.save_draft, self._id, definition, folder)
        self._desk.tasks.save(save, owner=self, done=lambda _: self.accept(), failed=self.fail)


def _line(name: str, text: str, example: str) -> LineEdit:
    field = LineEdit(name, example)
    field.setText(text)
    field.setCursorPosition(0)
    return field


def _text(field: LineEdit) -> str:
    return well_formed(field.text()).strip()


def _items(field: LineEdit) -> list[str]:
    return [it.strip() for it in _text(field).replace("，", ",").split(",") if it.strip()]


def _named(field: QWidget, shown: Item | None = None) -> QLayout:
    name = field.edit.accessibleName() if isinstance(field, NoteField) else field.accessibleName()
    return column(Label(name, "muted", small_font()), field if shown is None else shown, gap=4)


def _boxes(names: dict[str, str], ticked: list[str]) -> dict[str, QCheckBox]:
    boxes = {key: QCheckBox(name.replace("&", "&&")) for key, name in names.items()}
    for key, box in boxes.items():
        box.setChecked(key in ticked)
    return boxes


def _ticked(boxes: dict[str, QCheckBox], before: list[str]) -> list[str]:
    return [key for key, it in boxes.items() if it.isChecked()] + [
        it for it in before if it not in boxes
    ]


def _grid(items: Sequence[Item]) -> QLayout:
    grid = QGridLayout()
    grid.setVerticalSpacing(8)
    for number, item in enumerate(items):
        grid.addLayout(row(item, Stretch), number // 2, number % 2)
    return grid
