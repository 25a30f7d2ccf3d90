"""This module decides which paths the file tools may touch."""

import sys
from contextlib import suppress
from pathlib import Path

from kxen_desktop.disk.paths import display_path, is_reserved_on_windows
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.layout import main_workspace, project_root
from kxen_desktop.store.root import DataRoot

_NEVER = {".git", "git~1", ".ssh", ".aws", ".gnupg"}  # Windows knows `.git` by its short name too.
SECRETS_IN_HOME = (
    *(".ssh", ".gnupg", ".password-store", ".netrc", ".git-credentials", ".pgpass", ".vault-token"),
    *(".aws", ".azure", ".kube", ".docker", ".oci", ".terraform.d", ".config/gcloud", ".config/gh"),
    *(".config/git/credentials", ".config/op", ".config/rclone", ".config/sops", ".1password"),
    *(".npmrc", ".yarnrc.yml", ".pypirc", ".cargo/credentials", ".cargo/credentials.toml"),
    *(
        ".gem/credentials",
        ".m2/settings.xml",
        ".gradle/gradle.properties",
        ".cache/huggingface/token",
    ),
    *(
        ".claude",
        ".claude.json",
        ".codex",
        ".gemini",
        ".grok",
        ".kimi-code",
        ".local/share/opencode",
    ),
    *(".bash_history", ".zsh_history", ".Xauthority", ".pki", ".local/share/keyrings"),
    *(".local/share/kwalletd", ".mozilla", ".thunderbird", ".config/mozilla", ".config/chromium"),
    *(
        ".config/google-chrome",
        ".config/BraveSoftware",
        ".config/microsoft-edge",
        ".config/vivaldi",
    ),
    *(".var/app", "snap/firefox", "snap/chromium"),
    *("Library/Keychains", "Library/Cookies", "Library/Safari", "Library/Mail", "Library/Messages"),
    *(
        f"Library/Application Support/{it}"
        for it in ("Google/Chrome", "Firefox", "BraveSoftware", "Microsoft Edge", "Arc")
    ),
)
_OWN_SETTINGS = ("approval-rules.json", "config.toml")


class Workspace:
    def __init__(self, root: DataRoot, directory: str) -> None:
        self.directory = directory
        self.folder = root.fs.resolve(Path(display_path(directory)))
        self._fs = root.fs
        self._is_private = root.private.predicate(self.folder)
        home = root.fs.resolve(Path.home())
        own = project_root(self.folder)
        there: set[str] = set()
        with suppress(OSError):
            there.update(root.fs.names(home))
        holds_home = home.is_relative_to(self.folder)
        hidden = [
            home / it for it in SECRETS_IN_HOME if holds_home or it.partition("/")[0] in there
        ]
        hidden += [own, self.folder / ".git"]
        hidden += [own / it for it in _OWN_SETTINGS]
        # Each is also off limits where it leads, if it is a link.
        self._hidden = tuple(_as_prefix(root.fs.resolve(it)) for it in hidden)

    def resolve(self, given: str) -> Path:
        """Return where the path really leads, if that is allowed."""
        if self._fs.stamp(self.folder) is None:
            raise Invalid(f"The workspace {self.folder} no longer exists.")
        names = Path(given).parts[bool(Path(given).anchor) :]
        if "\0" in given or (sys.platform == "win32" and any(map(is_reserved_on_windows, names))):
            raise Invalid("That is not a valid path.")
        path = self._fs.resolve(self.folder / given)
        if not path.is_relative_to(self.folder):
            raise Invalid(f"{given} is outside the workspace.")
        if not self.allows(path):
            raise Invalid(
                f"{given} is off limits: it is part of .git, of credentials, or of Kxen's data."
            )
        return path

    def allows(self, resolved: Path) -> bool:
        if not resolved.is_relative_to(self.folder) or self._is_private(resolved):
            return False
        # Windows ignores dots and spaces at the end of a name, and what follows a colon.
        names = {part.partition(":")[0].rstrip(". ") for part in map(str.casefold, resolved.parts)}
        return not (names & _NEVER or _as_prefix(resolved).startswith(self._hidden))

    def own_folder(self) -> Path:
        """Return where the project's `.agents/kxen` is. A link may lead only within the project."""
        top = main_workspace(self.folder)
        real = self._fs.resolve(project_root(top).parent) / project_root(top).name
        return real if real.is_relative_to(top) else project_root(top)

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()


def _as_prefix(path: Path) -> str:
    return path.as_posix().casefold().rstrip("/") + "/"
