"""This module measures how much room the data takes, by kind.

It also clears the part that is only cached.
"""

from contextlib import suppress
from enum import Enum, auto

from kxen_desktop.disk.durable import before_commit
from kxen_desktop.disk.trees import remove_tree
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.recovery.kept_copies import SET_ASIDE


class DataKind(Enum):
    CONVERSATIONS = auto()
    CHECKPOINTS = auto()
    KEPT_COPIES = auto()
    USAGE = auto()
    SETTINGS = auto()
    CACHES = auto()
    OTHER = auto()  # Among them the embedding caches, which cost money to make again.


_KINDS = {
    DataKind.CONVERSATIONS: ["sessions"],
    DataKind.CHECKPOINTS: ["shadow"],
    DataKind.USAGE: ["usage.json", "usage-trend.json", "usage-attempts"],
    DataKind.SETTINGS: [
        "config.toml",
        "auth.json",
        "trusted.json",
        "credential-consent.json",
        "workspaces.json",
        "desktop",
    ],
    DataKind.CACHES: ["cache", "models-catalog.json"],
}


class Footprint:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        layout = storage.layout
        self._kinds = {layout / name: kind for kind, names in _KINDS.items() for name in names}
        self._kinds |= {
            layout / "sessions" / ".recovery": DataKind.KEPT_COPIES,
            layout.desktop / "backups": DataKind.KEPT_COPIES,
            layout.desktop / "calls": DataKind.USAGE,
            layout.desktop / "imports.jsonl": DataKind.USAGE,
        }

    def sizes(self) -> dict[DataKind, int]:
        fs, layout, sizes = self._storage.fs, self._storage.layout, dict.fromkeys(DataKind, 0)
        moved = [it for it in layout.moved.values() if not it.is_relative_to(layout.root)]
        waiting = [(path, DataKind.OTHER) for path in (layout.root, *moved)]
        while waiting:
            path, kind = waiting.pop()
            kind = (
                DataKind.KEPT_COPIES
                if path.name.endswith(SET_ASIDE)
                else self._kinds.get(path, kind)
            )
            with suppress(OSError):
                if (stamp := fs.stamp(path)) and not stamp.is_folder:
                    sizes[kind] += stamp.size
                elif stamp and (path == layout.root or path in self._kinds or not fs.is_link(path)):
                    waiting += [(path / name, kind) for name in fs.names(path)]
        return sizes

    def clear_caches(self) -> None:
        fs, cache = self._storage.fs, self._storage.layout / "cache"
        catalog = self._storage.layout / "models-catalog.json"
        with before_commit(cache):
            cached = [cache / name for name in fs.names(cache) if not name.endswith(".lock")]
            for path in (*cached, catalog):
                remove_tree(fs, path)
        self._storage.feed.publish(DocumentChanged(catalog))
