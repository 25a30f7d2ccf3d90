"""This module implements `kxenctl knowledge`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from kxen_desktop.cli.command import DONE, Command, json_text, say, warn
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.knowledge.concepts import Concept, Scope
from kxen_desktop.store.root import DataRoot


def list_entries(root: DataRoot, arguments: Namespace) -> int:
    shelf = root.knowledge.library.scan(root.workspaces.canonical(Path(arguments.workspace)))
    for path, reason in shelf.skipped.items():
        warn(f"{path} is left out: {reason}.")
    if arguments.json:
        print(json_text(list(map(_described, shelf.concepts))))
    else:
        for it in shelf.concepts:
            name = it.id + " (off)" * (not it.enabled)
            say(f"{it.scope:<8}  {it.type:<9}  {name}  {it.problem or it.description}")
    return DONE


def move(root: DataRoot, arguments: Namespace) -> int:
    directory, library = (
        root.workspaces.canonical(Path(arguments.workspace)),
        root.knowledge.library,
    )
    origin: Scope = "personal" if arguments.to == "project" else "project"
    if concept := library.find(directory, origin, arguments.id):
        root.knowledge.moves.move(directory, concept, arguments.id)
    # One that is there already is no error: start-up may just have finished this move.
    moved = library.find(directory, arguments.to, concept.id if concept else arguments.id)
    if moved is None:
        raise Invalid(f"There is no {origin} entry {arguments.id}.")
    say(json_text(_described(moved)) if arguments.json else str(moved.whole))
    return DONE


def _described(concept: Concept) -> dict[str, object]:
    return {
        name: getattr(concept, name) for name in ("id", "scope", "type", "description", "enabled")
    }


def _workspace(parser: ArgumentParser) -> None:
    parser.add_argument("--workspace", metavar="DIR", required=True, help="the project")


def _move_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="an id, as `knowledge list` prints it")
    _workspace(parser)
    parser.add_argument("--to", choices=("project", "personal"), required=True)


COMMANDS = (
    Command("knowledge list", "list the project's entries and your own", list_entries, _workspace),
    Command("knowledge move", "move one to the other scope", move, _move_arguments, writes=True),
)
