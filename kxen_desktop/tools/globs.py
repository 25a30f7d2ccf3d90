"""Glob patterns are matched here, one name at a time, so that no pattern can take long.

The usual libraries turn a whole pattern into one regular expression, which can backtrack for hours.
"""

import fnmatch
import re
from collections.abc import Sequence
from itertools import groupby

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.errors import Invalid

_LONGEST, _MOST_CHOICES = 2_000, 256
_CHOICES = re.compile(r"\{([^{}]*,[^{}]*)\}|@?\(([^()|]*\|[^()]*)\)")
_CLASSES = {"alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z"}


class Glob:
    """A Glob is a pattern as git reads it.

    Without a slash before its end, it matches at any depth.
    """

    def __init__(self, pattern: str, *, or_literal_brackets: bool = False) -> None:
        self.only_folders = pattern.endswith("/")
        names = [it for it in pattern.split("/") if it not in ("", ".")]
        if "/" not in pattern.rstrip("/"):
            names.insert(0, "**")
        if names[-1:] == ["**"]:
            names.append("*")
        self._steps = [
            None if name == "**" else _compiled(name, or_literal_brackets)
            for key, run in groupby(names)
            for name in ([key] if key == "**" else run)
        ]

    def matches(self, names: Sequence[str], *, is_folder: bool = False) -> bool:
        steps = self._steps
        if not steps or (self.only_folders and not is_folder):
            return False
        if (last := steps[-1]) and not last.match(names[-1]):
            return False
        reached = {0}  # How many of the names the steps so far may have used.
        for step in steps:
            if step is None:
                reached = set(range(min(reached), len(names) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(names) and step.match(names[at])}
            if not reached:
                return False
        return len(names) in reached


@frozen
class FilePattern:
    """A FilePattern is a pattern as models and people write it.

    It may have choices, lists, exclusions and folders.
    """

    wanted: list[Glob]
    unwanted: list[Glob]

    @classmethod
    def of(cls, *patterns: str) -> "FilePattern":
        if sum(map(len, patterns)) > _LONGEST:
            raise Invalid(f"A glob pattern may have at most {_LONGEST:,} characters.")
        readings = dict.fromkeys(
            reading
            for pattern in patterns
            for choice in _choices(re.sub(r"\\(?![][(){}])", "/", pattern.strip()))
            for reading in (choice, *re.split(r"\s*[,;|]\s*|\s+(?=!|\S*\*)", choice))
            if reading.strip("!")
        )
        globs: dict[bool, list[Glob]] = {False: [], True: []}
        for reading in readings:
            plain = re.sub(r"(?<![^/])\*\*(?=[^/*])", "**/*", reading.removeprefix("!"))
            globs[reading[0] == "!"].append(Glob(plain, or_literal_brackets=True))
        return cls(globs[False], globs[True])

    def matches(self, path: str, above: str = "") -> bool:
        """A file also matches through its folders, and with the folders `above` put before it."""
        names = path.split("/")
        starts = [[], above.split("/")[:-1]] if above else [[]]

        def is_among(globs: list[Glob]) -> bool:
            return any(
                glob.matches(start + names[:depth], is_folder=depth < len(names))
                for start in starts
                for depth in range(len(names), 0, -1)
                for glob in globs
            )

        return (not self.wanted or is_among(self.wanted)) and not is_among(self.unwanted)


def _choices(pattern: str) -> list[str]:
    found, waiting = [], [pattern]
    while waiting:
        if group := _CHOICES.search(text := waiting.pop()):
            each = group[1].split(",") if group[1] else group[2].split("|")
            waiting += [text[: group.start()] + it + text[group.end() :] for it in each]
        else:
            found.append(re.sub(r"\{(\w+)\}$", r"\1", text))
        if len(found) + len(waiting) > _MOST_CHOICES:
            raise Invalid(f"A glob pattern may have at most {_MOST_CHOICES} choices.")
    return found


def _compiled(name: str, or_literal_brackets: bool) -> re.Pattern[str]:
    """Web frameworks name files `[id].tsx`, where a glob would see a set of letters."""
    name = re.sub(r"\[:(\w+):\]", lambda it: _CLASSES.get(it[1], it[0]), name)
    strict = re.sub(r"\\(.)", lambda it: f"[{it[1]}]" if it[1] in "[*?" else it[1], name)
    readings = [strict.replace("[^", "[!")] + [name.replace("[", "[[]")] * or_literal_brackets
    return re.compile("|".join(map(fnmatch.translate, dict.fromkeys(readings))))
