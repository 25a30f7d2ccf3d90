"""This module starts `kxen-agent`, which runs a task with no window for scripts and CI."""

import errno
import logging
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from typing import Any

from kxen_desktop.cancel import Cancelled
from kxen_desktop.cli.agent import commands
from kxen_desktop.cli.agent.arguments import parse
from kxen_desktop.cli.agent.setup import open_root, policy_of, read_file, take_keys
from kxen_desktop.cli.command import (
    DONE,
    FAILED,
    json_text,
    say,
    stopped_by_signals,
    warn,
    warn_of_notes,
)
from kxen_desktop.disk.console import use_utf8_output
from kxen_desktop.disk.errors import KxenError, describe
from kxen_desktop.engine.agent.drafting import parse_definition
from kxen_desktop.engine.agent.no_effect import definition_notes, policy_notes
from kxen_desktop.engine.agent.runner import Runner
from kxen_desktop.log.masking import MASK
from kxen_desktop.log.writer import keeping_log, log_unexpected
from kxen_desktop.store.agent.root import AgentRoot
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import decode_text, well_formed
from kxen_desktop.store.secrets import secrets_of

_COMMANDS = {
    "agent validate": commands.validate,
    "session list": commands.list_sessions,
    "session show": commands.show_session,
    "session fork": commands.fork_session,
    "session export": commands.export,
    "session import": commands.import_bundle,
    "run show": commands.show_run,
    "run resolve": commands.resolve,
}

_log = logging.getLogger(__name__)


class Printer:
    """A Printer prints a run's output.

    A reader that has gone, as with `| head`, does not cut the run off.

    Nor does a full disk, but the program then ends with a failure.
    """

    def __init__(self, *, as_text: bool) -> None:
        self._as_text = as_text
        self._streamed = ""  # Since the last tool call.
        # A program that reads the text gets a reply only once it will not be asked for again.
        self._is_live = sys.stdout.isatty()
        self.failure: OSError | None = None

    def __call__(self, line: dict[str, Any]) -> None:
        try:
            if self._as_text:
                self._for_people(line)
            else:
                print(json_text(line), flush=True)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows says the second.
                self.failure = error
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def _for_people(self, line: dict[str, Any]) -> None:
        match line:
            case {"event": {"kind": "text", "text": text}}:
                self._streamed += text
                say(text * self._is_live, end="")
            case {"event": {"kind": "phase", "name": "retry"}}:
                self._streamed = ""
                say("\n" * self._is_live, end="")
            case {"event": {"kind": "tool_call"}} if self._streamed:
                say("" if self._is_live else self._streamed)
                self._streamed = ""
            case {"type": "run_finished", "result": {"finalText": text}}:
                say("" if self._streamed and self._is_live else self._streamed or text)
            case {"type": "session_created", "session_id": session_id}:
                warn(f"session {session_id}", "kxen-agent")
            case {"type": "error", "message": message}:
                warn(message, "kxen-agent")


def main(argv: Sequence[str] | None = None) -> int:
    use_utf8_output()
    arguments = parse(list(sys.argv[1:] if argv is None else argv))
    with keeping_log("kxen-agent", debug=arguments.debug):
        status = _status_of(arguments)
        _log.info("`%s` exits with %d", arguments.command or "run", status)
        return status


def _status_of(arguments: Namespace) -> int:
    if arguments.command == "acp":
        from kxen_desktop.cli.acp.main import serve  # Late: the SDK takes long to import.

        return serve()
    emit = Printer(as_text=arguments.format == "text")
    printer = Printer(as_text=False) if arguments.command else emit
    try:
        root = open_root(arguments)
        MASK.saved = partial(secrets_of, root)
        warn_of_notes(root, "kxen-agent")
        if arguments.command:
            printer(_COMMANDS[arguments.command](root, arguments))
        else:
            _run(root, arguments, emit)
        if printer.failure:
            warn(f"The output could not be written: {describe(printer.failure)}.", "kxen-agent")
        return FAILED if printer.failure else DONE
    except (KxenError, OSError) as error:
        _log.warning("`%s` failed", arguments.command or "run", exc_info=error)
        message = str(error)
    except (KeyboardInterrupt, Cancelled):
        message = "Interrupted."
    except Exception as error:  # noqa: BLE001 (scripts are promised a last line, not a traceback)
        message = log_unexpected(error)
    emit({"type": "error", "message": well_formed(message)})
    if arguments.format != "text":  # A script may keep the lines, and show only this.
        warn(well_formed(message), "kxen-agent")
    return FAILED


def _run(root: AgentRoot, arguments: Namespace, emit: Printer) -> None:
    task, policy = _task(root, arguments), policy_of(root, arguments)
    definition = arguments.agent and read_file(root, arguments.agent, parse_definition)
    for note in [*policy_notes(policy), *(definition_notes(definition) if definition else ())]:
        warn(note, "kxen-agent")
    take_keys(root, arguments, policy)
    with stopped_by_signals() as cancel:
        runner = Runner(root, policy, emit, cancel)
        if arguments.resume:
            run = runner.resume(
                arguments.resume, task, arguments.workspace, may_move=arguments.rebind_workspace
            )
        else:
            run = runner.start(task or "", definition, arguments.workspace)
    if run.status != "completed":
        raise Invalid(run.error or f"The run is {run.status}.")


def _task(root: AgentRoot, arguments: Namespace) -> str | None:
    if len(arguments.task) + len(arguments.task_file) + arguments.stdin > 1:
        raise Invalid("Give only one of --task, --task-file and --stdin.")
    tasks: list[str] = [*arguments.task, *(read_file(root, it, str) for it in arguments.task_file)]
    if arguments.stdin:
        tasks.append(decode_text(sys.stdin.buffer.read()))
    if tasks and not tasks[0].strip():
        raise Invalid("The task is empty.")
    return well_formed(tasks[0]) if tasks else None
