"""This module implements `kxenctl bot`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from kxen_desktop.cli.approving import approver
from kxen_desktop.cli.command import (
    DONE,
    FAILED,
    Command,
    json_text,
    local_time,
    say,
    stopped_by_signals,
    warn,
)
from kxen_desktop.engine.core import Engine
from kxen_desktop.store.root import DataRoot

if TYPE_CHECKING:
    from kxen_desktop.store.bots.stream import Stream


def list_bots(root: DataRoot, arguments: Namespace) -> int:
    _warn_of(root.bots().bots)
    bots = root.bots().bots.all()
    if arguments.json:
        print(json_text([{"id": it.id, "name": it.name, "status": it.status} for it in bots]))
    else:
        for it in bots:
            say(f"{it.id}  {it.status:<8}  {' '.join(it.name.split())}")
    return DONE


def list_runs(root: DataRoot, arguments: Namespace) -> int:
    store = root.bots()
    runs = store.outlines.all()[::-1]
    sound = {it.id for it in runs}
    _warn_of(it for it in store.runs if it.id not in sound)
    if arguments.json:
        print(json_text([{"id": it.id, "bot_id": it.bot_id, "status": it.status} for it in runs]))
    else:
        for it in runs:
            name = " ".join(store.name_of(it.bot_id).split())
            say(f"{it.id}  {local_time(it.created_at_ms)}  {it.status:<17}  {name}")
    return DONE


def run_bot(root: DataRoot, arguments: Namespace) -> int:
    # Late, for the other commands' sake.
    from kxen_desktop.engine.bots.attending import attend_run
    from kxen_desktop.store.bots.values import in_words

    engine = Engine(root)
    with stopped_by_signals() as cancel:
        try:
            run_id = engine.bots().start(arguments.id, arguments.text)
            run = attend_run(engine.bots(), run_id, cancel, approver(yes=arguments.yes), _ask)
        finally:
            engine.close()
    if arguments.json:
        details = {
            it: getattr(run, it) for it in ("result", "usage", "error_code", "error_message")
        }
        outline = {"id": run.id, "bot_id": run.spec.bot_id, "status": run.status}
        print(json_text(outline | details | {"artifacts": list(run.artifacts.values())}))
    elif run.result:
        say(in_words(run.result))
    if run.status == "completed":
        return DONE
    warn(f"The run {run.id} is {run.status}. {run.error_message or run.error_code or ''}".strip())
    return FAILED


def _ask(question: str) -> str:
    warn(question)
    typed = sys.stdin.readline().strip() if sys.stdin and sys.stdin.isatty() else ""
    return typed or "Nobody is there to answer."


def _warn_of(streams: "Iterable[Stream[Any]]") -> None:
    for finding in (it for stream in streams for it in stream.findings()):
        warn(f"{finding.subject} is left out. {finding.reason}")


def _run_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a bot's id, as `bot list` prints it")
    parser.add_argument("--text", required=True, help="its input")
    parser.add_argument("--yes", action="store_true", help="approve whatever would be asked")


COMMANDS = (
    Command("bot list", "list the bots", list_bots),
    Command("bot runs", "list the runs of every bot, newest first", list_runs),
    Command("bot run", "run a bot's published revision", run_bot, _run_arguments, writes=True),
)
