"""This module says which workspaces may bring settings of their own.

It covers `trusted.json`, and each workspace's config.
"""

import threading
from functools import partial
from pathlib import Path

from pydantic import ConfigDict, Field

from kxen_desktop.disk.paths import display_path
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.document import Document, JsonDocument
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.findings import Finding, FindingKind, Remedy, Resolved
from kxen_desktop.store.base.json_read import validate_record
from kxen_desktop.store.base.layout import project_root
from kxen_desktop.store.base.records import Record
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import decode_text
from kxen_desktop.store.settings.config import Config, ConfigFile
from kxen_desktop.store.settings.toml_text import Table, merged, parse_toml, with_line
from kxen_desktop.store.workspaces import display_name

_WORKTREES = "/.agents/kxen/worktrees/"


class _ProjectTables(Record):
    """These tables are all that a project may set. An endpoint is not among them."""

    model_config = ConfigDict(extra="forbid")

    roles: Table = Field(default_factory=dict)
    limits: Table = Field(default_factory=dict)
    hooks: Table = Field(default_factory=dict)


class ProjectConfig(Document[str]):
    """A ProjectConfig holds the text of a project's config.

    What it means depends on the user's config, which it is laid over.
    """

    may_hold_secrets = True  # It may be a link to any file.

    def __init__(self, storage: Storage, directory: str) -> None:
        path = project_root(Path(display_path(directory))) / "config.toml"
        super().__init__(storage, path, "", decode=decode_text, encode=str.encode)

    def text(self) -> str:
        stamp = self._stamp()
        return self.read() if stamp and stamp.size else ""  # A pipe has no size, and would hang.

    def over(self, user: ConfigFile) -> tuple[Table, Config]:
        """Return the project's own tables, and the two configs as one."""
        text = self.text()
        users = user.read()
        try:
            table = parse_toml(text)
            try:
                validate_record(_ProjectTables, table)
                return table, validate_record(
                    Config, merged(users.table, table)
                ) if table else users.config
            except Invalid as mistake:
                raise with_line(text, mistake) from None
        except Invalid as mistake:
            raise Damaged(self.path, str(mistake)) from None


class Trust(JsonDocument[list[str]]):
    cost_of_setting_aside = marked("No workspace is trusted until you say so again.")

    def __init__(self, storage: Storage, user_config: ConfigFile) -> None:
        super().__init__(storage, storage.layout / "trusted.json", list[str], [])
        self._user_config = user_config
        self._projects_guard = threading.Lock()
        self._projects: dict[str, ProjectConfig] = {}

    def entry_for(self, directory: str) -> str | None:
        """Return the entry by which `directory` is trusted.

        If the list cannot be read, nothing is trusted.
        """
        inside = directory.replace("\\", "/")
        for entry in self.read_or_empty():
            worktrees = entry.replace("\\", "/").rstrip("/") + _WORKTREES
            if entry == directory or (inside.startswith(worktrees) and "/../" not in inside + "/"):
                return entry
        return None

    def covers(self, directory: str) -> bool:
        return self.entry_for(directory) is not None

    def add(self, directory: str) -> list[str]:
        return self.update(
            lambda trusted: trusted if directory in trusted else [*trusted, directory]
        )

    def remove(self, *directories: str) -> list[str]:
        return self.update(lambda trusted: [it for it in trusted if it not in directories])

    def project_config(self, directory: str) -> ProjectConfig:
        with self._projects_guard:
            if directory not in self._projects:
                self._projects[directory] = ProjectConfig(self._storage, directory)
            return self._projects[directory]

    def findings(self) -> list[Finding]:
        found = super().findings()
        for directory in self.read_or_empty():
            project = self.project_config(directory)
            try:
                project.over(self._user_config)
            except Damaged as damage:
                if damage.path == project.path:
                    headline = tr(
                        "The settings of {directory} cannot be read",
                        directory=display_name(directory),
                    )
                    safe = tr(
                        "Nothing is sent from there until they are mended or trust is revoked."
                    )
                    effect = tr("Its settings are left as they are, and no longer read.")
                    revoke = partial(self._revoke, directory)
                    remedy = Remedy("revoke", tr("Revoke Trust"), revoke, effect)
                    found.append(
                        self._storage.finding(
                            FindingKind.DAMAGED,
                            project.path,
                            damage,
                            remedy,
                            headline=headline,
                            safe=safe,
                        )
                    )
        return found

    def _revoke(self, directory: str) -> Resolved:
        self.remove(directory)
        self._announce()
        return Resolved(tr("The workspace is no longer trusted."))
