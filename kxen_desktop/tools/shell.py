"""The tools `exec` and `task` run commands, in the sandbox unless the user allows more."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import Field

from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.checkpoints.git import GitFailed, NoGit
from kxen_desktop.store.checkpoints.shadow import some_of
from kxen_desktop.store.checkpoints.staging import TooLarge
from kxen_desktop.store.sessions.results import STOPPED_BY_USER, CallResult, failure
from kxen_desktop.tools.acted_on import git_folder_of
from kxen_desktop.tools.cautions import caution_to_run, secret_files_named_in
from kxen_desktop.tools.cmd.lines import statements
from kxen_desktop.tools.interface import (
    Arguments,
    Effect,
    Question,
    Sandboxing,
    Step,
    Tool,
    ToolContext,
    bounded,
)
from kxen_desktop.tools.processes import SettingsFileChanged, ShellCommand, shell_name
from kxen_desktop.tools.sandbox.explaining import where_its_temp_is, why_it_may_have_failed
from kxen_desktop.tools.sandbox.launcher import Confinement, Unconfined, Widening
from kxen_desktop.tools.sandbox.places import secret_stores

_USUAL_MS, _LONGEST_MS = 120_000, 1_800_000
_MOST_IN_BACKGROUND = 8
_ROOM_FOR_NOTES = 900
_GLANCE_SECONDS = 0.1
_FIRST_OUTPUT_SECONDS = 1.0


class ExecArguments(Arguments):
    command: str = Field(min_length=1)
    path: str | None = Field(None, description="The working folder; the workspace unless given")
    timeout_ms: int | None = Field(None, ge=1, description="120000 unless given; at most 1800000")
    background: bool | None = Field(None, description="For servers and watchers. Returns a task id")
    needs: Literal["network", "no_sandbox"] | None = Field(None, description="Asks the user")
    needs_folder: str | None = Field(None, description="Asks to write to one more folder")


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

    secret_files = secret_files_named_in(context, arguments.command, folder)
    caution = caution_to_run(secret_files)
    widening = Widening(
        arguments.needs == "network",
        _more_folder(arguments, context),
        secret_files=tuple(secret_files),
    )
    too_large: list[Path] = []
    with suppress(GitFailed):  # Then the turn has no checkpoint, and Auto asks for that reason.
        too_large = context.root.checkpoints.watch(context.workspace.directory).too_large()
    plan = context.commands.launcher.plan(context.workspace, widening, too_large)
    question = Question(Effect.COMMAND, arguments.command, str(folder), caution=caution)
    confinement = None
    if isinstance(plan, Unconfined):
        question = replace(question, sandbox=Sandboxing(missing=plan.why, is_off=plan.is_chosen))
    elif arguments.needs == "no_sandbox":
        question = replace(question, sandbox=Sandboxing(outside=True))
    else:
        confinement = plan
        has_network = context.root.settings.config().commands.network
        exposed = [context.workspace.name_of(it) for it in too_large if it not in plan.too_large]
        sandbox = Sandboxing(
            mechanism=plan.mechanism.name,
            network=widening.network and not has_network,
            folder=str(widening.folder or ""),
            beyond_rewind=some_of(exposed),
            is_writes_only=plan.is_writes_only,
            is_weak=plan.is_writes_only
            or bool(exposed)
            or not plan.can_be_mended(in_background=bool(arguments.background)),
        )
        question = replace(question, sandbox=sandbox)
    label = question.sandbox.label if question.sandbox else ""
    return Step(
        lambda: replace(_run(arguments, folder, confinement, context), sandbox=label), question
    )


def _more_folder(arguments: ExecArguments, context: ToolContext) -> Path | None:
    if not (given := arguments.needs_folder):
        return None
    named = os.path.expanduser(given.replace("\0", ""))  # noqa: PTH111 (it never raises)
    folder = context.root.fs.resolve(context.workspace.folder / named)
    if named.rstrip("/") == ".git":  # That of a worktree or a subfolder is elsewhere.
        folder = git_folder_of(context.workspace.folder) or folder
    if not ((stamp := context.root.fs.stamp(folder)) and stamp.is_folder):
        raise Invalid(f"{given} is not a folder. Name one that exists.")
    if any(folder.is_relative_to(it.resolve()) for it in secret_stores(context.root)):
        raise Invalid(f"{given} holds secrets, so the sandbox stays closed to it.")
    return folder


def _run(
    arguments: ExecArguments, folder: Path, confinement: Confinement | None, context: ToolContext
) -> CallResult:
    commands, in_background = context.commands, bool(arguments.background)
    wire = commands.launcher.tripwire(confinement) if confinement and not in_background else None
    ended = _watch_files(context)
    try:
        command = commands.start(
            context.session_id,
            arguments.command,
            folder,
            confinement,
            in_background=in_background,
            on_end=ended if in_background else None,
        )
    except BaseException:
        ended()
        raise
    if in_background:
        command.wait(_FIRST_OUTPUT_SECONDS)
        return CallResult(
            f"backgrounded: {command.id}\n{_state(command)}\n{_output(command, context)}"
        )
    result = _watch(command, min(arguments.timeout_ms or _USUAL_MS, _LONGEST_MS) / 1000, context)
    if confinement and not confinement.mechanism.has_own_loopback:
        command.stop()  # Only bubblewrap ends what has detached itself.
    ended()
    if undone := wire.undo() if wire else []:
        names = ", ".join(map(context.workspace.name_of, undone))
        context.root.feed.publish(SettingsFileChanged(context.session_id, names, was_undone=True))
        note = f"(The sandbox does not let a command change {names}. That was undone.)"
        return replace(result, text=f"{result.text}\n{note}")
    return result


def _watch_files(context: ToolContext) -> Callable[[], None]:
    with ExitStack() as watching:
        with suppress(NoGit, TooLarge):  # The turn has said that it has no checkpoint.
            watch = context.root.checkpoints.watch(context.workspace.directory)
            watching.callback(watch.begin_command())
        watching.callback(context.root.authors.begin_command(context.session_id))
        return watching.pop_all().close


def _watch(command: ShellCommand, seconds: float, context: ToolContext) -> CallResult:
    deadline, shown = time.monotonic() + seconds, ""
    while not command.wait(_GLANCE_SECONDS):
        if context.cancel.cancelled or time.monotonic() > deadline:
            command.stop()
            late = f"it was stopped after {seconds:g} seconds"
            cause = STOPPED_BY_USER if context.cancel.cancelled else late
            output = _output(command, context)
            return failure(f"{cause}, perhaps half done. Its output:\n{output}")
        if (output := command.output()) != shown:
            context.show_output(shown := output)
    note = ""
    if not command.wait_for_output():
        command.stop()
        note = "\n(What it left running was stopped. Set background to keep a command running.)"
    return CallResult(f"{_exit(command)}\n{_output(command, context)}{note}")


def _output(command: ShellCommand, context: ToolContext) -> str:
    output, most = command.output(), context.most_output - _ROOM_FOR_NOTES
    why = ""
    if command.confinement and command.status is not None and not command.was_stopped:
        why = why_it_may_have_failed(command.confinement, command.text, output, command.status)
        why += where_its_temp_is(command.confinement, command.text)
    if not command.is_truncated and len(output) <= most:
        return output + why
    where = context.commands.long_outputs.keep(context.session_id, command.whole_output)
    return f"{bounded(output, most)}\n{where}{why}"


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
    "It runs in a sandbox, which writes only to the workspace, not to .git, and has no network. "
    "Try that first, and ask for more only when it fails.",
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
