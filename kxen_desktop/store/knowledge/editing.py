"""This module writes knowledge files.

None is overwritten unless it still holds what the user saw.
"""

import json
import re
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from kxen_desktop.disk.durable import before_commit, replace_file, sweep_temp_files
from kxen_desktop.disk.trees import make_ordinary_folders, new_file_mode
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import encoding_of, plain_text, well_formed
from kxen_desktop.store.knowledge.concepts import (
    FOLDERS,
    FRONT_MATTER,
    LINE_END,
    SKILL_FILE,
    Concept,
    Scope,
    parse_concept,
    slug_of,
)
from kxen_desktop.store.knowledge.library import MOST_FILE_BYTES, Library

_ENABLED = re.compile(r"^(?:en|dis)abled[ \t]*:.*\n", re.MULTILINE | re.IGNORECASE)


@frozen
class KnowledgeChanged(Change):
    """This event says that some knowledge file of some scope may differ."""


class EntryDeleted(Invalid):
    pass


class Editor:
    def __init__(self, storage: Storage, library: Library) -> None:
        self._storage = storage
        self._fs = storage.fs
        self._library = library

    def create(
        self,
        directory: str | None,
        scope: Scope,
        kind: str,
        description: str,
        body: str,
        *,
        name: str = "",
        note_type: str = "note",
    ) -> Concept:
        """Create an entry.

        Doing it twice makes one entry. An entry that only shares another's name gets a number.
        """
        description, body = well_formed(" ".join(description.split())), well_formed(body).strip()
        if not (description and body):
            raise Invalid(tr("An entry needs a description and some text."))
        lines = ["---", f"type: {kind}", *[f"note-type: {note_type}"] * (kind == "note")]
        today = datetime.fromtimestamp(now_ms() / 1000, UTC).date()
        lines += [f"description: {_quoted(description)}", f"date: {today}", "---", "", body, ""]
        root, slug = self._root_of(scope, directory), slug_of(name or description)
        for number in count(1):
            is_free_name = number == 1 and slug not in ("index", "log")
            concept_id = f"{FOLDERS[kind]}/{slug}" + f"-{number}" * (not is_free_name)
            path = root / (f"{concept_id}/{SKILL_FILE}" if kind == "skill" else f"{concept_id}.md")
            self._library.check_plain(root, path)
            made = parse_concept(scope, concept_id, path, "\n".join(lines))
            if (present := self._load(path)) is not None:
                there = parse_concept(scope, concept_id, path, present.decode(errors="replace"))
                if (there.description, there.body) != (made.description, made.body):
                    continue
                made = there
            make_ordinary_folders(self._fs, path.parent)
            self._write(path, made.text.encode())  # Also afresh: a crash may have left it unsynced.
            return made
        raise AssertionError

    def save(self, concept: Concept, text: str) -> None:
        """Save the text in the file's own encoding and line ends."""
        if (data := self._load(concept.path)) is None:
            raise EntryDeleted(tr("{name} was deleted outside the app", name=concept.id))
        if plain_text(data) != concept.text:
            raise Invalid(
                tr("{name} was changed by something else, so it is left as it is.", name=concept.id)
            )
        text = _with_line_ends_of(concept, text)
        self._write(self._fs.resolve(concept.path), text.encode(encoding_of(data)))

    def save_again(self, directory: str | None, concept: Concept, text: str) -> None:
        """Save an entry whose file was deleted. A workspace that is gone is not made again."""
        if self._load(concept.path) is not None:
            self.save(concept, text)
            return
        top = self._root_of(concept.scope, directory).parent
        path = self._library.behind_links(concept.path, top if concept.scope == "project" else None)
        make_ordinary_folders(self._fs, path.parent)
        self._write(path, _with_line_ends_of(concept, text).encode())

    def set_enabled(self, concept: Concept, enabled: bool) -> None:
        text, line = LINE_END.sub("\n", concept.text), "" if enabled else "enabled: false\n"
        if (found := FRONT_MATTER.match(text)) is None or not concept.has_front_matter:
            self.save(concept, f"---\n{line}---\n{text}" if line else text)
        elif keys := _ENABLED.sub("", found["yaml"]) + line:
            self.save(concept, text[: found.start("yaml")] + keys + text[found.end("yaml") :])
        else:
            self.save(concept, text[found.end() :])

    def trash(self, concept: Concept) -> None:
        with before_commit(concept.whole):
            self._fs.trash(concept.whole)
        self._storage.feed.publish(KnowledgeChanged())

    def _root_of(self, scope: Scope, directory: str | None) -> Path:
        root = self._library.root_of(scope, directory)
        if self._fs.stamp(root.parent) is None:
            raise Invalid(tr("The folder {folder} does not exist.", folder=root.parent))
        return root

    def _load(self, path: Path) -> bytes | None:
        with before_commit(path):
            stamp = self._fs.stamp(path)
        return b"" if stamp and not stamp.size else self._storage.load(path, bytes)

    def _write(self, path: Path, data: bytes) -> None:
        if len(data) > MOST_FILE_BYTES:
            raise Invalid(tr("An entry may hold at most 256 KB."))
        with before_commit(path):
            stamp = self._fs.stamp(path)
        sweep_temp_files(self._fs, path.parent, of=path.name)
        replace_file(self._fs, path, data, stamp.mode & 0o777 if stamp else new_file_mode())
        self._storage.feed.publish(KnowledgeChanged())


def _with_line_ends_of(concept: Concept, text: str) -> str:
    line_end = found[0] if (found := LINE_END.search(concept.text)) else "\n"
    return LINE_END.sub(line_end, well_formed(text))


def _quoted(text: str) -> str:
    """JSON, without the characters that YAML refuses."""
    return json.dumps("".join(filter(str.isprintable, text)), ensure_ascii=False)
