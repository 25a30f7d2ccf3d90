"""These rules say what may run unasked: command prefixes, and hosts as `webfetch <host>`.

The user's rules are kept in the data folder, where no tool can write. A workspace's own
`approval-rules.json`, which kxen writes, counts only once the workspace is trusted.
"""

import re
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from pydantic import Field

from kxen_desktop.disk.paths import display_path
from kxen_desktop.language import marked
from kxen_desktop.store.base.document import JsonDocument, RecordFile
from kxen_desktop.store.base.findings import Finding, Store
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.layout import project_root
from kxen_desktop.store.base.records import OmitEmpty, OmitNone, OwnRecord, Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.sessions.results import UNCONFINED, WRITES_ONLY
from kxen_desktop.store.settings.trust import Trust

# With any of these, what follows a prefix could be another command.
_SHELL_SYNTAX = re.compile(r"[\r\n`;&|$()<>\\" + ("%^!" if sys.platform == "win32" else "") + "]")


class ApprovalRule(Record):
    id: str
    prefix: str
    scope: str = "workspace"
    session_id: OmitNone[str] = None
    created_at_ms: UInt
    expires_at_ms: OmitNone[UInt] = None
    max_uses: OmitNone[UInt] = None
    used: UInt = 0
    reason: str = ""
    sandbox: OmitEmpty[str] = ""  # Our addition: the confinement under which it was allowed.
    is_exact: OmitEmpty[bool] = False  # Our addition: it is for one command, and widens that.

    def allows(self, command: str, sandbox: str = "", *, asks_for_more: bool = False) -> bool:
        """A rule holds under the confinement that it was given for, or the usual one."""
        if self.is_exact or asks_for_more:
            return self.is_exact and (self.prefix, self.sandbox) == (command, sandbox)
        is_looser = sandbox == UNCONFINED or sandbox.endswith(WRITES_ONLY)
        if is_looser and self.sandbox not in ("", UNCONFINED, sandbox):
            return False
        expired = self.expires_at_ms is not None and self.expires_at_ms <= now_ms()
        spent = self.max_uses is not None and self.used >= self.max_uses
        return self.scope == "workspace" and not (expired or spent) and covers(self.prefix, command)


class OwnRules(OwnRecord):
    by_workspace: dict[str, list[ApprovalRule]] = Field(default_factory=dict)


class _ProjectRules(JsonDocument[list[ApprovalRule]]):
    cost_of_setting_aside = marked("You are asked again about those commands.")
    may_hold_secrets = True


def new_rule(prefix: str, sandbox: str = "", *, is_exact: bool = False) -> ApprovalRule:
    return ApprovalRule(
        id=new_id("rule"), prefix=prefix, created_at_ms=now_ms(), sandbox=sandbox, is_exact=is_exact
    )


def is_simple(command: str) -> bool:
    return not _SHELL_SYNTAX.search(command)


def covers(prefix: str, command: str) -> bool:
    prefix, command = prefix.strip(), command.strip()
    ends_a_word = command[len(prefix) : len(prefix) + 1] in ("", " ", "\t")
    return bool(prefix) and is_simple(command) and command.startswith(prefix) and ends_a_word


class ApprovalRules(Store):
    def __init__(self, storage: Storage, trust: Trust) -> None:
        self._storage = storage
        self._trust = trust
        self._guard = threading.RLock()
        self._own = RecordFile(
            storage,
            storage.layout / "desktop/approval-rules.json",
            OwnRules,
            OwnRules.model_construct(),
        )
        self._own.cost_of_setting_aside = _ProjectRules.cost_of_setting_aside
        self._projects: dict[str, _ProjectRules] = {}

    def in_project(self, directory: str) -> list[ApprovalRule]:
        """Return the project's rules, whether they count or not."""
        file = self._project(directory)
        stamp = self._storage.fs.stamp(file.path)
        return file.read_or_empty() if stamp and stamp.size else []

    def in_force(self, directory: str) -> list[ApprovalRule]:
        entry = self._trust.entry_for(directory)
        known = self._own.read_or_empty().by_workspace
        own = [rule for it in dict.fromkeys((directory, entry)) for rule in known.get(it or "", [])]
        theirs = self.in_project(entry) if entry else []
        return own + [it for it in theirs if not it.is_exact]  # A project cannot open the sandbox.

    def all(self) -> dict[str, list[ApprovalRule]]:
        directories = [*self._own.read_or_empty().by_workspace, *self._trust.read_or_empty()]
        return {it: rules for it in directories if (rules := self.in_force(it))}

    def use(self, directory: str, fits: Callable[[ApprovalRule], bool]) -> ApprovalRule | None:
        """Return the first rule in force that `fits`, and count that use."""
        with self._guard:
            rule = next((it for it in self.in_force(directory) if fits(it)), None)
            is_borrowed = self._own.path in self._storage.layout.only_read
            if rule and not (is_borrowed and rule.max_uses is None):  # Then no limit needs it.
                self._replace(directory, rule, [rule.model_copy(update={"used": rule.used + 1})])
            return rule

    def add(self, directory: str, rule: ApprovalRule) -> None:
        with self._guard:
            owner, known = (
                self._trust.entry_for(directory) or directory,
                self._own.read().by_workspace,
            )
            self._own.set(by_workspace=known | {owner: [*known.get(owner, []), rule]})

    def remove(self, directory: str, rule: ApprovalRule) -> None:
        with self._guard:
            self._replace(directory, rule, [])

    def recover(self) -> None:
        self._own.recover()

    def findings(self) -> list[Finding]:
        trusted = [file for it, file in self._projects.copy().items() if self._trust.covers(it)]
        return self._own.findings() + [found for file in trusted for found in file.findings()]

    def _replace(self, directory: str, old: ApprovalRule, new: list[ApprovalRule]) -> None:
        def replaced(rules: list[ApprovalRule]) -> list[ApprovalRule]:
            return [it for rule in rules for it in (new if rule.id == old.id else [rule])]

        known = self._own.read_or_empty().by_workspace
        if owners := [
            it for it, rules in known.items() if any(rule.id == old.id for rule in rules)
        ]:
            self._own.set(by_workspace=known | {it: replaced(known[it]) for it in owners})
        elif entry := self._trust.entry_for(directory):
            self._project(entry).update(replaced)

    def _project(self, directory: str) -> _ProjectRules:
        path = project_root(Path(display_path(directory))) / "approval-rules.json"
        return self._projects.setdefault(
            directory, _ProjectRules(self._storage, path, list[ApprovalRule], [])
        )
