"""The one predicate for private state, which no search, attachment or tool may reach."""

import os
from itertools import pairwise
from pathlib import Path

from kxen_desktop.store.place import Place


class PrivateState:
    def __init__(self, place: Place) -> None:
        self._fs = place.fs
        self._roots = (place.layout.root, *place.layout.moved.values())

    def contains(self, path: Path) -> bool:
        """Any `.agents/kxen/`, and the data and agent roots wherever they lie, links resolved."""
        spellings = {_folded(path), _folded(self._fs.resolve(path))}
        roots = [_folded(self._fs.resolve(root)) for root in self._roots]
        return any(
            (".agents", "kxen") in pairwise(parts)
            or any(parts[: len(root)] == root for root in roots)
            for parts in spellings
        )


def _folded(path: Path) -> tuple[str, ...]:
    # Case is ignored everywhere: macOS and Windows ignore it, and erring this way only hides more.
    return Path(os.path.normpath(path).casefold()).parts
