"""This module implements `kxenctl mirror`."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from kxen_desktop.cli.command import DONE, FAILED, Command, json_text, say, stopped_by_signals, warn
from kxen_desktop.engine.edits.mirrors import MirrorEdits
from kxen_desktop.engine.importing.places import usual_folder
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.usage.imports import TOOL_NAMES


def add(root: DataRoot, arguments: Namespace) -> int:
    path = Path(arguments.path).absolute() if arguments.path else usual_folder(arguments.source)
    if not root.fs.stamp(path):
        if arguments.path is not None:
            raise Invalid(f"{arguments.path or 'An empty path'} does not exist.")
        warn(f"{path} does not exist yet. It is followed once it does.")
    MirrorEdits(root).follow(arguments.source, path)
    return list_sources(root, arguments)


def remove(root: DataRoot, arguments: Namespace) -> int:
    MirrorEdits(root).stop_following(arguments.source)
    return list_sources(root, arguments)


def list_sources(root: DataRoot, arguments: Namespace) -> int:
    sources = root.mirrors.read().sources.items()
    if arguments.json:
        print(json_text([{"source": tool, "path": it.path} for tool, it in sources]))
    else:
        say("\n".join(f"{tool}: {it.path}" for tool, it in sources) or "No history is followed.")
    return DONE


def sync(root: DataRoot, arguments: Namespace) -> int:
    from kxen_desktop.engine.importing.mirror import Mirror  # Late, for the other commands' sake.

    with closing(Mirror(root)) as mirror, stopped_by_signals() as cancel:
        report = mirror.sync(cancel)
        sent, written = mirror.totals()
    if arguments.json:
        print(
            json_text({"new": report.new, "grown": report.grown, "input": sent, "output": written})
        )
    else:
        say(f"New sessions: {len(report.new):,}. Grown: {len(report.grown):,}.")
        say(f"Tokens in all that is mirrored: {sent:,} in, {written:,} out.")
    if root.imports.is_incomplete():
        warn("Part of the imported history's count is lost, and is UNKNOWN.")
    for note in (
        *(f"{it.path}: {it.reason}" for it in report.skipped),
        *report.missing.values(),
        *report.trouble.values(),
    ):
        warn(note)
    return FAILED if report.trouble else DONE


def _source_argument(parser: ArgumentParser) -> None:
    parser.add_argument("source", choices=TOOL_NAMES, help="the other program")


def _add_arguments(parser: ArgumentParser) -> None:
    _source_argument(parser)
    about = "where its history is, unless that is the usual place"
    parser.add_argument("path", metavar="PATH", nargs="?", help=about)


COMMANDS = (
    Command(
        "mirror add",
        "let the app read and keep a program's history",
        add,
        _add_arguments,
        writes=True,
    ),
    Command("mirror remove", "stop; what was copied stays", remove, _source_argument, writes=True),
    Command("mirror list", "list what is followed", list_sources),
    Command("mirror sync", "copy what is new now", sync, writes=True),
)
