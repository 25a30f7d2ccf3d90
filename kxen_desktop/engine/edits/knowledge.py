"""These edits change the entries of the knowledge library."""

from kxen_desktop.store.knowledge.concepts import Concept, Scope
from kxen_desktop.store.knowledge.store import Knowledge

_NOTE_DESCRIPTION = 60


class KnowledgeEdits:
    def __init__(self, knowledge: Knowledge) -> None:
        self._editor, self._moves = knowledge.editor, knowledge.moves

    def add_entry(
        self, directory: str | None, scope: Scope, kind: str, description: str, body: str, name: str
    ) -> Concept:
        return self._editor.create(directory, scope, kind, description, body, name=name)

    def take_note(self, directory: str | None, scope: Scope, text: str) -> Concept:
        """Save a note, which is described by its own first words."""
        return self._editor.create(directory, scope, "note", text[:_NOTE_DESCRIPTION], text)

    def rewrite(self, concept: Concept, text: str) -> None:
        self._editor.save(concept, text)

    def save_again(self, directory: str | None, concept: Concept, text: str) -> None:
        self._editor.save_again(directory, concept, text)

    def switch(self, concept: Concept, enabled: bool) -> None:
        self._editor.set_enabled(concept, enabled)

    def move_to_other_scope(self, directory: str, concept: Concept) -> None:
        self._moves.move(directory, concept)

    def move_to_trash(self, concept: Concept) -> None:
        self._editor.trash(concept)
