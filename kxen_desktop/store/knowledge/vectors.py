"""This module keeps an `embedding-cache.json`.

One that cannot be read is left alone, and keywords are used.
"""

import math
import operator
from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypeAlias

from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.document import Document
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.findings import Finding
from kxen_desktop.store.base.ids import is_id, now_ms
from kxen_desktop.store.base.json_read import parse_value
from kxen_desktop.store.base.storage import Storage

Vector: TypeAlias = "array[float]"

MOST_VECTORS, _DROPPED = 4096, 409


class _Entry(NamedTuple):
    vector: Vector
    used_at: int


class VectorCache(Document[dict[str, _Entry]]):
    cost_of_setting_aside = marked("The embeddings are made, and paid for, again.")

    def __init__(self, storage: Storage, path: Path) -> None:
        super().__init__(storage, path, {}, _decode, _encode)
        self._used: dict[str, int] = {}
        self._is_suspect = False

    def get(self, keys: Iterable[str]) -> dict[str, Vector]:
        try:
            stored = self.read()
        except Damaged:
            self._is_suspect = True
            raise
        found = {key: stored[key].vector for key in keys if key in stored}
        self._used |= dict.fromkeys(found, now_ms())
        return found

    def add(self, vectors: dict[str, list[float]]) -> None:
        def with_new(stored: dict[str, _Entry]) -> dict[str, _Entry]:
            entries = {key: _Entry(it[0], self._used.get(key, it[1])) for key, it in stored.items()}
            for key, vector in vectors.items():
                if key not in entries and len(entries) >= MOST_VECTORS:
                    for oldest in sorted(entries, key=lambda it: entries[it].used_at)[:_DROPPED]:
                        del entries[oldest]
                entries[key] = _Entry(array("f", vector), now_ms())
            return entries

        with self._guard:
            written = self.update(with_new)
            self._known = self._stamp(), written  # It is too large to be parsed again.

    def findings(self) -> list[Finding]:
        """Report only a failure that has been met, since reading the cache is slow."""
        return super().findings() if self._is_suspect or self.block else []


def cosine(one: Vector, other: Vector) -> float:
    length = math.hypot(*one) * math.hypot(*other) if len(one) == len(other) else 0
    return float(sum(map(operator.mul, one, other)) / length) if length else 0.0


def _decode(data: bytes) -> dict[str, _Entry]:
    try:
        stored = parse_value(data).items()
        return {key: _Entry(array("f", it["v"]), int(it["t"])) for key, it in stored if is_id(key)}
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
        raise Invalid(tr("it does not hold embeddings")) from None


def _encode(entries: dict[str, _Entry]) -> bytes:
    pieces = (
        f'"{key}":{{"v":[{",".join(f"{number:.9g}" for number in it.vector)}],"t":{it.used_at}}}'
        for key, it in entries.items()
    )
    return f"{{{','.join(pieces)}}}".encode()
