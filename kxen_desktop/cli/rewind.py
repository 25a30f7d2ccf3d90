"""This module implements `kxenctl session rewind`."""

from argparse import ArgumentParser, Namespace

from kxen_desktop.cli.command import DONE, Command, id_argument, json_text, say, warn
from kxen_desktop.engine.core import Engine
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.checkpoints.rewind import RewindJournal
from kxen_desktop.store.root import DataRoot


def rewind(root: DataRoot, arguments: Namespace) -> int:
    journal = root.rewinds.undo(arguments.id) if arguments.undo else _rewind(root, arguments)
    branch = journal.log.branch_id if journal.log and journal.log.dropped else None
    kept = len(root.sessions.sound_index(arguments.id))
    if journal.left_alone:
        warn(f"Left alone, because no undo point holds them: {', '.join(journal.left_alone)}")
    if arguments.json:
        print(
            json_text({"truncated_to": kept, "branch_id": branch, "left_alone": journal.left_alone})
        )
    else:
        say(
            f"Done. The session has {kept} messages."
            + f" The others are in {branch}." * bool(branch)
        )
    return DONE


def _rewind(root: DataRoot, arguments: Namespace) -> RewindJournal:
    files = Engine(root).files
    preview = files.preview(arguments.id, arguments.to)
    difference = None if arguments.only == "conversation" else preview.files
    if difference is None and arguments.only != "conversation":
        raise Invalid(f"{preview.obstacle} `--only conversation` leaves the files as they are.")
    if difference and difference.changes and not arguments.yes:
        names = "".join(f"\n  {change.path}" for change in difference.changes)
        raise Invalid(
            f"Add --yes to discard the changes to these files. They can be brought back.{names}"
        )
    if difference and difference.note:
        warn(difference.note)
    return files.rewind(
        arguments.id, None if arguments.only == "files" else arguments.to, difference
    )


def _arguments(parser: ArgumentParser) -> None:
    id_argument(parser)
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--to", metavar="MESSAGE", help="the last message to keep")
    where.add_argument("--undo", action="store_true", help="take the last rewind back")
    parser.add_argument(
        "--only", choices=("files", "conversation"), help="leave the other as it is"
    )
    parser.add_argument("--yes", action="store_true", help="confirm discarding changed files")


COMMANDS = (
    Command(
        "session rewind", "go back to a message, files and all", rewind, _arguments, writes=True
    ),
)
