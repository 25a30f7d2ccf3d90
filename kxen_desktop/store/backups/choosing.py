"""This module decides what goes into a backup, by each file's name there.

The same rules hold for the roots that lie inside the root: `agent/` and `editors/<id>/`.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum, auto

from kxen_desktop.disk.durable import is_temp_name
from kxen_desktop.store.backups.archive import KNOWLEDGE
from kxen_desktop.store.backups.scrubbing import Scrubber
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import parse_value
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.secret_files import is_secret_name, starts_with_secrets

KEY_FILES = ("auth.json", "mcp-oauth.json", "desktop/agent-secrets.json")
SETTINGS_FILES = (
    "config.toml",
    "mcp.json",
    "desktop/mcp.json",
    "desktop/mcp-secrets.json",  # Its names stay, so that each server can say what it lacks.
    "desktop/agents.json",
    "desktop/approval-rules.json",
    "desktop/network.json",
    "desktop/providers.json",
)

_ANY_ROOT = r"root/(?:agent/|editors/[^/]+/)?"
_INNER = re.compile(_ANY_ROOT)
_SKIPPED_FOLDER = re.compile(  # English
    rf"""{_ANY_ROOT}(?:
        cache | sessions/\.(?:run-)?locks | bots/\.new
        | tool-home  # Programs keep their sign-ins there.
        | knowledge-moves  # Finishing one later would move the user's files.
        | (?!bots/artifacts/).*\.tmp
    )/|knowledge/(?:kxen|(?:.*/)?(?:\.git|node_modules|\.?venv|__pycache__))/""",
    re.VERBOSE,
)
_SHADOW = re.compile(rf"{_ANY_ROOT}shadow/[^/]+\.git/")
_SKIPPED_FILE = re.compile(
    r"models-catalog\.json|desktop/backup-state\.json|desktop/errors(?:\.old)?\.log"
    r"|(?!bots/artifacts/).*\.(?:tmp|unconfirmed)"
)
_BESIDE_SETTINGS = re.compile(r"(?:desktop/(?:backups/|restored-knowledge/.*)?)?[^/]*")
# This also matches the copies that repairs, editors and sync clients make.
_MAY_HOLD_KEYS = re.compile(
    r"(?<![a-z])(?:auth|mcp|agents?|approval-rules|network|providers?)(?![a-z]).*\.json(?!l)"
    r"|config.*\.toml|custom-provider\.transaction",
    re.IGNORECASE,
)
_REWIND = re.compile(r"sessions/(?:\.deleted/.+|[^/]+)/desktop/rewind\.json")
_OTHER_SETTINGS = re.compile(r"(?:.*/)?\.?(?:mcp|config|settings)[^/]*\.(?:json|toml)")
_SIGN_INS = re.compile(r"(?:oauth|secrets|transaction)[^/]*\.json", re.IGNORECASE)
# A short "key" may be an ordinary word, and a variable with a key's name may hold a path.
_SURELY_A_KEY = re.compile(r"(?![/~]|[A-Za-z]:\\|https?://|.*\$\{)\S{16,}")


class Treatment(Enum):
    SKIP = auto()
    COPY = auto()
    EXAMINE = auto()  # It is read whole, and goes through `Chooser.cleaned`.


class Chooser:
    def __init__(self, secrets: Iterable[str]) -> None:
        known = set(filter(_SURELY_A_KEY.fullmatch, map(str.strip, secrets)))
        self._keys = [it.encode(errors="replace") for it in known]
        self._scrubber = Scrubber(known)

    def enters(self, folder: str) -> bool:
        return not _SKIPPED_FOLDER.fullmatch(folder)

    def is_checkpoints(self, folder: str) -> bool:
        return folder.endswith(".git/") and bool(_SHADOW.fullmatch(folder))

    def treatment(self, name: str) -> Treatment:
        last = name.rpartition("/")[2]
        if name.startswith(KNOWLEDGE):
            is_left_out = is_temp_name(last) or is_secret_name(name) or _SIGN_INS.search(last)
            return Treatment.SKIP if is_left_out else Treatment.EXAMINE
        inner = _inner(name)
        if _SKIPPED_FILE.fullmatch(inner):
            return Treatment.SKIP
        if inner in SETTINGS_FILES or _REWIND.fullmatch(inner):
            return Treatment.EXAMINE
        if not _BESIDE_SETTINGS.fullmatch(inner):
            return Treatment.COPY
        if _MAY_HOLD_KEYS.search(last) or is_secret_name(last):
            return Treatment.SKIP
        return Treatment.COPY if last.endswith(".jsonl") else Treatment.EXAMINE

    def is_settings(self, name: str) -> bool:
        return _inner(name) in SETTINGS_FILES

    def cleaned(self, name: str, data: bytes) -> bytes | None:
        """Return what to store of a file that is examined, or None to leave it out."""
        is_knowledge = name.startswith(KNOWLEDGE)
        if self.is_settings(name) or (is_knowledge and _OTHER_SETTINGS.fullmatch(name)):
            return self._scrubber.file(name, data)
        if _REWIND.fullmatch(_inner(name)):
            return _as_given_up(data)
        if starts_with_secrets(name.rpartition("/")[2], data) and not name.endswith(".md"):
            return None
        for key in self._keys:
            data = data.replace(key, b"KEY_NOT_IN_BACKUP")
        return data

    def holds_keys(self, name: str, data: bytes) -> bool:
        """Say whether a workspace's file must stay out. It cannot be cleaned in a checkpoint."""
        if starts_with_secrets(name.rpartition("/")[2], data) or any(
            it in data for it in self._keys
        ):
            return True
        return name.endswith("mcp.json") and self._scrubber.file(name, data) != data


def _inner(name: str) -> str:
    return name[found.end() :] if (found := _INNER.match(name)) else name


def _as_given_up(journal: bytes) -> bytes:
    """A restored root must not finish a rewind, weeks later, in the user's workspace."""
    with suppress(Invalid):
        if isinstance(fields := parse_value(journal), dict) and not fields.get("done"):
            return pretty(fields | {"done": True, "log": None})
    return journal
