"""A draft is a server as text to edit, in which a placeholder stands for each secret."""

import json
import re
from collections.abc import Callable
from typing import Any

from kxen_desktop.store.base.secret_values import secrets_in_words
from kxen_desktop.store.mcp.servers import PUBLIC, PUBLIC_OAUTH, Json, Server, replaced

_PLACEHOLDER = re.compile(r"\$\{STORED_\d+\}")


class ServerDraft:
    def __init__(self, server: Server, written: Json, whole: Json, keys: list[str]) -> None:
        """`written` is the entry in its file, and `whole` has its stored secrets too.

        `keys` are known to be secret wherever they stand.
        """
        self.server, self.written = server, written
        self._hidden: Json = {}
        words = _words(whole)
        keys = [it for it in {*keys, *secrets_in_words(words)} if it in " ".join(words)]
        keys.sort(key=lambda it: (-len(it), it))
        self._inline = {it: self._hide(it) for it in keys}
        self._shown = {name: self._masked(name, it) for name, it in whole.items()}
        self.text = json.dumps(self._shown, indent=2, ensure_ascii=False)

    def restored(self, fields: Json) -> Json:
        def restore(text: str) -> Any:
            if text in self._hidden:
                return self._hidden[text]
            return _PLACEHOLDER.sub(lambda it: str(self._hidden.get(it[0], it[0])), text)

        return dict(_with_strings(fields, restore))

    def used_in(self, value: object) -> list[str]:
        """Return the secrets whose placeholders stand in `value`."""
        return [str(it) for name, it in self._hidden.items() if name in str(value)]

    def has_address(self, url: str) -> bool:
        """Say whether `url` is the server's address, apart from any key after its host."""
        shown = str(self._shown.get("url", ""))
        first, *rest = _PLACEHOLDER.split(shown)
        if first.count("/") < 3:
            return url == str(self.restored({"url": shown})["url"])
        return bool(re.fullmatch("[^/?&#]*".join(map(re.escape, [first, *rest])), url))

    def _hide(self, value: object) -> str:
        self._hidden[placeholder := f"${{STORED_{len(self._hidden) + 1}}}"] = value
        return placeholder

    def _masked(self, name: str, value: Any) -> Any:
        if name in ("args", "url"):
            return _with_strings(value, lambda it: replaced(self._inline, it))
        if name in ("env", "headers", "oauth") and isinstance(value, dict):
            public = PUBLIC_OAUTH if name == "oauth" else ()
            return {key: it if key in public else self._hide(it) for key, it in value.items()}
        return value if name in PUBLIC else self._hide(value)


def _words(fields: Json) -> list[str]:
    words: list[str] = []
    _with_strings([fields.get("url"), fields.get("args")], words.append)
    return words


def _with_strings(value: Any, change: Callable[[str], Any]) -> Any:
    if isinstance(value, dict):
        return {key: _with_strings(it, change) for key, it in value.items()}
    if isinstance(value, list):
        return [_with_strings(it, change) for it in value]
    return change(value) if isinstance(value, str) else value
