"""A block is the folded text of some messages in a row of one session, packed with their places."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from operator import itemgetter
from typing import get_args

from kxen_desktop.store.search.database import spoiled
from kxen_desktop.store.search.packing import Unpacked, zstd
from kxen_desktop.store.sessions.records import Role

ROLE_BITS: dict[str, int] = {role: 1 << at for at, role in enumerate(get_args(Role))}

# Where a message's text ends in the block, its time, its role, and its line's start and size.
Place = tuple[int, int, int, int, int]

_FULL_BYTES = 48_000  # A larger block packs better, but more is unpacked for each hit.
_COUNT, _PLACE = struct.Struct("<I"), struct.Struct("<IqBqI")
_END = itemgetter(0)


class TextBlock:
    def __init__(self) -> None:
        self.places: list[Place] = []
        self.text = bytearray()  # A line for each message. No needle has a line break.

    @classmethod
    def unpacked(cls, packed: bytes) -> "TextBlock":
        block = cls()
        try:
            data = zstd.decompress(packed)
            text_start = _COUNT.size + _COUNT.unpack_from(data)[0] * _PLACE.size
            block.places = list(_PLACE.iter_unpack(data[_COUNT.size : text_start]))
        except (zstd.ZstdError, struct.error, TypeError) as error:
            raise spoiled(error) from None
        block.text = bytearray(memoryview(data)[text_start:])
        return block

    @property
    def is_full(self) -> bool:
        return len(self.text) >= _FULL_BYTES

    def add(self, line: bytes, created_at: int, role: Role, start: int, size: int) -> None:
        self.text += line + b"\n"
        self.places.append((len(self.text), created_at, ROLE_BITS[role], start, size))

    def for_packing(self) -> Unpacked:
        places = [_PLACE.pack(*it) for it in self.places]
        return b"".join([_COUNT.pack(len(places)), *places]), bytes(self.text)

    def holding(self, needle: bytes) -> Iterator[Place]:
        end = 0
        while (found := self.text.find(needle, end)) >= 0:
            if (at := bisect_right(self.places, found, key=_END)) == len(self.places):
                raise spoiled("places")
            end = _END(self.places[at])
            yield self.places[at]
