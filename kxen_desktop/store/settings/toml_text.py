"""TOML that people edit: a change keeps its comments and layout, and a mistake has a line."""

import tomllib
from collections.abc import Sequence
from contextlib import suppress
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
        raise Invalid(str(error).replace("end of document", last_line)) from None  # English


def as_toml(table: Table) -> str:
    import tomlkit

    return tomlkit.dumps(table)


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
    from tomlkit.exceptions import TOMLKitError  # Late, since only a change needs tomlkit.

    before = parse_toml(text)
    entry = {k: v for k, v in (_table_at(before, keys) | values).items() if v is not None}
    wanted = _pruned(_replaced(before, keys, entry))
    if wanted == _pruned(before):
        return text
    removed = [(*keys, key) for key, value in values.items() if value is None]
    plain = _without_tables(text.replace("\r\n", "\n"), removed)
    for edit in (_as_it_is, _edited_in_place, _with_table_appended):
        # tomlkit can misplace a new table among dotted keys, so its result is checked.
        with suppress(TOMLKitError, tomllib.TOMLDecodeError):
            edited = edit(plain, keys, entry)
            if _pruned(tomllib.loads(edited)) == wanted:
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
    """An empty table means the same as none, and tomlkit writes no heading for some."""
    kept = {key: _pruned(it) if isinstance(it, dict) else it for key, it in table.items()}
    return {key: it for key, it in kept.items() if it != {}}


def _without_tables(text: str, tables: list[Keys]) -> str:
    """tomlkit would take the comments that follow a table along with it."""
    kept, is_cut = [], False
    for line in text.split("\n"):
        with suppress(tomllib.TOMLDecodeError):
            if line.lstrip().startswith("["):
                heading = tomllib.loads(line)
                is_cut = any(_depth(heading, keys) == len(keys) for keys in tables)
        if not is_cut or line.lstrip().startswith("#"):
            kept.append(line)
    return "\n".join(kept).rstrip("\n") + "\n" if kept != text.split("\n") else text


def _as_it_is(text: str, _keys: Keys, _entry: Table) -> str:
    return text


def _edited_in_place(text: str, keys: Keys, entry: Table) -> str:
    import tomlkit

    document: Any = tomlkit.parse(text)
    table = document
    for depth, key in enumerate(keys, start=1):
        if key not in table:
            inline = isinstance(table, tomlkit.items.InlineTable)
            table[key] = (
                tomlkit.inline_table() if inline else tomlkit.table(depth < len(keys) or None)
            )
        table = table[key]
    for key in table.keys() - entry.keys():
        del table[key]
    for key, value in entry.items():
        before = table.get(key)
        if isinstance(before, list) and isinstance(value, list) and value[: len(before)] == before:
            before.extend(value[len(before) :])  # In place, for the comments inside it.
        elif before != value:
            table[key] = value
    return tomlkit.dumps(document)


def _with_table_appended(text: str, keys: Keys, entry: Table) -> str:
    own = {key: value for key, value in entry.items() if not isinstance(value, dict)}
    return f"{text.rstrip()}\n\n{as_toml(_replaced({}, keys, own))}"
