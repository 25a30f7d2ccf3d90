"""This module works out what trusting a workspace would turn on.

It runs and applies none of that.
"""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.paths import display_path
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.json_read import parse_value
from kxen_desktop.store.base.text import decode_text, well_formed, with_visible_controls
from kxen_desktop.store.hosting.agents import agent_in
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.settings.toml_text import Table, parse_toml

_MOST_BYTES = 2**20


class TrustGrant(Enum):
    SETTINGS = auto()
    UNUSED_SETTINGS = auto()  # kxen acts on them, and shares the list of trusted workspaces.
    COMMANDS = auto()
    SERVERS = auto()
    KNOWLEDGE = auto()
    UNREADABLE = auto()


@frozen
class TrustState:
    directory: str
    trusted: bool
    offer: dict[TrustGrant, list[str]]
    declined: bool  # The user said no to this very offer.

    @property
    def needs_asking(self) -> bool:
        return bool(self.offer) and not (self.trusted or self.declined)

    def is_due_for(self, session: SessionMeta) -> bool:
        """Say whether to ask as `session` begins. A hosted agent cannot start without trust."""
        return not self.trusted if agent_in(session.model) else self.needs_asking


class TrustReview:
    def __init__(self, root: DataRoot) -> None:
        self._fs = root.fs
        self._settings = root.settings
        self._rules = root.approval_rules
        self._library = root.knowledge.library

    def state(self, directory: str) -> TrustState:
        offer: dict[TrustGrant, list[str]] = {}
        folder = Path(display_path(directory))
        for find in (
            self._settings_in(directory),
            self._rules_in(directory),
            self._servers_in(folder),
            self._knowledge_in(directory),
        ):
            try:
                for grant, text in find:
                    offer.setdefault(grant, []).append(with_visible_controls(well_formed(text)))
            except (KxenError, OSError) as error:
                offer.setdefault(TrustGrant.UNREADABLE, []).append(str(error))
        declined = self._settings.refusals.read_or_empty().workspaces.get(directory) == _digest(
            offer
        )
        return TrustState(directory, self._settings.trust.covers(directory), offer, declined)

    def grant(self, directory: str) -> None:
        self._settings.trust.add(directory)

    def refuse(self, state: TrustState) -> None:
        """Refuse or revoke trust.

        The user is asked again only if the workspace comes to offer more.
        """
        if entry := self._settings.trust.entry_for(state.directory):
            self._settings.trust.remove(entry)
        refused = self._settings.refusals.read().workspaces
        self._settings.refusals.set(workspaces=refused | {state.directory: _digest(state.offer)})

    def _settings_in(self, directory: str) -> Iterator[tuple[TrustGrant, str]]:
        project = self._settings.trust.project_config(directory)
        if self._fs.stamp(project.path):
            try:
                table, config = project.over(self._settings.config_file)
            except KxenError:  # It would count once it is mended, so what it says is shown.
                table = parse_toml(project.text())
                yield from ((TrustGrant.SETTINGS, f"{key} = {it}") for key, it in _flattened(table))
                raise
            inert = [f"{key}." for key in config.inert_keys()]
            for key, value in _flattened(table):
                unused = f"{key}.".startswith(tuple(inert))
                yield (
                    TrustGrant.UNUSED_SETTINGS if unused else TrustGrant.SETTINGS,
                    f"{key} = {value}",
                )

    def _rules_in(self, directory: str) -> Iterator[tuple[TrustGrant, str]]:
        yield from (
            (TrustGrant.COMMANDS, rule.prefix) for rule in self._rules.in_project(directory)
        )

    def _servers_in(self, folder: Path) -> Iterator[tuple[TrustGrant, str]]:
        path = folder / ".mcp.json"
        if (stamp := self._fs.stamp(path)) and stamp.size:
            content = None
            with suppress(KxenError, OSError):
                if stamp.size <= _MOST_BYTES:
                    content = parse_value(decode_text(self._fs.read(path)).encode())
            if not isinstance(content, dict):
                yield TrustGrant.UNREADABLE, tr(".mcp.json cannot be read.")
                return
            for key, value in _flattened(content):
                yield TrustGrant.SERVERS, f"{key.removeprefix('mcpServers.')} = {value}"

    def _knowledge_in(self, directory: str) -> Iterator[tuple[TrustGrant, str]]:
        shelf, folder = (
            self._library.in_project(directory),
            self._library.root_of("project", directory).parent,
        )
        yield from (
            (TrustGrant.KNOWLEDGE, it.path.relative_to(folder).as_posix()) for it in shelf.concepts
        )


def _flattened(table: Table, start: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        for item in value if isinstance(value, list) else [value]:
            yield from (
                _flattened(item, f"{start}{key}.")
                if isinstance(item, dict)
                else [(start + key, item)]
            )


def _digest(offer: dict[TrustGrant, list[str]]) -> str:
    return hashlib.sha256(repr(list(offer.values())).encode(errors="replace")).hexdigest()
