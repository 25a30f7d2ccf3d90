"""These edits change a bot's draft, its memory and its files."""

from pathlib import Path

from kxen_desktop.engine.bots.publishing import Publishing
from kxen_desktop.store.bots.definition import BotDefinition
from kxen_desktop.store.bots.memory import remember, revise
from kxen_desktop.store.bots.values import OWNER, Ref
from kxen_desktop.store.root import DataRoot


class BotEdits:
    def __init__(self, root: DataRoot, publishing: Publishing) -> None:
        self._store, self._workspaces, self._publishing = root.bots(), root.workspaces, publishing

    def add_folder(self, folder: Path) -> str:
        """Make the folder a workspace that a bot can be given, and return its directory."""
        return self._workspaces.open(folder)

    def save_draft(self, bot_id: str, definition: BotDefinition, folder: str | None) -> None:
        """Save a draft.

        A definition names its folder only by an id, so the path is kept beside it.
        """
        if folder:
            self._store.note("folders", folder)
        self._publishing.save_draft(bot_id, definition)

    def add_memory(self, bot_id: str, text: str) -> None:
        most = self._store.bots.get(bot_id).definition.memory.max_items
        source = Ref(kind="bot", id=bot_id)
        remember(self._store.memories[bot_id], OWNER, "fact", text, source, most)

    def reword_memory(self, bot_id: str, item_id: str, text: str) -> None:
        revise(self._store.memories[bot_id], OWNER, item_id, text)

    def remove_memory(self, bot_id: str, item_id: str) -> None:
        revise(self._store.memories[bot_id], OWNER, item_id, None)

    def move_file(self, artifact_id: str, *, to_trash: bool) -> None:
        self._store.artifacts.set_trashed(artifact_id, to_trash)
