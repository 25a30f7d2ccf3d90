"""Every command that a model starts gets its confinement here."""

import hashlib
import os
import subprocess
from collections.abc import Sequence
from dataclasses import field, replace
from pathlib import Path
from typing import Any

from kxen_desktop.disk.programs import find_program
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import validate_record
from kxen_desktop.store.base.lazy import Once
from kxen_desktop.store.base.text import decode_text
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.commands import PROJECT_FILE, ProjectRestrictions
from kxen_desktop.store.settings.toml_text import parse_toml
from kxen_desktop.tools.acted_on import named_by_settings
from kxen_desktop.tools.sandbox import places
from kxen_desktop.tools.sandbox.availability import (
    Availability,
    first_that_works,
    mechanisms_of_this_system,
)
from kxen_desktop.tools.sandbox.bubblewrap import OWN_TEMP, Bubblewrap
from kxen_desktop.tools.sandbox.policy import Mechanism, SandboxPolicy, WritesOnlyMechanism
from kxen_desktop.tools.sandbox.spare_git import SpareGit
from kxen_desktop.tools.sandbox.standby import SandboxRecipe
from kxen_desktop.tools.sandbox.survey import survey
from kxen_desktop.tools.sandbox.tripwire import OF_GIT, SETTINGS, Tripwire
from kxen_desktop.tools.workspace import Workspace

_ALWAYS_READ_ONLY = (
    *(".agents", ".github/workflows", ".github/hooks", ".local/bin", "Library/LaunchAgents"),
    *(f".config/{it}" for it in ("autostart", "fish", "git", "systemd")),
)
_MOST_PROJECT_BYTES = 2**16
_MOST_LOCKS = 200  # Each is a mount, which takes time.


@frozen
class Widening:
    """A Widening is what a command asks for beyond the usual sandbox."""

    network: bool = False
    folder: Path | None = None
    secret_files: tuple[Path, ...] = ()  # The command names them.

    def opens(self, path: Path) -> bool:
        return bool(
            self.folder and (path.is_relative_to(self.folder) or self.folder.is_relative_to(path))
        )


@frozen
class Confinement:
    mechanism: Mechanism
    policy: SandboxPolicy
    cache: Path
    watched: list[Path]
    spares: list[SpareGit] = field(default_factory=list)
    too_large: list[Path] = field(default_factory=list)  # These are locked, having no copy.

    @property
    def is_writes_only(self) -> bool:
        return isinstance(self.mechanism, WritesOnlyMechanism)

    def can_be_mended(self, *, in_background: bool) -> bool:
        """Only the end of a command undoes what the mechanism could not prevent."""
        if self.mechanism.locks_within_writable:
            return True
        return not in_background and all(it.is_possible for it in self.spares)

    def start(
        self, command: list[str], environment: dict[str, str], **options: Any
    ) -> "subprocess.Popen[bytes]":
        environment = places.with_own_caches(environment, self.cache)
        return self.mechanism.start(self.policy, command, environment, **options)

    def recipe(self, folder: Path, environment: dict[str, str]) -> SandboxRecipe | None:
        """Return how to build its sandbox ahead of a command, if that can be done.

        Bash runs the file in BASH_ENV as it starts, and nothing may run before it is allowed.
        """
        if not isinstance(self.mechanism, Bubblewrap) or "BASH_ENV" in environment:
            return None
        if (bash := find_program("bash")) is None:
            return None
        arguments = [*self.mechanism.arguments(self.policy, folder), bash]
        return SandboxRecipe(arguments, places.with_own_caches(environment, self.cache) | OWN_TEMP)


@frozen
class Unconfined:
    why: str
    is_chosen: bool = False  # The user has turned the sandbox off.


class SandboxLauncher:
    def __init__(self, root: DataRoot) -> None:
        self._root = root
        self.availability = Once(lambda: first_that_works(mechanisms_of_this_system()))

    def status(self) -> Availability:
        """It blocks the first time, while the mechanism is tried."""
        if not self._root.settings.config().commands.sandbox:
            return Availability(None, tr("The sandbox is turned off in config.toml."))
        return self.availability()

    def plan(
        self, workspace: Workspace, widening: Widening, too_large: Sequence[Path] = ()
    ) -> Confinement | Unconfined:
        """Plan a command's confinement, and lock what is `too_large` for a rewind if that works."""
        status, settings = self.status(), self._root.settings.config().commands
        if (mechanism := status.mechanism) is None:
            return Unconfined(status.trouble, is_chosen=not settings.sandbox)
        top, project = workspace.folder, self.restrictions(workspace.folder)
        if widening.network and project.no_network:
            raise Invalid(f"The project's {PROJECT_FILE} allows no network.")
        own = places.own_folder(top)
        acted_on, secrets = survey(top)
        environment = self._root.for_tools({"PATH": os.environ.get("PATH", "")})
        home = Path(environment.get("HOME") or Path.home())
        writable = [own / "cache", *_real(top, settings.writable), *filter(None, [widening.folder])]
        if home != Path.home():  # kxen-agent gives its tools one of their own.
            home.mkdir(0o700, parents=True, exist_ok=True)
            writable.append(home.resolve())
        locked = [
            *acted_on,
            *named_by_settings(self._root, workspace, top / "file"),
            *_ALWAYS_READ_ONLY,
        ]
        # A grant of `.git` is for a commit, and never covers what makes git run a program.
        read_only = [
            it for it in _real(top, locked) if it != widening.folder and not top.is_relative_to(it)
        ]
        read_only += _real(top, [*OF_GIT, *project.read_only])
        read_only += _real(widening.folder, ["config", "hooks"]) if _is_git(widening.folder) else []
        hidden = [*places.secret_stores(self._root), *settings.hidden, *project.hidden]
        hidden += [
            *(it for it in secrets if it.resolve() not in widening.secret_files),
            top / ".agents/kxen/backups",
        ]
        policy = SandboxPolicy(
            top,
            own / "tmp",
            writable,
            hidden=[it for it in _real(top, hidden) if it != top],
            needed=_real(
                top,
                [
                    Path.home(),
                    *_programs(environment),
                    *_repositories(top),
                    *filter(_is_git, read_only),
                ],
            ),
            network=(settings.network or widening.network) and not project.no_network,
            empty_file=own / "empty",
        )
        policy = replace(policy, read_only=[it for it in read_only if policy.is_writable(it)])
        watched = [top / it for it in (*SETTINGS, *OF_GIT)]
        if mechanism.locks_within_writable:  # A change to what is locked is the user's own.
            locks = tuple(f"{it}{os.sep}" for it in policy.read_only)
            unlocked = [it for it in watched if not f"{it}{os.sep}".startswith(locks)]
            kept = [it for it in too_large if not widening.opens(it)][:_MOST_LOCKS]
            policy = replace(policy, read_only=[*policy.read_only, *_real(top, kept)])
            if isinstance(mechanism, WritesOnlyMechanism) and (why := mechanism.obstacle(policy)):
                return Unconfined(why)
            return Confinement(mechanism, policy, own / "cache", unlocked, too_large=kept)
        exposed = [it for it in policy.hidden if policy.is_writable(it) and it.name != "backups"]
        if exposed := exposed + _real(top, project.read_only):
            why = tr("Landlock cannot protect {path}.", path=exposed[0])
            return Unconfined(f"{why} {status.trouble}")
        repositories = [it for it in dict.fromkeys(policy.read_only) if _is_git(it)]
        watched += [
            it for it in policy.read_only if it not in repositories and it.name != ".agents"
        ]
        watched += [it / name for it in repositories for name in ("config", "hooks")]
        spares = [
            SpareGit(it, own / f"git-{hashlib.sha256(os.fsencode(it)).hexdigest()[:8]}")
            for it in repositories
        ]
        return Confinement(mechanism, policy, own / "cache", watched, spares)

    def plan_for_server(self, workspace: Workspace) -> Confinement | None:
        """Plan for a language server, which nobody is asked about and which runs for long.

        Windows would keep the workspace open to all commands meanwhile, so there it only reads.
        """
        if isinstance(mechanism := self.status().mechanism, WritesOnlyMechanism):
            own = places.own_folder(workspace.folder)
            policy = SandboxPolicy(own / "tmp", own / "tmp", [own / "cache"])
            return Confinement(mechanism, policy, own / "cache", [])
        plan = self.plan(workspace, Widening())
        return plan if isinstance(plan, Confinement) else None

    def tripwire(self, confinement: Confinement) -> Tripwire:
        workspace, spares = confinement.policy.workspace, confinement.spares
        possible = [it for it in spares if it.is_possible]
        return Tripwire(self._root.fs, workspace, confinement.watched, possible)

    def restrictions(self, workspace: Path) -> ProjectRestrictions:
        path = workspace / PROJECT_FILE
        if not ((stamp := self._root.fs.stamp(path)) and stamp.size):
            return ProjectRestrictions()
        try:
            if stamp.size > _MOST_PROJECT_BYTES:
                raise Invalid(tr("it is larger than 64 KB"))
            table = parse_toml(decode_text(self._root.fs.read(path)))
            return validate_record(ProjectRestrictions, table)
        except Invalid as mistake:
            raise Invalid(f"{PROJECT_FILE}: {mistake}") from None


def _real(top: Path | None, paths: "list[Any]") -> list[Path]:
    """Return those that exist, with `~` and links resolved."""
    found = (os.path.join(top or "", os.path.expanduser(it)) for it in paths)  # noqa: PTH111, PTH118
    return [Path(os.path.realpath(it)) for it in dict.fromkeys(found) if os.access(it, os.F_OK)]


def _is_git(folder: Path | None) -> bool:
    return folder is not None and (folder / "HEAD").is_file()


def _programs(environment: dict[str, str]) -> list[Path]:
    """Return the folders of the programs on PATH, with the libraries beside each `bin`."""
    folders = [Path(it) for it in environment.get("PATH", "").split(os.pathsep) if it[:1] == "/"]
    return [it.parent if it.name == "bin" and len(it.parts) > 3 else it for it in folders]


def _repositories(workspace: Path) -> list[Path]:
    """Return the repositories above the workspace, which may be a folder or a worktree of one."""
    return [it for it in workspace.parents if (it / ".git").exists()]
