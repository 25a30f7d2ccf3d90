"""The tool `todo` keeps its list in the call's own arguments.

So the list is stored with the conversation.
"""

from contextlib import suppress
from typing import Literal

from pydantic import Field, ValidationError

from kxen_desktop.store.sessions.records import ToolCallPart
from kxen_desktop.store.sessions.results import CallStatus
from kxen_desktop.tools.interface import Arguments, Step, Tool


class TodoItem(Arguments):
    content: str = Field(max_length=500)
    status: Literal["pending", "in_progress", "completed"] = "pending"


class TodoArguments(Arguments):
    todos: list[TodoItem] = Field(max_length=50)


def checklist_in(call: ToolCallPart) -> list[TodoItem] | None:
    if call.name == "todo" and call.status is CallStatus.OK:
        with suppress(ValidationError):
            return TodoArguments.model_validate(call.arguments).todos
    return None


def _progress(arguments: TodoArguments) -> str:
    return (
        f"{sum(it.status == 'completed' for it in arguments.todos)} of {len(arguments.todos)} done"
    )


TOOLS = (
    Tool(
        "todo",
        "Show the user your plan as a checklist, for work of three steps or more. "
        "Send the whole list each time it changes.",
        TodoArguments,
        lambda arguments, _: Step(lambda: _progress(arguments)),
    ),
)
