"""This module runs the user's hooks. One that cannot answer blocks the call, as a refusal does."""

import time
from contextlib import suppress

from kxen_desktop.disk.errors import KxenError, describe
from kxen_desktop.engine.events import TurnNote
from kxen_desktop.language import tr
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.sessions.records import ToolCallPart
from kxen_desktop.store.settings.hooks import Hook
from kxen_desktop.tools.environment import environment_without_keys
from kxen_desktop.tools.interface import Denied, ToolContext
from kxen_desktop.tools.processes import ShellCommand

_SECONDS = 10
_MOST_SAID, _MOST_OF_RESULT = 1_000, 400


def before_call(context: ToolContext, call: ToolCallPart) -> None:
    for hook in context.root.settings.hooks(context.workspace.directory).pre_tool_use:
        if hook.applies_to(call.name) and (cause := _failure(context, hook, "pre_tool_use", call)):
            raise Denied(f"A hook of the user's blocked this: {cause}")  # English


def after_call(context: ToolContext, call: ToolCallPart) -> None:
    with suppress(KxenError):  # The call has its result, and the next one meets the same error.
        for hook in context.root.settings.hooks(context.workspace.directory).post_tool_use:
            if hook.applies_to(call.name) and (
                why := _failure(context, hook, "post_tool_use", call)
            ):
                note = tr("The hook after {tool} failed: {cause}", tool=call.name, cause=why)
                context.root.feed.publish(TurnNote(context.session_id, note))


def _failure(context: ToolContext, hook: Hook, event: str, call: ToolCallPart) -> str:
    payload = {"tool": call.name, "arguments": call.args}
    if event == "post_tool_use":
        payload["result_preview"] = call.output[:_MOST_OF_RESULT]
    given = {"KXEN_EVENT": event, "KXEN_TOOL": call.name, "KXEN_PAYLOAD": compact(payload).decode()}
    environment = environment_without_keys(context.root) | given
    try:
        command = ShellCommand(hook.command, context.workspace.folder, environment, lambda: None)
    except OSError as error:
        return tr("it could not be started: {cause}", cause=describe(error))
    deadline = time.monotonic() + _SECONDS
    while not command.wait(0.05):
        if context.cancel.cancelled or time.monotonic() > deadline:
            command.stop()
            return tr("it was stopped before it answered")
    if not command.status:
        return ""
    command.wait_for_output()
    return f"exit {command.status}. {command.output()[-_MOST_SAID:]}".strip()
