"""This module implements `kxenctl import`."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from kxen_desktop.cancel import CancelToken
from kxen_desktop.cli.command import DONE, FAILED, Command, json_text, say, warn
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.usage.imports import TOOL_NAMES, Tool


def import_transcripts(tool: Tool, root: DataRoot, arguments: Namespace) -> int:
    # Late, so that the other commands start quickly.
    from kxen_desktop.engine.importing.importer import Importer
    from kxen_desktop.engine.importing.survey import survey, with_relatives

    path = Path(arguments.path).absolute()
    found = survey(root, tool, path, lambda: None)
    report = Importer(root, with_relatives(root, path, found.files), CancelToken()).run(found.files)
    skipped = [*found.skipped, *report.skipped]
    if unusable := next(
        (
            it
            for it in skipped
            if path in (it.path, it.path.parent if tool == "opencode" else None) and not it.lines
        ),
        None,
    ):
        raise Invalid(f"{path} cannot be imported: {unusable.reason}.")
    count = sum(it.lines or 1 for it in skipped)
    if arguments.json:
        details = [
            {"path": well_formed(str(it.path)), "reason": well_formed(it.reason)} for it in skipped
        ]
        fields = {
            "sessions": report.sessions,
            "skipped": count,
            "input": report.input,
            "output": report.output,
        }
        print(
            json_text(
                fields
                | {"extended": report.extended, "unchanged": report.unchanged, "reasons": details}
            )
        )
    else:
        say(f"New sessions: {len(report.sessions):,}. Extended: {len(report.extended):,}.")
        say(f"Transcripts with nothing new: {report.unchanged:,}.")
        say(f"Tokens: {report.input:,} in, {report.output:,} out.")
        for each in skipped:
            say(f"{each.path}: {each.reason}")
    if report.failure:
        warn(report.failure)
    return FAILED if report.failure else DONE


def _arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a transcript, or a folder of them")


COMMANDS = tuple(
    Command(
        f"import {tool}",
        f"add what is new in transcripts of {name}",
        partial(import_transcripts, tool),
        _arguments,
        writes=True,
    )
    for tool, name in TOOL_NAMES.items()
)
