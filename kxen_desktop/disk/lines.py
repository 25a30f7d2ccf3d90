"""Reading a file by lines, of which none may fill the memory."""

from collections.abc import Iterator
from typing import IO


def bounded_lines(file: IO[bytes], most: int) -> Iterator[tuple[bytes, int, bool]]:
    """Each line, cut one byte past `most`, with its whole size and whether it is ended."""
    while line := file.readline(most + 1):
        size, rest = len(line), line
        while size > most and not rest.endswith(b"\n") and (rest := file.readline(2**20)):
            size += len(rest)
        yield line, size, rest.endswith(b"\n")
