"""This module adds servers, by a name with a command or address, or by pasted JSON."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from kxen_desktop.store.mcp.servers import pasted_servers, typed_server
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.captions import captioned
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from kxen_desktop.ui.widgets.text_input import LineEdit

translate = QCoreApplication.translate

_EXAMPLES = """{"mcpServers": {"notes": {"command": "npx", "args": ["notes-mcp"]}}}

NOTES_TOKEN=… npx notes-mcp

https://mcp.example.com/mcp"""  # English


def add_server_dialog(
    context: AppContext, added: Callable[[list[str]], object], parent: QWidget
) -> EditDialog:
    name = LineEdit(translate("Mcp", "Name"), translate("Mcp", "Not needed if the JSON has one"))

    def submit(dialog: EditDialog) -> None:
        text, its_name = dialog.text().strip(), name.text().strip()

        def add() -> list[str]:
            is_json = text[:1] in '{`/"' and "{" in text and text.rstrip("`,\n").endswith("}")
            servers = (
                pasted_servers(text, its_name)
                if is_json or text[:1] == "{"
                else typed_server(its_name, text)
            )
            context.edits.mcp.add_servers(servers)
            return list(servers)

        def done(names: list[str]) -> None:
            dialog.accept()
            added(names)

        context.tasks.save(add, owner=dialog, done=done, failed=dialog.fail)

    note = translate(
        "Mcp",
        "Paste the JSON from its README, or give a command or an address. A command runs with "
        "your rights. Variables, headers and client secrets are kept in a private file.",
    )
    title, action = translate("Mcp", "Add an MCP server"), translate("Mcp", "Add and Start")
    dialog = EditDialog(
        parent.window(),
        title,
        note,
        "",
        action,
        submit,
        captioned(name),
        is_document=True,
        name=translate("Mcp", "JSON, command or address"),
    )
    dialog.edit.setPlaceholderText(_EXAMPLES)
    dialog.edit.setFocus()
    return dialog
