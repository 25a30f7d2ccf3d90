"""This module takes the keys out of a settings file, and leaves a placeholder for each.

The placeholder is a variable that has no value, so an MCP server says what it lacks.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import parse_value
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.secret_values import is_random, is_secret_variable, secrets_in_words
from kxen_desktop.store.base.text import decode_text
from kxen_desktop.store.settings.toml_text import as_toml, parse_toml

PLACEHOLDER = "${KEY_NOT_IN_BACKUP}"

_ALL_SECRET = ("env", "environment", "headers", "inline")  # A key can have any name in these.
_NAMED = ("env", "query_params")
_NO_SECRET = re.compile(r"(?:(?:Bearer |Basic )?\$\{(?:env:)?\w+\})?|allow|ask|deny")
_COMMENT = re.compile(r"(?<!\S)#.*")


class Scrubber:
    def __init__(self, known: Collection[str]) -> None:
        self._known = known
        self._all_secret: tuple[str, ...] = ()
        self._replaced: set[str] = set()

    def file(self, name: str, data: bytes) -> bytes | None:
        """Return the file without keys, or None if it cannot be read well enough to be sure."""
        self._replaced = set()
        # A hosted agent's secret variables are in another file, and it could not say what it lacks.
        self._all_secret = () if name.endswith("desktop/agents.json") else _ALL_SECRET
        with suppress(Invalid, RecursionError):
            text = decode_text(data)
            if name.endswith(".toml"):
                clean = self._toml(text)
                return data if clean == text else clean.encode()
            value = parse_value(text.encode())
            return data if (clean := self._value(value)) == value else pretty(clean)
        return None

    def _toml(self, text: str) -> str:
        """Keep the comments and the layout, if replacing in the text gives the right table."""
        table = self._value(parse_toml(text))
        for secret in sorted(self._replaced, key=len, reverse=True):
            text = text.replace(secret, PLACEHOLDER)
        text = _COMMENT.sub(lambda it: self._comment(it[0]), text)
        with suppress(Invalid):
            if parse_toml(text) == table:
                return text
        return as_toml(table)

    def _comment(self, text: str) -> str:
        words = re.findall(r"[\w+=-]+", text)
        return self._text(
            text, [*filter(is_random, words), *secrets_in_words([re.sub(r"\s*=\s*", "=", text)])]
        )

    def _value(self, value: Any, name: str = "", above: str = "") -> Any:
        if isinstance(value, dict):
            return {key: self._value(it, key, name) for key, it in value.items()}
        if isinstance(value, list):
            in_words = secrets_in_words([it for it in value if isinstance(it, str)])
            return [
                self._text(it, in_words) if isinstance(it, str) else self._value(it) for it in value
            ]
        if not isinstance(value, str) or _NO_SECRET.fullmatch(value):
            return value
        is_named_so = is_secret_variable(name, value) and not value.startswith(
            ("http://", "https://")
        )
        if is_named_so or above in self._all_secret or (above in _NAMED and is_random(value)):
            return self._text(value, [value])
        return self._text(value, [])

    def _text(self, text: str, more: list[str]) -> str:
        words = [it.strip("'\"") for it in text.split()]
        found = {*more, *self._known, *secrets_in_words([text]), *secrets_in_words(words)}
        secrets = sorted((it for it in found if it and it in text), key=len, reverse=True)
        self._replaced.update(secrets)
        if not secrets:
            return text
        return re.sub("|".join(map(re.escape, secrets)), lambda _: PLACEHOLDER, text)
