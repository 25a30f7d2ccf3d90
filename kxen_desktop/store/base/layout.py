"""This module says where every stored file lives."""

from collections.abc import Mapping
from dataclasses import field
from pathlib import Path

from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid

# kxen lets these move single entries out of the root.
_OVERRIDES = {
    "KXEN_SESSIONS_DIR": "sessions",
    "KXEN_GOALS_DIR": "goals",
    "KXEN_BOTS_DIR": "bots",
    "KXEN_AGENT_STATE_DIR": "agent",
    "KXEN_SCHEDULE_FILE": "schedule.json",
    "KXEN_CATALOG_FILE": "models-catalog.json",
    "KXEN_TRUST_FILE": "trusted.json",
    "KXEN_CONSENT_FILE": "credential-consent.json",
    "KXEN_MCP_OAUTH_STORE": "mcp-oauth.json",
    "KXEN_AUTH_FILE": "auth.json",
    "KXEN_USAGE_FILE": "usage.json",
    "KXEN_USAGE_TREND_FILE": "usage-trend.json",
}


@frozen
class Layout:
    root: Path
    is_default: bool = False
    moved: Mapping[str, Path] = field(default_factory=dict)
    # The user's own knowledge, which no variable moves.
    personal: Path = field(default_factory=lambda: Path.home() / ".agents")
    only_read: frozenset[Path] = frozenset()  # Another root's files, without its instance lock.
    shared: frozenset[Path] = frozenset()  # Another root's files, which this one replaces too.

    @classmethod
    def locate(cls, environment: Mapping[str, str], data_dir: str | None = None) -> "Layout":
        """Find the layout.

        `data_dir` beats KXEN_DATA_DIR. As in kxen, `~` is expanded in neither.
        """
        chosen = environment.get("KXEN_DATA_DIR") if data_dir is None else data_dir
        if chosen == "":
            # kxen would take the current folder, and make it private.
            source = "KXEN_DATA_DIR" if data_dir is None else "--data-dir"
            raise Invalid(
                tr("{source} is empty. Give it a folder, or leave it out.", source=source)
            )
        root = Path.home() / ".agents" / "kxen" if chosen is None else Path(chosen).absolute()
        moved = {
            name: Path(environment[variable]).absolute()
            for variable, name in _OVERRIDES.items()
            if environment.get(variable)
        }
        return cls(root, is_default=chosen is None, moved=moved)

    def __truediv__(self, name: str) -> Path:
        return self.moved.get(name) or self.root / name

    @property
    def desktop(self) -> Path:
        """Return the folder for what only Kxen Desktop needs."""
        return self.root / "desktop"

    def subject(self, path: Path) -> str:
        """Return the name that a finding gives a file."""
        inside = path.is_relative_to(self.root)
        return path.relative_to(self.root).as_posix() if inside else str(path)


def project_root(workspace: Path) -> Path:
    return workspace / ".agents" / "kxen"


def worktree_around(folder: Path) -> Path | None:
    """Return the `<workspace>/.agents/kxen/worktrees/<name>` that `folder` is, or lies in."""
    found = (
        it
        for it in (folder, *folder.parents)
        if it.parts[-4:-1] == (".agents", "kxen", "worktrees")
    )
    return next(found, None)


def main_workspace(folder: Path) -> Path:
    worktree = worktree_around(folder)
    return worktree.parents[3] if worktree else folder
