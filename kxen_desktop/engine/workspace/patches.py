"""This module reads a unified diff into hunks and lines, and finds the words that changed."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple, cast

from kxen_desktop.frozen import frozen

_HEADER = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)")
_WORD = re.compile(r"[A-Za-z0-9_]+|\s+|.")
_MOST_WORDS = 300  # Comparing takes quadratic time.
_LEAST_LIKENESS = 0.4  # Below it, marks would cover nearly the whole line.

LineKind = Literal["+", "-", " "]
Extent = tuple[int, int]


class DiffLine(NamedTuple):
    kind: LineKind
    text: str
    old: int  # Its number in the earlier text, or 0 if it is not there.
    new: int


Pair = tuple[DiffLine | None, DiffLine | None]


@dataclass(frozen=True, eq=False)
class Hunk:
    old: range  # The rows that it covers, from 0.
    new: range
    heading: str = ""  # The function that it lies in.
    lines: list[DiffLine] = field(default_factory=list)

    @cached_property
    def key(self) -> str:
        """Return a name that stays the same when lines above the hunk come or go."""
        text = "\n".join(it.kind + it.text for it in self.lines)
        return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]

    @cached_property
    def pairs(self) -> list[Pair]:
        """Return the lines side by side, each removed one beside the one that took its place."""
        pairs: list[Pair] = []
        waiting = 0  # The first removed line that has no partner yet.
        for line in self.lines:
            if line.kind == "+" and waiting < len(pairs):
                pairs[waiting] = (pairs[waiting][0], line)
                waiting += 1
            elif line.kind == "-":
                pairs.append((line, None))
            else:
                pairs.append((line if line.kind == " " else None, line))
                waiting = len(pairs)
        return pairs


@frozen
class Patch:
    hunks: list[Hunk] = field(default_factory=list)
    note: str = ""  # What is not a line, such as a change of mode.


def parse_patch(text: str, step: Callable[[], object] = tuple) -> Patch:
    hunks: list[Hunk] = []
    notes, old, new = [], 0, 0
    for number, line in enumerate(text.removesuffix("\n").split("\n")):
        if number % 500 == 499:
            step()
        if line.startswith("@@"):
            hunks.append(_hunk(line))
            old, new = hunks[-1].old.start, hunks[-1].new.start
        elif hunks and (kind := line[:1]) in ("+", "-", " "):
            old, new = old + (kind != "+"), new + (kind != "-")
            shown = line[1:].removesuffix("\r")
            numbers = old * (kind != "+"), new * (kind != "-")
            hunks[-1].lines.append(DiffLine(cast(LineKind, kind), shown, *numbers))
        elif not line.startswith("\\"):
            notes.append(line)
    return Patch(hunks, "\n".join(notes).strip())


def as_patch(text: str) -> Patch:
    """Return a whole file as one hunk in which nothing has changed."""
    rows = text.removesuffix("\n").split("\n")
    lines = [DiffLine(" ", it.removesuffix("\r"), at, at) for at, it in enumerate(rows, 1)]
    return Patch([Hunk(range(len(lines)), range(len(lines)), lines=lines)])


def without_hunk(earlier: bytes, present: bytes, hunk: Hunk) -> bytes:
    """Take one hunk back. It works on the bytes, so encodings and line ends stay as they are."""
    old, new = (re.findall(rb"[^\n]*\n|[^\n]+", it) for it in (earlier, present))
    new[hunk.new.start : hunk.new.stop] = old[hunk.old.start : hunk.old.stop]
    return b"".join(new)


def changed_words(before: str, after: str) -> tuple[list[Extent], list[Extent]]:
    """Return where each of two lines differs from the other, if they are alike at all."""
    old, new = _WORD.findall(before), _WORD.findall(after)
    if max(len(old), len(new)) > _MOST_WORDS:
        return [], []
    matcher = SequenceMatcher(str.isspace, old, new, autojunk=False)
    if matcher.ratio() < _LEAST_LIKENESS:
        return [], []
    edits = [it[1:] for it in matcher.get_opcodes() if it[0] != "equal"]
    return _spans(old, [it[:2] for it in edits]), _spans(new, [it[2:] for it in edits])


def _spans(words: list[str], ranges: list[Extent]) -> list[Extent]:
    starts = [0, *accumulate(map(len, words))]
    return [(starts[first], starts[last]) for first, last in ranges if first < last]


def _hunk(header: str) -> Hunk:
    if not (found := _HEADER.match(header)):
        start = int(named[0]) - 1 if (named := re.search(r"\d+", header)) else 0
        return Hunk(range(start, start), range(start, start))
    return Hunk(_rows(found[1], found[2]), _rows(found[3], found[4]), found[5].strip())


def _rows(first: str, count: str | None) -> range:
    length = int(count or 1)
    start = int(first) - bool(length)  # An empty side names the line before it.
    return range(start, start + length)
