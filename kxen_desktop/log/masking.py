"""This module knows the process's secrets, and takes them out of what the log is given."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import quote, unquote

from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.settings.credentials import KEY_HIDDEN, redact

_SECRET_NAME = re.compile(r"KEY$|TOKEN|SECRET|PASSW|CREDENTIAL", re.IGNORECASE)
_PASSWORD = re.compile(r"(://[^\s/:@\"]{0,200}:)([^\s/\"]{1,500})(?=@)")
_PARAMETER = re.compile(r"([?&][\w.%-]{1,100}=)[^\s&\"'\\]+")
_BEARER = re.compile(r"(Bearer )[\w.~+/=-]{8,}")


class SecretMask:
    """A SecretMask masks a secret for the life of the process, even once it is not saved."""

    def __init__(self) -> None:
        self.saved: Callable[[], Iterable[str]] = tuple
        self._known: set[str] = set()

    def add(self, *secrets: str | None) -> None:
        for secret in filter(None, secrets):
            plain = well_formed(secret).strip()
            in_json = json.dumps(plain, ensure_ascii=False)[1:-1]
            self._known |= {plain, in_json, json.dumps(in_json)[1:-1], quote(plain, safe="")}

    def add_password_in(self, address: str) -> None:
        self.add(*_passwords_in(address))

    def refresh(self) -> None:
        """Refresh the secrets. This reads the disk, so the GUI thread must not call it."""
        self.add(*self.saved())
        for name, value in os.environ.copy().items():
            self.add(value if _SECRET_NAME.search(name) else None, *_passwords_in(value))

    def apply(self, text: str) -> str:
        # The longest goes first: one secret may be the start of another.
        text = redact(text, sorted(self._known.copy(), key=len, reverse=True))
        for shape in (_PASSWORD, _PARAMETER, _BEARER):
            text = shape.sub(_hidden, text)
        return well_formed(text)


def _hidden(found: re.Match[str]) -> str:
    is_hidden = found.string.startswith(KEY_HIDDEN, found.end(1))
    return found[0] if is_hidden else found[1] + KEY_HIDDEN


def _passwords_in(address: str) -> Iterator[str]:
    for found in _PASSWORD.finditer(address):
        yield from (found[2], unquote(found[2]))


MASK = SecretMask()  # There is one, because there is one log.
