"""A repository's configuration can name programs for git to run. This git runs none of them."""

import re
from pathlib import Path

from kxen_desktop.store.checkpoints.git import Git, names_in

# The user's own filter, such as that of Git LFS, would obey these settings of the repository's.
_NAMES_A_PROGRAM = re.compile(
    r"filter\.|credential\.|lfs\.(customtransfer|extension)\.|core\.(sshcommand|askpass|gitproxy)"
    r"|protocol\.|remote\..*\.(uploadpack|vcs)$",
    re.IGNORECASE,
)
_USERS_SCOPES = ("system", "global", "command")
_NO_FILTER = {"clean": "", "smudge": "", "process": "", "required": "false"}


def git_without_programs(folder: Path) -> Git:
    """It is made for each folder anew, since an `includeIf` can hold for one worktree alone."""
    told = names_in(Git(folder)("config", "--list", "-z", "--show-scope", "--name-only"))
    scoped = list(zip(told[::2], told[1::2], strict=True))
    # A partial clone would fetch what it lacks, through a command of its own choice.
    environment = {"GIT_ALLOW_PROTOCOL": "none"}
    if any(scope not in _USERS_SCOPES and _NAMES_A_PROGRAM.match(key) for scope, key in scoped):
        filters = {key.rpartition(".")[0] for _, key in scoped if key.startswith("filter.")}
        settings = [(f"{it}.{key}", value) for it in filters for key, value in _NO_FILTER.items()]
        # `-c` could not spell a filter whose name holds an equals sign.
        environment["GIT_CONFIG_COUNT"] = str(len(settings))
        for number, (key, value) in enumerate(settings):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return Git(folder, environment=environment)
