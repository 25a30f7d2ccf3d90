"""This module finds the files that a draft names. A word that only resembles a name is prose."""

import re
from collections import defaultdict

from kxen_desktop.store.knowledge.concepts import CJK

# Chinese has no spaces, so it goes by characters. The pattern is slow to compile.
_WORD = rf"[{CJK}]|[^\W_{CJK}]+"
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_FILE_NAME = re.compile(r"[\w.-]*\w", re.ASCII)
_CLAUSE_END = re.compile(r"[,;:!?\n，。；：！？]|\.(?!\w)")
# One word alone names a file only where it is pointed at, as in "the parser" or `parser`.
_POINTED_AT = re.compile(r"\b(?:the|our)\s+([a-z]{3,})(?![\w-])", re.IGNORECASE)
_QUOTED = re.compile(r"`(\w+)`")
# Most projects have files of these names, and most sentences that use the words mean no file.
_EVERYDAY = frozenset(
    re.findall(
        r"\w+",
        "app base build change changes code common context core data default docs error errors "
        "example examples file files help helpers index info issue lib line list main message "
        "name new notes options output page plan project question reply result same setup source "
        "start state step task test tests text time todo tools type types user util utils work",
    )
)
_LONGEST_NAME, _MOST_NAMESAKES = 8, 2

Words = tuple[str, ...]


def _words(text: str) -> Words:
    return tuple(re.findall(_WORD, _HUMP.sub(" ", text).casefold()))


class FileNames:
    def __init__(self) -> None:
        self._folders: list[Words] = []
        self._by_name: defaultdict[str, list[int]] = defaultdict(list)
        self._by_stem: defaultdict[Words, list[int]] = defaultdict(list)

    def add(self, path: str) -> None:
        folder, _, name = path.rpartition("/")
        at = len(self._folders)
        self._folders.append(_words(folder))
        self._by_stem[_words(name.rpartition(".")[0] or name)].append(at)
        if "." in name:
            self._by_name[name.casefold()].append(at)

    def scores(self, draft: str) -> list[float]:
        """Return a score for each file, in the order they were added. 0 means it is not named."""
        scores = [0.0] * len(self._folders)

        def count(found: list[int], weight: float) -> None:
            for at in found:
                scores[at] = max(scores[at], weight)

        for name in _FILE_NAME.findall(draft):
            count(self._by_name.get(name.casefold(), []), 8)
        for words in map(_words, _CLAUSE_END.split(draft)):
            for length in range(2, _LONGEST_NAME + 1):
                for start in range(len(words) - length + 1):
                    count(self._by_stem.get(words[start : start + length], []), 4)
        for quoted in _QUOTED.findall(draft):
            count(self._by_stem.get(_words(quoted), []), 2)
        for word in map(str.casefold, _POINTED_AT.findall(draft)):
            found = self._by_stem.get((word,), [])
            if word not in _EVERYDAY and len(found) <= _MOST_NAMESAKES:
                count(found, 1)
        said = set(_words(draft))  # A folder only tells apart files whose name fits.
        return [
            it and it * (1 + len(said.intersection(folder)) / 4)
            for it, folder in zip(scores, self._folders, strict=True)
        ]
