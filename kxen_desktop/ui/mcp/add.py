"""This form adds or edits a server, by a name with a command or address, or by JSON."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from kxen_desktop.store.mcp.draft import ServerDraft
from kxen_desktop.store.mcp.servers import pasted_servers, typed_server
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.captions import captioned
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from kxen_desktop.ui.widgets.text_input import LineEdit

translate = QCoreApplication.translate

_EXAMPLES = """{"mcpServers": {"notes": {"command": "npx", "args": ["notes-mcp"]}}}

NOTES_TOKEN=… npx notes-mcp

https://mcp.example.com/mcp"""  # English


def server_form(
    context: AppContext,
    saved: Callable[[list[str]], object],
    parent: QWidget,
    draft: ServerDraft | None = None,
) -> EditDialog:
    name = LineEdit(translate("Mcp", "Name"), translate("Mcp", "Not needed if the JSON has one"))

    def submit(dialog: EditDialog) -> None:
        text, its_name = dialog.text().strip(), name.text().strip()

        def save() -> list[str]:
            is_json = text[:1] in '{`/"' and "{" in text and text.rstrip("`,\n").endswith("}")
            servers = (
                pasted_servers(text, its_name)
                if is_json or text[:1] == "{"
                else typed_server(its_name, text)
            )
            if draft:
                context.edits.mcp.save_edit(draft, servers)
            else:
                context.edits.mcp.add_servers(servers)
            return list(servers)

        def done(names: list[str]) -> None:
            dialog.accept()
            saved(names)

        context.tasks.save(save, owner=dialog, done=done, failed=dialog.fail)

    note = translate(
        "Mcp",
        "Paste the JSON from its README, or give a command or an address. A command runs with "
        "your rights. Variables, headers and client secrets are kept in a private file.",
    )
    title, action = translate("Mcp", "Add an MCP server"), translate("Mcp", "Add and Start")
    if draft:
        name.setText(draft.server.name)
        title, action = translate("Mcp", "Edit an MCP server"), translate("Mcp", "Save and Start")
        note = translate(
            "Mcp",
            "Each STORED placeholder stands for a value that is kept private. Leave it to keep "
            "the value, or type a new value in its place.",
        )
    dialog = EditDialog(
        parent.window(),
        title,
        note,
        draft.text if draft else "",
        action,
        submit,
        captioned(name),
        is_document=True,
        name=translate("Mcp", "JSON, command or address"),
    )
    dialog.edit.setPlaceholderText(_EXAMPLES)
    dialog.edit.setFocus()
    return dialog
