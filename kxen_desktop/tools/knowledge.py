"""The tool `knowledge` reads an entry that the model was only told of."""

from functools import partial
from typing import Any

from pydantic import Field

from kxen_desktop.disk.trees import walk
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.secret_files import holds_secrets
from kxen_desktop.store.base.text import plain_text
from kxen_desktop.store.knowledge.concepts import Concept
from kxen_desktop.store.knowledge.library import MOST_FILE_BYTES
from kxen_desktop.tools.interface import Arguments, Step, Tool, ToolContext

_MOST_NAMES = 100


class KnowledgeArguments(Arguments):
    id: str
    file: str = Field("", description="One of a skill's own files, in place of its text.")


def knowledge_tools(concepts: list[Concept]) -> list[Tool[Any]]:
    readable = [it for it in concepts if it.for_model and it.type != "rule"]
    tool = Tool(
        "knowledge",
        "Load a skill, command, note or reference of the user's by its id.",
        KnowledgeArguments,
        lambda arguments, context: Step(partial(_load, readable, arguments, context)),
        "id",
    )
    return [tool] if readable else []


def _load(concepts: list[Concept], arguments: KnowledgeArguments, context: ToolContext) -> str:
    concept = next((it for it in concepts if arguments.id in (it.id, it.name)), None)
    if concept is None:
        raise Invalid("There is no entry with that id.")
    fs, folder = context.root.fs, context.root.fs.resolve(concept.whole)
    if arguments.file:
        context.root.knowledge.library.check_plain(folder, path := folder / arguments.file)
        stamp = fs.stamp(path) if concept.is_folder else None
        if stamp is None or not 0 < stamp.size <= MOST_FILE_BYTES:
            raise Invalid("It has no such file, or the file is empty or larger than 256 KB.")
        if holds_secrets(fs, path):
            raise Invalid("That file usually holds secrets, so it is not sent.")
        return plain_text(fs.read(path))
    notes = [f"Load these too: {', '.join(concept.needs)}."] * bool(concept.needs)
    if concept.is_folder:
        try:
            names = [it.as_posix() for it, stamp in walk(fs, folder).items() if not stamp.is_folder]
        except OSError:  # It holds a link.
            names = []
        notes.append(f"Its folder is {folder}, with: {', '.join(sorted(names)[:_MOST_NAMES])}")
    return "\n\n".join([concept.body, *notes])
