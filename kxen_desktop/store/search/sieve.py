"""A sieve tells, without unpacking a block, that its text cannot hold a needle.

It is a Bloom filter in the form of a square bitmap. Each two neighbouring bytes hash to a
coordinate. Two coordinates in a row are a point, which so stands for three bytes. Two that lie one
apart stand for four bytes, and are set for every second place. Pillow sets the points, because a
loop in Python or SQLite's trigram index would take several times as long as reading the logs.
"""

from collections.abc import Callable
from functools import cache, reduce
from hashlib import shake_128
from itertools import islice, pairwise
from math import isqrt
from operator import or_
from typing import NamedTuple

from PIL import Image, ImageChops, ImageDraw

_EVERY_BYTE = bytes(range(256))
_FIRST, _SECOND = (shake_128(it).digest(256) for it in (b"first", b"second"))
_BITS_PER_BYTE = 1.5  # With more, a short session's sieve no longer shares a page with another.
_PIECE_BYTES = 2**17  # It is even, so that every second place stays every second.
_DRAWN_AT_ONCE = 14_000  # With more, the allocator asks the system for fresh memory each time.
_FLOAT_BYTES = 4
_MOST_NEEDLE_BYTES = 64

_Bits = list[tuple[int, int]]  # A byte's place in the bitmap, and the bit in it.


class Sieve(NamedTuple):
    alphabet: bytes  # The bytes that occur, which is all that can rule out a needle of one or two.
    bitmap: bytes


def sieve_of(text: bytes, step: Callable[[], None]) -> Sieve:
    side = min(isqrt(int(len(text) * _BITS_PER_BYTE)) // 8 * 8 + 8, 256)
    bitmap, absent = Image.new("L", (side, side)), _EVERY_BYTE
    draw = ImageDraw.Draw(bitmap)
    for start in range(0, len(text), _PIECE_BYTES):
        step()
        piece = text[start : start + _PIECE_BYTES + 3]
        absent = absent.translate(None, piece)
        if len(piece) < 3:
            continue
        halves = _row(piece[:-1].translate(_FIRST)), _row(piece[1:].translate(_SECOND))
        coordinates = ImageChops.add_modulo(*halves).tobytes().translate(_scale(side))
        _draw_neighbours(draw, coordinates + coordinates[::2])
    return Sieve(_EVERY_BYTE.translate(None, absent), _packed(bitmap.tobytes()))


class SieveProbe:
    def __init__(self, needle: bytes) -> None:
        self._needle = needle
        pairs = islice(pairwise(needle), _MOST_NEEDLE_BYTES)
        self._hashes = bytes((_FIRST[one] + _SECOND[other]) % 256 for one, other in pairs)
        self._bits: dict[int, list[_Bits]] = {}

    def passes(self, alphabet: bytes, bitmap: bytes) -> bool:
        """Say whether the text may hold the needle. Only a no is certain."""
        if self._needle.translate(None, alphabet):
            return False
        if (size := len(bitmap)) not in self._bits:
            self._bits[size] = self._bits_for(isqrt(size * 8))
        for bits in self._bits[size]:
            for place, bit in bits:
                if not bitmap[place] & bit:
                    break
            else:
                return True
        return False

    def _bits_for(self, side: int) -> list[_Bits]:
        """Return the bits of a match that starts at an even place, and those at an odd one."""
        run, size = self._hashes.translate(_scale(side)), side * side // 8
        return [
            [
                ((y * side + x) % size, 1 << (y * side + x) // size)
                for x, y in (*pairwise(run[parity::2]), *pairwise(run))
            ]
            for parity in (0, 1)
        ]


def _draw_neighbours(draw: ImageDraw.ImageDraw, run: bytes) -> None:
    for start in range(0, len(run), _DRAWN_AT_ONCE):
        floats = memoryview(_row(run[start : start + _DRAWN_AT_ONCE + 1]).convert("F").tobytes())
        # Pillow reads them by twos, so the second call has the pairs in between.
        for points in (floats, floats[_FLOAT_BYTES:]):
            draw.point(points[: len(points) - len(points) % (2 * _FLOAT_BYTES)], 1)


def _row(data: bytes) -> Image.Image:
    return Image.frombuffer("L", (len(data), 1), data, "raw", "L", 0, 1)


def _packed(pixels: bytes) -> bytes:
    """Make each eighth of the pixels one bit of the bytes. Pillow's own packing is slower."""
    size = len(pixels) // 8
    eighths = (int.from_bytes(pixels[at * size : (at + 1) * size]) << at for at in range(8))
    return reduce(or_, eighths).to_bytes(size)


@cache
def _scale(side: int) -> bytes:
    return bytes(it * side // 256 for it in range(256))
