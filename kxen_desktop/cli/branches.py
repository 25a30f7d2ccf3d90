"""This module implements `kxenctl session fork` and `export`."""

import sys
from argparse import ArgumentParser, Namespace

from kxen_desktop.cli.command import DONE, Command, id_argument, json_text
from kxen_desktop.engine.core import Engine
from kxen_desktop.store.base.controls import without_controls
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.export import export_markdown
from kxen_desktop.store.sessions.records import ForkPosition


def fork_session(root: DataRoot, arguments: Namespace) -> int:
    position: ForkPosition = "before" if arguments.before else "after"
    branch = Engine(root).chat.branch(arguments.id, arguments.at, position)
    print(json_text(branch) if arguments.json else branch.id)
    return DONE


def export(root: DataRoot, arguments: Namespace) -> int:
    for piece in export_markdown(root.sessions, arguments.id):
        text = without_controls(piece) if sys.stdout.isatty() else piece
        sys.stdout.buffer.write(text.encode())  # As bytes, so that Windows adds no CR.
    return DONE


def _fork_arguments(parser: ArgumentParser) -> None:
    id_argument(parser)
    parser.add_argument("--at", metavar="MESSAGE", required=True, help="the last message to copy")
    parser.add_argument("--before", action="store_true", help="leave that message out")


COMMANDS = (
    Command("session fork", "branch from a message", fork_session, _fork_arguments, writes=True),
    Command("session export", "print a session as Markdown", export, id_argument),
)
