"""This module implements `kxenctl session delete` and `restore`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from kxen_desktop.cli.command import DONE, FAILED, Command, id_argument, json_text, say, warn
from kxen_desktop.store.root import DataRoot


def delete(root: DataRoot, arguments: Namespace) -> int:
    root.deletions.delete(arguments.id)
    return _report(root, arguments, "is in the trash")


def restore(root: DataRoot, arguments: Namespace) -> int:
    if arguments.bundle:
        root.deletions.restore_from(Path(arguments.bundle).absolute(), expected=arguments.id)
    elif not _trouble(root, arguments.id):
        root.deletions.restore(arguments.id)
    return _report(root, arguments, "is restored")


def _trouble(root: DataRoot, session_id: str) -> list[str]:
    return [it.reason for it in root.deletions.trouble_with(session_id)]


def _report(root: DataRoot, arguments: Namespace, outcome: str) -> int:
    if reasons := _trouble(root, arguments.id):
        warn(" ".join(reasons))
        return FAILED
    say(json_text({"id": arguments.id}) if arguments.json else f"{arguments.id} {outcome}.")
    return DONE


def _restore_arguments(parser: ArgumentParser) -> None:
    id_argument(parser)
    parser.add_argument(
        "--from",
        dest="bundle",
        metavar="BUNDLE",
        help="a .kxen-session folder, instead of the trash",
    )


COMMANDS = (
    Command(
        "session delete", "move a session to the system trash", delete, id_argument, writes=True
    ),
    Command(
        "session restore", "bring a deleted session back", restore, _restore_arguments, writes=True
    ),
)
