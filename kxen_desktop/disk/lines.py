"""This module reads a file by lines, and lets no line fill the memory."""

from collections.abc import Iterator
from typing import IO, AnyStr


def bounded_lines(file: IO[AnyStr], most: int, end: AnyStr) -> Iterator[tuple[AnyStr, int, bool]]:
    """Yield each line, cut just past `most`, with its whole size and whether it has `end`."""
    while line := file.readline(most + 1):
        size, rest = len(line), line
        while size > most and not rest.endswith(end) and (rest := file.readline(2**20)):
            size += len(rest)
        yield line, size, rest.endswith(end)
