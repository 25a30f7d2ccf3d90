"""`exec` and `task`. A command runs with the user's own rights: this is no sandbox."""

import time
from functools import partial
from typing import Literal

from pydantic import Field

from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.sessions.results import CallResult, failure
from kxen_desktop.tools.cautions import caution_to_run
from kxen_desktop.tools.cmd.lines import statements
from kxen_desktop.tools.interface import (
    Arguments,
    Effect,
    Question,
    Step,
    Tool,
    ToolContext,
    bounded,
)
from kxen_desktop.tools.processes import ShellCommand, shell_name

_USUAL_MS, _LONGEST_MS = 120_000, 1_800_000
_MOST_IN_BACKGROUND = 8
_ROOM_FOR_NOTES = 400
_GLANCE_SECONDS = 0.1
_FIRST_OUTPUT_SECONDS = 1.0


class ExecArguments(Arguments):
    command: str = Field(min_length=1)
    path: str | None = Field(None, description="The working folder; the workspace unless given")
    timeout_ms: int | None = Field(None, ge=1, description="120000 unless given; at most 1800000")
    background: bool | None = Field(None, description="For servers and watchers. Returns a task id")


class TaskArguments(Arguments):
    action: Literal["list", "output", "kill"]
    task_id: str | None = None


def _exec(arguments: ExecArguments, context: ToolContext) -> Step:
    folder = context.workspace.resolve(arguments.path or ".")
    if not ((stamp := context.root.fs.stamp(folder)) and stamp.is_folder):
        raise Invalid(f"{arguments.path} is not a folder.")
    if "\0" in arguments.command or not arguments.command.strip():
        raise Invalid("A command cannot be blank or hold a NUL character.")
    if shell_name() == "cmd.exe":
        statements(arguments.command)  # What it refuses is not asked about.
    running = [it for it in context.commands.in_background(context.session_id) if it.is_running]
    if arguments.background and len(running) >= _MOST_IN_BACKGROUND:
        raise Invalid(f"{len(running)} commands are running in the background. Kill one first.")

    def run() -> CallResult | str:
        in_background = bool(arguments.background)
        command = context.commands.start(
            context.session_id, arguments.command, folder, in_background=in_background
        )
        if not in_background:
            return _watch(
                command, min(arguments.timeout_ms or _USUAL_MS, _LONGEST_MS) / 1000, context
            )
        command.wait(_FIRST_OUTPUT_SECONDS)
        return f"backgrounded: {command.id}\n{_state(command)}\n{command.output()}"

    caution = caution_to_run(arguments.command)
    return Step(run, Question(Effect.COMMAND, arguments.command, str(folder), caution=caution))


def _watch(command: ShellCommand, seconds: float, context: ToolContext) -> CallResult | str:
    deadline, shown = time.monotonic() + seconds, ""
    while not command.wait(_GLANCE_SECONDS):
        if context.cancel.cancelled or time.monotonic() > deadline:
            command.stop()
            cause = "by the user" if context.cancel.cancelled else f"after {seconds:g} seconds"
            output = _output(command, context)
            return failure(f"it was stopped {cause}, perhaps half done. Its output:\n{output}")
        if (output := command.output()) != shown:
            context.show_output(shown := output)
    note = ""
    if not command.wait_for_output():
        command.stop()
        note = "\n(What it left running was stopped. Set background to keep a command running.)"
    return f"{_exit(command)}\n{_output(command, context)}{note}"


def _output(command: ShellCommand, context: ToolContext) -> str:
    output, most = command.output(), context.most_output - _ROOM_FOR_NOTES
    if not command.is_truncated and len(output) <= most:
        return output
    where = context.commands.long_outputs.keep(context.session_id, command.whole_output)
    return f"{bounded(output, most)}\n{where}"


def _exit(command: ShellCommand) -> str:
    return f"exit {command.status}" + " (truncated)" * command.is_truncated


def _state(command: ShellCommand) -> str:
    return "running" if command.is_running else "stopped" if command.was_stopped else _exit(command)


def _task(arguments: TaskArguments, context: ToolContext) -> str:
    commands = {it.id: it for it in context.commands.in_background(context.session_id)}
    if arguments.action == "list":
        return (
            "\n".join(f"{it.id}: {_state(it)}: {it.text}" for it in commands.values()) or "(none)"
        )
    if (command := commands.get(arguments.task_id or "")) is None:
        raise Invalid("There is no such task. Tasks end when the app does.")
    if arguments.action == "kill" and command.is_running:
        context.commands.stop(context.session_id, command)
    return f"{_state(command)}\n{_output(command, context)}"


EXEC = Tool(
    "exec",
    "Run a shell command, and get its exit status and output. It has no input and no terminal. "
    "The user approves each one, so prefer the file tools, and one plain command to a chain.",
    ExecArguments,
    _exec,
    "command",
    Effect.COMMAND,
    ignores=("type",),
)
TOOLS = (
    EXEC,
    Tool(
        "task",
        "List the commands that run in the background, get one's output, or kill it.",
        TaskArguments,
        lambda arguments, context: Step(partial(_task, arguments, context)),
        "action",
        Effect.COMMAND,
    ),
)
