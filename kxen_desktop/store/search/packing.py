"""This module compresses a block and makes its sieve, here or as the helper of a large build.

It imports little, so that the helper starts quickly.
"""

import marshal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from kxen_desktop.store.search.sieve import sieve_of

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

HEADING = b"packed\n"  # Each answer of the helper starts with it.

Unpacked = tuple[bytes, bytes]  # These are a block's places and its text.
Packed = tuple[bytes, bytes, bytes]  # These are its sieve's alphabet and bitmap, and its content.


class _PerThread(threading.local):
    """Each thread keeps one compressor, since making it costs as much as a small block."""

    def __init__(self) -> None:
        self.compressor = zstd.ZstdCompressor(1)


_OWN = _PerThread()


def pack(block: Unpacked, step: Callable[[], None]) -> Packed:
    places, text = block
    content = _OWN.compressor.compress(places + text, zstd.ZstdCompressor.FLUSH_FRAME)
    return *sieve_of(text, step), content


def main() -> int:
    """Pack each block that comes, and hand them all back when None comes."""
    with suppress(EOFError), open(0, "rb") as parent, open(1, "wb") as answers:
        while True:
            packed = [pack(it, lambda: None) for it in iter(lambda: marshal.load(parent), None)]
            answers.write(HEADING + marshal.dumps(packed))
            answers.flush()
    return 0


if __name__ == "__main__":
    sys.exit(main())
