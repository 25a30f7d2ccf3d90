"""This module opens the agent's state root.

Many processes share it, and each only reads the user's settings.
"""

import os
import re
from contextlib import ExitStack, suppress
from pathlib import Path

from kxen_desktop.disk.durable import locked, make_private_folder, sweep_temp_files
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.filesystem import FileSystem
from kxen_desktop.store.agent.store import AgentStore
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.errors import SessionBusy
from kxen_desktop.store.usage.records import Attempt
from kxen_desktop.store.usage.store import UsageStore

USER_SETTINGS = (
    "config.toml",
    "auth.json",
    "trusted.json",
    "models-catalog.json",
    "mcp.json",
    "desktop/budgets.json",
    "desktop/mcp.json",
    "desktop/mcp-secrets.json",
    "desktop/model-prices.json",
    "desktop/network.json",
    "desktop/preferences.json",
    "desktop/providers.json",
)
_SHARED = ("usage-trend.json", "mcp-oauth.json")  # A refresh token that is used must be replaced.
_SENSITIVE = re.compile(
    r"TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|PRIVATE_KEY|ACCESS_KEY|API_KEY|^(?:"
    r"AWS_CONFIG_FILE|AZURE_CONFIG_DIR|(?:CLOUDSDK|DOCKER)_CONFIG|(?:GIT|SSH)_ASKPASS|"
    r"SSH_AUTH_SOCK|SSH_AGENT_PID|GPG_AGENT_INFO|GNUPGHOME|GIT_CONFIG_(?:GLOBAL|SYSTEM)|"
    r"GITHUB_(?:ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)|KUBECONFIG|NETRC|NPM_CONFIG_USERCONFIG)$",
    re.IGNORECASE,
)
_LEDGER_WAIT_SECONDS = 60
_DAY_MS = 86_400_000


def agent_layout(user: Layout, state: Path | None, given: dict[str, Path]) -> Layout:
    """Return the layout of the agent's state root.

    `given` replaces files of the user's, by name.
    """
    state = state or user / "agent"
    borrowed = {name: user / name for name in USER_SETTINGS} | given
    moved = {
        **borrowed,
        **{name: user / name for name in _SHARED},
        "usage.json": state / "usage-attempts.usage.json",
        "user": user.root,  # So that it is private state too.
    }
    return Layout(
        state, moved=moved, personal=user.personal, only_read=frozenset(borrowed.values())
    )


class RunUsage(UsageStore):
    """A RunUsage charges every call to the run. Processes take turns at the ledger."""

    run_id = ""

    def prepare(self, scope: str, model: ModelRef, goal_id: str | None = None) -> Attempt:
        return super().prepare(self.run_id, model)

    def save(self, attempt: Attempt) -> Attempt:
        """Save an attempt under the ledger's lock too.

        A temp file that is met under the lock is then a dead process's.
        """
        with locked(self._storage.fs, self._lock, _LEDGER_WAIT_SECONDS):
            return super().save(attempt)

    def _settle(self, ended: list[tuple[Attempt, int]]) -> None:
        # Without the lock, the attempts stay for the next process.
        with (
            self._settling,
            suppress(KxenError),
            locked(self._storage.fs, self._lock, _LEDGER_WAIT_SECONDS),
        ):
            super()._settle(ended)

    def settle_leftovers(self, store: AgentStore) -> None:
        """Settle the attempts of runs whose process has gone.

        Call this before taking a run's lock.
        """
        fs = self._storage.fs
        with locked(fs, self._lock, _LEDGER_WAIT_SECONDS):
            sweep_temp_files(fs, self._folder)
            for document in (self.ledger, self.trend, self.calls):
                document.recover()
            for run_id in {it.session_id for it in self.attempts()}:
                owners = [
                    it
                    for it in fs.names(store.sessions.folder)
                    if "." not in it and fs.stamp(store.run_folder(it, run_id))
                ]
                with suppress(SessionBusy), ExitStack() as held:
                    for owner in owners:
                        held.enter_context(store.holding(owner, run_id, wait_seconds=0))
                    # Read anew, as it may have reported since. With no run to ask, age must tell.
                    for attempt in self.attempts():
                        is_old = attempt.created_at < now_ms() - _DAY_MS
                        if attempt.session_id == run_id and (owners or is_old):
                            super()._settle([(attempt, min(attempt.created_at, now_ms()))])

    @property
    def _lock(self) -> Path:
        return self._storage.layout / "usage-attempts.usage.json.lock"


class AgentRoot(DataRoot):
    usage_kind = RunUsage
    usage: RunUsage

    def __init__(self, layout: Layout, fs: FileSystem | None = None) -> None:
        super().__init__(layout, fs)
        self.agent = AgentStore(self.storage, self.sessions)
        self.passed_variables: list[str] = []

    def make(self) -> None:
        for folder in (self.layout.root, self.layout / "sessions", self.layout / "tool-home"):
            make_private_folder(self.fs, folder)

    def recover(self) -> None:
        """Clear up after processes that have gone, and after no other."""
        self.agent.sweep_temp_files()
        self.usage.settle_leftovers(self.agent)

    def passed_to_tools(self) -> set[str]:
        """Return the names of the variables that tools get.

        An unattended run gets only what its own command line or policy names.
        """
        return {it.upper() for it in self.passed_variables}

    def for_tools(self, environment: dict[str, str]) -> dict[str, str]:
        home, passed = self.layout / "tool-home", self.passed_to_tools()
        kept = {name: it for name, it in environment.items() if not _SENSITIVE.search(name)}
        kept |= {name: it for name, it in os.environ.items() if name.upper() in passed}
        homes = {f"XDG_{it.upper()}_HOME": str(home / it) for it in ("config", "data", "state")}
        return kept | homes | dict.fromkeys(("HOME", "USERPROFILE"), str(home))
