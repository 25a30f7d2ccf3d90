"""People edit this TOML, so a change keeps its comments and layout, and a mistake has a line."""

import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid

Table = dict[str, Any]
Keys = tuple[str, ...]

_MOST_LINES_SEARCHED = 2_000


def parse_toml(text: str) -> Table:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        last_line = tr("line {line}", line=text.rstrip().count(chr(10)) + 1)
        cause = str(error).replace("at end of document", f"at {last_line}")  # English
        raise Invalid(cause + _stray_character(text, cause)) from None


def _stray_character(text: str, cause: str) -> str:
    """Pasting brings characters that only look like a space or a quote."""
    if place := re.search(r"at line (\d+), column (\d+)", cause):
        character = text.replace("\r\n", "\n").split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][
            :1
        ]
        if character == "\r":
            return tr(", where a line ends in CR alone")
        if not (character.isascii() or character.isalnum()):
            name = unicodedata.name(character, f"U+{ord(character):04X}")
            return tr(", where it has the character {name}", name=name)
    return ""


def as_toml(table: Table) -> str:
    import tomlrt

    return tomlrt.dumps(table)


def with_line(text: str, mistake: Invalid) -> Invalid:
    """Name the line that sets the wrong key, or that begins the table which lacks it."""
    wanted = _depth(parse_toml(text), mistake.place)
    lines, start = text.split("\n")[:_MOST_LINES_SEARCHED], 1
    for end in range(1, len(lines) + 1) if wanted else ():
        with suppress(tomllib.TOMLDecodeError):
            if _depth(tomllib.loads("\n".join(lines[:end]) + "\n"), mistake.place) == wanted:
                return Invalid(tr("line {start}, {mistake}", start=start, mistake=mistake))
            start = end + 1
    return mistake


def with_values(text: str, keys: Keys, values: Table) -> str:
    """Set values in the table at `keys`, removing those given as None."""
    import tomlrt  # Late, since only a change needs it.

    before = parse_toml(text)
    entry = {k: v for k, v in (_table_at(before, keys) | values).items() if v is not None}
    wanted = _pruned(_replaced(before, keys, entry))
    if wanted == _pruned(before):
        return text
    with suppress(tomlrt.TOMLError, tomllib.TOMLDecodeError):
        document = tomlrt.loads(text.replace("\r\n", "\n"))
        _fill(document.ensure_table(keys) if keys else document, entry)
        _drop_if_empty(document, keys)
        edited = _with_comments_of(text, tomlrt.dumps(document))
        if _pruned(tomllib.loads(edited)) == wanted:  # Nothing else in the file may change.
            return edited.replace("\n", "\r\n" if "\r\n" in text else "\n")
    raise Invalid(
        tr(
            "config.toml cannot be edited safely. Give [{keys}] a heading there.",
            keys=".".join(keys),
        )
    )


def merged(under: Table, over: Table) -> Table:
    """Tables merge key by key; anything else is replaced."""
    return under | {
        key: merged(under[key], value)
        if isinstance(value, dict) and isinstance(under.get(key), dict)
        else value
        for key, value in over.items()
    }


def leaves(table: Table, start: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Yield each value that is not a table, with the keys that lead to it."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from leaves(value, (*start, key))
        else:
            yield (*start, key), value


def _depth(value: Any, place: Sequence[str | int]) -> int:
    for depth, step in enumerate(place):
        try:
            value = value[step]
        except (LookupError, TypeError):
            return depth
    return len(place)


def _table_at(table: Table, keys: Keys) -> Table:
    return _table_at(table.get(keys[0], {}), keys[1:]) if keys else table


def _replaced(table: Table, keys: Keys, entry: Table) -> Table:
    return table | {keys[0]: _replaced(table.get(keys[0], {}), keys[1:], entry)} if keys else entry


def _pruned(table: Table) -> Table:
    """Drop the empty tables. An empty table means the same as none, and some get no heading."""
    kept = {key: _pruned(it) if isinstance(it, dict) else it for key, it in table.items()}
    return {key: it for key, it in kept.items() if it != {}}


def _fill(table: Table, entry: Table) -> None:
    """Only what differs is touched, so that the comments inside a list or a table stay."""
    for key, value in entry.items():
        before = table.get(key)
        if isinstance(before, list) and isinstance(value, list) and value[: len(before)] == before:
            before.extend(value[len(before) :])
        elif isinstance(before, dict) and isinstance(value, dict):
            _fill(before, value)
        elif before != value:
            table[key] = value
    for key in table.keys() - entry.keys():
        del table[key]


def _drop_if_empty(table: Table, keys: Keys) -> None:
    if keys and keys[0] in table:
        _drop_if_empty(table[keys[0]], keys[1:])
        if not table[keys[0]]:
            del table[keys[0]]


def _with_comments_of(original: str, edited: str) -> str:
    """tomlrt removes a key with the comments above it, but only the user may remove those."""
    old, new = original.replace("\r\n", "\n").split("\n"), edited.split("\n")
    lost = Counter(line for line in old if line.lstrip().startswith("#")) - Counter(new)
    lines = []
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        block = new[new_start:new_end]
        for place, line in enumerate(old[start:end] if change != "equal" else ()):
            if lost[line] > 0:
                lost[line] -= 1
                block.insert(place, line)
        lines += block
    return "\n".join(lines)
